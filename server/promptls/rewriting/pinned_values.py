"""Moves the chosen value of each variable under `vars`, and checks that the prompt reads the same from it."""

import json
from collections.abc import Iterator, Mapping

from promptls.analysis.file import Analysis
from promptls.language.data import Data
from promptls.language.expansion.prompt import Prompt, ResolvedWording
from promptls.language.template.scope import ALL_INPUTS, EACH_ITEM, Source, reference_of
from promptls.language.template.values import looped_over, plain
from promptls.language.variables import cell_as_json, field_of
from promptls.rewriting.front_matter_edits import edited, set_entry, without_entry
from promptls.syntax.tree import Variable, walk


def with_one_value_each(analysis: Analysis, prompt: Prompt, indexes: Mapping[str, int]) -> Analysis:
    """Each variable of the wording keeps the value at its index."""
    reads = _reads_of(prompt)
    for axis in prompt.wording_axes:
        value = axis.values.at(indexes[axis.name])
        if value and len(axis.values) > 1:
            # A cell stays text unless the prompt looks into it. In a row, it is one step further in.
            depth = 1 if value.is_scalar else 2
            sources = (source for source, is_printed in reads if not is_printed or len(source) > depth)
            is_opened = any(source[:1] in ((axis.name,), ()) for source in sources)
            text = _as_yaml(value, is_opened)
            analysis = without_entry(analysis, "data", axis.name)
            text = f"[{text}]" if text.startswith("[") else text
            analysis = edited(analysis, set_entry(analysis, "vars", axis.name, text))
    return analysis


def reads_same_values(pinned: ResolvedWording, chosen: ResolvedWording) -> bool:
    """What is printed must be spelled as before, and what a tag reads must mean the same."""
    values, old_values = _values_of(pinned), _values_of(chosen)
    for source, is_printed in _reads_of(pinned.prompt):
        for name in values.keys() & (source[:1] or values):
            new, old = (list(_reached(held.get(name), source[1:])) for held in (values, old_values))
            meaning = Data.as_typed if is_printed else plain
            if list(map(meaning, new)) != list(map(meaning, old)):
                return False
    return True


def _reads_of(prompt: Prompt) -> set[tuple[Source, bool]]:
    """The way to each value that is read, and whether it is printed. That of all the inputs is empty."""
    variables = (node for node in walk(prompt.nodes) if isinstance(node, Variable))
    return {
        (reference_of(variable).source, variable.text.startswith("{") and variable.name != ALL_INPUTS)
        for variable in variables
    }


def _values_of(wording: ResolvedWording) -> dict[str, Data | None]:
    return {axis.name: axis.values.at(wording.indexes[axis.name]) for axis in wording.prompt.wording_axes}


def _reached(data: Data | None, steps: Source) -> Iterator[Data]:
    if data is None or not steps:
        yield from [data] if data else ()
    elif (step := steps[0]) is not EACH_ITEM:
        yield from _reached(field_of(data, [str(step)]), steps[1:])
    else:
        items, _ = looped_over(data) or ((), None)
        for item in items:
            assert isinstance(item, Data)
            yield from _reached(item, steps[1:])


def _as_yaml(data: Data, opens_cells: bool) -> str:
    """On one line, with each value spelled as it was."""
    if opens_cells and data.is_scalar and not (spelled := cell_as_json(data)).is_scalar:
        return _as_yaml(spelled, False) if "\n" in data.text else data.text
    if not data.is_scalar and data.typed and "\n" not in data.typed:
        return data.typed
    if data.items is not None:
        return "[" + ", ".join(_as_yaml(item, opens_cells) for item in data.items) + "]"
    if data.entries is not None:
        pairs = (f"{_as_yaml(key, False)}: {_as_yaml(value, opens_cells)}" for key, value in data.entries)
        return "{" + ", ".join(pairs) + "}"
    is_plain = not data.is_quoted and data.text.replace(".", "").replace("-", "").isalnum()
    return data.text if is_plain else json.dumps(data.text, ensure_ascii=False)
