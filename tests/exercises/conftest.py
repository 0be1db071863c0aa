from functools import cache

import pytest

from nncourse.checker.definition import Exercise


@pytest.fixture(scope="module")
def remembering():
    """Work out only once which mistakes show on which cases, since that depends on no answer."""
    shows, known = Exercise.shows, {}

    def shows_as_before(exercise, form, args, right):
        key = id(form), id(args)
        if key not in known:  # the objects are kept too, so that no other gets their ids
            known[key] = shows(exercise, form, args, right), form, args
        return known[key][0]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Exercise, "draw", cache(Exercise.draw))
        patch.setattr(Exercise, "shows", shows_as_before)
        yield
