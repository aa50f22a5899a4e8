import pytest

from promptls.ide.refactorings import refactorings
from promptls.rewriting.outcomes import Unwritable
from promptls.syntax.text import apply_edits
from tests.cursors import MARK, with_selection

CHOICE, OPTIONAL = "Make the selection a choice", "Make the selection optional"
VARS = "---\nvars:\n  choice: [1, 2]\n---\n"


def after(marked, title):
    [action] = [each for each in refactorings(*with_selection(marked)) if each.title.startswith(title)]
    return apply_edits(marked.replace(MARK, ""), action.edits())


@pytest.mark.parametrize(
    ("before", "title", "expected"),
    [
        ("The ‸dog‸ barks", CHOICE, "The <dog|> barks"),
        ("$$add(‸1‸,2)", CHOICE, "$$add(<1|1>,2)"),
        ("The‸ <big|small>‸ dog", OPTIONAL, "The[ <big|small>] dog"),
        ("a\n‸b\nc\n‸d", OPTIONAL, "a\n[b\nc]\nd"),
        ("‸3‸", OPTIONAL, "<3|>"),
        ("Be ‸very‸ brief", OPTIONAL, "Be[ very] brief"),
        ("Be brief ‸please‸.", OPTIONAL, "Be brief[ please]."),
        ("‸Please‸ be brief", OPTIONAL, "[Please ]be brief"),
        ("  ‸Please‸ be brief", OPTIONAL, "  [Please ]be brief"),
        ("# ‸Big‸ title", OPTIONAL, "# [Big ]title"),
        ("Tea (‸very‸ hot)", OPTIONAL, "Tea ([very ]hot)"),
        ("<a ‸big‸|the> dog", OPTIONAL, "<a[ big]|the> dog"),
        ("Be ‸un‸happy now", OPTIONAL, "Be [un]happy now"),
        ("The dog‸s‸ bark", OPTIONAL, "The dog[s] bark"),
        ("Be ‸very ‸brief", OPTIONAL, "Be [very ]brief"),
        ("A ‸<b|c> [d] $$add(1,2) `[e]`‸", "Escape", "A \\<b\\|c\\> \\[d\\] \\$$add(1,2) `[e]`"),
        ("‸[ a ]‸", "Escape", "\\[ a ]"),
        ("The <dog|c‸at>!", "Keep", "The cat!"),
        ("The[ ‸small] <a|b>", "Keep", "The small <a|b>"),
        ("<‸a\\|b|c>", "Keep", "a\\|b"),
        ("$$add(<1|‸2>,3)", "Keep", "$$add(2,3)"),
        ("It is $$a‸dd(3,4).", "Replace", "It is 7."),
        ("##add($$a‸dd(3,4),1)", "Replace", "##add(7,1)"),
        ("$$add(##add(‸3,4),1)", "Replace", "8"),
        ("$$round($$divi‸sion(1,3))", "Replace", "$$round(0.3333333333333333)"),
        ("$$rev‸erse_string('>b|a<')", "Replace", "\\<a\\|b>"),
        ("‸<dog|a: b> x", "Extract", '---\nvars:\n  choice: [dog, "a: b"]\n---\n{{choice}} x'),
        ("A[ ‸b]", "Extract", '---\nvars:\n  choice: [" b", ""]\n---\nA{{choice}}'),
        (
            VARS + "$$add(‸<1|2.5>,{{choice}})",
            "Extract",
            "---\nvars:\n  choice: [1, 2]\n  choice2: [1, 2.5]\n---\n$$add({{choice2}},{{choice}})",
        ),
    ],
)
def test_before_and_after(before, title, expected):
    assert after(before, title) == expected


@pytest.mark.parametrize(
    ("marked", "title", "reason"),
    [
        ("‸a\n\nb‸", CHOICE, "cannot stand there"),
        ("<a‸|b> c‸", OPTIONAL, "cannot stand there"),
        ("`a ‸b‸`", OPTIONAL, "cannot stand there"),
        ("{{‸name‸}}", OPTIONAL, "cannot stand there"),
        ("$$‸add‸(1,2)", CHOICE, "cannot stand there"),
        ("a\\‸<b>‸", OPTIONAL, "cannot stand there"),
        ("<<gr‸een|black> tea|coffee>", "Extract", "repeat those variants"),
        ("‸<‸a|b>", "Escape", "would have an error"),
        pytest.param("‸[a]‸\n" + "<a|\n" * 1001, "Escape", "Fix the errors", id="hidden errors"),
        ("‸<a|[b]>", "Extract", "plain data"),
        ("$$a‸dd(<1|2>,3)", "Replace", "differs"),
        ("$$divi‸sion(1,0)", "Replace", "division by zero"),
    ],
)
def test_refused_with_the_reason(marked, title, reason):
    with pytest.raises(Unwritable, match=reason):
        after(marked, title)


def test_plain_text_without_a_selection_has_none():
    assert list(refactorings(*with_selection("plain ‸text"))) == []
