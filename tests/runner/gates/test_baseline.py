"""Both gates, on reports and results that are written by hand."""

from fractions import Fraction
from pathlib import Path

import pytest

from promptls.analysis.file import Analysis
from promptls.language.reply import Reply
from promptls.runner.gates.baseline import Baseline
from promptls.runner.gates.least_rate import shortfall_of
from promptls.runner.models.model import RunError
from promptls.runner.planning.prompt_file import PromptFile
from promptls.runner.planning.space import Space
from promptls.runner.recording import with_outcomes
from promptls.runner.reports.ranking import Searched
from promptls.runner.reports.report import Report
from promptls.runner.results.names import RequestKey, RequestName, Setup, digest
from promptls.runner.results.record import Asked, ModelRun, Record
from promptls.runner.results.rows import Result, ResultsWriter, SearchEnd
from promptls.runner.scoring.scorer import Verdict

OUTCOMES = {"p": "passed", "f": "wrong", "e": "error", "u": "unlabelled"}
BOTCHED = "tool_use_failed"


def report(model="m", server="", winner=None, first=0, column="n", **wordings):
    """Each wording has a letter for each case. A digit is a score in quarters, and a dot was not asked."""
    count, is_graded = max(map(len, wordings.values())), any(map(str.isdigit, "".join(wordings.values())))
    header = f"vars: {{{column}: {list(range(first, first + count))}}}\nanswer: '{{{{{column}}}}}'\n"
    header += "score: {judge: How good}\n" * is_graded
    body = f"<{'|'.join(wordings)}>" if len(wordings) > 1 else "".join(wordings)
    analysis = Analysis(f"---\n{header}---\n{body}")
    space = Space(PromptFile(Path("a.prompt"), analysis.settings, analysis.prompts()))
    verdicts, setup = [], Setup(digest([model, server]), digest(""))
    for place, (text, marks) in enumerate(wordings.items()):
        for case, mark in enumerate(marks):
            name = RequestName(
                RequestKey(digest([text, first + case], 20), setup, 1), 1, case * len(wordings) + place + 1
            )
            grade = int(mark) / 4 if mark.isdigit() else None
            if mark != ".":
                verdicts.append(
                    Verdict(name, Reply("ok"), OUTCOMES.get(mark, "passed"), None, reason=text, grade=grade)
                )
    held_back = [verdict for verdict in verdicts if verdict.reason == winner]
    searched = Searched(list(wordings).index(winner), held_back) if winner else None
    return Report(space, model, verdicts, [], searched)


class Results:
    def __init__(self, path):
        self.path, self.writer = path, ResultsWriter(path)

    def recorded(self, report, ended="finished"):
        run = ModelRun(report.model_name, report.verdicts[0].name.key.setup, ended=ended)
        record = with_outcomes(Record(Asked(), report.file.matrix_digest, [run]), {0: report})
        self.writer.append_record(record, "")
        return self

    def unrecorded(self, report, reply=None, is_verdict=False, **changes):
        """As an earlier release wrote it."""
        for verdict in report.verdicts:
            variant = report.file.variant(verdict.name)
            details = {"outcome": verdict.outcome, "wording": variant.wording, "vars": variant.vars}
            result = Result(verdict.name, report.model_name, reply or verdict.reply, is_verdict)
            self.writer.append(result, {key: value for key, value in (details | changes).items() if value})
        if report.is_search:
            held_back = {verdict.name: verdict.outcome for verdict in report._searched.held_back}
            self.writer.append_search_end(SearchEnd(verdict.name.key.setup, held_back))
        return self

    def drop(self, report):
        return Baseline(self.path).drop_in(report)

    def rates(self, report):
        return list(self.drop(report).pairs[0].rates.values())


@pytest.fixture
def results(tmp_path):
    results = Results(tmp_path / "b.jsonl")
    yield results
    results.writer.close()


@pytest.mark.parametrize(
    ("made", "least", "shortfall"),
    [
        ({"a": "pppfe"}, "3/4", None),
        ({"a": "pppfe"}, "0.751", "The pass rate, 75.00%, is under 75.10%"),
        ({"a": "pp", "b": "ff"}, "0.6", "The pass rate, 50.00%, is under 60.00%"),
        ({"a": "31ff1"}, "1/4", None),
        ({"a": "31ff1"}, "0.3", "The mean score, 25.00%, is under 30.00%"),
        ({"a": "f" * 10, "b": "f" + "p" * 9, "winner": "b"}, "0.9", None),
        (
            {"a": "p" * 10, "b": "f" + "p" * 9, "winner": "b"},
            "0.95",
            "The pass rate, 90.00%, is under 95.00%",
        ),
    ],
)
def test_a_least_rate(made, least, shortfall):
    assert shortfall_of(report(**made), Fraction(least)) == shortfall


