"""What coverage finds in simulated prompts, whose needed, harmful and idle units are known."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from hashlib import blake2b

import numpy as np

from benchmarks.table import Row
from benchmarks.timing import Plan
from promptls.runner.statistics.case_history import Probe
from promptls.runner.statistics.survey import Survey, default_budget
from promptls.runner.statistics.trimming import trim

UNITS, CASES, FACTS, HELPERS = 40, 60, 14, 3
WORLDS, FIRST_SEED = 200, 1_000_000  # the method was tuned on seeds below 1,000
_NEVER_PASSING, _NEEDING = 6, [0] * 8 + [1] * 34 + [2] * 12  # how many facts each other case needs
_LOSS_WITHOUT_A_HELPER = 0.03
_ERRATIC_SHARE, _ERRATIC_WORLDS = 0.25, 50
# Each measure is a share of a tally, with the most that it may be, in percent.
_MEASURES = {
    "Needed units not found": ("needed_missed", "needed", 3),
    "Needed units called unneeded": ("needed_called_unneeded", "needed", 1.5),
    "Filler called needed": ("filler_called_needed", "filler", 2),
    "Filler not trimmed": ("filler_kept", "filler", 7),
    "Listed cases that are wrong": ("listed_wrongly", "listed", 7),
    "Cases missing from the lists": ("unlisted", "true", 7),
    "Harmful unit not named": ("harmful_missed", "worlds", 25),
    "Twins not named": ("twins_missed", "worlds", 25),
}
_OF_ERRATIC_WORLDS = {
    "Filler called needed": ("filler_called_needed", "filler"),
    "Needed units not found": ("needed_missed", "needed"),
    "Needed units called unneeded": ("needed_called_unneeded", "needed"),
    "Erratic cases not named unstable": ("erratic_unnamed", "erratic"),
    "Steady cases named unstable": ("steady_named", "steady"),
}


def coverage(plan: Plan) -> Iterator[Row]:
    for flip_rate in 0.03, 0.1:
        tally, shape = _tally(plan.rounds(WORLDS), flip_rate), f"{flip_rate:.0%} flips"
        requests = tally["requests"] / tally["worlds"]
        yield Row("Requests", shape, requests, UNITS * CASES, "leaving one out", 0.5, "requests")
        for measure, (part, whole, allowed) in _MEASURES.items():
            yield Row(measure, shape, 100 * tally[part] / tally[whole], allowed, "allowed", 1, "%")
        yield Row(
            "Both twins trimmed", shape, tally["twins_deleted"], tally["worlds"], "in all", None, "worlds"
        )
    tally = _tally(plan.rounds(_ERRATIC_WORLDS), 0.1, _ERRATIC_SHARE)
    for measure, (part, whole) in _OF_ERRATIC_WORLDS.items():
        yield Row(
            measure, "10% flips, all in a quarter of the cases", tally[part], tally[whole], "in all", None, ""
        )


def _tally(world_count: int, flip_rate: float, erratic_share: float = 1) -> Counter[str]:
    seeds = range(FIRST_SEED, FIRST_SEED + world_count)
    return sum((tally_of(World(seed, flip_rate, erratic_share), seed) for seed in seeds), Counter[str]())


class World:
    """One fact is stated twice, one unit fails the cases of a fact, and each helper helps all a little."""

    def __init__(self, seed: int, flip_rate: float, erratic_share: float = 1) -> None:
        """That share of the cases carries all the flips."""
        self._seed, random = seed, np.random.default_rng(seed)
        units: list[int] = random.permutation(UNITS).tolist()
        self.facts = [{unit} for unit in units[:FACTS]]
        self.twins = self.facts[random.integers(FACTS)]
        self.twins.add(units[FACTS])
        self.harmful, self._harmed = units[FACTS + 1], int(random.integers(FACTS))
        self.helpers = set(units[FACTS + 2 : FACTS + 2 + HELPERS])
        self.filler = units[FACTS + 2 + HELPERS :]
        self.needs = [*_needs(random), *[None] * _NEVER_PASSING]
        self.erratic = set(random.permutation(CASES)[: round(erratic_share * CASES)].tolist())
        self._flip_rate = flip_rate / erratic_share

    def cases_needing(self, unit: int) -> set[int]:
        facts = {number for number, fact in enumerate(self.facts) if unit in fact}
        return {case for case, needs in enumerate(self.needs) if needs and needs & facts}

    def ask(self, probes: Sequence[Probe]) -> Mapping[Probe, float]:
        return {probe: float(self._passes(probe)) for probe in probes}

    def _passes(self, probe: Probe) -> bool:
        """The same text always has the same outcome."""
        needs, left_out = self.needs[probe.case], probe.left_out
        noise = blake2b(f"{self._seed} {probe.case} {sorted(left_out)}".encode(), digest_size=8).digest()
        for_helpers, for_a_flip = np.frombuffer(noise, dtype="<u4") / 2**32
        passes = (
            needs is not None
            and all(self.facts[fact] - left_out for fact in needs)
            and (self._harmed not in needs or self.harmful in left_out)
            and for_helpers < (1 - _LOSS_WITHOUT_A_HELPER) ** len(self.helpers & left_out)
        )
        return bool(passes != (probe.case in self.erratic and for_a_flip < self._flip_rate))


def _needs(random: np.random.Generator) -> Iterator[set[int] | None]:
    """Each fact is needed once, and beyond that by one over its rank."""
    once, weights = list(range(FACTS)), 1 / np.arange(1, FACTS + 1)
    for count in random.permutation(_NEEDING):
        needs = {once.pop()} if count and once else set()
        while len(needs) < count:
            needs.add(int(random.choice(FACTS, p=weights / weights.sum())))
        yield needs


def tally_of(world: World, seed: int) -> Counter[str]:
    """Of one run with `--trim`, at the default budget."""
    survey = Survey(UNITS, CASES, default_budget(UNITS, CASES, trims=True), seed, trims=True)
    survey.go(world.ask)
    trimmed = trim(survey, world.ask).left_out
    conclusions = survey.conclusions()
    units, needed = conclusions.units, set[int]().union(*world.facts)
    listed = {
        (unit, case) for unit, found in enumerate(units) if found.finding == "needed" for case in found.cases
    }
    true = {(unit, case) for unit in needed for case in world.cases_needing(unit)}
    return Counter(
        requests=survey.spent,
        needed=len(needed),
        needed_missed=sum(units[unit].finding != "needed" for unit in needed),
        needed_called_unneeded=sum(units[unit].finding == "unneeded" for unit in needed),
        filler=len(world.filler),
        filler_called_needed=sum(units[unit].finding == "needed" for unit in world.filler),
        filler_kept=sum(unit not in trimmed for unit in world.filler),
        listed=len(listed),
        listed_wrongly=len(listed - true),
        true=len(true),
        unlisted=len(true - listed),
        worlds=1,
        harmful_missed=units[world.harmful].finding != "harmful",
        twins_missed=any(set(units[unit].twins) != world.twins - {unit} for unit in world.twins),
        twins_deleted=world.twins <= trimmed,
        erratic=len(world.erratic),
        erratic_unnamed=len(world.erratic.difference(conclusions.unstable)),
        steady=CASES - len(world.erratic),
        steady_named=len(set(conclusions.unstable) - world.erratic),
    )
