"""Lists that compare in any order."""

from itertools import permutations

from hypothesis import given
from hypothesis import strategies as st

from promptls.replies.equality import matching


@given(st.lists(st.lists(st.integers(0, 4), unique=True), max_size=5))
def test_as_many_are_matched_as_can_be(options):
    owners = matching(options)
    most = max(
        sum(place in own for own, place in zip(options, way, strict=False)) for way in permutations(range(5))
    )
    assert len(set(owners.values())) == len(owners) == most
    assert all(place in options[owner] for place, owner in owners.items())
