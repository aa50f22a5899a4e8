"""Paired differences, against hand-worked values, SciPy and a plain regression."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from promptls.runner.statistics.paired import Difference, PairedFit, mean_gap, pass_holm
from promptls.runner.statistics.student import reach, two_sided_chance


@pytest.mark.parametrize("degrees", [1, 2, 3, 4, 7, 30, 2000])
@pytest.mark.parametrize("t", [0, -0.4, 2.5])
def test_the_chance_of_a_t_is_scipys(t, degrees):
    assert two_sided_chance(t, degrees) == approx(2 * stats.t.sf(abs(t), degrees), abs=1e-10)


def test_with_very_many_degrees_it_is_the_normal_one():
    assert two_sided_chance(-2.5, 5000) == approx(2 * stats.norm.sf(2.5))
    assert reach(5, 0.2) == approx(stats.t.ppf(0.9, 5))


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ((0.5, 0.09, 10), (0.5, 0.3, 10)),
        ((0.5, 0, 10), (0.5, 2**0.5 / 10, 10)),  # as if two cases were off by a whole reply
        ((0.1, 0, 10, 8), (0.1, 0.05, 10)),  # by the chance of eight replies
        ((0.5, 0, 10, 8), (0.5, 2**0.5 * 0.05, 10)),  # by the difference
        ((0, 4, 2.6), (0, 2, 3)),
        ((0, 100, 0.4), (0, 10, 1)),
    ],
)
def test_a_difference_is_never_surer_than_if_two_cases_were_off(given, expected):
    assert Difference.of(*given) == approx(expected)


def test_a_mean_gap_is_a_t_test():
    gaps = [0.9, -0.8, 0.7, 1, -0.5, 0.6, 0.8, -1, 0.25, 1]
    gap, test = mean_gap(gaps), stats.ttest_1samp(gaps, 0)
    assert gap == approx((0.295, stats.sem(gaps), 10))
    assert (gap.p_value, *gap.interval) == approx((test.pvalue, *test.confidence_interval()))


def test_one_case_settles_nothing_and_none_gives_no_gap():
    assert mean_gap([0.5]) == approx((0.5, 2**0.5, 1))
    assert (mean_gap([0.5]).interval, mean_gap([0.5]).p_value, mean_gap([])) == (None, 1, None)
    assert mean_gap([1, -1]) == (0, 1, 2) and mean_gap([1, -1]).interval == (-1, 1)


@pytest.mark.parametrize(
    ("p_values", "passed"),
    [
        ([0.05], [True]),
        ([0.04, 0.01, 0.02], [True, True, True]),
        ([0.04, 0.01, 0.03], [False, True, False]),  # 0.03 is over 0.05 / 2, which stops the rest
        ([0.02, 0.02, 0.02], [False, False, False]),
    ],
)
def test_holms_correction(p_values, passed):
    assert pass_holm(p_values) == passed


def sparse_design(cases=30, columns=12):
    """Two or three replies a case, which is little for so many columns."""
    random = np.random.default_rng(0)
    case_of_reply = np.repeat(np.arange(cases), 2 + np.arange(cases) // 20)
    design = random.integers(2, size=(len(case_of_reply), columns)).astype(float)
    with_cases = np.column_stack([design, np.eye(cases)[case_of_reply]])
    return design, case_of_reply, with_cases


def test_with_gaps_the_variance_allows_for_the_noise_that_the_columns_take_up():
    design, cases, with_cases = sparse_design()
    true_variance = 9 * np.linalg.inv(with_cases.T @ with_cases)[0, 0]
    noises = np.random.default_rng(1).normal(0, 3, (300, len(cases)))
    errors = [PairedFit(design, noise, cases, False).contrast(np.eye(12)[0]).error for noise in noises]
    assert 0.88 < np.mean(np.square(errors)) / true_variance < 1.2


@pytest.mark.parametrize(
    ("flags", "inflation"),
    # 70 replies to 30 cases make 40 comparisons, of which the other columns take 11.
    [((True,), 1), ((True, True), 1), ((False,), 40 / 29), ((False, True), 1.25 * 40 / 29)],
)
def test_a_contrast_is_that_of_a_regression_with_a_term_for_each_case(flags, inflation):
    design, cases, with_cases = sparse_design()
    outcomes, weights = np.random.default_rng(2).normal(0, 3, len(cases)), np.eye(12)[0] - np.eye(12)[1]
    solver = np.linalg.pinv(with_cases)
    influence, residuals = weights @ solver[:12], outcomes - with_cases @ solver @ outcomes
    of_case = np.eye(30)[cases].T
    shares = of_case @ influence**2 / (influence @ influence)
    variance = inflation * np.sum((of_case @ (influence * residuals)) ** 2 / (1 - shares))
    found = PairedFit(design, outcomes, cases, *flags).contrast(weights)
    assert found == approx((influence @ outcomes, variance**0.5, round(1 / (shares @ shares))))


def contrast(columns, outcomes, cases, weights=(1,), is_full_grid=False):
    fit = PairedFit(np.array(columns, float), np.array(outcomes, float), np.array(cases), is_full_grid)
    return fit.contrast(np.array(weights, float))


def test_cases_that_agree_are_as_sure_as_their_replies_allow():
    sides = np.tile([0, 0, 0, 0, 1, 1, 1, 1], 5)
    found = contrast(sides[:, None], 0.1 * sides, np.arange(40) // 8, is_full_grid=True)
    assert found == approx((0.1, (2 / 4) ** 0.5 / 5, 5))


def test_what_rests_on_one_case_or_on_no_spare_reply_has_no_interval():
    one_case = contrast([[0], [1], [0], [1], [0], [0]], [0, 1, 0, 0, 1, 0], [0, 0, 0, 0, 1, 1])
    chain = contrast([[0, 0], [1, 0], [1, 0], [0, 1]], [0, 0.25, 0, 0.25], [0, 0, 1, 1], (0, 1))
    assert one_case == approx(mean_gap([0.5])) and chain == approx(mean_gap([0.5]))


def test_columns_that_always_go_together_cannot_be_told_apart():
    together = [[0, 0], [1, 1]] * 3, [0, 1] * 3, [0, 0, 1, 1, 2, 2]
    assert contrast(*together, (1, 0)) is None
    assert contrast(*together, (1, 1)).value == approx(1)


def test_rounding_makes_no_difference_out_of_none():
    assert contrast([[0], [1]] * 3, [0, 0.1, 0, 0.2, 0.3, 0], [0, 0, 1, 1, 2, 2]).value == 0
