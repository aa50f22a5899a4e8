"""Training data, and runs that expect calls, labels or a schema."""

import json
from pathlib import Path

import pytest

from tests.stand_in import completion
from tests.stored_rows import stored_rows
from tests.tools import FUNCTIONS, SHOP_FUNCTIONS, WEATHER

pytestmark = pytest.mark.usefixtures("endpoint")
EXAMPLE = Path(__file__).parents[2] / "examples/tools"
OSLO = "##weather.get('Oslo')"


def native(*calls):
    made = [
        {"id": "x", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        for name, arguments in calls
    ]
    return completion(None, "tool_calls", tool_calls=made)


@pytest.fixture
def scored(cli, sums, endpoint):
    def scored(header, reply, flags=""):
        sums("Go", header)
        endpoint.respond = lambda _: completion(reply) if isinstance(reply, str) else reply
        assert cli(f"run a.prompt {flags}")[0] == 0
        row = stored_rows()[-1]
        return row, Path("a.report.html").read_text()

    return scored


@pytest.mark.parametrize(
    ("answer", "reply", "outcome", "reason"),
    [
        (OSLO, native(("weather_get", {"city": "Oslo"})), "passed", ""),
        (OSLO, native(("weather_get", {"city": "Oslo", "unit": "celsius"})), "passed", ""),
        (OSLO, 'I will call weather.get(city="Oslo").', "passed", ""),
        (OSLO, '<tool_call>{"name": "weather_get", "arguments": {"city": "Oslo"}}</tool_call>', "passed", ""),
        (OSLO, native(("timer", {"minutes": 1})), "wrong", "wrong tool"),
        (OSLO, native(("weather_get", {"city": "Rome"})), "wrong", "wrong argument"),
        (OSLO, native(("weather_get", {"city": "Oslo", "unit": "k"})), "wrong", "invalid call"),
        (OSLO, "It is cold.", "no answer", "found no call"),
        ("", "It is cold.", "passed", ""),
        ("", native(("timer", {"minutes": 1})), "wrong", "wrong tool"),
        (
            "@@timer(@int) ##timer(1)",
            native(("timer", {"minutes": 1}), ("timer", {"minutes": 9})),
            "passed",
            "",
        ),
    ],
)
def test_calls_are_judged(scored, endpoint, answer, reply, outcome, reason):
    row, page = scored(f'{FUNCTIONS}\nexpect: call\nanswer: "{answer}"', reply)
    assert row["outcome"] == outcome and reason in page
    assert [each["function"]["name"] for each in endpoint.requests[0]["tools"]] == ["weather_get", "timer"]


def test_stored_calls_are_judged_anew(cli, scored, sums, endpoint):
    scored(f'{FUNCTIONS}\nexpect: call\nanswer: "##timer(1)"', native(("timer", {"minutes": 2})))
    sums("Go", f'{FUNCTIONS}\nexpect: call\nanswer: "##timer(2)"')
    assert "1/1 passed" in cli("run a.prompt")[1] and len(endpoint.requests) == 1
    sums("Go", f'{FUNCTIONS.replace("180", "90")}\nexpect: call\nanswer: "##timer(2)"')
    assert cli("run a.prompt")[0] == 0 and len(endpoint.requests) == 2


def test_an_invalid_path_is_named(scored):
    row, page = scored(f"expect: {json.dumps({'schema': WEATHER})}", '{"city": "a", "when": {"day": 0}}')
    assert row["outcome"] == "no answer" and "$.when.day" in page


def test_a_pattern_is_checked_too(scored):
    row, page = scored("expect: {schema: {properties: {id: {pattern: '^a'}}}}", '{"id": "b"}')
    assert row["outcome"] == "no answer" and "$.id" in page


@pytest.mark.parametrize(
    ("expect", "reply", "value"),
    [
        ("int", '{"answer": 7}', 7),
        ("list[str]", '{"answer": ["a"]}', ["a"]),
        ("{one_of: [A, B]}", '{"answer": "A"}', "A"),
        ("{one_of: [A, B]}", "B, as a server that ignores the format says.", "B"),
        ("{schema: {type: array}}", '{"answer": [1]}', [1]),
        ("{schema: {type: object}}", '{"answer": 1}', {"answer": 1}),
        ("json", '{"a": 1}', {"a": 1}),
    ],
)
def test_an_endpoint_is_guided_by_a_format(scored, endpoint, expect, reply, value):
    row, _ = scored(f"expect: {expect}", reply, "--guided")
    assert row["value"] == value and endpoint.requests[0]["response_format"]["type"].startswith("json_")


def test_an_endpoint_is_made_to_call(scored, endpoint):
    scored(f"{FUNCTIONS}\nexpect: call", native(("timer", {"minutes": 1})), "--guided")
    assert endpoint.requests[0]["tool_choice"] == "required"


def test_the_example_gives_training_data(cli):
    code, output, errors = cli(f"expand {EXAMPLE}/train.prompt --format openai-chat")
    rows = list(map(json.loads, output.splitlines()))
    _, asking, result, _ = rows[0]["messages"]
    [call] = asking["tool_calls"]
    assert (code, errors, len(rows)) == (0, "", 8) and result["tool_call_id"] == call["id"]
    assert call["function"]["name"] in [each["function"]["name"] for each in rows[0]["tools"]]
    assert json.loads(call["function"]["arguments"]) == {"city": "Oslo", "unit": "celsius", "days": 2}


def test_the_example_is_scored(cli, endpoint):
    endpoint.respond = lambda _: native(("weather_get", {"city": "Oslo", "days": 2}))
    output = cli(f"run {EXAMPLE}/score.prompt --results r.jsonl --html r.html")[1]
    assert "2/8 passed" in output and "6 wrong argument" in output


def test_training_data_ends_with_the_answer_and_warns_of_gaps(cli, sums):
    sums("Add 3 and 4.")
    messages = json.loads(cli("expand a.prompt --format openai-chat")[1])["messages"]
    assert messages[-1] == {"role": "assistant", "content": "7"}
    sums('Go{{role "assistant"}}##timer(1){{role "user"}}Well?', FUNCTIONS)
    assert "warning: variant 1 of prompt 1" in cli("expand a.prompt --format openai-chat")[2]


@pytest.mark.parametrize(
    ("answer", "reply", "reason"),
    [
        ("##pay(1)", "[pay(id=1), get_time()]", "wrong tool"),
        ("##pay(1) ##get_time()", "[pay(id=1), get_time()]", ""),
        ("##pay(1) ##get_time()", "I call pay(1) and get_time() now.", ""),
        ("##pay(1)", "[pay(id=1), pay()]", "wrong tool"),
        ("##pay(1)", "I will use `pay()` for it:\npay(1)", ""),
        ("##slack.post(all,['a,]'])", 'slack_post(\n  to="all",\n  cc=[\n    "a,]",\n  ],\n)', ""),
        ("##pay(1) ##pay(2)", "pay(1,)\npay(2,)", ""),
        ("##slack.post(all)", 'slack_post({"to":"all"})', ""),
        ("##draw({'kind':rect,'w':1})", 'draw({"kind":"rect","w":1})', ""),
        ("##draw({'kind':rect,'w':1})", 'draw({"shape":{"kind":"rect","w":1}})', ""),
        ("##slack.post(all)", '{"name":"functions.slack_post","arguments":{"to":"all"}}', ""),
        ("##pay(1)", '<tool_call>{"name":"pay","arguments":{"id":1}</tool_call>', "invalid call"),
        ("##pay(1)", '<tool_call>{"name":"pay","arguments":{"id":1}}}</tool_call>', "invalid call"),
        ("##pay(1)", "<tool_call>\n{pay 1", "invalid call"),
        ("", "You could search(online) for it", ""),
        ("", "You could search(the web, say).", ""),
        ("", '{"name":"Bob","input":"x"}', ""),
        ("", '{"name":"lookup","input":{"x":1}}', "wrong tool"),
        ("##search(online)", "Action: search(online)", ""),
        ("##draw({'kind':rect,'w':1})", 'draw({"kind":"rect","w":1,"fill":false})', ""),
        ("##draw({'kind':rect,'w':1})", 'draw({"kind":"rect","w":1,"fill":true})', "wrong argument"),
        ("##stamp(kind=circle,r=1,fill=true)", 'stamp(kind="circle", r=1)', ""),
        ("##pay(1,1.5)", "pay(1, 1.5000001)", ""),
    ],
)
def test_written_calls_are_judged(scored, answer, reply, reason):
    row, page = scored(f'{SHOP_FUNCTIONS}\nexpect: call\nanswer: "{answer}"', reply)
    assert row["outcome"] == ("wrong" if reason else "passed") and reason in page
