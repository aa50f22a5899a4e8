"""The ways in which real servers differ."""

import pytest

from tests.stand_in import completion
from tests.stored_rows import stored_rows

pytestmark = pytest.mark.usefixtures("endpoint", "sums")
FLAGGED = {"code": 403, "message": "The input was flagged", "metadata": {"reasons": ["violence"]}}


@pytest.mark.parametrize(
    ("response", "outcome"),
    [
        *((completion("7", each), "passed") for each in (None, "", "STOP", "eos", "eos_token", "end_turn")),
        (completion([{"type": "reasoning", "text": "8"}, {"type": "output_text", "text": "7"}]), "passed"),
        (completion("7", "model_length"), "truncated"),
        (completion("7", "something_new"), "error"),
        ({"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}, "refused"),
        (completion([{"type": "refusal", "refusal": "No."}]), "refused"),
        ((403, FLAGGED, {}), "refused"),
        ({"error": FLAGGED}, "refused"),
        ((400, {"code": "invalid_prompt", "message": "Invalid prompt"}, {}), "refused"),
    ],
)
def test_how_a_reply_ends(cli, endpoint, response, outcome):
    endpoint.script = [response]
    cli("run a.prompt --concurrency 1")
    assert stored_rows()[0]["outcome"] == outcome and len(endpoint.requests) == len(stored_rows()) == 4


def test_the_newer_name_of_max_tokens_is_remembered(cli, sums, endpoint):
    sums(header="config: {max_tokens: 9}")
    message = "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead."
    endpoint.script = [(400, {"message": message}, {})]
    assert cli("run a.prompt --concurrency 1")[0] == 0
    assert [each.get("max_completion_tokens") for each in endpoint.requests] == [None, 9, 9, 9, 9]


def test_a_limit_that_is_too_high_is_no_matter_of_its_name(cli, sums, endpoint):
    sums("Hi", "config: {max_tokens: 9}")
    endpoint.script = [(400, {"message": "max_tokens is too large: 9"}, {})]
    assert cli("run a.prompt")[0] == 2 and len(endpoint.requests) == 1


def test_a_query_stays_at_the_end_of_the_url(cli, endpoint):
    assert cli(f"run a.prompt --base-url {endpoint.url}/gpt?api-version=2024-10-21")[0] == 0
    assert endpoint.requests[0]["path"] == "/v1/gpt/chat/completions?api-version=2024-10-21"


@pytest.mark.parametrize(("key", "sent"), [("k123", (None, "k123")), ("a.b.c", ("Bearer a.b.c", None))])
def test_an_azure_deployment_gets_its_key_or_token(cli, endpoint, monkeypatch, key, sent):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    assert cli(f"run a.prompt --base-url {endpoint.url}/openai/deployments/d?api-version=2024-10-21")[0] == 0
    request = endpoint.requests[0]
    assert request["path"] == "/v1/openai/deployments/d/chat/completions?api-version=2024-10-21"
    assert (request["key"], request.get("azure_key")) == sent


def test_extra_fields_are_sent_and_are_part_of_the_request(cli, endpoint):
    assert [
        cli(f"run a.prompt {each}")[0] for each in ("", '--extra-body {"min_p":0.1}', "--extra-body 1")
    ] == [0, 0, 2]
    assert [each.get("min_p") for each in endpoint.requests] == [None] * 4 + [0.1] * 4


@pytest.mark.parametrize(("served", "is_told"), [("big-2024-08-06", False), ("big-mini", True)])
def test_usage_latency_and_the_served_model_are_stored(cli, endpoint, served, is_told):
    usage = {"prompt_tokens": 11, "completion_tokens": 1}
    endpoint.respond = lambda _: completion("7") | {"model": served, "usage": usage}
    for command in "run", "report":
        assert (f"names {served}, and not big" in cli(f"{command} a.prompt --model big")[1]) == is_told
    assert (stored_rows()[0]["usage"], stored_rows()[0]["served_model"]) == (usage, served) and stored_rows()[
        0
    ]["latency"] >= 0


def test_a_large_batch_is_warned_of(cli, monkeypatch):
    command = "expand a.prompt --format openai-batch --model m"
    size = len(cli(command)[1].encode())
    for limit, is_told in (size, False), (size - 1, True):
        monkeypatch.setattr("promptls.runner.results.batch.MAX_BATCH_BYTES", limit)
        assert ("Split it into 2" in cli(command)[2]) == is_told


def test_a_suspended_account_is_no_refusal(cli, endpoint):
    endpoint.script = [(403, {"message": "Your account has been flagged"}, {})]
    assert cli("run a.prompt --concurrency 1")[0] == 2 and len(endpoint.requests) == 1


def test_only_a_setting_that_is_refused_is_left_out_and_that_is_remembered(cli, sums, endpoint):
    sums("<a|b>", "config: {top_k: 5}")
    endpoint.script = [(422, {"message": "too long", "input": {"top_k": 5}}, {}), (400, "no top_k here", {})]
    cli("run a.prompt --concurrency 1")
    assert ["top_k" in each for each in endpoint.requests] == [True, True, False]
    assert "`config.top_k` does not apply" in cli("report a.prompt")[1]
