"""The search on numbers, and its model against the plain form of a Gaussian process."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from benchmarks.simulated import Grid, Spread, World, searched
from promptls.runner.statistics import leanings
from promptls.runner.statistics.field import Trial
from promptls.runner.statistics.likeness import WordingChoices
from promptls.runner.statistics.race import Race

CROSSED, FLAT = list(product(range(3), range(2), range(2))), [[number] for number in range(12)]


@settings(max_examples=40, deadline=None)
@given(st.sampled_from([CROSSED, FLAT]), st.integers(1, 700), st.integers(1, 60), st.integers(-2, 5))
def test_a_race_keeps_to_its_budget_its_path_and_off_the_held_back_cases(picks, budget, cases, seed):
    grid = Grid(np.random.default_rng(budget).random((12, cases)), picks, [case % 3 for case in range(cases)])
    winner, asked = searched(grid, budget, seed)
    held_back = Race(grid, budget, seed, {}).held_back
    assert len(set(asked)) == len(asked) <= budget
    assert {trial for trial in asked if trial.case in held_back} == set(product({0, winner}, held_back))
    grid.passes[:, held_back] = 0
    assert searched(grid, budget, seed) == (winner, asked)


@pytest.mark.parametrize("picks", [CROSSED, FLAT])
def test_graded_outcomes_tell_wordings_apart(picks):
    scores = np.random.default_rng(0).random(60) / 2 + 0.2 * (np.arange(12) == 7)[:, None]
    assert searched(Grid(scores, picks), 300, 0)[0] == 7


@pytest.mark.parametrize("picks", [CROSSED, FLAT])
def test_a_race_without_verdicts_has_no_winner(picks):
    assert Race(Grid(np.ones((12, 40)), picks), 100, 0, {}).winner(lambda trials: {}) is None


def test_a_race_uses_what_is_known():
    world = World(Spread(1, 0, 0), 0)
    known = world.ask([Trial(*each) for each in np.ndindex(world.passes.shape)])
    assert world.regret(Race(world, 10, 0, known).winner(lambda trials: pytest.fail() if trials else {})) < 1


@pytest.mark.parametrize("temper", leanings._TEMPERS)
def test_the_leanings_are_those_of_one_large_covariance(temper):
    random, everyone = np.random.default_rng(0), range(12)
    grid = Grid(random.random((12, 10)), CROSSED)
    wording, case = np.array(list(np.ndindex(12, 10))).T
    label, overlap = case % 3, WordingChoices(grid).overlap(everyone, everyone)
    same_case, same_label = (np.equal.outer(each, each) for each in (case, label))
    alike = temper.likeness.of(overlap)[np.ix_(wording, wording)]
    own = alike * (temper.wording + temper.label_leaning * same_label + temper.case_leaning * same_case)
    shared = leanings._LEVEL_VARIANCE + leanings._LABEL_VARIANCE * same_label + temper.case * same_case
    seen = random.random(120) < 0.4
    covariance = (own + shared + temper.noise * np.eye(120))[np.ix_(seen, seen)]
    centred = grid.passes.ravel()[seen] - grid.passes.ravel()[seen].mean()
    with_rates = own.reshape(12, 10, 120).mean(axis=1)
    solved = np.linalg.solve(covariance, with_rates[:, seen].T)

    outcomes = grid.ask(list(map(Trial, wording[seen], case[seen])))
    labels = leanings.CaseLabels({each: each % 3 for each in range(10)}, np.array([0.4, 0.3, 0.3]), 10)
    fit = leanings._fit(leanings._batches(everyone, outcomes, labels), overlap, labels, temper)
    alike = temper.likeness.of(overlap)
    assert alike @ fit.weights == pytest.approx(centred @ solved)
    assert alike @ fit.explained @ alike == pytest.approx(with_rates[:, seen] @ solved)
    assert alike * fit.prior_variance == pytest.approx(with_rates.reshape(12, 12, 10).mean(axis=2))
    trust = leanings._OUTCOMES_TO_TRUST_A_SCALE
    scaled = stats.multivariate_normal(cov=fit.scale * covariance).logpdf(centred)
    of_scale = -trust * (np.log(fit.scale) + 1 / fit.scale) / 2
    constant = (len(centred) * (np.log(2 * np.pi) + 1) + trust) / 2
    assert fit.log_likelihood == pytest.approx(scaled + of_scale + constant)
