"""What a run sends, stores and reports when nothing goes wrong."""

import json
import re
import sys
import threading
from pathlib import Path

import pytest

from tests.stand_in import PATIENCE, completion
from tests.stored_rows import stored_rows

pytestmark = pytest.mark.usefixtures("endpoint", "sums")


def test_a_nested_alternative_counts_only_where_it_is_reached(cli, sums):
    sums("<a <teacher|cook>|nobody>\n===\nteacher")
    tables = json.loads(cli("run a.prompt --format json")[1])["tables"]
    assert [[(row["label"], row["passed"], row["total"]) for row in each["rows"]] for each in tables] == [
        [("Line 5: <a <teacher|cook>|nobody>", 1, 3), ("Line 7: teacher", 1, 1)],
        [("a <teacher|cook>", 1, 2), ("nobody", 0, 1)],
        [("teacher", 1, 1), ("cook", 0, 1)],
    ]


def test_only_what_changed_is_sent_again(cli, sums, endpoint):
    def sent(flags=""):
        endpoint.requests.clear()
        assert cli(f"run a.prompt {flags}")[0] == 0
        return len(endpoint.requests)

    assert [sent(), sent(), sent("--model other"), sent(), sent("--repeat 2")] == [4, 0, 4, 0, 4]
    assert sent(f"--base-url {endpoint.url}/beta") == 4
    sums("You are a <cook|teacher|pirate>. Add 3 and 4.[ Please.]")
    assert sent() == 2
    sums("You are a <teacher|pirate>. Add 4 and 3.[ Please.]")
    assert sent() == 4
    sums(header="expect: int\nconfig: {temperature: 1}")
    assert sent() == 4
    sums(header="expect: float\nanswer: 8")
    assert sent() == 0
    assert re.search("pirate +100%", cli("run a.prompt")[1])


def test_a_sample_can_be_finished_and_enlarged(cli, sums, endpoint):
    sums("<a|b>" * 600)
    assert "limit of 100,000 requests" in cli("run a.prompt --yes")[2]
    assert [cli(f"run a.prompt --sample {size}")[0] for size in (3, 3, 5)] == [0, 0, 0]
    assert len(set(endpoint.texts)) == len(endpoint.texts) == 5
    assert "0/5 passed" in cli("report a.prompt")[1]


def test_config_is_sent_and_each_repeat_has_its_own_seed(cli, sums, endpoint):
    sums("teacher", "config: {temperature: 0.5, max_tokens: 9, seed: 4}")
    assert "Every repeat gave the same reply" in cli("run a.prompt --repeat 2")[1]
    sent = {(each["temperature"], each["max_tokens"], each["seed"]) for each in endpoint.requests}
    assert sent == {(0.5, 9, 4), (0.5, 9, 5)}


def test_truncated_empty_and_refused_replies_are_recorded_as_that(cli, sums, endpoint):
    sums("<a|b|c|d|e|f>")
    endpoint.script = [
        *(completion("7", "length"), completion(None), completion(None, refusal="No.")),
        *(completion("7", "content_filter"), (400, {"code": "content_filter"}, {}), completion("Hm.")),
    ]
    code, output, _ = cli("run a.prompt --concurrency 1")
    assert [each["status"] for each in stored_rows()] == [
        "truncated",
        "empty",
        "refused",
        "refused",
        "refused",
        "ok",
    ]
    assert code == 0 and "0/6 passed" in output and "3 refused, 1 truncated, 1 empty, 1 no answer" in output
    assert "0 to send" in cli("run a.prompt")[2]


