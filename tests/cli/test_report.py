"""Batches, stored results and the page."""

import json
import shutil
from html.parser import HTMLParser
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from promptls.runner.statistics.rates import Rate
from tests.stand_in import by_wording, completion

pytestmark = pytest.mark.usefixtures("user_settings", "sums")
BATCH = "expand a.prompt --format openai-batch --model m"


def run_batch(lines, path, respond=by_wording):
    rows = []
    for request in map(json.loads, reversed(lines.splitlines())):
        response = {"status_code": 200, "body": respond(request["body"]["messages"][0]["content"])}
        rows.append({"custom_id": request["custom_id"], "response": response, "error": None})
    Path(path).write_text("".join(json.dumps(each) + "\n" for each in rows))
    return rows


def test_a_batch_row(cli, sums):
    sums("Hi", "config: {max_tokens: 5}")
    row = json.loads(cli(BATCH)[1])
    body = {"model": "m", "messages": [{"role": "user", "content": "Hi"}], "max_completion_tokens": 5}
    assert row == {
        "custom_id": row["custom_id"],
        "method": "POST",
        "url": "/v1/chat/completions",
        "body": body,
    }


@pytest.mark.parametrize("flags", ["", "--limit 7", "--sample 8 --seed 1", "--sample 8 --seed 1 --limit 4"])
def test_shards_split_the_whole_output(cli, sums, flags):
    sums("<a|b|c><d|e|f>\n===\n<g|g>")
    whole = cli(f"{BATCH} {flags}")[1].splitlines()
    assert len({json.loads(each)["custom_id"] for each in whole}) == len(whole) > 3
    for number in 1, 2, 3:
        assert cli(f"{BATCH} {flags} --shard {number}/3")[1].splitlines() == whole[number - 1 :: 3]
        assert cli(f"{BATCH} {flags} --shard {number}/3 --count")[1] == f"{len(whole[number - 1 :: 3])}\n"


@pytest.mark.parametrize(
    "flags", ["--shard 0/2", "--shard 3/2", "--shard 1/2 --sample 2", "--model m", "--format openai-batch"]
)
def test_bad_usage(cli, flags):
    assert cli(f"expand a.prompt {flags}")[:2] == (2, "")


def test_shards_are_scored_together(cli, sums):
    for number in 1, 2:
        run_batch(cli(f"{BATCH} --repeat 2 --shard {number}/2")[1], f"{number}.jsonl")
    assert "cover only 2 of the file's variants" in cli("report a.prompt 1.jsonl")[1]
    code, output, _ = cli("report a.prompt 1.jsonl 2.jsonl 2.jsonl --fail-under 0.6")
    assert code == 1 and "stand-in: 4/8 passed" in output
    sums("You are a <cook|teacher>. Add 3 and 4.[ Please.]")
    output = cli("report a.prompt 1.jsonl 2.jsonl")[1]
    assert "4/4 passed" in output and "has changed: 4." in output
    sums(header="config: {seed: 1}")
    assert "every result is for another prompt" in cli("report a.prompt 1.jsonl")[2]


def test_failed_rows_of_a_batch_are_errors_until_run_again(cli, write):
    first, second, *rest = run_batch(cli(BATCH)[1], "again.jsonl")
    first |= {"response": None, "error": {"code": "batch_expired", "message": "too late"}}
    second["response"] = {"status_code": 400, "body": {"error": {"message": "too long"}}}
    write("out.jsonl", "\ufeff" + "\r\n".join(map(json.dumps, [first, second, *rest])))
    code, output, _ = cli("report a.prompt out.jsonl")
    assert code == 2 and "2/2 passed" in output and "2 error" in output and "HTTP 400: too long" in output
    assert cli("report a.prompt again.jsonl out.jsonl")[0] == 0


def test_models_are_never_mixed(cli, endpoint):
    cli("run a.prompt")
    endpoint.respond = lambda _: completion("7")
    cli("run a.prompt --model better")
    assert "better: 4/4 passed" in cli("report a.prompt")[1]
    assert "stand-in: 2/4 passed" in cli("report a.prompt --model stand-in")[1]


def test_files_that_are_no_output_are_named(cli, write):
    for content, message in {
        cli(BATCH)[1]: "x:1: this is a batch's input",
        '{"version": 3}': "needs a newer promptls",
        '{"custom_id": "request-1", "response": {}}': "names no request",
        "[]": "neither a result",
    }.items():
        write("x", content)
        code, _, errors = cli("report a.prompt x")
        assert code == 2 and message in errors


def test_results_of_format_1_open_whole(cli):
    shutil.copytree(Path(__file__).parents[1] / "stored/version-1", ".", dirs_exist_ok=True)
    report = json.loads(cli("report sums.prompt --format json")[1])
    assert report["outcomes"] == {"passed": 2, "wrong": 1, "truncated": 1}


def test_replies_stay_text(cli, sums):
    class Page(HTMLParser):
        def __init__(self):
            super().__init__()
            self.tags, self.pieces = [], []

        def handle_starttag(self, tag, attributes):
            self.tags.append(tag)
            assert not {"src", "href"} & dict(attributes).keys()

        def handle_data(self, data):
            self.pieces.append((self.tags[-1:], data))

    markup = "<script>alert(x)</script><img src=x>&amp;\x1b[H"
    sums("{{v}} <\\<script\\>|b>", f"vars: {{v: [{json.dumps(markup)}, b]}}\nexpect: int\nanswer: 7")
    run_batch(cli(BATCH)[1], "out", lambda _: completion(f"😀{markup} Answer: 7") | {"model": markup})
    assert "\x1b" not in cli("report a.prompt out")[1]
    (page := Page()).feed(Path("a.report.html").read_text())
    assert not {"img", "link"} & set(page.tags) and "svg" in page.tags
    data, _ = (text for tags, text in page.pieces if tags == ["script"] and text.strip())
    assert [each[5:] for each in json.loads(data)["replies"]] == [[f"😀{markup} Answer: ", "7", ""]] * 4


def test_the_interval_is_wilsons():
    # From Newcombe (1998), "Two-sided confidence intervals for the single proportion".
    assert Rate("", 81, 263).interval == pytest.approx((0.2553, 0.3662), abs=5e-5)
    assert Rate("", 0, 20).interval == pytest.approx((0, 0.1611), abs=5e-5)


@given(st.integers(0, 10**6), st.integers(0, 10**6))
def test_the_interval_holds_the_rate(passed, failed):
    rate = Rate("", passed, passed + failed)
    assert 0 <= rate.interval[0] <= rate.share <= rate.interval[1] <= 1
    assert (rate.cells[0] == "100%") == (passed > 0 == failed)


def test_the_gate_needs_the_files_model_and_every_variant(cli, sums, endpoint):
    header = "expect: int\nanswer: 7\nmodel: "
    sums("<teacher|pirate>", header + "old")
    cli("run a.prompt")
    cli("run a.prompt --model other")
    code, output, _ = cli("report a.prompt --fail-under 0.5")
    assert code == 0 and "old: 1/2 passed" in output
    sums("<teacher|cook>", header + "old")
    assert [cli(f"report a.prompt --fail-under 0.9 {each}")[0] for each in ("", "--partial")] == [2, 0]
    sums("<teacher|pirate>", header + "new")
    code, output, _ = cli("report a.prompt --fail-under 0.5")
    assert code == 2 and "no results of the file's model, new" in output