def test_a_least_rate_needs_replies_to_judge():
    with pytest.raises(RunError, match=r"needs 10 held-back cases .* it has 9"):
        shortfall_of(report(a="p" * 9, b="f", winner="a"), Fraction(0))
    with pytest.raises(RunError, match="no reply was scored for m"):
        shortfall_of(report(a="eu"), Fraction(0))


def test_the_last_finished_run_counts(results):
    results.recorded(report(a="ff")).recorded(report(a="pf")).recorded(report(a="fp"), "stopped")
    drop = Baseline(results.path, 3).drop_in(report(a="fpp"))
    assert drop.pairs[0].rates == {0: (1, 0), 1: (0, 1)}
    assert drop[1:] == ([("n: 0", "wrong: a", {"n": 0})], 1, True, 3, False)


def test_a_baseline_needs_a_finished_run_or_scored_replies(results):
    with pytest.raises(RunError, match=r"b\.jsonl has no scored replies"):
        Baseline(results.unrecorded(report(a="eu")).unrecorded(report(a="p"), vars=None).path)
    with pytest.raises(RunError, match=r"b\.jsonl has no finished run\."):
        Baseline(results.recorded(report(a="p"), "stopped").path)


def test_half_of_the_scored_cases_must_pair(results):
    results.recorded(report(a="pp"))
    assert results.drop(report(a="ppppe")).unpaired == 2
    assert results.drop(report(a="pppp", b="pppppp", winner="a")).unpaired == 2
    with pytest.raises(RunError, match=r"only 2 of this run's 5 cases are in the baseline .*b\.jsonl.* `id`"):
        results.drop(report(a="pppp", b="ffffp"))
    with pytest.raises(RunError, match=r"b\.jsonl shares no case"):
        results.drop(report(a="pp", first=2))


def test_a_model_is_held_against_itself_or_the_only_other(results):
    results.recorded(report("one", a="p"))
    assert results.rates(report("two", a="f")) == [(1, 0)]
    assert not results.drop(report("two", a="f")).is_model_changed
    results.recorded(report("two", a="f"))
    assert [results.rates(report(model, a="f")) for model in ("one", "two")] == [[(1, 0)], [(0, 0)]]
    assert results.drop(report("two", "elsewhere", a="f")).is_model_changed
    with pytest.raises(RunError, match="no finished run of three, and several of other models: one, two"):
        results.drop(report("three", a="f"))


def test_the_comparison_that_fails_comes_first_and_else_the_lowest(results):
    results.recorded(report(a="pppppp", b="pfffff"))
    for made, first in [
        ({"a": "pppppf", "c": "pppppp"}, "the wordings that both have"),
        ({"a": "pppppp", "c": "ffffff"}, "the whole file"),
        ({"b": "ffffff", "c": "ffpppp"}, "the wordings that both have"),  # it falls less, but has halved
    ]:
        assert results.drop(report(**made)).pairs[0].over == first


def test_a_case_is_broken_if_either_comparison_says_so(results):
    drop = results.recorded(report(a="pp", b="pf")).drop(report(a="pf", c="fp"))
    assert [case.name for case in drop.broken] == ["n: 1", "n: 0"]


def test_a_sample_of_an_unedited_file_is_held_against_the_wordings_that_it_met(results):
    assert results.recorded(report(a="p", b="f")).rates(report(a=".", b="f")) == [(0, 0)]


def test_broken_cases_come_worst_first_each_with_its_worst_reply(results):
    results.recorded(report(a="44444", b="44444"))
    drop = results.drop(report(a="3441e", b="20f41"))
    assert [(case.values["n"], case.reason) for case in drop.broken] == [
        (4, "scores 0.25"),
        (1, "scores 0"),
        (2, "wrong: b"),
        (0, "scores 0.5"),
        (3, "scores 0.25"),
    ]


