"""How the searches spend their requests."""

from collections import Counter
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks.simulated import Grid
from promptls.language.expansion.variants import sample_indexes
from promptls.runner.statistics import drawing
from promptls.runner.statistics.drawing import Drawing
from promptls.runner.statistics.field import Tally, Trial, best_first
from promptls.runner.statistics.halving import Halving
from promptls.runner.statistics.race import Race, held_back_count, least_budget

CROSSED = list(product(range(3), range(2), range(2)))


def rising(picks, cases, labels=()):
    """Each wording scores more than the one before, on every case."""
    return Grid(np.linspace(0, 1, len(picks))[:, None] * np.ones(cases), picks, labels)


def flat(count, cases):
    return rising([[wording] for wording in range(count)], cases)


def recording(field, budget, known=(), failing=()):
    """A tally, and the rounds that it has asked for."""
    rounds = []

    def ask(trials):
        rounds.append(trials)
        return field.ask([trial for trial in trials if trial.wording not in failing])

    return Tally(field.ask(known), budget, ask), rounds


def counts(trials):
    return Counter(trial.wording for trial in trials)


def test_a_tally_ranks_wordings_by_their_outcomes_and_knows_those_that_only_fail():
    known = {Trial(0, 0): 0.0, Trial(1, 0): 0.9, Trial(2, 0): 0.0, Trial(2, 1): 0.0, Trial(6, 0): 0.5}
    tally = Tally(known, 10, lambda trials: {Trial(6, 1): 0.0})
    tally.spend([Trial(0, 1), Trial(0, 2), Trial(4, 0), Trial(5, 0), Trial(5, 1), Trial(6, 1)])
    assert (tally.answered(9), tally.answered(2)) == ([6, 2, 1, 0], [6, 2])
    assert (tally.left, tally.unanswerable()) == (4, {5})


def test_a_tie_goes_to_the_first_wording_whatever_the_last_bits():
    assert best_first({3: 0.5 + 2e-10, 2: 0.5, 1: 0.1, 4: 0.5 + 1e-8}) == [4, 2, 3, 1]


@pytest.mark.parametrize(
    ("budget", "cases", "held"),
    [(65, 999, 10), (150, 999, 20), (500, 999, 50), (1500, 999, 100), (4000, 999, 200), (4000, 31, 15)],
)
def test_the_share_held_back_falls_as_the_budget_grows(budget, cases, held):
    assert held_back_count(budget, cases) == held


@pytest.mark.parametrize(
    ("wordings", "cases", "least"),
    # Ten cases are held back from a budget of 60. Thirty wordings need 120 requests beside 2 × 20.
    [(2, 100, 60), (2, 6, 18), (30, 100, 160), (30, 6, 126)],
)
def test_the_least_budget(wordings, cases, least):
    assert least_budget(flat(wordings, cases), 0) == least


@pytest.mark.parametrize("field", [rising(CROSSED, 40), flat(12, 40)], ids=["crossed", "flat"])
def test_a_race_spends_its_budget_and_measures_the_winner_on_other_cases(field):
    def run(seed):
        race, asked = Race(field, 120, seed, {}), []
        return race, race.winner(lambda trials: asked.extend(trials) or field.ask(trials)), asked

    race, winner, asked = run(1)
    assert winner == 11 and len(set(asked)) == len(asked) <= 120 - 2 * 20 < len(asked) + 12
    assert not {trial.case for trial in asked} & set(race.held_back)
    assert race.final_trials(11) == [Trial(wording, case) for case in race.held_back for wording in (11, 0)]
    assert race.final_trials(0) == [Trial(0, case) for case in race.held_back]
    assert run(1)[2] == asked != run(2)[2]


def test_a_race_asks_nothing_that_is_known_and_forgets_the_held_back_cases():
    field = rising(CROSSED, 4)
    race = Race(field, 12, 0, field.ask([Trial(*trial) for trial in np.ndindex(12, 4)]))
    assert race.winner(lambda trials: pytest.fail() if trials else {}) == 11
    only_held_back = {Trial(3, case): 1.0 for case in race.held_back}
    assert Race(field, 12, 0, only_held_back).winner(lambda trials: {}) is None


def test_a_race_leaves_out_cases_without_a_label_and_wordings_that_only_fail():
    field = flat(3, 30)
    field.label = lambda case: None if case % 3 else "a"
    race, asked = Race(field, 60, 0, {}), []
    winner = race.winner(lambda trials: asked.extend(trials) or field.ask([t for t in trials if t.wording]))
    assert {trial.case for trial in asked} | set(race.held_back) == set(range(0, 30, 3))
    assert counts(race.final_trials(winner)) == {2: 5}
    field.label = lambda case: None
    assert Race(field, 60, 0, {}).winner(pytest.fail) is None


def test_halving_keeps_the_better_half_and_gives_it_the_same_new_cases():
    tally, rounds = recording(field := flat(16, 40), 128)
    assert Halving(field, list(range(40)), 0, tally).winner() == 15
    assert list(map(set, rounds)) == [
        set(product(range(16), range(2))),
        set(product(range(8, 16), range(2, 6))),
        set(product(range(12, 16), range(6, 14))),
        set(product(range(14, 16), range(14, 30))),
    ]


@pytest.mark.parametrize(
    ("budget", "shape"), [(1, [[1]]), (6, [[3, 3]]), (12, [[2, 2, 2], [3, 3]]), (17, [[2] * 4, [4, 4]])]
)
def test_halving_starts_as_many_wordings_as_the_budget_can_try(budget, shape):
    tally, rounds = recording(field := flat(50, 40), budget)
    Halving(field, list(range(40)), 0, tally).winner()
    assert [list(counts(trials).values()) for trials in rounds] == shape


