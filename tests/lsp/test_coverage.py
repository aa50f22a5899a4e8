"""Coverage in the editor, through the histories that a user makes."""

import asyncio

import pytest
from lsprotocol import types

import promptls
from promptls.syntax.text import Edit, Position, Range, apply_edits
from tests.lsp import test_running
from tests.lsp.raw_client import FULL, PATIENCE, at, between
from tests.lsp.test_editors import diagnostics, open_text
from tests.lsp.test_running import actions, all_hints, command, lenses, message, wait_for_labels
from tests.stand_in import by_wording, completion

editor, start_editor, terminal = test_running.editor, test_running.start_editor, test_running.terminal
HEADER = "---\ncases: sums.csv\nexpect: int\nanswer: 7\n---\n"
TEACHER, KIND, RIDDLES = "You are a teacher.\n", "😀 Be kind.\n", "Speak in riddles.\n"
QUESTION = "Sum {{id}} is {{level}}.\n"
PROMPT = HEADER + TEACHER + KIND + RIDDLES + QUESTION
NEEDED, UNNEEDED, HARMFUL = "needed by 8 cases", "unneeded: delete it, or add a case for it", "breaks 4 cases"
CURRENT = NEEDED, UNNEEDED, HARMFUL
TRIM = "Trim the prompt by 2 units"
WITHOUT_NUMPY = (
    "import runpy, sys; sys.modules['numpy'] = None; runpy.run_module('promptls', run_name='__main__')"
)


@pytest.fixture(autouse=True)
def cases(tmp_path):
    rows = [f"{level}{number},{level}" for level in ("easy", "hard") for number in range(4)]
    (tmp_path / "sums.csv").write_text("\n".join(["id,level", *rows, ""]))


def old(*labels):
    return [f"old: {each}" for each in labels]


def labels(client):
    return [each["label"] for each in all_hints(client)]


def cover(editor, text=PROMPT, line=5):
    editor.open(text, editor.path.as_uri())
    command(editor, "promptls.coverage", line)
    return message(editor)


def applied(editor, action, text):
    edits = action["edit"]["changes"][editor.uri]
    lines = text.replace("\r", "").removeprefix("\ufeff").split("\n")

    def position(line, character):
        return Position(line, len(lines[line].encode("utf-16-le")[: 2 * character].decode("utf-16-le")))

    ranges = [Range(*(position(**each["range"][end]) for end in ("start", "end"))) for each in edits]
    return apply_edits(text, [Edit(span, each["newText"]) for span, each in zip(ranges, edits, strict=True)])


def wait_for_action(editor, line, title):
    while title not in (offered := actions(editor, line)):
        editor.message("workspace/inlayHint/refresh")
    return offered[title]


async def test_each_editor_gets_a_warning_and_faded_text(terminal, client, tmp_path):
    terminal("coverage", text=PROMPT)
    uri = (tmp_path / "a.prompt").as_uri()
    for refresh in types.WORKSPACE_CODE_LENS_REFRESH, types.WORKSPACE_INLAY_HINT_REFRESH:
        client.feature(refresh)(lambda _: None)
    open_text(client, PROMPT, uri)
    async with asyncio.timeout(PATIENCE):
        while not (found := await diagnostics(client, uri)):
            await asyncio.sleep(0.1)
    faded, warning = found
    assert (faded.code, faded.range.start.line) == ("unneeded-text", 6)
    assert list(faded.tags) == [types.DiagnosticTag.Unnecessary]
    assert "delete it, or add a case for it" in faded.message
    assert (warning.code, warning.severity) == ("harmful-text", types.DiagnosticSeverity.Warning)
    assert "hard0" in warning.message and "easy0" not in warning.message


def test_the_lens_needs_cases_that_can_fail(editor, tmp_path):
    editor.open(PROMPT, editor.path.as_uri())
    assert lenses(editor)[-2:] == ["Run", "Coverage"]
    for number, text in enumerate([PROMPT.replace("expect: int\nanswer: 7\n", ""), TEACHER]):
        editor.open(text, (tmp_path / f"{number}.prompt").as_uri())
        assert lenses(editor)[-1] == "Run"
    command(editor, "promptls.coverage", 0)
    assert "checks" in message(editor)


