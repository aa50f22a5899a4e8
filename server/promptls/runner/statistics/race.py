"""Finds the best wording with few requests.

Every step follows from the seed and the outcomes so far, so a second race over stored replies asks for the
same ones.
"""

from collections import Counter
from collections.abc import Hashable
from itertools import islice

from promptls.language.expansion.variants import sample_indexes
from promptls.runner.statistics.drawing import Drawing
from promptls.runner.statistics.field import Ask, Field, Outcomes, Tally, Trial
from promptls.runner.statistics.halving import Halving

FIRST_WORDING = 0
FEWEST_HELD_BACK = 10  # for a rate that says anything
_WORDINGS_LOOKED_AT, _MOST_CASES_LOOKED_AT = 300, 200_000
_REQUESTS_FOR_AN_ALTERNATIVE = 4


class Race:
    """`known` outcomes are free. The budget also pays for the `final_trials`."""

    def __init__(self, field: Field, budget: int, seed: int, known: Outcomes) -> None:
        self._field, self._seed = field, seed
        shuffled = sample_indexes(field.case_count, _MOST_CASES_LOOKED_AT, seed)
        labelled = (case for case in shuffled if field.label(case) is not None)
        cases = list(islice(labelled, budget + len(known)))
        held = held_back_count(budget, len(cases))
        self.held_back, self._cases = cases[:held], cases[held:]
        self._allowance = budget - 2 * held
        self._unanswerable: set[int] = set()
        held_back = set(self.held_back)
        self._known = {trial: outcome for trial, outcome in known.items() if trial.case not in held_back}

    def winner(self, ask: Ask) -> int | None:
        """None if no trial got a verdict."""
        if not self._cases:
            return None
        tally = Tally(self._known, self._allowance, ask)
        if max(_uses_of_choices(self._field, self._seed).values(), default=0) > 1:
            winner = Drawing(self._field, self._cases, self.held_back, self._seed, tally).winner()
        else:
            winner = Halving(self._field, self._cases, self._seed, tally).winner()
        self._unanswerable = tally.unanswerable()
        return winner

    def final_trials(self, winner: int) -> list[Trial]:
        """The winner and the first wording, on the cases that chose neither.

        They take turns, since a run stops at many failed requests in a row.
        """
        wordings = [each for each in dict.fromkeys([winner, FIRST_WORDING]) if each not in self._unanswerable]
        return [Trial(wording, case) for case in self.held_back for wording in wordings]


def held_back_count(budget: int, case_count: int) -> int:
    """The cases that measure the winner, and take no part in choosing it. Each costs two requests."""
    return min(case_count // 2, max(budget // 20, min(budget // 10, 100), min(budget // 6, 20)))


def least_budget(field: Field, seed: int) -> int:
    """The least that holds enough cases back, and gives each alternative a few requests."""
    budget = to_choose = _REQUESTS_FOR_AN_ALTERNATIVE * len(_uses_of_choices(field, seed))
    enough = min(FEWEST_HELD_BACK, field.case_count // 2)
    while (held := held_back_count(budget, field.case_count)) < enough or budget - 2 * held < to_choose:
        budget += 1
    return budget


def _uses_of_choices(field: Field, seed: int) -> Counter[Hashable]:
    """How many wordings have each choice, among a sample of them."""
    some = sample_indexes(field.count, _WORDINGS_LOOKED_AT, seed)
    return Counter(level for wording in some for level in field.levels(wording))
