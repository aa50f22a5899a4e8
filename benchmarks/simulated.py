"""Simulated models whose truth is known, and the search and the statistics measured on them.

A reply passes with chance logistic(wording + case), drawn once for each pair of them.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from benchmarks.table import Row
from benchmarks.timing import Plan
from promptls.runner.statistics.field import Outcomes, Trial
from promptls.runner.statistics.paired import Floats
from promptls.runner.statistics.race import Race

GROUPS, CASES, BUDGET = (3, 3, 2, 2, 2, 2), 200, 1440
WORDINGS = list(product(*map(range, GROUPS)))


class Spread(NamedTuple):
    """The deviations of the terms that a wording's is the sum of."""

    alternative: float
    pair: float
    wording: float


WORLDS = {"additive": Spread(0.3, 0.05, 0.1), "rugged": Spread(0.15, 0.1, 0.3)}
_LEANING = Spread(0.5, 0.2, 0.4)


def logistic(terms: Floats) -> Floats:
    chances: Floats = 1 / (1 + np.exp(-terms))
    return chances


def case_terms(random: np.random.Generator, count: int) -> Floats:
    return random.normal(0.3, 2, count)


def wording_terms(random: np.random.Generator, spread: Spread) -> Floats:
    picks = np.array(WORDINGS).T
    terms = random.normal(0, spread.wording, len(WORDINGS))
    for group, size in enumerate(GROUPS):
        terms += random.normal(0, spread.alternative, size)[picks[group]]
    for one, other in combinations(range(len(GROUPS)), 2):
        terms += random.normal(0, spread.pair, (GROUPS[one], GROUPS[other]))[picks[one], picks[other]]
    return terms


class Grid:
    """Every outcome, by wording and case, with each wording's `picks` and each case's label."""

    def __init__(self, passes: Floats, picks: Sequence[Sequence[int]], labels: Sequence[object] = ()) -> None:
        self.passes, self.picks, self._labels = passes, np.array(picks), labels
        self.count, self.case_count = passes.shape
        self._rates = passes.mean(axis=1)

    def levels(self, wording: int) -> list[tuple[int, int]]:
        return list(enumerate(self.picks[wording].tolist()))

    def neighbours(self, wording: int) -> list[int]:
        return [int(each) for each in np.flatnonzero(np.sum(self.picks != self.picks[wording], axis=1) == 1)]

    def label(self, case: int) -> str:
        return str(self._labels[case]) if self._labels else ""

    def ask(self, trials: Sequence[Trial]) -> Outcomes:
        return {each: float(self.passes[each]) for each in trials}

    def regret(self, wording: int | None) -> float:
        """In points."""
        return 100 * float(self._rates.max() - self._rates[wording])


class World(Grid):
    """With a `leaning`, each wording has one more term for each of three labels, of that spread."""

    def __init__(self, spread: Spread, seed: int, leaning: Spread | None = None) -> None:
        self.random = np.random.default_rng(seed)
        terms = wording_terms(self.random, spread)[:, None] + case_terms(self.random, CASES)
        labels = self.random.choice(3, CASES, p=[0.5, 0.3, 0.2]).tolist() if leaning else []
        if leaning:
            terms += np.column_stack([wording_terms(self.random, leaning) for _ in range(3)])[:, labels]
        chances = logistic(terms)
        super().__init__((self.random.random(chances.shape) < chances).astype(float), WORDINGS, labels)
        self._rates = chances.mean(axis=1)


def searched(grid: Grid, budget: int, seed: int) -> tuple[int, list[Trial]]:
    """Our search's winner, and all that it asked."""
    asked: list[Trial] = []

    def ask(trials: Sequence[Trial]) -> Outcomes:
        asked.extend(trials)
        return grid.ask(trials)

    race = Race(grid, budget, seed, {})
    winner = race.winner(ask)
    assert winner is not None
    return winner, [*asked, *race.final_trials(winner)]


def halving(grid: Grid, budget: int, random: np.random.Generator) -> int:
    """Plain successive halving on shared cases, with the whole budget.

    Where that is too small for a case of each wording in the first round, a sample of them starts.
    """
    alive, cases = random.permutation(grid.count), random.permutation(grid.case_count)
    while len(alive) * math.ceil(math.log2(len(alive))) > budget:
        alive = alive[:-1]
    rounds, seen = math.ceil(math.log2(len(alive))), 0
    for _ in range(rounds):
        seen += budget // rounds // len(alive)
        order = np.argsort(-grid.passes[np.ix_(alive, cases[:seen])].sum(axis=1), kind="stable")
        alive = alive[order[: math.ceil(len(alive) / 2)]]
    return int(alive[0])


def regrets(spread: Spread, leaning: Spread | None, seeds: range) -> tuple[float, float]:
    """The means of our search, and of halving."""
    worlds = [(World(spread, seed, leaning), seed) for seed in seeds]
    ours = [world.regret(searched(world, BUDGET, seed)[0]) for world, seed in worlds]
    plain = [world.regret(halving(world, BUDGET, world.random)) for world, _ in worlds]
    return float(np.mean(ours)), float(np.mean(plain))


def search(plan: Plan) -> Iterator[Row]:
    calm = [(name, spread, None) for name, spread in WORLDS.items()]
    for name, spread, leaning in [*calm, ("leaning", WORLDS["rugged"], _LEANING)]:
        ours, plain = regrets(spread, leaning, range(plan.rounds(200)))
        yield Row(f"Regret, {name} world", "5% of the requests", ours, plain, "halving", 1, "points")
