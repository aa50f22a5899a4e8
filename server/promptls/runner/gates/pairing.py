"""Pairs the cases and the wordings of two records."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from statistics import fmean

from promptls.runner.gates.drop import Pairs
from promptls.runner.results.record import FAILED, PASSED, ModelRun, Record, RecordedCase

_Key = Callable[[RecordedCase], Hashable]
_Shares = dict[int, float]  # how often one case passed, or its mean score, by the wording's place


def pairs_of(old: Record, old_run: ModelRun, new: Record, new_run: ModelRun) -> list[Pairs]:
    """Over the whole file, and then over the shared wordings if those are fewer. Empty if no case pairs.

    The first shows an edit of a wording. The second shows a loss that a better set of wordings would hide.
    """
    key = _best_key(old.cases, new.cases)
    by_score = old_run.is_graded and new_run.is_graded  # a score cannot be held against a pass rate
    old_shares, new_shares = _shares(old_run, by_score), _shares(new_run, by_score)
    old_all, new_all = _gated_wordings(old_run), _gated_wordings(new_run)

    def paired(over: str, old_wordings: set[int], new_wordings: set[int], are_alike: bool) -> Pairs:
        """Where the wordings `are_alike`, a sample's case is held against the ones that it met."""
        before: dict[Hashable, list[_Shares]] = defaultdict(list)
        for case, shares in old_shares.items():
            if kept := _among(shares, old_wordings):
                before[key(old.cases[case])].append(kept)
        rates = {}
        for case, shares in new_shares.items():
            now, earlier = _among(shares, new_wordings), before.get(key(new.cases[case]))
            if now and earlier:
                sides = [_common(old, then, new, now) if are_alike else (then, now) for then in earlier]
                then_rate, now_rate = (fmean(fmean(each[side].values()) for each in sides) for side in (0, 1))
                rates[case] = then_rate, now_rate
        return Pairs(over, rates, by_score)

    old_shared, new_shared = _shared(old, old_all, new, new_all), _shared(new, new_all, old, old_all)
    over, is_unedited = "the whole file", old.matrix == new.matrix
    if (old_run.winner is None) != (new_run.winner is None):
        # A winner beats the mean of its file, so that would hide a loss one way and make one up the other.
        over = "the best wording of each"
        old_all, new_all = _best(old_shares, old_all, old_shared), _best(new_shares, new_all, new_shared)
    has_same_wordings = (old_shared, new_shared) == (old_all, new_all)
    whole = paired(over, old_all, new_all, is_unedited or has_same_wordings)
    if not whole.rates or has_same_wordings:
        return [whole] if whole.rates else []
    shared = paired("the wordings that both have", old_shared, new_shared, are_alike=True)
    return [whole, shared] if shared.rates else [whole]


def _gated_wordings(run: ModelRun) -> set[int]:
    """Of a search, the winner."""
    return set(run.outcomes) if run.winner is None else {run.winner}


def _best(cases: Mapping[int, _Shares], wordings: set[int], preferred: set[int]) -> set[int]:
    """One of them. A pass and a failure are added to each, so that none leads by a single lucky case."""

    def merit(wording: int) -> tuple[float, bool]:
        own = [shares[wording] for shares in cases.values() if wording in shares]
        return fmean([*own, 0, 1]) if own else -1, wording in preferred

    return set(sorted(wordings, key=merit, reverse=True)[:1])


def _shared(record: Record, wordings: Iterable[int], other: Record, others: Iterable[int]) -> set[int]:
    """By their ids, or by their texts with the settings that either record has a list for."""
    listed = sorted(
        {name for each in (record, other) for wording in each.wordings[:1] for name in wording.config}
    )

    def names(owner: Record, place: int) -> tuple[Hashable, Hashable]:
        wording = owner.wordings[place]
        config = {**owner.config, **wording.config}
        return wording.id, (wording.text, *map(config.get, listed))

    known = {name for place in others for name in names(other, place)}
    return {place for place in wordings if not known.isdisjoint(names(record, place))}


def _common(old: Record, then: _Shares, new: Record, now: _Shares) -> tuple[_Shares, _Shares]:
    """Of the wordings that a case met both times, or of all if there is none."""
    common = _among(then, _shared(old, then, new, now)), _among(now, _shared(new, now, old, then))
    return common if all(common) else (then, now)


def _among(shares: _Shares, wordings: set[int]) -> _Shares:
    return {wording: share for wording, share in shares.items() if wording in wordings}


def _shares(run: ModelRun, by_score: bool) -> dict[int, _Shares]:
    """Of each case that has a scored reply."""
    cases: dict[int, _Shares] = defaultdict(dict)
    for wording, case, letters, score in run.cells():
        passed, failed = letters.count(PASSED), letters.count(FAILED)
        if passed + failed:
            cases[case][wording] = score if by_score and score is not None else passed / (passed + failed)
    return cases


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

    def by_kept_values(case: RecordedCase) -> Hashable:
        return tuple(map(case.values.get, sorted(kept)))

    def count(key: _Key) -> int:
        known = set(map(key, old))
        return sum(key(case) in known for case in new)

    if all(case.id is not None for case in (*old, *new)) and 2 * count(by_id) >= len(new):
        return by_id
    # A Python check makes every column part of a case, so adding or dropping one changes the columns.
    if kept and _differ_by_added_columns(old, new) and _tells_apart(by_kept_values, old, new):
        return by_kept_values
    # If names were swapped among the columns, few cases pair by them.
    return by_values if 2 * count(by_values) >= len(new) else max(by_values, by_values_alone, key=count)


def _differ_by_added_columns(old: Sequence[RecordedCase], new: Sequence[RecordedCase]) -> bool:
    """Whether one has all the columns of the other, and more."""
    old_names, new_names = ({name for case in cases for name in case.values} for cases in (old, new))
    return old_names < new_names or new_names < old_names


def _tells_apart(key: _Key, *records: Sequence[RecordedCase]) -> bool:
    return all(len(set(map(key, cases))) == len(cases) for cases in records)
