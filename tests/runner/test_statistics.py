"""The arithmetic, against statsmodels and SciPy."""

from unittest.mock import patch

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.weightstats import DescrStatsW

from benchmarks.winners import report_of
from promptls.runner.statistics.paired import PairedFit, pass_holm
from promptls.runner.statistics.student import reach, two_sided_chance


def passes(wordings, cases, seed=0):
    random = np.random.default_rng(seed)
    chances = random.random(cases) * 0.6 + np.linspace(0, 0.4, wordings)[:, None]
    return (random.random(chances.shape) < chances).astype(float)


@given(st.floats(-30, 30), st.integers(1, 1500))
def test_the_t_distribution(t, degrees):
    assert two_sided_chance(t, degrees) == pytest.approx(2 * stats.t.sf(abs(t), degrees), abs=1e-8)
    assert reach(degrees) == pytest.approx(stats.t.ppf(0.975, degrees), rel=1e-6)


@given(st.lists(st.floats(0, 0.1), min_size=1, max_size=8))
def test_the_correction(p_values):
    with patch("gc.collect"):  # statsmodels would search the whole heap for each example
        assert pass_holm(p_values) == list(multipletests(p_values, 0.05, "holm")[0])


def test_on_a_full_grid_an_effect_is_a_paired_t_test():
    grid = passes(6, 40)
    by_alternative = grid.reshape(3, 2, 40).mean(axis=1)
    for row in report_of((3, 2), grid).tables[0].rows[1:]:
        paired = DescrStatsW(by_alternative[row.level] - by_alternative[0])
        assert (row.effect.value, row.effect.p_value) == pytest.approx((paired.mean, paired.ttest_mean()[1]))
        assert row.effect.interval == pytest.approx(paired.tconfint_mean())


def test_with_gaps_an_effect_is_a_regression_with_clustered_errors():
    grid, random = passes(6, 150), np.random.default_rng(1)
    trials = [each for each in np.ndindex(grid.shape) if random.random() < 0.3 + each[0] / 10]
    wording, case = np.array(trials).T
    columns = np.column_stack([wording // 2 == 1, wording // 2 == 2, wording % 2])
    fit = sm.OLS(
        grid[wording, case], np.column_stack([columns, case[:, None] == np.unique(case)]).astype(float)
    )
    oracle = fit.fit(cov_type="cluster", cov_kwds={"groups": case, "use_correction": False})
    effects = [row.effect for table in report_of((3, 2), grid, trials).tables[:2] for row in table.rows[1:]]
    assert [each.value for each in effects] == pytest.approx(oracle.params[:3])
    # Ours adds a little for the cases that weigh most.
    assert all(1 < each.error / error < 1.03 for each, error in zip(effects, oracle.bse, strict=False))


def test_many_replies_to_few_cases_give_a_wide_interval():
    grid = np.tile([1.0, 1, 1, 0, 0, 0], (32, 1))
    low, high = report_of((2,) * 5, grid).overall.interval
    assert low < 0.2 and high > 0.8


@pytest.mark.parametrize(("cases", "wins"), [(1, False), (3, False), (8, True)])
def test_a_few_cases_that_agree_make_no_winner(cases, wins):
    grid = np.repeat([0.0, 1], 8)[:, None] * np.ones(cases)
    row = report_of((2,) * 4, grid).tables[0].rows[1]
    assert (row.effect.value, row.wins) == (pytest.approx(1), wins)


def test_wordings_on_different_cases_are_not_compared():
    report = report_of((2,), passes(2, 20), [(case % 2, case) for case in range(20)])
    assert report.tables[0].rows[1].effect is None and "too few cases" in report.caveats[0]


def test_with_gaps_the_intervals_of_scores_are_wider():
    columns, outcomes = np.tile([[-0.5], [0.5]], (40, 1)), np.random.default_rng(0).random(80) * 5
    fits = (
        PairedFit(columns, outcomes, np.arange(80) // 2, False, are_scores) for are_scores in (False, True)
    )
    plain, of_scores = (fit.contrast(np.ones(1)) for fit in fits)
    assert of_scores.value == plain.value and of_scores.error > 1.1 * plain.error