def test_a_run_marks_each_line_and_offers_what_was_tested(start_editor, endpoint):
    editor = start_editor(command=("-c", WITHOUT_NUMPY, "serve"))
    assert "1 needed, 1 harmful, 1 unneeded" in cover(editor)
    assert labels(editor) == list(CURRENT)
    hover = editor.about("hover", position=at(5, 3))["contents"]["value"]
    assert hover.startswith("On `stand-in`: needed by") and "easy3" in hover
    assert applied(editor, actions(editor, 7)["Delete this harmful text"], PROMPT) == PROMPT.replace(
        RIDDLES, ""
    )
    assert not any(title.startswith("Delete") for title in actions(editor, 5))
    assert applied(editor, actions(editor, 5)[TRIM], PROMPT) == HEADER + TEACHER + QUESTION
    trimmed = {text for text in endpoint.texts if text.startswith(TEACHER + "Sum")}
    assert len(trimmed) == 8
    assert lenses(editor)[-1] == "Open coverage"
    assert command(editor, "promptls.openCoverage", 5)["uri"].endswith("/a.coverage.html")
    sent = len(endpoint.requests)
    command(editor, "promptls.coverage", 5)
    assert "1 harmful" in message(editor) and len(endpoint.requests) == sent


def test_an_edit_makes_the_findings_old_until_it_is_undone(editor, start_editor):
    cover(editor)
    editor.edit(between(6, 11, 11), " Always.")
    editor.edit(between(5, 0, 0), "Hello.\n")
    assert labels(editor) == old(NEEDED, HARMFUL)
    offered = actions(editor, 8)
    assert "old" in offered["Trim the prompt"]["disabled"]["reason"] and TRIM not in offered
    assert not offered["Delete this harmful text (by an old run)"].get("isPreferred")
    reloaded = start_editor()
    reloaded.open(PROMPT.replace("Be kind", "Be kind to all"), editor.uri)
    wait_for_labels(reloaded, *old(NEEDED, HARMFUL))
    assert "old" in reloaded.about("diagnostic")["items"][0]["message"]
    reloaded.edit(between(6, 10, 17), "")
    wait_for_labels(reloaded, *CURRENT)
    assert "edit" in actions(reloaded, 5)[TRIM]


def test_new_cases_make_the_findings_old(editor, tmp_path):
    cover(editor)
    with (tmp_path / "sums.csv").open("a") as table:
        table.write("new,easy\n")
    wait_for_labels(editor, *old(*CURRENT))


def test_a_trim_keeps_a_comment_that_came_after_the_run(editor):
    cover(editor)
    editor.edit(between(5, 0, 0), "%% Keep me.\n")
    text = PROMPT.replace(TEACHER, "%% Keep me.\n" + TEACHER)
    trim = wait_for_action(editor, 6, TRIM)
    assert applied(editor, trim, text) == HEADER + "%% Keep me.\n" + TEACHER + QUESTION


def test_a_trim_keeps_the_mark_and_the_line_ends(editor):
    text = "\ufeff" + PROMPT.replace("\n", "\r\n")
    cover(editor, text)
    expected = "\ufeff" + (HEADER + TEACHER + QUESTION).replace("\n", "\r\n")
    assert applied(editor, actions(editor, 5)[TRIM], text) == expected


def test_a_run_without_a_trim_offers_none(editor, terminal, tmp_path):
    terminal("coverage", text=PROMPT)
    editor.open_saved()
    wait_for_labels(editor, *CURRENT)
    assert "No trimmed prompt was tested" in actions(editor, 5)["Trim the prompt"]["disabled"]["reason"]
    (tmp_path / "a.results.jsonl").unlink()
    wait_for_labels(editor)
    assert editor.codes() == []


