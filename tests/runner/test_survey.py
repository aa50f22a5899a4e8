"""Coverage's method, on rules that stand in for a model."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.covering import CASES, UNITS, World
from promptls.runner.coverage.describing import CoverageProgress
from promptls.runner.statistics.case_history import Probe, falls
from promptls.runner.statistics.survey import Survey, default_budget, least_budget
from promptls.runner.statistics.trimming import Trim, trim


def asking(*rules):
    """Each rule is a case, and scores the units that are left out. None is a request that fails."""

    def ask(probes):
        scores = {probe: rules[probe.case](probe.left_out) for probe in probes}
        return {probe: float(score) for probe, score in scores.items() if score is not None}

    return ask


def needs(*units):
    return lambda left_out: left_out.isdisjoint(units)


def surveyed(unit_count, rules, seed=0, trims=False, budget=None):
    budget = budget or default_budget(unit_count, len(rules), trims)
    survey = Survey(unit_count, len(rules), budget, seed, trims)
    survey.go(asking(*rules))
    return survey


def findings(survey):
    return [unit.finding for unit in survey.conclusions().units]


def either_twin(left_out):
    return not {2, 5} <= left_out


def harmed(left_out):
    return 6 in left_out and 3 not in left_out


SHOP = [needs(0), needs(0), needs(0, 1), either_twin, either_twin, harmed, harmed, needs(), lambda _: False]


@pytest.mark.parametrize("seed", range(3))
def test_each_kind_of_unit_is_named_with_its_cases(seed):
    conclusions = surveyed(8, SHOP, seed).conclusions()
    assert [(unit.finding, unit.cases, list(unit.twins)) for unit in conclusions.units] == [
        ("needed", [0, 1, 2], []),
        ("needed", [2], []),
        ("needed", [3, 4], [5]),
        ("needed", [5, 6], []),
        ("unneeded", [], []),
        ("needed", [3, 4], [2]),
        ("harmful", [5, 6], []),
        ("unneeded", [], []),
    ]
    assert (conclusions.never_passing, conclusions.unstable) == ([8], [])


def test_evidence_is_a_pair_of_requests_that_were_sent():
    survey = surveyed(8, SHOP)
    for number, unit in enumerate(survey.conclusions().units):
        for pairs, scores in (unit.needed_by, (1, 0)), (unit.breaks, (0, 1)):
            for _, with_it, without_it in pairs:
                assert (survey.scores[with_it], survey.scores[without_it]) == scores
                assert number in without_it.left_out - with_it.left_out


def test_a_seed_takes_one_path_and_another_seed_another():
    first, again, other = (list(surveyed(8, SHOP, seed).scores) for seed in (1, 1, 2))
    assert first == again != other


@settings(max_examples=20)
@given(st.lists(st.sets(st.integers(0, 7)), min_size=1, max_size=4), st.integers(0, 99))
def test_without_noise_no_needed_unit_is_called_unneeded_and_a_trim_breaks_nothing(needed_by_case, seed):
    rules = [needs(*units) for units in needed_by_case]
    survey = surveyed(8, rules, seed, trims=True, budget=least_budget(8, len(rules), trims=True))
    assert all(findings(survey)[unit] != "unneeded" for unit in set().union(*needed_by_case))
    trimmed = trim(survey, asking(*rules))
    assert not trimmed.broken
    assert all(rule(trimmed.left_out) for rule in rules)
    assert survey.spent == len(survey.scores) <= survey.budget


def test_a_case_that_needs_nearly_everything_clears_none_of_it():
    survey = surveyed(12, [needs(*range(11)), *[needs()] * 8])
    assert "unneeded" not in findings(survey)[:11]


def test_a_case_without_a_score_might_need_anything():
    assert findings(surveyed(3, [needs(0), lambda _: None])) == ["needed", "undecided", "undecided"]


def test_nothing_is_decided_where_no_case_passes():
    assert findings(surveyed(3, [lambda _: False] * 2)) == ["undecided"] * 3


def test_a_unit_that_helps_one_case_and_breaks_another_is_needed():
    unit = surveyed(3, [needs(1), lambda left_out: 1 in left_out]).conclusions().units[1]
    assert (unit.finding, unit.cases, [pair.case for pair in unit.breaks]) == ("needed", [0], [1])


def test_a_graded_score_needs_the_unit_without_which_it_falls_far():
    def graded(left_out):
        return 0.9 - 0.4 * (0 in left_out) - 0.05 * (1 in left_out)

    assert findings(surveyed(3, [graded] * 3)) == ["needed", "unneeded", "unneeded"]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [(1, 0, True), (0.8, 0.7, False), (0.8, 0.69, True), (0.05, 0, True), (0, 0, False), (0.5, 1, False)],
)
def test_a_score_falls_by_more_than_a_tenth_or_to_nothing(before, after, expected):
    assert falls(before, after) is expected


def test_cases_that_carry_all_the_flips_are_named_and_little_filler_is_needed():
    world = World(0, 0.1, erratic_share=0.25)
    survey = Survey(UNITS, CASES, default_budget(UNITS, CASES), 0)
    survey.go(world.ask)
    conclusions = survey.conclusions()
    assert len(world.erratic.intersection(conclusions.unstable)) >= 0.7 * len(world.erratic)
    assert len(set(conclusions.unstable) - world.erratic) <= 2
    assert sum(conclusions.units[unit].finding == "needed" for unit in world.filler) <= 2


def test_a_trim_tells_the_gain_from_harmful_units_apart():
    survey = surveyed(8, SHOP, trims=True)
    trimmed = trim(survey, asking(*SHOP))
    assert (trimmed.left_out, trimmed.put_back, trimmed.broken) == ({4, 6, 7}, [], [])
    assert all(Probe(case, trimmed.left_out) in survey.scores for case in range(len(SHOP)))
    changes = trimmed.change, trimmed.from_harmful, trimmed.from_the_rest
    assert [change.value for change in changes] == pytest.approx([2 / 9, 2 / 9, 0])


def _with_a_trap(budget_left):
    """The first case fails on the very prompt that a trim tries first, and on none that the survey sent."""
    rules = [needs(0), needs(0), needs(1)]
    survey = surveyed(10, rules, trims=True)
    planned = frozenset(range(2, 10))
    case = next(case for case in range(3) if Probe(case, planned) not in survey.scores)
    rule = rules[case]
    rules[case] = lambda left_out: rule(left_out) and left_out != planned
    survey.budget = survey.spent + budget_left
    return trim(survey, asking(*rules)), planned, case


def test_a_trim_puts_back_what_a_broken_case_misses():
    trimmed, planned, _ = _with_a_trap(budget_left=60)
    assert not trimmed.broken
    assert trimmed.put_back
    assert trimmed.left_out == planned - set(trimmed.put_back) != set()


def test_a_trim_names_the_cases_that_it_had_no_budget_to_repair():
    trimmed, planned, case = _with_a_trap(budget_left=3)
    assert (trimmed.left_out, trimmed.broken) == (planned, [case])


def test_a_trim_that_cannot_be_tested_leaves_the_prompt_whole():
    trimmed, planned, _ = _with_a_trap(budget_left=0)
    assert (trimmed.left_out, trimmed.put_back, trimmed.change) == (set(), sorted(planned), None)


def test_the_default_budget_is_half_of_leaving_one_out_unless_the_prompt_is_small():
    assert default_budget(40, 60) == default_budget(40, 60, trims=True) == 1200
    assert default_budget(8, 8) > least_budget(8, 8) > 32
    assert least_budget(8, 8, trims=True) == least_budget(8, 8) + 16
    assert default_budget(2, 3) == 12  # every prompt that there is


@pytest.mark.parametrize(
    ("unit_count", "greedy_cases", "other_cases", "many"), [(10, 2, 1, 8), (20, 1, 23, 10), (20, 6, 6, 8)]
)
@pytest.mark.parametrize("seed", range(2))
def test_a_need_of_many_units_is_not_taken_for_chance(unit_count, greedy_cases, other_cases, many, seed):
    rules = [needs(*range(many))] * greedy_cases + [needs(many)] * other_cases
    assert "unneeded" not in findings(surveyed(unit_count, rules, seed))[: many + 1]


def test_a_case_is_asked_again_after_a_request_without_a_score():
    def raises_without_the_first(left_out):
        return None if 0 in left_out else True

    assert findings(surveyed(3, [raises_without_the_first] * 4)) == ["undecided", "unneeded", "unneeded"]


@pytest.mark.parametrize(
    ("place", "finding", "broken", "expected"),
    [
        (0, "undecided", [], "unneeded"),
        (0, "undecided", [1], "undecided"),
        (0, "harmful", [], "harmful"),
        (1, "unneeded", [], "undecided"),
        (2, "undecided", [], "undecided"),
    ],
)
def test_a_trim_settles_what_it_left_out_and_unsettles_what_it_put_back(place, finding, broken, expected):
    trimmed = Trim(frozenset([0]), [1], broken, None, None, None)
    assert CoverageProgress(Survey(3, 2, 20, 0), True, trimmed).standing_of(place, finding) == expected


def test_a_harmful_unit_is_no_twin_of_the_fact_that_it_spoils():
    """That reading predicts the same outcomes as the true one, so no request can refute it."""
    world = World(124, 0.1)
    survey = Survey(UNITS, CASES, default_budget(UNITS, CASES, trims=True), 124, trims=True)
    survey.go(world.ask)
    units = survey.conclusions().units
    assert units[world.harmful].finding == "harmful"
    assert all(world.harmful not in unit.twins for unit in units)
