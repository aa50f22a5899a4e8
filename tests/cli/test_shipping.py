"""What a run measures is what `load` ships."""

import json
import shutil
from pathlib import Path
from tempfile import mkdtemp
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import promptls
from tests.stand_in import completion
from tests.tools import FUNCTIONS

STORED = Path(__file__).parents[1] / "stored/version-2"
OBJECT = "{schema: {type: object, properties: {n: {type: integer}}}}"
EXPECTS = ["", "int", "list[str]", "json", "call", "{one_of: [a, b]}", "{schema: {type: array}}", OBJECT]
SETTINGS = {
    "temperature": 0,
    "max_tokens": 9,
    "max_completion_tokens": 7,
    "top_k": 3,
    "topK": 2,
    "maxOutputTokens": 8,
    "repetition_penalty": 1.5,
    "seed": 1,
    "stop": "END",
    "tool_choice": "weather.get",
    "response_format": {"type": "text"},
}
configs = st.sets(st.sampled_from(sorted(SETTINGS))).map(
    lambda names: {n: SETTINGS[n] for n in sorted(names)}
)


def body_of(arguments):
    """As the `openai` client posts it."""
    extra = arguments.pop("extra_body", {})
    return arguments | extra


def last_body(endpoint):
    return {name: value for name, value in endpoint.requests[-1].items() if name not in ("key", "at", "path")}


def refusing(endpoint, names):
    def respond(_):
        refused = next((name for name in names if name in endpoint.requests[-1]), None)
        return (400, {"message": f"Unsupported parameter: {refused}"}, {}) if refused else completion("7")

    endpoint.respond = respond


@pytest.fixture
def pinned(cli, write):
    def pinned(path, flags=""):
        code, source, errors = cli(f"pin {path} {flags}")
        assert code == 0, errors
        write(target := Path(path).with_name("pinned.prompt"), source)
        return promptls.load(target)

    return pinned


@settings(max_examples=60)
@given(
    expect=st.sampled_from(EXPECTS),
    has_tools=st.booleans(),
    key=st.sampled_from(["", "guided: true", "guided: false"]),
    flag=st.sampled_from(["", "--guided", "--no-guided"]),
    config=configs,
    project_config=st.sampled_from(["", "top_k = 5", "max_tokens = 4\ntop_p = 0.5"]),
    refused=st.sets(st.sampled_from(["top_k", "repetition_penalty", "max_tokens"])),
    extra=st.sampled_from(["", '--extra-body {"temperature":0.25}']),
)
def test_the_pinned_request_is_the_one_that_was_sent(
    cli, write, endpoint, pinned, expect, has_tools, key, flag, config, project_config, refused, extra
):
    folder = Path(mkdtemp(dir=".")).name
    header = ["model: m", "cases: t.csv", f"config: {json.dumps(config)}"]
    header += [f"expect: {expect}", key] if expect else []
    header += [FUNCTIONS] if has_tools or expect == "call" else []
    write(f"{folder}/promptls.toml", f"[config]\n{project_config}")
    write(f"{folder}/t.csv", "q\nWhy?\n")
    write(path := f"{folder}/a.prompt", "\n".join(["---", *header, "---", "Say {{q}}"]))
    refusing(endpoint, sorted(refused))
    code, _, errors = cli(f"run {path} {flag if expect else ''} {extra} --html /dev/null")
    assert code == 0, errors
    sent = last_body(endpoint)
    assert body_of(pinned(path).request(q="Why?")) == sent
    if body_of(promptls.load(path).request(q="Why?")) == sent and not extra:
        assert ("guided:" in Path(folder, "pinned.prompt").read_text()) == bool(key and expect)


@pytest.mark.parametrize("key", ["", "guided: true", "guided: false"])
@pytest.mark.parametrize("expect", ["int", OBJECT])
def test_a_run_a_dry_run_a_batch_and_load_ask_alike(cli, sums, endpoint, expect, key):
    sums("Hi", f"model: m\nexpect: {expect}\n{key}")
    endpoint.script = [completion(json.dumps({"answer": 7} if expect == "int" else {"n": 7}))]
    [dry] = json.loads(cli("run a.prompt --dry-run --format json")[1])["bodies"]
    batched = json.loads(cli("expand a.prompt --format openai-batch")[1])["body"]
    assert promptls.run("a.prompt")["guided"] == ("response_format" in dry)
    assert last_body(endpoint) == dry == batched == promptls.load("a.prompt").request()
    assert ("response_format" in dry) == (key == "guided: true" or (not key and expect == OBJECT))


