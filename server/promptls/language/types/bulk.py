"""Tells that many of Python's values fit a type, column by column, at the speed of C.

It never says yes wrongly. Where it is unsure it says no, and `misfit_of` decides.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import chain
from operator import countOf, itemgetter
from types import NoneType
from typing import Any, TypeAlias

from promptls.language.data import TypedFloat, members_of
from promptls.language.types.fitting import is_within
from promptls.language.types.shapes import ANY, Kind, Shape, Type, json_identity

Column: TypeAlias = Sequence[Any]
Test: TypeAlias = Callable[[Column], bool]

_KIND_OF = {
    NoneType: Kind.NULL,
    bool: Kind.BOOL,
    int: Kind.INTEGER,
    str: Kind.WORD,
    list: Kind.LIST,
    tuple: Kind.LIST,
    dict: Kind.OBJECT,
}


def surely_fit(values: Column, wanted: Type) -> bool:
    """Raises RecursionError for a value that holds itself."""
    if wanted is ANY or not values:
        return True
    first: type = type(values[0])
    if countOf(map(type, values), first) == len(values):
        return _test_for(first, wanted)(values)
    return all(
        _test_for(python_type, wanted)([value for value in values if type(value) is python_type])
        for python_type in set(map(type, values))
    )


@lru_cache(maxsize=4096)
def _test_for(python_type: type, wanted: Type) -> Test:
    """For values that are all of exactly this class."""
    if python_type is TypedFloat:
        return lambda values: surely_fit(list(map(float, values)), wanted)
    if python_type is float:  # 2.0 is an integer and 2.5 is not, so a float must pass as both
        as_whole, as_fraction = (_test_of_kind(kind, wanted) for kind in (Kind.INTEGER, Kind.FLOAT))
        return lambda values: as_whole(values) and as_fraction(values)
    if python_type in _KIND_OF:
        return _test_of_kind(_KIND_OF[python_type], wanted)
    return partial(_members_fit, _test_of_kind(Kind.OBJECT, wanted))


def _members_fit(test: Test, values: Column) -> bool:
    members = list(map(members_of, values))
    return countOf(map(type, members), dict) == len(members) and test(members)


def _test_of_kind(kind: Kind, wanted: Type) -> Test:
    tests = list(map(_test_of_shape, wanted.of_kind(kind)))
    return tests[0] if len(tests) == 1 else lambda values: any(test(values) for test in tests)


def _test_of_shape(shape: Shape) -> Test:
    is_collection = shape.kind in (Kind.LIST, Kind.OBJECT)
    if shape.excluded or shape.has_unique_items or shape.first_items or (is_collection and shape.values):
        return lambda _: False
    tests: list[Test] = []
    if shape.values is not None:
        tests.append(lambda values: not is_collection and _are_listed(values, shape))
    if shape.least or shape.most or shape.multiple_of:
        tests.append(partial(_are_within, shape))
    if shape.kind is Kind.LIST:
        tests.append(partial(_items_fit, shape.inner(0)))
    if shape.kind is Kind.OBJECT:
        tests.append(_test_of_fields(shape))
    if len(tests) < 2:
        return tests[0] if tests else bool
    return lambda values: all(test(values) for test in tests)


def _are_listed(values: Column, shape: Shape) -> bool:
    return shape.identities.issuperset(map(json_identity, set(values)))


def _are_within(shape: Shape, values: Column) -> bool:
    sizes = values if shape.kind in (Kind.INTEGER, Kind.FLOAT) else map(len, values)
    return all(is_within(size, shape) for size in set(sizes))


def _items_fit(wanted: Type, lists: Column) -> bool:
    return surely_fit(lists[0] if len(lists) == 1 else list(chain.from_iterable(lists)), wanted)


def _test_of_fields(shape: Shape) -> Test:
    required = [(itemgetter(name), shape.inner(name)) for name in dict.fromkeys(shape.required)]
    optional = [(name, wanted) for name, wanted in shape.properties.items() if name not in shape.required]
    named, others = {*shape.required, *shape.properties}, shape.others or ANY

    def test(objects: Column) -> bool:
        seen = len(required) * len(objects)
        try:
            for field_of, wanted in required:
                if not surely_fit(list(map(field_of, objects)), wanted):
                    return False
        except KeyError:
            return False
        for name, wanted in optional:
            column = [each[name] for each in objects if name in each]
            seen += len(column)
            if not surely_fit(column, wanted):
                return False
        if others is ANY or sum(map(len, objects)) == seen:
            return True
        return surely_fit([each[name] for each in objects for name in each if name not in named], others)

    return test
