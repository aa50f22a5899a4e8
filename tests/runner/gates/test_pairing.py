"""Which cases and wordings of two records are held against each other."""

import pytest

from promptls.runner.gates.pairing import pairs_of
from promptls.runner.results.names import Setup
from promptls.runner.results.record import Asked, ModelRun, Record, RecordedCase, RecordedWording

WHOLE, SHARED, BEST = "the whole file", "the wordings that both have", "the best wording of each"


def run(outcomes, cases=None, winner=None, matrix=None, config=()):
    """`outcomes` is by wording, where a name serves as both id and text."""
    wordings = [
        RecordedWording(key, key) if isinstance(key, str) else RecordedWording(*key) for key in outcomes
    ]
    model = ModelRun("m", Setup("", ""), outcomes=dict(enumerate(outcomes.values())), winner=winner)
    cases = cases or [RecordedCase({"n": str(number)}) for number in range(4)]
    return Record(Asked(), matrix or repr(list(outcomes)), [model], wordings, cases, dict(config)), model


def rates(old, new):
    return {pairs.over: pairs.rates for pairs in pairs_of(*old, *new)}


def test_a_cases_rate_is_the_mean_of_its_wordings_and_errors_count_in_none():
    old, new = run({"a": "0pppf 1pe 2e 3p", "b": "0f 1u"}), run({"a": "0p 1pff 2p 3u", "b": "0p"})
    assert rates(old, new) == {WHOLE: {0: (0.375, 1), 1: (1, 1 / 3)}}
    assert rates(run({"a": "0p"}), run({"b": "1p"})) == rates(run({"a": "0p"}), run({"a": "1p"})) == {}


def test_scores_are_compared_only_with_scores():
    graded, plain = run({"a": "0pf=0.25 1p=0"}), run({"a": "0p 1p"})
    assert pairs_of(*graded, *run({"a": "0p=0.5 1p=1"})) == [(WHOLE, {0: (0.25, 0.5), 1: (0, 1)}, True)]
    assert pairs_of(*graded, *plain) == [(WHOLE, {0: (0.5, 1), 1: (1, 1)}, False)]
    assert pairs_of(*plain, *graded) == [(WHOLE, {0: (1, 0.5), 1: (1, 1)}, False)]


def test_after_an_edit_the_shared_wordings_are_compared_too():
    old = run({"a": "0p", "b": "0f"})
    assert rates(old, run({"c": "0p", "a": "0f"})) == {WHOLE: {0: (0.5, 0.5)}, SHARED: {0: (1, 0)}}
    assert rates(old, run({"c": "0p"})) == {WHOLE: {0: (0.5, 1)}}


def test_a_sampled_case_is_held_against_the_wordings_that_it_met_both_times():
    old = {"a": "0p 1p 2p", "b": "0f 1f", "c": "2f"}
    new = {"b": "1f 2f", "a": "0p", "c": "0f"}
    met = {0: (1, 1), 1: (0, 0), 2: (0.5, 0)}
    assert rates(run(old), run(new)) == {WHOLE: met}
    assert rates(run(old), run(new | {"d": "0f"})) == {
        WHOLE: {0: (0.5, 1 / 3), 1: (0.5, 0), 2: (0.5, 0)},
        SHARED: met,
    }
    assert rates(run(old, matrix="m"), run({"b": "0f"}, matrix="m"))[WHOLE] == {0: (0, 0)}


@pytest.mark.parametrize(
    ("wording", "config", "is_shared"),
    [
        (("id", "edited"), {}, True),
        (("pinned", "text"), {"temperature": 1}, True),
        (("pinned", "text"), {"temperature": 0}, False),
        (("pinned", "other"), {"temperature": 1}, False),
    ],
)
def test_a_wording_is_known_by_its_id_or_by_its_text_and_settings(wording, config, is_shared):
    record, model = run({"a": "0p", "b": "0f"})
    listed = [
        RecordedWording("id", "text", {"temperature": 1}),
        RecordedWording("b", "b", {"temperature": 0}),
    ]
    old, new = (record._replace(wordings=listed), model), run({wording: "0f"}, config=config)
    assert rates(old, new).get(SHARED) == ({0: (1, 0)} if is_shared else None)
    assert rates(new, old).get(SHARED) == ({0: (0, 1)} if is_shared else None)


