"""Which wording wins: the report, the search, several models, and the gates of CI."""

import json
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

import promptls
from tests.stand_in import completion
from tests.stored_rows import stored_rows

pytestmark = pytest.mark.usefixtures("without_http", "table")
HEADER = "cases: t.csv\nexpect: int\nanswer: '{{n}}'"
BODY = "A <pirate|teacher|cook> says {{n}}.[ Please.]"


@pytest.fixture
def table(sums, write, endpoint):
    write("t.csv", "n\n" + "\n".join(map(str, range(1, 41))))
    sums(BODY, HEADER)
    passing(endpoint, lambda text, n: n % 4 == 0 or ("teacher" in text and n > 4))


def passing(endpoint, is_right):
    def respond(text):
        n = int(re.search(r"\d+", text)[0])
        return completion(str(n if is_right(text, n) else 0))

    endpoint.respond = respond


def report(cli, flags="", command="run"):
    return json.loads(cli(f"{command} a.prompt --format json {flags}")[1])


def test_the_report_opens_with_the_answer(cli):
    output = cli("run a.prompt")[1]
    assert output.split("\n")[2:7] == [
        "    A teacher says {{n}}. Please.",
        "",
        "It passes 92% (37/40, 95% interval 80%–97%).",
        "Of the others that were tried, 1 of 5 could be as good.",
        "It was chosen on these cases, so its rate may be too high.",
    ]
    assert "A <pirate|teacher ⟨+68⟩|cook ⟨0⟩> says" in output and "Cases that always fail: 3." in output
    assert (
        "“teacher” wins, by 68 points" in output
        and "does not matter: the alternatives are within ±5" in output
    )
    assert cli("report a.prompt")[1] == output


def test_the_json_report(cli):
    found = report(cli)
    rows, best = found["tables"][0]["rows"], found["best"]
    assert [(each["effect"], each["wins"]) for each in rows] == [(0, False), (67.5, True), (0, False)]
    assert rows[1]["effect_interval"] == pytest.approx([52.3, 82.7], abs=0.1)
    variant = next(each for each in promptls.load("a.prompt").variants() if each.wording == best["wording"])
    assert [each.text for each in variant.choices] == [each["text"] for each in best["choices"]]
    assert [each["rate"] for each in found["wordings"]] == [best["rate"], 0.925, *[0.25] * 4]


def test_an_interaction_is_told_and_the_best_wording_is_a_whole_one(cli, sums, endpoint):
    sums("<a|b><c|d> {{n}}", HEADER)
    passing(endpoint, lambda text, n: n <= {"ac": 30, "ad": 30, "bc": 0, "bd": 38}[text[:2]])
    found = report(cli)
    assert (
        found["best"]["text"] == "bd {{n}}"
        and "“b” (Line 6, column 1) does 95 points" in found["interactions"][0]
    )


def test_a_close_call_says_how_many_more_cases(cli, sums, endpoint):
    sums("<a|b> {{n}}", HEADER)
    passing(endpoint, lambda text, n: n < 12 if text[0] == "a" else 5 < n < 22)
    assert re.search(r"too close to call\. About \d+ more cases", report(cli)["tables"][0]["finding"])


def test_a_nested_group_is_compared_where_it_is_reached(cli, sums, endpoint):
    sums("<x<a|b>|y> {{n}}", HEADER)
    passing(endpoint, lambda text, n: text.startswith("xb") or n <= 10)
    assert [each["rows"][1]["effect"] for each in report(cli)["tables"]] == [-37.5, 75]


def test_errors_on_easy_cases_harm_no_wording_and_a_failed_one_is_listed(cli, sums, endpoint):
    sums("<a|b|c> {{n}}", HEADER)
    passing(endpoint, lambda _, n: n % 2)
    answer = endpoint.respond
    endpoint.respond = lambda text: (400, {}, {}) if re.match(r"c|b \d*[135]$", text) else answer(text)
    found = report(cli)
    assert [each["effect"] for each in found["tables"][0]["rows"]] == [0, 0, None]
    assert (found["wordings"][-1]["rate"], found["wordings"][-1]["total"]) == (None, 0)


def test_the_same_cases_for_every_wording(cli, endpoint):
    assert "cover only 30 of" in cli("run a.prompt --cases 5")[1]
    batch = cli("expand a.prompt --cases 5 --format openai-batch --model m")[1].splitlines()
    assert sorted(json.loads(each)["body"]["messages"][0]["content"] for each in batch) == sorted(
        endpoint.texts
    )
    assert len({re.search(r"\d+", each)[0] for each in endpoint.texts}) == 5
    assert "6 to send, 30 already" in cli("run a.prompt --cases 6")[2]


