"""What can make a case fail when units of a prompt are left out, and what the cases teach each other.

A unit that one case needs is likelier to be needed by the next, and a model that is erratic on some cases
may be so on others. So the chances of each cause, and of each level of noise, are learned from all cases.
"""

from collections.abc import Sequence
from math import comb
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from promptls.runner.statistics.paired import Floats, Indexes

Flags: TypeAlias = NDArray[np.bool_]
# The levels of a case's noise: how often it fails with no cause, how often it passes despite one, and how
# many cases we take to have shown that level before any reply.
STRAY_FAILURES, STRAY_PASSES, _CASES_ASSUMED = np.transpose(
    [
        (0.002, 0.002, 3),
        (0.03, 0.03, 0.6),
        (0.09, 0.03, 0.5),
        (0.03, 0.1, 0.3),
        (0.16, 0.1, 0.5),
        (0.3, 0.3, 0.2),
        (0.45, 0.45, 0.2),
    ]
)
IS_UNSTABLE = STRAY_PASSES >= 0.3  # such a case says too little of any unit
# Before any reply: the shares of units that some case needs, of those that have a twin, and of harmful ones.
_NEEDED, _TWINNED, _HARMFUL = 0.4, 0.1, 0.08
_NEVER_PASSING = 0.02  # of cases
_MOST_CAUSES_TOLD_APART, _CASES_ASSUMED_OF_ANY_SIZE = 5, 10
_WORTH_SHARING = 0.003  # a group of twins that is this likely in any case is tried in all


class Testimony(NamedTuple):
    """What one case's outcomes say."""

    causes: Indexes
    ratios: Floats  # for each, how much likelier the outcomes are if the case has it
    noise: Floats  # the chance of each level
    sizes: Floats  # the chance that it has no cause, one, two and so on


