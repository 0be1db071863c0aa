"""Numbers, as a person writes them."""


def number(value: float, places: int = 3) -> str:
    """Write a number rounded, without trailing zeros, and with a true minus sign."""
    return f"{round(float(value), places) + 0.0:g}".replace("-", "−")


def factor(value: float) -> str:
    """Write a number as it stands in a product: in brackets if it is negative."""
    return f"({number(value)})" if round(value, 3) < 0 else number(value)
