"""The checks that a case lists in the column that `from` names."""

from collections.abc import Sequence
from functools import lru_cache

from promptls.language.config import checks
from promptls.language.config.checks import CHECK_KINDS, BadEntry, CheckEntry, entries_from
from promptls.language.data import Base, Data, DataError, from_text
from promptls.language.variables import Values, cell_as_json
from promptls.language.yaml_text import read_yaml

# A table is data, and may come from anywhere. So a kind must be named here before a cell can use it.
_KINDS_IN_A_CELL = (
    *(checks.CONTAINS, checks.CONTAINS_ANY, checks.LACKS, checks.EQUALS_ANY, checks.REGEX),
    *(checks.MAX_WORDS, checks.FIELDS, checks.INCLUDES, checks.JUDGE),
)
_KINDS = {name: CHECK_KINDS[name] for name in _KINDS_IN_A_CELL}
_MOST_CELLS_KEPT = 4096


def checks_in(cell: Data | None) -> Sequence[CheckEntry]:
    """Of a list, of one mapping, or of a text that spells either in JSON or YAML. Raises ValueError."""
    if cell is None or cell.is_null:
        return ()
    try:
        return _spelled_by(cell.text) if cell.is_scalar else _listed_in(cell)
    except BadEntry as bad:
        fault = "a cell cannot name Python" if bad.place.text == "python" else str(bad)
    except DataError as error:
        fault = f"it is neither JSON nor YAML ({error.message})"
    raise ValueError(f"`from` cannot use its cell, since {fault}")


def most_judges_in(values: Values, fields: tuple[str, ...]) -> int:
    """The most `judge` checks that one cell lists."""
    return max(map(_judges_in, values.distinct(fields)), default=0)


def _judges_in(cell: Data) -> int:
    try:
        return sum(entry.kind == checks.JUDGE for entry in checks_in(cell))
    except ValueError:
        return 0  # scoring that case names the cause


@lru_cache(maxsize=_MOST_CELLS_KEPT)
def _spelled_by(text: str) -> Sequence[CheckEntry]:
    as_json = cell_as_json(from_text(text))
    data = read_yaml(text, Base()).data if as_json.is_scalar else as_json
    if data is None and text.strip():
        raise BadEntry("YAML reads it as a comment", as_json)
    return () if data is None or data.is_null else _listed_in(data)


def _listed_in(data: Data) -> Sequence[CheckEntry]:
    if data.entries is not None:
        data = Data(0, 0, items=[data] if data.entries else [])
    return entries_from(data, _KINDS)
