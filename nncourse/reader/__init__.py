"""Reading handwriting: distortions, the network trained on them, and the clean-up of pictures."""

from nncourse.reader.reading import stages

__all__ = ["stages"]
