"""Why one case passes with some units and fails with others.

An *explanation* is a set of causes: the case fails if any is at work, and else passes, but for flips. They
are too many to list, so a beam search keeps the likeliest, one cause more at each step.
"""

from functools import cache

import numpy as np

from promptls.runner.statistics.causes import (
    IS_UNSTABLE,
    STRAY_FAILURES,
    STRAY_PASSES,
    Causes,
    Flags,
    Testimony,
)
from promptls.runner.statistics.paired import Floats, Indexes

_EXTENDED, _KEPT = 25, 250  # of the explanations of each size
_SIZES_PAST_THE_BEST = 2
_NEGLIGIBLE = 11  # in log weight, below the best
_PAIRS = 80  # that are tried as twins, though neither is a suspect
_SUSPECTS = 3  # the causes whose twins are looked for, beside those of the best explanation


class Explanations:
    """Those of one case, with their `weights`. Making them tells `causes` what the case says."""

    def __init__(
        self, causes: Causes, case: int, left_out: Flags, passed: Flags, earlier: "Explanations | None"
    ) -> None:
        """`left_out` is by outcome and unit."""
        self._causes, self._case, self._likelihoods = causes, case, _likelihoods(passed)
        self._tried = causes.worth_trying(
            earlier._suspects() if earlier else [], earlier._likely_twins(left_out, passed) if earlier else []
        )
        log_odds, fits = causes.log_odds(case, self._tried), np.log(self._likelihoods @ causes.noise)
        at_work = causes.at_work(self._tried, left_out)
        self._has, strays = _likeliest(at_work, passed, log_odds, fits, causes.always)
        self._likelihoods = self._likelihoods[strays]
        self._sizes = self._has.sum(axis=1).astype(np.intp)
        self._weigh(log_odds)

    def reweigh(self) -> None:
        """By what the other cases have said since."""
        self._weigh(self._causes.log_odds(self._case, self._tried))

    def _weigh(self, log_odds: Floats) -> None:
        by_noise = self._likelihoods * self._causes.noise
        fits = by_noise.sum(axis=1)
        by_size, may_pass = self._causes.by_size(log_odds), self._has[:, self._causes.always] == 0
        sizes = np.minimum(self._sizes, len(by_size) - 1)
        log_weights = self._has @ log_odds.astype(np.float32) + np.log(fits) + may_pass * by_size[sizes]
        weights = np.exp(log_weights - log_weights.max())
        self.weights: Floats = weights / weights.sum()
        self.noise: Floats = by_noise / fits[:, None]  # by explanation, the chance of each level
        self._chances = (self.weights.astype(np.float32) @ self._has).astype(float)
        # A case that never passes says nothing for a cause, and nothing against it.
        odds = np.exp(log_odds)
        chances = np.minimum(self._chances + self.chance_of_never_passing * odds / (1 + odds), 1 - 1e-6)
        ratios = chances / (1 - chances) / odds
        size_chances = np.bincount(sizes, self.weights * may_pass, len(by_size)).astype(float)
        self._causes.hear(self._case, Testimony(self._tried, ratios, self.weights @ self.noise, size_chances))

    def _suspects(self) -> list[int]:
        is_absence = self._causes.missing[self._tried].any(axis=1)
        likeliest = np.argsort(-self._chances * is_absence)[:_SUSPECTS]
        return list({*self._tried[likeliest].tolist(), *self.best.tolist()})

    def _likely_twins(self, left_out: Flags, passed: Flags) -> list[frozenset[int]]:
        """The pairs that were both absent from most failures that are unexplained, and from few passes."""
        unexplained = ~passed * (1 - self.weights @ self.fail(left_out))
        absent = left_out.astype(np.float32)
        fits = np.triu(absent.T @ (absent * (unexplained - passed)[:, None]), 1)
        firsts, seconds = np.nonzero(fits > 0.5)
        best = np.argsort(-fits[firsts, seconds], kind="stable")[:_PAIRS]
        return list(map(frozenset, zip(firsts[best].tolist(), seconds[best].tolist(), strict=True)))

    @property
    def best(self) -> Indexes:
        """The causes of the likeliest."""
        best: Indexes = self._tried[self._has[self.weights.argmax()] > 0]
        return best

    @property
    def chance_of_being_unstable(self) -> float:
        return float(self.weights @ self.noise @ IS_UNSTABLE)

    @property
    def chance_of_never_passing(self) -> float:
        return float(self._chances[self._causes.always])

    @property
    def suspicion(self) -> Floats:
        """By unit, about the chance that it matters to the case."""
        causes = self._causes
        suspicion: Floats = self._chances @ (causes.missing[self._tried] | causes.harming[self._tried])
        return suspicion

    def needed(self, explanations: Indexes | slice = slice(None)) -> Flags:
        """By explanation, the units that it needs, each twin included.

        A twin that also harms the case can never stand in, so that is only a need of the other twin.
        """
        needed: Flags = self._units(explanations, self._causes.missing) & ~self.harmful(explanations)
        return needed

    def harmful(self, explanations: Indexes | slice = slice(None)) -> Flags:
        return self._units(explanations, self._causes.harming)

    def _units(self, explanations: Indexes | slice, of_causes: Flags) -> Flags:
        units: Flags = self._has[explanations] @ of_causes[self._tried].astype(np.float32) > 0
        return units

    def fail(self, left_out: Flags) -> Flags:
        """By explanation and prompt, whether it expects a failure."""
        fail: Flags = self._has @ self._causes.at_work(self._tried, left_out).astype(np.float32) > 0
        return fail


