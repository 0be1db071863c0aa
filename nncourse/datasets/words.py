"""Compare names and categories as people type them, and list them in messages."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable

MISSING = ["", "?", "-", "--", "na", "n/a", "#n/a", "nan", "null"]  # as `plain` gives them
NUMBER = r"[-+−($€£ ]*[\d.,'’ ]*\d(e[-+]?\d+)?[-%$€£) ]*"  # as people write one
READ = "pd.read_csv(path, index_col=False"  # how each piece of advice starts the call
MOST_LISTED = 12


def trimmed(value: object) -> str:
    """Return a value as text, without stray spaces or quotation marks."""
    # The mark that starts a spreadsheet's file lands in a cell when two files are joined.
    return " ".join(str(value).split()).strip('"\ufeff')


def plain(value: object) -> str:
    """Return a form of a word that is the same however it was typed."""
    return unicodedata.normalize("NFKC", trimmed(value)).casefold().rstrip(".")


def meaning(value: object) -> str | float:
    """Return what `plain` does, except that 1, 1.0, "01" and "True" are all the number 1."""
    word = plain(value)
    try:
        return float({"true": "1", "false": "0"}.get(word, word))
    except ValueError:
        return word


def places(values: Iterable[object], known: Iterable[object]) -> list[int]:
    """Find where each value stands in `known`: as typed, or else by meaning.

    The place is -1 unless there is exactly one.
    """
    typed, meant = defaultdict(list), defaultdict(list)
    for place, word in enumerate(known):
        typed[str(word)].append(place)
        meant[meaning(word)].append(place)
    matches = (typed[str(value)] or meant[meaning(value)] for value in values)
    return [found[0] if len(found) == 1 else -1 for found in matches]


def listed(things: Iterable[object]) -> str:
    """Return the things with commas between them. Of many, the first few stand for the rest."""
    words = [str(thing) for thing in things]
    if len(words) > MOST_LISTED:
        return f"{', '.join(words[:MOST_LISTED])} and {len(words) - MOST_LISTED:,} more"
    return ", ".join(words)
