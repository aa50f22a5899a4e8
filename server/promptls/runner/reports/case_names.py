"""How a message names a case, and says why its reply fell short."""

from collections.abc import Sequence

from promptls.runner.planning.cases import id_of, texts_in
from promptls.runner.planning.space import Case, Space
from promptls.runner.reports.labels import cut, row_label, value_label
from promptls.runner.scoring.scorer import Verdict

_LONGEST_NAME, _LONGEST_REASON = 160, 120


def case_names(space: Space, cases: Sequence[Case]) -> list[str]:
    """Each case's id, or the shortest values that tell it from the others."""
    settings = space.file.settings
    telling = _telling_names([texts_in(case, settings) for case in cases])

    def name_of(case: Case) -> str:
        if case_id := id_of(case, settings):
            return f"id: {case_id}"
        values = space.values_in(case)
        return row_label({name: values[name] for name in telling if name in values} or values)

    return [cut(name_of(case), _LONGEST_NAME) for case in cases]


def shortfall_in(failure: Verdict) -> str:
    """One short line."""
    return cut(_why(failure), _LONGEST_REASON)


def _telling_names(cases: list[dict[str, str]]) -> list[str]:
    """The shortest column that tells all these cases apart, or else as many short ones as that takes."""

    def tells_apart(names: list[str]) -> bool:
        return len({tuple(map(case.get, names)) for case in cases}) == len(cases)

    names = list(dict.fromkeys(name for case in cases for name in case))
    names.sort(key=lambda name: sum(len(case.get(name, "")) for case in cases))
    candidates = [*([name] for name in names), *(names[:count] for count in range(2, len(names)))]
    return next(filter(tells_apart, candidates), names)


def _why(failure: Verdict) -> str:
    if failure.has_passed:
        return f"scores {failure.score:.2g}"
    if failure.reason or failure.found is None:
        return " ".join(": ".join(filter(None, [failure.outcome, failure.reason])).split())
    found, wanted = (
        cut(" ".join(value_label(value).split()), 50) for value in (failure.found.value, failure.answer)
    )
    return f"wrong: {found}, and not {wanted}"
