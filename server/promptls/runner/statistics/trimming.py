"""Leaves out the harmful and unneeded units, runs that very prompt, and puts back what its cases miss."""

from collections.abc import Sequence
from typing import NamedTuple

from promptls.runner.statistics.case_history import ORIGINAL, Probe, falls
from promptls.runner.statistics.paired import Difference, mean_gap
from promptls.runner.statistics.survey import Ask, Survey


class Trim(NamedTuple):
    """The changes are paired by case, and those of the two parts add up to the whole."""

    left_out: frozenset[int]
    put_back: Sequence[int]
    broken: Sequence[int]  # the cases that score less than with the original
    change: Difference | None
    from_harmful: Difference | None  # None if no harmful unit is left out
    from_the_rest: Difference | None


def trim(survey: Survey, ask: Ask) -> Trim:
    """After `survey.go`. Its prompt has been sent with every case."""
    trials, (planned, harmful) = _Trials(survey, ask), _plan(survey)
    if not trials.run(planned):
        return Trim(ORIGINAL, sorted(planned), [], None, None, None)
    # Those replies are evidence too, and may change the findings.
    while (better := _plan(survey)) != (planned, harmful) and trials.can_run(2) and trials.is_new(better[0]):
        planned, harmful = better
        trials.run(planned)
    trials.run(harmful)
    left_out = trials.repaired(planned, harmful, survey.conclusions().unstable)
    harmful &= left_out
    has_parts = bool(harmful) and trials.run(harmful)
    return Trim(
        left_out,
        sorted((planned | _plan(survey)[0]) - left_out),
        trials.broken_by(left_out),
        trials.change(ORIGINAL, left_out),
        trials.change(ORIGINAL, harmful) if has_parts else None,
        trials.change(harmful, left_out) if has_parts or not harmful else None,
    )


def _plan(survey: Survey) -> tuple[frozenset[int], frozenset[int]]:
    """The units to leave out, and the harmful ones among them."""
    findings = [unit.finding for unit in survey.conclusions().units]
    harmful = frozenset(unit for unit, finding in enumerate(findings) if finding == "harmful")
    return harmful | {unit for unit, finding in enumerate(findings) if finding == "unneeded"}, harmful


class _Trials:
    """Prompts, as the units that they leave out, on every case."""

    def __init__(self, survey: Survey, ask: Ask) -> None:
        self._survey, self._ask, self._cases = survey, ask, range(survey.case_count)
        self._tried: set[frozenset[int]] = set()

    def run(self, left_out: frozenset[int]) -> bool:
        """False if the budget does not allow it."""
        self._tried.add(left_out)
        return self._survey.send(self._ask, [Probe(case, left_out) for case in self._cases])

    def can_run(self, prompts: int) -> bool:
        return self._survey.budget - self._survey.spent >= prompts * len(self._cases)

    def is_new(self, left_out: frozenset[int]) -> bool:
        return left_out not in self._tried

    def broken_by(self, left_out: frozenset[int]) -> list[int]:
        return [case for case in self._cases if self._breaks(left_out, case)]

    def change(self, before: frozenset[int], after: frozenset[int]) -> Difference | None:
        scores = self._survey.scores
        pairs = ((scores.get(Probe(case, before)), scores.get(Probe(case, after))) for case in self._cases)
        return mean_gap([new - old for old, new in pairs if old is not None and new is not None])

    def repaired(
        self, planned: frozenset[int], harmful: frozenset[int], unstable: Sequence[int]
    ) -> frozenset[int]:
        """A repair that breaks another case is no gain, so it counts only as a step towards one that is.

        No unit is put back for `unstable` cases, since only the original itself might make them pass.
        """
        best = tried = planned
        while self.can_run(1) and (
            broken := [case for case in self.broken_by(tried) if case not in unstable]
        ):
            tried = self._passing_for(broken[0], tried, harmful)
            if not self.run(tried):
                break
            if set(self.broken_by(tried)) < set(self.broken_by(best)):
                best = tried
        return best

    def _passing_for(self, case: int, left_out: frozenset[int], harmful: frozenset[int]) -> frozenset[int]:
        """Puts back units until the case passes. Each is found by halving, and the harmful come last."""
        units = sorted(self._survey.random.permutation(sorted(left_out)).tolist(), key=harmful.__contains__)
        while units and self._still_breaks(left_out, case):
            too_few, enough = 0, len(units)
            while enough - too_few > 1:
                middle = (too_few + enough) // 2
                if self._still_breaks(left_out - set(units[:middle]), case):
                    too_few = middle
                else:
                    enough = middle
            left_out, units = left_out - {units[enough - 1]}, units[: enough - 1]
        return left_out

    def _still_breaks(self, left_out: frozenset[int], case: int) -> bool:
        self._survey.send(self._ask, [Probe(case, left_out)])
        return self._breaks(left_out, case)

    def _breaks(self, left_out: frozenset[int], case: int) -> bool:
        """A case without a score counts as broken, since nothing shows that it holds."""
        before, after = (self._survey.scores.get(Probe(case, units)) for units in (ORIGINAL, left_out))
        return bool(before) and (after is None or falls(before or 0, after))
