"""Coverage's rules for a finding, for its budget and for a trim, each on a case made by hand."""

from types import SimpleNamespace

import numpy as np
import pytest
from pytest import approx

from promptls.runner.statistics import case_history
from promptls.runner.statistics.case_history import CaseHistory, Probe, falls
from promptls.runner.statistics.causes import Causes
from promptls.runner.statistics.conclusions import Conclusions, Evidence, UnitFinding, conclusions_of
from promptls.runner.statistics.probing import Proposal
from promptls.runner.statistics.survey import Survey, default_budget, least_budget
from promptls.runner.statistics.trimming import trim


def probe(case, *units):
    return Probe(case, frozenset(units))


def case(scores, needs=(0, 0, 0), suffers=(0, 0, 0), best=(), unstable=0, never=0):
    """Of three units. Causes 0 to 2 are their absence, 3 to 5 their presence, and 7 the twins 0 and 1."""
    return scores, SimpleNamespace(
        weights=np.ones(1),
        needed=lambda: np.array([needs]),
        harmful=lambda: np.array([suffers]),
        best=np.array(best, np.intp),
        chance_of_being_unstable=unstable,
        chance_of_never_passing=never,
    )


def concluded(*cases, is_noisy=False):
    causes, histories = Causes(3, len(cases)), []
    causes.worth_trying([], [frozenset({0, 1})])
    causes._cases_by_noise[1] += 10 * is_noisy
    for number, (scores, explanations) in enumerate(cases):
        histories.append(history := CaseHistory(causes, number))
        for units, score in scores.items():
            history.add(frozenset(units), score)
        history.explanations, history.catch_up = explanations, lambda _: None
    return conclusions_of(histories, causes)


IDLE = case({(): 1, (0, 1, 2): 1})
NEEDING, SUFFERING = {(): 1, (0,): 0, (1, 2): 1}, {(): 0, (0,): 1, (0, 1, 2): 1}


def needing(chance, scores=NEEDING):
    return case(scores, needs=(chance, 0, 0), best=[0])


def suffering(chance, scores=SUFFERING, need=0):
    return case(scores, needs=(need, 0, 0), suffers=(chance, 0, 0), best=[3])


def doubting(chance):
    return needing(chance, IDLE[0])


@pytest.mark.parametrize(
    ("cases", "finding", "listed"),
    [
        ([needing(0.6), needing(0.5), needing(0.49), IDLE], "needed", [0, 1]),
        ([needing(0.59), needing(0.59)], "undecided", []),
        ([doubting(0.99)], "undecided", []),  # no pair of requests shows it
        ([doubting(0.1), doubting(0.1)], "unneeded", []),
        ([doubting(0.1), doubting(0.12)], "undecided", []),
        ([needing(0), IDLE], "undecided", []),  # one case has never passed without it
        ([IDLE, case({(): 0, (1,): 1})], "unneeded", []),  # which a case that fails as written need not
        ([IDLE, case({(): None})], "undecided", []),
        ([suffering(0.6), suffering(0.5), suffering(0.49)], "harmful", [0, 1]),
        ([suffering(0.9), doubting(0.49)], "harmful", [0]),
        ([suffering(0.9), doubting(0.5)], "undecided", []),
        ([suffering(0.5)], "undecided", []),
        ([suffering(0.49)], "unneeded", []),
        ([suffering(0.9, {(): 1, (1,): 0, (0, 1, 2): 1})], "unneeded", []),  # it passes as written
        ([IDLE, case(NEEDING, needs=(1, 0, 0), best=[0], unstable=0.51)], "undecided", []),
        ([IDLE, case(NEEDING | {(0, 1): 1}, needs=(1, 0, 0), best=[0], unstable=0.51)], "unneeded", []),
        ([IDLE, case({(): 0}, needs=(0.3, 0, 0))], "undecided", []),
    ],
)
def test_a_finding_needs_a_sure_case_and_requests_that_show_it(cases, finding, listed):
    unit = concluded(*cases).units[0]
    assert (unit.finding, unit.cases) == (finding, listed)


def test_evidence_is_the_closest_pair_in_which_no_other_cause_is_at_work():
    scores = {(): 0, (0, 1, 2): 0, (0,): 0, (1, 2): 1, (2,): 1, (0, 2): 0}
    units = concluded(case(scores, needs=(1, 0, 0), suffers=(0, 0, 1), best=[0, 5]), doubting(0)).units
    assert units[0] == ("needed", [Evidence(0, probe(0, 2), probe(0, 0, 2))], [], [])
    assert units[2] == ("harmful", (), [Evidence(0, probe(0), probe(0, 2))], ())
    both = concluded(needing(1), suffering(1)).units[0]
    assert (both.finding, both.cases, both.breaks) == ("needed", [0], [Evidence(1, probe(1), probe(1, 0))])
    assert concluded(suffering(1), doubting(0.3)).units[0].breaks == [Evidence(0, probe(0), probe(0, 0))]


