"""What a prompt says, apart from how it is written. This checks an edit that must change nothing."""

from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import groupby
from typing import assert_never

from promptls.language.config.settings import Settings
from promptls.language.data import Data
from promptls.language.expansion.criteria import Criteria
from promptls.language.expansion.prompt import ResolvedPrompt
from promptls.language.messages import ROLE_NAMED
from promptls.language.tables.table import TableValues
from promptls.language.template.scope import Source, is_local, reference_of
from promptls.language.variables import Axis, Origin
from promptls.syntax.tree import (
    Alternative,
    Bracketed,
    BrokenCall,
    Call,
    FragmentUse,
    Group,
    Included,
    ListArgument,
    Literal,
    Named,
    Node,
    Note,
    ObjectArgument,
    Placeholder,
    QuotedWithVariables,
    RoleMarker,
    Tag,
    Text,
    Variable,
)

# For each kind of name, such as "variable": the new spelling of those that are being renamed.
# A "field" goes by its whole path.
Renamed = Mapping[tuple[str, str | Source], str]


def meaning_of(prompt: ResolvedPrompt, renamed: Renamed | None = None) -> list[object]:
    """Equal for two prompts with the same variants and answers, but for the spaces inside calls."""
    names, settings = renamed or {}, prompt.settings
    axes = [(names.get(("variable", each.name), each.name), _values(each, names)) for each in prompt.axes]
    axes.sort(key=lambda each: each[0])
    return [
        meaning_of_nodes(prompt.nodes, settings, names),
        meaning_of_criteria(prompt.criteria, settings, names),
        axes,
    ]


def meaning_of_criteria(
    criteria: Criteria, settings: Settings, renamed: Renamed | None = None
) -> list[object]:
    return [meaning_of_nodes(each.children, settings, renamed) for each in criteria.roots]


def meaning_of_nodes(
    nodes: Sequence[Node], settings: Settings, renamed: Renamed | None = None, without: Container[Group] = ()
) -> list[object]:
    """Each group in `without` counts as its first alternative."""
    return _joined(_parts(nodes, settings, renamed or {}, without))


def _joined(parts: Iterator[object]) -> list[object]:
    joined: list[object] = []
    for is_text, run in groupby(parts, key=lambda each: isinstance(each, str)):
        items = list(run)
        joined += ["".join(map(str, items))] if is_text else items
    return [each for each in joined if each != ""]


def _parts(
    nodes: Sequence[Node], settings: Settings, names: Renamed, without: Container[Group]
) -> Iterator[object]:
    """Text as strings, and all else as tuples."""
    pending: list[Node | tuple[str]] = list(reversed(nodes))
    while pending:
        node = pending.pop()
        match node:
            case tuple():
                yield node
            case Group() if node in without:
                pending += reversed(node.children[0].children)
            case RoleMarker() if node.name in ROLE_NAMED:
                yield "role", node.value
            case Text():
                yield node.value
            case Variable():
                yield _variable(node, settings, names)
            case QuotedWithVariables():
                pending += reversed(_quoted_parts(node))
            case Literal():
                yield node.text if node.type == "QUOTED" else ("argument", node.text)
            case Placeholder() | BrokenCall():
                yield "argument", node.text
            case Note():
                yield "comment", node.text
            case Tag():
                name = (
                    names.get(("fragment", node.name), node.name)
                    if isinstance(node, FragmentUse)
                    else node.name
                )
                yield type(node), name, node.text.startswith("{{~"), node.text.endswith("~}}")
                pending += ("end",), *reversed(node.children)
            case Call():
                function = settings.functions.get(node.name)
                name = names.get(("function", node.name), node.name)
                yield node.sigil, name, function and (function.signature, function.code)
                pending += ("end",), *reversed(node.children)
            case Named():
                yield "name", node.name_text
                pending += node.children
            case Group() | Alternative() | ListArgument() | ObjectArgument():
                yield (type(node),)
                pending += ("end",), *reversed(node.children)
            case Bracketed() | Included():
                pending += reversed(node.children)
            case _:
                assert_never(node)


def _variable(variable: Variable, settings: Settings, names: Renamed) -> object:
    source = reference_of(variable).source
    path = tuple(None if step and step.isdigit() else step for step in source)
    first = len(source) - len(variable.fields)
    fields = [
        names.get(("field", path[:depth]), field) for depth, field in enumerate(variable.fields, first + 1)
    ]
    if is_local(variable.name):
        return type(variable), variable.name, fields
    name = names.get(("variable", variable.name), variable.name)
    return (type(variable), name, fields) if settings.knows(variable) else variable.text


def _values(axis: Axis, names: Renamed) -> object:
    """Those that the file itself holds are spelled out, since a rename changes their keys."""
    if axis.origin is Origin.DATA or (isinstance(axis.values, TableValues) and axis.values.file):
        return axis.values.fingerprint
    return [value and _value(value, (axis.name,), names) for value in axis.values.every()]


def _value(data: Data, path: Source, names: Renamed) -> list[object]:
    """Flat, since a value may be deep."""
    flat: list[object] = []
    pending = [(data, path)]
    for part, way in pending:
        entries = part.entries or ()
        keys = [names.get(("field", (*way, key.text)), key.text) for key, _ in entries]
        flat.append(
            (part.text, part.is_quoted, part.is_null) if part.is_scalar else (len(part.children), keys)
        )
        pending += [(item, (*way, None)) for item in part.items or ()]
        pending += [(inner, (*way, key.text)) for key, inner in entries]
    return flat


def _quoted_parts(literal: QuotedWithVariables) -> list[Node]:
    parts: list[Node] = []
    done = 0
    for variable in literal.children:
        parts += Text(0, 0, literal.text[done : variable.start - literal.start]), variable
        done = variable.end - literal.start
    return [*parts, Text(0, 0, literal.text[done:])]