@pytest.mark.parametrize(
    ("header", "reply", "flags", "outcome"),
    [
        ("expect: float\nanswer: $$division(1,3)", "0.3333333", "", "passed"),
        ("expect: float\nanswer: $$division(1,3)", "0.333", "", "wrong"),
        ("expect: float\nanswer: $$division(1,3)", "0.333", "--tolerance 0.01", "passed"),
        ("expect: float\nanswer: 1e-9", "5e-9", "", "wrong"),
        ("expect: int\nanswer: 100000000", "100000001", "", "wrong"),
        ("expect: float\nanswer: 10000000", "10000005", "", "wrong"),
        ("expect: bool\nanswer: false", "No.", "", "passed"),
        ("expect: list[int]\nanswer: [1, 2]", "[2, 1]", "", "wrong"),
        ("expect: list[str]\nanswer: [a, b]", "1. A\n2. B", "", "passed"),
        ("expect: json\nanswer: {a: 1, b: [0.5]}", '{"b": [0.50000001], "a": 1.0}', "", "passed"),
        ("expect: json\nanswer: {a: 1}", '{"a": true}', "", "wrong"),
        ("answer: Paris", "<think>Rome?</think> **paris**.", "", "passed"),
        ("answer: Paris", "Not Paris", "", "wrong"),
        ("expect: int", "5", "", "passed"),
        ("expect: int", "5 or 6", "", "no answer"),
    ],
)
def test_scoring(cli, sums, endpoint, header, reply, flags, outcome):
    sums("Well?", header)
    endpoint.script = [completion(reply)]
    assert json.loads(cli(f"run a.prompt --format json {flags}")[1])["outcomes"] == {outcome: 1}


def test_fail_under(cli, sums):
    codes = [cli(f"run a.prompt --fail-under {each}")[0] for each in ("0.5", "50%", "0.51", "51", "1", "101")]
    assert codes == [0, 0, 1, 1, 1, 2]
    sums(header="model: m")
    assert "needs `expect` or `answer`" in cli("run a.prompt --fail-under 0.5")[2]


def test_concurrency_is_used_and_bounded(cli, sums, endpoint):
    sums("<a|b|c><d|e|f>")
    together, room = threading.Barrier(3), threading.Semaphore(3)

    def respond(_):
        assert room.acquire(blocking=False)
        together.wait(PATIENCE)
        room.release()
        return completion("7")

    endpoint.respond = respond
    assert "9/9 passed" in cli("run a.prompt --concurrency 3 --retries 0")[1]


def test_a_large_run_needs_a_yes(cli, endpoint, monkeypatch):
    assert "1,004 requests are more than 1,000: pass --yes" in cli("run a.prompt --repeat 251")[2]
    monkeypatch.setattr("promptls.cli.sending.MAX_UNCONFIRMED", 3)
    assert cli("run a.prompt", "n\n", is_terminal=True)[0] == 2
    assert not endpoint.requests
    assert cli("run a.prompt", "y\n", is_terminal=True)[0] == cli("run a.prompt --repeat 2 --yes")[0] == 0
    assert len(endpoint.requests) == 8


@pytest.mark.parametrize(
    ("body", "header", "code", "message"),
    [
        ("<a|b", "expect: int", 1, "unclosed-choice"),
        ("%% nothing", "expect: int", 2, "no prompt to run"),
        (
            "{{x}}",
            "vars: {x: [2, 3]}\nexpect: int\nanswer: $$division({{x}},2)",
            2,
            "'1.5' does not fit `expect: int`",
        ),
        ("{{x}}", 'vars: {x: [1, 0]}\nanswer: "##division(1,{{x}})"', 2, "in the `answer` for {'x': 0}"),
    ],
)
def test_nothing_is_sent_for_a_file_that_cannot_be_scored(cli, sums, endpoint, body, header, code, message):
    sums(body, header)
    result = cli("run a.prompt")
    assert result[0] == code and message in result[2] and not endpoint.requests


def test_other_files_are_never_overwritten(cli, write, endpoint):
    write("notes.txt", "mine")
    assert "notes.txt exists and is no report" in cli("run a.prompt --html notes.txt")[2]
    assert "notes.txt:1: this is neither" in cli("run a.prompt --results notes.txt")[2]
    assert Path("notes.txt").read_text() == "mine" and not endpoint.requests


def test_a_missing_extra_names_its_command(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    code, _, errors = cli("run a.prompt")
    assert code == 2 and "pip install '.[openai]'" in errors
    monkeypatch.setitem(sys.modules, "torch", None)
    assert "pip install '.[local]'" in cli("run a.prompt --local")[2]


def test_all_inputs_cannot_be_sent_unless_some_are_declared(cli, sums, endpoint):
    sums("{{json @root}}", "cases: [{a: 1}]")
    status, _, errors = cli("run a.prompt")
    assert status == 2 and "Name them under `input.schema`" in errors and not endpoint.requests
