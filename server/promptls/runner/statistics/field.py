"""What a search knows of wordings and cases, which are numbers here, and what it has asked of them."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

from promptls.runner.statistics.pooling import Features


class Trial(NamedTuple):
    """One wording on one case."""

    wording: int
    case: int


Outcomes = Mapping[Trial, float]  # from 0, a failure, to 1
Ask = Callable[[Sequence[Trial]], Outcomes]  # it leaves out the trials that got no verdict


class Field(Protocol):
    """The wordings, which may be too many to list, and the cases."""

    @property
    def count(self) -> int: ...

    @property
    def case_count(self) -> int: ...

    def levels(self, wording: int) -> Features:
        """Its choices."""

    def neighbours(self, wording: int) -> Iterable[int]:
        """Those that differ from it in one choice."""

    def label(self, case: int) -> Hashable:
        """Its right answer. None if it counts in no rate, so that a request for it would be wasted."""


class Tally:
    """The trials so far, and how many more the budget allows."""

    def __init__(self, known: Outcomes, left: int, ask: Ask) -> None:
        self.outcomes, self.asked, self.left = dict(known), set(known), left
        self._ask = ask

    def spend(self, trials: Sequence[Trial]) -> None:
        """Asks for them, and keeps what comes."""
        self.asked.update(trials)
        self.left -= len(trials)
        self.outcomes |= self._ask(trials)

    def answered(self, most: int) -> list[int]:
        """The wordings that have an outcome. Those with more of them, and better ones, come first."""
        weights: dict[int, float] = {}
        for trial, outcome in sorted(self.outcomes.items()):
            weights[trial.wording] = weights.get(trial.wording, 0) + 1 + outcome
        return sorted(weights, key=lambda wording: -weights[wording])[:most]

    def unanswerable(self) -> set[int]:
        """The wordings whose requests only fail. Nothing else would ever speak against them."""
        failures = Counter(trial.wording for trial in self.asked if trial not in self.outcomes)
        answered = {trial.wording for trial in self.outcomes}
        return {wording for wording, count in failures.items() if count > 1 and wording not in answered}


def best_first(scores: Mapping[int, float]) -> list[int]:
    """Rounded, so that a tie does not fall by the last bits of another machine's arithmetic."""
    return sorted(scores, key=lambda wording: (-round(scores[wording], 9), wording))
