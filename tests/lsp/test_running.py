import json
import os
import re
import subprocess
import sys
from contextlib import chdir

import pytest

from promptls.extras import requirements_of
from promptls.runner.coverage import page as coverage_page
from promptls.runner.reports import page
from promptls.runner.results import rows
from promptls.runner.worker import places
from tests.lsp.raw_client import FULL, RawClient, at, between
from tests.stand_in import completion
from tests.warm import run_promptls

HEADER = "---\nexpect: int\nanswer: 7\n---\n"
ERROR = 1


class Editor(RawClient):
    def __init__(self, folder, capabilities=FULL, command=None, **parameters):
        super().__init__(command, log=subprocess.DEVNULL)
        self.path = folder / "a.prompt"
        self.start(capabilities, **parameters)

    def run(self, body, line=4, uri=None, header=HEADER):
        self.open(header + body, uri or self.path.as_uri())
        command(self, "promptls.run", line)

    def open_saved(self):
        self.open(self.path.read_text(), self.path.as_uri())


@pytest.fixture
def start_editor(endpoint, tmp_path):
    started = []

    def start(*arguments, **parameters):
        started.append(Editor(tmp_path, *arguments, **parameters))
        return started[-1]

    yield start
    for each in started:
        each.close()


@pytest.fixture
def editor(start_editor):
    return start_editor()


@pytest.fixture
def terminal(endpoint, tmp_path):
    """Runs a command on a.prompt, after saving a text there."""

    def run(name, *options, text=None):
        if text:
            (tmp_path / "a.prompt").write_text(text)
        with chdir(tmp_path):
            exit_code, output = run_promptls([name, "a.prompt", *options])
        assert exit_code == 0
        return output

    return run


def command(client, name, line):
    return client.request("workspace/executeCommand", {"command": name, "arguments": [client.uri, line]})


def message(client):
    return client.message("window/showMessage")["message"]


def all_hints(client):
    return client.about("inlayHint", range={"start": at(0, 0), "end": at(99, 0)})


def hints(client):
    return [(*each["position"].values(), each["label"]) for each in all_hints(client)]


def wait_for_labels(client, *labels):
    while tuple(each["label"] for each in all_hints(client)) != labels:
        client.message("workspace/inlayHint/refresh")


def lenses(client):
    return [each["command"]["title"] for each in client.about("codeLens")]


def actions(client, line):
    offered = client.about("codeAction", range=between(line, 0, 0), context={"diagnostics": []})
    return {each["title"]: each for each in offered}


def test_effects_show_until_the_prompt_changes(editor, endpoint, tmp_path):
    editor.run("<a|b>\n===\n😀 <teacher|pirate>[!]", line=6)
    assert "2/4 passed" in message(editor) and len(endpoint.requests) == 4
    assert (tmp_path / "a.2.report.html").exists() and lenses(editor).count("Open report") == 1
    progress = [each["params"]["value"] for each in editor.unread if each.get("method") == "$/progress"]
    assert any(each.get("cancellable") for each in progress) and "4/4" in json.dumps(progress)
    effects = [(11, "ref"), (18, "−100? pts"), (21, "ref"), (22, "without: 0? pts")]
    assert hints(editor) == [(6, *each) for each in effects]
    editor.edit(between(4, 0, 0), "Another line\n")
    assert hints(editor) == [(7, *each) for each in effects]
    editor.edit(between(7, 0, 0), "Now ")
    assert hints(editor) == []
    editor.edit(between(7, 0, 4), "")
    wait_for_labels(editor, *(label for _, label in effects))


def test_a_new_answer_scores_the_stored_replies_again(editor, endpoint):
    editor.run("<teacher|pirate>")
    message(editor)
    editor.edit(between(2, 8, 9), "8")
    wait_for_labels(editor, "ref", "+100? pts")
    assert len(endpoint.requests) == 2


