"""How `coverage` resumes, stops, and shares the results with `run`."""

import json
from pathlib import Path

import pytest

from promptls.rewriting.outcomes import Unwritable
from promptls.rewriting.units import Units
from promptls.runner.coverage.outcome import last_outcomes
from promptls.runner.results.store import read_stored
from tests.shop import FEW_QUESTIONS, LINES, QUESTIONS, covered, findings, last_fact

pytestmark = pytest.mark.usefixtures("without_http", "shop")
RESULTS, REFUSAL = Path("a.results.jsonl"), (400, {"message": "out of tea"}, {})


def recorded():
    return last_outcomes(read_stored([RESULTS]))[0]


def test_a_rerun_sends_and_writes_nothing_and_seeds_share_the_replies(cli, shop, endpoint):
    shop(LINES[:5])
    first, stored, sent = covered(cli, "--trim"), RESULTS.read_bytes(), len(endpoint.requests)
    assert covered(cli, "--trim") == first and (RESULTS.read_bytes(), len(endpoint.requests)) == (
        stored,
        sent,
    )
    assert f": 0 to send, {sent} already in" in cli("coverage a.prompt --trim --dry-run")[2]
    other = covered(cli, "--seed 1")
    assert 0 < len(endpoint.requests) - sent < other["requests"]
    assert len(set(endpoint.texts)) == len(endpoint.texts) and covered(cli, "--trim") == first


def test_a_dry_run_shows_the_next_round_and_stores_nothing(cli, endpoint):
    planned = covered(cli, "--dry-run")
    assert len(planned["bodies"]) == 2 and not endpoint.requests and not RESULTS.exists()
    assert planned["requests"] == covered(cli)["budget"]
    assert {body["messages"][0]["content"] for body in planned["bodies"]} == set(endpoint.texts[:2])


def test_a_large_default_budget_needs_a_yes(cli, endpoint, monkeypatch):
    monkeypatch.setattr("promptls.cli.sending.MAX_UNCONFIRMED", 3)
    assert "pass --yes" in cli("coverage a.prompt")[2] and not endpoint.requests
    assert cli("coverage a.prompt --yes")[0] == 0


@pytest.mark.parametrize("commands", [("run", "coverage"), ("coverage", "run")])
def test_the_whole_prompt_is_paid_for_once(cli, endpoint, commands):
    assert [cli(f"{command} a.prompt")[0] for command in commands] == [0, 0]
    assert len(set(endpoint.texts)) == len(endpoint.texts)
    assert "2/2 passed" in cli("report a.prompt")[1]


def test_a_search_takes_over_its_replies_too(cli, shop, endpoint):
    shop(["<a|b|c|d>", "returns: <45|14>.", LINES[2]], questions=QUESTIONS[:6])
    first = json.loads(cli("expand a.prompt --format jsonl --limit 1")[1])["wording"]
    alone = cli("run a.prompt --budget 40 --results alone.jsonl --format json")[1]
    endpoint.requests.clear()
    covered(cli, f"--wording {first}")
    after = cli("run a.prompt --budget 40 --format json")[1]
    assert json.loads(after)["best"]["text"] == json.loads(alone)["best"]["text"]
    assert len(set(endpoint.texts)) == len(endpoint.texts)


@pytest.mark.parametrize("how", ["", "--budget 40"])
def test_what_reads_a_runs_results_sees_no_change(cli, shop, write, how):
    shop(["<a|b|c|d>", "returns: <14|45>.", LINES[2]], questions=QUESTIONS[:6] if how else FEW_QUESTIONS)
    cli(f"run a.prompt {how}")
    write("old.jsonl", RESULTS.read_bytes())
    commands = (
        "report a.prompt --format json",
        "pin a.prompt",
        "report a.prompt --baseline old.jsonl",
    )
    before = list(map(cli, commands))
    assert covered(cli, "--trim")["ended"] == "finished"
    wording = recorded().wording_id
    assert covered(cli, f"--model other --wording {wording}")["model"] == "other"
    assert list(map(cli, commands)) == before
    assert [code for code, _, _ in before] == [0, 0, 0]


