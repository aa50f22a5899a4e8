"""The rules of JSON-RPC and of LSP's life cycle, checked with raw frames."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.lsp.raw_client import PATIENCE, RawClient, at, between

HOVER = "textDocument/hover"


@pytest.fixture
def unforked():
    """A new Python, for the tests of how it ends."""
    client = RawClient(["-m", "promptls", "serve"])
    yield client
    client.close()


@pytest.fixture
def faulty(tmp_path):
    with (tmp_path / "log").open("wb") as log:
        client = RawClient([str(Path(__file__).with_name("faulty_server.py"))], log)
    yield client
    client.close()


def hover_at(client, line, character):
    return {"textDocument": {"uri": client.uri}, "position": at(line, character)}


def test_nothing_is_served_before_initialize(raw):
    raw.open("<a|")
    assert raw.error(HOVER, hover_at(raw, 0, 0))["code"] == -32002
    assert raw.error("shutdown")["code"] == -32002
    assert raw.error("initialize", {"capabilities": 3})["code"] == -32602
    raw.start()
    assert raw.codes() == []


def test_a_second_initialize_is_refused_and_keeps_the_open_files(raw):
    raw.start()
    raw.open("<a|")
    assert raw.error("initialize", {"processId": None, "capabilities": {}})["code"] == -32600
    assert raw.codes() == ["unclosed-choice"]


def test_every_malformed_request_is_answered(raw):
    raw.start()
    raw.open("<a|")
    for parameters in (None, [], {}, {"textDocument": {"uri": raw.uri}}, hover_at(raw, -1, 0)):
        assert raw.error(HOVER, parameters)["code"] == -32602
    assert raw.error("workspace/executeCommand", {"command": "other"})["code"] == -32602
    assert raw.error("textDocument/other", {})["code"] == -32601
    for body, code in ((b"{", -32700), (b'"\xff"', -32700), (b"[" * 100_000, -32700), (b"[]", -32600)):
        raw.send_bytes(body)
        assert raw.answer_to(None)["error"]["code"] == code
    raw.send(id="no method")
    assert raw.answer_to("no method")["error"]["code"] == -32600
    raw.notify("textDocument/didChange", {"textDocument": 3})
    raw.notify("$/cancelRequest", {})
    raw.notify("$/unknown", {})
    raw.send(id="never asked", result=None)
    assert raw.codes() == ["unclosed-choice"]


def test_requests_after_shutdown_are_refused_and_exit_gives_0(unforked):
    unforked.start()
    unforked.open("a")
    assert unforked.request("shutdown") is None
    assert unforked.error(HOVER, hover_at(unforked, 0, 0))["code"] == -32600
    unforked.notify("exit")
    assert unforked.process.wait(PATIENCE) == 0


def test_exit_without_shutdown_gives_1(unforked):
    unforked.start()
    unforked.notify("exit")
    assert unforked.process.wait(PATIENCE) == 1


def test_shutdown_during_a_command_answers_both(unforked):
    unforked.start()
    unforked.open("The <dog|cat> is $$add(1,2).\n" * 100_000)
    command = unforked.ask(
        "workspace/executeCommand", {"command": "promptls.expand", "arguments": [unforked.uri, 0]}
    )
    assert unforked.request("shutdown") is None
    assert unforked.answer_to(command)["error"]["code"] == -32800
    unforked.notify("exit")
    assert unforked.process.wait(PATIENCE) == 0


def test_it_exits_when_its_input_closes(unforked):
    unforked.start()
    unforked.open("The <dog|cat>\n" * 100_000)
    unforked.process.stdin.close()
    assert unforked.process.wait(PATIENCE) == 1


def test_it_exits_when_the_client_dies_with_the_pipe_still_open(unforked):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as editor:
        unforked.start(processId=editor.pid)
        unforked.open("<a|")
        assert unforked.codes() == ["unclosed-choice"]
        editor.kill()
    assert unforked.process.wait(PATIENCE) == 1


def test_a_feature_that_prints_and_raises_is_logged_and_answered(tmp_path, faulty):
    faulty.start()
    faulty.open("<a|")
    error = faulty.error(HOVER, hover_at(faulty, 0, 0))
    assert error["code"] == -32603 and "made to fail" in error["message"]
    assert faulty.codes() == ["unclosed-choice"]
    log = (tmp_path / "log").read_text()
    assert "a stray line" in log and "in broken_hover" in log


def test_nothing_is_held_for_finished_messages(faulty):
    faulty.start({"textDocument": {"diagnostic": {}}})
    faulty.open("")
    for _ in range(200):
        faulty.edit(between(0, 0, 0), "a")
        faulty.codes()
    assert faulty.about("definition", position=at(0, 0)) <= 1  # this request itself


def test_an_unopened_file_is_not_read_from_disk(raw, tmp_path):
    (path := tmp_path / "a.prompt").write_text("$$add(1,2) <a|")
    raw.start()
    raw.uri = path.as_uri()
    assert raw.about("hover", position=at(0, 3)) is None
    assert raw.codes() == []


@pytest.mark.parametrize("character", ["\u2028", "\x85", "\f", "\ud83d"])
def test_only_line_ends_end_a_line(raw, character):
    raw.start()
    raw.open(f"a{character}b\n<c|d")
    raw.edit(between(1, 4, 99), f"> $$f{character}(")
    raw.edit(between(1, 5, 99), f" {character} $$nothing(1)")
    [found] = raw.about("diagnostic")["items"]
    assert found["range"] == between(1, 10, 17)
