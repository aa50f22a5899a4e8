"""Every run leaves a record, and no wording wins by what is unknown or counted twice."""

import json
import re
import shutil
from pathlib import Path

import pytest

from tests.stand_in import completion

pytestmark = pytest.mark.usefixtures("without_http")
HEADER = "cases: t.csv\nexpect: int\nanswer: '{{n}}'"
STORED = Path(__file__).parent.parent / "stored"


@pytest.fixture(autouse=True)
def model(endpoint, write, sums):
    def respond(text):
        n = int(re.search(r"\d+", text)[0])
        return completion(str(n if n <= {"good": 18, "fair": 12, "poor": 4}[text.split()[0]] else 0))

    endpoint.respond = respond
    write("t.csv", "\n".join(["n", *map(str, range(1, 21))]))
    sums("<fair|good> {{n}}", HEADER)


def records():
    rows = map(json.loads, Path("a.results.jsonl").read_text().splitlines())
    return [row for row in rows if row["kind"] == "record"]


def endings():
    return [[run["ended"] for run in record["models"]] for record in records()]


def report(cli, command="report a.prompt"):
    return json.loads(cli(f"{command} --format json")[1])


def test_a_run_that_sends_nothing_is_recorded_unless_it_equals_the_last(cli, endpoint):
    for flags in "", "", "--cases 3", "--cases 3", "":
        cli(f"run a.prompt {flags}")
    assert endings() == [["started"], ["finished"], ["finished"], ["finished"]]
    assert [record["asked"]["cases"] for record in records()] == [None, None, 3, None]
    assert len(endpoint.requests) == 40


def test_a_record_says_how_each_model_ended(cli, endpoint):
    endpoint.script = [*[None] * 50, (401, {}, {})]
    cli("run a.prompt --models one,two --concurrency 1")
    assert endings() == [["started", "started"], ["finished", "stopped"]]


def test_a_plain_report_keeps_the_models_of_the_last_run(cli):
    cli("run a.prompt --model old")
    ran = report(cli, "run a.prompt --models one,two")
    found = report(cli)
    assert {each["model"] for each in found["models"]} == {"one", "two"} and found["model"] == "two"
    assert found["best"] == ran["models"][1]["best"]


def test_the_last_run_decides_the_model_though_it_sent_nothing(cli):
    for name in "one", "two", "one":
        cli(f"run a.prompt --model {name}")
    assert report(cli)["model"] == "one"


def test_a_plain_pin_takes_the_best_model(cli, endpoint):
    answer = endpoint.respond
    words = {"one": {"fair": "good", "good": "poor"}, "two": {"fair": "poor", "good": "fair"}}
    endpoint.respond = lambda text: answer(words[endpoint.requests[-1]["model"]][text[:4]] + text[4:])
    cli("run a.prompt --models one,two --concurrency 1")
    code, output, errors = cli("pin a.prompt")
    assert code == 0 and output.endswith("fair {{n}}\n") and "The best wording for one" in errors


def test_errors_make_no_winner(cli, endpoint):
    answer = endpoint.respond
    endpoint.respond = lambda text: (400, {}, {}) if re.match(r"fair (1[3-9]|20)", text) else answer(text)
    found = report(cli, "run a.prompt")
    assert found["best"]["text"] == "good {{n}}" and "8 of the outcomes are unknown" in found["doubt"]
    code, output, errors = cli("pin a.prompt")
    assert (code, output) == (2, "") and f"pass --wording {found['best']['wording']}" in errors
    assert cli(f"pin a.prompt --wording {found['best']['wording']}")[0] == 0


def test_an_error_that_cannot_change_the_winner_raises_no_doubt(cli, endpoint):
    answer = endpoint.respond
    endpoint.respond = lambda text: (400, {}, {}) if text == "fair 20" else answer(text)
    assert report(cli, "run a.prompt")["doubt"] is None and cli("pin a.prompt")[0] == 0


def test_an_edit_that_has_not_been_run_makes_no_winner(cli, sums):
    cli("run a.prompt")
    sums("<fair|good|poor> {{n}}", HEADER)
    assert "has changed since its last run" in report(cli)["doubt"] and cli("pin a.prompt")[0] == 2
    sums("<good|fair> {{n}}", HEADER)
    assert cli("pin a.prompt")[1].endswith("good {{n}}\n")


def test_a_stopped_search_makes_no_winner(cli, sums, endpoint):
    sums("<fair|good|poor> {{n}}[ Please.]", HEADER)
    endpoint.script = [*[None] * 15, (401, {}, {})]
    cli("run a.prompt --budget 60 --concurrency 1")
    code, _, errors = cli("pin a.prompt")
    assert code == 2 and "--wording" in errors and report(cli)["doubt"]
    cli("run a.prompt --budget 60")
    assert cli("pin a.prompt")[0] == 0


def test_copies_of_a_row_are_one_case(cli, write):
    write("t.csv", "\n".join(["n", *map(str, [*range(1, 11), *[15] * 20])]))
    for found in report(cli, "run a.prompt"), report(cli):
        assert [(each["passed"], each["total"]) for each in found["wordings"]] == [(11, 11), (10, 11)]
        assert not any(row["wins"] for row in found["tables"][0]["rows"])
        assert "Cases that repeat an earlier one count once. Left out: 19." in found["notes"]


def test_rows_that_send_the_same_and_want_another_answer_are_two_cases(cli, write, sums):
    write("t.csv", "n,a\n1,1\n1,2")
    sums("good {{n}}", HEADER.replace("{{n}}", "{{a}}"))
    assert report(cli, "run a.prompt")["outcomes"] == {"passed": 1, "wrong": 1}


def test_models_that_judge_themselves_keep_their_verdicts(cli, sums, endpoint):
    sums("<fair|good> {{n}}", "cases: t.csv\nchecks: [{judge: 'Is it kind?'}]")

    def respond(text):
        model = endpoint.requests[-1]["model"]
        is_judging = "Is it kind?" in json.dumps(endpoint.requests[-1]["messages"])
        return completion({"one": "Yes.", "two": "No."}[model] if is_judging else f"{model} {text}")

    endpoint.respond = respond
    cli("run a.prompt --models one,two --concurrency 1")
    for command in "report a.prompt", "report a.prompt --models one,two":
        found = {each["model"]: each["outcomes"] for each in report(cli, command)["models"]}
        assert found == {"one": {"passed": 40}, "two": {"wrong": 40}}


@pytest.mark.parametrize("version", ["version-1", "version-2"])
def test_results_of_an_earlier_release_say_that_they_have_no_record(cli, version):
    shutil.copy(STORED / "version-1/sums.prompt", ".")
    shutil.copy(STORED / version / "sums.results.jsonl", ".")
    found = report(cli, "report sums.prompt")
    assert found["total"] and any("no record" in note for note in found["notes"])
