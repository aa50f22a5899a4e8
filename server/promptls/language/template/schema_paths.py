"""What the schema of the inputs says of a path."""

from typing import NamedTuple

from promptls.language.template.scope import EACH_ITEM, Source
from promptls.language.types.shapes import ANY, Kind, Type, of_kinds, union_of

_INTEGER, _BOOL = of_kinds(Kind.INTEGER), of_kinds(Kind.BOOL)
_POSITION_TYPES = {"@index": _INTEGER, "@first": _BOOL, "@last": _BOOL}


class Typed(NamedTuple):
    """`type` is ANY where the schema is silent."""

    type: Type = ANY
    is_optional: bool = False  # so is some field on the way
    unknown_step: int | None = None  # the first that the schema does not name. `type` is then its holder's


def typed_at(inputs: Type | None, source: Source) -> Typed:
    """A name that is no input of the schema is left to its values."""
    if source and source[0] in _POSITION_TYPES:
        return Typed(_POSITION_TYPES[str(source[0])])
    if inputs is None or (source and source[0] not in fields_of(inputs)):
        return Typed()
    found, is_optional = inputs, False
    for depth, step in enumerate(source):
        objects = found.of_kind(Kind.OBJECT)
        if step is EACH_ITEM:
            found, is_optional = item_type(found), False
        elif step in fields_of(found):
            is_optional |= not all(step in shape.required for shape in objects)
            found = found.inner(step)
        elif step == "length" and found.kinds & {Kind.LIST, Kind.WORD}:
            found = ANY if found is ANY else _INTEGER
        elif step.isascii() and step.isdigit() and len(step) < 10 and Kind.LIST in found.kinds:
            found = found.inner(int(step))
        elif any(shape.inner(step).shapes for shape in objects):
            found = found.inner(step)
        else:
            return Typed(found, is_optional, depth)
    return Typed(found, is_optional)


def fields_of(holder: Type) -> list[str]:
    """Those that it names."""
    return list(dict.fromkeys(name for shape in holder.of_kind(Kind.OBJECT) for name in shape.properties))


def item_type(collection: Type) -> Type:
    """Of what a loop over it meets: a list's items, or an object's values."""
    types: list[Type] = []
    for shape in collection.shapes:
        if shape.kind in (Kind.LIST, Kind.OBJECT):
            types += *shape.first_items, *shape.properties.values(), shape.others or ANY
    possible = [each for each in dict.fromkeys(types) if each.shapes]
    if not possible or ANY in possible:
        return ANY
    return possible[0] if len(possible) == 1 else union_of(possible)
