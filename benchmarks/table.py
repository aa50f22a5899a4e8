"""Results as a Markdown table, printed or put between two markers in a page."""

from collections.abc import Container, Iterable
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

PAGE = Path(__file__).absolute().parent.parent / "docs" / "performance.md"
HEADER = "| Measure | Input | Ours | Beside | Ratio | Target | Met |\n|---|---|---|---|---|---|---|"


class Row(NamedTuple):
    """Less is better. `target` is the most that ours may be, as a multiple of the peer's."""

    measure: str
    shape: str
    ours: float
    theirs: float
    peer: str
    target: float | None
    unit: str = "ms"

    @property
    def ratio(self) -> float:
        return self.ours / self.theirs

    @property
    def is_missed(self) -> bool:
        return self.target is not None and self.ratio > self.target

    def __str__(self) -> str:
        cells = (
            self.measure,
            self.shape,
            f"{_rounded(self.ours)} {self.unit}".strip(),
            f"{_rounded(self.theirs)} {self.unit}".strip() + f", {self.peer}",
            f"{_rounded(self.ratio)}x",
            "" if self.target is None else f"{self.target:g}x",
            "" if self.target is None else "**no**" if self.is_missed else "yes",
        )
        return f"| {' | '.join(cells)} |"


def _rounded(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{Decimal(f'{number:.3g}'):f}"


def show(rows: Iterable[Row]) -> list[Row]:
    """Prints each row as soon as it is measured."""
    shown = []
    print(HEADER, flush=True)
    for row in rows:
        shown.append(row)
        print(row, flush=True)
    return shown


def summary(rows: Iterable[Row], headlines: Container[str]) -> str:
    """The worst row of each measure that is a headline or a miss. A row with a target goes first."""
    by_measure: dict[str, list[Row]] = {}
    for row in rows:
        if row.is_missed or row.measure in headlines:
            by_measure.setdefault(row.measure, []).append(row)
    worst = [max(each, key=lambda row: (row.target is not None, row.ratio)) for each in by_measure.values()]
    return in_full(worst)


def in_full(rows: Iterable[Row]) -> str:
    return "\n".join([HEADER, *map(str, rows)])


def replace_table(name: str, table: str, page: Path = PAGE) -> None:
    """Replaces what stands between `<!-- name -->` and `<!-- /name -->`."""
    opening, closing = f"<!-- {name} -->", f"<!-- /{name} -->"
    before, _, rest = page.read_text(encoding="utf-8").partition(opening)
    _, found, after = rest.partition(closing)
    if not found:
        raise ValueError(f"{page} needs the markers {opening} and {closing}")
    page.write_text(f"{before}{opening}\n{table}\n{closing}{after}", encoding="utf-8")
