"""Commands on prompts with roles, tables, fragments and inputs."""

import json
import shutil
from pathlib import Path

import pytest

from promptls.runner.results.names import digest
from tests.stored_rows import stored_rows

pytestmark = pytest.mark.usefixtures("endpoint")
STORED = Path(__file__).parents[1] / "stored"
CHAT = """---
cases: t.csv
include: {shots: _shots.prompt}
expect: int
answer: "{{result}}"
---
{{role "system"}}A <teacher|pirate>.
{{> shots}}
{{role "user"}}{{question}}
"""


@pytest.fixture
def chat(write):
    write("a.prompt", CHAT)
    write("_shots.prompt", '[{{role "user"}}1+1?{{role "assistant"}}2]')
    write("t.csv", "question,result,note\n3+4?,7,a\n4+4?,8,b\n")


@pytest.fixture
def sent(cli, endpoint):
    def sent(command="run a.prompt"):
        endpoint.requests.clear()
        code, _, errors = cli(command)
        assert code == 0, errors
        return len(endpoint.requests)

    return sent


@pytest.mark.usefixtures("chat")
def test_messages_are_sent_batched_and_stored(cli, endpoint):
    rows = [json.loads(line) for line in cli("expand a.prompt --format jsonl")[1].splitlines()]
    messages = [each["messages"] for each in rows]
    assert [each["role"] for each in messages[0]] == ["system", "user", "assistant", "user"]
    assert rows[0]["choices"][1]["path"] == "_shots.prompt" and len({each["wording"] for each in rows}) == 4
    report = json.loads(cli("run a.prompt --concurrency 1 --format json")[1])
    assert [each["messages"] for each in endpoint.requests] == messages
    assert [each["title"] for each in report["tables"]] == [
        "Line 7, column 20",
        "_shots.prompt, line 1, column 1",
    ]
    stored = stored_rows()
    assert [(each["version"], each["messages"]) for each in stored] == [(2, each) for each in messages]
    batch = cli("expand a.prompt --format openai-batch")[1].splitlines()
    assert [json.loads(each)["body"]["messages"] for each in batch] == messages


@pytest.mark.usefixtures("chat")
def test_an_edit_that_sends_the_same_costs_nothing(cli, write, sent):
    def prompt(temperature, choice):
        text = CHAT.replace("expect:", f"config: {{temperature: {temperature}}}\nexpect:")
        write("a.prompt", text.replace("<teacher|pirate>", choice))

    prompt("0", "<teacher|<pirate|cook>>")
    assert sent() == 12
    write("t.csv", "question,result,note\n4+4?,7,changed\n3+4?,7,a\n3+4?,7,again\n")
    prompt("0.0", "<<cook|pirate>|teacher>")
    assert sent() == 0
    assert "4/12 passed" in cli("report a.prompt")[1]  # the last row is a copy
    prompt("0.0", "<<cook|poet>|teacher>")
    assert sent() == 4
    write("_shots.prompt", '[{{role "user"}}1+1?{{role "user"}}2]')
    assert sent() == 6


def test_variants_that_send_the_same_share_one_request(cli, write, sent):
    write("a.prompt", "<a|a> teacher")
    assert sent("run a.prompt --repeat 2") == 2
    assert "4/4 passed" in cli("report a.prompt")[1]


def as_results_of(endpoint):
    """The stored file of format 1, as if this endpoint had answered."""
    shutil.copytree(STORED / "version-1", ".", dirs_exist_ok=True)
    identity = json.dumps(["http", f"127.0.0.1:{endpoint.server_port}", "/v1", "", "stand-in"])
    results = Path("sums.results.jsonl")
    results.write_text(results.read_text().replace("5bd5d7cd6cd8", digest(identity)))
    return results, Path("sums.prompt")


def test_results_of_format_1_are_reused_and_left_as_they_are(cli, endpoint, sent):
    results, prompt = as_results_of(endpoint)
    old = results.read_text()
    prompt.write_text(prompt.read_text().replace("<teacher|pirate>", "<<teacher|cook>|pirate>"))
    assert sent("run sums.prompt") == 2
    assert results.read_text().startswith(old) and "2/6 passed" in cli("report sums.prompt")[1]
    prompt.write_text(prompt.read_text().replace("seed: 1", "seed: 1, top_p: 0.5"))
    assert sent("run sums.prompt") == 6


def test_a_marker_that_format_1_sent_as_text_is_sent_again(endpoint, sent):
    for path in as_results_of(endpoint):
        marker = "{{role 'system'}}"
        path.write_text(path.read_text().replace("You are", marker + "You are"))
    assert sent("run sums.prompt") == 4


