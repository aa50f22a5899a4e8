"""Why one case passes with some units and fails with others.

An *explanation* is a set of causes: the case fails if any is at work, and else passes, but for flips. They
are too many to list, so a beam search keeps the likeliest, one cause more at each step.
"""

from functools import cache

import numpy as np

from promptls.runner.statistics.causes import FLIP_RATES, UNSTABLE, Causes, Flags, Testimony
from promptls.runner.statistics.paired import Floats, Indexes

_EXTENDED, _KEPT = 25, 250  # of the explanations of each size
_SIZES_PAST_THE_BEST = 2
_NEGLIGIBLE = 9  # in log weight, below the best
_SUSPECTS = 3  # the causes whose twins are looked for, beside those of the best explanation


class Explanations:
    """Those of one case, with their `weights`. Making them tells `causes` what the case says."""

    def __init__(
        self, causes: Causes, case: int, left_out: Flags, passed: Flags, earlier: "Explanations | None"
    ) -> None:
        """`left_out` is by outcome and unit."""
        self._causes, self._case, self._outcome_count = causes, case, len(passed)
        self._tried = causes.worth_trying(earlier._suspects() if earlier else [])
        log_odds, fit = causes.log_odds(case, self._tried), np.log(self._likelihoods().sum(axis=1))
        self._has, self._flips = _likeliest(causes.at_work(self._tried, left_out), passed, log_odds, fit)
        self._weigh(log_odds)

    def reweigh(self) -> None:
        """By what the other cases have said since."""
        self._weigh(self._causes.log_odds(self._case, self._tried))

    def _weigh(self, log_odds: Floats) -> None:
        by_rate = self._likelihoods()
        fit = by_rate.sum(axis=1)
        log_weights = self._has @ log_odds.astype(np.float32) + np.log(fit)[self._flips]
        weights = np.exp(log_weights - log_weights.max())
        self.weights: Floats = weights / weights.sum()
        # By explanation, the chance of each flip rate.
        self._rates = (by_rate / fit[:, None])[self._flips]
        self._chances = np.clip(self.weights.astype(np.float32) @ self._has, 0, 1 - 1e-6).astype(float)
        ratios = self._chances / (1 - self._chances) / np.exp(log_odds)
        self._causes.hear(self._case, Testimony(self._tried, ratios, self.weights @ self._rates))

    def _likelihoods(self) -> Floats:
        """Of the outcomes, by how many of them flipped and by flip rate."""
        flips = np.arange(self._outcome_count + 1)[:, None]
        likelihoods = FLIP_RATES**flips * (1 - FLIP_RATES) ** (self._outcome_count - flips)
        weighed: Floats = np.maximum(likelihoods * self._causes.flip_chances, 1e-300)
        return weighed

    def _suspects(self) -> list[int]:
        is_absence = self._causes.missing[self._tried].any(axis=1)
        likeliest = np.argsort(-self._chances * is_absence)[:_SUSPECTS]
        return list({*self._tried[likeliest].tolist(), *self.best.tolist()})

    @property
    def best(self) -> Indexes:
        """The causes of the likeliest."""
        best: Indexes = self._tried[self._has[self.weights.argmax()] > 0]
        return best

    @property
    def flip_rates(self) -> Floats:
        """What each explanation makes of the case's."""
        rates: Floats = self._rates @ FLIP_RATES
        return rates

    @property
    def chance_of_being_unstable(self) -> float:
        return float(self.weights @ self._rates @ (FLIP_RATES >= UNSTABLE))

    @property
    def chance_of_never_passing(self) -> float:
        return float(self._chances[self._causes.always])

    def needed(self, explanations: Indexes | slice = slice(None)) -> Flags:
        """By explanation, the units that it needs, each twin included."""
        return self._units(explanations, self._causes.missing)

    def harmful(self, explanations: Indexes | slice = slice(None)) -> Flags:
        return self._units(explanations, self._causes.harming)

    def _units(self, explanations: Indexes | slice, of_causes: Flags) -> Flags:
        has = self._has[explanations]
        units: Flags = has @ of_causes[self._tried].astype(np.float32) > 0
        # Where a case never passes, no unit makes a difference.
        units[has[:, self._causes.always] > 0] = False
        return units

    def fail(self, left_out: Flags) -> Flags:
        """By explanation and prompt, whether it expects a failure."""
        fail: Flags = self._has @ self._causes.at_work(self._tried, left_out).astype(np.float32) > 0
        return fail


def _likeliest(at_work: Flags, passed: Flags, log_odds: Floats, fit: Floats) -> tuple[Floats, Indexes]:
    """By explanation: whether it has each cause, and how many outcomes it takes for flips.

    `at_work` is by cause and outcome, and `fit` is the log likelihood of each number of flips.
    """
    cause_count = len(at_work)
    marks = _marks(cause_count)
    flips_if_it_fails = np.where(passed, 1, -1).astype(np.float32) * at_work
    has, flips = np.zeros((1, cause_count), dtype=np.float32), np.array([np.count_nonzero(~passed)])
    sizes, best, sizes_without_gain = [(has, flips, fit[flips])], fit[flips[0]], 0
    while len(has) and sizes_without_gain < _SIZES_PAST_THE_BEST:
        has, flips = has[:_EXTENDED], flips[:_EXTENDED]
        expects_a_pass = has @ at_work == 0
        more_flips = flips[:, None] + (expects_a_pass @ flips_if_it_fails.T).astype(np.intp)
        weights = np.where(has, -np.inf, (has @ log_odds)[:, None] + log_odds + fit[more_flips]).ravel()
        likely = np.argpartition(-weights, min(_KEPT, len(weights) - 1))[:_KEPT]
        likely = likely[weights[likely] > -np.inf]
        parents, added = np.divmod(likely, cause_count)
        _, distinct = np.unique((has @ marks)[parents] + marks[added], return_index=True)
        kept = distinct[np.argsort(-weights[likely[distinct]], kind="stable")]
        has, flips = has[parents[kept]], more_flips.ravel()[likely[kept]]
        has[np.arange(len(kept)), added[kept]] = 1
        sizes.append((has, flips, weights[likely[kept]]))
        sizes_without_gain = 0 if weights.max() > best else sizes_without_gain + 1
        best = max(best, weights.max())
    all_has, all_flips, all_weights = map(np.concatenate, zip(*sizes, strict=True))
    return all_has[all_weights > best - _NEGLIGIBLE], all_flips[all_weights > best - _NEGLIGIBLE]


@cache
def _marks(cause_count: int) -> Floats:
    """Whole numbers, whose sum tells two sets of causes apart, in whatever order they were added."""
    return np.random.default_rng(0).integers(1 << 44, size=cause_count).astype(float)
