"""A pass rate and how sure it is."""

import math
from dataclasses import dataclass
from typing import Any

NORMAL_REACH = 1.959964  # for 95%


def percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"


@dataclass
class Rate:
    label: str
    passed: int = 0
    total: int = 0
    worth: float | None = None  # in independent replies, if that is fewer than `total`

    @property
    def share(self) -> float:
        return self.passed / self.total if self.total else 0.0

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, which holds for few replies and for rates near 0 or 1."""
        total, square = self.worth or self.total, NORMAL_REACH**2
        passed, failed = self.share * total, (1 - self.share) * total
        middle = (passed + square / 2) / (total + square)
        reach = NORMAL_REACH * math.sqrt(passed * failed / max(total, 1) + square / 4) / (total + square)
        return middle - reach if passed else 0.0, middle + reach if failed else 1.0

    @property
    def cells(self) -> tuple[str, str, str]:
        if not self.total:
            return "", "no reply", ""
        return percent(self.share), f"{self.passed}/{self.total}", "–".join(map(percent, self.interval))

    def as_json(self) -> dict[str, Any]:
        return {
            "passed": self.passed,
            "total": self.total,
            "rate": self.share,
            "interval": list(self.interval),
        }