@pytest.mark.parametrize(
    "results",
    [
        "version-1/sums.batch-output.jsonl",
        "version-2/sums.results.jsonl",
        "version-2/sums.batch-output.jsonl",
    ],
)
def test_stored_replies_open_whole(cli, results):
    shutil.copytree(STORED, ".", dirs_exist_ok=True)
    report = json.loads(cli(f"report version-1/sums.prompt {results} --format json")[1])
    assert report["outcomes"] == {"passed": 2, "wrong": 2}
    assert [note for note in report["notes"] if "no record" not in note] == []


def test_rows_and_fields_of_a_later_release_are_left_alone(cli, write, sent):
    write("a.prompt", "Hi")
    sent()
    row = stored_rows()[0] | {"usage": {"total_tokens": 3}}
    write("a.results.jsonl", json.dumps(row) + '\n{"version": 2, "kind": "verdict"}\n')
    assert sent() == 0


def test_a_run_warns_before_it_pays(cli, write, endpoint):
    header = "temperature: 1\nsystem: Be kind\nconfig: {maxNewTokens: 9, base_url: x}"
    write(
        "a.prompt",
        f"---\n{header}\n---\nHi {{{{name}}}} `{{{{code}}}} {{{{#each}}}}`\n{{% if a %}}b {{{{> sign}}}}",
    )
    for command in "run a.prompt", "expand a.prompt --format openai-batch":
        code, _, errors = cli(command)
        assert code == 0 and "`{{code}}` has" not in errors and "`{{#each}}` stays" not in errors
        for warning in (
            "line 6: `{{name}}` has no value",
            "`{% if a %}` stays text",
            "line 7: there is no fragment `sign`",
            "`temperature` is not sent. Write it as `temperature` under `config`",
            '`system` is not sent. Start the prompt with {{role "system"}}',
            "Write it as `max_tokens`",
            "`config.base_url` is not sent",
        ):
            assert warning in errors
    assert endpoint.requests[0].keys() == {"model", "messages", "key", "at", "path"}


def test_an_input_without_a_value_stops_a_run(cli, write, endpoint):
    write("a.prompt", "---\ninputs: [q]\n---\nQ: {{q}}")
    for command in "run a.prompt", "expand a.prompt --format openai-batch":
        code, output, errors = cli(command)
        assert (code, output) == (2, "") and "the input `q` has no value" in errors
    assert cli("run a.prompt --set q=a=<b|c>")[0] == 0 and endpoint.texts == ["Q: a=<b|c>"]
    assert "1/1 passed" in cli("report a.prompt --set q=a=<b|c>")[1]


def test_set_gives_any_variable_one_value(cli, write):
    write("a.prompt", "---\ncases: [{c: 1}, {c: 2}]\nvars: {v: [a, b]}\n---\n{{v}} $$add({{c}},{{free}})")
    assert cli("expand a.prompt --set v=007 --set free=1")[1] == "007 2\n007 3\n"
    assert cli("render a.prompt --set c=5 --set free=1")[1] == "a 6\nb 6\n"
    code, output, errors = cli("expand a.prompt --set free=1 --set vv=1")
    assert (code, output) == (2, "") and "`vv`, which no prompt uses. Did you mean `v`" in errors
    assert cli("expand a.prompt --set v")[0] == 2


def test_a_setting_that_the_server_refuses_is_left_out(cli, write, endpoint):
    write("a.prompt", "---\nconfig: {top_k: 5, top_p: 0.5}\n---\n<a|b>")
    endpoint.script = [(400, {"message": "Unrecognized request argument supplied: top_k"}, {})]
    code, output, _ = cli("run a.prompt --concurrency 1")
    assert code == 0 and "`config.top_k` does not apply to stand-in" in output
    assert [("top_k" in each, each["top_p"]) for each in endpoint.requests] == [
        (True, 0.5),
        (False, 0.5),
        (False, 0.5),
    ]


def test_a_folder_reaches_a_fragment_only_through_its_includers(cli, write):
    for name in "ab":
        write(f"{name}.prompt", "---\nvars: {x: 1}\ninclude: {f: parts/_f.prompt}\n---\n{{> f}}")
    write("parts/_f.prompt", "$$add({{x}},  1)")
    assert cli("expand .")[:2] == (0, "2\n2\n")
    assert cli("fmt")[0] == 0 and Path("parts/_f.prompt").read_text() == "$$add({{x}}, 1)"
    write("parts/_f.prompt", "{{x}} <a|b")
    code, output, _ = cli("check --format json")
    assert code == 1
    assert [(each["path"], each["line"]) for each in json.loads(output)] == [
        ("parts/_f.prompt", 1),
        ("a.prompt", 5),
        ("b.prompt", 5),
    ]


def test_a_history_can_be_set_and_no_messages_are_not_sent(cli, write, endpoint):
    write("a.prompt", "---\ninputs: [h]\n---\n{{messages h}}")
    assert "only empty messages" in cli("run a.prompt --set h=[]")[2] and not endpoint.requests
    assert cli('run a.prompt --set h=[{"role":"user","content":"Hi"}]')[0] == 0 and endpoint.texts == ["Hi"]
