"""What typing gets over the wire: lists that nobody asked for, and where an edit leaves the cursor."""

import pytest

from tests.cursors import MARK
from tests.lsp.raw_client import FULL, at, between

TOOLS = """---
functions:
  plan: {parameters: {properties: {title: {type: string}, rank: {type: integer}}, required: [title, rank]}}
  paint: {parameters: {properties: {tones: {type: array, items: {enum: [red]}}, by: {type: object}}}}
---
"""
INVOKED, ASKED_AGAIN = {"triggerKind": 1}, {"triggerKind": 3}


def offered(raw, marked, context=None):
    """Without a context, the character before the cursor is the trigger."""
    before = marked.partition(MARK)[0]
    raw.open(marked.replace(MARK, ""))
    position = at(before.count("\n"), len(before.rpartition("\n")[2]))
    context = context or {"triggerKind": 2, "triggerCharacter": before[-1]}
    return {
        item["label"]: item for item in raw.about("completion", position=position, context=context)["items"]
    }


def test_punctuation_alone_must_be_asked_for(raw):
    raw.start()
    for call in ('##plan(title="Tea"‸, rank=)', "##plan(title=<a|b>‸", "##sum(#‸", "##sum( ‸", "##gcd(1, ‸"):
        assert not offered(raw, TOOLS + call), call
        assert not offered(raw, TOOLS + call, ASKED_AGAIN), call
        assert offered(raw, TOOLS + call, INVOKED), call
    assert not offered(raw, TOOLS + "##plan(title=tea‸", INVOKED)  # as an editor asks for a typed word


def test_a_list_opens_for_names_and_values_but_not_for_prose_or_indentation(raw):
    raw.start()
    assert '"red"' in offered(raw, TOOLS + "##paint(tones=[‸")
    assert "docs" in offered(raw, "---\nvars: {docs: [[1, 2]]}\n---\n{{#each ‸")
    assert "string" in offered(raw, "---\ninput:\n  schema:\n    question: ‸")
    for marked in ("---\nconfig:\n  ‸", *(TOOLS + f"Some prose{mark}‸" for mark in ' ."[>/={$#@&')):
        assert not offered(raw, marked), marked


def test_what_leaves_something_to_choose_opens_the_next_list(raw):
    raw.start(clientInfo={"name": "Visual Studio Code"})
    for call, label in (
        ("##pai‸", "paint"),
        ("##paint(tones=‸", "["),
        ("##paint(by=‸", "{"),
        ("##sum(‸", "$$"),
    ):
        command = offered(raw, TOOLS + call, INVOKED)[label]["command"]
        assert command["command"] == "editor.action.triggerSuggest", call


@pytest.mark.parametrize(
    ("text", "span", "snippet"),
    [
        ("😀 brief", between(0, 3, 8), "|${0:}>"),
        ('##is_palindrome("$}")', between(0, 16, 20), '|${0:"\\$\\}"}>'),
    ],
)
def test_a_new_choice_leaves_the_cursor_after_the_bar(raw, text, span, snippet):
    edits = {"workspaceEdit": {"documentChanges": True, "snippetEditSupport": True}}
    raw.start({**FULL, "workspace": edits})
    raw.open(text)
    actions = raw.about("codeAction", range=span, context={"diagnostics": [], "only": ["refactor.rewrite"]})
    [action] = [each for each in actions if each["title"] == "Make the selection a choice"]
    opener, closer = action["edit"]["documentChanges"][0]["edits"]
    assert (opener["newText"], closer["snippet"]) == ("<", {"kind": "snippet", "value": snippet})


def test_the_line_after_an_indented_closing_rule_is_outdented_with_it(raw):
    raw.start()
    raw.open("---\nvars:\n  x: 1\n  ---\n  ")
    edits = raw.about(
        "onTypeFormatting", position=at(4, 2), ch="\n", options={"tabSize": 2, "insertSpaces": True}
    )
    assert edits == [{"range": between(line, 0, 2), "newText": ""} for line in (3, 4)]
