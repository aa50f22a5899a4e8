"""`score`, as a judge grades it."""

import json

import pytest

import promptls
from promptls.language.reply import Reply
from promptls.runner.scoring.grades import grade_in
from promptls.runner.scoring.scorer import Scorer
from tests.stand_in import completion

pytestmark = pytest.mark.usefixtures("endpoint")
GRADED = "score: {judge: How kind is it}"


@pytest.fixture
def verdicts(monkeypatch):
    """The last verdict on each text."""
    seen, decide = {}, Scorer.verdict

    def verdict(self, name, reply, opinion):
        seen[reply.text] = decide(self, name, reply, opinion)
        return seen[reply.text]

    monkeypatch.setattr(Scorer, "verdict", verdict)
    return seen


@pytest.fixture(autouse=True)
def one_at_a_time(monkeypatch):
    monkeypatch.setattr("promptls.runner.models.choosing.DEFAULT_CONCURRENCY", 1)


def judge_gives(endpoint, grades):
    """The model repeats its prompt, and the judge grades by that, one request at a time."""

    def respond(text):
        if not text.startswith("You judge"):
            return completion(text)
        if '"grade"' not in text:
            return completion("yes")
        shown = endpoint.requests[-1]["messages"][1]["content"]
        return completion(next(grade for reply, grade in grades.items() if f'Reply: "{reply}"' in shown))

    endpoint.respond = respond


def test_a_grade_is_scaled_and_stored(cli, sums, endpoint, verdicts):
    sums("<a|b|c>", GRADED)
    judge_gives(endpoint, {"a": "1", "b": '{"reason": "Warm", "grade": 4}', "c": "Grade: 5/5"})
    for command in ("run", "run", "report"):
        verdicts.clear()
        assert cli(f"{command} a.prompt")[0] == 0
        assert {text: each.score for text, each in verdicts.items()} == {"a": 0, "b": 0.75, "c": 1}
    assert len(endpoint.requests) == 6 and verdicts["b"].reason == "the judge gives 4 of 5: Warm"


def test_a_reply_that_fails_scores_nothing_whatever_the_judge_says(cli, sums, endpoint, verdicts):
    sums("<a|b|c>", f"{GRADED}\nchecks: [{{contains: a}}, {{judge: Is it short}}]")
    judge_gives(endpoint, {"a": "3", "b": "5", "c": "Hard to say"})
    cli("run a.prompt")
    assert {text: (each.outcome, each.score) for text, each in verdicts.items()} == {
        "a": ("passed", 0.5),
        "b": ("wrong", 0),
        "c": ("wrong", 0),
    }


def test_an_unreadable_grade_is_an_error_and_is_asked_again(cli, sums, endpoint):
    sums("a", GRADED)
    judge_gives(endpoint, {"a": "yes"})
    code, output, _ = cli("run a.prompt")
    assert code == 2 and "no grade from 1 to 5" in output
    judge_gives(endpoint, {"a": "2"})
    assert cli("run a.prompt")[0] == 0 and len(endpoint.requests) == 3


@pytest.mark.parametrize("score", ["{jugde: Kind}", "How kind", "{judge: [a]}", "[{judge: a}]", "{}"])
def test_a_score_that_cannot_be_read_stops_the_run(cli, sums, endpoint, score):
    sums("a", f"score: {score}")
    code, _, errors = cli("run a.prompt")
    assert code == 2 and "until `score` is mended" in errors and not endpoint.requests


def test_a_number_under_score_is_another_tools_note(cli, sums):
    sums("a", "score: 0.9")
    assert cli("run a.prompt")[0] == 0


@pytest.mark.parametrize(
    ("said", "number"),
    [
        ("**4**", 4),
        ("4 out of 5.", 4),
        ('{"Score": "3"}', 3),
        ('{"reason": "It says Grade: 5", "grade": 2.0}', 2),
        ('Here:\n```json\n{"reason": "Curt", "grade": 2}\n```', 2),
        ("<think>Grade: 1</think>It makes 3 points.\n**Grade:** 4", 4),
        ("Rating: 2 - it is curt", 2),
    ],
)
def test_a_grade_is_read(said, number):
    assert grade_in(Reply("ok", said)).number == number


@pytest.mark.parametrize(
    "said",
    [
        *("0", "6", "4/10", "4.5", "Grade: 4/10", "Grade: 4.5", "Grade: 4 out of 10", "Grade: 3 - 4"),
        *("Grade: 3 or 4", "Grade: 2\nGrade: 5", "3 points are missing.", '{"grade": true}', '{"grade": 9}'),
        *('It ends in "Done. Grade: 5." and no more.', 'It says:\n{"grade": 5}'),
    ],
)
def test_what_is_no_grade(said):
    with pytest.raises(ValueError, match="no grade"):
        grade_in(Reply("ok", said))


def test_the_file_names_its_judge_and_the_flag_wins(cli, sums, endpoint):
    sums("a", f"{GRADED}\njudge_model: big")
    judge_gives(endpoint, {"a": "3"})
    assert "The judge is other" in cli("run a.prompt --judge-model other")[1]
    assert "The judge is other" in cli("report a.prompt")[1]
    cli("run a.prompt")
    assert [each["model"] for each in endpoint.requests] == ["stand-in", "other", "big"]
    cli("run a.prompt --judge-model other")
    assert "The judge is big" in cli("report a.prompt")[1]


def test_a_budget_counts_the_grades(cli, sums, write, endpoint):
    write("t.csv", "n\n" + "\n".join(map(str, range(30))))
    sums("<a|b> {{n}}", f"cases: t.csv\n{GRADED}")
    endpoint.respond = lambda text: completion("4")
    assert cli("run a.prompt --budget 20")[0] == 0 and 10 < len(endpoint.requests) <= 20


def test_pin_keeps_the_keys_and_load_and_the_export_leave_them_out(cli, sums, write):
    write("t.jsonl", '{"q": "x", "c": [{"lacks": "z"}], "aim": "kind"}\n{"q": "y", "aim": "short"}\n')
    keys = "checks: [{from: '{{c}}'}]\nscore: {judge: 'How {{aim}}'}\nordered: false\njudge_model: big"
    sums("<Say|Tell> {{q}}", f"cases: t.jsonl\n{keys}")
    wording = json.loads(cli("expand a.prompt --format jsonl")[1].splitlines()[0])["wording"]
    code, pinned, _ = cli(f"pin a.prompt --wording {wording}")
    assert code == 0 and keys in pinned
    write("b.prompt", pinned)
    assert promptls.load("b.prompt").request(q="hi")["messages"] == [{"role": "user", "content": "Say hi"}]
    code, exported, warnings = cli(f"pin a.prompt --wording {wording} --format dotprompt")
    assert code == 0 and "judge" not in exported and "`score`, `ordered`, `judge_model`" in warnings
