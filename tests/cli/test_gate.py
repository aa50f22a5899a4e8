"""`--baseline` and `--fail-under`, after the histories that ordinary use leaves in the results."""

import json
import re
import shutil
from pathlib import Path

import pytest

import promptls
from tests.stand_in import completion

pytestmark = pytest.mark.usefixtures("without_http")
HEADER = "cases: t.csv\nexpect: int\nanswer: '{{n}}'"
# Each word answers rightly up to this number.
SKILLS = {"good": 57, "fine": 55, "fair": 40, "poor": 20, "bad": 16, "useless": 0}


@pytest.fixture(autouse=True)
def model(endpoint, rows):
    def respond(text):
        n = int(re.search(r"\d+", text)[0])
        return completion(str(n if n > 100 or n <= SKILLS[text.split()[0]] else 0))

    endpoint.respond = respond
    rows(range(1, 61))


@pytest.fixture
def rows(write):
    return lambda values, header="n": write("t.csv", "\n".join([header, *map(str, values)]))


@pytest.fixture
def run(cli, sums):
    """Edits the file and runs it. The result is the exit code, and the JSON report or else the errors."""

    def run(words, flags="", header=HEADER, tag="{{n}}"):
        sums(f"{words} {tag}", header)
        code, output, errors = cli(f"run a.prompt --format json {flags}")
        return code, json.loads(output) if code < 2 else errors

    return run


@pytest.fixture
def gate(run):
    """The results so far become the baseline."""

    def gate(words, flags="", **edits):
        if not Path("b.jsonl").exists():
            shutil.copy("a.results.jsonl", "b.jsonl")
        code, found = run(words, f"--baseline b.jsonl {flags}", **edits)
        return code, found["baseline"] if code < 2 else found

    return gate


def summary(gated):
    code, found = gated
    return code, round(found["change"]), found["cases"]


def test_a_bad_edit_that_was_undone_hides_no_regression(run, gate):
    for words in "good", "bad", "good":
        run(words)
    assert summary(gate("bad")) == (1, -68, 60)


def test_a_good_edit_that_was_undone_makes_no_regression(run, gate):
    for words in "poor", "good", "poor":
        run(words)
    assert summary(gate("poor")) == (0, 0, 60)


def test_a_baseline_has_the_outcomes_of_its_last_run_though_that_sent_nothing(run, gate):
    run("good", header="cases: t.csv\nanswer: never")
    run("good")
    assert summary(gate("poor")) == (1, -62, 60)


def test_rows_that_are_inserted_hide_no_broken_case(run, gate, rows):
    rows(range(1, 41))
    run("fair")
    rows([*range(101, 121), *range(1, 41)])
    run("fair")
    assert summary(gate("poor")) == (1, -33, 60)


def test_an_edit_of_one_alternative_counts(run, gate):
    run("<good|fine>")
    code, found = gate("<good|poor>")
    assert (code, [round(each["change"]) for each in found["comparisons"]]) == (1, [-29, 0])


def test_better_wordings_hide_no_loss_in_the_shared_ones(run, gate, monkeypatch):
    run("<fair|useless>")
    monkeypatch.setitem(SKILLS, "fair", 25)
    code, found = gate("<fair|good>", "--results new.jsonl")
    assert (code, [round(each["change"]) for each in found["comparisons"]]) == (1, [-25, 35])


def test_too_few_cases_that_pair_are_an_error(run, gate, rows):
    header = "cases: t.csv\nexpect: int\nanswer: '{{n}}'"
    rows((f"{n},say {n}" for n in range(1, 61)), "n,q")
    run("good", header=header, tag="{{q}}")
    rows((f"{n},{'say' if n <= 8 else 'Say'} {n}" for n in range(1, 61)), "n,q")
    code, errors = gate("poor", header=header, tag="{{q}}")
    assert code == 2 and "only 8 of this run's 60 cases are in the baseline" in errors


def test_an_id_pairs_rows_that_were_reformatted(run, gate, rows):
    rows((f"case-{n},{n},say {n}" for n in range(1, 61)), "ID,n,q")
    run("good", tag="{{q}}")
    rows((f"case-{n},{n},Say {n}" for n in range(60, 0, -1)), "ID,n,q")
    code, found = gate("fair", tag="{{q}}")
    assert summary((code, found)) == (1, -28, 60)
    assert found["broken_cases"][0] == {"name": "id: case-57", "reason": "wrong: 0, and not 57"}


def test_a_renamed_column_still_pairs(run, gate, rows):
    run("fair")
    rows(range(31, 61), "number")
    assert summary(gate("fair", header=HEADER.replace("{{n}}", "{{number}}"), tag="{{number}}")) == (0, 0, 30)


def test_cases_that_the_baseline_lacks_are_counted(run, gate, rows):
    run("fair")
    rows(range(1, 71))
    code, found = gate("fair")
    assert (code, found["cases"], found["unpaired"]) == (0, 60, 10)


def test_few_cases_that_all_break(run, gate, rows):
    rows(range(1, 5))
    run("good")
    code, found = gate("useless")
    assert code == 1 and "The passing cases fell by half or more." in found["reasons"]


