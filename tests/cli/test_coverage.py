"""What `coverage` finds and prints, and what it refuses."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import promptls
from promptls.runner.coverage.outcome import CoverageOutcome, last_outcomes
from promptls.runner.results.store import read_stored
from tests.shop import (
    FEW_QUESTIONS,
    FINDINGS,
    HEADER,
    LINES,
    ONE_OF_EACH,
    QUESTIONS,
    covered,
    findings,
    last_fact,
    with_luck,
)
from tests.stand_in import completion

pytestmark = pytest.mark.usefixtures("shop")
OF_THE_FEW = ["unneeded", "needed", "needed"]


def test_each_unit_has_its_place_finding_cases_and_twins(cli, shop, endpoint):
    shop(LINES, questions=[*ONE_OF_EACH, QUESTIONS[1]])
    outcome = covered(cli)
    units = outcome["units"]
    assert findings(outcome) == FINDINGS
    assert [(unit["path"], unit["line"], unit["end_line"], unit["text"]) for unit in units] == [
        (None, line, line, text) for line, text in enumerate(LINES, 5)
    ]
    cases = [[case["case"] for case in unit["cases"]] for unit in units]
    assert cases == [[], [1, 5], [2], [3], [], [4], [3], [1, 5], []]
    assert {unit["number"]: unit["twins"] for unit in units if unit["twins"]} == {4: [7], 7: [4]}
    assert (outcome["passing"], outcome["case_count"], outcome["ended"]) == (3, 5, "finished")
    assert len(set(endpoint.texts)) == len(endpoint.texts) == outcome["requests"] <= outcome["budget"]

    code, text, _ = cli("coverage a.prompt")
    assert code == 0 and "delete it, or add a case for it" in text
    assert re.search(r"line 12 +harmful +Once, returns: 14.\n +breaks 2 cases:\n.*What of returns\?", text)
    assert re.search(r"line 8 +needed +city: Utrecht.\n +line 11 says the same.*: Again, city", text)


def test_the_record_is_the_output_and_leads_to_the_replies(cli):
    printed, stored = covered(cli), read_stored([Path("a.results.jsonl")])
    [outcome] = last_outcomes(stored).values()
    assert outcome == CoverageOutcome.from_json(printed) and outcome.as_json() == printed
    _, with_it, without_it = outcome.units[1].needed_by[0]
    assert [trial.reply_in(stored).text for trial in (with_it, without_it)] == ["45", "No idea"]
    assert "it lacks `45`" in without_it.reason and 1 in without_it.left_out


def test_a_case_that_never_passes_is_named(cli, shop):
    shop(questions=[*FEW_QUESTIONS, ("And parking?", "free")])
    assert covered(cli)["never_passing"] == [{"case": 3, "name": "fact: free"}]
    assert re.search(r"fail whatever is left out.*\n  fact: free", cli("coverage a.prompt")[1])


def test_copies_and_unlabelled_cases_are_left_out(cli, shop, endpoint):
    questions = [("And parking?", ""), *FEW_QUESTIONS, QUESTIONS[0]]
    shop(header="cases: questions.csv\nanswer: '{{fact}}'", questions=questions)
    _, out, errors = cli("coverage a.prompt --format json")
    assert [case["case"] for case in json.loads(out)["units"][2]["cases"]] == [3]
    assert json.loads(out)["case_count"] == 2 and "`answer` is empty: 1" in errors
    assert not any("parking" in text for text in endpoint.texts)


def test_some_cases_can_be_drawn_and_nothing_is_claimed_of_the_others(cli, shop, endpoint):
    shop(questions=QUESTIONS[:6])
    assert covered(cli, "--cases 2")["case_count"] == 2
    assert len({text.splitlines()[-1] for text in endpoint.texts}) == 2
    errors, page = cli("coverage a.prompt --cases 2 --trim")[2], Path("a.coverage.html").read_text()
    assert "Only 2 of the 6 cases were run" in errors and "Only 2 of the 6 cases were run" in page
    assert "run on only the sample" in errors and "It breaks no case of the sample" in page


def test_a_case_that_passes_and_fails_by_chance_is_named(cli, shop, endpoint):
    shop(
        [*LINES[:3], "We care.", "Avoid slang.", "Smile."], questions=[*FEW_QUESTIONS, ("And luck?", "good")]
    )

    endpoint.respond = with_luck(is_good_if_odd=True)
    code, text, _ = cli("coverage a.prompt --budget 80")
    assert code == 0 and re.search(r"cases are unstable.*\n  fact: good\nThey may need a unit", text)
    assert "2 needed, 0 harmful, 4 unneeded" in text and text.count("fact: good") == 1


def test_a_prompt_without_cases_is_its_own_case(cli, write, endpoint):
    write("a.prompt", "---\nanswer: 7\n---\nBe kind.\nAdd 3 and 4.\n")
    endpoint.respond = lambda text: completion("7" if "Add" in text else "Hello")
    code, text, _ = cli("coverage a.prompt")
    assert code == 0 and re.search(r"needed +Add 3 and 4.\n.*1 case:\n +the only case", text)
    assert all(endpoint.texts)


def test_a_unit_of_a_fragment_has_its_path(cli, shop, write):
    write("_facts.prompt", "\n".join(LINES[:3]))
    shop(["{{> facts}}"])
    outcome = covered(cli)
    assert [(unit["path"], unit["line"]) for unit in outcome["units"]] == [
        ("_facts.prompt", n) for n in (1, 2, 3)
    ]
    assert findings(outcome) == OF_THE_FEW and "_facts.prompt:2  needed" in cli("coverage a.prompt")[1]


def test_a_judge_sees_the_whole_prompt_and_counts_in_the_budget(cli, shop, endpoint):
    def respond(text):
        if not text.startswith("You judge"):
            return last_fact(text)
        is_lost = "No idea" in endpoint.requests[-1]["messages"][1]["content"]
        return completion(json.dumps({"reason": "r", "verdict": "no" if is_lost else "yes"}))

    plain = covered(cli, "--results plain.jsonl")
    shop(header="cases: questions.csv\nchecks: [{judge: Does it answer}]")
    endpoint.respond, endpoint.requests = respond, []
    outcome = covered(cli, "--concurrency 1")
    assert findings(outcome) == OF_THE_FEW and outcome["budget"] == 2 * plain["budget"]
    questions = [
        request["messages"][1]["content"] for request in endpoint.requests if request["messages"][1:]
    ]
    assert questions and all(line in question for question in questions for line in LINES[:3])
    assert (sent := len(endpoint.requests)) <= outcome["requests"]
    assert covered(cli) == outcome
    assert "2/2 passed" in cli("run a.prompt")[1] and "2/2 passed" in cli("report a.prompt")[1]
    assert len(endpoint.requests) == sent


def test_a_unit_that_raises_a_score_is_needed_and_python_needs_trust(cli, shop, write, endpoint):
    write("grade.py", "def grade(reply, case):\n    return 0.9 if reply == str(case['fact']) else 0.4\n")
    shop(header="cases: questions.csv\nscore: {python: grade.py:grade}")
    code, _, errors = cli("coverage a.prompt")
    assert code == 2 and "--trust" in errors and not endpoint.requests
    outcome = covered(cli, "--trust")
    evidence = outcome["units"][1]["cases"][0]
    assert findings(outcome) == OF_THE_FEW
    assert (evidence["with_it"]["score"], evidence["without_it"]["score"]) == (0.9, 0.4)
    assert any("falls to 0 or by over 0.1" in note for note in outcome["notes"])


def test_of_a_matrix_it_takes_the_best_wording_or_the_one_that_is_named(cli, shop):
    shop([LINES[0], "returns: <14|45>.", LINES[2]])
    code, _, errors = cli("coverage a.prompt")
    assert code == 2 and "2 wordings" in errors and errors.count("--wording") == 1
    best = json.loads(cli("run a.prompt --format json")[1])["best"]
    outcome = covered(cli)
    assert (outcome["wording"], outcome["passing"], findings(outcome)) == (2, 2, OF_THE_FEW)
    assert outcome["wording_id"] in best.values()
    first = json.loads(cli("expand a.prompt --format jsonl --limit 1")[1])["wording"]
    assert covered(cli, f"--wording {first[:6]}")["passing"] == 1


def test_of_several_prompts_one_must_be_the_best_or_be_named(cli, shop):
    shop(["Be brief.", "{{question}}", "===", *LINES[:3]])
    code, _, errors = cli("coverage a.prompt")
    assert code == 2 and "the file has 2 prompts" in errors and "--wording" in errors
    cli("run a.prompt")
    outcome = covered(cli)
    assert (outcome["prompt"], outcome["units"][0]["line"], findings(outcome)) == (2, 8, OF_THE_FEW)


@pytest.mark.parametrize(
    ("changes", "arguments", "message"),
    [
        ({"header": "cases: questions.csv"}, "a.prompt", "needs `expect`, `answer`, `checks` or `score`"),
        ({"lines": []}, "a.prompt", "no unit to leave out"),
        ({"header": f"{HEADER}\nmodel: [a, b]"}, "a.prompt", "several models"),
        ({"lines": ["<a|b>"]}, "a.prompt --wording zz", "no wording has an id that starts with zz"),
        ({"questions": [(f"{n}?", n) for n in range(2001)]}, "a.prompt", "Draw some with --cases N"),
        ({}, "a.prompt --budget 100001", "limit of 100,000 requests"),
        ({}, "a.prompt --timeout 0", "--timeout must be more than 0"),
        ({}, "a.prompt --max-cost 1", "needs a price"),
        ({}, "a.prompt --results r --html r", "must differ"),
        ({}, ".", "must be one prompt file"),
    ],
)
def test_what_cannot_be_measured_is_refused(cli, shop, endpoint, changes, arguments, message):
    shop(**changes)
    code, out, errors = cli(f"coverage {arguments}")
    assert (code, out, endpoint.requests) == (2, "", []) and message in errors
    assert not Path("a.results.jsonl").exists()


@pytest.mark.parametrize("flags", ["", "--trim"])
def test_a_budget_too_small_is_refused_with_the_least_that_would_do(cli, shop, endpoint, flags):
    shop(LINES[:5])
    least = int(
        re.search(r"least that would do is (\d+)", cli(f"coverage a.prompt --budget 5 {flags}")[2])[1]
    )
    assert cli(f"coverage a.prompt --budget {least - 1} {flags}")[0] == 2 and not endpoint.requests
    assert covered(cli, f"--budget {least} {flags}")["ended"] == "finished"
    assert len(endpoint.requests) <= least


def test_a_line_cannot_move_the_cursor(cli, shop):
    shop(["Be \x1bc kind.", *LINES[1:3]])
    code, text, errors = cli("coverage a.prompt")
    assert code == 0 and "\\x1b" in text and "\x1b" not in text + errors + cli("coverage a.prompt --trim")[2]


def test_python_gets_what_the_command_prints(cli):
    assert promptls.coverage("a.prompt", trim=True, seed=1) == covered(cli, "--trim --seed 1")
    with pytest.raises(ValueError, match="budget must be a whole number"):
        promptls.coverage("a.prompt", budget=0)
    with pytest.raises(RuntimeError, match="least that would do"):
        promptls.coverage("a.prompt", budget=1)


def test_the_server_can_tell_an_old_outcome_without_numpy():
    modules = "promptls.runner.coverage.subject, promptls.runner.coverage.outcome"
    subprocess.run(
        [sys.executable, "-c", f"import sys, {modules}; assert 'numpy' not in sys.modules"], check=True
    )