@pytest.mark.parametrize(("flags", "count"), [("--cases 2", 12), ("--budget 60", 60)])
def test_a_dry_run_sends_and_writes_nothing(cli, endpoint, flags, count):
    code, output, _ = cli(f"run a.prompt --dry-run {flags}")
    assert code == 0 and "A teacher says" in output and f"{count} requests, with about" in output
    assert not endpoint.requests and not list(Path().glob("a.re*"))


def test_a_search_is_measured_on_other_cases(cli, endpoint):
    best = report(cli, "--budget 90")["best"]
    written = Path("a.results.jsonl").read_text()
    *rows, end = stored_rows()
    held = {each["vars"]["n"] for each in rows if each["request"] in end["held_back"]}
    chose = {each["vars"]["n"] for each in rows[: -2 * len(held)]}  # the first wording meets them too
    assert len(endpoint.requests) <= 90 and "teacher" in best["text"] and not held & chose
    assert (best["total"], best["held_back"]) == (len(held), True) and report(cli, command="report")[
        "best"
    ] == best
    assert report(cli, "--budget 90")["best"] == best and len(endpoint.requests) == len(rows)
    assert Path("a.results.jsonl").read_text() == written


@pytest.mark.parametrize("earlier", ["", "--cases 20", "--budget 120 --seed 1"])
def test_a_search_is_reported_as_it_ran_whatever_was_stored_before(cli, earlier):
    cli(f"run a.prompt {earlier}")
    best = report(cli, "--budget 90")["best"]
    assert best["held_back"] and report(cli, command="report")["best"] == best
    assert cli("pin a.prompt")[1].endswith(best["text"] + "\n")


@pytest.mark.parametrize("sends_more", [True, False])
def test_a_plain_run_ends_the_report_of_a_search(cli, sends_more):
    cli("run a.prompt --dry-run" if sends_more else "run a.prompt")
    cli("run a.prompt --budget 90")
    assert report(cli)["best"] == report(cli, command="report")["best"]


def test_a_winner_for_another_answer_is_not_kept(cli, sums):
    cli("run a.prompt")
    cli("run a.prompt --budget 90")
    sums(BODY, HEADER.replace("{{n}}", "0"))
    assert "pirate" in report(cli, command="report")["best"]["text"]


def test_a_baseline_has_the_winner_of_a_search_after_an_edit_is_undone(cli, sums):
    cli("run a.prompt --budget 90")
    sums("The <cook|pirate|sailor> says {{n}}.[ Please.]", HEADER)
    cli("run a.prompt")
    sums(BODY, HEADER)
    cli("run a.prompt --budget 90")
    shutil.copy("a.results.jsonl", "b.jsonl")
    assert report(cli, "--budget 90 --baseline b.jsonl")["baseline"]["change"] == 0


def test_a_search_resumes_on_the_same_path(cli, endpoint):
    best, whole = report(cli, "--budget 90 --results whole.jsonl")["best"], sorted(endpoint.texts)
    endpoint.requests, endpoint.script = [], [*[None] * 50, (401, {}, {})]
    assert cli("run a.prompt --budget 90 --concurrency 1")[0] == 2
    del endpoint.requests[-1]
    resumed = report(cli, "--budget 90")["best"]
    assert resumed == best | {"latency": resumed["latency"]} and sorted(endpoint.texts) == whole


def test_stored_replies_are_free_to_a_search(cli, endpoint):
    cli("run a.prompt")
    assert "teacher" in report(cli, "--budget 2")["best"]["text"] and len(endpoint.requests) == 240


def test_a_search_among_more_wordings_than_can_be_listed(cli, sums, endpoint):
    sums("<a|b>" * 40 + " {{n}}", HEADER)
    passing(endpoint, lambda text, n: text[:4].count("b") * 10 >= n)
    best = report(cli, "--budget 600")["best"]
    assert best["text"].startswith("bbbb") and len(endpoint.requests) <= 600
    assert cli(f"pin a.prompt --wording {best['wording'][:8]}")[1].endswith(best["text"] + "\n")