def test_a_guided_batch_is_unwrapped_and_pinned(cli, sums, write, pinned):
    sums("Hi", "model: m\nexpect: {schema: {type: array}}\nanswer: [7]\nconfig: {max_tokens: 5}")
    row = json.loads(cli("expand a.prompt --format openai-batch --guided")[1])
    response = {"status_code": 200, "body": completion('{"answer": [7]}')}
    write("out.jsonl", json.dumps({"custom_id": row["custom_id"], "response": response}))
    report = json.loads(cli("report a.prompt out.jsonl --format json")[1])
    assert report["outcomes"] == {"passed": 1} and report["guided"]
    assert "`config.max_tokens` was sent as `max_completion_tokens`." in report["notes"]
    prompt = pinned("a.prompt", "--results out.jsonl")
    assert prompt.request() == row["body"] and prompt.parse('{"answer": [7]}') == [7]


def test_the_winner_is_pinned_with_the_guidance_that_it_won_under(cli, sums, endpoint):
    sums("<teacher|pirate>")
    cli("run a.prompt")
    endpoint.respond = lambda text: completion(json.dumps({"answer": 7 if text == "pirate" else 8}))
    assert "set `guided: true`" in cli("run a.prompt --guided")[1]
    assert cli("pin a.prompt")[1] == "---\nexpect: int\nanswer: 7\nguided: true\n---\npirate\n"
    assert cli("pin a.prompt --no-guided")[1] == "---\nexpect: int\nanswer: 7\n---\nteacher\n"


def test_a_field_that_no_file_can_hold_is_named_and_not_stored(cli, sums, endpoint):
    sums("Hi")
    cli('run a.prompt --extra-body {"token":"hush"}')
    assert "`token` by --extra-body" in cli("pin a.prompt")[2]
    assert "hush" not in Path("a.results.jsonl").read_text()


@pytest.mark.parametrize("listed", ["", "inputs: [q]\n", "inputs:\n- q\n"])
def test_a_column_named_history_stays_a_variable(write, endpoint, cli, pinned, listed):
    history = [{"role": "user", "content": "Hi"}]
    write("t.jsonl", json.dumps({"history": history, "q": "Why?"}))
    write("a.prompt", "---\n" + listed + "cases: t.jsonl\n---\nGiven {{history}}: {{q}}")
    cli("run a.prompt")
    assert pinned("a.prompt").messages(history=history, q="Why?") == last_body(endpoint)["messages"]
    assert f"inputs: [{'q, ' if listed else ''}history]" in Path("pinned.prompt").read_text()


@pytest.mark.parametrize("header", ["expect: int", "title: x", f"{FUNCTIONS}\nexpect: call"])
@pytest.mark.parametrize(
    "message",
    [
        {"content": None, "refusal": "No 7."},
        {"content": [{"type": "refusal", "refusal": "No 7."}]},
        SimpleNamespace(content="7", refusal="No 7."),
    ],
)
def test_parse_raises_on_a_refusal(sums, header, message):
    sums("Hi", header)
    with pytest.raises(ValueError, match="the model refused: No 7"):
        promptls.load("a.prompt").parse(message)


@pytest.mark.parametrize(
    ("expect", "reply", "value"),
    [
        ("{one_of: [answer, b]}", '{"answer": "b"}', "b"),
        ("int", "It is 7.", 7),
        (OBJECT, '{"answer": 1}', {"answer": 1}),
    ],
)
def test_parse_unwraps_only_what_was_wrapped(sums, expect, reply, value):
    sums("Hi", f"expect: {expect}\nguided: true")
    assert promptls.load("a.prompt").parse(reply) == value


@pytest.mark.parametrize("kind", ["results", "batch-output"])
def test_replies_from_before_an_object_was_guided_are_shown_as_they_were_sent(cli, pinned, kind):
    shutil.copytree(STORED, ".", dirs_exist_ok=True)
    report = json.loads(cli(f"report object.prompt object.{kind}.jsonl --format json")[1])
    assert report["outcomes"] == {"passed": 1, "wrong": 1} and not report["guided"]
    assert any("asked for without guidance" in note for note in report["notes"])
    request = pinned("object.prompt", f"--results object.{kind}.jsonl").request()
    assert request.keys() == {
        "model",
        "messages",
        "max_tokens" if kind == "results" else "max_completion_tokens",
    }


@pytest.mark.parametrize("kind", ["results", "batch-output"])
def test_replies_from_before_dotprompts_settings_were_sent_are_shown_but_pass_no_gate(cli, pinned, kind):
    shutil.copytree(STORED, ".", dirs_exist_ok=True)
    code, output, _ = cli(f"report spellings.prompt spellings.{kind}.jsonl --fail-under 0.5")
    assert code == 2 and "1/2 passed" in output and "without `config.max_tokens`" in output
    request = pinned("spellings.prompt", f"--results spellings.{kind}.jsonl").request()
    assert request.keys() == {"model", "messages", "temperature"}


def test_a_setting_that_is_added_after_a_run_makes_its_replies_stale(cli, sums, endpoint):
    cli("run a.prompt")
    sums(header="expect: int\nanswer: 7\nconfig: {topK: 3}")
    assert "every result is for another prompt" in cli("report a.prompt")[2]
