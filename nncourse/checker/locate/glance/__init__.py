"""What a teacher sees at a glance: code that is never what was meant.

Untidy answers are full of harmless leftovers, so each rule asks for more than an odd look. It must
be sure that the code does harm. A doubtful line is left to the search, which can test it.

A rule takes a trace, and yields a `Sight` for each fault that it sees. List a new one in `RULES`.
"""

from nncourse.checker.locate.glance import in_code, in_values
from nncourse.checker.locate.glance.sight import Sight
from nncourse.checker.locate.trace import Trace

RULES = (
    in_values.nothing_returned,
    in_code.slips_of_the_pen,
    in_code.names_overwritten,
    in_values.lists_joined,
    in_values.rows_shared,
    in_values.best_not_kept,
    in_values.fractions_lost,
    in_values.defaults_filled,
    in_code.arguments_ignored,
)


def at_a_glance(trace: Trace) -> Sight | None:
    """Return the first fault that a rule here sees, preferring one that has a line to show."""
    sights = [sight for rule in RULES for sight in rule(trace)]
    return min(sights, key=lambda sight: sight.node is None, default=None)
