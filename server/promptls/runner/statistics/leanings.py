"""Estimates each wording's rate over all cases, allowing that it leans towards some labels and some cases.

It is a Gaussian process over wordings and cases. An outcome sums terms for the wording, for its leaning
towards the label, and for its leaning towards the case, and wordings with like choices have like terms.
Cases are independent once their label's terms are given, and labels once the wordings' are. So each is
summed out in turn, and the time grows with the cube of the wordings, but only in step with the cases.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from promptls.runner.statistics.field import Outcomes
from promptls.runner.statistics.likeness import Likeness, Overlap, WordingChoices
from promptls.runner.statistics.paired import Floats, Indexes


class Temper(NamedTuple):
    """A way that a model may behave: the variances of the terms that an outcome sums."""

    likeness: Likeness
    wording: float
    label_leaning: float
    case_leaning: float
    case: float
    noise: float


# Wordings lean, or their choices add up, or each is a matter of its own. Which holds is not known, so each
# counts by how well it explains the outcomes.
_TEMPERS = [
    Temper(Likeness(0.45, 0.3), 0.012, 0.03, 0.05, 0.06, 0.05),
    Temper(Likeness(0.8, 0.1), 0.008, 0.001, 0.003, 0.09, 0.15),
    Temper(Likeness(0.4, 0.2), 0.005, 0.001, 0.003, 0.09, 0.15),
]
_LEVEL_VARIANCE, _LABEL_VARIANCE = 0.05, 0.02
_OUTCOMES_TO_TRUST_A_SCALE = 30
_MOST_NUMBERS_AT_ONCE = 1_000_000


class CaseLabels(NamedTuple):
    """The labels are numbered from 0."""

    of_case: Mapping[int, int]
    shares: Floats  # of all the cases
    case_count: int


class Leanings:
    """What the outcomes of the `tried` wordings say of any wording. Only differences mean something."""

    def __init__(
        self, choices: WordingChoices, tried: Sequence[int], outcomes: Outcomes, labels: CaseLabels
    ) -> None:
        self._choices, self._tried = choices, tried
        batches, overlap = _batches(tried, outcomes, labels), choices.overlap(tried, tried)
        self._fits = [_fit(batches, overlap, labels, temper) for temper in _TEMPERS]
        likelihoods = np.array([fit.log_likelihood for fit in self._fits])
        chances = np.exp(likelihoods - likelihoods.max())
        self._chances = chances / chances.sum()

    @property
    def chance_of_leaning(self) -> float:
        """That wordings differ by label and by case, and not only in their rates."""
        return float(self._chances[0])

    def means(self, wordings: Sequence[int]) -> dict[int, float]:
        """The rate to expect of each."""
        overlap = self._choices.overlap(wordings, self._tried)
        means = self._chances @ np.array([fit.likeness.of(overlap) @ fit.weights for fit in self._fits])
        return dict(zip(wordings, means.tolist(), strict=True))

    def draws(
        self, wordings: Sequence[int], count: int, daring: float, random: np.random.RandomState
    ) -> Floats:
        """In each of `count` rows, rates that the wordings may well have.

        They stray from the means as far as the outcomes allow if `daring` is 1, and not at all if it is 0.
        """
        with_tried, among = (self._choices.overlap(wordings, other) for other in (self._tried, wordings))
        fit_of_row = np.searchsorted(self._chances.cumsum()[:-1], random.random_sample(count))
        draws = daring * random.standard_normal((count, len(wordings)))
        for number in np.unique(fit_of_row):
            fit, rows = self._fits[number], fit_of_row == number
            to_tried = fit.likeness.of(with_tried)
            covariance = fit.prior_variance * fit.likeness.of(among) - to_tried @ fit.explained @ to_tried.T
            root = np.linalg.cholesky(fit.scale * covariance + 1e-9 * np.eye(len(wordings)))
            draws[rows] = to_tried @ fit.weights + draws[rows] @ root.T
        return draws


class _Batch(NamedTuple):
    """Cases of one label that have met equally many wordings. Each has a row."""

    label: int
    wordings: Indexes  # among the tried
    outcomes: Floats  # less the mean of all


class _TermEvidence(NamedTuple):
    """What some outcomes say of terms that they share, one for each tried wording."""

    precision: Floats
    pull: Floats  # the outcomes, weighed by their precision
    # If those terms are 0: the squared length of the outcomes, and the log determinant of their covariance.
    misfit: float
    volume: float

    def summed_over(self, covariance: Floats) -> tuple["_TermEvidence", Floats]:
        """With one such set of terms taken for noise. Also those terms' covariance, given the outcomes."""
        spread = np.eye(len(covariance)) + covariance @ self.precision
        posterior = np.asarray(np.linalg.solve(spread, covariance), float)
        taken = self.precision @ posterior
        rest = _TermEvidence(
            self.precision - taken @ self.precision,
            self.pull - taken @ self.pull,
            self.misfit - float(self.pull @ posterior @ self.pull),
            self.volume + np.linalg.slogdet(spread)[1],
        )
        return rest, posterior


