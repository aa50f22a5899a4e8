"""The language's definition as data: tests/cases/."""

import json
from pathlib import Path

import pytest

import promptls


def cases(name, named_by="source"):
    lines = (Path(__file__).parent / "cases" / f"{name}.jsonl").read_text(encoding="utf-8").split("\n")
    rows = [json.loads(line) for line in lines if line]
    return pytest.mark.parametrize("case", rows, ids=[ascii(row[named_by][:50]) for row in rows])


@cases("expand")
def test_expand(case):
    assert promptls.expand(case["source"]) == case["variants"]
    assert [variant.text for variant in promptls.variants(case["source"])] == case["variants"]


@cases("diagnostics")
def test_diagnostics(case):
    found = promptls.check(case["source"])
    assert [each.code for each in found] == [each["code"] for each in case["diagnostics"]]
    for diagnostic, expected in zip(found, case["diagnostics"], strict=True):
        if "line" in expected:
            assert diagnostic.line == expected["line"]


@cases("templates", named_by="about")
def test_templates(case, project):
    analysis = project(case["files"]).analysis
    assert [each.code for each in analysis.errors()] == case.get("codes", [])
    if "messages" in case:
        assert [variant.messages for variant in analysis.variants()] == case["messages"]


@cases("tokens")
def test_tokens(case):
    # As JSON, because 1 == 1.0 == True in Python.
    assert json.dumps(promptls.tokenize(case["source"])) == json.dumps(case["tokens"])


@cases("calls")
def test_calls(case):
    [token] = promptls.tokenize(case["source"])
    assert type(token.value) is type(case["value"])
    assert token.value == (
        pytest.approx(case["value"], rel=1e-12) if token.category == "float" else case["value"]
    )
    assert token[1:] == (case["category"], "return_value", "none")
