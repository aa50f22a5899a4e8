"""The search on real outcomes, beside plain halving: `python -m benchmarks.real_searches FILE.jsonl…`.

A line has `outcomes`: a string for each wording, with a digit for each case. With `groups` and each wording's
`levels`, it is the grid of examples/tickets. Without them, it is a list of wordings that share no choices.
"""

import csv
import json
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.simulated import Grid, halving, searched
from benchmarks.table import Row, replace_table, show, summary
from benchmarks.winners import report_of

_TICKETS = Path(__file__).absolute().parent.parent / "examples" / "tickets" / "tickets.csv"
_PERCENTS = 5, 10


def main() -> None:
    """Prints a row for each kind of matrix and budget."""
    parser = ArgumentParser(prog="python -m benchmarks.real_searches", description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--seeds", type=int, default=200, metavar="N", help="search with seeds 0 to N - 1")
    parser.add_argument("--write", action="store_true", help="put the rows into docs/performance.md")
    arguments = parser.parse_args()
    lines = (line for path in arguments.files for line in path.read_text(encoding="utf-8").splitlines())
    rows = show(_rows([_grid_in(line) for line in lines if line.strip()], range(arguments.seeds)))
    if arguments.write:
        replace_table("real searches", summary(rows, {row.measure for row in rows}))


def _grid_in(line: str) -> Grid:
    fields = json.loads(line)
    passes = np.array([list(map(float, wording)) for wording in fields["outcomes"]])
    if "levels" not in fields:
        return Grid(passes, [[number] for number in range(len(passes))])
    with _TICKETS.open(encoding="utf-8", newline="") as table:
        return Grid(passes, fields["levels"], [row["team"] for row in csv.DictReader(table)])


def _rows(grids: Sequence[Grid], seeds: range) -> Iterator[Row]:
    lists = [grid for grid in grids if len(grid.levels(0)) == 1]
    kinds = {"the tutorial's grid": [grid for grid in grids if grid not in lists], "flat lists": lists}
    for name, of_kind in kinds.items():
        for percent in _PERCENTS if of_kind else ():
            yield from _measured(name, of_kind, percent, seeds)


def _measured(name: str, grids: Sequence[Grid], percent: int, seeds: range) -> Iterator[Row]:
    ours, plain, misses = [], [], []
    for grid in grids:
        budget = grid.passes.size * percent // 100
        for seed in seeds:
            winner, trials = searched(grid, budget, seed)
            ours.append(grid.regret(winner))
            plain.append(grid.regret(halving(grid, budget, np.random.default_rng(seed))))
            if len(grid.levels(0)) > 1 and percent == _PERCENTS[0]:
                groups = tuple((grid.picks.max(axis=0) + 1).tolist())
                misses.append(not report_of(groups, grid.passes, trials).tables[len(groups) - 1].rows[0].wins)
    shape = f"{percent}% of the requests (±{np.std(ours) / np.sqrt(len(ours)):.2f})"
    measure = f"Regret, {name}, {percent}%"
    yield Row(measure, shape, float(np.mean(ours)), float(np.mean(plain)), "halving", 1, "points")
    if misses:
        missed = 100 * float(np.mean(misses))
        yield Row("Reports where its last line does not win", f"{percent}%", missed, 55, "allowed", 1, "%")


if __name__ == "__main__":
    main()
