"""A change to a table, a fragment or a config reaches every prompt that reads it."""

import pytest

from tests.lsp.raw_client import FULL, at, between

PROMPT = "---\ncases: t.csv\ninclude: {f: _f.prompt}\nvars: {tone: kind}\n---\n<a|b> {{q}} {{> f}}"
FILES = {"a.prompt": PROMPT, "_f.prompt": "{{tone}}", "t.csv": "q\n1\n2\n3\n", "promptls.toml": ""}
EDITS = {"workspaceEdit": {"documentChanges": True, "resourceOperations": ["create"]}}


@pytest.fixture
def made(project):
    return project(FILES)


class Editor:
    def __init__(self, raw, folder, capabilities):
        self.raw, self.folder = raw, folder
        raw.start(capabilities, rootUri=folder.as_uri())

    def uri(self, name):
        return (self.folder / name).as_uri()

    def open(self, name, language="promptdsl"):
        document = {
            "uri": self.uri(name),
            "languageId": language,
            "version": 0,
            "text": (self.folder / name).read_text(),
        }
        self.raw.notify("textDocument/didOpen", {"textDocument": document})

    def type(self, name, span, text):
        self.raw.uri = self.uri(name)
        self.raw.edit(span, text)

    def about(self, name, feature, **parameters):
        self.raw.uri = self.uri(name)
        return self.raw.about(feature, **parameters)

    def codes(self, name):
        return [each["code"] for each in self.about(name, "diagnostic")["items"]]

    def lens(self):
        return self.about("a.prompt", "codeLens")[0]["command"]["title"]


@pytest.fixture
def editor(raw, made):
    capabilities = {
        **FULL,
        "workspace": FULL["workspace"] | EDITS,
        "experimental": {"promptlsFilesRead": True},
    }
    editor = Editor(raw, made.folder, capabilities)
    editor.open("a.prompt")
    return editor


def test_an_unsaved_table_counts_until_it_is_closed(editor, raw):
    assert editor.lens() == "2 wordings × 3 cases"
    assert raw.message("promptls/filesRead")["uris"] == [editor.uri("promptls.toml"), editor.uri("t.csv")]
    editor.open("t.csv", "csv")
    editor.type("t.csv", between(4, 0, 0), "4\n")
    assert editor.lens() == "2 wordings × 4 cases"
    editor.type("t.csv", between(0, 0, 1), "question")
    assert editor.codes("a.prompt") == ["undefined-variable"] and editor.codes("t.csv") == []
    raw.message("workspace/codeLens/refresh")
    raw.notify("textDocument/didClose", {"textDocument": {"uri": editor.uri("t.csv")}})
    assert editor.lens() == "2 wordings × 3 cases"


def test_an_unsaved_config_counts(editor):
    editor.open("promptls.toml", "toml")
    editor.type("promptls.toml", between(0, 0, 0), 'matrix.brackets = ""')
    assert editor.lens() == "1 wording × 3 cases"


@pytest.mark.parametrize("is_watched", [True, False])
def test_a_saved_table_reaches_the_preview(editor, raw, made, is_watched):
    preview = raw.request(
        "workspace/executeCommand", {"command": "promptls.preview", "arguments": [editor.uri("a.prompt"), 5]}
    )
    made.write("t.csv", "q\nnew\n")
    if is_watched:
        raw.notify("workspace/didChangeWatchedFiles", {"changes": [{"uri": editor.uri("t.csv"), "type": 2}]})
    raw.message("workspace/textDocumentContent/refresh")
    assert "a new kind" in raw.request("workspace/textDocumentContent", preview)["text"]


def test_a_fragment_and_its_includer_follow_each_other(editor):
    editor.open("_f.prompt")
    editor.type("_f.prompt", between(0, 8, 8), " <c|d")
    assert editor.codes("_f.prompt") == editor.codes("a.prompt") == ["unclosed-choice"]
    editor.type("_f.prompt", between(0, 13, 13), ">")
    assert editor.codes("a.prompt") == [] and editor.lens() == "4 wordings × 3 cases"
    editor.type("a.prompt", between(3, 7, 11), "mood")
    assert editor.codes("_f.prompt") == ["undefined-variable"]


