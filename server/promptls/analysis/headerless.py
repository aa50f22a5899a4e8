"""A CSV without a header loses its first row to the column names. Only the whole prompt can show that."""

from collections.abc import Callable

from promptls.analysis.placed import PlacedProblem
from promptls.analysis.variables import NO_COLUMN
from promptls.language.config.settings import Settings
from promptls.language.spelling import nearest

_ADVICE = (
    "The prompt uses none of the table's columns. If the table has no header, "
    "its first row was taken for one: add a row of names above it"
)
_SURELY_A_SLIP = 0.8
_MOST_NAMES_COMPARED = 50


def with_header_advice(
    found: list[PlacedProblem], settings: Settings, find_used: Callable[[], set[str]]
) -> list[PlacedProblem]:
    """Adds to the message of the first name that is no column, if all the names are missing."""
    table = settings.table
    if table is None or not table.is_untyped:
        return found
    missing = (each for each in found if each.code == "undefined-variable" and NO_COLUMN in each.message)
    first = next(missing, None)
    if first is None or not (used := find_used()).isdisjoint(table.columns_named):
        return found
    if any(nearest(name, table.names, _SURELY_A_SLIP) for name in sorted(used)[:_MOST_NAMES_COMPARED]):
        return found
    stop = "" if first.message.endswith(("?", "…")) else "."
    advised = first._replace(problem=first.problem._replace(message=f"{first.message}{stop} {_ADVICE}"))
    return [advised if each is first else each for each in found]