class Causes:
    """They have numbers: each unit's absence, each unit's presence, `always`, and then groups of twins.

    A group makes a case fail when all its units are absent.
    """

    def __init__(self, unit_count: int, case_count: int) -> None:
        self.unit_count, self.always = unit_count, 2 * unit_count
        self._groups: dict[frozenset[int], int] = {}
        self._widened: dict[int, Indexes] = {}
        one_each, none = np.eye(unit_count, dtype=bool), np.zeros((unit_count, unit_count), dtype=bool)
        self.missing: Flags = np.vstack([one_each, none, none[:1]])  # by cause, the units that are absent
        self.harming: Flags = np.vstack([none, one_each, none[:1]])  # and those that are present
        # The share of cases that have a cause is 0, or one of these. Small shares are the most common.
        shares = np.geomspace(1 / max(unit_count, case_count, 20), 0.9, 8)
        self._shares, self._share_weights = np.append(0, shares), shares**-0.7 / np.sum(shares**-0.7)
        self._beliefs = self._belief(np.repeat([_NEEDED, _HARMFUL, 1], [unit_count, unit_count, 1]))
        self._cases_by_noise = _CASES_ASSUMED.copy()
        self._cases_by_size = np.zeros(_MOST_CAUSES_TOLD_APART + 1)
        self._heard: dict[int, tuple[Testimony, Floats]] = {}  # by case, with what it added to the beliefs

    @property
    def noise(self) -> Floats:
        """The chance of each level, for any one case."""
        chances: Floats = self._cases_by_noise / self._cases_by_noise.sum()
        return chances

    @property
    def is_noisy(self) -> bool:
        """Whether most of the stable cases flip now and then."""
        return bool(self.noise[0] < 0.5 * self.noise[~IS_UNSTABLE].sum())

    def worth_trying(self, suspects: Sequence[int], pairs: Sequence[frozenset[int]]) -> Indexes:
        """The plain causes, the `suspects` of a case with one twin more, and its likely `pairs` of twins."""
        widened = [self._with_one_twin_more(cause) for cause in suspects]
        paired = self._numbers_of(pairs)
        groups = np.arange(self.always + 1, len(self._beliefs))
        shared = groups[self._chances(self._beliefs[groups]) > _WORTH_SHARING]
        return np.unique(
            np.concatenate([np.arange(self.always + 1), suspects, shared, *widened, paired]).astype(np.intp)
        )

    def at_work(self, causes: Indexes, left_out: Flags) -> Flags:
        """By cause and prompt. `left_out` is by prompt and unit."""
        absent = left_out.T.astype(np.float32)
        at_work: Flags = self.missing[causes] @ (1 - absent) + self.harming[causes] @ absent == 0
        return at_work

    def log_odds(self, case: int, causes: Indexes) -> Floats:
        """That a case has each, by what the other cases say."""
        self._withdraw(case)
        chances = self._chances(self._beliefs[causes])
        log_odds: Floats = np.log(chances / (1 - chances))
        # `always` stands alone in an explanation, for all that might stand beside it.
        log_odds[self.always] = np.log(_NEVER_PASSING) - np.log1p(-np.delete(chances, self.always)).sum()
        return log_odds

    def by_size(self, log_odds: Floats) -> Floats:
        """By number of causes, the log of how much more often other cases have it than by chance."""
        odds = np.exp(np.delete(log_odds, self.always))
        mean, sizes = np.sum(odds / (1 + odds)), np.arange(1, len(self._cases_by_size))
        by_chance = np.exp(-mean) * np.cumprod(np.append(1, mean / sizes))  # Poisson's
        by_chance[-1] = max(1 - by_chance[:-1].sum(), 1e-9)
        cases = np.maximum(self._cases_by_size, 0) + _CASES_ASSUMED_OF_ANY_SIZE * by_chance
        by_size: Floats = np.log(cases / cases.sum() / by_chance)
        return by_size

    def hear(self, case: int, testimony: Testimony) -> None:
        """In place of what that case said before."""
        self._withdraw(case)
        added = np.log1p((testimony.ratios - 1)[:, None] * self._shares)
        self._beliefs[testimony.causes] += added
        self._cases_by_noise += testimony.noise
        self._cases_by_size += testimony.sizes
        self._heard[case] = testimony, added

    def _withdraw(self, case: int) -> None:
        if case in self._heard:
            testimony, added = self._heard.pop(case)
            self._beliefs[testimony.causes] -= added
            self._cases_by_noise -= testimony.noise
            self._cases_by_size -= testimony.sizes

    def _belief(self, that_any_case_has_it: Floats) -> Floats:
        """For each cause, the log weight of each share."""
        chances = np.minimum(that_any_case_has_it, 0.99)
        belief: Floats = np.log(np.column_stack([1 - chances, np.outer(chances, self._share_weights)]))
        return belief

    def _chances(self, beliefs: Floats) -> Floats:
        weights = np.exp(beliefs - beliefs.max(axis=1, keepdims=True))
        chances: Floats = np.maximum(weights @ self._shares / weights.sum(axis=1), 1e-12)
        return chances

    def _with_one_twin_more(self, cause: int) -> Indexes:
        if cause not in self._widened:
            units = frozenset(np.flatnonzero(self.missing[cause]).tolist())
            groups = [units | {twin} for twin in range(self.unit_count) if units and twin not in units]
            self._widened[cause] = self._numbers_of(groups)
        return self._widened[cause]

    def _numbers_of(self, groups: Sequence[frozenset[int]]) -> Indexes:
        self._add_groups([group for group in groups if group not in self._groups])
        return np.array([self._groups[group] for group in groups], dtype=np.intp)

    def _add_groups(self, groups: Sequence[frozenset[int]]) -> None:
        """They are all of one size."""
        if not groups:
            return
        members, size = np.zeros((len(groups), self.unit_count), dtype=bool), len(groups[0])
        for row, group in enumerate(groups):
            self._groups[group] = len(self._beliefs) + row
            members[row, list(group)] = True
        expected = _NEEDED * self.unit_count * _TWINNED ** (size - 1)
        chances = np.full(len(groups), expected / comb(self.unit_count, size))
        self._beliefs = np.vstack([self._beliefs, self._belief(chances)])
        self.missing = np.vstack([self.missing, members])
        self.harming = np.vstack([self.harming, np.zeros_like(members)])
