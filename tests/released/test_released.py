"""What a release gave, every later one gives. New names, flags and fields may stand beside the old."""

import json
from pathlib import Path

import pytest

from tests.released import surface

RELEASED = json.loads(Path(__file__).with_name("version-1.json").read_text())


@pytest.mark.parametrize("name", RELEASED["samples"])
def test_a_file_keeps_its_ids_texts_and_tokens(name, tmp_path):
    path = surface.SAMPLES / name
    if name == "dotprompt.prompt":  # a correction: its `input` was ignored, and now declares `name`
        text, path = path.read_text().replace("\ninput:", "\nignored:"), tmp_path / name
        path.write_text(text)
    old, new = RELEASED["samples"][name], surface.sample_output(path)
    assert [{field: row[field] for field in old["rows"][0]} for row in new["rows"]] == old["rows"]
    assert {**new, "rows": None} == {**old, "rows": None}


def test_public_names_keep_their_parameters():
    names = surface.public_names()
    for name, old in RELEASED["names"].items():
        assert names[name][: len(old)] == old, name
        assert all(default is not None for _, _, default in names[name][len(old) :]), name


def test_flags_codes_and_commands_stay():
    assert set(RELEASED["flags"]) <= set(surface.flags())
    assert set(RELEASED["codes"]) <= set(surface.CODES)
    assert set(RELEASED["lsp_commands"]) <= set(surface.announced.COMMANDS)
    assert set(RELEASED["token_types"]) <= set(surface.announced.TOKEN_TYPES)


def test_a_diagnostic_keeps_its_fields():
    [found, *_] = json.loads(
        surface.printed("check", "--format=json", str(surface.SAMPLES / "values.prompt"))
    )
    assert {"path", "code", "severity", "message", "line", "column", "end_line", "end_column"} <= set(found)
