"""What a report says to do, on a terminal, on the page and in JSON."""

import json
import re
from pathlib import Path

import pytest

from promptls.runner.reports import texts
from promptls.runner.reports.comparison import Comparison
from tests.stand_in import completion

pytestmark = pytest.mark.usefixtures("without_http")
HEADER = "cases: t.csv\nexpect: int\nanswer: '{{n}}'"
FAILURE = (400, {"message": "no such model"}, {})


@pytest.fixture
def run(cli, sums, write, endpoint):
    """`outcome` gives True, False or a failure, for a model, a text and the case's number."""

    def run(body, outcome, flags=""):
        def respond(text):
            n = int(re.search(r"\d+", text)[0])
            found = outcome(endpoint.requests[-1]["model"], text, n)
            return found if found is FAILURE else completion(str(n if found else 0))

        write("t.csv", "n\n" + "\n".join(map(str, range(1, 41))))
        sums(body, f"model: one\n{HEADER}")
        endpoint.respond = respond
        return cli(f"run a.prompt --concurrency 1 {flags}")[1]

    return run


@pytest.fixture
def decide(run):
    return lambda body, outcome, flags="": json.loads(run(body, outcome, f"{flags} --format json"))[
        "decision"
    ]


def with_each_report(monkeypatch, change):
    start = Comparison.__init__

    def changed(comparison, reports, *others, **named):
        start(comparison, reports, *others, **named)
        for report in reports:
            change(report)

    monkeypatch.setattr(Comparison, "__init__", changed)


def page():
    return Path("a.report.html").read_text()


def page_data():
    return json.loads(re.search(r'application/json">(.*?)</script>', page())[1])


@pytest.mark.parametrize(
    ("passes", "status"),
    [((10, 38, 10), "proven"), ((10, 38, 37), "ahead"), ((36, 38, 37), "unproven"), ((0, 0, 0), "failing")],
)
def test_only_a_corrected_test_proves_a_lead(run, decide, passes, status):
    arguments = "<a|b|c> {{n}}", lambda _, text, n: n <= passes["abc".index(text[0])]
    decision = decide(*arguments)
    assert decision["status"] == status
    assert decision["text"].startswith("Ship") == (status in ("proven", "ahead"))
    assert run(*arguments).startswith(decision["text"]) and decision["text"] in page()


def test_the_command_pins_the_best_model_and_wording(decide, cli):
    best = {"one": ("a", 15), "two": ("b", 38)}
    decision = decide(
        "<a|b> {{n}}",
        lambda model, text, n: text[0] == best[model][0] and n <= best[model][1],
        "--models one,two --results other.jsonl",
    )
    assert (decision["status"], decision["model"]) == ("proven", "two")
    ranking = [(each["model"], each["passed"], each["gap"], each["beaten"]) for each in decision["ranking"]]
    assert ranking == [("two", 38, None, False), ("one", 15, -57.5, True)]
    code, pinned, _ = cli(decision["command"].removeprefix("promptls "))
    assert code == 0 and '"two"' in pinned and pinned.endswith("b {{n}}\n")
    assert re.search(r'href="#model-1">two<.*id="model-1">\s*<h2 class="model">two<', page(), re.DOTALL)


def test_a_gap_between_models_allows_for_the_choice_of_wording(decide):
    def outcome(model, _, n):
        return n <= (30 if model == "one" else 25)

    assert decide("a {{n}}", outcome, "--models one,two")["ranking"][1]["beaten"]
    assert not decide("<a|b|c|d> {{n}}", outcome, "--models one,two")["ranking"][1]["beaten"]


def test_errors_make_no_model_win_or_lose(decide):
    def outcome(model, _, n):
        return n <= 30 if model == "two" else FAILURE if n % 2 else True

    decision = decide("a {{n}}", outcome, "--models one,two")
    assert [(each["model"], each["errors"]) for each in decision["ranking"]] == [("two", 0), ("one", 20)]
    assert decision["status"] == "doubtful" and "requests to one that failed" in decision["doubt"]


def test_a_model_that_failed_is_named(run):
    output = run("a {{n}}", lambda model, *_: model == "one" or FAILURE, "--models one,two --cases 3")
    for shown in output, page():
        assert re.search("two failed: .*no such model", shown) and "Ship" not in shown


def test_a_doubt_is_said_and_nothing_is_shipped(run, monkeypatch):
    with_each_report(monkeypatch, lambda report: setattr(report, "doubt", "The search was stopped."))
    for shown in run("<a|b> {{n}}", lambda _, text, n: text[0] == "b"), page():
        assert "The search was stopped." in shown and "--wording" in shown and "ship" not in shown.lower()


def test_judges_that_differ_prove_no_gap(decide, monkeypatch):
    with_each_report(monkeypatch, lambda report: setattr(report, "judge_name", report.model))
    decision = decide("a {{n}}", lambda model, *_: model == "one", "--models one,two")
    assert decision["status"] == "unproven" and "one for one, two for two" in decision["warnings"][0]
    assert "The judges differ" in page()


def test_no_effect_is_strong_where_it_is_too_close_to_call(run):
    passing = {"a": range(0), "b": range(1, 30), "c": range(5, 36)}
    assert "too close to call" in run("<a|b|c> {{n}}", lambda _, text, n: n in passing[text[0]])
    assert "piece maybe-better" in page() and "piece better" not in page()
    run("<a|b> {{n}}", lambda _, text, n: n in passing[text[0]])
    assert "piece better" in page()


def test_the_cases_that_every_wording_fails_are_listed(run):
    output = run("<a|b> {{n}}", lambda _, text, n: n != 7 and (text[0] == "a" or n != 9))
    assert "always fail: 1. Check their answers first.\n  n: 7 (wanted 7)\n" in output
    assert re.findall(r'data-filter="case"[^>]*><bdi>(.*?)<', page()) == ["n: 7"]


def test_the_page_has_each_wording_and_what_was_sent(run, endpoint):
    run('{{role "system"}}<a|b>\nline {{n}}{{role "user"}}Go.', lambda *_: True, "--cases 2")
    data = page_data()

    def text(places):
        return "\n".join(data["lines"][each] for each in places)

    shown = [
        [(role, text(lines)) for role, lines in data["requests"][each]] for each in data["requestOfReply"]
    ]
    sent = [
        [(each["role"], each["content"]) for each in request["messages"]] for request in endpoint.requests
    ]
    assert sorted(shown) == sorted(sent) and len(set(data["ids"])) == 2
    assert text(data["texts"]["1"]) == '{{role "system"}}b\nline {{n}}{{role "user"}}Go.'


def test_the_texts_of_a_page_are_limited(run, monkeypatch):
    monkeypatch.setattr(texts, "MAX_TEXT_CHARACTERS", 100)
    run("<a|b> {{n}}", lambda *_: True)
    assert page_data()["requests"][0] and page_data()["requests"][-1] is None