def test_hover_names_the_model_the_interval_and_the_rate(editor, endpoint):
    endpoint.respond = lambda text: completion("7" if "teacher" in text or text.endswith("1") else "8")
    cases = "".join(f"  - {{n: {each}}}\n" for each in range(6))
    editor.run("<teacher|pirate> {{n}}", line=11, header=f"---\nexpect: int\nanswer: 7\ncases:\n{cases}---\n")
    message(editor)
    first, second = (each["tooltip"]["value"] for each in all_hints(editor))
    assert first.startswith("On `stand-in`: the reference of its group. It passes 100% (6/6")
    assert re.match(r"On `stand-in`: −83 points against `teacher` \(95% interval −\d+ to .*17% \(1/6", second)
    assert hints(editor)[1][2] == "−83 pts"  # no `?`, as its interval does not hold 0
    assert editor.about("hover", position=at(11, 11))["contents"]["value"].endswith(second)


def test_effects_come_from_a_run_in_a_terminal(start_editor, terminal, endpoint, tmp_path):
    editor = start_editor()
    editor.open(HEADER + "<pirate|teacher>", editor.path.as_uri())
    assert "Open report" not in lenses(editor)
    terminal("run", text=HEADER + "<pirate|teacher>")
    wait_for_labels(editor, "ref", "+100? pts")
    assert "Open report" in lenses(editor)
    reloaded = start_editor()
    reloaded.open_saved()
    wait_for_labels(reloaded, "ref", "+100? pts")
    (tmp_path / "a.results.jsonl").unlink()
    wait_for_labels(reloaded)
    assert len(endpoint.requests) == 2


@pytest.mark.parametrize("place", ["file", "project", "user"])
def test_effects_go_when_the_model_changes(editor, user_settings, tmp_path, place):
    (tmp_path / "promptls.toml").write_text("")
    editor.run("<teacher|pirate>")
    message(editor)
    assert hints(editor)
    if place == "file":
        editor.edit(between(1, 0, 0), "model: other\n")
    elif place == "project":
        (tmp_path / "promptls.toml").write_text('model = "other"')
    else:
        user_settings.write_text(user_settings.read_text().replace("stand-in", "other"))
    wait_for_labels(editor)
    assert editor.codes() == [] and "Pin the best wording" not in actions(editor, 5)