@pytest.mark.parametrize(("header", "flags"), [("\nmodel: [one, two]", ""), ("", "--models one,two")])
def test_models_are_compared(cli, sums, endpoint, header, flags):
    sums("<a|b><c|d> {{n}}", HEADER + header)
    liked = {"one": "c", "two": "d"}
    passing(
        endpoint,
        lambda text, n: n <= 20 * ((text[0] == "b") + (text[1] == liked[endpoint.requests[-1]["model"]])),
    )
    for found in report(cli, f"{flags} --concurrency 1"), report(cli, flags, "report"):
        assert [(each["model"], each["best"]["text"][:2]) for each in found["models"]] == [
            ("one", "bc"),
            ("two", "bd"),
        ]
        assert [(each["label"], each["effects"]) for each in found["shared_effects"]] == [("b", [50, 50])]
    assert "Effects that hold for every model" in cli(f"run a.prompt {flags}")[1]


def test_a_baseline(cli, sums):
    sums("teacher {{n}}", HEADER)
    cli("run a.prompt --results old.jsonl")
    sums("A teacher: {{n}}", HEADER)
    assert cli("run a.prompt --baseline old.jsonl")[0] == 0
    sums("pirate {{n}}", HEADER)
    code, output, _ = cli("run a.prompt --baseline old.jsonl")
    assert (
        code == 1
        and "−68 points on 40 shared cases" in output
        and "Broke: n: 5 (wrong: 0, and not 5)\n" in output
    )
    few = report(cli, "--baseline old.jsonl --cases 2")["baseline"]
    assert "That is a significant drop." not in few["reasons"]
    assert len(report(cli, "--baseline old.jsonl")["baseline"]["broken"]) == 27


def test_a_folder_as_junit(cli, write, endpoint):
    write("b.prompt", "---\ninclude: {f: f.prompt}\nanswer: x\n---\n{{> f}}")
    write("f.prompt", "99")
    answer = endpoint.respond
    endpoint.respond = lambda text: completion("<&\x00") if text == "99" else answer(text)
    code, output, _ = cli("run . --format junit")
    root = ElementTree.fromstring(output)
    assert code == 0 and [(each.get("tests"), each.get("failures")) for each in root] == [
        ("240", "126"),
        ("1", "1"),
    ]
    shutil.copytree(".", "../old")
    assert [
        each["baseline"]["change"] for each in json.loads(cli("run . --format json --baseline ../old")[1])
    ] == [0, 0]


def test_the_report_is_printed_though_the_page_cannot_be_written(cli, write):
    write("file", "")
    code, output, errors = cli("run a.prompt --cases 1 --html file/a.html")
    assert code == 2 and "passed" in output and "cannot write the page" in errors


def test_from_python(cli):
    assert promptls.run("a.prompt", cases=10) == report(cli, "--cases 10")
    assert promptls.run("a.prompt", values={"n": 8})["passed"] == 6
    with pytest.raises(ValueError, match="budget"):
        promptls.run("a.prompt", budget=0)


def test_a_baseline_is_its_best_wording_to_a_pinned_file_and_is_never_the_results(cli, write):
    cli("run a.prompt --results old.jsonl")
    write("b.prompt", cli("pin a.prompt --results old.jsonl")[1])
    assert "baseline: 0 points on 40" in cli("run b.prompt --baseline old.jsonl")[1]
    assert "must be a copy" in cli("run b.prompt --baseline b.results.jsonl")[2]


def test_the_gates_of_a_search_take_its_winner(cli):
    cli("run a.prompt --results old.jsonl")
    code, output, _ = cli("run a.prompt --budget 90 --baseline old.jsonl --fail-under 0.8")
    assert code == 0 and "baseline: 0 points" in output


def test_a_search_gets_past_its_old_failures(cli, sums, endpoint):
    sums("<pirate|teacher><a|b|c><d|e|f> {{n}}", HEADER)
    answer = endpoint.respond
    endpoint.respond = lambda text: (400, {}, {}) if "pirate" in text else answer(text)
    first, again = (report(cli, "--budget 120 --concurrency 1")["best"] for _ in range(2))
    assert first == again and first["held_back"]


def test_a_budget_that_covers_everything_runs_it_all(cli):
    assert report(cli, "--budget 240") == report(cli)


def test_a_dry_run_needs_no_key(cli, user_settings):
    user_settings.unlink()
    assert report(cli, "--dry-run --model any")["requests"] == 240


def test_with_nothing_to_check_no_wording_is_the_best(cli, sums):
    sums("<a|b> 1", "model: m")
    assert report(cli)["best"] is None and cli("pin a.prompt")[0] == 2