def test_a_limit_on_broken_cases(cli, run, gate):
    run("good")
    assert [gate("fine", flags)[0] for flags in ("", "--max-broken 2", "--max-broken 1")] == [0, 0, 1]
    assert promptls.run("a.prompt", baseline="b.jsonl", max_broken=1)["baseline"]["dropped"]
    assert "--max-broken needs --baseline" in cli("run a.prompt --max-broken 1")[2]


def test_a_run_that_was_stopped_is_no_baseline(run, gate, endpoint):
    run("good")
    endpoint.script = [*[None] * 40, (401, {}, {})]
    assert run("bad", "--concurrency 1")[0] == 2
    assert summary(gate("bad")) == (1, -68, 60)


def test_a_baseline_is_of_the_same_model_or_of_its_only_one(run, gate, endpoint):
    run("good", "--model one")
    assert summary(gate("poor", "--model two")) == (1, -62, 60)
    Path("b.jsonl").unlink()
    assert summary(gate("poor", "--model two")) == (0, 0, 60)
    sent = len(endpoint.requests)
    code, errors = gate("poor", "--model three")
    assert code == 2 and "no finished run of three" in errors and len(endpoint.requests) == sent


def test_a_baseline_without_a_record_says_so(cli, run, gate):
    run("good")
    lines = Path("a.results.jsonl").read_text().splitlines(keepends=True)
    Path("b.jsonl").write_text("".join(line for line in lines if json.loads(line)["kind"] != "record"))
    code, found = gate("poor")
    assert (*summary((code, found)), found["has_record"]) == (1, -62, 60, False)
    assert "The baseline has no record" in cli("run a.prompt --baseline b.jsonl")[1]


def test_a_least_rate_needs_enough_cases_behind_a_winner(run):
    code, errors = run("<good|fair|poor|bad>", "--budget 20 --fail-under 50")
    assert code == 2 and "needs 10 held-back cases" in errors


def test_a_sample_of_an_unchanged_file_breaks_no_case(run, gate):
    run("<good|poor>")
    code, found = gate("<good|poor>", "--sample 30 --max-broken 0")
    assert (code, found["change"], found["broken"]) == (0, 0, [])
    assert gate("<bad|poor>", "--sample 60")[0] == 1


def test_a_whole_run_is_held_against_a_search_by_its_best_wording(run, gate):
    run("<good|poor|bad>", "--budget 120")
    assert summary(gate("<good|poor|bad>"))[:2] == (0, 0)
    assert gate("<fair|poor|bad>")[0] == 1


def test_a_search_is_held_against_the_best_wording_of_a_whole_run(run, gate):
    run("<good|poor|bad>")
    assert summary(gate("<good|poor|bad>", "--budget 120"))[:2] == (0, 0)
    assert gate("<fair|poor|bad>", "--budget 120")[0] == 1


def test_a_report_gates_no_edit_that_has_not_been_run(cli, run, sums):
    run("<good|fine>", "--cases 40")
    shutil.copy("a.results.jsonl", "b.jsonl")
    assert cli("report a.prompt --baseline b.jsonl")[0] == 0
    sums("<good|poor> {{n}}", HEADER)
    code, _, errors = cli("report a.prompt --baseline b.jsonl")
    assert code == 2 and "Run it again" in errors
    assert cli("report a.prompt --baseline b.jsonl --partial")[0] == 0
    run("<good|poor>", "--cases 40")
    assert cli("report a.prompt --baseline b.jsonl")[0] == 1


def test_a_report_gates_no_run_that_stopped(cli, run, endpoint):
    run("good", "--results b.jsonl")
    endpoint.script = [*[None] * 15, (401, {}, {})]
    run("poor", "--concurrency 1")
    code, _, errors = cli("report a.prompt --baseline b.jsonl")
    assert code == 2 and "the last run stopped" in errors


def test_a_record_does_not_stand_for_a_later_run_that_left_none(run, gate):
    run("poor")
    run("good", "--results later.jsonl")
    lines = Path("later.jsonl").read_text().splitlines(keepends=True)
    with open("a.results.jsonl", "a") as results:
        results.writelines(line for line in lines if json.loads(line)["kind"] != "record")
    code, found = gate("poor")
    assert (*summary((code, found)), found["has_record"]) == (1, -62, 60, False)
    Path("b.jsonl").unlink()
    code, found = gate("poor")
    assert (code, found["has_record"]) == (0, True)


def test_a_search_with_nothing_to_score_passes_no_gate(cli, run, rows):
    rows((f"{n}," for n in range(1, 21)), "n,a")
    header = HEADER.replace("{{n}}", "{{a}}")
    code, errors = run("<good|poor>", "--budget 30 --fail-under 90", header)
    assert code == 2 and "every case has an empty `answer`" in errors
    run("<good|poor>", header=header)
    assert "no case with a reply has an `answer`" in cli("pin a.prompt")[2]


def test_the_same_name_on_another_server_is_said(run, gate, cli, other_endpoint):
    run("good")
    assert not gate("fine")[1]["model_changed"]
    other_endpoint.respond = lambda _: completion("1")
    assert gate("fine", f"--base-url {other_endpoint.url}")[1]["model_changed"]
    assert "from another server" in cli("report a.prompt --baseline b.jsonl")[1]
    assert not gate("fine", "--model another")[1]["model_changed"]
