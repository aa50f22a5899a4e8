"""Symbols: a file's variables, inputs, functions, fragments and prompts, and each prompt's messages."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from promptls.analysis.file import Analysis
from promptls.ide.markup import counted, shortened, variants_text
from promptls.language.config.input_keys import FieldPath
from promptls.language.config.settings import Settings
from promptls.language.data import Data
from promptls.language.messages import ROLE_NAMED
from promptls.language.template.schema_paths import typed_at
from promptls.language.types.phrases import type_text
from promptls.language.types.tools import WRAPPERS
from promptls.syntax.document import Placement, PromptSpan
from promptls.syntax.text import Position, Range, line_range
from promptls.syntax.tree import RoleMarker
from promptls.syntax.walking import walk

NameKind = Literal["variable", "function", "fragment"]
# The keys that declare names.
SECTIONS: dict[str, NameKind] = {
    "vars": "variable",
    "data": "variable",
    "inputs": "variable",
    "functions": "function",
    "include": "fragment",
}


class Symbol(NamedTuple):
    name: str
    kind: NameKind | Literal["field", "prompt", "message"]
    detail: str
    range: Range
    name_range: Range
    children: Sequence["Symbol"] = ()


def declarations(mapping: Data | None, text: str, settings: Settings) -> Iterator[Symbol]:
    """Those of a front matter or a project config."""
    placement = Placement(0, text)
    for section, kind in SECTIONS.items():
        data = mapping.get(section) if mapping else None
        if data is None:
            continue
        for key, value in _entries(section, data):
            if (detail := _detail(section, key.text, value, settings)) is not None:
                start = min(key.start, value.start)  # a listed tool holds its own name
                end = max(key.end, start + len(text[start : value.end].rstrip()))
                name_range = placement.range(*inside_quotes(text, key.text, key.start, key.end))
                yield Symbol(key.text, kind, detail, placement.range(start, end), name_range)


def inside_quotes(text: str, name: str, start: int, end: int) -> tuple[int, int]:
    found = text.find(name, start, end)
    return (found, found + len(name)) if found >= 0 else (start, end)


def own_declarations(analysis: Analysis) -> Iterator[Symbol]:
    return declarations(analysis.front_matter.mapping, analysis.front_matter.text, analysis.settings)


def message_symbols(analysis: Analysis, span: PromptSpan) -> Iterator[Symbol]:
    """Each goes from its marker to the last text before the next."""
    markers = []
    for number, line in enumerate(analysis.document.lines[span.first : span.last + 1], span.first):
        if line.block and "role" in line.block.text:
            placement = Placement(number, line.block.text)
            markers += [
                (ROLE_NAMED[node.name], placement.range(node.start, node.end))
                for node in walk([line.block.root])
                if isinstance(node, RoleMarker) and node.name in ROLE_NAMED
            ]
    ends = [*(place.start for _, place in markers[1:]), analysis.document.range_of(span).end]
    for (role, place), next_start in zip(markers, ends, strict=False):
        content = analysis.source.slice(Range(place.end, next_start))
        # A `[` before the next marker opens that message's group.
        *above, last = content.rstrip(" \t\n[<").split("\n")
        end = Position(place.end.line + len(above), len(last) + (0 if above else place.end.column))
        detail = shortened(content.strip().partition("\n")[0], 60)
        yield Symbol(role, "message", detail, Range(place.start, end), place)


def symbols(analysis: Analysis) -> Iterator[Symbol]:
    yield from sorted([*own_declarations(analysis), *_input_symbols(analysis)], key=lambda each: each.range)
    for span in analysis.document.prompts():
        first_line, messages = analysis.source.lines[span.first], list(message_symbols(analysis, span))
        starts_with_marker = messages and messages[0].range.start == Position(span.first, 0)
        name = (messages[0].detail if starts_with_marker else shortened(first_line.strip(), 60)) or "Prompt"
        detail, name_range = variants_text(*analysis.counts(span)), line_range(span.first, 0, len(first_line))
        yield Symbol(name, "prompt", detail, analysis.document.range_of(span), name_range, messages)


def matches(query: str, name: str) -> bool:
    """Whether the name holds the query's letters in order, in any case."""
    letters = iter(name.lower())
    return all(letter in letters for letter in query.lower())


def _detail(section: str, name: str, value: Data, settings: Settings) -> str | None:
    """None if the entry declares nothing."""
    if section == "vars" and name in settings.variables:
        return counted(len(settings.variables[name].values), "value")
    if section == "functions" and name in settings.declared:
        return settings.declared[name].signature
    if section == "inputs" and name in settings.inputs:
        return "input"
    named = {"data": settings.data, "include": settings.include}.get(section, {}).get(name)
    return value.text if named and named.value is value else None


def _entries(section: str, data: Data) -> Iterable[tuple[Data, Data]]:
    """Each name in a section, with what it declares."""
    if section == "inputs":
        return [(each, each) for each in data.items or ()]
    if section == "functions" and data.items:
        return _listed_tools(data.items)
    return data.entries or ()


def _listed_tools(items: Sequence[Data]) -> Iterator[tuple[Data, Data]]:
    for item in items:
        if name := (item.get("function") or item).get("name"):
            yield name, item
        elif inner := next(filter(None, map(item.get, WRAPPERS)), None):
            yield from _listed_tools(inner.items or [inner])


def _input_symbols(analysis: Analysis) -> list[Symbol]:
    """Those that the file's own `input` names, each with the fields that its schema gives it."""
    settings, placement = analysis.settings, Placement(0, analysis.front_matter.text)
    children: dict[FieldPath, list[Symbol]] = {}
    keys = settings.input_keys if analysis.front_matter.mapping else {}
    for path in sorted(keys, key=len, reverse=True):
        key = keys[path][0]
        if key.config or not key.name.strip() or (key.role != "field" and len(path) > 1):
            continue
        fields = children.get(path, [])
        spans = [placement.range(key.data.start, key.data.end), *(field.range for field in fields)]
        whole = Range(min(span.start for span in spans), max(span.end for span in spans))
        detail = shortened(type_text(typed_at(settings.input_type, path).type), 60)
        holder = path[:-1]
        while holder and holder[-1] is None:
            holder = holder[:-1]
        kind: Literal["field", "variable"] = "field" if holder else "variable"
        symbol = Symbol(key.name, kind, detail, whole, placement.range(*key.span), fields)
        children.setdefault(holder, []).append(symbol)
    return children.get((), [])
