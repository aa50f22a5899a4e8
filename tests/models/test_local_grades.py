"""A local judge is held to the form of each question."""

from promptls.language.messages import Message
from promptls.language.reply import Reply
from promptls.runner.scoring.judging import Question
from tests.models.tiny import tiny_model


def test_even_random_weights_give_a_ruling_and_a_grade(tmp_path, monkeypatch):
    monkeypatch.setattr("promptls.runner.models.local._LONGEST_REASON", 3)
    judge = tiny_model(
        tmp_path, "llama", "{% for each in messages %}{{ each.content }}{% endfor %}"
    ).as_judge()
    judge.load()
    for is_graded in (True, False, True):
        question = Question.about(Reply("ok", "Hi"), [Message("user", "Greet")], "Is it kind?", is_graded)
        [(_, said)] = judge.ask([question.request])
        finding = question.finding(lambda _, said=said: said)
        assert finding.holds is not None and (finding.grade is not None) == is_graded, said
