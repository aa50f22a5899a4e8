"""Rates, their intervals and how they are written."""

import pytest
from pytest import approx
from scipy import stats

from promptls.runner.statistics.rates import Grades, Rate, percent


def wilson(passed, total):
    return approx(list(stats.binomtest(passed, total).proportion_ci(method="wilson")), abs=1e-7)


@pytest.mark.parametrize(("passed", "total"), [(0, 1), (1, 1), (0, 10), (3, 10), (10, 10), (150, 200)])
def test_an_interval_is_wilsons(passed, total):
    assert Rate("", passed, total).interval == wilson(passed, total)


def test_an_interval_counts_what_the_replies_are_worth():
    rate = Rate("", 30, 100, worth=10, grades=Grades(20, worth=50))
    assert (rate.interval, rate.score_interval) == (wilson(3, 10), wilson(10, 50))
    assert Rate("", 1, 2, worth=1).interval == approx((0.0546, 0.9454), abs=1e-4)


@pytest.mark.parametrize(
    ("share", "text"), [(0, "0%"), (0.001, "1%"), (0.456, "46%"), (0.999, "99%"), (1, "100%")]
)
def test_only_none_and_all_are_written_so(share, text):
    assert percent(share) == text


def test_a_rate_in_words():
    assert Rate("", 3, 10).described() == "passes 30% (3/10, 95% interval 11%–60%)"
    graded = Rate("", 8, 10, grades=Grades(3))
    assert graded.described(" here") == "scores 30% here (8/10 pass, 95% interval 11%–60%)"
    assert Rate("").cells == ("", "not scored", "")


def test_a_rate_as_json():
    plain = {"passed": 8, "total": 10, "rate": 0.8, "interval": wilson(8, 10)}
    assert Rate("", 8, 10).as_json() == plain
    assert Rate("", 8, 10, grades=Grades(3)).as_json() == plain | {
        "score": 0.3,
        "score_interval": wilson(3, 10),
    }
    empty = Rate("", grades=Grades(0)).as_json()
    assert (empty["score"], empty["rate"], empty["interval"]) == (None, 0, [0, 1])
