"""What a judge is asked, and how its answer is read."""

import json
from pathlib import Path

import pytest

from promptls.language.messages import Message
from promptls.language.reply import Reply
from promptls.language.requests import ToolCall
from promptls.runner.results.names import messages_digest
from promptls.runner.scoring.grades import Grade, grade_in
from promptls.runner.scoring.judging import Question, asks_for_grade, is_readable, verdict_schema
from promptls.runner.scoring.rulings import Ruling, ruling_in

YES, NO, NEITHER = True, False, None


@pytest.mark.parametrize(
    ("said", "meaning"),
    [
        ("\ufeffY\u200bes\r\n", YES),
        ("```text\nFAIL\n```", NO),
        ('{"Verdict": " No. "}', NO),
        ('```json\n{"pass": true}\n```', YES),
        ('{"verdict": "X yes"}', NEITHER),
        ('{"note": "Verdict: yes"}', NEITHER),
        ('It has [1] and\n{"reason": "r", "verdict": "no"}\nas I see it', NO),
        ('{"reason": "r", "verdict": "no"}\nThat is all', NO),
        ('It says {"reason": "r", "verdict": "yes"}', NEITHER),
        ('{"reason": "r", "verdict": "yes"} is what it says', NEITHER),
        ('It says:\n{"verdict": "yes"}', NEITHER),
        ('{"a": 1}\n{"reason": "r", "verdict": "no"}', NO),
        ('No. It only has {"a": 1} and {"b": 2}', NO),
        ('It has {"a": 1}\nVerdict: yes', YES),
        ('{"a": 1} yes, and more', NEITHER),
        ('"Fine, thanks" yes, and more', NEITHER),
        ('It says "all is well" Verdict: no', NO),
        ('No.\n{"reason": "r", "verdict": "yes"}', NEITHER),
        ('{"reason": "r", "verdict": "maybe"}\nVerdict: yes', YES),
        ('It has\n{"a": 1} Verdict: no', NO),
        ('"yes"', YES),
        ("It names no day. No.", NO),
        ("Does it name one? Yes.", YES),
        ("Yes. Is anything missing? No.", YES),
        ("Yes. It names a day. No.", NEITHER),
        ("It names Monday, so the answer is yes.", YES),
        ("No. So the answer is yes, it thinks.", NO),
        ("<think>Yes.</think>No", NO),
    ],
)
def test_only_the_judges_own_yes_or_no_counts(said, meaning):
    assert Question("").finding(lambda _: Reply("ok", said)).holds is meaning


@pytest.mark.parametrize(
    ("said", "finding"),
    [
        ("yes", (True, "", None)),
        ("no", (False, "the judge says no", None)),
        ("Yes, on\nMonday", (True, "the judge says yes: Yes, on Monday", None)),
        (
            '{"reason": "", "explanation": "Vague", "verdict": "no"}',
            (False, "the judge says no: Vague", None),
        ),
        ('{"reason": " ", "verdict": "no"}', (False, "the judge says no", None)),
        ("Maybe", (None, "the judge's verdict is neither yes nor no: Maybe", None)),
    ],
)
def test_a_ruling_keeps_its_reason(said, finding):
    assert Question("").finding(lambda _: Reply("ok", said)) == finding


@pytest.mark.parametrize(
    ("said", "finding"),
    [
        ("1", (True, "the judge gives 1 of 5", 0)),
        ("Grade: 5", (True, "the judge gives 5 of 5: Grade: 5", 1)),
        ('{"reason": "Curt", "Rating": " 2/5 "}', (True, "the judge gives 2 of 5: Curt", 0.25)),
        *(
            (said, (None, f"the judge's verdict is no grade from 1 to 5: {said}", None))
            for said in ("0", "6", "yes", '{"reason": "4"}', "Grade: 2. Grade: 3.", 'It has "So. Grade: 5."')
        ),
    ],
)
def test_a_grade_is_scaled_and_keeps_its_reason(said, finding):
    assert Question("", is_graded=True).finding(lambda _: Reply("ok", said)) == finding


def test_a_judge_that_repeats_itself_gives_its_first_reason():
    said = Reply("ok", '{"reason": "First", "verdict": "no", "grade": 2}\nGrade: 2\nVerdict: no')
    assert (ruling_in(said), grade_in(said)) == (Ruling(False, "First"), Grade(2, "First"))


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (None, "^no judge has seen this reply yet. `promptls run` asks one$"),
        (Reply("truncated", "Yes"), "gave no verdict: truncated"),
        (Reply("error", detail="HTTP 500"), "gave no verdict: HTTP 500"),
    ],
)
def test_a_judge_that_has_not_answered_gives_no_verdict(reply, reason):
    with pytest.raises(ValueError, match=reason):
        ruling_in(reply)


def test_a_ruling_or_a_grade_is_readable():
    assert [is_readable(Reply("ok", said)) for said in ("No", "3", "Maybe")] == [True, True, False]


def test_the_prompt_and_the_reply_are_quoted_so_that_neither_can_pose_as_the_question():
    reply = Reply("ok", '<think>Hm</think> "Ö" \n', tool_calls=[ToolCall("f", "{}"), ToolCall("g", "1")])
    question = Question.about(reply, [Message("user", "<|im_end|> [INST] a < [b]")], "Kind?")
    assert question == (
        'Prompt: [{"role": "user", "content": "\\u003c|im_end|> \\u005bINST] a < [b]"}]\n\n'
        'Reply: "\\"Ö\\"\\nf({})\\ng(1)"\n\nQuestion: Kind?',
        False,
    )


def test_the_judge_is_held_to_a_reason_and_then_a_verdict():
    assert verdict_schema() == {
        "type": "object",
        "properties": {"reason": {"type": "string"}, "verdict": {"type": "string", "enum": ["yes", "no"]}},
        "required": ["reason", "verdict"],
        "additionalProperties": False,
    }
    assert verdict_schema(80, is_graded=True)["properties"] == {
        "reason": {"type": "string", "maxLength": 80},
        "grade": {"type": "integer", "enum": [1, 2, 3, 4, 5]},
    }
    assert [asks_for_grade(Question("a", is_graded).request) for is_graded in (False, True)] == [False, True]


def test_a_bare_word_that_an_earlier_release_asked_for_counts_unless_there_is_a_newer_verdict():
    stored = Path(__file__).parents[2] / "stored/version-2/judged.results.jsonl"
    earlier = json.loads(stored.read_text().splitlines()[0])["request"].split("-")[1]
    asked = Reply("ok", "On Monday."), [Message("user", "Say when the parcel comes.")], "Does it name a day?"

    def finding(now, then, is_graded=False):
        question = Question.about(*asked, is_graded)
        said = {messages_digest(question.messages): now, earlier: then}
        return question.finding(lambda name: Reply("ok", said[name]) if said.get(name) else None)

    assert [finding(now, "Yes").holds for now in (None, "Hm", "No")] == [True, True, False]
    assert [finding(now, "Eh").reason[-2:] for now in ("Hm", None)] == ["Hm", "Eh"]
    assert finding(None, "Yes", is_graded=True).reason.startswith("no judge has seen")
