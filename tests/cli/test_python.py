"""A project's own Python as a check or a score: trust, faults, and stored results."""

import json
import os
from pathlib import Path

import pytest

import promptls
from promptls.runner.api import _checked_file
from promptls.runner.python import process
from promptls.runner.worker.findings import stored_reports

CHECKED = "checks: [{python: checks.py:good}]"
TWO = "You are a <teacher|pirate>."  # the stand-in says `3 + 4 = 7` or `It is 8.`
# Each import leaves a mark, so that a test can tell whether the file ran.
MARKING = "open('ran', 'a').write('x')\n"
GOOD = MARKING + "def good(reply, case):\n    return '7' in reply, 'no seven'\n"


@pytest.fixture(autouse=True)
def checked(sums, write, endpoint):
    sums(TWO, CHECKED)
    write("checks.py", GOOD)


def outcomes(cli, command):
    counts = json.loads(cli(f"{command} --format json")[1])["outcomes"]
    return {name: count for name, count in counts.items() if count}


def imports():
    return len(Path("ran").read_text()) if Path("ran").exists() else 0


def page():
    return Path("a.report.html").read_text()


def test_a_function_decides_and_gives_its_reason(cli):
    assert outcomes(cli, "run a.prompt --trust") == {"passed": 1, "wrong": 1}
    assert "no seven" in page() and imports() == 1


def test_nothing_runs_and_nothing_is_sent_without_trust(cli, write, endpoint, tmp_path):
    write("promptls.toml", f"trusted = [{json.dumps(str(tmp_path))}]\ntrust = true")
    status, _, errors = cli("run a.prompt")
    assert status == 2 and "checks.py" in errors and "--trust" in errors
    with pytest.raises(RuntimeError, match="trust=True"):
        promptls.run("a.prompt")
    for command in "check a.prompt", "expand a.prompt", "run a.prompt --dry-run --trust":
        assert cli(command)[0] == 0
    assert not endpoint.requests and not imports()
    assert promptls.run("a.prompt", trust=True)["outcomes"]["passed"] == 1


def test_an_application_needs_no_python_file(sums):
    sums("Hello", CHECKED)
    os.remove("checks.py")
    assert promptls.load("a.prompt").messages() == [{"role": "user", "content": "Hello"}]


@pytest.mark.parametrize(
    ("trusted", "status"),
    [('["{0}"]', 0), ('["{0}/.."]', 0), ('["{0}/check"]', 2), ('["."]', 2), ('"{0}"', 2)],
)
def test_the_user_can_trust_a_folder(cli, user_settings, tmp_path, trusted, status):
    user_settings.write_text(f"{user_settings.read_text()}trusted = {trusted.format(tmp_path.as_posix())}")
    assert cli("run a.prompt")[0] == status and imports() == (status == 0)


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("case['nope']", "it raised KeyError: 'nope' at checks.py:4"),
        ("sys.exit(3)", "it raised SystemExit: 3 at checks.py:4"),
        ("os._exit(3)", "it ended its process with status 3"),
        ("re.match('(a*)*b', 'a' * 99)", "it was stopped after 1 s at checks.py:4"),
        ("input()", "EOFError"),
        ("return None", "must return True or False, and returned None"),
        ("return 'false'", "must return True or False, and returned 'false'"),
        ("return 0.5", "must return True or False, and returned 0.5"),
    ],
)
def test_a_fault_is_an_error_of_that_reply_alone(cli, write, endpoint, monkeypatch, body, reason):
    monkeypatch.setattr(process, "MAX_CALL_SECONDS", 1 if "match" in body else 60)
    code = f"import os, re, sys\ndef good(reply, case):\n    if '7' in reply:\n        {body}\n"
    write("checks.py", code + "    print('{}')\n    return True")
    assert outcomes(cli, "run a.prompt --trust --concurrency 1") == {"passed": 1, "error": 1}
    status, output, _ = cli("report a.prompt")
    assert status == 2 and reason in output and "Replies that could not be scored count in no" in output
    write("checks.py", GOOD)
    assert outcomes(cli, "run a.prompt --trust") == {"passed": 1, "wrong": 1} and len(endpoint.requests) == 2


