"""From a reply to a verdict, with no model and no server."""

import pytest

from promptls.analysis.file import Analysis
from promptls.language.messages import Message
from promptls.language.reply import Reply
from promptls.language.requests import ToolCall
from promptls.replies import Extracted, FormatVerifierBase
from promptls.replies.calls import MAX_CALLS
from promptls.replies.checks import SlowPattern
from promptls.replies.examining import Finding
from promptls.runner.models.model import RunError
from promptls.runner.planning.prompt_file import PromptFile
from promptls.runner.results.names import RequestKey, RequestName, Setup, messages_digest
from promptls.runner.scoring import gaps
from promptls.runner.scoring import scorer as scorer_module
from promptls.runner.scoring.judging import Question
from promptls.runner.scoring.scorer import Scorer

TOOL = "functions: [{name: f, parameters: {type: object, properties: {x: {type: number}}}}]\nexpect: call\n"
JUDGED, GRADED = "checks: [{judge: Kind}]\n", "score: {judge: Good}\n"


def file_of(header, body="Go"):
    analysis = Analysis(f"---\n{header}\n---\n{body}")
    return PromptFile(None, analysis.settings, analysis.prompts())


def request(variant=1, prompt=1):
    return RequestName(RequestKey("", Setup("", ""), 1), prompt, variant)


def verdict_on(reply, header, body="Go", variant=1, tolerance=None, **judge):
    """The judge answers just the questions that are named, about this prompt and reply."""
    reply = Reply("ok", reply) if isinstance(reply, str) else reply
    questions = {Question.about(reply, [Message("user", body)], text, text == "Good"): text for text in judge}
    said = {
        messages_digest(question.messages): Reply("ok", judge[text]) for question, text in questions.items()
    }
    verdict = Scorer(file_of(header, body), None, tolerance).verdict(request(variant), reply, said.get)
    assert (verdict.name, verdict.reply) == (request(variant), reply)
    return verdict


@pytest.mark.parametrize(
    ("header", "reply", "outcome"),
    [
        ("expect: int", "It is 8.", "passed"),
        ("expect: int\nanswer: 7", "It is 7.", "passed"),
        ("expect: int\nanswer: 7", "It is 8.", "wrong"),
        ("expect: float\nanswer: 1/4", "0.25", "passed"),
        ("answer: Paris", "<think>Rome</think> paris. ", "passed"),
        ("answer: Paris", "Rome", "wrong"),
        ("answer: '?'", "?", "passed"),
        ("expect: list[str]\nanswer: [a, b]", "- A\n- B", "passed"),
        ("expect: json\nanswer: [a]", '["A"]', "wrong"),
        ("answer: {a: [1, 2]}", 'Here: {"a": [1, 2]}', "passed"),
        ("answer: {a: [1, 2]}", '{"a": [2, 1]}', "wrong"),
        ("answer: {a: [1, 2]}\nordered: false", '{"a": [2, 1]}', "passed"),
        ("expect: {one_of: [Hot, Cold]}\nanswer: hot", "It is HOT", "passed"),
        ("expect: {one_of: [x, null]}\ncases: [{a: null}]\nanswer: '{{a}}'", "null", "passed"),
        ("expect: int\nchecks: [{equals_any: [1, 2]}]", "So 2", "passed"),
        ("expect: int\nchecks: [{equals_any: [1, 2]}]", "So 3", "wrong"),
        ("expect: int\nchecks: [{equals_any: [1, 2]}]", "Hm", "no answer"),
        ("checks: [{lacks: Rome}]", "<think>Rome</think>Paris", "passed"),
        ("checks: [{fields: {a: 1}}]", '{"a": 1.0, "b": 2}', "passed"),
    ],
)
def test_an_outcome(header, reply, outcome):
    assert verdict_on(reply, header).outcome == outcome


def test_a_tolerance_is_for_floats_alone():
    outcomes = [
        verdict_on("101", f"expect: {kind}\nanswer: 100", tolerance=0.1).outcome for kind in ("float", "int")
    ]
    assert outcomes == ["passed", "wrong"]


def test_a_verdict_has_the_answer_and_what_was_found_or_why_nothing_was():
    assert verdict_on(" Rome ", "answer: Paris")[2:5] == (
        "wrong",
        "Paris",
        Extracted("Rome", (1, 5), "whole"),
    )
    assert verdict_on("<think>Paris</think> ", "answer: Paris")[2:6] == (
        "no answer",
        "Paris",
        None,
        "the reply is only reasoning",
    )
    cut = Reply("truncated", "12", "Out of tokens")
    assert verdict_on(cut, "answer: 12")[2:6] == ("truncated", "12", None, "Out of tokens")


class Shouted(FormatVerifierBase):
    def match(self, text):
        if "?" in text:
            raise KeyError("lost")
        return text[:-1] if text.endswith("!") else None


