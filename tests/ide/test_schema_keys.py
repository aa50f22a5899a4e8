"""Completion, hover and fixes under `input` and `output`."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from promptls.analysis.file import Analysis
from promptls.ide.completion import complete
from promptls.ide.folding import folds
from promptls.ide.hover import hover
from promptls.language.config.picoschema import SCALAR_TYPES
from promptls.rewriting.front_matter_edits import set_entry
from promptls.syntax.text import Edit, apply_edits
from tests.cursors import MARK, with_cursor

SCHEMA = """input:
  schema:
    question: string, what is *asked*
    tier?(enum): [free, pro, "1"]
    short: boolean
    docs(array): {title: string, text: string}
"""
JSON_SCHEMA = "output:\n  schema:\n    type: object\n    properties:\n      a: {type: string}\n      b: {}\n"


def front(settings, body="Hi"):
    return f"---\n{settings}\n---\n{body}"


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("input:\n  ‸", {"schema", "default"}),
        ("input:\n  de‸\n  schema: {a: string}", {"default"}),
        ("output: {‸}", {"schema", "format"}),
        ("output:\n  format: ‸", {"json", "text"}),
        ("guided: ‸", {"true", "false"}),
        (SCHEMA + "    more: ‸", set(SCALAR_TYPES)),
        (SCHEMA + "    more(array): {a: string, b: in‸", set(SCALAR_TYPES)),
        (SCHEMA + "    more: string, it's ‸", set()),
        (SCHEMA + "    more: # ‸", set()),
        (SCHEMA + "    more:‸", set()),
        (SCHEMA + "    more(enum): [‸]", set()),
        (SCHEMA + "    ‸", {"topic", "(*)"}),
        (SCHEMA + "    more:\n      a(‸)", {"(*)", "a(array)", "a(enum)", "a(object)"}),
        (SCHEMA + "    more:\n      a?‸", {"(*)", "a?", "a?(array)", "a?(enum)", "a?(object)"}),
        (SCHEMA + "  default:\n    short: true\n    t‸\n    docs: []", {"question", "tier"}),
        (SCHEMA + "  default: {tier: ‸}", {"free", "pro", '"1"', "null"}),
        (SCHEMA + "  default:\n    short: ‸", {"true", "false"}),
        (SCHEMA + "  default:\n    question: ‸", set()),
        (SCHEMA + "  default:\n    docs:\n    - title: a\n    - text: b\n      ‸", {"title"}),
        (JSON_SCHEMA + "      c: {type: ‸}", {*SCALAR_TYPES, "array", "object"} - {"any"}),
        (JSON_SCHEMA + "      ‸", set()),
        (JSON_SCHEMA + "    required: [a, ‸]", {"b"}),
        (JSON_SCHEMA + "    ‸", {"description", "required", "additionalProperties", "items", "enum"}),
    ],
)
@pytest.mark.parametrize("above", ["", "# Terms\n\n"])
def test_what_is_offered(above, marked, expected):
    text = above + front(marked, "{{question}} {{topic}}")
    assert {item.label for item in complete(*with_cursor(text))} == expected


@pytest.mark.parametrize(
    ("marked", "label", "expected"),
    [
        ("    tags‸", "tags?(array)", "    tags?(array): "),
        ("    tags(a‸)", "tags(array)", "    tags(array): "),
        ("    tags‸: string", "tags(array)", "    tags(array): string"),
        ("    tags(‸enum): string", "tags(array)", "    tags(array): string"),
        ("    a: {b‸}", "b?", '    a: {"b?": }'),
        ("    a: 's‸tr, the text'", "string", "    a: 'string, the text'"),
    ],
)
def test_what_is_inserted(marked, label, expected):
    text = front(SCHEMA + marked)
    [item] = [each for each in complete(*with_cursor(text)) if each.label == label]
    assert expected in apply_edits(text.replace(MARK, ""), [Edit(item.range, item.text)]).split("\n")


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("que‸stion:", "question: string\n\nwhat is *asked*"),
        ("que‸stion:", "Column question of cases: 1 row"),
        ("ti‸er?", 'tier?: null | "free" | "pro" | "1"'),
        ("ti‸er: pro", "Default: pro"),
        ("(en‸um)", "One of the values"),
        ("bool‸ean", "true or false."),
        ("ti‸tle", "title: string"),
        ("sch‸ema", "{question: string, tier?:"),
        ("def‸ault", "Values for the inputs"),
        ("‸a: {type", "a?: string"),
        ("top‸K", "Dotprompt's name for top_k"),
    ],
)
def test_hover(marked, expected):
    text = front(
        f"{SCHEMA}  default: {{tier: pro}}\n{JSON_SCHEMA}cases: [{{question: Why}}]\nconfig: {{topK: 1}}"
    )
    found = hover(*with_cursor(text.replace(marked.replace(MARK, ""), marked, 1)))
    assert expected in found.page.text(as_markdown=False)


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("a: strng, the text", "a: string, the text"),
        ("a: 'int'", "a: 'integer'"),
        ("a: String", "a: string"),
        ("a(array): bool", "a(array): boolean"),
        ("a?: int[]", "a?(array): integer"),
        ("a: array", "a(array): any"),
        ("a: object", "a: any"),
        ("a(list, all): string", "a(array, all): string"),
        ("a(enun): [b]", "a(enum): [b]"),
    ],
)
def test_a_misspelt_type_gets_a_fix(wrong, right):
    text = front(f"input:\n  schema:\n    {wrong}")
    [problem] = Analysis(text).problems()
    fixed = apply_edits(text, problem.fixes[0].edits)
    assert (problem.severity, fixed, Analysis(fixed).problems()) == (
        "warning",
        text.replace(wrong, right),
        [],
    )


def test_front_matter_below_comments_folds_and_is_added_to():
    text = "# Terms\n\n" + front("model: m")
    assert next(folds(Analysis(text)))[:2] == (2, 4)
    edited = apply_edits(text, [set_entry(Analysis(text), "vars", "x", "1")])
    assert edited == "# Terms\n\n" + front("model: m\nvars:\n  x: 1")


_PIECES = [
    "\n",
    "\n  ",
    "\n    ",
    "schema: ",
    "default: ",
    "a",
    "a: ",
    "- ",
    "type: ",
    "string",
    "required: ",
]


@given(
    st.lists(st.sampled_from([*_PIECES, *"{}[](),?'\"#: ", "properties: ", "(*)"]), max_size=12), st.data()
)
def test_half_typed_schemas_give_edits_at_the_cursor(pieces, data):
    pieces.insert(data.draw(st.integers(0, len(pieces))), MARK)
    start = data.draw(
        st.sampled_from(["input: ", "input:\n  schema:\n    ", SCHEMA + "  default: ", JSON_SCHEMA])
    )
    analysis, position = with_cursor(front(start + "".join(pieces)))
    for found in filter(None, [*complete(analysis, position), hover(analysis, position)]):
        assert found.range.start <= position <= found.range.end
