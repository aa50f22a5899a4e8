"""Types and misfits in words, for messages, hovers and signatures."""

import json
from collections.abc import Iterable, Sequence

from promptls.language.types.fitting import Fault, Misfit
from promptls.language.types.shapes import ANY, Json, Kind, Shape, Step, Type, kind_of
from promptls.syntax.problem import quote

_MOST_LISTED, _DEEPEST = 6, 2
_BY_NAME = {
    "integer": "an integer",
    "float": "a number",
    "number": "a number",
    "bool": "a bool",
    "word": "a word",
    "list": "a list",
    "numbers": "a list of numbers",
}
_NOUNS = {
    Kind.NULL: "null",
    Kind.BOOL: "a bool",
    Kind.INTEGER: "an integer",
    Kind.FLOAT: "a float",
    Kind.WORD: "a word",
    Kind.LIST: "a list",
    Kind.OBJECT: "an object",
}
_JSON_NOUNS = {**_NOUNS, Kind.WORD: "a string"}
_JSON_NAMES = {Kind.NULL: "null", Kind.BOOL: "boolean", Kind.INTEGER: "integer", Kind.FLOAT: "number"}
_UNITS = {Kind.WORD: "character", Kind.LIST: "item", Kind.OBJECT: "key"}


def json_text(value: object) -> str:
    """On one line, with no spaces."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=lambda _: "…")


def listed_values(wanted: Type) -> list[Json]:
    return [value for shape in wanted.shapes for value in shape.values or ()]


def _open_shapes(wanted: Type) -> list[Shape]:
    """Those that list no values. A number's shape stands for the integers too."""
    shapes = [each for each in wanted.shapes if each.values is None]
    has_floats = any(each.kind is Kind.FLOAT for each in shapes)
    return [each for each in shapes if not (has_floats and each.kind is Kind.INTEGER)]


def _some(texts: Iterable[str]) -> list[str]:
    distinct = list(dict.fromkeys(texts))
    return distinct if len(distinct) <= _MOST_LISTED else [*distinct[: _MOST_LISTED - 1], "…"]


def _either(texts: Sequence[str]) -> str:
    return " or ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))


def _is_any(wanted: Type) -> bool:
    return {each.kind for each in wanted.shapes if each.values is None} == ANY.kinds


def type_text(wanted: Type, depth: int = _DEEPEST) -> str:
    """As a signature shows it: `integer`, `"c" | "f"`, `{day: integer, hour?: integer}[]`."""
    if wanted.name or _is_any(wanted):
        return wanted.name or "any"
    values = [quote(json_text(each)).strip("`") for each in listed_values(wanted)[: _MOST_LISTED + 1]]
    shapes = [_shape_text(each, depth) for each in _open_shapes(wanted)[: _MOST_LISTED + 1]]
    return " | ".join(_some([*values, *shapes])) or "nothing"


def _shape_text(shape: Shape, depth: int) -> str:
    if shape.kind is Kind.LIST:
        if not depth or shape.first_items or _is_any(shape.inner(0)):
            return "array"
        items = type_text(shape.inner(0), depth - 1)
        return f"({items})[]" if " | " in items and not items.startswith("{") else f"{items}[]"
    if shape.kind is Kind.OBJECT:
        members = (
            f"{json_text(name)[1:-1]}{'' if name in shape.required else '?'}: {type_text(field_type, 0)}"
            for name, field_type in list(shape.properties.items())[: _MOST_LISTED + 1]
        )
        return "{" + ", ".join(_some(members)) + "}" if depth and shape.properties else "object"
    return _JSON_NAMES.get(shape.kind, "string")


def wanted_text(wanted: Type) -> str:
    """For `must be …`."""
    if wanted.name:
        return _BY_NAME[wanted.name]
    nouns = {**_JSON_NOUNS, Kind.FLOAT: "a number"}
    values = [quote(json_text(each)) for each in listed_values(wanted)[: _MOST_LISTED + 1]]
    return _either(_some([*values, *(nouns[each.kind] for each in _open_shapes(wanted))]))


def found_text(value: object, wanted: Type) -> str:
    """The kind of a value, or of a Type that stands for one."""
    kinds = value.kinds if isinstance(value, Type) else {kind_of(value)}
    if kinds == {Kind.INTEGER, Kind.FLOAT}:
        return "a number"
    if isinstance(value, Type) and kinds == {Kind.LIST} <= wanted.kinds:
        return "a list of other items"
    return _either([(_JSON_NOUNS if wanted.is_json else _NOUNS)[each] for each in Kind if each in kinds])


def bounds_text(shape: Shape) -> str:
    """Such as `at least 1 and at most 5 items`. Empty if there are none."""
    parts, limit = [], 0.0
    for bound, inclusive, exclusive in (shape.least, "at least", "above"), (shape.most, "at most", "below"):
        if bound:
            limit = bound.limit
            parts.append(f"{exclusive if bound.is_exclusive else inclusive} {limit}")
    parts += [f"a multiple of {shape.multiple_of}"] if shape.multiple_of else []
    unit = f" {_UNITS[shape.kind]}{'' if limit == 1 else 's'}" if parts and shape.kind in _UNITS else ""
    return " and ".join(parts) + unit


def path_text(path: Sequence[Step]) -> str:
    """Such as `items[2].price`."""
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")


def complaint(misfit: Misfit, subject: str = "this") -> str:
    """What follows the name of the place: `must be an integer, but this is a string`."""
    fault, value, wanted, shape, _ = misfit
    if fault is Fault.KIND and not listed_values(wanted):
        return f"must be {wanted_text(wanted)}, but {subject} is {found_text(value, wanted)}"
    shown = found_text(value, wanted) if isinstance(value, Type | list | dict) else quote(json_text(value))
    if subject.startswith(("the value", "the empty")) and not misfit.path and not isinstance(value, Type):
        shown = "not"  # the subject shows it
    if fault in (Fault.KIND, Fault.NOT_LISTED):
        return f"must be {wanted_text(wanted)}, but {subject} is {shown}"
    if fault is Fault.BOUNDS and shape and isinstance(value, str | list | dict):
        return f"must have {bounds_text(shape)}, but {subject} has {len(value)}"
    if fault is Fault.BOUNDS and shape:
        return f"must be {bounds_text(shape)}, but {subject} is {shown}"
    if fault is Fault.MISSING_KEY:
        return f"needs {', '.join(map(quote, misfit.missing_keys))}, which {subject} lacks"
    where = "" if subject in ("this", "it") else f", in {subject}"
    return {
        Fault.REPEATED_ITEM: "must not repeat an item",
        Fault.FORBIDDEN: "is not allowed",
        Fault.AMBIGUOUS: "fits several options of a `oneOf`, and must fit only one",
        Fault.TOO_DEEP: "is nested too deeply to check",
    }[fault] + where