def test_of_two_searches_only_the_winners_count():
    assert rates(run({"a": "0f", "b": "0p"}, winner=0), run({"a": "0f", "c": "0p"}, winner=1)) == {
        WHOLE: {0: (0, 1)}
    }


@pytest.mark.parametrize(
    ("outcomes", "best"),
    [
        ({"lucky": "0p", "steady": "0pppf 1p 2p 3p", "broken": "0e"}, 0.75),
        ({"poor": "0pfff", "unscored": "0e"}, 0.25),
        ({"once": "0p", "often": "0pf 1p 2pf 3pf"}, 1),  # 2/3, and 3.5/6
        ({"equal": "0p 1f", "winner": "0f 1p"}, 0),
    ],
)
def test_a_winner_stands_against_the_best_wording_of_a_whole_run(outcomes, best):
    searched = run({"other": "0p", "winner": "0pf"}, winner=1)
    assert rates(run(outcomes), searched)[BEST] == {0: (best, 0.5)}
    assert rates(searched, run(outcomes))[BEST] == {0: (0.5, best)}


def table(header, *rows):
    """Each letter is a column's name or a cell. The column `#` has the id."""
    cells = [dict(zip(header, row, strict=True)) for row in rows]
    return [RecordedCase({name: row[name] for name in row if name != "#"}, row.get("#")) for row in cells]


@pytest.mark.parametrize(
    ("old", "new", "partners"),
    [
        (table("#a", "x1", "y2"), table("#a", "y1", "z2"), {0: 1}),
        (
            table("#a", "x1", "y2", "w3"),
            table("#a", "y1", "z2", "v3"),
            {0: 0, 1: 1, 2: 2},
        ),  # too few ids pair
        (table("#a", "x1", "y2", "z3"), table("#a", "z1", "x2", "y3"), {0: 2, 1: 0, 2: 1}),
        (table("ab", "12", "34", "56"), table("ab", "12", "43", "65"), {0: 0, 1: 1, 2: 2}),
        (table("a", "1", "2"), table("a", "2", "1"), {0: 1, 1: 0}),
        (table("a", "1", "2"), table("#a", "x2", "y1"), {0: 1, 1: 0}),
        (table("a", "1", "2"), table("b", "2", "3"), {0: 1}),
        (table("ab", "12", "21"), table("ab", "21", "12"), {0: 1, 1: 0}),
        (table("ab", "12", "21"), table("ac", "21", "12"), {0: 1, 1: 0}),
        (table("ab", "12", "34"), table("ab", "12", "43"), {0: 0}),
        (table("ab", "12", "34"), table("ba", "34", "12"), {0: 1, 1: 0}),  # the names were swapped
        (table("ab", "12", "21"), table("ab", "21", "56", "78"), {0: 1}),
        (table("a", "1", "2"), table("ab", "2x", "1y"), {0: 1, 1: 0}),
        (table("ab", "2x", "1y"), table("a", "1", "2"), {0: 1, 1: 0}),
        (table("a", "1", "2"), table("ab", "1x", "1y"), {}),  # the kept column tells no rows apart
        (table("ab", "1x", "1y"), table("a", "1", "2"), {}),
        (table("ab", "1x", "2y"), table("ab", "1x", "2z"), {0: 0}),
        (table("ab", "1x", "2y"), table("ac", "1v", "2w"), {}),
        (table("", ""), table("a", "1"), {}),
        (table("a", "1", "1"), table("a", "1"), {0: 0.5}),  # the mean of both
    ],
)
def test_cases_pair_by_their_id_or_their_values(old, new, partners):
    def scored_by_place(cases):
        return run({"a": " ".join(f"{place}p={place / 8}" for place in range(len(cases)))}, cases)

    found = rates(scored_by_place(old), scored_by_place(new)).get(WHOLE, {})
    assert {case: 8 * then for case, (then, _) in found.items()} == partners