def test_of_a_search_only_the_winners_reply_explains_a_broken_case(results):
    results.recorded(report(a="pp", b="pp", c="pp", winner="b"))
    assert [case.reason for case in results.drop(report(a="ff", b="fp", c="ff", winner="b")).broken] == [
        "wrong: b"
    ]


def test_a_record_is_outdated_by_later_replies_of_its_model_until_the_next(results):
    results.recorded(report(a="f")).unrecorded(report("other", a="p"))
    results.unrecorded(report(a="p"), is_verdict=True).unrecorded(report(a="p"), outcome=None)
    assert results.drop(report(a="f")).has_record
    results.unrecorded(report(a="p")).recorded(report(a="f"), "stopped")
    assert (results.drop(report(a="f")).has_record, results.rates(report(a="f"))) == (False, [(1, 0)])
    assert not results.drop(report("new", a="f")).has_record
    results.unrecorded(report(a="p")).recorded(report(a="f"))
    assert (results.drop(report(a="f")).has_record, results.rates(report(a="f"))) == (True, [(0, 0)])


def test_without_a_record_the_last_scored_reply_counts(results):
    results.unrecorded(report(a="fffp")).unrecorded(report(b="pfeu"))
    results.unrecorded(report(b="...p"), outcome=None)
    drop = results.drop(report(b="fp.pppp", first=0))
    assert drop.pairs == [("comparable wordings", {0: (1, 0), 1: (0, 1)}, False)]
    assert (drop.has_record, drop.unpaired, drop.is_model_changed) == (False, 4, False)


def test_without_a_record_a_reply_that_the_model_botched_is_a_failure(results):
    results.unrecorded(report(a="p")).unrecorded(report(a=".e"), Reply("error", detail="HTTP 500"))
    assert results.rates(report(a="pp")) == [(1, 1)]
    results.unrecorded(report(a=".e"), Reply("error", detail=BOTCHED))
    assert results.rates(report(a="pp")) == [(1, 1), (0, 1)]


def test_without_a_record_the_same_model_counts_as_it_last_ran_or_else_the_last_one(results):
    results.unrecorded(report("one", a="pp")).unrecorded(report("one", "elsewhere", a="f"))
    results.unrecorded(report("two", a="ff")).unrecorded(report("three", a="pf"))
    assert results.rates(report("one", a="pp")) == [(0, 1)]
    assert results.rates(report("new", a="pp")) == [(1, 1), (0, 1)]
    results.unrecorded(report("two", a="ff"))
    assert results.rates(report("new", a="pp")) == [(0, 1), (0, 1)]


@pytest.mark.parametrize(
    ("then", "now", "rates"),
    [
        ({"a": "pp", "b": "fp"}, {"a": "fp", "b": "fe"}, [(0.5, 0), (1, 1)]),
        ({"a": "pp", "b": "fp"}, {"a": "pf", "c": "fp"}, [(1, 1), (1, 0)]),  # the shared one
        ({"a": "pp", "b": "fp"}, {"c": "pf", "d": "ff"}, [(0.5, 0.5), (1, 0)]),  # all, being as many
        ({"a": "ff", "b": "fp"}, {"c": "ff", "d": "pf", "e": "ff"}, [(0, 1), (1, 0)]),  # the best of each
        ({"a": "pp", "b": "fp"}, {"a": "ff", "b": "pf", "winner": "b"}, [(0, 1), (1, 0)]),
        ({"a": "pp", "b": "fp", "winner": "b"}, {"a": "pf", "b": "ff"}, [(0, 1), (1, 0)]),
        ({"a": "pp", "b": "fp"}, {"a": "pe", "b": "fe"}, [(0.5, 0.5)]),
    ],
)
def test_without_a_record_comparable_wordings_are_compared(results, then, now, rates):
    assert results.unrecorded(report(**then)).rates(report(**now)) == rates


def test_without_a_record_another_models_replies_are_not_the_winners(results):
    results.unrecorded(report("other", a="ff", b="ff")).unrecorded(report(a="ff", b="pp", winner="b"))
    assert results.rates(report(a="pp", b="ff")) == [(1, 1), (1, 1)]


def test_without_a_record_cases_pair_by_the_columns_that_both_have(results):
    results.unrecorded(report(a="p"), vars={"n": 1, "other": 0})
    assert results.drop(report(a="pf")).pairs[0].rates == {1: (1, 0)}
    for other in report(a="pp", column="k"), report(a="pp", first=2):
        with pytest.raises(RunError, match="shares no case"):
            results.drop(other)