def test_a_trim_that_was_tested_on_some_cases_is_not_offered(editor, terminal):
    assert RIDDLES not in terminal("coverage", "--trim", "--cases", "7", text=PROMPT)
    editor.open_saved()
    assert "on every case" in wait_for_action(editor, 5, "Trim the prompt")["disabled"]["reason"]
    assert "Only a sample" in editor.about("hover", position=at(6, 4))["contents"]["value"]


def test_a_trim_for_one_of_several_models_is_what_the_terminal_printed(editor, terminal):
    text = PROMPT.replace("expect", "model: [one, two]\nexpect")
    printed = terminal("coverage", "--trim", "--model", "two", text=text)
    editor.open_saved()
    assert applied(editor, wait_for_action(editor, 6, TRIM), text) == printed


def test_a_matrix_is_covered_in_its_best_wording(editor):
    text = PROMPT.replace("teacher", "<pirate|teacher>").replace(RIDDLES, "")
    assert "Run the file first" in cover(editor, text)
    command(editor, "promptls.run", 5)
    message(editor)
    command(editor, "promptls.coverage", 5)
    assert "1 needed, 1 unneeded" in message(editor)
    assert labels(editor) == ["ref", "+100 pts", NEEDED, UNNEEDED]
    trim = actions(editor, 5)["Trim the prompt by 1 unit, and pin the wording that was tested"]
    assert applied(editor, trim, text) == HEADER + TEACHER + QUESTION


def test_each_prompt_of_a_file_keeps_its_own_findings(editor):
    cover(editor, PROMPT + "===\n" + KIND + TEACHER + QUESTION)
    command(editor, "promptls.coverage", 10)
    message(editor)
    assert labels(editor) == [*CURRENT, UNNEEDED, NEEDED]
    editor.edit(between(10, 0, 0), "Hello.\n")
    wait_for_labels(editor, *CURRENT, *old(UNNEEDED, NEEDED))
    assert [each for each in lenses(editor) if "Open" in each] == [
        "Open coverage",
        "Open coverage (out of date)",
    ]


def test_twins_name_each_other_and_neither_is_deleted(editor):
    text = HEADER + TEACHER + KIND + "Act as a teacher.\n" + QUESTION
    cover(editor, text)
    assert "Act as a teacher." in editor.about("hover", position=at(5, 3))["contents"]["value"]
    assert not any(title.startswith("Delete") for line in (5, 7) for title in actions(editor, line))
    [trim] = (action for title, action in actions(editor, 5).items() if title.startswith("Trim"))
    assert "teacher" in applied(editor, trim, text)


def test_a_fragment_shows_its_findings_without_its_includer(editor, start_editor, tmp_path):
    (fragment := tmp_path / "_tone.prompt").write_text(KIND + RIDDLES)
    editor.path.write_text(text := HEADER + TEACHER + "{{> tone}}\n" + QUESTION)
    cover(editor, text)
    assert labels(editor) == [NEEDED, "1 unneeded, 1 harmful"]
    assert "In _tone.prompt, line 2 breaks 4 cases" in editor.about("diagnostic")["items"][0]["message"]
    other = start_editor(rootUri=tmp_path.as_uri())
    other.open(KIND + RIDDLES, fragment.as_uri())
    shown = "unneeded in a.prompt: delete it, or add a case for it", "breaks 4 cases in a.prompt"
    wait_for_labels(other, *shown)
    assert applied(other, actions(other, 1)["Delete this harmful text"], KIND + RIDDLES) == KIND
    editor.path.write_text(text.replace("a teacher", "a good teacher"))
    wait_for_labels(other, *old(*shown))


def test_findings_follow_their_prompt_when_another_comes_above_it(editor):
    cover(editor)
    editor.edit(between(5, 0, 0), "Hello {{id}}.\n===\n")
    wait_for_labels(editor, *CURRENT)
    assert [each["position"]["line"] for each in all_hints(editor)] == [7, 8, 9]
    assert f"{TRIM}, and drop the other prompts" in actions(editor, 7)


