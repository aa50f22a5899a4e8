"""How tags read, test, loop over and print a value, whether the file or an application gave it."""

from collections import OrderedDict, deque
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum

import pytest

from promptls.analysis.file import Analysis
from promptls.language.data import DataError, from_json
from promptls.language.template import values
from promptls.language.template.schema_paths import typed_at
from promptls.language.template.values import MISSING
from promptls.language.types.shapes import ANY
from promptls.syntax.limits import MAX_NESTING


@dataclass
class Point:
    x: object


class Level(Enum):
    OFF = 0
    ON = (1,)


class Count(int):
    pass


def both(value):
    return value, from_json(value)


@pytest.mark.parametrize(
    ("value", "is_true", "is_present"),
    [
        *((value, False, False) for value in (False, None, "", [])),
        *((value, False, True) for value in (0, 0.0)),
        *((value, True, True) for value in (True, 1, -0.5, "0", "false", [0], {}, {"a": 0})),
    ],
)
def test_what_is_true_and_what_with_enters(value, is_true, is_present):
    for given in both(value):
        assert (values.is_true(given), values.is_present(given)) == (is_true, is_present)


def test_an_applications_own_objects_are_true_unless_they_are_empty():
    assert all(map(values.is_true, [Point(0), (0,), deque([0]), OrderedDict(), Level.ON]))
    assert not any(map(values.is_true, [MISSING, float("nan"), (), Level.OFF]))


def test_values_are_equal_as_in_javascript():
    shared = [1]
    equal = [(1, 1.0), ("a", from_json("a")), (shared, shared), (True, from_json(True)), (Level.OFF, 0)]
    unequal = [(1, "1"), (1, True), (False, 0), ([1], [1]), ({}, {}), (None, MISSING)]
    assert all(values.are_equal(*pair) for pair in equal)
    assert not any(values.are_equal(*pair) for pair in unequal)


@pytest.mark.parametrize(
    ("path", "found"),
    [
        ("a 1 b", 2),
        ("a length", 2),
        ("a 0 length", 3),
        ("a 2", MISSING),
        ("c", MISSING),
        ("a 1 b c", MISSING),
    ],
)
def test_a_path_reads_fields_and_items(path, found):
    for holder in *both({"a": ["abc", {"b": 2}]}), {"a": ("abc", from_json({"b": 2}))}:
        assert values.plain(values.read_fields(holder, path.split())) == found
    assert [values.read_fields(Point(1), [name]) for name in "xy"] == [1, MISSING]


@pytest.mark.parametrize(
    ("value", "found"),
    [
        ([1, 2], ([1, 2], None)),
        ({"a": 1}, ([1], ["a"])),
        (None, ([], None)),
        ("", None),
        ("ab", None),
        (3, None),
    ],
)
def test_what_a_loop_meets(value, found):
    for given in both(value):
        assert values.plain(values.looped_over(given)) == values.plain(found)


def test_a_loop_takes_any_iterable_and_an_empty_cell(project):
    given = [range(2), {1: "a"}, Point(3), MISSING, b"ab"]
    assert list(map(values.looped_over, given)) == [
        ([0, 1], None),
        (["a"], ["1"]),
        ([3], ["x"]),
        ([], None),
        None,
    ]
    prompt = "---\ncases: t.csv\n---\n{{#each xs}}{{this}}{{else}}none{{/each}}{{n}}"
    assert project({"a.prompt": prompt, "t.csv": "xs,n\n[1],1\n,2"}).texts == ["11", "none2"]
    assert project({"t.csv": "xs,n\nword,1"}).problems[0][0] == "bad-block"


def test_the_positions_in_a_loop():
    names = "@index", "@key", "@first", "@last"
    found = [list(values.positions_in(name, 3, "abc")) for name in names]
    assert found == [[0, 1, 2], ["a", "b", "c"], [True, False, False], [False, False, True]]
    assert list(values.positions_in("@key", 2, None)) == [0, 1]


