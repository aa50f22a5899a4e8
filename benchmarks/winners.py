"""How often a report names a winner, and whether its intervals hold the truth, on simulated replies."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np

from benchmarks.simulated import (
    BUDGET,
    CASES,
    GROUPS,
    WORDINGS,
    WORLDS,
    Grid,
    case_terms,
    logistic,
    searched,
    wording_terms,
)
from benchmarks.table import Row
from benchmarks.timing import Plan
from promptls.analysis.file import Analysis
from promptls.language.reply import Reply
from promptls.runner.planning.prompt_file import PromptFile
from promptls.runner.planning.space import Space
from promptls.runner.reports.report import Report
from promptls.runner.results.names import RequestKey, RequestName, Setup
from promptls.runner.scoring.scorer import Verdict
from promptls.runner.statistics.paired import Floats
from promptls.runner.statistics.rates import Rate

Random = np.random.Generator
Draw = Callable[[Random, Floats], Floats]  # a score for each term
_SETUP, _REPLY = Setup("", ""), Reply("ok")
_FEW_CASES, _POPULATION = 30, 4000


@cache
def _space(groups: tuple[int, ...], cases: int, is_graded: bool) -> Space:
    matrix = " ".join(f"<{'|'.join('abc'[:size])}>" for size in groups)
    score = "score: {judge: How good is it}\n" if is_graded else ""
    analysis = Analysis(f"---\n{score}vars: {{n: {list(range(cases))}}}\nanswer: '{{{{n}}}}'\n---\n{matrix}")
    return Space(PromptFile(Path("simulated.prompt"), analysis.settings, analysis.prompts()))


def report_of(
    groups: tuple[int, ...], passes: Floats, trials: Iterable[tuple[int, ...]] | None = None
) -> Report:
    """`passes` is by wording and case, and may hold scores. With `trials`, only those got a reply."""
    is_graded = bool((passes % 1).any())
    space = _space(groups, passes.shape[1], is_graded)
    verdicts = (
        Verdict(
            RequestName(RequestKey(f"{wording} {case}", _SETUP, 1), 1, case * len(passes) + wording + 1),
            _REPLY,
            "passed" if passes[wording, case] else "wrong",
            None,
            grade=float(passes[wording, case]) if is_graded else None,
        )
        for wording, case in (np.ndindex(passes.shape) if trials is None else trials)
    )
    return Report(space, "simulated", list(verdicts), [])


def _passes(random: Random, terms: Floats) -> Floats:
    return (random.random(terms.shape) < logistic(terms)).astype(float)


def _judged(random: Random, terms: Floats) -> Floats:
    """Five grades, as a judge gives them, for the replies that pass."""
    return _passes(random, terms + 1) * random.binomial(4, logistic(terms)) / 4


def _lopsided(random: Random, terms: Floats) -> Floats:
    """Scores that nearly agree, and a rare failure."""
    return _passes(random, terms / 2 + 3) * random.uniform(0.8, 1, terms.shape)


def _favouring_cases(random: Random, drawn: Draw) -> Report:
    """Each case favours one alternative of the first group, which has 32 replies there."""
    favour = np.repeat([1, -1], 32)[:, None] * random.normal(0, 1.5, _FEW_CASES) / 2
    return report_of((2,) * 6, drawn(random, favour + case_terms(random, _FEW_CASES)))


def _full(random: Random, drawn: Draw, terms: Floats) -> Report:
    return report_of(GROUPS, drawn(random, terms[:, None] + case_terms(random, _FEW_CASES)))


def _sampled(random: Random, drawn: Draw, terms: Floats) -> Report:
    passes = drawn(random, terms[:, None] + case_terms(random, CASES))
    numbers = random.choice(passes.size, BUDGET, replace=False).tolist()
    return report_of(GROUPS, passes, (divmod(each, CASES) for each in numbers))


def _searched(random: Random, drawn: Draw, terms: Floats) -> Report:
    passes = drawn(random, terms[:, None] + case_terms(random, CASES))
    return report_of(GROUPS, passes, searched(Grid(passes, WORDINGS), BUDGET, int(random.integers(10**6)))[1])


Design = Callable[[Random, Draw, Floats], Report]
_DESIGNS: dict[str, Design] = {
    f"every wording, {_FEW_CASES} cases": _full,
    "a sample of 5%": _sampled,
    "a search on 5%": _searched,
}
_SCORES: dict[str, Draw] = {"five grades": _judged, "rare failures": _lopsided}


def _has_winner(report: Report) -> bool:
    return any(row.wins for table in report.tables for row in table.rows)


def _has_separate_intervals(report: Report) -> bool:
    """The simple rule: one interval lies above the others, as if all replies were independent."""
    for table in report.tables:
        *others, best = sorted(Rate("", row.rate.passed, row.rate.total).interval for row in table.rows)
        if not table.is_of_cases and all(high < best[0] for _, high in others):
            return True
    return False


def _misses(random: Random, drawn: Draw, design: Design) -> list[bool]:
    """For each effect, whether its interval lacks that of all possible cases."""
    terms = wording_terms(random, WORLDS["additive"])
    population = terms[:, None] + case_terms(random, _POPULATION)
    rates = (logistic(population) if drawn is _passes else drawn(random, population)).mean(axis=1)
    misses = []
    for table, picks in zip(design(random, drawn, terms).tables, np.array(WORDINGS).T, strict=False):
        for row in table.rows[1:]:
            truth = rates[picks == row.level].mean() - rates[picks == 0].mean()
            interval = row.effect and row.effect.interval
            misses.append(not (interval and interval[0] <= truth <= interval[1]))
    return misses


def _percent(flags: Iterable[bool]) -> float:
    return 100 * float(np.mean(list(flags)))


def _errors(random: Random, drawn: Draw, runs: range, kind: str = "", detail: str = "") -> Iterator[Row]:
    no_effects = np.zeros(len(WORDINGS))
    nulls = {name: partial(design, random, drawn, no_effects) for name, design in _DESIGNS.items()}
    for name, simulate in {
        "each case favours one": partial(_favouring_cases, random, drawn),
        **nulls,
    }.items():
        false = _percent(_has_winner(simulate()) for _ in runs)
        yield Row(f"False winners{kind}", name + detail, false, 6, "allowed", 1, "%")
    for name, design in _DESIGNS.items():
        missed = _percent(each for _ in runs for each in _misses(random, drawn, design))
        yield Row(f"95% intervals that miss{kind}", name + detail, missed, 7, "allowed", 1, "%")


def scores(plan: Plan) -> Iterator[Row]:
    random = np.random.default_rng(0)
    for name, drawn in _SCORES.items():
        yield from _errors(random, drawn, range(plan.rounds(400)), ", with scores", f", {name}")
        truth = drawn(random, case_terms(random, 100 * _POPULATION)).mean()
        reports = (
            report_of((2,), drawn(random, np.tile(case_terms(random, _FEW_CASES), (2, 1))))
            for _ in range(plan.rounds(2000))
        )
        intervals = (report.tables[0].rows[0].rate.score_interval for report in reports)
        missed = _percent(not low <= truth <= high for low, high in intervals)
        yield Row(
            "A mean score's intervals that miss", f"{_FEW_CASES} cases, {name}", missed, 7, "allowed", 1, "%"
        )


def winners(plan: Plan) -> Iterator[Row]:
    random = np.random.default_rng(0)
    yield from _errors(random, _passes, range(plan.rounds(400)))
    apart = np.array([[-0.4], [0.4]])
    reports = [
        report_of((2,), _passes(random, apart + case_terms(random, 100))) for _ in range(plan.rounds(2000))
    ]
    ours = _percent(not each.tables[0].rows[1].wins for each in reports)
    simple = _percent(not _has_separate_intervals(each) for each in reports)
    yield Row("True winners missed", "0.8 apart, 100 cases", ours, 45, "allowed", 1, "%")
    yield Row(
        "True winners missed, beside the simple rule",
        "0.8 apart, 100 cases",
        ours,
        simple,
        "separate intervals",
        None,
        "%",
    )
