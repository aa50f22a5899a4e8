"""Pairs the cases and the wordings of two records."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from statistics import fmean

from promptls.runner.gates.drop import Pairs
from promptls.runner.results.record import FAILED, PASSED, ModelRun, Record, RecordedCase

_Key = Callable[[RecordedCase], Hashable]


def pairs_of(old: Record, old_run: ModelRun, new: Record, new_run: ModelRun) -> list[Pairs]:
    """Over the whole file, and then over the shared wordings if those are fewer. Empty if no case pairs.

    The first shows an edit of a wording. The second shows a loss that a better set of wordings would hide.
    """
    key = _best_key(old.cases, new.cases)
    old_all, new_all = _gated_wordings(old_run), _gated_wordings(new_run)

    def paired(over: str, old_wordings: Collection[int], new_wordings: Collection[int]) -> Pairs:
        before: dict[Hashable, list[float]] = defaultdict(list)
        for case, rate in _rates(old_run, old_wordings).items():
            before[key(old.cases[case])].append(rate)
        keyed = ((case, key(new.cases[case]), rate) for case, rate in _rates(new_run, new_wordings).items())
        return Pairs(
            over, {case: (fmean(before[each]), rate) for case, each, rate in keyed if each in before}
        )

    whole = paired("the whole file", old_all, new_all)
    old_shared, new_shared = _shared(old, old_all, new, new_all), _shared(new, new_all, old, old_all)
    if not whole.rates or (old_shared, new_shared) == (old_all, new_all):
        return [whole] if whole.rates else []
    shared = paired("the wordings that both have", old_shared, new_shared)
    return [whole, shared] if shared.rates else [whole]


def _gated_wordings(run: ModelRun) -> set[int]:
    """Of a search, the winner."""
    return set(run.outcomes) if run.winner is None else {run.winner}


def _shared(record: Record, wordings: set[int], other: Record, others: set[int]) -> set[int]:
    """By their ids, or by their texts."""
    known = {name for place in others for name in other.wordings[place]}
    return {place for place in wordings if not known.isdisjoint(record.wordings[place])}


def _rates(run: ModelRun, wordings: Collection[int]) -> dict[int, float]:
    """Of each case that has a scored reply."""
    shares: dict[int, list[float]] = defaultdict(list)
    for wording, case, letters in run.cells():
        passed, failed = letters.count(PASSED), letters.count(FAILED)
        if wording in wordings and passed + failed:
            shares[case].append(passed / (passed + failed))
    return {case: fmean(each) for case, each in shares.items()}


def _best_key(old: Sequence[RecordedCase], new: Sequence[RecordedCase]) -> _Key:
    """The `id` if both have one, or else all the values, whatever their names."""
    kept = {name for case in old for name in case.values} & {name for case in new for name in case.values}

    def by_id(case: RecordedCase) -> Hashable:
        return case.id

    def by_values(case: RecordedCase) -> Hashable:
        """A column that kept its name pairs with itself, so that (1, 2) is not (2, 1)."""
        return tuple(sorted((name if name in kept else "", value) for name, value in case.values.items()))

    def by_values_alone(case: RecordedCase) -> Hashable:
        return tuple(sorted(case.values.values()))

    def count(key: _Key) -> int:
        known = set(map(key, old))
        return sum(key(case) in known for case in new)

    if all(case.id is not None for case in (*old, *new)) and 2 * count(by_id) >= len(new):
        return by_id
    # If names were swapped among the columns, few cases pair by them.
    return by_values if 2 * count(by_values) >= len(new) else max(by_values, by_values_alone, key=count)
