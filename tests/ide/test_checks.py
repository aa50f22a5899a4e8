"""The editor, in `checks`."""

import pytest

import promptls
from promptls.ide.completion import complete
from promptls.ide.hover import hover
from promptls.ide.names import Name
from promptls.ide.quick_fixes import quick_fixes
from promptls.ide.rename import rename
from promptls.language.config.checks import CHECK_KINDS, SCORE_KINDS
from promptls.syntax.text import apply_edits
from tests.cursors import MARK, with_cursor, with_selection
from tests.features import run_every_feature


def source(checks):
    return f"---\nvars: {{word: [a, b]}}\n{checks}\n---\n{{{{word}}}}"


@pytest.mark.parametrize(
    ("checks", "expected"),
    [
        ("checks:\n  - ‸", set(CHECK_KINDS)),
        ("checks:\n- lacks: a\n- con‸", set(CHECK_KINDS)),
        ("checks: [{lacks: a}, {‸}]", set(CHECK_KINDS)),
        ("checks:\n  - judge: Is it ‸", set()),
        ("checks: [{judge: a}]\nscore: {‸}", set(SCORE_KINDS)),
        ("score:\n  ju‸", set(SCORE_KINDS)),
        ("score: ‸", set(SCORE_KINDS)),
        ("score: {judge: Is it, ‸}", set()),
        ('score: {judge: "Is it {{‸"}', {"word"}),
        ('checks:\n- from: "{{‸"', {"word"}),
        ("ordered: ‸", {"true", "false"}),
        ("checks:\n  - contains:\n    - ‸", set()),
        ('checks:\n- contains: "{{‸"', {"word"}),
    ],
)
def test_completion(checks, expected):
    assert {each.label for each in complete(*with_cursor(source(checks)))} == expected


@pytest.mark.parametrize(
    ("checks", "told"),
    [
        ("checks:\n  - max‸_words: 5", "at most"),
        ("checks:\n  - fr‸om: '{{word}}'", "the case lists"),
        ("score: {ju‸dge: How kind}", "from 1 to 5"),
        ("ordered: fa‸lse", "any order"),
        ("judge_model: b‸ig", "judges and grades"),
    ],
)
def test_hover(checks, told):
    assert told in hover(*with_cursor(source(checks))).page.text(False)


def test_another_tools_order_is_left_alone():
    assert promptls.check(source("order: 3")) == []


@pytest.mark.parametrize(
    ("checks", "cause"),
    [
        ("score: {judge: '{{wort}}?'}", "Did you mean `word`"),
        ("score: How kind", "one entry"),
        ("judge_model: [a, b]", "one model's name"),
        ("checks: [{includes: [a]}]", "a mapping"),
        ("checks: [{from: word}]", "one variable"),
        ("checks: [{from: '{{word}}'}]", "must be a list"),
        ("expect: {one_of: [a, c]}\nchecks: [{equals_any: [c, '{{word}}']}]", "`b` is none of the labels"),
        ("checks: see the wiki", "is ignored"),
        ("checks: [{lacks: {a: b}}]", "a text or a list"),
        ("checks: [{regex: '{{word}}('}]", "no pattern"),
        ("checks: [{max_words: '{{word}}'}]", "whole number"),
        ("checks: [{judge: '{{wort}}?'}]", "Did you mean `word`"),
    ],
)
def test_a_mistake_is_a_warning(checks, cause):
    [found] = promptls.check(source(checks))
    assert found.severity == "warning" and cause in found.message


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("checks:\n  - con‸tain: a", "checks:\n  - contains: a"),
        ("checks:\n  - contains: ‸{{word}}", "checks:\n  - contains: '{{word}}'"),
        ("score: {jug‸de: a}", "score: {judge: a}"),
        ("score:\n  judge: ‸{{word}}", "score:\n  judge: '{{word}}'"),
        ("ordered: n‸o", "ordered: false"),
        ("answer: ‸B", "answer: B\nexpect: {one_of: [A, B, C, D]}"),
    ],
)
def test_the_first_mend(before, after):
    fix = next(iter(quick_fixes(*with_selection(source(before)))))
    assert apply_edits(source(before.replace(MARK, "")), fix.edits()) == source(after)
    assert promptls.check(source(after)) == []


@pytest.mark.parametrize("checks", ["checks:\n- contains: '{{word}}'", "score: {judge: 'Is it {{word}}'}"])
def test_a_variable_of_a_check_is_renamed_and_is_part_of_the_case(checks):
    text = source(checks)
    analysis, _ = with_cursor(MARK + text)
    assert apply_edits(text, rename(analysis, Name("variable", "word"), "term")) == text.replace(
        "word", "term"
    )
    assert len({each.wording for each in promptls.variants(text)}) == 1


def test_every_feature_works_while_checks_are_typed():
    checks = 'checks:\n  - contains: ["{{word}}", $$abs(1)]\n  - fields: {a: "{{word}}"}'
    for cut in range(len(checks) + 1):
        run_every_feature(*with_selection(source(checks[:cut] + MARK)))
