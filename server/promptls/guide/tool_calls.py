"""The grammar of calls to tools as a model should write them, from the tools' types.

Arguments have names, and stand in the schema's order, but a union's discriminator comes first. It holds a
model to the kinds, the keys, the listed values and small ranges. Other bounds, and which object is meant in
a union with no discriminator, are left to the scoring.
"""

import json
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from promptls.language.types.fitting import discriminator, is_within, objects_with
from promptls.language.types.phrases import json_text, listed_values
from promptls.language.types.shapes import ANY, Kind, Shape, Type, of_shapes
from promptls.language.types.signature import Function, name_as_written

# Numbers are bounded, or a small model may never end them.
_WHOLE = "(?:0|[1-9][0-9]{0,29})"
_FRACTION = r"(?:\.[0-9]{1,20})?(?:[eE][+-]?[0-9]{1,2})?"
TERMINALS = {
    "INT": f"/-?{_WHOLE}/",
    "NUMBER": f"/-?{_WHOLE}{_FRACTION}/",
    "NATURAL": f"/{_WHOLE}/",
    "UNSIGNED": f"/{_WHOLE}{_FRACTION}/",
    "STRING": r'/"(?:[^"\\\x00-\x1f]|\\["\/bfnrt\\]|\\u[0-9a-fA-F]{4})*"/',
    "COLON": "/: ?/",
}
MAX_NESTING = 6  # of lists and objects, so that a type which holds itself has an end
_LONGEST_RANGE, _MOST_COUNTED_ITEMS = 200, 10


def literal(text: str) -> str:
    """A text as a terminal of Lark."""
    return json.dumps(text, ensure_ascii=False)


def _argument_start(name: str) -> str:
    return literal(name_as_written(name) + "=")


def _key_start(name: str) -> str:
    return f"{literal(json_text(name))} COLON"


class _Member(NamedTuple):
    start: str  # its name, and the mark after that
    value: str | None
    is_required: bool


