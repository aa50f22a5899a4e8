"""How a judge is asked, and how its verdict is read."""

import json
import shutil
from pathlib import Path

import pytest

from promptls.runner.models.endpoint import Endpoint
from tests.stand_in import completion

TESTS = Path(__file__).parents[1]
JUDGED = "checks: [{judge: Does it name a day}]"
MANY = "<a|b|c|d|e|f> <1|2|3|4|5>"
VERDICTS = [
    *(json.loads(line).values() for line in (TESTS / "cases/verdicts.jsonl").read_text("utf-8").splitlines()),
    ('{"reason": "It says \\"yes\\". Yes.", "verdict": "no"}', ["wrong"]),
    ('Here it is:\n```json\n{"reason": "Monday", "verdict": "Yes"}\n```', ["passed"]),
    ('It says:\n{"verdict": "yes"}', ["error"]),
    ('No.\n{"reason": "Trust me", "verdict": "yes"}', ["error"]),
    ('{"reason": "Hard to say", "verdict": "maybe"}', ["error"]),
    ("The reply only says:\nYes", ["error"]),
    ("It claims that the answer is yes.", ["error"]),
    ('It ends in "Done. Verdict: yes." and names no day.', ["error"]),
    ("No day is missing.", ["error"]),
    ("Yes or no? I cannot tell.", ["error"]),
    ('"Yes" is all that it says. No.', ["wrong"]),
    ("<think>Yes?</think>**No**, it does not", ["wrong"]),
    ("It names Monday, so the answer is yes.", ["passed"]),
    ('"yes"', ["passed"]),
    ("Yes 👍", ["passed"]),
    ("- No they do not", ["wrong"]),
    ("Yes. Is anything missing? No.", ["passed"]),
    ("Based on the reply, the answer is no.", ["wrong"]),
    ("It says:\n> Yes", ["error"]),
    ("Yes it does", ["passed"]),
]


def judge_says(endpoint, verdict):
    endpoint.respond = lambda text: completion(verdict if text.startswith("You judge") else "On Monday.")


def outcomes(cli, command):
    return json.loads(cli(f"{command} --format json")[1])["outcomes"]


@pytest.mark.parametrize(("verdict", "right"), VERDICTS)
def test_a_verdict_is_read(cli, sums, endpoint, verdict, right):
    sums("Go", JUDGED)
    judge_says(endpoint, verdict)
    [outcome] = outcomes(cli, "run a.prompt")
    assert outcome in right


@pytest.mark.parametrize("word", ["yes", "no"])
def test_the_verdict_has_a_format_and_its_reason_is_shown(cli, sums, endpoint, word):
    sums("Go", JUDGED)
    judge_says(endpoint, json.dumps({"reason": "I looked closely", "verdict": word}))
    cli("run a.prompt")
    asked = endpoint.requests[1]["response_format"]["json_schema"]
    assert asked["strict"] and list(asked["schema"]["properties"]) == ["reason", "verdict"]
    assert f"the judge says {word}: I looked closely" in Path("a.report.html").read_text()


@pytest.mark.parametrize(
    "refusal", [(400, "response_format is unavailable", {}), (422, "Bad input", {}), (500, "No grammar", {})]
)
def test_a_server_that_refuses_the_format_is_asked_without(cli, sums, endpoint, refusal):
    sums("<a|b>", JUDGED)
    judge_says(endpoint, "Yes.")
    endpoint.script = [None, refusal]
    assert outcomes(cli, "run a.prompt --concurrency 1 --retries 0") == {"passed": 2}
    assert ["response_format" in each for each in endpoint.requests] == [False, True, False, False, False]


def test_the_verdicts_of_the_last_release_count(cli, endpoint):
    for name in "judged.prompt", "judged.results.jsonl":
        shutil.copy(TESTS / "stored/version-2" / name, name)
    # The address is part of a request's name. Nothing is sent to it, as a dry run shows.
    plan = json.loads(
        cli("run judged.prompt --base-url http://127.0.0.1:18734/v1 --dry-run --format json")[1].splitlines()[
            0
        ]
    )
    assert plan["judge_requests"] == 0
    assert outcomes(cli, "report judged.prompt") == {"passed": 1, "wrong": 1}


@pytest.mark.parametrize(("batch_size", "judged"), [(1, 10), (4, 8)])
def test_a_stop_leaves_few_replies_unjudged(cli, sums, endpoint, monkeypatch, batch_size, judged):
    monkeypatch.setattr(Endpoint, "batch_size", batch_size)
    sums(MANY, JUDGED)
    judge_says(endpoint, "Yes.")
    endpoint.script = [*[None] * 2 * judged, (401, {}, {})]
    assert outcomes(cli, "run a.prompt --concurrency 1") == {"passed": judged}
    assert outcomes(cli, "run a.prompt") == {"passed": 30} and len(endpoint.requests) == 61


def test_one_question_is_asked_once(cli, sums, endpoint):
    sums("Go", JUDGED)
    judge_says(endpoint, "Yes.")
    assert outcomes(cli, "run a.prompt --repeat 8") == {"passed": 8} and len(endpoint.requests) == 9
    assert Path("a.results.jsonl").read_text().count('"outcome": "passed"') == 8


def test_a_judge_that_always_fails_stops_the_run(cli, sums, endpoint):
    sums(MANY, JUDGED)
    endpoint.respond = lambda text: (
        (413, "Too long", {}) if text.startswith("You judge") else completion("Hi")
    )
    code, _, errors = cli("run a.prompt --concurrency 1")
    assert code == 2 and "10 failed requests in a row" in errors and len(endpoint.requests) == 20
