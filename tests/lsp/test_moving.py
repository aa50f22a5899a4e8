"""Files that move: the paths to and from them, their problems and their previews."""

import pytest

from promptls.ide.move_files import updates_for
from promptls.ide.moves import Moves
from promptls.ide.quick_fixes import quick_fixes
from promptls.syntax.text import apply_edits
from tests.lsp.raw_client import FULL, between
from tests.lsp.test_dependents import Editor

PNG = b"\x89PNG\r\n\x1a\n"
EVERY_KIND = {
    "promptls.toml": "[include]\nrules = 'parts/rules.md'\n[vars]\nlogo = \"img/a.png\"",
    "a.prompt": (
        "---\ncases: ./data/t.csv\ndata: {more: data/m.jsonl}\nfunctions: [tools.json]\n"
        "include: {f: 'parts/_f.prompt'}\nvars: {own: img/b.png}\n---\n"
        "{{> rules}} {{> f shown='img/b.png'}}\n"
        '{{media url="img/a.png"}}{{media url=photo}}{{media url=logo}}{{media url=own}}\n'
        "{{name}} img/a.png\n"
        "{{#each more.all}}{{media url=this}}{{/each}}\n{{> g}}\nEnd"
    ),
    "_g.prompt": "G\n",
    "parts/_f.prompt": '{{media url="../img/b.png"}}{{media url=shown}}',
    "parts/rules.md": "Rules",
    "data/t.csv": '\ufeffname,photo\r\n../img/a.png,../img/a.png\r\nb,"../img/b.png"\r\n',
    "data/m.jsonl": '{"all": ["..\\/img\\/a.png", "../img/b.png"]}',
    "tools.json": '[{"name": "find", "parameters": {"type": "object"}}]',
    "img/a.png": PNG + b"a",
    "img/b.png": PNG + b"b",
}


def move(made, old, new):
    """As an editor does it. Returns the warnings."""
    old, new = made.folder / old, made.folder / new
    updates = updates_for(made.analyses, Moves({old: new}))
    for path, edits in updates.edits.items():
        path.write_bytes(apply_edits(path.read_bytes().decode(), edits).encode())
    new.parent.mkdir(parents=True, exist_ok=True)
    old.rename(new)
    made.path = new if made.path == old else made.path
    return updates.warnings


def sent(made):
    return [variant.messages for variant in made.analysis.variants()]


@pytest.mark.parametrize("new", ["new/deep/{}", "Bob's, #1 {}"])
@pytest.mark.parametrize("old", [*list(EVERY_KIND)[1:], "img", "data", "parts"])
def test_a_prompt_sends_the_same_after_any_move(project, old, new):
    made = project(EVERY_KIND)
    before = sent(made)
    assert "base64" in repr(before)
    assert move(made, old, new.format(old.split("/")[-1])) == []
    assert made.problems == [] and sent(made) == before


def test_only_the_cells_that_are_images_change(project):
    made = project(EVERY_KIND)
    move(made, "img/a.png", "img/c.png")
    assert b"\r\n../img/a.png,../img/c.png\r\n" in (made.folder / "data/t.csv").read_bytes()


def test_the_uses_of_a_partial_take_its_new_name(project):
    made = project({"a.prompt": "{{> g}} {{> f}} `{{> g}}`", "_f.prompt": "{{~> g}}", "_g.prompt": "G"})
    assert move(made, "_g.prompt", "_h.prompt") == []
    assert made.path.read_text() == "{{> h}} {{> f}} `{{> g}}`"
    assert (made.folder / "_f.prompt").read_text() == "{{~> h}}"


@pytest.mark.parametrize(
    "text", ["A {{> g}} B", "---\nvars: {x: false}\n---\nA{{#if x}} {{> g}} B{{/if}}", "A\n  {{> g}}\nB"]
)
def test_a_partial_is_not_declared_if_that_changes_the_text(project, text):
    made = project({"a.prompt": text, "_g.prompt": "G\nH\n"})
    [warning] = move(made, "_g.prompt", "parts/_g.prompt")
    assert "a.prompt will not find {{> g}}" in warning and made.path.read_text() == text