def test_closed_files_follow_for_a_client_that_cannot_pull(raw, made):
    editor = Editor(raw, made.folder, {})
    editor.open("_f.prompt")
    editor.type("_f.prompt", between(0, 2, 6), "mood")
    found = raw.wait_for(
        lambda each: (
            each.get("params", {}).get("uri") == editor.uri("a.prompt")
            and len(each["params"]["diagnostics"]) == 2
        )
    )
    assert "In _f.prompt, line 1" in found["params"]["diagnostics"][1]["message"]


def test_navigation_crosses_files(editor):
    assert editor.about("a.prompt", "definition", position=at(5, 8)) == {
        "uri": editor.uri("t.csv"),
        "range": between(0, 0, 1),
    }
    assert [each["target"] for each in editor.about("a.prompt", "documentLink")] == [
        editor.uri("t.csv"),
        editor.uri("_f.prompt"),
    ]
    found = editor.about("a.prompt", "references", position=at(3, 8), context={"includeDeclaration": False})
    assert found == [{"uri": editor.uri("_f.prompt"), "range": between(0, 2, 6)}]
    parameters = {"textDocument": {"uri": editor.uri("a.prompt")}, "position": at(5, 8)}
    assert "is a column" in editor.raw.error("textDocument/prepareRename", parameters)["message"]


def test_a_rename_is_made_from_the_buffers_and_carries_their_versions(editor):
    editor.open("_f.prompt")
    editor.type("_f.prompt", between(0, 0, 0), "😀 ")
    changes = editor.about("a.prompt", "rename", position=at(3, 8), newName="mood")["documentChanges"]
    assert [(each["textDocument"], each["edits"][0]["range"]) for each in changes] == [
        ({"uri": editor.uri("a.prompt"), "version": 0}, between(3, 7, 11)),
        ({"uri": editor.uri("_f.prompt"), "version": 1}, between(0, 5, 9)),
    ]


def test_extracting_creates_the_file(editor):
    actions = editor.about("a.prompt", "codeAction", range=between(5, 0, 5), context={"diagnostics": []})
    [action] = [each for each in actions if each["title"] == "Extract the selection to a fragment"]
    create, fill, _ = action["edit"]["documentChanges"]
    assert create == {"kind": "create", "uri": editor.uri("_part.prompt")}
    assert (
        fill["textDocument"] == {"uri": create["uri"], "version": None}
        and fill["edits"][0]["newText"] == "<a|b>\n"
    )


def test_a_run_sends_what_the_buffers_say(endpoint, editor, raw):
    editor.open("_f.prompt")
    editor.type("_f.prompt", between(0, 0, 0), "{{> g}} unsaved ")
    raw.request(
        "workspace/executeCommand", {"command": "promptls.run", "arguments": [editor.uri("a.prompt"), 5]}
    )
    assert (
        "_f.prompt, line 1: there is no fragment `g`" in raw.message("window/showMessage", type=2)["message"]
    )
    assert "6/6 passed" in raw.message("window/showMessage", type=3)["message"]
    assert "a 1 {{> g}} unsaved kind" in endpoint.texts


@pytest.mark.parametrize("header", ["---\ninclude: {g: _g.prompt}\n---\n", ""])
def test_no_action_in_a_fragment_breaks_an_includer(editor, made, header):
    fragment = "<a|b> [TOPIC]"
    made.write("_g.prompt", fragment)
    made.write("b.prompt", header + "Say {{> g}}")
    editor.open("b.prompt")
    editor.open("_g.prompt")
    actions = editor.about("_g.prompt", "codeAction", range=between(0, 1, 9), context={"diagnostics": []})
    refused = {each["title"].split(" (")[0]: each["disabled"] for each in actions if "disabled" in each}
    assert refused["Expand matrix"]["reason"].startswith("b.prompt would have an error")
    assert "Turn optional brackets off for this file" in refused
    offered = [each["title"] for each in actions if "edit" in each]
    assert {"Escape it, to keep it as text", "Keep one alternative: a"} <= set(offered)
