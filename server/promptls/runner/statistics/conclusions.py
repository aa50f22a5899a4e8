"""From what each case seems to need, to a finding for each unit. None rests on chances alone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from promptls.runner.statistics.case_history import CaseHistory, Probe
from promptls.runner.statistics.causes import Causes, Flags
from promptls.runner.statistics.finding import Finding
from promptls.runner.statistics.paired import Floats

_SURE, _LIKELY = 0.6, 0.5  # a finding needs one case that is surer, and then lists the likely ones
_DOUBT_ALLOWED = 0.2  # the chance that a unit which is called unneeded matters to any case


class Evidence(NamedTuple):
    """Two requests of a case, as alike as any that were sent, of which one passed and one failed."""

    case: int
    with_it: Probe
    without_it: Probe


class UnitFinding(NamedTuple):
    finding: Finding
    needed_by: Sequence[Evidence] = ()
    breaks: Sequence[Evidence] = ()  # a needed unit may break other cases
    twins: Sequence[int] = ()  # any one of them can stand in for it

    @property
    def cases(self) -> list[int]:
        return [each.case for each in (self.breaks if self.finding == "harmful" else self.needed_by)]


class Conclusions(NamedTuple):
    units: Sequence[UnitFinding]
    unstable: Sequence[int]  # cases that pass and fail whatever is left out. No finding rests on them
    never_passing: Sequence[int]


def conclusions_of(histories: Sequence[CaseHistory], causes: Causes) -> Conclusions:
    for searches_anew in True, False:
        for history in histories:
            history.catch_up(searches_anew)
    witnesses = [_Witness(history, causes) for history in histories if history.scores]
    stable = [witness for witness in witnesses if not witness.is_unstable]
    passing = [witness for witness in stable if not witness.never_passes]
    # A case without a score might need anything, and with none that passes nothing can be told.
    can_clear = bool(passing) and len(witnesses) == len(histories)
    # Even an unstable case has its say here, since a need of many units can look like chance.
    may_be_cleared = [
        can_clear and not any(witness.may_need[unit] for witness in witnesses)
        for unit in range(causes.unit_count)
    ]
    return Conclusions(
        [_finding(unit, stable, passing, may_be_cleared[unit]) for unit in range(causes.unit_count)],
        [witness.case for witness in witnesses if witness.is_unstable],
        [witness.case for witness in stable if witness.never_passes],
    )


def _finding(
    unit: int, stable: Sequence["_Witness"], passing: Sequence["_Witness"], can_clear: bool
) -> UnitFinding:
    needing = _if_one_is_sure([(each.needs[unit], each.evidence_of_need(unit)) for each in passing])
    broken = _if_one_is_sure([(each.suffers[unit], each.evidence_of_harm(unit)) for each in passing])
    if needing:
        cases = {evidence.case for evidence in needing}
        groups = [witness.twins_of(unit) for witness in passing if witness.case in cases]
        twins = sorted(
            {twin for twin in set().union(*groups) if 2 * sum(twin in g for g in groups) >= len(groups)}
        )
        return UnitFinding("needed", needing, broken, twins)
    if broken:
        is_unneeded = can_clear and all(witness.needs[unit] < _LIKELY for witness in stable)
        return UnitFinding("harmful" if is_unneeded else "undecided", (), broken)
    chance_of_no_need = np.prod([1 - witness.needs[unit] for witness in stable])
    is_cleared = can_clear and chance_of_no_need > 1 - _DOUBT_ALLOWED
    is_harmless = all(witness.suffers[unit] < _LIKELY or witness.passes_as_written for witness in passing)
    return UnitFinding("unneeded" if is_cleared and is_harmless else "undecided")


def _if_one_is_sure(claims: Sequence[tuple[float, Evidence | None]]) -> list[Evidence]:
    shown = [(chance, evidence) for chance, evidence in claims if evidence]
    return [evidence for _, evidence in shown] if any(chance >= _SURE for chance, _ in shown) else []


class _Witness:
    """A case that has scores, with the chance that it `needs` each unit, and that it `suffers` from it."""

    def __init__(self, history: CaseHistory, causes: Causes) -> None:
        explanations = history.explanations
        assert explanations is not None
        self._history, self._causes, self._best = history, causes, explanations.best
        self.case = history.case
        self.needs: Floats = explanations.weights @ explanations.needed()
        self.suffers: Floats = explanations.weights @ explanations.harmful()
        self.passes_as_written = history.passes_as_written
        # Where no other case flips, one that passes only as written is taken to need every unit.
        is_lucky = causes.is_noisy and self.passes_as_written and history.is_fragile
        self.may_need: Flags = history.unproven & self.passes_as_written & (not is_lucky)
        self.is_unstable = is_lucky or explanations.chance_of_being_unstable > _LIKELY
        self.never_passes = not history.passed.any() or (
            explanations.chance_of_never_passing > _LIKELY and not self.passes_as_written
        )

    def twins_of(self, unit: int) -> set[int]:
        groups = self._causes.missing[self._best]
        harms = self._causes.harming[self._best].any(axis=0)
        return set(np.flatnonzero(groups[groups[:, unit]].any(axis=0) & ~harms).tolist()) - {unit}

    def evidence_of_need(self, unit: int) -> Evidence | None:
        if self.needs[unit] < _LIKELY:
            return None
        left_out, passed = self._history.left_out, self._history.passed
        twins_are_out = left_out[:, list(self.twins_of(unit))].all(axis=1)
        return self._closest(passed & ~left_out[:, unit], ~passed & left_out[:, unit] & twins_are_out, unit)

    def evidence_of_harm(self, unit: int) -> Evidence | None:
        if self.suffers[unit] < _LIKELY or self.passes_as_written:
            return None
        left_out, passed = self._history.left_out, self._history.passed
        return self._closest(~passed & ~left_out[:, unit], passed & left_out[:, unit], unit)

    def _closest(self, with_it: Flags, without_it: Flags, unit: int) -> Evidence | None:
        """No other cause may be at work in either, or the pair would show nothing of this unit."""
        left_out, causes = self._history.left_out, self._causes
        others = self._best[~(causes.missing[self._best, unit] | causes.harming[self._best, unit])]
        is_clean = ~causes.at_work(others, left_out).any(axis=0)
        pairs = [
            (np.count_nonzero(left_out[one] != left_out[other]), left_out[one].sum(), one, other)
            for one in np.flatnonzero(with_it & is_clean)
            for other in np.flatnonzero(without_it & is_clean)
        ]
        if not pairs:
            return None
        asked = list(self._history.scores)
        return Evidence(self.case, *(Probe(self.case, asked[place]) for place in min(pairs)[2:]))