def test_a_twin_is_named_if_half_of_the_cases_have_it():
    twinned = case({(): 1, (0,): 0, (1,): 1, (0, 1): 0}, needs=(1, 1, 0), best=[7])
    [first, *_] = concluded(twinned, needing(1), IDLE).units
    assert (first.twins, first.needed_by[0]) == ([1], Evidence(0, probe(0, 1), probe(0, 0, 1)))
    assert concluded(twinned, needing(1), needing(1)).units[0].twins == []


@pytest.mark.parametrize(("is_noisy", "unstable"), [(False, [1]), (True, [1, 3])])
def test_unstable_cases_and_those_that_never_pass_are_named(monkeypatch, is_noisy, unstable):
    monkeypatch.setattr(case_history, "_FEWEST_SINGLES", 1)
    found = concluded(
        case({(): 1}, unstable=0.5, never=0.5),
        case({(): 0}, unstable=0.51),
        case({(): 0}),
        case({(): 1, (0,): 0}, never=0.51),  # among noisy cases, its one pass was luck
        case({(): 0, (0,): 1}, never=0.51),
        case({(): 0, (0,): 1}, never=0.5),
        is_noisy=is_noisy,
    )
    assert (found.unstable, found.never_passing) == (unstable, [2, 4])


def test_a_fall_is_by_more_than_a_tenth_or_to_nothing():
    pairs = (0.8, 0.7), (0.8, 0.69), (0.05, 0), (0, 0), (0.5, 1)
    assert [falls(*pair) for pair in pairs] == [False, True, True, False, False]


def test_the_budgets():
    halvings = 10 * 4 + 0.6 * 15  # ten cases, each of which halves fifteen units four times
    assert [least_budget(15, 10), default_budget(15, 10)] == np.ceil(
        [20 + 2.2 * halvings, 20 + 2.6 * halvings]
    ).tolist()
    assert least_budget(15, 10, True) - least_budget(15, 10) == 20
    assert default_budget(15, 10, True) - default_budget(15, 10) == 20
    assert (default_budget(101, 11), default_budget(2, 3), default_budget(1, 3)) == (555, 12, 6)


def asking(rule, rounds=None):
    """The rule scores a case and the units that are left out. None is a request that fails."""

    def ask(probes):
        assert probes
        if rounds is not None:
            rounds.append(probes)
        return {probe: float(score) for probe in probes if (score := rule(*probe)) is not None}

    return ask


def test_a_survey_sends_each_probe_once_and_only_what_fits_its_budget():
    survey, rounds = Survey(2, 2, 3, 0), []
    ask = asking(lambda case, _: None if case else 1, rounds)
    batches = [probe(0), probe(1)], [probe(1)], [probe(0, 0), probe(0, 1)], [probe(0), probe(0, 1)]
    assert [survey.send(ask, batch) for batch in batches] == [True, True, False, True]
    assert rounds == [[probe(0), probe(1)], [probe(0, 1)]]
    assert (survey.spent, survey.scores) == (3, {probe(0): 1, probe(0, 1): 1})


@pytest.mark.parametrize(
    ("cases", "budget", "trims", "sizes"), [(10, 25, False, [10, 8, 7]), (25, 90, True, [25, 10, 5])]
)
def test_a_survey_starts_with_the_original_and_goes_in_rounds(cases, budget, trims, sizes):
    rounds = []
    Survey(4, cases, budget, 0, trims).go(asking(lambda case, out: case % 4 not in out, rounds))
    assert rounds[0] == list(map(probe, range(cases))) and list(map(len, rounds)) == sizes


def test_a_round_asks_the_cases_that_have_the_most_to_tell_first():
    survey = Survey(2, 3, 99, 0)
    for history, worth in zip(survey._histories, [0.2, 0.001, 0.7], strict=True):
        history.proposal = Proposal(frozenset({1}), worth)
    assert survey._next_round() == [probe(2, 1), probe(0, 1)]


