"""What a search says of its winner, when it warns, and the searches that an earlier release ended."""

import json
from pathlib import Path

import pytest
from scipy import stats

from promptls.runner.results.names import RequestName
from tests.cli.test_comparing import BODY, HEADER, passing, report, table  # noqa: F401

pytestmark = pytest.mark.usefixtures("without_http", "table")
RELEASED = Path(__file__).parent.parent / "released" / "search-2"


def replies():
    rows = map(json.loads, Path("a.results.jsonl").read_text().splitlines())
    return [row for row in rows if row["kind"] == "reply"]


def test_the_gain_is_paired_on_the_held_back_cases(cli, endpoint):
    best, rows = report(cli, "--budget 120")["best"], replies()
    assert len(endpoint.requests) <= 120
    final = sorted(rows[-2 * best["total"] :], key=lambda row: row["vars"]["n"])
    winner, first = (
        [100 * (row["outcome"] == "passed") for row in final if row["wording"] == wording]
        for wording in (best["wording"], next(row["wording"] for row in final if "pirate" in row["text"]))
    )
    assert best["gain"] == pytest.approx((sum(winner) - sum(first)) / 20) and best["gain"] > 0
    assert best["gain_interval"] == pytest.approx(stats.ttest_rel(winner, first).confidence_interval())
    assert "Against the file's first wording, it scores +" in cli("run a.prompt --budget 120")[1]


def test_a_first_wording_that_wins_gains_nothing(cli, endpoint):
    passing(endpoint, lambda text, n: "pirate" in text and "Please" in text)
    best = report(cli, "--budget 120")["best"]
    assert (best["gain"], best["gain_interval"]) == (0, [0, 0])
    assert "It is the file's first wording" in cli("run a.prompt --budget 120")[1]


def test_without_a_search_there_is_no_gain(cli):
    best = report(cli)["best"]
    assert best["gain"] is best["gain_interval"] is None


@pytest.mark.parametrize(("flags", "needed"), [("", 60), ("--models one,two", 120)])
def test_a_budget_that_is_too_small_is_named_with_one_that_is_not(cli, flags, needed):
    assert f"at least --budget {needed}" in cli(f"run a.prompt --dry-run --budget {needed - 1} {flags}")[2]
    assert "too small" not in cli(f"run a.prompt --dry-run --budget {needed} {flags}")[2]
    assert "under 20 cases" in cli(f"run a.prompt --dry-run --budget {needed} --cases 19 {flags}")[2]


def test_a_search_keeps_to_some_cases(cli):
    best = report(cli, "--budget 90 --cases 24")["best"]
    assert "teacher" in best["text"] and len({row["vars"]["n"] for row in replies()}) <= 24


def test_a_search_spends_nothing_on_unlabelled_cases(cli, sums, write):
    write("t.csv", "n,right\n" + "\n".join(f"{n},{n if n % 2 else ''}" for n in range(1, 81)))
    sums(BODY, HEADER.replace("{{n}}", "{{right}}"))
    assert report(cli, "--budget 90")["best"]["total"] == 15
    assert all(row["vars"]["n"] % 2 for row in replies())


@pytest.fixture
def released(cli):
    """The second release's `--budget 60` on this file. A model's digest holds its address, which varies."""
    cli("run a.prompt --sample 1 --results new.jsonl")
    rows = map(json.loads, Path("new.jsonl").read_text().splitlines())
    now = next(row["request"] for row in rows if row["kind"] == "reply")
    written = (RELEASED / "rows.jsonl").read_text()
    then = json.loads(written.splitlines()[0])["request"]
    old, new = (RequestName.parse(name).key.setup.model for name in (then, now))
    Path("a.results.jsonl").write_text(written.replace(old, new))
    return json.loads((RELEASED / "best.json").read_text())


def test_a_search_that_a_release_ended_keeps_its_winner_and_sends_nothing(cli, endpoint, released):
    endpoint.requests.clear()
    for command, flags in ("run", "--budget 60"), ("report", ""), ("run", "--budget 60"):
        best = report(cli, flags, command)["best"]
        assert {field: best[field] for field in released} == released and best["gain"] is None
    assert not endpoint.requests


@pytest.mark.parametrize(("flags", "header"), [("--seed 1", HEADER), ("", HEADER.replace("{{n}}", "0"))])
def test_another_command_or_answer_searches_anew(cli, endpoint, sums, released, flags, header):
    endpoint.requests.clear()
    sums(BODY, header)
    assert report(cli, f"--budget 60 {flags}")["best"]["gain"] is not None and endpoint.requests
