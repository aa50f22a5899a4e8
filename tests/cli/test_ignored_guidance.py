"""A report says "guided" only if no reply shows that the server ignored the guidance."""

import json

import pytest

from tests.stand_in import completion

TOOLS = 'functions: {f: "() -> integer", g: "() -> integer"}\nexpect: call'
CALL = completion(None, "tool_calls", tool_calls=[{"function": {"name": "f", "arguments": "{}"}}])


@pytest.mark.parametrize(
    ("header", "reply", "ignored"),
    [
        ("expect: int", completion('{"answer": 7}'), 0),
        ("expect: int", completion("7"), 1),
        ("expect: int", completion('{"answer": "seven"}'), 1),
        ("expect: int", completion('{"answ', "length"), 0),
        ("expect: {one_of: [a, b]}", completion('{"answer": "c"}'), 1),
        ("expect: json", completion("Here it is: {}"), 1),
        (TOOLS, CALL, 0),
        (TOOLS, completion("##f()"), 1),
        (TOOLS + "\nconfig: {tool_choice: auto}", completion("No."), 0),
        (TOOLS + "\nconfig: {tool_choice: g}", CALL, 1),
    ],
)
def test_run_and_report_count_alike(cli, sums, endpoint, header, reply, ignored):
    sums("Go.", f"{header}\nguided: true")
    endpoint.script = [reply]
    for command in "run", "report":
        report = json.loads(cli(f"{command} a.prompt --format json")[1])
        assert (report["ignored_guidance"], report["guided"]) == (ignored, not ignored)
        assert report["model"] == ("stand-in" if ignored else "stand-in, guided")
    assert ("ignored the guidance in 1 of 1 replies" in cli("report a.prompt")[1]) == bool(ignored)


def test_pin_still_writes_the_request_that_was_measured(cli, sums, endpoint):
    sums("You are a teacher.")
    assert "guided" not in cli("run a.prompt --guided")[1].replace("`guided: true`", "")
    assert "guided: true" in cli("pin a.prompt")[1]


def test_a_batchs_replies_count_too(cli, sums, write):
    sums("Go.", "model: stand-in\nexpect: int\nguided: true")
    name = json.loads(cli("expand a.prompt --format openai-batch")[1])["custom_id"]
    write("out.jsonl", json.dumps({"custom_id": name, "response": {"body": completion("7")}}))
    assert json.loads(cli("report a.prompt out.jsonl --format json")[1])["ignored_guidance"] == 1
