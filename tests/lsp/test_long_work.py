"""A long analysis holds nothing up. The order of the answers shows it, so no test is timed."""

import pytest

from tests.lsp.raw_client import at, between

LINES = 100_000
LONG = "The <dog|cat> is $$add(1,2).\n" * LINES


@pytest.fixture
def busy(raw):
    raw.start()
    raw.open(LONG + "<a|")
    raw.document = {"textDocument": {"uri": raw.uri}}
    return raw


def test_hover_and_completion_are_answered_first(busy):
    diagnostics = busy.ask("textDocument/diagnostic", busy.document)
    assert "return_value" in busy.about("hover", position=at(LINES - 1, 20))["contents"]["value"]
    busy.edit(between(LINES - 9, 0, 0), "$$ad ")
    items = busy.about("completion", position=at(LINES - 9, 4))["items"]
    assert "add" in [each["label"] for each in items]
    assert diagnostics not in busy.answered


def test_another_file_is_answered_first(busy):
    diagnostics = busy.ask("textDocument/diagnostic", busy.document)
    busy.open("[a", "untitled:b.prompt")
    assert busy.codes() == ["unclosed-optional"]
    assert diagnostics not in busy.answered


def test_a_request_can_be_cancelled(busy):
    asked = busy.ask("textDocument/semanticTokens/full", busy.document)
    busy.notify("$/cancelRequest", {"id": asked})
    assert busy.answer_to(asked)["error"]["code"] == -32800


def test_an_edit_drops_stale_work_and_diagnostics_are_of_the_new_text(busy):
    symbols = busy.ask("textDocument/documentSymbol", busy.document)
    diagnostics = busy.ask("textDocument/diagnostic", busy.document)
    busy.edit({"start": at(1, 0), "end": at(LINES, 0)}, "")
    assert busy.answer_to(symbols)["error"]["code"] == -32801
    [found] = busy.answer_to(diagnostics)["result"]["items"]
    assert found["range"] == between(1, 0, 1)


def test_only_the_last_of_a_burst_of_edits_is_pushed(raw):
    raw.start({})
    raw.open(LONG)
    raw.edit(between(0, 0, 0), "a")
    raw.edit({"start": at(0, 0), "end": at(LINES, 0)}, "<a|")
    assert raw.message("textDocument/publishDiagnostics")["version"] == 2