@pytest.mark.parametrize(
    ("answer", "reply", "outcome", "reason"),
    [
        ("a", "a!", "passed", ""),  # the verifier finds nothing in the answer itself
        ("a!", "a!", "passed", ""),
        ("a", "A!", "wrong", ""),
        ("a", "a?", "no answer", "the verifier failed: KeyError('lost')"),
    ],
)
def test_an_installed_verifier(monkeypatch, answer, reply, outcome, reason):
    monkeypatch.setattr(scorer_module, "verifier_for", lambda name: {"shouted": Shouted()}[name])
    verdict = verdict_on(reply, f"expect: shouted\nanswer: '{answer}'")
    assert (verdict.outcome, verdict.reason) == (outcome, reason)


def test_what_an_installed_verifier_finds_becomes_json(monkeypatch):
    class Digits(FormatVerifierBase):
        def match(self, text):
            return tuple(map(int, text[1:])) if text.startswith("#") else None

    monkeypatch.setattr(scorer_module, "verifier_for", lambda _: Digits())
    verdict = verdict_on("#12", "expect: digits\nanswer: '[1, 2]'")
    assert (verdict.outcome, verdict.found) == ("passed", Extracted([1, 2], None, "match"))


@pytest.mark.parametrize(
    ("answer", "reply", "outcome", "reason"),
    [
        ("##f(1)", "f(x=1)", "passed", ""),
        ("##f(1)", "f(x=2)", "wrong", "wrong argument"),
        ("##f(1)", "Hello", "no answer", "found no call"),
        (None, "Hello", "no answer", "found no call"),
        ("", "Hello", "passed", ""),
        ("", "f(x=1)", "wrong", "wrong tool"),
    ],
)
def test_calls(answer, reply, outcome, reason):
    verdict = verdict_on(reply, TOOL + ("" if answer is None else f"answer: '{answer}'"))
    assert (verdict.outcome, verdict.reason.partition(":")[0]) == (outcome, reason)


def test_too_many_calls_are_no_answer():
    verdict = verdict_on("f(x=1) " * (MAX_CALLS + 1), TOOL)
    assert verdict.outcome == "no answer" and f"{MAX_CALLS:,} calls" in verdict.reason


def test_calls_are_found_in_the_text_or_beside_it():
    calls = [{"name": "f", "arguments": {"x": 1}}]
    assert verdict_on("So f(x=1)", TOOL).found == Extracted(calls, (3, 9), "written")
    assert verdict_on(Reply("ok", tool_calls=[ToolCall("f", '{"x": 1}')]), TOOL).found == Extracted(
        calls, None, "native"
    )


@pytest.mark.parametrize(
    ("reply", "kind", "good", "outcome", "reason", "checks", "score"),
    [
        ("a", "yes", "4", "passed", "the judge gives 4 of 5", (True,), 0.75),
        (
            "a",
            "Yes, very",
            "1",
            "passed",
            "the judge says yes: Yes, very; the judge gives 1 of 5",
            (True,),
            0,
        ),
        ("a", "no", "?", "wrong", "failed `judge: Kind`: the judge says no", (False,), 0),
        ("b", "Yes, very", "?", "wrong", "", (True,), 0),
        ("b", "no", "5", "wrong", "failed `judge: Kind`: the judge says no", (False,), 0),
        ("a", "?", "5", "error", "the judge's verdict is neither yes nor no: ?", (), 0),
        ("a", "Yes, very", "?", "error", "the judge's verdict is no grade from 1 to 5: ?", (), 0),
    ],
)
def test_only_a_reply_that_passes_every_check_is_graded(reply, kind, good, outcome, reason, checks, score):
    verdict = verdict_on(reply, f"{JUDGED}{GRADED}answer: a", Kind=kind, Good=good)
    assert (verdict.outcome, verdict.reason, verdict.checks, verdict.score) == (
        outcome,
        reason,
        checks,
        score,
    )


def test_python_gets_the_reply_without_its_reasoning_and_the_case(project):
    class Python:
        def finding(self, function, text, case, is_graded):
            return Finding(True, f"{function.name} {text} {case}", 0.5 if is_graded else None)

    text = "---\ncases: [{n: 1}]\nscore: {python: 'c.py:rate'}\n---\n{{n}}"
    analysis = project({"a.prompt": text, "c.py": "def rate(reply, case): ..."}).analysis
    scorer = Scorer(PromptFile(None, analysis.settings, analysis.prompts()), Python())
    verdict = scorer.verdict(request(), Reply("ok", "<think>a</think> b "), None)
    assert (verdict.reason, verdict.grade) == ("rate b {'n': 1}", 0.5)


def test_a_slow_pattern_stops_the_run(monkeypatch):
    def give_up(*_):
        raise SlowPattern("too slow")

    monkeypatch.setattr(scorer_module, "finding_of", give_up)
    with pytest.raises(RunError, match=r"too slow\. The replies are kept"):
        verdict_on("a", "checks: [{regex: a}]")


def test_the_judge_is_asked_each_question_of_a_complete_reply_to_a_labelled_case():
    header = "cases: [{a: x, q: Kind}, {a: x, q: ''}, {a: '', q: Kind}]\nanswer: '{{a}}'\n"
    scorer = Scorer(file_of(header + GRADED + "checks: [{contains: x}, {judge: '{{q}}'}]"), None)
    reply, prompt = Reply("ok", "x"), [Message("user", "Go")]
    kind, good = Question.about(reply, prompt, "Kind"), Question.about(reply, prompt, "Good", True)
    assert [scorer.questions(request(case), reply) for case in (1, 2, 3)] == [[kind, good], [good], []]
    assert scorer.questions(request(), Reply("truncated", "x")) == []
    assert Scorer(file_of(JUDGED), None).questions(request(), reply) == [kind]


