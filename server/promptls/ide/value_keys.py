"""Where a front matter or a config spells an input or a field: in the schema, and in the values it holds."""

from collections.abc import Iterator
from typing import NamedTuple

from promptls.language.config.input_keys import FieldPath, value_keys
from promptls.language.config.picoschema import span_within
from promptls.language.config.settings import Settings
from promptls.language.data import Data


class WrittenKey(NamedTuple):
    path: FieldPath
    start: int
    end: int
    is_declaration: bool


def written_keys(mapping: Data | None, settings: Settings, *, in_config: bool = False) -> list[WrittenKey]:
    """A schema declares a name. Where none does, its first key counts as the declaration."""
    if mapping is None:
        return []
    keys = [
        WrittenKey(path, *key.span, is_declaration=not index and key.role != "required")
        for path, places in settings.input_keys.items()
        for index, key in enumerate(places)
        if in_config or not key.config
    ]
    declared = set(settings.input_keys)
    for path, key in _keys_in_values(mapping, settings):
        span = span_within(key, key.text) or (key.start, key.end)
        keys.append(WrittenKey(path, *span, is_declaration=path not in declared))
        declared.add(path)
    return keys


def _keys_in_values(mapping: Data, settings: Settings) -> Iterator[tuple[FieldPath, Data]]:
    variables, cases = mapping.get("vars"), mapping.get("cases")
    for variable, values in (variables and variables.entries) or ():
        for value in [values] if values.items is None else values.items:
            yield from value_keys(value, (variable.text,))
    table, rows = settings.table, (cases and cases.items) or ()
    # A header such as `Expected Answer` answers to other names.
    names: dict[str, list[str]] = {}
    for name, columns in table.columns_named.items() if table and rows else ():
        if table and len(columns) == 1:
            names.setdefault(table.headers[columns[0]], []).append(name)
    for row in rows:
        for key, value in row.entries or ():
            for name in names.get(key.text, [key.text]):
                yield (name,), key
                yield from value_keys(value, (name,))
