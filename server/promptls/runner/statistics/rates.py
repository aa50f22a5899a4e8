"""A pass rate or a mean score, and how sure it is."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

NORMAL_REACH = 1.959964  # for 95%


def percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"


class Grades(NamedTuple):
    """The scores of some replies, each from 0 to 1."""

    sum: float
    worth: float | None = None  # in independent passes or failures. Scores that agree are worth more


@dataclass
class Rate:
    label: str
    passed: int = 0
    total: int = 0
    worth: float | None = None  # in independent replies, if that is fewer than `total`
    grades: Grades | None = None  # if the file has a `score`

    @property
    def share(self) -> float:
        """Of the replies that passed."""
        return self.passed / self.total if self.total else 0.0

    @property
    def interval(self) -> tuple[float, float]:
        return _wilson(self.share, self.worth or self.total)

    @property
    def score_sum(self) -> float:
        return self.grades.sum if self.grades else self.passed

    @property
    def score(self) -> float:
        """What wordings are compared by. Without grades it is the share."""
        return self.score_sum / self.total if self.total else 0.0

    @property
    def score_interval(self) -> tuple[float, float]:
        return _wilson(self.score, self.grades.worth or self.total) if self.grades else self.interval

    @property
    def cells(self) -> tuple[str, str, str]:
        """The score, how many passed, and the score's interval."""
        if not self.total:
            return "", "not scored", ""
        return percent(self.score), f"{self.passed}/{self.total}", "–".join(map(percent, self.score_interval))

    def described(self, where: str = "") -> str:
        """The end of a sentence that starts with "It"."""
        score, count, interval = self.cells
        figures = f"scores {score}{where} ({count} pass" if self.grades else f"passes {score}{where} ({count}"
        return f"{figures}, 95% interval {interval})"

    def as_json(self) -> dict[str, Any]:
        score = {"score": self.score if self.total else None, "score_interval": list(self.score_interval)}
        return {
            "passed": self.passed,
            "total": self.total,
            "rate": self.share,
            "interval": list(self.interval),
            **(score if self.grades else {}),
        }


def _wilson(share: float, total: float) -> tuple[float, float]:
    """This interval holds for few replies, and near 0 or 1."""
    passed, failed, square = share * total, (1 - share) * total, NORMAL_REACH**2
    middle = (passed + square / 2) / (total + square)
    reach = NORMAL_REACH * math.sqrt(passed * failed / max(total, 1) + square / 4) / (total + square)
    return middle - reach if passed else 0.0, middle + reach if failed else 1.0
