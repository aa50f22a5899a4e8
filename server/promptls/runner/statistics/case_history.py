"""What a survey has asked of one case, and what it makes of the scores."""

from typing import NamedTuple

import numpy as np

from promptls.runner.statistics.causes import Causes, Flags
from promptls.runner.statistics.explanations import Explanations
from promptls.runner.statistics.probing import Proposal, best_proposal

ORIGINAL: frozenset[int] = frozenset()  # the prompt with no unit left out
MARGIN = 0.1  # a score that falls by no more than this still holds
_SHIFT_THAT_MATTERS = 0.1  # of the explanations' weight
_MOST_PROBES, _MOST_ERRORS_IN_A_ROW = 400, 3
# Of a case's prompts that lack a single unit: how many tell anything, and the share that luck may pass.
_FEWEST_SINGLES, _MOST_SINGLES, _SHARE_BY_LUCK, _WORTH_OF_A_SINGLE = 6, 12, 0.25, 0.5


class Probe(NamedTuple):
    """One request: a case, with some units left out. All count from 0."""

    case: int
    left_out: frozenset[int]


def falls(before: float, after: float) -> bool:
    return after < before - MARGIN - 1e-9 or after == 0 < before


class CaseHistory:
    def __init__(self, causes: Causes, case: int) -> None:
        self._causes, self.case = causes, case
        self.asked: set[frozenset[int]] = set()
        self.scores: dict[frozenset[int], float] = {}
        self.explanations: Explanations | None = None  # once it has a score
        self.proposal: Proposal | None = None
        self.left_out: Flags = np.zeros((0, causes.unit_count), dtype=bool)  # by score and unit
        self.passed: Flags = np.zeros(0, dtype=bool)
        self._has_news, self._errors_in_a_row = False, 0
        self._weights_at_proposal: np.ndarray | None = None

    def add(self, left_out: frozenset[int], score: float | None) -> None:
        """`score` is None if the request failed."""
        self.asked.add(left_out)
        self.proposal, self._weights_at_proposal = None, None
        self._errors_in_a_row = self._errors_in_a_row + 1 if score is None else 0
        if score is None:
            return
        self.scores[left_out] = score
        row = np.zeros(self._causes.unit_count, dtype=bool)
        row[list(left_out)] = True
        self.left_out, self._has_news = np.vstack([self.left_out, row]), True
        # One lucky score does not raise the bar above the original's.
        bar = max([self.scores.get(ORIGINAL, 0), *sorted(self.scores.values())[-2:-1]])
        self.passed = np.array([each > 0 and not falls(bar, each) for each in self.scores.values()])

    def catch_up(self, searches_anew: bool = False) -> None:
        """With its own scores, and with what the other cases have taught."""
        if self._has_news or (searches_anew and self.explanations):
            self.explanations = Explanations(
                self._causes, self.case, self.left_out, self.passed, self.explanations
            )
            self._has_news, self._weights_at_proposal = False, None
        elif self.explanations:
            self.explanations.reweigh()

    def propose(self, random: np.random.Generator) -> None:
        """Its next request. The last proposal stands unless much has changed."""
        if self.explanations is None:
            return
        weights, earlier = self.explanations.weights, self._weights_at_proposal
        if earlier is not None and np.abs(weights - earlier).sum() <= _SHIFT_THAT_MATTERS:
            return
        self._weights_at_proposal = weights
        if len(self.asked) >= _MOST_PROBES or self._errors_in_a_row >= _MOST_ERRORS_IN_A_ROW:
            self.proposal = None
        elif (self._errors_in_a_row or self._is_a_riddle(self.explanations)) and (
            single := self._single(random)
        ):
            self.proposal = single
        else:
            self.proposal = best_proposal(self.explanations, self.asked, self.passes, random)

    def _is_a_riddle(self, explanations: Explanations) -> bool:
        """It passes as written and seldom otherwise, which may be luck or a need of many units."""
        by_chance = max(explanations.chance_of_never_passing, explanations.chance_of_being_unstable)
        return (
            by_chance > 0.5 and self.passes_as_written and bool(self.unproven.any()) and not self.is_fragile
        )

    def _single(self, random: np.random.Generator) -> Proposal | None:
        """A prompt that lacks one unit, and so is the likeliest to behave as the original does."""
        untried = [unit for unit in range(self._causes.unit_count) if frozenset([unit]) not in self.asked]
        if not untried or self._causes.unit_count - len(untried) >= _MOST_SINGLES:
            return None
        return Proposal(frozenset([int(random.choice(untried))]), _WORTH_OF_A_SINGLE)

    @property
    def passes_as_written(self) -> bool:
        return bool(self.passed[0])

    @property
    def is_fragile(self) -> bool:
        """Whether it fails without almost any one unit."""
        singles = self.passed[self.left_out.sum(axis=1) == 1]
        return len(singles) >= _FEWEST_SINGLES and bool(singles.mean() <= _SHARE_BY_LUCK)

    @property
    def passes(self) -> Flags:
        """By prompt that it has passed, the units that were left out."""
        passes: Flags = self.left_out[self.passed]
        return passes

    @property
    def unproven(self) -> Flags:
        """The units without which it has never passed."""
        unproven: Flags = self.passes.sum(axis=0) == 0
        return unproven
