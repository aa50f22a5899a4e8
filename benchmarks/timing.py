"""Takes samples in turns, so that a busy moment of the machine falls on ours and the peer alike."""

import time
from collections.abc import Callable, Sequence
from math import ceil
from statistics import median
from typing import NamedTuple

from benchmarks.files import Shape

Sampler = Callable[[], float]


class Plan(NamedTuple):
    shapes: Sequence[Shape]
    is_quick: bool

    def rounds(self, full: int) -> int:
        return ceil(full / 4) if self.is_quick else full


def milliseconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    result = action()
    elapsed = time.perf_counter() - start
    del result  # freeing it is not part of the action
    return elapsed * 1000


def in_turns(samplers: Sequence[Sampler], rounds: int, run: int = 1) -> list[list[float]]:
    """In each round, each sampler gives `run` samples."""
    samples: list[list[float]] = [[] for _ in samplers]
    for _ in range(rounds):
        for taken, sampler in zip(samples, samplers, strict=True):
            taken += (sampler() for _ in range(run))
    return samples


def medians(samplers: Sequence[Sampler], rounds: int, run: int = 1) -> list[float]:
    return [median(samples) for samples in in_turns(samplers, rounds, run)]


def percentile(samples: Sequence[float], percent: int) -> float:
    """By nearest rank."""
    return sorted(samples)[ceil(len(samples) * percent / 100) - 1]
