from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import promptls
from promptls.analysis.file import Analysis
from promptls.ide.complete_calls import MAX_FUNCTIONS
from promptls.ide.completion import complete
from promptls.syntax.text import Edit, apply_edits
from tests.cursors import MARK, with_cursor

DECLARED = """---
functions:
  search: "(query: word, limit: integer) -> list"
  weigh: "(x: number, exact: bool) -> number"
---
"""
FUNCTIONS = Analysis(DECLARED).settings.functions
LIST_FUNCTIONS = {"prime_factors", "ascending_sort", "descending_sort"}
BEST_ARGUMENT = {"list": "[1]", "numbers": "[1]", "bool": "true"}


def labels(marked):
    return {item.label for item in complete(*with_cursor(marked))}


def accept(marked, item):
    return apply_edits(marked.replace(MARK, ""), [Edit(item.range, item.text + MARK)])


def mistakes(text):
    """Whether a call has a value is no matter of grammar."""
    return [
        each for each in promptls.check(text) if each.severity == "error" and each.code != "evaluation-failed"
    ]


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("##sum(##‸", LIST_FUNCTIONS),
        ("😀 <a|##sum(##‸) and (more)> $$nope(", LIST_FUNCTIONS),
        ("---\nvars: [\n---\n<a|b\n##sum(##‸ and so on", LIST_FUNCTIONS),
        ("##sum(##asc‸", {"ascending_sort"}),
        ("##sum(‸", {"[", "$$", "##", "<"}),
        ("@@sum(‸)", {"[", "$$", "##", "@@", "&&", "<", "@list"}),
        ("@@gcd(@‸", {"@@", "@int", "@integer"}),
        ("##gcd(#‸", {"##"}),
        ("##gcd(@@‸", set()),
        ("##gcd(1‸", {","}),
        ("##gcd(1, 2‸", {")"}),
        ("##gcd(1, 2‸)", set()),
        ("##gcd(1,2,‸", set()),
        ("##gcd(<1‸", {"|"}),
        ("##gcd(<1|2 ‸", {"|", ">"}),
        ("##get_pi(‸", {")"}),
        ("$$ascending_sort(values‸)", {"[", "$$", "##", "<"}),
        ("$$gcd(x, ‸y)", {"1", "$$", "##", "<"}),
        (DECLARED + "##search(cats‸", {","}),
        (DECLARED + "##search(cats, 3‸", {")"}),
        (DECLARED + "##search(true, ‸", set()),
        (DECLARED + "##sum(##search(a,1)‸", {")"}),
        ("##sum([1‸", {",", "]"}),
        ("##is_palindrome(‸", {"1", '"text"', "$$", "##", "<"}),
        (DECLARED + "##weigh(1,t‸", {"true"}),
        (DECLARED + "##sum(##‸", LIST_FUNCTIONS | {"search"}),
        (DECLARED + "$$sum(##‸", LIST_FUNCTIONS),
        ("---\nvars: {x: [1, 2]}\n---\n##gcd({{x}}‸", {","}),
        ("---\nvars: {x: [1, 2.5]}\n---\n##gcd({{x}}‸", set()),
        ('---\nmatrix: {brackets: ["{", "}"], alt: "/"}\n---\n##gcd({1/2‸', {"/", "}"}),
        ("---\nmatrix: {brackets: null}\n---\n##sum(‸", {"[", "$$", "##"}),
    ],
)
def test_only_what_can_come_next(marked, expected):
    assert labels(marked) == expected


@pytest.mark.parametrize(
    "marked",
    [
        *("‸", "plain pro‸se", "costs $‸", "## Head‸", "###‸", "a&&‸", "mail@‸", "\\$$‸", "`$$‸`", "%% $$‸"),
        *("```\n$$‸\n```", "$$add(1,2)‸", "$$add(1,2) an‸", '##is_palindrome("a ##‸")', "<a|‸"),
    ],
)
def test_nothing_in_prose(marked):
    assert labels(marked) == set()


@pytest.mark.parametrize(
    ("marked", "expected", "snippet"),
    [
        ("Is $$ad‸", "Is $$add(‸", "add(${1:x}, ${2:y})"),
        ("$$$ad‸ now", "$$$add(‸ now", "add(${1:x}, ${2:y})"),
        ("$$a‸verage(1,2)", "$$add(‸1,2)", None),
        ("##gcd(1 and $$ad‸", "##gcd(1 and $$add(‸", "add(${1:x}, ${2:y})"),
    ],
)
def test_accepting_a_function(marked, expected, snippet):
    [item] = [each for each in complete(*with_cursor(marked)) if each.label == "add"]
    assert (accept(marked, item), item.snippet) == (expected, snippet)


@cache  # many of the drawn examples repeat
def finished(marked):
    """Takes the shortest way out."""
    for _ in range(200):
        items = {item.label: item for item in complete(*with_cursor(marked))}
        if not items:
            break
        simplest = (")", "]", ">", "|", ",", "1", "true", "[")
        marked = accept(
            marked, next((items[each] for each in simplest if each in items), *list(items.values())[:1])
        )
    return marked.replace(MARK, "")


@st.composite
def typed_prefixes(draw):
    marked = DECLARED + draw(st.sampled_from(["$$", "##", "@@", "&&"])) + MARK
    for _ in range(draw(st.integers(0, 12))):
        items = complete(*with_cursor(marked))
        going_on = [item for item in items if item.label != ")"]
        if not going_on:
            break
        marked = accept(marked, draw(st.sampled_from(going_on)))
    return marked


@settings(max_examples=60)
@given(typed_prefixes())
def test_every_item_can_be_finished_without_error(marked):
    items = complete(*with_cursor(marked))
    assert items
    for item in items:
        assert mistakes(finished(accept(marked, item))) == []


def call_to(name, hole=None):
    parameters = FUNCTIONS[name].parameters
    arguments = (
        "…" if index == hole else BEST_ARGUMENT.get(each.type.name, "1")
        for index, each in enumerate(parameters)
    )
    return f"{name}({','.join(arguments)})"


@st.composite
def calls_with_a_hole(draw):
    """Nested calls, which may be ill-typed, with … where one more function's name would go."""
    sigils = st.sampled_from(["$$", "##", "##", "@@", "&&"])
    favourites = st.sampled_from(["add", "gcd", "max_value", "ascending_sort", "length", "search", "weigh"])
    names = favourites | st.sampled_from([name for name, each in FUNCTIONS.items() if each.parameters])
    text = draw(sigils) + "…"
    for _ in range(draw(st.integers(0, 3))):
        name = draw(names)
        call = call_to(name, draw(st.integers(0, len(FUNCTIONS[name].parameters) - 1)))
        around = draw(st.sampled_from(["{}…", "{}…", "[1,{}…]"])).format(draw(sigils))
        text = text.replace("…", call.replace("…", around))
    return DECLARED + text


@settings(max_examples=80)
@given(calls_with_a_hole())
def test_exactly_the_functions_that_check_accepts_are_offered(text):
    valid = {name for name in FUNCTIONS if not mistakes(text.replace("…", call_to(name)))}
    assert labels(text.replace("…", MARK)) == valid
    assert labels(text[: text.index("…")] + MARK) == valid


def test_any_number_of_declared_functions_are_offered_in_parts():
    many = "".join(f'  tool_{number}: "(x: integer) -> list"\n' for number in range(1000))
    marked = f"---\nfunctions:\n{many}---\n##sum(##"
    assert len(labels(marked + MARK)) == MAX_FUNCTIONS
    assert labels(marked + "tool_999‸") == {"tool_999"}
