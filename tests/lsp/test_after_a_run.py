"""What the editor says after a run: its message and buttons, and a page that is out of date."""

from promptls.analysis.file import Analysis
from promptls.lsp.features.pinning import pin_action
from promptls.lsp.findings import Best
from tests.lsp import test_running
from tests.lsp.raw_client import FULL, between
from tests.lsp.test_running import HEADER, command, lenses, message

editor, start_editor, terminal = test_running.editor, test_running.start_editor, test_running.terminal
WITH_BUTTONS = {**FULL, "window": {**FULL["window"], "showMessage": {}}}


def test_the_message_after_a_run_pins_the_winner_and_opens_the_report(start_editor):
    editor = start_editor(WITH_BUTTONS)
    editor.choice = {"title": "Pin"}
    editor.run("<pirate|teacher>")
    asked = editor.message("window/showMessageRequest")
    assert "“teacher” on stand-in comes first" in asked["message"]
    assert [each["title"] for each in asked["actions"]] == ["Open report", "Pin"]
    [edit] = editor.message("workspace/applyEdit")["edit"]["changes"][editor.uri]
    assert edit["newText"] == HEADER + "teacher\n"
    editor.choice = {"title": "Open report"}
    command(editor, "promptls.run", 4)
    assert editor.message("window/showDocument")["uri"].endswith("/a.report.html")


def test_no_button_pins_a_wording_that_passes_nothing(start_editor):
    editor = start_editor(WITH_BUTTONS)
    editor.run("<pirate|cook>")
    asked = editor.message("window/showMessageRequest")
    assert "No winner" in asked["message"] and asked["actions"] == [{"title": "Open report"}]


def test_the_page_names_a_model_that_failed(editor, endpoint, tmp_path):
    answer, failure = endpoint.respond, (400, {"message": "no such model"}, {})
    endpoint.respond = lambda text: failure if endpoint.requests[-1]["model"] == "two" else answer(text)
    editor.run("teacher", line=5, header=HEADER.replace("expect", "model: [one, two]\nexpect"))
    assert "no such model" in message(editor) and "two failed" in (tmp_path / "a.report.html").read_text()


def test_a_doubtful_wording_is_not_offered_as_the_best():
    best = Best("stand-in", 0, 1, {}, "The search was stopped.")
    assert pin_action(Analysis(HEADER + "<a|b>"), best).title.startswith("No winner yet")


def wait_for_lens(client, title):
    while lenses(client)[-1] != title:
        client.message("workspace/codeLens/refresh")


def test_a_page_is_outgrown_until_the_edit_is_undone(editor, terminal):
    terminal("run", text=HEADER + "<pirate|teacher>")
    editor.open_saved()
    editor.edit(between(2, 8, 9), "8")
    wait_for_lens(editor, "Open report (out of date)")
    command(editor, "promptls.openReport", 4)
    assert editor.message("window/showDocument")["uri"].endswith("a.report.html#outgrown")
    editor.edit(between(2, 8, 9), "7  # as it was")
    wait_for_lens(editor, "Open report")