def _likelihoods(passed: Flags) -> Floats:
    """Of the outcomes, by their *strays* and by level of noise.

    Strays are the outcomes that an explanation gets wrong, as one number: the stray failures, and the stray
    passes in the next digit, whose base is one more than all failures.
    """
    passes, failures = np.count_nonzero(passed), np.count_nonzero(~passed)
    stray_passes, stray_failures = np.divmod(np.arange((passes + 1) * (failures + 1))[:, None], failures + 1)
    logs = stray_failures * np.log(STRAY_FAILURES) + (passes - stray_passes) * np.log1p(-STRAY_FAILURES)
    logs += stray_passes * np.log(STRAY_PASSES) + (failures - stray_failures) * np.log1p(-STRAY_PASSES)
    likelihoods: Floats = np.maximum(np.exp(logs), 1e-300)
    return likelihoods


def _likeliest(
    at_work: Flags, passed: Flags, log_odds: Floats, fits: Floats, always: int
) -> tuple[Floats, Indexes]:
    """By explanation: whether it has each cause, and its strays.

    `at_work` is by cause and outcome, and `fits` has the log likelihood of each number of strays.
    """
    cause_count, failures = len(at_work), np.count_nonzero(~passed)
    marks, working = _marks(cause_count), at_work.astype(np.float32)
    strays_if_it_fails = np.where(passed, failures + 1, -1).astype(np.float32) * working
    has, strays = np.zeros((1, cause_count), dtype=np.float32), np.array([failures])
    sizes, best, sizes_without_gain = [(has, strays, fits[strays])], fits[failures], 0
    while sizes_without_gain < _SIZES_PAST_THE_BEST:
        extended = np.flatnonzero(has[:, always] == 0)[:_EXTENDED]
        has, strays = has[extended], strays[extended]
        expects_a_pass = has @ working == 0
        new_strays = strays[:, None] + (expects_a_pass @ strays_if_it_fails.T).astype(np.intp)
        weights = np.where(has, -np.inf, (has @ log_odds)[:, None] + log_odds + fits[new_strays])
        weights[has.any(axis=1), always] = -np.inf
        weights = weights.ravel()
        likely = np.argpartition(-weights, min(_KEPT, len(weights) - 1))[:_KEPT]
        likely = likely[weights[likely] > -np.inf]
        if not len(likely):
            break
        parents, added = np.divmod(likely, cause_count)
        _, distinct = np.unique((has @ marks)[parents] + marks[added], return_index=True)
        kept = distinct[np.argsort(-weights[likely[distinct]], kind="stable")]
        has, strays = has[parents[kept]], new_strays.ravel()[likely[kept]]
        has[np.arange(len(kept)), added[kept]] = 1
        sizes.append((has, strays, weights[likely[kept]]))
        sizes_without_gain = 0 if weights.max() > best else sizes_without_gain + 1
        best = max(best, weights.max())
    all_has, all_strays, all_weights = map(np.concatenate, zip(*sizes, strict=True))
    matters = all_weights > best - _NEGLIGIBLE
    return all_has[matters], all_strays[matters]


@cache
def _marks(cause_count: int) -> Floats:
    """Whole numbers, whose sum tells two sets of causes apart, in whatever order they were added."""
    return np.random.default_rng(0).integers(1 << 44, size=cause_count).astype(float)