def test_a_failure_is_tried_again(cli, write):
    write("checks.py", "def good(reply, case):\n    return bool(open('later').read())")
    assert outcomes(cli, "run a.prompt --trust") == {"error": 2}
    write("later", "x")
    assert outcomes(cli, "run a.prompt --trust") == outcomes(cli, "report a.prompt") == {"passed": 2}


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("\nimport not_there", "No module named 'not_there' at checks.py:2"),
        ("\ndef good(:", "SyntaxError: invalid syntax at checks.py:2"),
        ("good = 1", "has no function `good`"),
    ],
)
def test_a_file_that_cannot_be_used_costs_no_request(cli, write, endpoint, code, reason):
    write("checks.py", code)
    status, _, errors = cli("run a.prompt --trust")
    assert status == 2 and reason in errors and not endpoint.requests


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("../checks.py", "outside"),
        (".x/c.py", "hidden"),
        ("no.py", "no such"),
        ("{{x}}.py", "without variables"),
    ],
)
def test_the_rules_for_files_hold(cli, write, endpoint, path, reason):
    write("in/a.prompt", f"---\nvars: {{x: c}}\nchecks: [{{python: '{path}:good'}}]\n---\n{{{{x}}}}")
    write("in/.x/c.py", GOOD)
    write("in/c.py", GOOD)
    status, _, errors = cli("run in/a.prompt --trust")
    assert status == 2 and reason in errors.splitlines()[-1] and not endpoint.requests


def test_stored_results_need_no_python(cli, write):
    cli("run a.prompt --trust")
    stored = Path("a.results.jsonl").read_text()
    assert {row["version"] for row in map(json.loads, stored.splitlines()) if row["kind"] == "python"} == {2}
    write("checks.py", "\ufeff" + GOOD.replace("\n", "\r\n"))
    for command in "report a.prompt", "report a.prompt --trust", "run a.prompt --trust":
        assert outcomes(cli, command) == {"passed": 1, "wrong": 1}
    assert imports() == 1 and Path("a.results.jsonl").read_text() == stored


@pytest.mark.parametrize(
    ("code", "edited"),
    [
        ("def good(reply, case): return '7' in reply", "evals/checks.py"),
        ("from near import good", "evals/far.py"),
        ("from .far import good", "evals/far.py"),
        ("def good(*given):\n    from app.rules import good\n    return good(*given)", "app/rules.py"),
    ],
)
def test_an_edit_makes_results_stale(cli, sums, write, endpoint, code, edited):
    sums(TWO, "checks: [{python: evals/checks.py:good}]")
    before = "def good(reply, case): return '7' in reply"
    write("evals/near.py", "from far import good")
    write("evals/checks.py", code)
    write(edited, before)
    cli("run a.prompt --trust")
    assert "teacher" in cli("pin a.prompt")[1]
    old = os.stat(edited)
    write(edited, before.replace("7", "8"))
    os.utime(edited, ns=(old.st_atime_ns, old.st_mtime_ns))  # which cached bytecode would go by
    assert outcomes(cli, "report a.prompt") == {"error": 2}
    status, _, errors = cli("pin a.prompt")
    assert status == 2 and "--trust" in errors
    assert "pirate" in cli("pin a.prompt --trust")[1] and "pirate" in cli("pin a.prompt")[1]
    write(edited, before)
    assert "teacher" in cli("pin a.prompt")[1] and len(endpoint.requests) == 2


def test_an_edit_ends_the_winner_of_a_search(cli, sums, write):
    sums("<teacher|pirate|cook|vet> <a|b|c> {{q}}", "cases: t.csv\nscore: {python: checks.py:grade}")
    write("t.csv", "q\n" + "".join(f"q{row}\n" for row in range(60)))
    write(
        "checks.py", "from near import RIGHT\ndef grade(reply, case): return 0.9 if RIGHT in reply else 0.2"
    )
    write("near.py", "RIGHT = '7'")
    cli("run a.prompt --trust --budget 150")
    assert "teacher" in cli("pin a.prompt")[1]
    write("near.py", "RIGHT = '8'")
    status, _, errors = cli("pin a.prompt --trust")
    assert status == 2 and "Run it again" in errors


