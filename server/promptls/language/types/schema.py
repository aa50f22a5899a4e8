"""Reads a JSON Schema as a Type. A keyword that is unknown, unchecked or malformed allows everything."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from promptls.language.types.merging import MAX_SHAPES, TooManyShapes, shapes_in_both
from promptls.language.types.shapes import ANY, NOTHING, Bound, Json, Kind, Shape, Type, json_kind_of
from promptls.syntax.problem import quote

Schema = dict[str, Any]

KINDS_NAMED = {
    "null": (Kind.NULL,),
    "boolean": (Kind.BOOL,),
    "integer": (Kind.INTEGER,),
    "number": (Kind.INTEGER, Kind.FLOAT),
    "string": (Kind.WORD,),
    "array": (Kind.LIST,),
    "object": (Kind.OBJECT,),
}
_LENGTHS = {Kind.WORD: "Length", Kind.LIST: "Items", Kind.OBJECT: "Properties"}
# A stranger's pattern could stall the editor. The others are rare in tools.
_UNCHECKED = frozenset(
    [
        *("pattern", "patternProperties", "propertyNames", "format", "not", "if", "contains"),
        *("dependencies", "dependentRequired", "dependentSchemas", "unevaluatedItems"),
        *("unevaluatedProperties", "$dynamicRef", "$recursiveRef"),
    ]
)


def type_from_schema(schema: Json) -> Type:
    """Raises ValueError."""
    if not isinstance(schema, dict | bool):
        raise ValueError("a schema is a mapping, such as `{type: object}`")
    reader = _SchemaReader(schema)
    root = reader.type_of(schema)
    try:
        while reader.unread:  # now, so that every mistake shows at once and threads can share the type
            _ = reader.unread.pop().shapes
    except RecursionError:
        raise ValueError("its `$ref`s are nested too deeply") from None
    return root


def is_all_checked(schema: Json) -> bool:
    """Whether its Type is as strict as a validator, which by default takes any `format`."""
    return _SchemaReader(schema).is_all_checked(schema, _UNCHECKED - {"format"})


def referent(schema: Schema, root: Json) -> Json:
    """None unless it has a `$ref` to a path in `root`. No other is ever fetched. Raises ValueError."""
    reference = schema.get("$ref")
    if not isinstance(reference, str) or not (reference == "#" or reference.startswith("#/")):
        return None
    target: Any = root
    for step in unquote(reference).split("/")[1:]:
        name = step.replace("~1", "/").replace("~0", "~")
        try:
            target = target[int(name) if isinstance(target, list) else name]
        except (LookupError, TypeError, ValueError):
            raise ValueError(f"the `$ref` {quote(reference, 80)} leads nowhere") from None
    found: Json = target
    return found


def type_names(schema: Schema) -> list[str]:
    """Gemini spells them in capitals."""
    named = schema.get("type", [])
    return [str(each or "null").lower() for each in (named if isinstance(named, list) else [named])]


def _number(value: object) -> float | None:
    return value if isinstance(value, int | float) and not isinstance(value, bool) else None


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _mapping(value: object) -> Schema:
    return value if isinstance(value, dict) else {}


def _kinds(schema: Schema) -> Sequence[Kind]:
    names = type_names(schema)
    if not names or any(name not in KINDS_NAMED for name in names):
        return list(Kind)
    return list(dict.fromkeys(kind for name in names for kind in KINDS_NAMED[name]))


def _bounds(schema: Schema, kind: Kind, end: str) -> Iterator[Bound]:
    """`end` is `min` or `max`."""
    if kind in _LENGTHS and (limit := _number(schema.get(end + _LENGTHS[kind]))) is not None:
        yield Bound(limit)
    if kind in (Kind.INTEGER, Kind.FLOAT):
        exclusive = schema.get(f"exclusive{end.title()}imum")
        if (limit := _number(schema.get(f"{end}imum"))) is not None:
            yield Bound(limit, is_exclusive=exclusive is True)  # as in draft 4
        if (limit := _number(exclusive)) is not None:
            yield Bound(limit, is_exclusive=True)


def _whole_factor(schema: Schema) -> int | None:
    factor = schema.get("multipleOf")
    return factor if type(factor) is int and factor > 0 else None


def _only(values: Sequence[Json]) -> list[Shape]:
    by_kind: dict[Kind, list[Json]] = {}
    for value in values:
        by_kind.setdefault(json_kind_of(value), []).append(value)
    return [Shape(kind, each) for kind, each in by_kind.items()]


class _SchemaReader:
    def __init__(self, root: Json) -> None:
        self._root = root
        self._types: dict[int, Type] = {}
        self._being_read: set[int] = set()
        self.unread: list[Type] = []

    def type_of(self, schema: Json) -> Type:
        if not isinstance(schema, dict) or not schema:
            return NOTHING if schema is False else ANY
        if id(schema) not in self._types:
            about = {**_mapping(self._target(schema)), **schema}
            description = about.get("description")
            self._types[id(schema)] = Type(
                lambda: self._shapes(schema),
                description=description if isinstance(description, str) else "",
                defaults=[about["default"]] if "default" in about else (),
            )
            self.unread.append(self._types[id(schema)])
        return self._types[id(schema)]

    def _target(self, schema: Schema) -> Json:
        return referent(schema, self._root)

    def _shapes(self, schema: Schema) -> Sequence[Shape]:
        if id(schema) in self._being_read:
            raise ValueError("a `$ref` leads back to itself, and not through an object or an array")
        self._being_read.add(id(schema))
        shapes = [self._own_shape(schema, kind) for kind in _kinds(schema)]
        for demand in self._demands(schema):
            shapes = shapes_in_both(shapes, demand)
        if schema.get("nullable") is True:  # OpenAPI's way to allow null, whatever stands beside it
            return [*(each for each in shapes if each.kind is not Kind.NULL), Shape(Kind.NULL)]
        return shapes

    def _demands(self, schema: Schema) -> Iterator[Sequence[Shape]]:
        """A value must fit one shape of each of these."""
        if isinstance(schema.get("enum"), list):
            yield _only(schema["enum"])
        if "const" in schema:
            yield _only([schema["const"]])
        for part in self._target(schema), *_listed(schema.get("allOf")):
            yield self.type_of(part).shapes
        for keyword in "anyOf", "oneOf":
            if options := _listed(schema.get(keyword)):
                yield self._any_of(options, is_exclusive=keyword == "oneOf")

    def _any_of(self, options: list[Json], is_exclusive: bool) -> list[Shape]:
        types = list(map(self.type_of, options))
        if sum(len(each.shapes) for each in types) > MAX_SHAPES * len(Kind):
            raise TooManyShapes
        # An option that is checked only in part may seem to fit where it does not, so it excludes nothing.
        rivals = [place for place, each in enumerate(options) if is_exclusive and self.is_all_checked(each)]
        shapes: list[Shape] = []
        for place, option in enumerate(types):
            for shape in option.shapes:
                others = [
                    types[rival] for rival in rivals if rival != place and _may_overlap(shape, types[rival])
                ]
                shapes.append(replace(shape, excluded=[*shape.excluded, *others]) if others else shape)
        return shapes

    def is_all_checked(self, schema: Json, unchecked: frozenset[str] = _UNCHECKED) -> bool:
        """Errs towards no: a property that is called `pattern` counts as the keyword."""
        reached = self._reached_from(schema)
        return all(unchecked.isdisjoint(each) and not self._has_unknown_value(each) for each in reached)

    def _reached_from(self, schema: Json) -> Iterator[Schema]:
        pending, seen = [schema], set()
        while pending:
            if id(each := pending.pop()) not in seen:
                seen.add(id(each))
                pending += [*each.values(), self._target(each)] if isinstance(each, dict) else _listed(each)
                yield from [each] if isinstance(each, dict) else ()

    def _has_unknown_value(self, schema: Schema) -> bool:
        return (
            ("$ref" in schema and self._target(schema) is None)
            or ("multipleOf" in schema and not _whole_factor(schema))
            or (
                isinstance(schema.get("type"), str | list) and not KINDS_NAMED.keys() >= {*type_names(schema)}
            )
        )

    def _own_shape(self, schema: Schema, kind: Kind) -> Shape:
        inner: dict[str, Any] = {}
        if kind is Kind.LIST:
            is_old_tuple = isinstance(schema.get("items"), list)
            first, later = ("items", "additionalItems") if is_old_tuple else ("prefixItems", "items")
            inner = {
                "first_items": list(map(self.type_of, _listed(schema.get(first)))),
                "others": self.type_of(schema.get(later)),
                "has_unique_items": schema.get("uniqueItems") is True,
            }
        elif kind is Kind.OBJECT:
            others = None if "patternProperties" in schema else schema.get("additionalProperties")
            inner = {
                "properties": {
                    name: self.type_of(subschema)
                    for name, subschema in _mapping(schema.get("properties")).items()
                },
                "required": [each for each in _listed(schema.get("required")) if isinstance(each, str)],
                "others": self.type_of(others),
            }
        elif kind in (Kind.INTEGER, Kind.FLOAT):
            inner = {"multiple_of": _whole_factor(schema)}
        least = max(_bounds(schema, kind, "min"), default=None)
        most = min(
            _bounds(schema, kind, "max"), key=lambda each: (each.limit, not each.is_exclusive), default=None
        )
        return Shape(kind, least=least, most=most, **inner)


def _may_overlap(shape: Shape, other: Type) -> bool:
    return any(
        shape.values is None or rival.values is None or not shape.identities.isdisjoint(rival.identities)
        for rival in other.of_kind(shape.kind)
    )
