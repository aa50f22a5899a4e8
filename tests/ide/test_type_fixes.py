"""A value of the wrong type gets a fix where what was meant is plain, and the fix leaves a clean file."""

import pytest

import promptls
from promptls.analysis.file import Analysis
from promptls.ide.quick_fixes import quick_fixes
from promptls.syntax.text import apply_edits

TOOL = """---
vars: {n: [1, 2], mixed: [1, a]}
ignore: [unused-variable]
functions:
  plan:
    parameters:
      properties:
        days: {type: array, items: {enum: [mon, tue]}}
        sizes: {type: array, items: {type: integer}}
        slot: {type: object}
        slots: {type: array, items: {type: object}}
        title: {type: string}
        urgent: {type: boolean}
---
"""


def results_of_fixes(body):
    analysis = Analysis(TOOL + body)
    [error] = analysis.errors()
    actions = [each for each in quick_fixes(analysis, error.range) if each.problem.range == error.range]
    return [apply_edits(TOOL + body, each.edits()).removeprefix(TOOL) for each in actions]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('$$add("3",4)', "$$add(3,4)"),
        ("$$add(' 3.5',4)", "$$add(3.5,4)"),
        ("$$add([3],4)", "$$add(3,4)"),
        ('$$add(<1|"2">,4)', "$$add(<1|2>,4)"),
        ("$$factorial(5.0)", "$$factorial(5)"),
        ('$$factorial("5.0")', "$$factorial(5)"),
        ("$$ascending_sort(3)", "$$ascending_sort([3])"),
        ("$$ascending_sort({{n}})", "$$ascending_sort([{{n}}])"),
        ("$$ascending_sort($$add(1,2))", "$$ascending_sort([$$add(1,2)])"),
        ('$$sum("3")', "$$sum([3])"),
        ('$$sum("[1, 2]")', "$$sum([1,2])"),
        ('$$sum([1,"2"])', "$$sum([1,2])"),
        ('##plan(days="mon")', '##plan(days=["mon"])'),
        ('##plan(sizes="2")', "##plan(sizes=[2])"),
        ("##plan(sizes={{n}})", "##plan(sizes=[{{n}}])"),
        ('##plan(slots={"a":1})', '##plan(slots=[{"a":1}])'),
        ("##plan(title=7)", '##plan(title="7")'),
        ('##plan(title=["a"])', '##plan(title="a")'),
        ('##plan(urgent="TRUE")', "##plan(urgent=true)"),
        ('##plan(slot={day: "mon"})', '##plan(slot={"day": "mon"})'),
        ('##plan(slot={"a":1,day="mon"}, title="x")', '##plan(slot={"a":1,"day":"mon"}, title="x")'),
        ('##plan(slot={a:"b, c: d",e:{f g:[1]}})', '##plan(slot={"a":"b, c: d","e":{"f g":[1]}})'),
    ],
)
def test_the_first_fix_leaves_a_clean_file(before, after):
    assert results_of_fixes(before)[0] == after
    assert promptls.check(TOOL + after) == []


@pytest.mark.parametrize(
    "body",
    ["$$factorial(5.5)", '$$add("three",4)', "$$add([1,2],4)", '##plan(sizes="x")', "$$sum({{mixed}})"],
)
def test_no_fix_guesses_a_value(body):
    assert results_of_fixes(body) == []


@pytest.mark.parametrize("name", ["nope", "hello", "xyz"])
def test_a_name_like_no_function_gets_no_suggestion(name):
    assert [each.message for each in promptls.check(f"$${name}(1)")] == [f"Unknown function `{name}`"]