def test_it_gets_the_whole_row_and_no_reasoning(cli, sums, write, endpoint):
    endpoint.script = [{"choices": [{"finish_reason": "stop", "message": {"content": "<think>a</think>b"}}]}]
    sums("Go", f"cases: t.csv\n{CHECKED}")
    write("t.csv", "n,Long Name\n7,x\n007,y\n")
    code = "async def good(reply, case):\n    return (reply, case['n'], case['Long Name']) == ('b', '7', 'x')"
    write("checks.py", code)
    assert outcomes(cli, "run a.prompt --trust") == {"passed": 1, "wrong": 1} and len(endpoint.requests) == 1


def test_a_path_in_the_config_starts_there(cli, write):
    write("promptls.toml", 'checks = [{python = "checks.py:good"}]')
    write("in/a.prompt", TWO)
    write("in/checks.py", "def good(reply, case): return False")
    assert outcomes(cli, "run in/a.prompt --trust") == {"passed": 1, "wrong": 1}


@pytest.mark.parametrize("cell", [[{"python": "checks.py:good"}], "python: checks.py:good"])
def test_a_cell_cannot_name_python(cli, sums, write, endpoint, cell):
    sums("{{q}}", 'cases: t.jsonl\nchecks: [{from: "{{listed}}"}]')
    write("t.jsonl", json.dumps({"q": "a", "listed": cell}))
    status, _, errors = cli("run a.prompt --trust")
    assert status == 2 and "a cell cannot name Python" in errors.splitlines()[-1]
    assert not imports() and not endpoint.requests
    write("t.jsonl", json.dumps({"q": "a", "listed": [{"contains": "8"}]}))
    assert outcomes(cli, "run a.prompt") == {"passed": 1}


@pytest.mark.parametrize("checks", [(CHECKED, "checks: [contains: 7]"), ("checks: [contains: 7]", CHECKED)])
@pytest.mark.parametrize(("distinct", "status"), [(12, 1), (6, 2)])
def test_a_baseline_pairs_rows_when_python_comes_or_goes(cli, sums, write, checks, distinct, status):
    """Only the function reads `note`. Where `q` does not tell the rows apart, they cannot be paired."""
    write("t.csv", "q,note\n" + "".join(f"q{row % distinct},n{row}\n" for row in range(12)))
    sums("teacher {{q}}", f"cases: t.csv\n{checks[0]}")
    cli("run a.prompt --trust --results old.jsonl")
    sums("pirate {{q}}", f"cases: t.csv\n{checks[1]}")
    found, output, _ = cli("run a.prompt --trust --baseline old.jsonl")
    assert found == status and ("−100 points on 12 shared cases" in output) == (status == 1)


def test_a_score_grades_each_reply(cli, sums, write):
    sums(TWO, "score: {python: checks.py:grade}")
    write("checks.py", "def grade(reply, case): return (0.25, 'dull') if '7' in reply else 0.75")
    assert cli("run a.prompt")[0] == 2
    assert outcomes(cli, "run a.prompt --trust") == {"passed": 2} and "dull" in page()
    [report] = stored_reports(_checked_file(Path("a.prompt"), {})[0], None, [None])
    assert {each.reply.text: each.score for each in report.verdicts} == {"3 + 4 = 7": 0.25, "It is 8.": 0.75}
    assert "pirate" in cli("pin a.prompt")[1]


@pytest.mark.parametrize("value", ["1.5", "-1", "float('nan')", "'0.5'"])
def test_a_score_is_from_0_to_1(cli, sums, write, value):
    sums(TWO, "score: {python: checks.py:grade}")
    write("checks.py", f"def grade(reply, case): return {value}")
    assert outcomes(cli, "run a.prompt --trust") == {"error": 2}
    assert "a number from 0 to 1" in cli("report a.prompt")[1]
