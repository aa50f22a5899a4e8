"""Completion and hover for variables, and for the front matter's keys and values."""

import pytest

from promptls.ide.completion import complete
from promptls.ide.hover import hover
from promptls.language.config.keys import KEYS
from promptls.language.config.sampling import SAMPLING_KEYS
from promptls.replies.registry import BUILT_IN_TYPES
from promptls.syntax.text import Edit, apply_edits
from tests.cursors import MARK, with_cursor

VARS = "---\nvars:\n  n: [1, 2]\n  who: Ann\n  case: [{a: 1, b: x, c: 1}, {a: 2, b: y}]\n---\n"


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        (VARS + "Hi {{‸", {"n", "who", "case.a", "case.b"}),
        (VARS + "`{{ case.‸}}`", {"case.a", "case.b"}),
        (VARS + "$$gcd({{‸", {"n", "case.a"}),
        (VARS + "$$gcd(1,‸)", {"{{n}}", "{{case.a}}", "1", "$$", "##", "<"}),
        (VARS + "$$gcd(1,2,{{‸", set()),
        (VARS + "\\{{‸", set()),
        (VARS + "Hi {‸", set()),
        ("Hi {{‸", set()),
        ("---\n‸\n---\n", set(KEYS)),
        ("---\nexp‸\n---\n", set(KEYS)),
        ("---\nexpect: int\n‸", set(KEYS) - {"expect"}),
        ("---\nSome prose\n‸", set()),
        ("---\nexpect: ‸\n---\n", {*BUILT_IN_TYPES, "one_of", "schema"}),
        ("---\nsplit: l‸\n---\n", {"lines"}),
        ("---\nmatrix:\n  alt: /\n  ‸\n---\n", {"brackets", "optional_brackets"}),
        ("---\nmatrix: {optional_brackets: ‸}\n---\n", {"null", '["(", ")"]'}),
        ("---\nconfig: {seed: 1, ‸}\n---\n", SAMPLING_KEYS.keys() - {"seed"}),
        ("---\nmodel: ‸\n---\n", set()),
        ("---\nvars:\n  ‸\n---\n", set()),
        ("---\nvars: {n: 1}\nanswer: {{‸\n---\n", {"n"}),
        ("---\nanswer: $$sum(##‸\n---\n", {"prime_factors", "ascending_sort", "descending_sort"}),
        ("---\nanswer: $$gcd(1‸\n---\n", {","}),
    ],
)
def test_what_is_offered(marked, expected):
    assert {item.label for item in complete(*with_cursor(marked)) if item.kind != "helper"} == expected


@pytest.mark.parametrize(
    ("marked", "label", "expected"),
    [
        (VARS + "{{w‸", "who", "{{who}}"),
        (VARS + "{{ ‸n }}!", "case.a", "{{ case.a }}!"),
        (VARS + "{{‸}", "n", "{{n}}"),
        ("---\nexp‸\n---", "expect", "expect: "),
        ("---\nexp‸ekt: int\n---", "expect", "expect: int"),
        ("---\nexpect: list[‸]\n---", "list[int]", "expect: list[int]"),
        ("---\nignore: [spacing, looks-‸]\n---", "looks-literal", "ignore: [spacing, looks-literal]"),
        ('---\nfunctions: {f: "(q: w‸) -> list"}\n---', "word", 'functions: {f: "(q: word) -> list"}'),
    ],
)
def test_what_is_inserted(marked, label, expected):
    [item] = [each for each in complete(*with_cursor(marked)) if each.label == label]
    assert expected in apply_edits(marked.replace(MARK, ""), [Edit(item.range, item.text)]).split("\n")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("ex‸pect: int", KEYS["expect"].description),
        ("expect: i‸nt", BUILT_IN_TYPES["int"]),
        ("vars: {‸n: [1, 2]}", "Variable n: 2 values"),
        ("functions: {‸f: '(q: word) -> list'}", "f(q: word) -> list"),
        ("config: {se‸ed: 1}", "The seed"),
        ("ignore: [spa‸cing]", "A call has a space"),
        ("answer: $$a‸dd(1,2)", "Value: 3"),
        ("ti‸tle: other tools' keys", None),
    ],
)
def test_hover(line, expected):
    found = hover(*with_cursor(f"---\n{line}\n---\n"))
    assert expected in found.page.text(False) if expected else found is None
