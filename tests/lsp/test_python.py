"""A project's Python in the editor: a run asks first, and hints never run it."""

import json

import pytest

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
