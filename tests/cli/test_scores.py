"""With `score`, the ranking, the effects, the search and both gates go by the mean score."""

import json
import re
import shutil
from pathlib import Path

import pytest

from tests.stand_in import completion

pytestmark = pytest.mark.usefixtures("without_http")
ANSWER = "cases: t.csv\nexpect: int\nanswer: '{{n}}'"
HEADER = f"{ANSWER}\nscore: {{judge: 'How warm is it?'}}"
# Each word answers rightly up to a number, and gets a grade from 1 to 5.
WORDS = {"cold": (40, 2), "mild": (40, 3), "warm": (36, 5)}


@pytest.fixture(autouse=True)
def model(endpoint, write, sums):
    def respond(text):
        if "How warm is it?" in (sent := json.dumps(endpoint.requests[-1]["messages"])):
            grade = WORDS[re.search(r"said (\w+)ly", sent)[1]][1]
            return completion(json.dumps({"reason": "It is so.", "grade": grade}))
        word, n = text.split()[0], int(text.split()[1])
        return completion(f"{n if n <= WORDS[word][0] else 0}, said {word}ly")

    endpoint.respond = respond
    write("t.csv", "\n".join(["n", *map(str, range(1, 41))]))
    sums("<cold|warm> {{n}}", HEADER)


@pytest.fixture
def run(cli):
    def run(flags=""):
        code, output, _ = cli(f"run a.prompt --concurrency 1 --format json {flags}")
        return code, json.loads(output)

    return run


def test_the_best_wording_has_the_best_mean_score_and_not_the_most_passes(cli, run):
    found = run()[1]
    assert [(each["rate"], each["score"]) for each in found["wordings"]] == [(0.9, 0.9), (1, 0.25)]
    assert [(row["effect"], row["wins"]) for row in found["tables"][0]["rows"]] == [(0, False), (65, True)]
    low, high = found["best"]["score_interval"]
    assert 0.7 < low < 0.9 < high < 1 and json.loads(cli("report a.prompt --format json")[1]) == found
    assert "It scores 90% (36/40 pass," in cli("report a.prompt")[1]
    assert "score 0.25" in Path("a.report.html").read_text() and cli("pin a.prompt")[1].endswith(
        "warm {{n}}\n"
    )


def test_without_a_score_no_rate_has_one(run, sums):
    sums("<cold|warm> {{n}}", ANSWER)
    found = run()[1]
    assert found["best"]["text"] == "cold {{n}}" and '"score' not in json.dumps(found)


def test_a_search_goes_by_the_score(cli, run, sums):
    sums("<cold|mild|warm> {{n}}[ Please.]", HEADER)
    best = run("--budget 200")[1]["best"]
    assert best["text"].startswith("warm") and best["held_back"] and best["gain"] > 40
    assert json.loads(cli("report a.prompt --format json")[1])["best"] == best


def test_a_search_by_passes_names_no_winner_for_a_score(cli, run, sums):
    sums("<cold|mild|warm> {{n}}[ Please.]", ANSWER)
    run("--budget 100")
    sums("<cold|mild|warm> {{n}}[ Please.]", HEADER)
    assert cli("pin a.prompt")[0] == 2


def test_a_least_rate_is_held_against_the_mean_score(cli, sums):
    sums("mild {{n}}", HEADER)
    assert cli("run a.prompt --concurrency 1 --fail-under 50")[0] == 0
    code, _, errors = cli("run a.prompt --fail-under 51")
    assert code == 1 and "The mean score, 50.00%, is under 51.00%" in errors


def test_a_lower_score_fails_the_baseline_though_more_replies_pass(run, sums):
    sums("warm {{n}}", HEADER)
    run()
    shutil.copy("a.results.jsonl", "b.jsonl")
    sums("mild {{n}}", HEADER)
    code, found = run("--baseline b.jsonl")
    assert (code, found["baseline"]["change"], found["baseline"]["by_score"]) == (1, -40, True)
    assert found["baseline"]["broken_cases"][0] == {"name": "n: 1", "reason": "scores 0.5"}


def test_a_baseline_without_scores_is_compared_by_passes(run, sums):
    sums("cold {{n}}", ANSWER)
    run()
    shutil.copy("a.results.jsonl", "b.jsonl")
    sums("cold {{n}}", HEADER)
    code, found = run("--baseline b.jsonl")
    assert (code, found["baseline"]["change"], found["baseline"]["by_score"]) == (0, 0, False)
