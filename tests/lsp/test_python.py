"""A project's Python in the editor: a run asks first, and hints never run it."""

import json

import pytest

from tests.lsp.raw_client import at
from tests.lsp.test_running import hints, message, start_editor, terminal  # noqa: F401

HEADER = "---\nchecks:\n- python: checks.py:good\n---\n"


@pytest.fixture(autouse=True)
def mark(tmp_path):
    """It exists once the Python has run."""
    (tmp_path / "checks.py").write_text("from near import good\nopen('ran', 'w').close()")
    (tmp_path / "near.py").write_text("def good(reply, case): return '7' in reply")
    return tmp_path / "ran"


@pytest.mark.parametrize("says_yes", [True, False])
def test_a_run_asks_first(start_editor, endpoint, mark, says_yes):  # noqa: F811
    client = start_editor()
    client.choice = {"title": "Trust and run" if says_yes else "Cancel"}
    client.run("teacher", header=HEADER)
    assert "Run the Python in checks.py?" in client.message("window/showMessageRequest")["message"]
    assert ("1/1 passed" if says_yes else "stopped") in message(client)
    assert mark.exists() == bool(endpoint.requests) == says_yes


def test_hints_go_by_stored_results(start_editor, terminal, user_settings, tmp_path, mark):  # noqa: F811
    user_settings.write_text(f"{user_settings.read_text()}trusted = [{json.dumps(str(tmp_path))}]")
    terminal("run", text=HEADER + "<pirate|teacher>")
    mark.unlink()
    client = start_editor()
    client.open_saved()
    client.message("workspace/inlayHint/refresh")
    assert hints(client)
    (tmp_path / "near.py").write_text("def good(reply, case): return True")
    while hints(client):
        client.message("workspace/inlayHint/refresh")
    assert not mark.exists()


def test_hints_after_a_run_go_by_scores_and_show_settings(start_editor, tmp_path):  # noqa: F811
    (tmp_path / "checks.py").write_text("def grade(reply, case): return 0.75 if '7' in reply else 0.5")
    client = start_editor()
    client.choice = {"title": "Trust and run"}
    header = "---\nscore: {python: checks.py:grade}\nconfig: {temperature: [0, 0.7]}\n---\n"
    client.run("<teacher|pirate>", header=header)
    assert "4/4 passed, mean score 62%" in message(client)
    assert hints(client) == [(2, 24, "ref"), (2, 29, "0? pts"), (4, 8, "ref"), (4, 15, "−25? pts")]
    assert "It scores 62%" in client.about("hover", position=at(2, 27))["contents"]["value"]
    assert "It scores 50%" in client.about("hover", position=at(4, 12))["contents"]["value"]
