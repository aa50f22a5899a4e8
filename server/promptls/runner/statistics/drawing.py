"""The search among wordings that share choices: a request goes to a wording that may be the best.

Each round draws rates that the outcomes so far allow, and asks for one of the best wordings of each draw.
"""

import math
from collections import Counter
from collections.abc import Sequence
from random import Random

import numpy as np
from numpy.typing import NDArray

from promptls.language.expansion.variants import sample_indexes
from promptls.runner.statistics.field import Field, Tally, Trial, best_first
from promptls.runner.statistics.leanings import CaseLabels, Leanings
from promptls.runner.statistics.likeness import WordingChoices
from promptls.runner.statistics.paired import Floats, Indexes

Flags = NDArray[np.bool_]
_ROUNDS, _MOST_DRAWS = 8, 2000
_LEADERS, _CALM_LEADERS, _CALM_DARING, _LEAST_CHANCE_OF_LEANING = 2, 4, 0.8, 0.1
_REQUESTS_ON_A_CASE = 8  # with fewer, a hard case would pass for a bad wording
_MOST_LABELS, _FEWEST_OF_A_LABEL = 8, 4
# The time grows with the cube of these.
_MOST_CANDIDATES, _MOST_MODELLED = 200, 500
_CLIMBERS, _MOST_STEPS, _MOST_NEWCOMERS = 3, 60, 60


class Drawing:
    """It asks only of `cases`. Of those that are `held_back` it reads just the labels."""

    def __init__(self, field: Field, cases: list[int], held_back: list[int], seed: int, tally: Tally) -> None:
        self._field, self._tally, self._choices = field, tally, WordingChoices(field)
        on_a_case = min(_REQUESTS_ON_A_CASE, max(field.count // 2, 1))
        self._cases = cases[: math.ceil(tally.left / on_a_case)]
        known = sorted({trial.case for trial in tally.outcomes})
        self._labels = _labels_of(field, list(dict.fromkeys([*self._cases, *held_back, *known])))
        self._label_of_column = np.array([self._labels.of_case[case] for case in self._cases], np.intp)
        self._starters = list(sample_indexes(field.count, _MOST_CANDIDATES, seed))
        # Unlike a Generator's, these numbers are the same in every release of numpy.
        self._random = np.random.RandomState(Random(seed).getrandbits(32))

    def winner(self) -> int | None:
        """Spends the tally's budget. None if no trial got a verdict."""
        tally = self._tally
        for rounds_left in range(_ROUNDS, 0, -1):
            if allowance := math.ceil(tally.left / rounds_left):
                tally.spend(self._round(allowance, rounds_left))
        tried = tally.answered(_MOST_MODELLED)
        if not tried:
            return None
        model = Leanings(self._choices, tried, tally.outcomes, self._labels)
        return best_first(model.means(tried))[0]

    def _round(self, allowance: int, rounds_left: int) -> list[Trial]:
        tried = self._tally.answered(_MOST_MODELLED)
        model = Leanings(self._choices, tried, self._tally.outcomes, self._labels)
        candidates = self._candidates(model, tried)
        if not candidates:
            return []
        is_asked = self._is_asked(candidates)
        daring, leaders = 1.0, _LEADERS
        if model.chance_of_leaning < _LEAST_CHANCE_OF_LEANING:
            # Close rates take many requests to tell apart, so the rounds narrow to a few wordings.
            daring, leaders = _CALM_DARING * rounds_left / _ROUNDS, _CALM_LEADERS
        draws = model.draws(candidates, min(allowance, _MOST_DRAWS), daring, self._random)
        counts = _shared_out(allowance, draws, leaders, room=(~is_asked).sum(axis=1))
        alike = self._choices.overlap(candidates, candidates).share
        met = alike @ is_asked
        trials: list[Trial] = []
        for row in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]:
            columns = self._least_met(met[row], is_asked[row], counts[row])
            met[:, columns] += alike[:, [row]]
            trials += (Trial(candidates[row], self._cases[column]) for column in columns)
        # By case, or one wording whose requests fail could stop the run.
        return sorted(trials, key=lambda trial: trial.case)

    def _candidates(self, model: Leanings, tried: Sequence[int]) -> list[int]:
        """All the wordings if they are few. Else the best that were tried, and the untried near them."""
        wordings = self._starters
        if tried and self._field.count > len(wordings):
            scores = model.means(tried)
            ranked = best_first(scores)
            for start in ranked[:_CLIMBERS]:
                self._climb(start, model, scores)
            known = set(tried)
            newcomers = [wording for wording in best_first(scores) if wording not in known][:_MOST_NEWCOMERS]
            kept = ranked[: _MOST_CANDIDATES - len(newcomers)]
            wordings = list(dict.fromkeys([*kept, *newcomers, *wordings]))[:_MOST_CANDIDATES]
        unanswerable = self._tally.unanswerable()
        return [wording for wording in wordings if wording not in unanswerable]

    def _climb(self, wording: int, model: Leanings, scores: dict[int, float]) -> None:
        """Adds untried wordings to `scores`, by changing one choice at a time while that promises more."""
        for _ in range(_MOST_STEPS):
            near = [wording, *self._field.neighbours(wording)]
            scores |= model.means([other for other in near if other not in scores])
            best = best_first({other: scores[other] for other in near})[0]
            if best == wording:
                return
            wording = best

    def _is_asked(self, candidates: Sequence[int]) -> Flags:
        """By candidate and case."""
        row_of = {wording: row for row, wording in enumerate(candidates)}
        column_of = {case: column for column, case in enumerate(self._cases)}
        is_asked = np.zeros((len(row_of), len(column_of)), bool)
        for wording, case in self._tally.asked:
            if wording in row_of and case in column_of:
                is_asked[row_of[wording], column_of[case]] = True
        return is_asked

    def _least_met(self, met: Floats, is_asked: Flags, count: int) -> Indexes:
        """The columns of a wording's next cases. Its labels stay in the proportions of all the cases."""
        labels, shares = self._label_of_column, self._labels.shares
        free = np.flatnonzero(~is_asked)
        free = free[np.argsort(met[free].round(9), kind="stable")]
        is_of_label = labels[free, None] == np.arange(len(shares))
        place_in_label = is_of_label.cumsum(axis=0)[is_of_label]
        had = np.bincount(labels[is_asked], minlength=len(shares))
        before = had[labels[free]] + place_in_label - 1
        fullness = np.floor(before * shares.min() / shares[labels[free]] + 1e-9)
        return free[np.argsort(fullness, kind="stable")[:count]]


def _shared_out(allowance: int, draws: Floats, leaders: int, room: Indexes) -> Indexes:
    """The requests of each wording. Each draw gives one to one of its `leaders` that have `room`."""
    counts = np.zeros_like(room)
    orders = np.argsort(-draws, axis=1)
    for turn in range(min(allowance, room.sum())):
        order = orders[turn % len(orders)]
        best = order[counts[order] < room[order]][:leaders]
        counts[best[turn % len(best)]] += 1
    return counts


def _labels_of(field: Field, cases: Sequence[int]) -> CaseLabels:
    """The commonest answers are labels, and all others count as one more."""
    answers = [field.label(case) for case in cases]
    commonest = Counter(answers).most_common(_MOST_LABELS)
    common = [answer for answer, count in commonest if count >= _FEWEST_OF_A_LABEL]
    numbers = [common.index(answer) if answer in common else len(common) for answer in answers]
    return CaseLabels(
        dict(zip(cases, numbers, strict=True)), np.bincount(numbers) / len(cases), field.case_count
    )