def test_at_the_cost_limit_it_stops_with_a_record_and_later_goes_on(cli, endpoint, user_settings):
    user_settings.write_text(
        user_settings.read_text() + "[models.stand-in]\nprice = {input = 1e6, output = 0}\n"
    )
    endpoint.respond = lambda text: last_fact(text) | {"usage": {"prompt_tokens": 1, "completion_tokens": 1}}
    whole = covered(cli, "--results whole.jsonl")
    endpoint.requests.clear()
    code, out, errors = cli(f"coverage a.prompt --max-cost {whole['requests'] - 1}")
    assert code == 2 and "stopped at --max-cost" in errors and "The run stopped early" in out
    assert recorded().ended == "stopped" and "unneeded" in findings(whole)
    assert recorded().count_of("needed") and not recorded().count_of("unneeded")
    assert covered(cli) == whole and len(endpoint.requests) == whole["requests"]


def test_an_interruption_leaves_a_record(cli, monkeypatch):
    replies = iter(range(3, -1, -1))

    def replied(_):
        if not next(replies):
            raise KeyboardInterrupt

    monkeypatch.setattr("promptls.cli.sending.ProgressBar.replied", replied)
    assert cli("coverage a.prompt --concurrency 1")[0] == 130
    assert (recorded().ended, recorded().passing, recorded().count_of("unneeded")) == ("stopped", 2, 0)


def test_a_stopped_run_replaces_a_finished_one_only_after_an_edit(cli, shop, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    def stop(flags):
        """Once the whole prompt has its replies, so that there is a record."""
        assert cli(f"run a.prompt {flags}")[0] == 0
        with monkeypatch.context() as patch:
            patch.setattr("promptls.cli.sending.ProgressBar.replied", interrupt)
            assert cli(f"coverage a.prompt --concurrency 1 {flags}")[0] == 130
        assert read_stored([RESULTS]).about.coverage_records[-1]["ended"] == "stopped"

    covered(cli)
    finished = recorded()
    stop("--model other")
    assert recorded() == finished
    shop([*LINES[:3], "We care."])
    stop("")
    assert (recorded().ended, len(recorded().units)) == ("stopped", 4)


@pytest.mark.parametrize("error", [REFUSAL, (401, {"message": "out of tea"}, {})], ids=["goes on", "stops"])
def test_a_case_that_was_cut_short_is_not_said_to_fail_whatever_is_left_out(cli, shop, endpoint, error):
    shop([LINES[1], "Once, returns: 14."], questions=FEW_QUESTIONS[:1])
    endpoint.respond = lambda text: last_fact(text) if text.count("returns:") == 2 else error
    outcome = covered(cli)
    assert (outcome["passing"], outcome["never_passing"]) == (0, [])
    assert outcome["ended"] == ("finished" if error is REFUSAL else "stopped")


def test_no_finding_rests_on_a_failed_request_and_a_rerun_asks_again(cli, endpoint):
    endpoint.respond = lambda text: last_fact(text) if "friendly" in text else REFUSAL
    code, out, _ = cli("coverage a.prompt")
    assert code == 2 and "out of tea" in out and recorded().units[0].finding == "undecided"
    endpoint.respond = last_fact
    outcome = covered(cli)
    assert (findings(outcome), outcome["failed_requests"]) == (["unneeded", "needed", "needed"], 0)


def test_without_any_reply_the_cause_is_told_and_a_run_does_not_inherit_it(cli, endpoint):
    endpoint.respond = lambda _: REFUSAL
    code, out, errors = cli("coverage a.prompt")
    assert (code, out) == (2, "") and "no case has a score: HTTP 400" in errors
    assert not last_outcomes(read_stored([RESULTS]))
    endpoint.respond = last_fact
    assert "2/2 passed" in cli("run a.prompt")[1]


def test_a_unit_that_cannot_be_left_out_stays_undecided(cli, monkeypatch):
    without = Units.without

    def refusing(units, left_out):
        if 0 in left_out:
            raise Unwritable("The rest would read differently")
        return without(units, left_out)

    monkeypatch.setattr(Units, "without", refusing)
    outcome = covered(cli)
    assert findings(outcome)[0] == "undecided" and "would read differently" in outcome["notes"][0]