def test_a_survey_finds_each_kind_of_unit_and_stops_when_nothing_is_left_to_learn():
    def surveyed(seed):
        survey = Survey(6, 3, 3 * 2**6, seed)
        survey.go(asking(lambda case, out: [0 not in out, not {1, 2} <= out, 3 in out][case]))
        return survey

    survey = surveyed(0)
    assert [(unit.finding, unit.cases, list(unit.twins)) for unit in survey.conclusions().units] == [
        ("needed", [0], []),
        ("needed", [1], [2]),
        ("needed", [1], [1]),
        ("harmful", [2], []),
        *[("unneeded", [], [])] * 2,
    ]
    assert survey.spent < survey.budget / 3 and surveyed(0).scores == survey.scores


def trimmed(rule, *plans, budget=100, unstable=(), seed=0):
    """Of three cases. A plan has a letter for each unit's finding, and all but the last serve once."""
    survey, plans = Survey(len(plans[0]), 3, budget + 3, seed), list(plans)
    names = {"n": "needed", "h": "harmful", "u": "unneeded", "?": "undecided"}

    def conclusions():
        plan = plans.pop(0) if len(plans) > 1 else plans[0]
        return Conclusions([UnitFinding(names[letter]) for letter in plan], unstable, [])

    survey.conclusions = conclusions
    survey.send(asking(rule), list(map(probe, range(3))))
    found = trim(survey, asking(rule))
    changes = [change and round(3 * change.value, 9) for change in found[3:]]  # in cases
    return set(found.left_out), found.put_back, found.broken, changes, survey.spent - 3


def test_a_trim_tells_the_gain_from_harmful_units_from_that_of_the_rest():
    def rule(case, out):
        return [1, 1 in out, 0.5 + (2 in out) / 4][case]

    assert trimmed(rule, "nhu?") == ({1, 2}, [], [], [1.25, 1, 0.25], 6)
    assert trimmed(rule, "nnu?") == ({2}, [], [], [0.25, None, 0.25], 3)
    assert trimmed(rule, "nhu?", budget=3) == ({1, 2}, [], [], [1.25, None, None], 3)
    assert trimmed(rule, "nhu?", budget=2) == (set(), [1, 2], [], [None] * 3, 0)


def test_a_trim_follows_findings_that_its_own_replies_change_while_it_can_pay():
    def rule(case, out):
        return 1

    assert trimmed(rule, "unn", "uun", budget=9)[:2] == ({0, 1}, [])
    assert trimmed(rule, "unn", "uun", budget=8)[:2] == ({0}, [1])
    assert trimmed(rule, "unn", "uun", "unn")[:2] == ({0, 1}, [])  # it does not go in circles


@pytest.mark.parametrize("seed", range(4))
def test_a_trim_puts_back_just_what_a_case_misses_and_finds_it_by_halving(seed):
    left_out, put_back, broken, changes, spent = trimmed(
        lambda case, out: case or 5 not in out, "u" * 16, seed=seed
    )
    assert (left_out, put_back, broken, changes) == (set(range(16)) - {5}, [5], [], [0, None, 0])
    assert spent <= 3 + 4 + 3
    assert trimmed(lambda case, out: out.isdisjoint([{1, 6}, {3}, ()][case]), "u" * 8, seed=seed)[1] == [
        1,
        3,
        6,
    ]
    # Either of two would do, and the harmful one stays out.
    assert trimmed(lambda case, out: not {0, 1} <= out, "huu", seed=seed)[1] == [1]


def test_a_harmful_unit_that_is_put_back_explains_no_change():
    assert trimmed(lambda case, out: case or 0 not in out, "hu")[:4] == ({1}, [0], [], [0, None, 0])


def test_a_trim_names_the_cases_that_stay_broken():
    def rule(case, out):
        return case != 1 or 0 not in out

    assert trimmed(rule, "uu", unstable=[1]) == ({0, 1}, [], [1], [-1, None, -1], 3)
    assert trimmed(rule, "uu", budget=5) == ({0, 1}, [], [1], [-1, None, -1], 3)
    assert trimmed(rule, "uu", budget=6)[:3] == ({1}, [0], [])


def test_a_repair_that_breaks_another_case_is_no_gain():
    def rule(case, out):
        return [0 not in out, out != {1}, 1][case]

    assert trimmed(rule, "uu", budget=7)[:3] == ({0, 1}, [], [0])
    assert trimmed(rule, "uu")[:3] == (set(), [0, 1], [])


def test_a_case_without_a_score_is_broken_unless_it_had_none_before():
    def rule(case, out):
        return [None if out else 1, 1 if out else None, 0.5 if out else 0][case]

    _, _, broken, [change, *_], _ = trimmed(rule, "u", budget=3)
    assert (broken, change / 3) == ([0], approx(0.5))
