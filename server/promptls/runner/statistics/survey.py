"""Coverage's method: it leaves out many units at once, and infers which of them each case needs.

It goes in rounds. Each asks the cases that have the most left to tell, so they run side by side.
"""

from collections.abc import Callable, Mapping, Sequence
from math import ceil, log2
from typing import TypeAlias

import numpy as np

from promptls.runner.statistics.case_history import ORIGINAL, CaseHistory, Probe
from promptls.runner.statistics.causes import Causes
from promptls.runner.statistics.conclusions import Conclusions, conclusions_of

Ask: TypeAlias = Callable[[Sequence[Probe]], Mapping[Probe, float]]  # the score of each that has one
_RUNS_OF_A_TRIM = 2  # of every case: the trimmed prompt, and that without only the harmful units
_LEAST_WORTH = 0.003  # in bits
_SHARE_IN_A_ROUND, _FEWEST_IN_A_ROUND = 0.4, 8  # of the cases


class Survey:
    """The same seed and the same replies take the same path, so a rerun resumes."""

    def __init__(self, unit_count: int, case_count: int, budget: int, seed: int, trims: bool = False) -> None:
        """With `trims`, it keeps some of the budget for that."""
        self.unit_count, self.case_count, self.budget = unit_count, case_count, budget
        self._kept_back = _RUNS_OF_A_TRIM * case_count * trims
        self.random = np.random.default_rng(seed)
        self._causes = Causes(unit_count, case_count)
        self._histories = [CaseHistory(self._causes, case) for case in range(case_count)]
        self.scores: dict[Probe, float] = {}
        self.spent = 0

    def go(self, ask: Ask) -> None:
        """It starts with the original on every case, and ends early once nothing is left to learn."""
        self.send(ask, [Probe(case, ORIGINAL) for case in range(self.case_count)])
        while probes := self._next_round()[: max(self.budget - self._kept_back - self.spent, 0)]:
            self.send(ask, probes)

    def send(self, ask: Ask, probes: Sequence[Probe]) -> bool:
        """Those that are new. False, and none is sent, if they do not all fit the budget."""
        new = [probe for probe in probes if probe.left_out not in self._histories[probe.case].asked]
        if self.spent + len(new) > self.budget:
            return False
        scores = ask(new) if new else {}
        self.spent += len(new)
        self.scores |= scores
        for probe in new:
            self._histories[probe.case].add(probe.left_out, scores.get(probe))
        return True

    def conclusions(self) -> Conclusions:
        """Of the rounds that have ended."""
        return conclusions_of(self._histories, self._causes)

    def _next_round(self) -> list[Probe]:
        """The most telling first."""
        for history in self._histories:
            history.catch_up()
        for history in self._histories:
            history.propose(self.random)
        proposals = [(history.proposal, history.case) for history in self._histories if history.proposal]
        proposals.sort(key=lambda pair: -pair[0].worth)
        worthwhile = [Probe(case, each.left_out) for each, case in proposals if each.worth >= _LEAST_WORTH]
        return worthwhile[: max(ceil(_SHARE_IN_A_ROUND * self.case_count), _FEWEST_IN_A_ROUND)]


def least_budget(unit_count: int, case_count: int, trims: bool = False) -> int:
    """What decides most prompts on a model whose outcomes never flip."""
    return _budget(unit_count, case_count, 2.2) + _RUNS_OF_A_TRIM * case_count * trims


def default_budget(unit_count: int, case_count: int, trims: bool = False) -> int:
    """Half of leaving out each unit in turn, or what a smaller prompt needs on a real model."""
    for_a_small_prompt = _budget(unit_count, case_count, 2.6) + _RUNS_OF_A_TRIM * case_count * trims
    return max(unit_count * case_count // 2, for_a_small_prompt)


def _budget(unit_count: int, case_count: int, per_halving: float) -> int:
    """A case finds its units as if by halving. With few cases, each needs many units."""
    halvings = case_count * log2(unit_count + 1) + 0.6 * unit_count
    every_prompt: int = case_count * 2**unit_count
    return min(ceil(2 * case_count + per_halving * halvings), every_prompt)