def test_only_a_file_with_results_starts_a_process(start_editor, terminal, tmp_path, monkeypatch):
    terminal("run", text=HEADER + "<pirate|teacher>")
    log = tmp_path / "starts"
    (tmp_path / "sitecustomize.py").write_text(f"with open({str(log)!r}, 'a') as log: log.write('x')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    editor = start_editor()
    editor.open(HEADER + "<a|b>", (tmp_path / "b.prompt").as_uri())
    editor.open_saved()
    wait_for_labels(editor, "ref", "+100? pts")
    assert len(log.read_text()) == 2  # the server, and one reading
    for _ in range(50):
        editor.edit(between(4, 0, 0), "x")
        hints(editor)
    editor.edit(between(4, 0, 50), "")
    editor.edit(between(2, 8, 9), "8")
    wait_for_labels(editor, "ref", "−100? pts")
    assert len(log.read_text()) < 10


def test_opening_loads_no_verifier_and_asks_no_judge(start_editor, terminal, endpoint, tmp_path, monkeypatch):
    package, loaded = tmp_path / "site/mine-1.dist-info", tmp_path / "loaded"
    package.mkdir(parents=True)
    (package / "METADATA").write_text("Name: mine\nVersion: 1")
    (package / "entry_points.txt").write_text("[promptls.verifiers]\nmine = mine:FormatVerifierInt")
    code = f"from promptls.replies.verifiers import FormatVerifierInt\nopen({str(loaded)!r}, 'w').close()"
    (package.parent / "mine.py").write_text(code)
    monkeypatch.setenv("PYTHONPATH", str(package.parent))
    terminal("run", text=HEADER.replace("int", "mine") + "<pirate|teacher>")
    loaded.unlink()
    editor = start_editor()
    editor.open_saved()
    editor.message("workspace/inlayHint/refresh")
    assert hints(editor) == [] and not loaded.exists()
    editor.unread.clear()
    editor.edit(between(1, 0, 12), "checks: [{judge: Is it kind?}]")
    editor.message("workspace/inlayHint/refresh")
    assert editor.codes() == [] and len(endpoint.requests) == 2


def test_the_report_opens(start_editor):
    editor = start_editor({**FULL, "textDocument": {**FULL["textDocument"], "codeLens": {}}})
    editor.run("teacher")
    message(editor)
    assert lenses(editor)[-1] == "Open report" and "Open report" not in actions(editor, 4)
    command(editor, "promptls.openReport", 4)
    page_uri = editor.path.with_name("a.report.html").as_uri()
    assert editor.message("window/showDocument") == {"uri": page_uri, "external": True}
    without_lenses = start_editor()
    without_lenses.open(HEADER + "teacher", editor.path.as_uri())
    assert actions(without_lenses, 4)["Open report"]["command"] == "promptls.openReport"


def test_the_server_looks_where_runs_write():
    assert (places.RESULTS_SUFFIX, places.PAGE_SUFFIX) == (rows.SUFFIX, page.SUFFIX)
    assert places.COVERAGE_SUFFIX == coverage_page.SUFFIX


def test_a_run_keeps_the_repeats_of_an_earlier_one(editor, terminal, tmp_path):
    terminal("run", "--repeat", "10", text=HEADER + "<teacher|pirate>")
    editor.run("<teacher|pirate>")
    assert "10/20 passed" in message(editor) and "10/20 passed" in (tmp_path / "a.report.html").read_text()


def test_every_listed_model_runs_and_can_be_pinned(editor, endpoint):
    editor.run("<pirate|teacher>", line=5, header=HEADER.replace("expect", "model: [one, two]\nexpect"))
    assert re.search("one: 1/2 passed.* two: 1/2 passed", message(editor))
    assert [each["model"] for each in endpoint.requests] == ["one", "one", "two", "two"]
    assert [each[2] for each in hints(editor)] == ["ref", "+100? / +100? pts"]
    [edit] = actions(editor, 5)["Pin the best wording for two"]["edit"]["changes"][editor.uri]
    assert edit["newText"] == '---\nmodel: "two"\nexpect: int\nanswer: 7\n---\nteacher\n'


@pytest.mark.parametrize("body", ["A <pirate|teacher>.", "A pirate.\n===\nA <cook|teacher>."])
def test_pinning_does_what_the_command_does(editor, terminal, body):
    terminal("run", text=HEADER + body)
    editor.open_saved()
    wait_for_labels(editor, "ref", "+100? pts")
    [pin] = (each for title, each in actions(editor, 4).items() if title.startswith("Pin the best wording"))
    [edit] = pin["edit"]["changes"][editor.uri]
    assert edit["newText"] == terminal("pin") == HEADER + "A teacher.\n"
    editor.edit(between(4, 0, 0), "<x|y>")
    assert not any(each.startswith("Pin") for each in actions(editor, 4))


def test_pinning_writes_down_what_was_measured(editor, terminal, endpoint):
    endpoint.script = [(400, {"message": "top_k is unknown"}, {})]
    header = HEADER.replace("expect", "config: {top_k: 3}\nexpect")
    terminal("run", "--guided", "--concurrency", "1", text=header + "<pirate|teacher>")
    editor.open_saved()
    wait_for_labels(editor, "ref", "+100? pts")
    [edit] = actions(editor, 5)["Pin the best wording"]["edit"]["changes"][editor.uri]
    assert edit["newText"] == terminal("pin") == "---\nexpect: int\nanswer: 7\nguided: true\n---\nteacher\n"


def test_pinning_keeps_the_line_ends(editor):
    editor.run("<pirate|teacher>", header="\ufeff" + HEADER.replace("\n", "\r\n"))
    message(editor)
    [edit] = actions(editor, 4)["Pin the best wording"]["edit"]["changes"][editor.uri]
    assert edit["newText"] == (HEADER + "teacher\n").replace("\n", "\r\n")


def test_an_inner_groups_effect_comes_first(editor):
    editor.run("<pirate|teacher[!]>")
    message(editor)
    assert [each[2] for each in hints(editor)] == ["ref", "ref", "without: 0? pts", "+100? pts"]


@pytest.mark.parametrize("way", ["lens", "progress"])
def test_a_run_can_be_stopped_and_finished_later(editor, endpoint, user_settings, way):
    user_settings.write_text(user_settings.read_text() + "concurrency = 1")
    endpoint.script = [None, "hang"]
    editor.run("<teacher|pirate>")
    token = editor.message("window/workDoneProgress/create")["token"]
    endpoint.wait_for_requests(2)
    assert "Stop run" in lenses(editor) and editor.codes() == []
    if way == "lens":
        command(editor, "promptls.stopRun", 4)
    else:
        editor.notify("window/workDoneProgress/cancel", {"token": token})
    assert "stopped. So far: 1/1 passed" in message(editor) and lenses(editor)[-2:] == ["Run", "Open report"]
    command(editor, "promptls.run", 4)
    assert "1/2 passed" in message(editor) and endpoint.texts == ["teacher", "pirate", "pirate"]


def test_a_large_run_asks_first(editor, endpoint):
    editor.run("<a|b>" * 10)
    question = editor.message("window/showMessageRequest")["message"]
    assert "Send 1,024 requests" in question and "The cost is unknown" in question
    assert "stopped" in message(editor) and not endpoint.requests


@pytest.mark.parametrize(("groups", "titles"), [(10, ["Send"]), (40, [])])
def test_a_large_matrix_offers_a_budget(editor, endpoint, groups, titles):
    editor.choice = {"title": "Budget of 200"}
    editor.run("<pirate|teacher>" + "<a|b>" * groups)
    offered = [each["title"] for each in editor.message("window/showMessageRequest")["actions"]]
    assert offered == [*titles, "Budget of 200", "Budget of 1,000", "Cancel"]
    assert "cannot hold back enough" in message(editor)
    assert "passed" in message(editor) and 0 < len(endpoint.requests) <= 200


def test_a_confirmed_run_starts(editor, endpoint):
    editor.choice = {"title": "Send"}
    editor.run("sloth" + "<a|b>" * 10)
    editor.message("window/showMessageRequest")
    endpoint.wait_for_requests(4)
    assert "Stop run" in lenses(editor)


def test_an_unsaved_file_runs(editor):
    editor.run("teacher", uri="untitled:Untitled-1")
    assert "1/1 passed" in message(editor)


def test_what_keeps_a_run_from_starting_is_said(editor, endpoint):
    editor.run("<a|b")
    assert "line 5 has an error" in message(editor)
    endpoint.script = [(401, {"message": "who?"}, {})]
    editor.run("a")
    assert "HTTP 401: who?" in message(editor)


@pytest.mark.parametrize("body", ["a", "<a|b>" * 5])
def test_a_failed_run_starts_with_its_cause(editor, endpoint, body):
    endpoint.respond = lambda _: (400, {"message": "too long"}, {})
    editor.run(body)
    assert editor.message("window/showMessage", type=ERROR)["message"].startswith("HTTP 400: too long")


def test_a_missing_model_is_explained_without_flags(editor, endpoint, user_settings):
    user_settings.write_text(f'base_url = "{endpoint.url}"')
    editor.run("a")
    assert message(editor).endswith(f"set `model:` in the front matter, or `model` in {user_settings}")


def test_requirements_come_from_the_metadata():
    names = {re.match(r"[\w-]+", each)[0] for each in requirements_of("openai")}
    assert names == {"filelock", "genai-prices", "jsonschema", "numpy", "openai", "regex", "tqdm"}


@pytest.fixture
def without_openai(tmp_path, monkeypatch):
    """And pip can reach nothing. The VS Code tests install for real."""
    (tmp_path / "site").mkdir()
    (tmp_path / "site/sitecustomize.py").write_text("import sys\nsys.modules['openai'] = None")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    monkeypatch.delenv("PIP_FIND_LINKS", raising=False)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")


def test_an_installation_is_offered_and_its_failure_explained(without_openai, start_editor, tmp_path):
    storage = tmp_path / "storage"
    editor = start_editor({**FULL, "experimental": {"promptlsStorage": str(storage)}})
    editor.run("teacher")
    assert re.match(
        "A run needs openai. Install numpy", editor.message("window/showMessageRequest")["message"]
    )
    told = [each["params"]["value"]["kind"] for each in editor.unread if each.get("method") == "$/progress"]
    assert told[-1] == "end"  # before the question
    assert "stopped" in message(editor) and not storage.exists()
    editor.choice = {"title": "Install"}
    command(editor, "promptls.run", 4)
    assert editor.message("window/showMessage", type=ERROR)["message"].startswith("No matching distribution")


def test_no_setting_can_name_the_storage(without_openai, start_editor, tmp_path):
    editor = start_editor(initializationOptions={"promptlsStorage": str(tmp_path)})
    editor.run("teacher")
    assert f"{sys.executable} -m pip install" in message(editor)