def test_where_the_cases_run_out_halving_gives_the_rest_to_the_next_in_rank():
    tally, rounds = recording(field := flat(4, 3), 16)
    Halving(field, [0, 1, 2], 0, tally).winner()
    assert rounds[1] == [Trial(3, 2), Trial(2, 2), Trial(1, 2), Trial(0, 2)]


def test_what_is_stored_does_not_keep_the_rest_from_starting():
    starters = set(sample_indexes(50, 4, 0))
    known = [Trial(wording, 39) for wording in range(50) if wording not in starters]
    tally, rounds = recording(field := flat(50, 40), 16, known)
    Halving(field, list(range(40)), 0, tally).winner()
    assert set(counts(rounds[0])) == starters


class Dials:
    """Eight choices of four. A wording scores by how many it has right."""

    count, case_count = 4**8, 40

    def levels(self, wording):
        return [(place, wording // 4**place % 4) for place in range(8)]

    def neighbours(self, wording):
        levels = self.levels(wording)
        return [wording + (new - old) * 4**place for place, old in levels for new in range(4) if new != old]

    def label(self, case):
        return ""

    def rate(self, wording):
        return sum(choice == 2 for _, choice in self.levels(wording)) / 8

    def ask(self, trials):
        return {trial: self.rate(trial.wording) for trial in trials}


def test_among_too_many_to_list_the_search_climbs_past_every_wording_that_it_sampled():
    tally, _ = recording(field := Dials(), 120)
    winner = Drawing(field, list(range(40)), [], 0, tally).winner()
    assert field.rate(winner) == 1 > max(map(field.rate, sample_indexes(field.count, 200, 0)))


def test_a_climb_mends_one_choice_at_each_step_and_stops_at_the_top():
    field, steps = Dials(), []
    field.neighbours = lambda wording: steps.append(wording) or Dials().neighbours(wording)
    model = SimpleNamespace(means=lambda wordings: {wording: field.rate(wording) for wording in wordings})
    Drawing(field, [0], [], 0, recording(field, 1)[0])._climb(0, model, {})
    assert [8 * field.rate(wording) for wording in steps] == list(range(9))


def test_drawing_takes_eight_rounds_on_few_cases_and_narrows_to_the_best():
    tally, rounds = recording(field := rising(CROSSED, 200), 123)
    assert Drawing(field, list(range(200)), [], 0, tally).winner() == 11
    assert list(map(len, rounds)) == [16, 16, 16, 15, 15, 15, 15, 15]
    # Half of the twelve wordings may meet on each case.
    assert {trial.case for trial in tally.asked} == set(range(21))
    assert all(trials == sorted(trials, key=lambda trial: trial.case) for trials in rounds)
    assert min(counts(rounds[-1])) > 4


def test_drawing_soon_gives_up_a_wording_that_only_fails():
    tally, _ = recording(field := rising(CROSSED, 200), 120, failing={11})
    assert Drawing(field, list(range(200)), [], 0, tally).winner() != 11
    assert counts(tally.asked)[11] < 6
    tally, _ = recording(field, 120, failing=range(12))
    assert Drawing(field, list(range(200)), [], 0, tally).winner() is None and tally.left > 60


def test_each_draw_gives_a_request_to_one_of_its_leaders_that_have_room():
    def shared_out(allowance, leaders, room):
        draws = np.array([[0.1, 0.9, 0.5, 0], [0.1, 0.9, 0, 0.5]])
        return drawing._shared_out(allowance, draws, leaders, np.array(room)).tolist()

    assert shared_out(4, 1, [9, 9, 9, 9]) == [0, 4, 0, 0]
    assert shared_out(4, 2, [9, 9, 9, 9]) == [0, 2, 0, 2]
    assert shared_out(4, 1, [9, 1, 9, 9]) == [0, 1, 1, 2]
    assert shared_out(9, 2, [1, 1, 0, 1]) == [1, 1, 0, 1]


def test_rare_answers_count_as_one_label():
    field = rising(CROSSED, 20, "aaaabbbbbbbbcccd" + "zzzz")
    labels = drawing._labels_of(field, range(16))
    assert list(labels.of_case.values()) == [1] * 4 + [0] * 8 + [2] * 4
    assert (labels.shares.tolist(), labels.case_count) == ([0.5, 0.25, 0.25], 20)
    assert len(drawing._labels_of(rising(CROSSED, 48, list(range(12)) * 4), range(48)).shares) == 8 + 1


def test_a_wording_gets_its_labels_in_proportion_and_the_cases_that_its_like_have_met_least():
    field = rising(CROSSED, 12, "aaaaaaaabbbb")
    search = Drawing(field, list(range(12)), [], 0, recording(field, 100)[0])

    def next_cases(count, asked=()):
        return sorted(search._least_met(-np.arange(12) / 100, np.isin(range(12), asked), count).tolist())

    assert next_cases(3) == [6, 7, 11]
    assert next_cases(6) == [4, 5, 6, 7, 10, 11]
    assert next_cases(4, asked=[8, 11]) == [4, 5, 6, 7]
    assert next_cases(2, asked=[0, 1, 6, 7]) == [10, 11]


def test_like_wordings_are_spread_over_the_cases():
    tally, rounds = recording(field := rising(list(product([0], range(4))), 100), 64)
    Drawing(field, list(range(100)), [], 0, tally).winner()
    assert len({trial.case for trials in rounds[:4] for trial in trials}) == 32
