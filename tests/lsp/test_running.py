import json
import subprocess

import pytest

from tests.lsp.raw_client import RawClient, at, between

HEADER = "---\nexpect: int\nanswer: 7\n---\n"


@pytest.fixture
def editor(endpoint, tmp_path):
    client = RawClient(log=subprocess.DEVNULL)
    client.start()

    def run(body, line=4, uri=None):
        client.open(HEADER + body, uri or (tmp_path / "a.prompt").as_uri())
        command(client, "promptls.run", line)

    client.run = run
    yield client
    client.close()


def command(client, name, line):
    client.request("workspace/executeCommand", {"command": name, "arguments": [client.uri, line]})


def message(client):
    return client.message("window/showMessage")["message"]


def hints(client):
    found = client.about("inlayHint", range={"start": at(0, 0), "end": at(99, 0)})
    return [(each["position"]["line"], each["position"]["character"], each["label"]) for each in found]


def last_lens(client):
    return client.about("codeLens")[-1]["command"]["title"]


def test_rates_show_until_the_prompt_changes(editor, endpoint, tmp_path):
    editor.run("<a|b>\n===\n😀 <teacher|pirate>[!]", line=6)
    assert "2/4 passed" in message(editor) and len(endpoint.requests) == 4
    assert (tmp_path / "a.2.report.html").exists()
    progress = [each["params"]["value"] for each in editor.unread if each.get("method") == "$/progress"]
    assert any(each.get("cancellable") for each in progress) and "4/4" in json.dumps(progress)
    editor.message("workspace/inlayHint/refresh")
    rates = [(11, "100% (2/2)"), (18, "0% (0/2)"), (21, "50% (1/2)"), (22, "without: 50% (1/2)")]
    assert hints(editor) == [(6, *each) for each in rates]
    editor.edit(between(4, 0, 0), "Another line\n")
    assert hints(editor) == [(7, *each) for each in rates]
    editor.edit(between(2, 8, 9), "8")
    assert hints(editor) == []
    editor.edit(between(2, 8, 9), "7")
    assert len(hints(editor)) == 4
    editor.edit(between(7, 0, 0), "Now ")
    assert hints(editor) == []


@pytest.mark.parametrize("way", ["lens", "progress"])
def test_a_run_can_be_stopped_and_finished_later(editor, endpoint, user_settings, way):
    user_settings.write_text(user_settings.read_text() + "concurrency = 1")
    endpoint.script = [None, "hang"]
    editor.run("<teacher|pirate>")
    token = editor.message("window/workDoneProgress/create")["token"]
    endpoint.wait_for_requests(2)
    assert last_lens(editor) == "Stop run" and editor.codes() == []
    if way == "lens":
        command(editor, "promptls.stopRun", 4)
    else:
        editor.notify("window/workDoneProgress/cancel", {"token": token})
    assert "stopped" in message(editor) and last_lens(editor) == "Run"
    command(editor, "promptls.run", 4)
    assert "1/2 passed" in message(editor) and endpoint.texts == ["teacher", "pirate", "pirate"]


def test_a_large_run_asks_first(editor, endpoint):
    editor.run("<a|b>" * 10)
    assert "Send 1,024 requests" in editor.message("window/showMessageRequest")["message"]
    assert "stopped" in message(editor) and not endpoint.requests


def test_a_confirmed_run_starts(editor, endpoint):
    editor.choice = {"title": "Send"}
    editor.run("sloth" + "<a|b>" * 10)
    editor.message("window/showMessageRequest")
    endpoint.wait_for_requests(4)
    assert last_lens(editor) == "Stop run"


def test_an_unsaved_file_runs(editor):
    editor.run("teacher", uri="untitled:Untitled-1")
    assert "1/1 passed" in message(editor)


def test_what_keeps_a_run_from_starting_is_said(editor, endpoint):
    editor.run("<a|b")
    assert "line 5 has an error" in message(editor)
    endpoint.script = [(401, {"message": "who?"}, {})]
    editor.run("a")
    assert "HTTP 401: who?" in message(editor)
