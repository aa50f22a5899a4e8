"""Measures promptls beside its peers, and prints every row. docs/performance.md has a summary."""

from argparse import ArgumentParser

from benchmarks import (
    covering,
    editing,
    expanding,
    front_matter,
    generating,
    loading,
    masks,
    reporting,
    simulated,
    starting,
    tables,
    winners,
    workspace,
)
from benchmarks.files import SHAPES
from benchmarks.table import in_full, replace_table, show, summary
from benchmarks.timing import Plan

ROWS = {
    "keystroke": editing.keystroke,
    "block": editing.in_a_block,
    "scale": editing.scale,
    "start": starting.start,
    "open": starting.first_diagnostics,
    "memory": editing.memory,
    "check": starting.check,
    "fragments": workspace.fragments,
    "expand": expanding.expand,
    "stream": expanding.stream,
    "table": tables.table,
    "inline": front_matter.inline_table,
    "functions": front_matter.functions,
    "load": loading.load,
    "loop": loading.loop,
    "process": loading.new_process,
    "masks": masks.masks,
    "batches": generating.batches,
    "bfloat16": generating.bfloat16,
    "report": reporting.reports,
    "winners": winners.winners,
    "scores": winners.scores,
    "search": simulated.search,
    "coverage": covering.coverage,
}
_OWN_TABLES = {
    "masks": ["masks"],
    "runs": ["batches", "bfloat16", "report"],
    "statistics": ["winners", "scores", "search"],
    "coverage": ["coverage"],
}
TABLES = {
    "speed": [name for name in ROWS if all(name not in each for each in _OWN_TABLES.values())],
    **_OWN_TABLES,
}
HEADLINES = {
    "Local replies, plain",
    "`report`, time",
    "`report`, memory",
    "`report`, page",
    "False winners",
    "95% intervals that miss",
    "False winners, with scores",
    "95% intervals that miss, with scores",
    "A mean score's intervals that miss",
    "True winners missed",
    "True winners missed, beside the simple rule",
    "Regret, additive world",
    "Regret, rugged world",
    "Regret, leaning world",
    "Local replies, guided",
    "Local replies in bfloat16",
    "Those that differ in float32",
    "Those that differ alone",
    "Keystroke, 10,000 lines, p50",
    "Keystroke, 10,000 lines, p99",
    "Keystroke, 100,000 lines",
    "Spawn to `initialize` reply",
    "Open to diagnostics, 10,000 lines",
    "Memory, 100,000 lines, just opened",
    "`check`, whole process",
    "`expand`, 100,000 variants",
    "Open, 100,000 rows",
    "Keystroke, 100,000 rows",
    "20 keystrokes in the table at once",
    "Completion after an edit to a name",
    "`load(…).messages(…)`",
    "Filling a loop",
    "A new process loads and fills",
    "Keystroke in a block of 10,000 lines",
    "`check` of a project",
    "First scan of a project",
    "Scan after an edit of a fragment",
    "Set-up",
    "Cold",
    "Cold, median",
    "Cold, bounded repeat",
    "Cold, used vocabulary, median",
    "Cold, with compiling",
    "Warm, mean",
}


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"{', '.join(ROWS)} (default: all)")
    parser.add_argument("--quick", action="store_true", help="take a quarter of the samples")
    parser.add_argument("--shape", default="", metavar="TEXT", help="only the files whose name holds TEXT")
    parser.add_argument(
        "--write", action="store_true", help="put the headlines and misses into docs/performance.md"
    )
    arguments = parser.parse_args()
    plan = Plan([shape for shape in SHAPES if arguments.shape in str(shape)], arguments.quick)
    if unknown := [name for name in arguments.rows if name not in ROWS]:
        parser.error(f"no row is named {unknown[0]}; choose from {', '.join(ROWS)}")
    if not plan.shapes:
        parser.error(f"--shape matches none of: {'; '.join(map(str, SHAPES))}")
    if arguments.write and (arguments.quick or arguments.shape):
        parser.error("--write needs all the samples, on all the files")
    for table_name, all_names in TABLES.items():
        if names := [name for name in all_names if name in (arguments.rows or ROWS)]:
            rows = show(row for name in names for row in ROWS[name](plan))
            if arguments.write and names == all_names:
                replace_table(
                    table_name, in_full(rows) if table_name == "coverage" else summary(rows, HEADLINES)
                )


if __name__ == "__main__":
    main()
