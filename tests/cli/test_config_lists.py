"""Lists under `config`, and settings for one model only."""

import json
import re
import shutil
from pathlib import Path

import pytest

import promptls
from promptls.analysis.file import Analysis
from promptls.ide.completion import complete
from promptls.ide.effects import Effect, by_place, setting_hints
from promptls.ide.hover import hover
from promptls.runner.planning.prompt_file import PromptFile
from promptls.runner.results.names import RequestKey, RequestName, Setup
from promptls.runner.run import _in_batches
from promptls.runner.worker.findings import of_file
from promptls.syntax.text import Position, Range
from tests.cursors import with_cursor
from tests.stand_in import completion

pytestmark = pytest.mark.usefixtures("without_http")
SCORED = "cases: t.csv\nexpect: int\nanswer: '{{n}}'\n"
LISTED = "config: {temperature: [0, 0.7]}"
MODELS = "model: [a, {name: b, config: {temperature: 0.7, seed: null}}]\nconfig: {temperature: 0, seed: 3}"


@pytest.fixture(autouse=True)
def model(endpoint, write):
    """It is right only at a temperature of 0.7, and never for a pirate."""

    def respond(text):
        is_right = endpoint.requests[-1].get("temperature") == 0.7 and "pirate" not in text
        return completion(re.search(r"\d+", text)[0] if is_right else "0")

    endpoint.respond = respond
    write("t.csv", "\n".join(["n", *map(str, range(1, 13))]))


@pytest.fixture
def run(cli, sums, endpoint):
    def run(header, flags="", body="Say {{n}}", code=0):
        sums(body, SCORED + header)
        endpoint.requests.clear()
        found, output, errors = cli(f"run a.prompt --format json --concurrency 1 {flags}")
        assert found == code, errors
        return json.loads(output)

    return run


@pytest.fixture
def pinned(cli, write):
    def pinned(flags=""):
        code, source, errors = cli(f"pin a.prompt {flags}")
        assert code == 0, errors
        write("pinned.prompt", source)
        request = promptls.load("pinned.prompt").request(n=1)
        return {name: value for name, value in request.items() if name != "messages"}

    return pinned


def rates(report):
    return {each["vars"].get("config.temperature"): each["passed"] for each in report["wordings"]}


def reported(cli, flags=""):
    code, output, errors = cli(f"report a.prompt --format json {flags}")
    assert code == 0, errors
    return json.loads(output)


def test_each_value_is_a_wording_with_its_own_replies(run, cli, endpoint, pinned):
    report = run(LISTED)
    assert sorted(each["temperature"] for each in endpoint.requests) == [0] * 12 + [0.7] * 12
    assert rates(report) == rates(reported(cli)) == {0: 0, 0.7: 12}
    assert len({each["wording"] for each in report["wordings"]}) == 2
    [table] = report["tables"]
    assert (table["kind"], table["title"]) == ("setting", "config.temperature")
    assert [(row["label"], row["effect"]) for row in table["rows"]] == [("0", 0), ("0.7", 100)]
    assert "It has `temperature: 0.7`." in cli("report a.prompt")[1]
    assert pinned()["temperature"] == 0.7
    assert "temperature: 0.7" in cli("pin a.prompt --format dotprompt")[1]


def test_a_reply_outlives_edits_of_the_list(run, cli, sums, endpoint):
    run("config: {temperature: 0}")
    run(LISTED)
    assert {each["temperature"] for each in endpoint.requests} == {0.7}
    for config, expected in ("[0.7, 0.0]", {0: 0, 0.7: 12}), ("0.7", {None: 12}):
        sums("Say {{n}}", f"{SCORED}config: {{temperature: {config}}}")
        report = reported(cli)
        assert rates(report) == expected
        assert not any("no record" in note for note in report["notes"])
    assert rates(run("config: {temperature: [0.7, 0]}")) == {0: 0, 0.7: 12}
    assert not endpoint.requests
    sums("Say {{n}}", SCORED + "config: {temperature: [0, 1]}")
    assert "Run it again" in reported(cli)["doubt"]


def test_a_search_finds_the_value_and_resumes(run, cli, write, endpoint, pinned):
    write("t.csv", "\n".join(["n", *map(str, range(1, 41))]))
    header, body = "config: {temperature: [0, 0.7], top_p: [0.5, 1]}", "<pirate|teacher> {{n}}"
    best = run(header, "--budget 100", body)["best"]
    assert best["vars"]["config.temperature"] == 0.7 and best["held_back"]
    assert reported(cli)["best"] == best == run(header, "--budget 100", body)["best"]
    assert not endpoint.requests
    assert pinned()["top_p"] == best["vars"]["config.top_p"]


def test_the_gate_tells_wordings_apart_by_their_settings(run, endpoint):
    run(LISTED)
    shutil.copy("a.results.jsonl", "b.jsonl")
    run("config: {temperature: 0.7}", "--baseline b.jsonl")
    # It passes as often as the mean of both did, and half as often as at this temperature.
    endpoint.respond = lambda text: completion(str(n if (n := int(text.split()[1])) % 2 else 0))
    Path("a.results.jsonl").unlink()
    run("config: {temperature: 0.7}", "--baseline b.jsonl", code=1)


def test_a_model_gets_its_own_settings(run, cli, sums, endpoint, pinned):
    run(MODELS)
    sent = {(each["model"], each["temperature"], each.get("seed")) for each in endpoint.requests}
    assert sent == {("a", 0, 3), ("b", 0.7, None)}
    assert [reported(cli, f"--model {name}")["passed"] for name in "ab"] == [0, 12]
    assert pinned("--model b") == {"model": "b", "temperature": 0.7}
    assert pinned("--model a") == {"model": "a", "temperature": 0, "seed": 3}
    assert "--model" in cli("pin a.prompt")[2]
    # What one model was sent earlier does not count because the other is sent that now.
    sums(
        "Say {{n}}",
        SCORED
        + "model: [{name: a, config: {temperature: 0.7}}, {name: b, config: {temperature: 0, seed: 3}}]",
    )
    assert cli("report a.prompt --model b")[0] == 2
    assert promptls.load("a.prompt").request(n=1)["temperature"] == 0.7


