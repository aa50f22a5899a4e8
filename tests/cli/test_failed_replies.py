"""What the model botched is a failed reply, however its server reports that."""

import json
import shutil
from pathlib import Path

import pytest

from tests.stand_in import completion

STORED = Path(__file__).parents[1] / "stored" / "version-2"
CALLS = 'functions: {timer: "(minutes: integer) -> word"}\nexpect: call\nconfig: {max_tokens: 9, top_k: 3}'
NO_ROOM = "Could not finish the message because max_tokens or model output limit was reached."
GROQ = {
    "message": "Failed to call a function. Please adjust your prompt.",
    "code": "tool_use_failed",
    "failed_generation": "<function=timer>{top_k",
}
GEMINI = "function_call_filter: MALFORMED_FUNCTION_CALL"
BOTCHED = [
    (completion(None, GEMINI), "malformed"),
    ({"choices": [{"finish_reason": "malformed_function_call"}]}, "malformed"),
    (
        {"choices": [{"finish_reason": "error", "native_finish_reason": "MALFORMED_FUNCTION_CALL"}]},
        "malformed",
    ),
    ((400, GROQ, {}), "malformed"),
    ((400, {"message": "In new words", "code": "json_validate_failed"}, {}), "malformed"),
    ({"error": GROQ}, "malformed"),
    (
        (500, {"message": "error parsing tool call: raw='{', err=unexpected end of JSON input"}, {}),
        "malformed",
    ),
    ((400, {"message": NO_ROOM}, {}), "truncated"),
]


@pytest.mark.parametrize(("response", "outcome"), BOTCHED)
def test_it_fails_and_is_not_asked_again(cli, sums, endpoint, response, outcome):
    sums("<Go|Stop>", CALLS)
    endpoint.respond = lambda text: response if text == "Go" else completion("timer(minutes=1)")
    for command in "run", "run", "report":
        code, output, _ = cli(f"{command} a.prompt --format json --fail-under 100")
        assert (code, json.loads(output)["outcomes"]) == (1, {outcome: 1, "passed": 1})
    assert len(endpoint.requests) == 2


@pytest.mark.parametrize(("response", "outcome"), BOTCHED)
def test_in_a_batch(cli, sums, write, response, outcome):
    sums("Go", CALLS)
    name = json.loads(cli("expand a.prompt --format openai-batch --model m")[1])["custom_id"]
    status, body = (response[0], {"error": response[1]}) if isinstance(response, tuple) else (200, response)
    write("out.jsonl", json.dumps({"custom_id": name, "response": {"status_code": status, "body": body}}))
    code, output, _ = cli("report a.prompt out.jsonl --format json")
    assert (code, json.loads(output)["outcomes"]) == (0, {outcome: 1})


def test_what_the_last_release_stored_as_an_error(cli):
    for name in "botched.prompt", "botched.results.jsonl":
        shutil.copy(STORED / name, name)
    outcomes = json.loads(cli("report botched.prompt --format json")[1])["outcomes"]
    assert outcomes == {"passed": 1, "malformed": 3, "truncated": 1, "error": 1}
