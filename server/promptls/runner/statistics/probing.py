"""Chooses the units to leave out of a case's next request, so that its outcome tells the most."""

from collections.abc import Container
from typing import NamedTuple

import numpy as np

from promptls.runner.statistics.causes import STRAY_FAILURES, STRAY_PASSES, Flags
from promptls.runner.statistics.explanations import Explanations
from promptls.runner.statistics.paired import Floats

_DRAFTS, _MOST_JOINED = 48, 24
_SHARES_KEPT = np.array([0, 0, 0.04, 0.1, 0.25, 0.5, 0.5, 0.7, 0.85, 0.95, 1, 1])
_SUSPICIONS_SPARED = np.array([0, 0, 0, 0.003, 0.01, 0.03])
# Some units help every case a little, so the outcome of a prompt that lacks many says less.
_LOSS_WITH_NO_UNIT = 0.2
# In bits. A unit is unneeded only if each case has passed without it, however unlikely a need is.
_WORTH_OF_PROOF = 0.3


class Proposal(NamedTuple):
    left_out: frozenset[int]
    worth: float  # in bits


def best_proposal(
    explanations: Explanations, asked: Container[frozenset[int]], passes: Flags, random: np.random.Generator
) -> Proposal | None:
    """None if it finds no new prompt. The same one would only get the same reply.

    `passes` has the units that were left out of each prompt that the case has passed.
    """
    drafts = _drafts(explanations, passes.shape[1], random)
    fail = explanations.fail(drafts)

    def expected(if_it_fails: Floats, if_it_passes: Floats) -> Floats:
        """For each draft, from a value for each explanation."""
        weights = explanations.weights
        by_draft: Floats = (weights * (if_it_fails - if_it_passes)) @ fail + weights @ if_it_passes
        return by_draft

    stray_failures, stray_passes = explanations.noise @ STRAY_FAILURES, explanations.noise @ STRAY_PASSES
    chances_to_fail = expected(1 - stray_passes, stray_failures)
    worths = _entropy(chances_to_fail) - expected(_entropy(stray_passes), _entropy(stray_failures))
    worths *= 1 - _LOSS_WITH_NO_UNIT * drafts.mean(axis=1)
    worths += _WORTH_OF_PROOF * (chances_to_fail < 0.5) * _proof(drafts, passes, explanations.suspicion < 0.5)
    for draft in np.argsort(-worths, kind="stable"):
        left_out = frozenset(np.flatnonzero(drafts[draft]).tolist())
        if left_out not in asked:
            return Proposal(left_out, float(worths[draft]))
    return None


def _proof(drafts: Flags, passes: Flags, seems_idle: Flags) -> Floats:
    """By draft, what its pass would add to the earlier ones, from 0 to 1.

    It counts most to lack all the idle units at once, since only that shows two that stand in for each other.
    """
    drafts, passes, idle_count = drafts[:, seems_idle], passes[:, seems_idle], max(seems_idle.sum(), 1)
    at_once = (drafts.sum(axis=1) / idle_count) ** 3 - (passes.sum(axis=1).max(initial=0) / idle_count) ** 3
    for_the_first_time = (drafts & ~passes.any(axis=0)).any(axis=1)
    proof: Floats = np.maximum(at_once, for_the_first_time / 3)
    return proof


def _drafts(explanations: Explanations, unit_count: int, random: np.random.Generator) -> Flags:
    """By draft, the units that it leaves out.

    Each suits a few explanations that are drawn by their weights, and keeps some share of the other units.
    Every third then goes against its first explanation, to put that to the test.
    """
    flattened = np.cumsum(explanations.weights**0.7)  # so that the rivals of a strong favourite are drawn too
    drawn = np.searchsorted(flattened[:-1], flattened[-1] * random.random(_DRAFTS))
    needed, harmful = explanations.needed(drawn), explanations.harmful(drawn)
    share_joined = random.random((_DRAFTS, 1)) ** 3 * _MOST_JOINED / _DRAFTS
    joined = ((random.random((_DRAFTS, _DRAFTS)) < share_joined) | np.eye(_DRAFTS, dtype=bool)).astype(
        np.float32
    )
    kept = random.random((_DRAFTS, unit_count)) < random.choice(_SHARES_KEPT, (_DRAFTS, 1))
    kept |= explanations.suspicion < random.choice(_SUSPICIONS_SPARED, (_DRAFTS, 1))
    kept = (kept | (joined @ needed > 0)) & (joined @ harmful == 0)
    named = (needed | harmful)[::3]
    kept[::3] ^= named & (random.random(named.shape) * named.sum(axis=1, keepdims=True) < 1.2)
    left_out: Flags = ~kept
    return left_out


def _entropy(chances: Floats) -> Floats:
    entropy: Floats = -chances * np.log2(chances) - (1 - chances) * np.log2(1 - chances)
    return entropy
