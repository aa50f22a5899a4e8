"""After any history of files that come, change, move and go, the server shows what `check .` prints."""

import io
import json
import shutil
import time
from contextlib import redirect_stderr, redirect_stdout
from itertools import count

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from promptls.cli.main import main
from promptls.lsp.uris import path_of
from tests.lsp.raw_client import FULL

_PATIENCE = 10  # only ends a test that fails
_FRAGMENTS = ["F", "$$nope(1)", "{{> f}}", "{{> g}} <a|b", "{{x}} {{q}}", "{{> h}}", '{{media url="i.png"}}']
_PROMPTS = [
    *_FRAGMENTS,
    "---\ninclude: {f: _f.prompt}\n---\nUnused",
    "---\ninclude: {h: d/_h.prompt}\nvars: {x: 1}\n---\n{{> h}} {{> g}}",
    "---\ncases: t.csv\n---\n{{q}} {{> f}}",
    "---\nvars: {x: text}\n---\n{{#each x}}{{> g}}{{/each}}",
]
_TEXTS = {
    **dict.fromkeys(["a.prompt", "b.prompt", "d/c.prompt"], _PROMPTS),
    **dict.fromkeys(["_f.prompt", "_g.prompt", "d/_h.prompt"], _FRAGMENTS),
    **dict.fromkeys(["t.csv", "d/t.csv"], ("q\n1", "r\n1")),
    "i.png": ["GIF89a", "no image"],
    "promptls.toml": ["", "[include]\nh = 'd/_h.prompt'", "cases = 't.csv'", "split = 3"],
}
names = st.sampled_from(list(_TEXTS))
files = names.flatmap(lambda name: st.tuples(st.just(name), st.sampled_from(_TEXTS[name])))
moves = st.sampled_from(
    [("d", "e"), ("e", "d")]
    + [(old, new) for old in _TEXTS for new in _TEXTS if old != new and old[-3:] == new[-3:]]
)