@pytest.mark.parametrize(
    ("header", "complaint"),
    [
        ("checks: [{contians: a}]", "until `checks` is mended: .*contians"),
        ("score: {jugde: a}", "until `score` is mended"),
        ("expect: call", "^`expect: call` needs tools to call. Declare them under `functions`$"),
        ("expect: nothing_installed", "nothing_installed"),
        (
            "expect: int\ncases: [{a: x}]\nanswer: '{{a}}'",
            "the answer 'x' does not fit `expect: int`: found no",
        ),
        ("expect: int\ncases: [{a: %s}]\nanswer: '{{a}}'" % ("x" * 99), "the answer 'x{80}' does not fit"),
        (
            "expect: int\ncases: [{a: x}]\nchecks: [{equals_any: [1, '{{a}}']}]",
            "the answer 'x' does not fit `expect: int`",
        ),
        (TOOL + "cases: [{a: 'g(1'}]\nanswer: '{{a}}'", "in the `answer` for"),
    ],
)
def test_no_request_is_wasted_where_no_reply_could_pass(header, complaint):
    with pytest.raises(RunError, match=complaint):
        Scorer(file_of(header), None).check_criteria(request())


@pytest.mark.parametrize(
    ("header", "body", "lacks_label"),
    [
        ("cases: [{a: ' '}]\nanswer: '{{a}}'", "{{a}}", True),
        ("cases: [{a: ' '}]\nanswer: 'It is {{a}}'", "Go", True),
        ("cases: [{a: ' '}]\nanswer: 'It is {{a}}'", "{{a}}", False),  # an input may be empty
        ("cases: [{a: '', b: x}]\nanswer: '{{a}}{{b}}'", "Go", False),
        ("cases: [{b: x}, {a: x}]\nanswer: '{{a}}'", "{{b}}", True),
        ("cases: [{a: null}]\nanswer: '{{a}}'", "Go", True),
        ("cases: [{a: null}]\nanswer: '{{a}}'\nexpect: int", "Go", True),
        ("cases: [{a: null}]\nanswer: '{{a}}'\nexpect: json", "Go", False),
        ("cases: [{a: null}]\nanswer: '{{a}}'\nexpect: {schema: {type: 'null'}}", "Go", False),
        ("cases: [{a: null}]\nanswer: '{{a}}'\nexpect: {one_of: [x, null]}", "Go", False),
        ("cases: [{a: null}]\nanswer: '{{a}}'\nexpect: {one_of: [x, y]}", "Go", True),
        ("cases: [{a: {b: 1}}]\nanswer: '{{a.c}}'", "{{a}}", False),  # a fault, which scoring names
        ("cases: [{a: []}]\nanswer: '{{a}}'", "Go", False),
        ("cases: [{a: ''}]\nanswer: '{{a}}'\n" + TOOL, "Go", False),
        ("cases: [{a: ''}]", "{{a}}", False),
    ],
)
def test_a_case_lacks_its_label_if_its_answer_is_empty(header, body, lacks_label):
    analysis = Analysis(f"---\n{header}\n---\n{body}")
    assert gaps.Labelling(analysis.prompts()[0]).lacks_label(0) is lacks_label


def test_each_case_of_each_prompt_has_its_own_label():
    header = "cases: [{a: '1'}, {a: ''}, {a: '2'}]\nexpect: int\nanswer: '{{a}}'"
    scorer = Scorer(file_of(header + "\nchecks: [{max_words: 9}]", "<a|b>\n===\n<c|d|e>"), None)
    for prompt, wordings in (1, 2), (2, 3):
        places = [request(number + 1, prompt) for number in range(3 * wordings)]
        assert (
            list(map(scorer.is_unlabelled, places))
            == [False] * wordings + [True] * wordings + [False] * wordings
        )
        for place in places:
            scorer.check_criteria(place)
    assert verdict_on("1", header, variant=2)[2:6] == ("unlabelled", None, None, "its `answer` is empty")
    assert verdict_on(Reply("error", detail="Down"), header, variant=2)[2:6] == ("error", None, None, "Down")


def test_a_check_that_is_empty_in_every_case_is_named(monkeypatch):
    header = "cases: [{a: '', b: '', n: x}, {a: '', b: x, n: x}]\n"
    header += "checks: [{max_words: '{{n}}'}, {contains: '{{b}}'}, {lacks: '{{a}}'}]"
    prompts, warning = file_of(header, "<a|b|c>").prompts, "`lacks: {{a}}` is empty in every case"
    for most_cases, warnings in (2, [warning]), (1, []):
        monkeypatch.setattr(gaps, "_MOST_CASES_TRIED", most_cases)
        assert [found.partition(",")[0] for found in gaps.idle_checks(prompts)] == warnings
    assert list(gaps.idle_checks([])) == []
