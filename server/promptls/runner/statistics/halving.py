"""The search among wordings that share no choices: rounds that each keep the better half."""

import math
from collections.abc import Sequence
from itertools import islice

import numpy as np

from promptls.language.expansion.variants import sample_indexes
from promptls.runner.statistics.field import Field, Tally, Trial, best_first
from promptls.runner.statistics.pooling import MAX_POOLED_WORDINGS, Pooled

_MOST_STARTERS, _FINALISTS = MAX_POOLED_WORDINGS // 2, 2
_REQUESTS_FOR_A_STARTER = 4


class Halving:
    """The wordings of a round get the same cases, so that a hard case counts against none."""

    def __init__(self, field: Field, cases: list[int], seed: int, tally: Tally) -> None:
        self._field, self._cases, self._seed, self._tally = field, cases, seed, tally
        self._next_case = 0

    def winner(self) -> int | None:
        """Spends the tally's budget. None if no trial got a verdict."""
        tally = self._tally
        size = min(self._field.count, _MOST_STARTERS, max(tally.left // _REQUESTS_FOR_A_STARTER, 2))
        rounds = max(math.ceil(math.log2(size / _FINALISTS)), 0) + 1
        starters = list(sample_indexes(self._field.count, size, self._seed))
        for done in range(rounds):
            ranked, unanswerable = self._ranked(), tally.unanswerable()
            # What other runs stored must not keep the rest from starting.
            order = dict.fromkeys([*ranked, *starters] if done else [*starters, *ranked])
            runners = [wording for wording in order if wording not in unanswerable]
            tally.spend(self._round(runners, math.ceil(size / 2**done), tally.left // (rounds - done)))
        return next(iter(self._ranked()), None)

    def _round(self, ranked: Sequence[int], size: int, allowance: int) -> list[Trial]:
        """The first `size` get the same new cases. Where those run out, the next in rank get the rest."""
        size = max(min(size, allowance), 1)
        share = max(allowance // size, 1)
        start = self._next_case % len(self._cases)
        order = self._cases[start:] + self._cases[:start]
        self._next_case += share
        trials: list[Trial] = []
        for place, wording in enumerate(ranked):
            wanted = min(share, allowance - len(trials))
            if place >= size and wanted < share:
                break
            fresh = (trial for case in order if (trial := Trial(wording, case)) not in self._tally.asked)
            trials += islice(fresh, wanted)
        return trials

    def _ranked(self) -> list[int]:
        """The best first."""
        tried, outcomes = self._tally.answered(MAX_POOLED_WORDINGS), self._tally.outcomes
        if not tried:
            return []
        index_of = {wording: index for index, wording in enumerate(tried)}
        trials = sorted(trial for trial in outcomes if trial.wording in index_of)
        pooled = Pooled(
            list(map(self._field.levels, tried)),
            np.array([index_of[trial.wording] for trial in trials]),
            np.unique([str(trial.case) for trial in trials], return_inverse=True)[1],
            np.array([outcomes[trial] for trial in trials]),
        )
        return best_first(dict(zip(tried, pooled.estimates.tolist(), strict=True)))
