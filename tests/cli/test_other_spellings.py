"""Runs where providers, CI tools, systems and earlier releases differ from us."""

import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.stand_in import completion

STORED = Path(__file__).parents[1] / "stored/version-2"


@pytest.mark.parametrize("name", ["schemas", "any-json"])
def test_replies_to_an_earlier_spelling_are_shown_but_pass_no_gate(cli, name):
    shutil.copytree(STORED, ".", dirs_exist_ok=True)
    code, output, _ = cli(f"report {name}.prompt")
    assert code == 0 and "1/2 passed" in output and "an earlier spelling" in output
    assert cli(f"report {name}.prompt --fail-under 0.5")[0] == 2
    assert "teacher." in cli(f"pin {name}.prompt")[1]


@pytest.mark.parametrize(("name", "flags"), [("schemas", ""), ("any-json", "--guided")])
def test_todays_spelling_has_another_name(cli, endpoint, name, flags):
    shutil.copytree(STORED, ".", dirs_exist_ok=True)
    assert cli(f"run {name}.prompt {flags}")[0] == 0
    rows = map(json.loads, Path(f"{name}.results.jsonl").read_text().splitlines())
    assert len({row["request"].split("-")[3] for row in rows if row["kind"] == "reply"}) == 2
    assert "an earlier spelling" not in cli(f"report {name}.prompt")[1]


@pytest.mark.parametrize(
    ("right", "made", "outcome"),
    [
        ("f()", {"note": None}, "passed"),
        ("f(note=null)", {}, "passed"),
        ("f()", {"limit": None}, "passed"),
        ("f(limit=9)", {"limit": None}, "wrong"),
        ("f(note='a')", {"note": None}, "wrong"),
        ("f()", {"city": None}, "wrong"),
        ("f(extra={})", {"extra": {"key": None}}, "wrong"),
    ],
)
def test_null_equals_the_absence_of_an_optional_nullable_argument(sums, endpoint, cli, right, made, outcome):
    properties = {
        "note": {"type": ["string", "null"]},
        "limit": {"type": "integer", "nullable": True, "default": 9},
        "city": {"type": "string"},
        "extra": {"type": "object"},
    }
    tools = json.dumps({"f": {"parameters": {"properties": properties}}})
    sums("Go", f'functions: {tools}\nexpect: call\nanswer: "##{right}"')
    endpoint.respond = lambda _: completion(json.dumps({"name": "f", "arguments": made}))
    assert json.loads(cli("run a.prompt --format json")[1])["outcomes"] == {outcome: 1}


@pytest.mark.parametrize(
    ("models", "names"), [("a", ["variant 1"]), ("[a, b]", ["variant 1, a", "variant 1, b"])]
)
def test_junit_tells_models_apart_only_if_there_are_several(cli, sums, endpoint, models, names):
    sums("Hi", f"model: {models}\nexpect: int\nanswer: 7")
    root = ElementTree.fromstring(cli("run a.prompt --format junit")[1])
    assert [test.get("name") for test in root.iter("testcase")] == names


def test_a_pending_file_that_cannot_be_removed_is_emptied(cli, sums, endpoint, monkeypatch):
    unlink = Path.unlink

    def as_on_windows(path, missing_ok=False):
        if path.suffix == ".pending":
            raise PermissionError(13, "The file is being used by another process")
        unlink(path, missing_ok)

    monkeypatch.setattr(Path, "unlink", as_on_windows)
    assert cli("run a.prompt")[0] == 0 and Path("a.results.jsonl.pending").read_bytes() == b""
    Path("a.results.jsonl").unlink()
    assert cli("run a.prompt")[0] == 0 and len(endpoint.requests) == 8