def test_a_move_out_of_reach_is_told(project):
    made = project({"p/promptls.toml": "", "p/a.prompt": "---\ncases: t.csv\n---\n", "p/t.csv": "q\n1"})
    outside, config = move(made, "p/a.prompt", "q/a.prompt")
    assert "outside the project" in outside and "settings of promptls.toml" in config


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("---\ncases: case.csv\n---\n{{q}}", "cases.csv"),
        ("---\ncases: 'cases.tsv'\n---\n{{q}}", "cases.csv"),
        ("---\ncases: t.csv\n---\n{{q}}", "my, data/t.csv"),
        ('{{media url="cta.png"}}', "cat.png"),
    ],
)
def test_a_missing_path_has_a_suggestion_and_its_fix(project, text, meant):
    made = project({"a.prompt": text, "cases.csv": "q\n1", "my, data/t.csv": "q\n1", "cat.png": PNG})
    [problem] = made.analysis.problems()
    assert problem.message.endswith(f"there is no such file. Did you mean `{meant}`?")
    [fix] = quick_fixes(made.analysis, problem.range)
    made.write("a.prompt", apply_edits(text, fix.edits()))
    assert made.problems == []


def moved(editor, old, new):
    return {"files": [{"oldUri": editor.uri(old), "newUri": editor.uri(new)}]}


def close(editor, name):
    editor.raw.notify("textDocument/didClose", {"textDocument": {"uri": editor.uri(name)}})


def test_the_edit_is_made_from_the_buffers_and_the_lens_waits_for_the_file(raw, project):
    made = project({"a.prompt": "---\ncases: t.csv\n---\n{{q}}", "t.csv": "q\n1\n2"})
    editor = Editor(raw, made.folder, FULL)
    editor.open("a.prompt")
    editor.type("a.prompt", between(1, 0, 0), "\n")
    edit = raw.request("workspace/willRenameFiles", moved(editor, "t.csv", "u.csv"))
    assert edit["changes"] == {editor.uri("a.prompt"): [{"range": between(2, 7, 12), "newText": "u.csv"}]}
    assert raw.request("workspace/willRenameFiles", moved(editor, "x.py", "y.py")) is None
    editor.type("a.prompt", between(2, 7, 12), "u.csv")
    assert editor.lens() == "Preview"
    (made.folder / "t.csv").rename(made.folder / "u.csv")
    raw.notify("workspace/didRenameFiles", moved(editor, "t.csv", "u.csv"))
    assert editor.lens() == "1 wording × 2 cases"


@pytest.mark.parametrize("is_told_first", [True, False])
def test_a_preview_goes_with_its_file(raw, project, is_told_first):
    made = project({"d/a.prompt": "<a|b>"})
    editor = Editor(raw, made.folder, FULL)
    editor.open("d/a.prompt")
    command = {"command": "promptls.preview", "arguments": [editor.uri("d/a.prompt"), 0]}
    preview = raw.request("workspace/executeCommand", command)

    def wait_to_show(text):
        raw.message("workspace/textDocumentContent/refresh", **preview)
        while text not in raw.request("workspace/textDocumentContent", preview)["text"]:
            raw.message("workspace/textDocumentContent/refresh", **preview)

    (made.folder / "d").rename(made.folder / "e")
    if is_told_first:
        raw.notify("workspace/didRenameFiles", moved(editor, "d", "e"))
    close(editor, "d/a.prompt")
    wait_to_show("is closed, or has moved")
    editor.open("e/a.prompt")
    if not is_told_first:
        raw.notify("workspace/didRenameFiles", moved(editor, "d", "e"))
    editor.type("e/a.prompt", between(0, 5, 5), " moved")
    wait_to_show("b moved")


def test_problems_go_with_a_file_whose_stamp_the_client_forgot(raw, project):
    made = project({"a.prompt": "$$nope(1)"})
    editor = Editor(raw, made.folder, FULL)
    editor.open("a.prompt")
    assert editor.codes("a.prompt") == ["unknown-function"]
    close(editor, "a.prompt")
    made.path.unlink()
    [report] = raw.request("workspace/diagnostic", {"previousResultIds": []})["items"]
    assert (report["uri"], report["items"]) == (editor.uri("a.prompt"), [])


@pytest.mark.parametrize("is_watched", [True, False])
def test_pushed_problems_go_with_their_folder(raw, project, is_watched):
    made = project({"d/a.prompt": "$$nope(1)"})
    editor = Editor(raw, made.folder, {"workspace": FULL["workspace"]} if is_watched else {})
    assert raw.message("textDocument/publishDiagnostics", uri=editor.uri("d/a.prompt"))["diagnostics"]
    (made.folder / "d").rename(made.folder / "e")
    if is_watched:
        raw.notify("workspace/didChangeWatchedFiles", {"changes": [{"uri": editor.uri("d"), "type": 3}]})
    assert not raw.message("textDocument/publishDiagnostics", uri=editor.uri("d/a.prompt"))["diagnostics"]
    assert raw.message("textDocument/publishDiagnostics", uri=editor.uri("e/a.prompt"))["diagnostics"]
