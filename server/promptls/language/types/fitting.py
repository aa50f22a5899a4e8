"""Whether a value fits a type, and if not, the innermost place where it does not.

Where a value is not known yet, such as a call's result, its Type stands in its place.
"""

from collections.abc import Iterable, Mapping, Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from promptls.language.types.shapes import (
    Kind,
    Shape,
    Step,
    Type,
    json_identity,
    json_kind_of,
    kind_of,
    of_shapes,
)


class Fault(Enum):
    KIND = auto()
    NOT_LISTED = auto()
    BOUNDS = auto()
    REPEATED_ITEM = auto()
    MISSING_KEY = auto()
    FORBIDDEN = auto()  # the type allows no value here, as under a key that an object does not list
    AMBIGUOUS = auto()
    TOO_DEEP = auto()


class Misfit(NamedTuple):
    fault: Fault
    value: object
    wanted: Type
    shape: Shape | None = None  # the option that came nearest
    path: tuple[Step, ...] = ()

    @property
    def missing_keys(self) -> list[str]:
        if self.fault is Fault.MISSING_KEY and self.shape and isinstance(self.value, dict):
            return [each for each in self.shape.required if each not in self.value]
        return []


def misfit_of(value: object, wanted: Type) -> Misfit | None:
    try:
        return _Fitter().misfit(value, wanted)
    except RecursionError:
        return Misfit(Fault.TOO_DEEP, value, wanted)


@lru_cache(maxsize=1024)
def overlaps(known: Type, wanted: Type) -> bool:
    """Whether a value of one may be of the other, by their kinds and those of a list's items."""
    return any(
        shape.kind is not Kind.LIST or not shape.others or overlaps(shape.others, option.inner(0))
        for shape in known.shapes
        for option in wanted.of_kind(shape.kind)
    )


@lru_cache(maxsize=1024)
def discriminator(objects: tuple[Shape, ...]) -> str | None:
    """The key that best tells the objects of a union apart, such as `kind`. Each lists its values."""

    def variety(name: str) -> int:
        if not all(_is_listed(each.inner(name)) and name in each.properties for each in objects):
            return 0
        return len({frozenset(shape.identities for shape in each.inner(name).shapes) for each in objects})

    best = max(objects[0].properties, key=variety, default=None) if len(objects) > 1 else None
    return best if best is not None and variety(best) > 1 else None


def _is_listed(wanted: Type) -> bool:
    """Also if it allows nothing."""
    return all(each.values for each in wanted.shapes)


def objects_with(members: Mapping[str, object], shapes: Sequence[Shape]) -> Sequence[Shape]:
    """In a union, a member such as `"kind":"circle"` tells which objects are meant.

    The discriminator is believed first, so that a mistake elsewhere is blamed where it is.
    """
    if len(shapes) < 2:
        return shapes
    key = discriminator(tuple(shapes))
    for name in sorted(members, key=lambda name: name != key):
        if not isinstance(value := members[name], list | dict):
            agreeing = [
                shape
                for shape in shapes
                if not (_is_listed(shape.inner(name)) and misfit_of(value, shape.inner(name)))
            ]
            if name == key and not agreeing:
                break
            shapes = agreeing or shapes
    return shapes


def narrowed(wanted: Type, members: Mapping[str, object]) -> Type:
    """The objects of a type that one with these members is meant to be."""
    objects = objects_with(members, wanted.of_kind(Kind.OBJECT))
    if len(objects) > 1:
        objects = [each for each in objects if not misfit_of(members, of_shapes(each))] or objects
    return of_shapes(*objects)


def _is_known(value: object) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return not isinstance(value, Type) and all(map(_is_known, inner))


def is_within(size: float, shape: Shape) -> bool:
    least, most = shape.least, shape.most
    return (
        (not least or size > least.limit or (size == least.limit and not least.is_exclusive))
        and (not most or size < most.limit or (size == most.limit and not most.is_exclusive))
        and (not shape.multiple_of or size % shape.multiple_of == 0)
    )


def _own_fault(value: object, shape: Shape) -> Fault | None:
    if shape.values is not None and _is_known(value) and json_identity(value) not in shape.identities:
        return Fault.NOT_LISTED
    if isinstance(value, dict) and any(each not in value for each in shape.required):
        return Fault.MISSING_KEY
    size = len(value) if isinstance(value, str | list | dict) else value
    if isinstance(size, int | float) and not is_within(size, shape):
        return Fault.BOUNDS
    if shape.has_unique_items and isinstance(value, list):
        known = list(filter(_is_known, value))
        return Fault.REPEATED_ITEM if len(set(map(json_identity, known))) < len(known) else None
    return None


class _Fitter:
    def __init__(self) -> None:
        # Without this, unions inside unions would take exponential time.
        self._found: dict[tuple[int, Type], Misfit | None] = {}

    def misfit(self, value: object, wanted: Type) -> Misfit | None:
        if not wanted.shapes:
            return Misfit(Fault.FORBIDDEN, value, wanted)
        if isinstance(value, Type):
            return None if overlaps(value, wanted) else Misfit(Fault.KIND, value, wanted)
        if (id(value), wanted) in self._found:
            return self._found[id(value), wanted]
        shapes: Sequence[Shape] = wanted.of_kind(json_kind_of(value) if wanted.is_json else kind_of(value))
        inner: Iterable[tuple[Step, object]] = ()
        if isinstance(value, dict):
            key = discriminator(tuple(shapes)) if len(shapes) > 1 else None
            # Checked against the whole union, so that the complaint lists every value.
            if key is not None and key in value and (found := self.misfit(value[key], wanted.inner(key))):
                return found._replace(path=(key, *found.path))
            shapes, inner = objects_with(value, shapes), value.items()
        elif isinstance(value, list):
            inner = list(enumerate(value))
        nearest: Misfit | None = Misfit(Fault.KIND, value, wanted)
        for shape in shapes:
            found = None
            for step, child in inner:
                if found := self.misfit(child, shape.inner(step)):
                    found = found._replace(path=(step, *found.path))
                    break
            if not found and (fault := _own_fault(value, shape) or self._ambiguity(value, shape)):
                found = Misfit(fault, value, wanted, shape)
            if found is None:
                nearest = None
                break
            if shape is shapes[0] or (nearest and len(found.path) > len(nearest.path)):
                nearest = found
        self._found[id(value), wanted] = nearest
        return nearest

    def _ambiguity(self, value: object, shape: Shape) -> Fault | None:
        if (
            shape.excluded
            and _is_known(value)
            and any(not self.misfit(value, each) for each in shape.excluded)
        ):
            return Fault.AMBIGUOUS
        return None