class _Fit(NamedTuple):
    """A wording's likeness to the tried ones gives its mean by `weights`, and its doubt by `explained`."""

    likeness: Likeness
    weights: Floats
    explained: Floats
    prior_variance: float
    scale: float  # of all the variances: a model that nearly always passes has little of any
    log_likelihood: float


def _batches(tried: Sequence[int], outcomes: Outcomes, labels: CaseLabels) -> list[_Batch]:
    index_of = {wording: index for index, wording in enumerate(tried)}
    of_case = defaultdict(list)
    for (wording, case), outcome in sorted(outcomes.items()):
        if wording in index_of:
            of_case[case].append((index_of[wording], outcome))
    alike = defaultdict(list)
    for case, row in of_case.items():
        alike[labels.of_case[case], len(row)].append(row)
    mean = math.fsum(outcomes.values()) / max(len(outcomes), 1)
    batches = []
    for (label, size), rows in alike.items():
        step = max(_MOST_NUMBERS_AT_ONCE // size**2, 1)
        for start in range(0, len(rows), step):
            table = np.array(rows[start : start + step])
            batches.append(_Batch(label, table[..., 0].astype(np.intp), table[..., 1] - mean))
    return batches


def _fit(batches: Sequence[_Batch], overlap: Overlap, labels: CaseLabels, temper: Temper) -> _Fit:
    alike = temper.likeness.of(overlap)
    within_a_case = temper.case + temper.case_leaning * alike + temper.noise * np.eye(len(alike))
    of_labels = []
    for label in range(len(labels.shares)):
        evidence = _of_cases([batch for batch in batches if batch.label == label], within_a_case)
        of_labels.append(evidence.summed_over(_LABEL_VARIANCE + temper.label_leaning * alike)[0])
    precisions, pulls, misfits, volumes = map(np.array, zip(*of_labels, strict=True))
    whole = _TermEvidence(precisions.sum(0), pulls.sum(0), misfits.sum(), volumes.sum())
    rest, posterior = whole.summed_over(_LEVEL_VARIANCE + temper.wording * alike)

    # How an outcome of each label covaries with its wording's rate over all cases.
    ties = temper.wording + temper.label_leaning * labels.shares + temper.case_leaning / labels.case_count
    tied = np.tensordot(ties, precisions, 1)
    weights = ties @ pulls - tied @ (posterior @ whole.pull)
    explained = np.tensordot(ties**2, precisions, 1) - tied @ posterior @ tied

    count = sum(batch.outcomes.size for batch in batches) + _OUTCOMES_TO_TRUST_A_SCALE
    scale = (rest.misfit + _OUTCOMES_TO_TRUST_A_SCALE) / count
    log_likelihood = -(count * math.log(scale) + rest.volume) / 2
    return _Fit(temper.likeness, weights, explained, float(ties @ labels.shares), scale, log_likelihood)


def _of_cases(batches: Sequence[_Batch], covariance: Floats) -> _TermEvidence:
    """With all that belongs to one case taken for noise."""
    precision, pull = np.zeros_like(covariance), np.zeros(len(covariance))
    misfit = volume = 0.0
    for _, wordings, outcomes in batches:
        pairs = wordings[:, :, None], wordings[:, None, :]
        blocks = covariance[pairs]
        inverses = np.linalg.inv(blocks)
        weighed = np.einsum("cij,cj->ci", inverses, outcomes)
        np.add.at(precision, pairs, inverses)
        np.add.at(pull, wordings, weighed)
        misfit += float(np.vdot(weighed, outcomes))
        volume += float(np.linalg.slogdet(blocks)[1].sum())
    return _TermEvidence(precision, pull, misfit, volume)
