"""The two models that estimate a wording's rate, against their plain forms."""

from itertools import product

import numpy as np
import pytest
from pytest import approx
from scipy import special, stats

from benchmarks.simulated import Grid
from promptls.runner.statistics import leanings, pooling
from promptls.runner.statistics.field import Trial
from promptls.runner.statistics.likeness import Likeness, WordingChoices


@pytest.mark.parametrize("spread", [1, 0.01])
def test_pooling_is_one_large_regression_averaged_over_its_settings(spread):
    random, features = np.random.default_rng(0), ["ax", "ay", "bx", "bxz", "c", "cy"]
    wordings, cases = random.integers(5, size=40), random.integers(8, size=40)  # the last has no outcome
    outcomes = spread * random.random(40) + 0.1 * spread * wordings
    shared = np.array([[len(set(one) & set(other)) / 3 for one in features] for other in features])
    same_case, centred = np.equal.outer(cases, cases), outcomes - outcomes.mean()
    within = centred - same_case @ centred / same_case.sum(1)
    noise = max((within @ within + 0.25) / (40 - 8 + 1), 0.02)
    estimates, fits = [], []
    for single, paired, own in pooling._VARIANCES:
        to_outcomes = (single * shared + paired * shared**2 + own * np.eye(6))[:, wordings]
        covariance = 0.1 + to_outcomes[wordings] + noise * (np.eye(40) + same_case)
        estimates.append(to_outcomes @ np.linalg.solve(covariance, centred))
        fits.append(stats.multivariate_normal(cov=covariance).logpdf(centred))
    found = pooling.Pooled(features, wordings, cases, outcomes).estimates
    assert found == approx(special.softmax(fits) @ estimates, rel=1e-5)


def test_wordings_are_alike_by_the_share_of_their_choices():
    class Letters:
        def levels(self, wording):
            return {0: "abcd", 1: "abxy", 2: "a", 1 << 70: "z"}[wording]

    overlap = WordingChoices(Letters()).overlap([0, 1 << 70], [2, 1, 0])
    assert overlap.share == approx(np.array([[0.5, 0.5, 1], [0, 0, 0]]))
    assert overlap.is_same.tolist() == [[0, 0, 1], [0, 0, 0]]
    assert Likeness(0.4, 0.2).of(overlap) == approx(np.array([[0.225, 0.225, 1], [0, 0, 0]]))


@pytest.fixture
def fitted():
    """A model of half a grid. For each temper: its chance, and the rates' means and covariance."""
    random, everyone = np.random.default_rng(3), range(6)
    grid = Grid((random.random((6, 10)) < 0.6).astype(float), list(product(range(3), range(2))))
    outcomes = grid.ask([Trial(*trial) for trial in np.ndindex(5, 10) if random.random() < 0.5])
    labels = leanings.CaseLabels({case: case % 3 for case in range(10)}, np.array([0.4, 0.3, 0.3]), 10)
    plain = [plain_process(grid, outcomes, temper) for temper in leanings._TEMPERS]
    fits, means, covariances = map(np.array, zip(*plain, strict=True))
    model = leanings.Leanings(WordingChoices(grid), everyone[:5], outcomes, labels)
    return model, special.softmax(fits), means, covariances


def plain_process(grid, outcomes, temper):
    wording, case = np.array(list(np.ndindex(6, 10))).T
    same_case, same_label = np.equal.outer(case, case), np.equal.outer(case % 3, case % 3)
    alike = temper.likeness.of(WordingChoices(grid).overlap(wording, range(6)))[:, wording]
    own = alike * (temper.wording + temper.label_leaning * same_label + temper.case_leaning * same_case)
    rest = 0.05 + 0.02 * same_label + temper.case * same_case + temper.noise * np.eye(60)
    seen = [10 * trial.wording + trial.case for trial in outcomes]
    centred = np.array(list(outcomes.values())) - np.mean(list(outcomes.values()))
    covariance, averaging = (own + rest)[np.ix_(seen, seen)], np.eye(6)[wording].T / 10
    to_rates, inverse = (averaging @ own)[:, seen], np.linalg.inv(covariance)
    scale = (centred @ inverse @ centred + 30) / (len(seen) + 30)
    fit = -((len(seen) + 30) * np.log(scale) + np.linalg.slogdet(covariance)[1]) / 2
    doubt = averaging @ own @ averaging.T - to_rates @ inverse @ to_rates.T
    return fit, to_rates @ inverse @ centred, scale * doubt


def test_each_temper_counts_by_how_well_it_explains_the_outcomes(fitted):
    model, chances, means, _ = fitted
    assert model.chance_of_leaning == approx(chances[0])
    assert model.means(range(6)) == approx(dict(enumerate(chances @ means)))


@pytest.mark.parametrize("daring", [1, 0.5])
def test_draws_stray_as_far_as_the_outcomes_allow(fitted, daring):
    model, chances, means, covariances = fitted
    draws = model.draws(range(6), 40_000, daring, np.random.RandomState(0))
    apart = means - chances @ means
    expected = daring**2 * np.tensordot(chances, covariances, 1) + (apart.T * chances) @ apart
    assert draws.mean(axis=0) == approx(chances @ means, abs=0.002)
    assert np.cov(draws.T) == approx(expected, abs=0.02 * expected.max())


def test_cases_are_summed_in_parts_without_loss(monkeypatch):
    grid = Grid(np.random.default_rng(0).random((2, 7)), [[0], [1]])
    outcomes = grid.ask([Trial(*trial) for trial in np.ndindex(2, 7)])
    labels = leanings.CaseLabels(dict.fromkeys(range(7), 0), np.ones(1), 7)
    at_once = leanings.Leanings(WordingChoices(grid), [0, 1], outcomes, labels).means([0, 1])
    for most, sizes in (12, [3, 3, 1]), (1, [1] * 7):
        monkeypatch.setattr(leanings, "_MOST_NUMBERS_AT_ONCE", most)
        assert [len(batch.outcomes) for batch in leanings._batches([0, 1], outcomes, labels)] == sizes
        assert leanings.Leanings(WordingChoices(grid), [0, 1], outcomes, labels).means([0, 1]) == approx(
            at_once
        )