def test_a_batch_sends_and_reads_each_value(cli, sums, write):
    sums("Say {{n}}", f"{SCORED}{LISTED}\nmodel: [a, {{name: b, config: {{top_p: 0.5}}}}]")
    rows = list(map(json.loads, cli("expand a.prompt --format openai-batch --model b")[1].splitlines()))
    assert {(row["body"]["temperature"], row["body"]["top_p"]) for row in rows} == {(0, 0.5), (0.7, 0.5)}
    replies = [
        {
            "custom_id": row["custom_id"],
            "response": {
                "body": completion(
                    row["body"]["messages"][0]["content"] if row["body"]["temperature"] else "0"
                )
            },
        }
        for row in rows
    ]
    write("out.jsonl", "\n".join(map(json.dumps, replies)))
    assert rates(reported(cli, "out.jsonl --model b")) == {0: 0, 0.7: 12}


def test_load_never_sends_a_list(sums, write, cli, pinned):
    sums(
        "Say {{n}} <a|b>",
        "config:\n  reasoning_effort:\n    - low\n    - high\n  topP: [0.5, 1]\n  stop: [x, y]",
    )
    wordings = list(promptls.load("a.prompt").wordings())
    requests = [each.request(n=1) for each in wordings]
    assert len({each.id for each in wordings}) == len(set(map(repr, requests))) == 8
    assert cli("expand a.prompt --count")[1] == "8\n"
    for wording, request in zip(wordings, requests, strict=True):
        assert {f"config.{name}": request[name] for name in ("reasoning_effort", "top_p")} == wording.vars
        assert pinned(f"--wording {wording.id}") | {"messages": request["messages"]} == request
    sums("Say {{n}}", LISTED)
    with pytest.raises(ValueError, match=r"`config\.temperature` is a list"):
        promptls.load("a.prompt").request(n=1)


def test_a_local_batch_has_one_config():
    names = [RequestName(RequestKey("", Setup("", "ab"[n % 2]), 1), 1, n) for n in range(6)]
    assert [[each.variant for each in batch] for batch in _in_batches(names, 2)] == [[0, 2], [1, 3], [4], [5]]


@pytest.mark.parametrize(
    ("header", "severity", "words"),
    [
        ("config: {temperature: [0, -1]}", "error", "must be a number"),
        ("config: {temperature: []}", "error", "must be a number"),
        ("config: {top_p: [0, null]}", "warning", "is ignored"),
        ("config: {temperature: [0, 0.0, 1]}", "warning", "given twice"),
        (f"config: {{seed: {list(range(1001))}}}", "error", "limit of 1,000"),
        ("model: [{config: {seed: 1}}]", "error", "must be a model's name"),
        ("model: [{name: a, seed: 1}]", "error", "Unknown key"),
        ("model: [{name: a, config: {seed: x}}]", "error", "must be an integer"),
        ("model: [{name: a, config: {seed: [1, 2]}}]", "error", "takes one value"),
        ("model: [{name: a, config: {tool_choice: f}}]", "error", "for all models"),
        ("model: [a, {name: a, config: {seed: 1}}]", "error", "given twice"),
        (f"{LISTED}\nmodel: [a, {{name: b, config: {{temperature: 1}}}}]", "warning", "does not vary"),
    ],
    ids=lambda value: value[:40],
)
def test_diagnostics(header, severity, words):
    [found] = promptls.check(f"---\n{header}\n---\nHi")
    assert found.severity == severity and words in found.message


@pytest.mark.parametrize(
    ("header", "label"),
    [
        ("model: [a, {‸", "name"),
        ("model:\n  - name: b\n    ‸", "config"),
        ("model:\n  - name: b\n    config:\n      te‸", "temperature"),
        ("model: [{name: b, config: {seed: 1, ‸}}]", "top_p"),
        ("model: [a, ‸]", None),
    ],
)
def test_completion(header, label):
    labels = [each.label for each in complete(*with_cursor(f"---\n{header}\n---\nHi"))]
    assert label in labels if label else not labels


def test_hover():
    found = hover(*with_cursor("---\nmodel: [a, {name: b, config: {se‸ed: 1}}]\n---\nHi"))
    assert found.range == Range(Position(1, 30), Position(1, 34))


def test_each_value_gets_a_hint(cli, sums):
    sums("Say {{n}}", f"{LISTED}\nvars: {{n: {list(range(1, 13))}}}\nexpect: int\nanswer: '{{{{n}}}}'")
    assert cli("run a.prompt --concurrency 1")[0] == 0
    analysis = Analysis(Path("a.prompt").read_text())
    found = of_file(PromptFile(Path("a.prompt"), analysis.settings, analysis.prompts()), analysis)
    effects = by_place([Effect(**each) for each in found["settings"]])
    hints = setting_hints(analysis, Range(Position(0, 0), analysis.source.end), effects)
    assert [each[:2] for each in hints] == [((1, 24), "ref"), ((1, 29), "+100 pts")]


def test_the_page_names_only_the_settings_that_a_model_always_got(run):
    run("model: [a, {name: b, config: {temperature: 1}}]\nconfig: {temperature: [0, 0.7], seed: 3}")
    page = Path("a.report.html").read_text()
    assert (page.count("· seed 3"), re.findall(r"· temperature (\S+)", page)) == (2, ["1"])
