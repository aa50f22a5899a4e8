"""What a release gave, every later one gives. New names, flags and fields may stand beside the old."""

import json
from pathlib import Path

import pytest

from tests.released import sending, surface

FIRST, SECOND = (
    json.loads(Path(__file__).with_name(f"version-{number}.json").read_text()) for number in (1, 2)
)
each_release = pytest.mark.parametrize("released", [FIRST, SECOND], ids=["first", "second"])
DOTPROMPT = "dotprompt.prompt"
# Left out, it now follows the file's `guided`. False means what it meant.
NEW_DEFAULTS = {("promptls.run", "guided"): "None"}


@each_release
@pytest.mark.parametrize("name", sorted(FIRST["samples"].keys() - {DOTPROMPT}))
def test_a_file_keeps_its_ids_texts_and_tokens(released, name):
    assert_kept(released["samples"][name], surface.sample_output(surface.SAMPLES / name))


@each_release
def test_a_dotprompt_file_changes_only_where_its_syntax_now_works(released, tmp_path):
    """`input` was ignored, and now declares names. `{{history}}` was sent, and now ends a message."""
    path = tmp_path / DOTPROMPT
    path.write_text((surface.SAMPLES / DOTPROMPT).read_text().replace("\ninput:", "\nignored:"))
    old, new = released["samples"][DOTPROMPT], surface.sample_output(path)
    assert new["rows"][0]["messages"][:2] == [
        {"role": "system", "content": "Be brief. {{> intro}}"},
        {"role": "assistant", "content": "{{messages history}}"},
    ]
    rows = [{field: row[field] for field in row.keys() - {"messages"}} for row in old["rows"]]
    assert_kept({**old, "rows": rows}, new)


@pytest.mark.parametrize("name", SECOND["sent"])
def test_a_file_keeps_its_messages_requests_and_training_rows(name):
    assert_kept(SECOND["sent"][name], sending.sample_output(sending.SAMPLES / name))


@pytest.mark.parametrize("name", SECOND["batches"])
def test_a_batch_keeps_its_names_and_bodies(name):
    """That release guided no batch, though `request()` guided an object's schema."""
    flags = ["--no-guided"] if "response_format" in SECOND["sent"][name]["requests"][0] else []
    assert sending.batch(sending.SAMPLES / name, *flags) == SECOND["batches"][name]


def assert_kept(old, new):
    assert [{field: row[field] for field in old["rows"][0]} for row in new["rows"]] == old["rows"]
    assert {**new, "rows": None} == {**old, "rows": None}


@each_release
def test_public_names_keep_their_parameters(released):
    names = surface.public_names()
    for name, old in released["names"].items():
        wanted = [
            [parameter, kind, NEW_DEFAULTS.get((name, parameter), default)]
            for parameter, kind, default in old
        ]
        assert names[name][: len(old)] == wanted, name
        assert all(default is not None for _, _, default in names[name][len(old) :]), name


@each_release
def test_flags_codes_and_commands_stay(released):
    assert set(released["flags"]) <= set(surface.flags())
    assert set(released["codes"]) <= set(surface.CODES)
    assert set(released["lsp_commands"]) <= set(surface.announced.COMMANDS)
    assert set(released["token_types"]) <= set(surface.announced.TOKEN_TYPES)


def test_a_diagnostic_keeps_its_fields():
    [found, *_] = json.loads(
        surface.printed("check", "--format=json", str(surface.SAMPLES / "values.prompt"))
    )
    assert {"path", "code", "severity", "message", "line", "column", "end_line", "end_column"} <= set(found)