class ToolRules:
    """Writes into `rules`, whose grammar must define `COMMA` and hold `TERMINALS`."""

    def __init__(self, rules: dict[str, list[str]]) -> None:
        self._rules = rules
        self._values: dict[tuple[Type, int], str | None] = {}
        self._names: dict[tuple[str, ...], str] = {}

    def call(self, name: str, function: Function) -> str | None:
        """What follows the sigil. None if no arguments are valid."""
        shapes = function.arguments_type.of_kind(Kind.OBJECT)
        if discriminator(tuple(shapes)) is not None:
            arguments = self._union(shapes, _argument_start, MAX_NESTING)
        else:
            arguments = self._members(
                [
                    _Member(
                        _argument_start(parameter.name),
                        self._value(parameter.type, MAX_NESTING),
                        parameter.is_required,
                    )
                    for parameter in function.parameters
                ]
            )
        return None if arguments is None else f'{literal(name + "(")} {arguments} ")"'

    def _rule(self, options: Sequence[str]) -> str:
        """Types that allow the same share a rule."""
        name = self._names.setdefault(tuple(options), f"part_{len(self._names)}")
        self._rules[name] = list(options)
        return name

    def _value(self, wanted: Type, depth: int) -> str | None:
        if (wanted, depth) not in self._values:
            options = _scalars(wanted)
            for kind, write in (Kind.LIST, self._list), (Kind.OBJECT, self._object):
                shapes = wanted.of_kind(kind)
                if all(each.values for each in shapes):
                    options += [literal(json_text(value)) for each in shapes for value in each.values or ()]
                elif depth and (option := write(shapes, depth - 1)):
                    options.append(option)
            self._values[wanted, depth] = self._rule(list(dict.fromkeys(options))) if options else None
        return self._values[wanted, depth]

    def _list(self, shapes: Sequence[Shape], depth: int) -> str | None:
        inner = of_shapes(*shapes).inner
        least = min(math.ceil(each.least.limit) if each.least else 0 for each in shapes)
        most = max(each.most.limit if each.most else math.inf for each in shapes)
        least = min(least, _MOST_COUNTED_ITEMS)
        is_counted = most <= _MOST_COUNTED_ITEMS
        count = int(most) if is_counted else max(least, *(len(each.first_items) for each in shapes), 1)
        later = None if is_counted else self._value(inner(count), depth)
        rest = f"(COMMA {later})*" if later else ""
        for index in reversed(range(count)):
            item = self._value(inner(index), depth)
            if item is None and index < least:
                return None
            rest = self._rule([f"{'COMMA ' if index else ''}{item} {rest}"]) if item else ""
            rest += "?" if rest and index >= least else ""
        return f'"[" {rest} "]"'

    def _object(self, shapes: Sequence[Shape], depth: int) -> str | None:
        if not any(each.properties or each.required for each in shapes):
            value = self._value(shapes[0].others or ANY, depth)
            member = f"STRING COLON {value}"
            return f'"{{" ({member} (COMMA {member})*)? "}}"' if value else '"{" "}"'
        members = self._union(shapes, _key_start, depth)
        return None if members is None else f'"{{" {members} "}}"'

    def _union(self, shapes: Sequence[Shape], start: Callable[[str], str], depth: int) -> str | None:
        """Their members. A discriminator comes first, and its value picks those that follow."""
        key = discriminator(tuple(shapes))
        if key is None:
            return self._members(list(self._merged(shapes, start, depth).values()))
        values = {json_text(each): each for each in listed_values(of_shapes(*shapes).inner(key))}
        options = []
        for text, value in values.items():
            others = self._merged(objects_with({key: value}, shapes), start, depth)
            del others[key]
            if option := self._members([_Member(start(key), literal(text), True), *others.values()]):
                options.append(option)
        return self._rule(options) if options else None

    def _merged(self, shapes: Sequence[Shape], start: Callable[[str], str], depth: int) -> dict[str, _Member]:
        """Several objects become one, since a parser that looks one word ahead could not tell them apart."""
        inner = of_shapes(*shapes).inner
        names = dict.fromkeys(name for each in shapes for name in (*each.properties, *each.required))
        return {
            name: _Member(
                start(name), self._value(inner(name), depth), all(name in each.required for each in shapes)
            )
            for name in names
        }

    def _members(self, members: Sequence[_Member]) -> str | None:
        """In their order, and any that is not required may be left out."""
        rest, is_rest_required = "", False
        for start, value, is_required in reversed(members):
            if value is None:
                if is_required:
                    return None
                continue
            after = f"COMMA {rest}" if is_rest_required else f"(COMMA {rest})?" if rest else ""
            rest = self._rule([f"{start} {value} {after}", *([rest] if rest and not is_required else [])])
            is_rest_required |= is_required
        return f"{rest}?" if rest and not is_rest_required else rest


def _scalars(wanted: Type) -> list[str]:
    options = []
    for kind, unlisted in (
        (Kind.WORD, ["STRING"]),
        (Kind.BOOL, ['"true"', '"false"']),
        (Kind.NULL, ['"null"']),
    ):
        shapes = wanted.of_kind(kind)
        options += _listed(shapes) if all(each.values for each in shapes) else unlisted
    numbers = [*wanted.of_kind(Kind.INTEGER), *wanted.of_kind(Kind.FLOAT)]
    open_ended = [each for each in numbers if _few_values(each) is None]
    if not open_ended:
        return options + _listed(numbers)
    is_signed = any(not each.least or each.least.limit < 0 for each in numbers)
    if any(each.kind is Kind.FLOAT for each in numbers):
        return [*options, "NUMBER" if is_signed else "UNSIGNED"]
    return [*options, "INT" if is_signed else "NATURAL"]


def _few_values(shape: Shape) -> Sequence[object] | None:
    if shape.values is not None or shape.kind is not Kind.INTEGER or not (shape.least and shape.most):
        return shape.values
    first, last = math.floor(shape.least.limit), math.ceil(shape.most.limit)
    return (
        [each for each in range(first, last + 1) if is_within(each, shape)]
        if last - first <= _LONGEST_RANGE
        else None
    )


def _listed(shapes: Sequence[Shape]) -> list[str]:
    return [literal(json_text(value)) for each in shapes for value in _few_values(each) or ()]
