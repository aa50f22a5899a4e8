"""Estimates a wording's rate from its own replies, and from those of the wordings that share its choices.

It is a regression with terms for each case, alternative, pair of alternatives and wording. How far each kind
of term is shrunk is not known, so it averages over several settings, by how well each explains the replies.
"""

from collections.abc import Hashable, Sequence
from itertools import chain, product

import numpy as np

from promptls.runner.statistics.paired import Floats, Indexes

Features = Sequence[Hashable]  # a wording's choices
MAX_POOLED_WORDINGS = 600  # the time grows with the cube of this
# The variances of the pass rate that may come from the alternatives, from pairs of them, and from the rest.
_VARIANCES = list(product((0.001, 0.004, 0.016, 0.08), (0.0005, 0.004, 0.03), (0.0003, 0.002, 0.012)))
_CASE_SHRINKAGE, _LEAST_NOISE, _LEVEL_VARIANCE = 1.0, 0.02, 0.1


class Pooled:
    """Each outcome has the index of its wording among `features`, and of its case."""

    def __init__(
        self, features: Sequence[Features], wordings: Indexes, cases: Indexes, outcomes: Floats
    ) -> None:
        tried, most_features = _indicators(features), max(1, *map(len, features))
        precision, evidence = _within_cases(len(features), wordings, cases, outcomes)
        # In the coordinates of this root, the noise is independent and of size 1.
        root = np.linalg.cholesky(precision + 1e-9 * np.eye(len(precision)))  # a wording may have no outcome
        whitened = np.linalg.solve(root, evidence)
        shared = tried @ tried.T / most_features
        parts = [root.T @ each @ root for each in (shared, shared**2, np.eye(len(shared)))]
        fixed = np.eye(len(shared)) + _LEVEL_VARIANCE * np.outer(root.sum(0), root.sum(0))
        weights, fits = [], []
        for variances in _VARIANCES:
            covariance = fixed + sum(size * part for size, part in zip(variances, parts, strict=True))
            solved = np.linalg.solve(covariance, whitened)
            weights.append(root @ solved)
            fits.append(-(np.linalg.slogdet(covariance)[1] + whitened @ solved) / 2)
        chances = np.exp(np.array(fits) - max(fits))
        # For each kind of term, the weight of each tried wording.
        single, paired, own = (np.array(_VARIANCES).T * chances / chances.sum()) @ np.array(weights)
        self.estimates: Floats = shared @ single + shared**2 @ paired + own


def _indicators(features: Sequence[Features]) -> Floats:
    """A row for each wording, with a 1 in the column of each of its choices."""
    columns = {choice: index for index, choice in enumerate(dict.fromkeys(chain.from_iterable(features)))}
    table = np.zeros((len(features), len(columns)))
    for row, own in zip(table, features, strict=True):
        row[[columns[choice] for choice in own]] = 1
    return table


def _within_cases(count: int, wordings: Indexes, cases: Indexes, outcomes: Floats) -> tuple[Floats, Floats]:
    """What the outcomes say of the wordings, once each case's own difficulty is taken out."""
    centred, sizes = outcomes - outcomes.mean(), np.bincount(cases)
    sums = np.bincount(cases, centred)
    spread = np.sum((centred - sums[cases] / sizes[cases]) ** 2) + 0.25
    noise = max(spread / (len(cases) - np.count_nonzero(sizes) + 1), _LEAST_NOISE)
    together = np.zeros((count, len(sizes)))
    np.add.at(together, (wordings, cases), 1)
    precision = np.diag(together.sum(1)) - together / (sizes + _CASE_SHRINKAGE) @ together.T
    evidence = np.bincount(wordings, centred - (sums / (sizes + _CASE_SHRINKAGE))[cases], count)
    return precision / noise, evidence / noise
