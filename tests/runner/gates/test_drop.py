"""When a change fails the gate, and how that is told."""

import pytest
from pytest import approx
from scipy import stats

from promptls.runner.gates.drop import Broken, Drop, Pairs

SIGNIFICANT, HALVED = "That is a significant drop.", "The passing cases fell by half or more."


def pairs(broken, kept, over="all", are_scores=False):
    return Pairs(over, dict(enumerate([(1, 0)] * broken + [(1, 1)] * kept)), are_scores)


def cases(count):
    return [Broken(f"n: {number}", "wrong", {"n": number}) for number in range(count)]


@pytest.mark.parametrize(
    ("drop", "failures"),
    [
        (Drop([pairs(3, 97)], [], 0, True), []),
        (Drop([pairs(4, 96)], [], 0, True), [SIGNIFICANT]),  # t is 2.03, and 1.98 would do
        (Drop([pairs(1, 2)], [], 0, True), []),
        (Drop([pairs(1, 1)], [], 0, True), [HALVED]),
        (Drop([pairs(0, 9), pairs(20, 0)], [], 0, True), [SIGNIFICANT, HALVED]),
        (Drop([Pairs("", {0: (0, 0)})], [], 0, True), []),
        (Drop([pairs(1, 0, are_scores=True)], [], 0, True), ["The mean score fell by half or more."]),
        (Drop([pairs(2, 98)], cases(2), 0, True, 2), []),
        (
            Drop([pairs(1, 99)], cases(1), 0, True, 0),
            ["More cases broke than the 0 that --max-broken allows."],
        ),
    ],
)
def test_why_a_gate_fails(drop, failures):
    assert drop.failures == drop.as_json()["reasons"] == failures
    assert drop.as_json()["dropped"] is bool(failures)


def test_a_case_breaks_if_it_falls_by_more_than_rounding():
    assert Pairs("", {0: (0.1 + 0.2, 0.3), 1: (1, 0.75), 2: (0, 1)}).broken == {1: -0.25}


def test_a_gate_that_holds_is_one_line():
    assert list(Drop([pairs(0, 1)], [], 0, True).lines()) == [
        "Against the baseline: 0 points on 1 shared cases (one case settles nothing). "
        "That is no significant drop."
    ]


def test_a_gate_that_fails_says_all_that_it_knows():
    drop = Drop([pairs(50, 50), pairs(0, 1, "some")], cases(1), 1200, False, None, True)
    assert list(drop.lines()) == [
        # The standard error is 5.03 points.
        "Against the baseline: −50 points on 100 shared cases (95% interval −60 to −40), over all. "
        f"{SIGNIFICANT} {HALVED}",
        "  And 0 points on 1 shared cases (one case settles nothing), over some.",
        "  Cases that the baseline lacks, and that are not compared: 1,200.",
        "  The baseline has no record of its runs, so its last replies count. Run it again for one.",
        "  The baseline had this model from another server, or in another version or precision.",
        "  Broke: n: 0 (wrong)",
    ]


@pytest.mark.parametrize(("count", "rest"), [(20, []), (23, ["  and 3 more"])])
def test_twenty_broken_cases_are_listed(count, rest):
    _, *lines = Drop([pairs(count, 0)], cases(count), 0, True).lines()
    assert lines == [f"  Broke: n: {number} (wrong)" for number in range(20)] + rest


def test_a_gate_as_json():
    interval = stats.ttest_1samp([-100] * 10 + [0] * 30, 0).confidence_interval()
    worst = {"change": -25, "interval": approx(list(interval)), "cases": 40}
    assert Drop([pairs(10, 30, are_scores=True), pairs(0, 1, "some")], cases(1), 3, True).as_json() == {
        **worst,
        "dropped": True,
        "reasons": [SIGNIFICANT],
        "comparisons": [
            {"over": "all", **worst},
            {"over": "some", "change": 0, "interval": None, "cases": 1},
        ],
        "unpaired": 3,
        "has_record": True,
        "model_changed": False,
        "by_score": True,
        "broken": [{"n": 0}],
        "broken_cases": [{"name": "n: 0", "reason": "wrong"}],
    }