def test_findings_move_only_with_their_results(editor, tmp_path):
    cover(editor)
    editor.notify("textDocument/didClose", {"textDocument": {"uri": editor.uri}})
    editor.open(PROMPT, (tmp_path / "b.prompt").as_uri())
    assert labels(editor) == []
    (tmp_path / "a.results.jsonl").rename(tmp_path / "b.results.jsonl")
    wait_for_labels(editor, *CURRENT)


def test_a_stopped_run_keeps_its_replies(editor, endpoint):
    endpoint.respond = lambda text: by_wording(text) if RIDDLES in text else "hang"
    editor.open(PROMPT, editor.path.as_uri())
    command(editor, "promptls.coverage", 5)
    begun = editor.wait_for(lambda each: each.get("params", {}).get("value", {}).get("cancellable"))["params"]
    assert begun["value"]["title"] == "Measuring coverage"
    endpoint.wait_for_requests(9)
    assert lenses(editor)[-1] == "Stop run"
    editor.notify("window/workDoneProgress/cancel", {"token": begun["token"]})
    assert "stopped" in message(editor) and lenses(editor)[-1] == "Coverage"
    endpoint.respond = by_wording
    command(editor, "promptls.coverage", 5)
    assert "1 harmful" in message(editor) and labels(editor) == list(CURRENT)
    assert sum(text.startswith(TEACHER + KIND + RIDDLES) for text in endpoint.texts) == 8


def test_a_failure_names_its_cause(editor, endpoint):
    endpoint.respond = lambda _: (400, {"message": "no such model"}, {})
    assert "no such model" in cover(editor)


def test_a_large_run_waits_for_a_yes(editor, endpoint):
    editor.open(
        HEADER + "".join(f"Rule {number}.\n" for number in range(300)) + QUESTION, editor.path.as_uri()
    )
    command(editor, "promptls.coverage", 5)
    asked = editor.message("window/showMessageRequest")
    assert "requests to stand-in" in asked["message"] and asked["actions"][0] == {"title": "Send"}
    assert "stopped" in message(editor) and not endpoint.requests


def test_python_runs_only_after_a_yes_and_never_on_opening(start_editor, endpoint, tmp_path):
    touching = "import pathlib\npathlib.Path(__file__).with_name('ran').touch()\n"
    (tmp_path / "c.py").write_text(touching + "def right(reply, case): return '7' in reply\n")
    text = PROMPT.replace("expect: int\nanswer: 7", "checks:\n  - python: c.py:right")
    editor, ran = start_editor(), tmp_path / "ran"
    assert "stopped" in cover(editor, text) and not ran.exists() and not endpoint.requests
    editor.choice = {"title": "Trust and run"}
    command(editor, "promptls.coverage", 5)
    assert "1 harmful" in message(editor)
    ran.unlink()
    reloaded = start_editor()
    reloaded.open(text, editor.uri)
    wait_for_labels(reloaded, *CURRENT)
    assert not ran.exists()


def test_undecided_lines_can_be_made_optional(editor, endpoint):
    endpoint.respond = lambda text: completion("7") if KIND in text else (400, {"message": "refused"}, {})
    text = HEADER + TEACHER + KIND + QUESTION
    cover(editor, text)
    action = wait_for_action(editor, 5, "Make the undecided lines optional")
    variants = promptls.expand(applied(editor, action, text).replace(HEADER, "").replace(QUESTION, "End"))
    assert {TEACHER + KIND + "End", TEACHER + "End"} <= set(variants)


def test_the_message_opens_the_page(start_editor):
    editor = start_editor({**FULL, "window": {**FULL["window"], "showMessage": {}}})
    editor.choice = {"title": "Open coverage"}
    editor.open(PROMPT, editor.path.as_uri())
    command(editor, "promptls.coverage", 5)
    assert editor.message("window/showDocument")["uri"].endswith("/a.coverage.html")