@pytest.mark.parametrize(
    ("value", "indent", "text"),
    [
        ({"é": [2.0, 2.5, float("inf")], 1: None}, 0, '{"é":[2,2.5,null],"1":null}'),
        ([1e20, 1e21], None, "[100000000000000000000,1e+21]"),
        ({"a": 1, "b": 2}, 2, '{\n  "a": 1,\n  "b": 2\n}'),
        ([1], from_json(1.9), "[\n 1\n]"),
        ([1], 99, f"[\n{' ' * 10}1\n]"),
        ([1], "-" * 11, f"[\n{'-' * 10}1\n]"),
        ([1, 2], True, "[1,2]"),
        ([Point(Level.ON), Decimal("1.5"), Count(3)], 0, '[{"x":[1]},"1.5",3]'),
    ],
)
def test_json_is_written_as_javascript_writes_it(value, indent, text):
    assert values.as_json(value, indent) == text


def test_a_schema_takes_an_enum_for_its_value_at_any_depth():
    assert values.printed_by_schema({"a": [Level.OFF, (Level.ON,)]}) == '{"a": [0, [[1]]]}'
    assert [values.printed(value) for value in (3, True, "a", from_json([1, 2]))] == [
        "3",
        "true",
        "a",
        "[1, 2]",
    ]


@pytest.mark.parametrize("convert", [values.plain, values.with_enum_values])
@pytest.mark.parametrize("wrap", [lambda inner: [inner], lambda inner: {"a": inner}], ids=["list", "dict"])
def test_values_nest_up_to_their_limit(convert, wrap):
    value, too_deep = wrap(()), Level.ON
    for _ in range(3):
        value, too_deep = wrap(value), wrap(too_deep)
    convert(value, MAX_NESTING - 4)
    convert(too_deep, MAX_NESTING - 5)
    for deeper in value, too_deep:
        with pytest.raises(DataError, match="Nesting is deeper"):
            convert(deeper, MAX_NESTING - 3)


SCHEMA = """---
input:
  schema:
    type: object
    required: [docs, pair, free, tags]
    properties:
      user: {type: object, required: [name], properties: {name: {type: string}}, additionalProperties: false}
      docs:
        type: array
        items: {type: object, properties: {page: {type: integer}}, additionalProperties: false}
      notes: {type: array, items: {type: string}}
      pair: {type: array, prefixItems: [{type: string}, {type: boolean}], items: false}
      tags: {type: object, additionalProperties: {type: boolean}}
      free: {}
---
"""


@pytest.mark.parametrize(
    ("path", "kinds", "is_optional", "unknown_step"),
    [
        ("user name", "WORD", True, None),
        ("user name length", "INTEGER", True, None),
        ("user age", "OBJECT", True, 1),
        ("docs *", "OBJECT", False, None),
        ("docs * page", "INTEGER", True, None),
        ("docs * page length", "INTEGER", True, 3),
        ("docs length", "INTEGER", False, None),
        ("docs 999999999 page", "INTEGER", True, None),
        ("docs 9999999999", "LIST", False, 1),
        ("docs ٣", "LIST", False, 1),
        ("docs first", "LIST", False, 1),
        ("user 0", "OBJECT", True, 1),
        ("notes *", "WORD", False, None),  # a loop meets only items that are there
        ("pair 1", "BOOL", False, None),
        ("pair *", "BOOL WORD", False, None),
        ("tags any", "BOOL", False, None),
        ("tags *", "BOOL", False, None),
        ("user name *", "", False, None),
        ("free length", "", False, None),
        ("free *", "", False, None),
        ("other a", "", False, None),
        ("@index", "INTEGER", False, None),
        ("@last", "BOOL", False, None),
    ],
)
def test_what_a_schema_says_of_a_path(path, kinds, is_optional, unknown_step):
    source = tuple(None if step == "*" else step for step in path.split())
    typed = typed_at(Analysis(SCHEMA).settings.input_type, source)
    found = "" if typed.type is ANY else " ".join(sorted(kind.name for kind in typed.type.kinds))
    assert (found, *typed[1:]) == (kinds, is_optional, unknown_step)