class Workspace(RuleBasedStateMachine):
    """An editor that pulls, and saves each edit, since `check` reads the disk."""

    def __init__(self, raw, folder):
        super().__init__()
        self.raw, self.folder = raw, folder
        self.opened, self.versions = set(), count(1)
        self.shown = {}  # the last full report for each URI
        (folder / ".git").mkdir(parents=True)
        self.change_folders(added=[{"uri": folder.as_uri(), "name": ""}], removed=[])

    def teardown(self):
        for name in list(self.opened):
            self.close(name)
        self.change_folders(added=[], removed=[{"uri": self.folder.as_uri(), "name": ""}])
        shutil.rmtree(self.folder)
        self.raw.unread.clear()

    def change_folders(self, **event):
        self.raw.notify("workspace/didChangeWorkspaceFolders", {"event": event})

    def uri(self, name):
        return (self.folder / name).as_uri()

    def tell_watched(self, name, kind):
        self.raw.notify(
            "workspace/didChangeWatchedFiles", {"changes": [{"uri": self.uri(name), "type": kind}]}
        )

    @initialize(first=st.lists(files, min_size=4, max_size=10))
    def start(self, first):
        for file in first:
            self.write(file)

    @rule(file=files)
    def write(self, file):
        name, text = file
        path = self.folder / name
        kind = 2 if path.exists() else 1
        if name in self.opened:
            document = {"uri": self.uri(name), "version": next(self.versions)}
            self.raw.notify(
                "textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]}
            )
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        if name not in self.opened:  # a buffer's edit must be enough by itself
            self.tell_watched(name, kind)

    @rule(name=names)
    def open(self, name):
        if name.endswith(".prompt") and (self.folder / name).exists() and name not in self.opened:
            self.opened.add(name)
            self.raw.open((self.folder / name).read_text(), self.uri(name))

    @rule(name=names)
    def close(self, name):
        if name in self.opened:
            self.opened.remove(name)
            self.raw.notify("textDocument/didClose", {"textDocument": {"uri": self.uri(name)}})
            self.shown.get(self.uri(name), {}).pop("resultId", None)  # as VS Code does

    @rule(name=names)
    def delete(self, name):
        self.close(name)
        (self.folder / name).unlink(missing_ok=True)
        self.tell_watched(name, 3)

    @rule(move=moves)
    def rename(self, move):
        old, new = (self.folder / name for name in move)
        if not old.exists() or new.exists():
            return
        parameters = {"files": [{"oldUri": old.as_uri(), "newUri": new.as_uri()}]}
        edit = self.raw.request("workspace/willRenameFiles", parameters)
        for uri, edits in edit["changes"].items() if edit else ():
            self.write((path_of(uri).relative_to(self.folder).as_posix(), _edited(path_of(uri), edits)))
        reopened = [name for name in sorted(self.opened) if (self.folder / name).is_relative_to(old)]
        new.parent.mkdir(exist_ok=True)
        old.rename(new)
        for name in reopened:
            self.close(name)
            self.open(name.replace(*move, 1))
        self.raw.notify("workspace/didRenameFiles", parameters)

    @invariant()
    def shows_what_check_prints(self):
        with redirect_stdout(io.StringIO()) as printed, redirect_stderr(io.StringIO()):
            main(["check", "--format", "json", str(self.folder)])
        expected = sorted(
            (each["path"], each["line"] - 1, each["column"] - 1, each["code"], each["message"])
            for each in json.loads(printed.getvalue())
        )
        # What an edit of front matter means for other files is known a moment later.
        deadline = time.monotonic() + _PATIENCE
        while (found := self.pull()) != expected and time.monotonic() < deadline:
            time.sleep(0.05)
        assert found == expected

    def pull(self):
        known = [
            {"uri": uri, "value": each["resultId"]} for uri, each in self.shown.items() if "resultId" in each
        ]
        reports = self.raw.request("workspace/diagnostic", {"previousResultIds": known})["items"]
        self.shown |= {each["uri"]: each for each in reports if each["kind"] == "full"}
        return sorted(
            (str(path_of(uri)), start["line"], start["character"], item["code"], item["message"])
            for uri, report in self.shown.items()
            for item in report["items"]
            for start in [item["range"]["start"]]
        )


def _edited(path, edits):
    lines = path.read_text().split("\n")

    def offset(position):
        return sum(len(line) + 1 for line in lines[: position["line"]]) + position["character"]

    text = "\n".join(lines)
    for edit in reversed(edits):
        text = text[: offset(edit["range"]["start"])] + edit["newText"] + text[offset(edit["range"]["end"]) :]
    return text


def test_after_any_history(raw, tmp_path):
    raw.start(FULL)
    folders = (tmp_path / str(number) for number in count())
    quick = settings(phases=["generate"], max_examples=25, stateful_step_count=15)
    run_state_machine_as_test(lambda: Workspace(raw, next(folders)), settings=quick)


@pytest.mark.parametrize(
    ("first", "then"),
    [
        ({"a.prompt": "---\ninclude: {f: _f.prompt}\n---\nUnused"}, ("_f.prompt", "$$nope(1)")),
        ({"a.prompt": "{{> f}}", "_f.prompt": "{{> g}}"}, ("_g.prompt", "{{> f}}")),
        ({"a.prompt": "{{> f}}", "_f.prompt": "{{> g}}"}, ("_g.prompt", "$$nope(1)")),
    ],
)
def test_an_unused_fragment_a_cycle_and_a_new_partial(raw, tmp_path, first, then):
    raw.start(FULL)
    workspace = Workspace(raw, tmp_path / "project")
    for file in [*first.items(), then]:
        workspace.write(file)
        workspace.shows_what_check_prints()
    assert str(workspace.folder / then[0]) in [path for path, *_ in workspace.pull()]
    workspace.delete(then[0])
    workspace.shows_what_check_prints()
