"""Which label was wanted and which was given, and from that each label's precision, recall and F1."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from statistics import fmean
from typing import Any, NamedTuple

from promptls.language.config.expect import Expect, label_text
from promptls.language.config.settings import Settings
from promptls.language.variables import Json
from promptls.replies.base import ReplyError
from promptls.replies.verifiers import extract, verifier_for
from promptls.runner.reports.cells import Cells
from promptls.runner.reports.labels import distinct_labels
from promptls.runner.scoring.scorer import Verdict

_LONGEST_NAME = 24


class LabelPair(NamedTuple):
    """Of one reply. Each is the place of a label among the file's."""

    wanted: int
    given: int | None  # None if the reply names no label, or was cut off


class LabelScore(NamedTuple):
    """How some replies did on one label. What would divide by 0 is None."""

    place: int
    right: int
    wanted: int
    given: int

    @property
    def precision(self) -> float | None:
        return self.right / self.given if self.given else None

    @property
    def recall(self) -> float | None:
        return self.right / self.wanted if self.wanted else None

    @property
    def f1(self) -> float | None:
        return 2 * self.right / (self.wanted + self.given) if self.wanted or self.given else None


class Confusion:
    """The confusion matrix of some replies."""

    def __init__(self, labels: Sequence[Json], pairs: Iterable[LabelPair | None]) -> None:
        self._labels = labels
        self.counts = Counter(pair for pair in pairs if pair)

    @cached_property
    def scores(self) -> list[LabelScore]:
        """For each of the file's labels."""
        wanted: Counter[int] = Counter()
        given: Counter[int | None] = Counter()
        for pair, count in self.counts.items():
            wanted[pair.wanted] += count
            given[pair.given] += count
        return [
            LabelScore(place, self.count(place, place), wanted[place], given[place])
            for place in range(len(self._labels))
        ]

    @property
    def macro_f1(self) -> float | None:
        """The mean over the labels that were wanted or given, so a rare one weighs as much as any."""
        known = [score.f1 for score in self.scores if score.f1 is not None]
        return fmean(known) if known else None

    def count(self, wanted: int, given: int | None) -> int:
        """How many replies gave the one label for the other."""
        return self.counts[LabelPair(wanted, given)]

    def commonest(self, most: int) -> list[LabelScore]:
        """Of the labels that were wanted or given, in the file's order."""
        met = [score for score in self.scores if score.wanted or score.given]
        return sorted(sorted(met, key=lambda score: -score.wanted - score.given)[:most])

    def as_json(self) -> dict[str, Any]:
        """The fields that a report and each of its wordings gain."""
        labels = [
            {
                "label": label,
                "precision": score.precision,
                "recall": score.recall,
                "f1": score.f1,
                "wanted": score.wanted,
                "given": score.given,
            }
            for label, score in zip(self._labels, self.scores, strict=True)
        ]
        return {"labels": labels, "macro_f1": self.macro_f1}


class Classification:
    """The labels of one model's replies. It goes by the label alone, whatever the checks say."""

    def __init__(self, expect: Expect, verdicts: Sequence[Verdict], cells: Cells) -> None:
        self._labels = _labels_of(expect)
        self.names = distinct_labels(list(map(label_text, self._labels)), _LONGEST_NAME)
        self.pairs = _pairs_of(verdicts, expect)  # None for a verdict that counts in no rate
        self.overall = Confusion(self._labels, self.pairs)
        self._by_wording: dict[int, list[LabelPair | None]] = defaultdict(list)
        for wording, pair in zip(cells.wording_of_verdict.tolist(), self.pairs, strict=True):
            self._by_wording[wording].append(pair)

    def of_wording(self, index: int) -> Confusion:
        """By its index in the Cells."""
        return Confusion(self._labels, self._by_wording[index])


def classification_of(settings: Settings, verdicts: Sequence[Verdict], cells: Cells) -> Classification | None:
    """None unless the file expects a label, and has an `answer`."""
    if settings.expect and settings.answer and _labels_of(settings.expect):
        return Classification(settings.expect, verdicts, cells)
    return None


def two_decimals(share: float | None) -> str:
    """Only none is 0.00, and only all is 1.00."""
    if share is None:
        return "–"
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.2f}"


def _labels_of(expect: Expect) -> Sequence[Json]:
    return [True, False] if expect.name == "bool" else expect.labels


def _pairs_of(verdicts: Sequence[Verdict], expect: Expect) -> list[LabelPair | None]:
    places = {label_text(label): place for place, label in enumerate(_labels_of(expect))}
    verifier = verifier_for(expect.as_argument)

    @cache
    def place_of_answer(answer: str) -> int | None:
        """An answer is read as a reply is, so `Yes` is `true`."""
        try:
            return places[label_text(extract(answer, verifier).value)]
        except ReplyError:
            return None

    pairs: list[LabelPair | None] = []
    for verdict in verdicts:
        wanted = place_of_answer(verdict.answer) if verdict.is_scored and verdict.answer else None
        given = places.get(label_text(verdict.found.value)) if verdict.found else None
        pairs.append(None if wanted is None else LabelPair(wanted, given))
    return pairs
