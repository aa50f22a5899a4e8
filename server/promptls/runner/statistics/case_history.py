"""What a survey has asked of one case, and what it makes of the scores."""

from typing import NamedTuple

import numpy as np

from promptls.runner.statistics.causes import Causes, Flags
from promptls.runner.statistics.explanations import Explanations
from promptls.runner.statistics.probing import Proposal

MARGIN = 0.1  # a score that falls by no more than this still holds
_SHIFT_THAT_MATTERS = 0.1  # of the explanations' weight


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
        self._has_news = False
        self._weights_at_proposal: np.ndarray | None = None

    def add(self, left_out: frozenset[int], score: float | None) -> None:
        """`score` is None if the request failed. The case then rests, since its next may fail too."""
        self.asked.add(left_out)
        self.proposal = None
        if score is None:
            return
        self.scores[left_out] = score
        row = np.zeros(self._causes.unit_count, dtype=bool)
        row[list(left_out)] = True
        self.left_out, self._has_news = np.vstack([self.left_out, row]), True
        # One lucky score does not raise the bar above the original's.
        bar = max([self.scores.get(frozenset(), 0), *sorted(self.scores.values())[-2:-1]])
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

    @property
    def is_due(self) -> bool:
        """For a new proposal, since much has changed."""
        if self.explanations is None or self._weights_at_proposal is None:
            return True
        return bool(np.abs(self.explanations.weights - self._weights_at_proposal).sum() > _SHIFT_THAT_MATTERS)

    def propose(self, proposal: Proposal | None) -> None:
        assert self.explanations is not None
        self.proposal, self._weights_at_proposal = proposal, self.explanations.weights

    @property
    def passes(self) -> Flags:
        """By prompt that it has passed, the units that were left out."""
        passes: Flags = self.left_out[self.passed]
        return passes
