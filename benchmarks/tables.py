"""Prompts that read a large table."""

import csv
import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from random import Random
from statistics import median

from benchmarks.client import Editor, editing
from benchmarks.files import words
from benchmarks.keystrokes import Keystroke
from benchmarks.processes import megabytes
from benchmarks.table import Row
from benchmarks.timing import Plan, Sampler, medians, milliseconds

_LARGE, _SMALL = 100_000, 100
_READ_PLAINLY = """
import csv, json, sys, time
def resident():
    return int(open("/proc/self/statm").read().split()[1]) * 4096 / 1e6
before, start = resident(), time.perf_counter()
with open(sys.argv[1], encoding="utf-8", newline="") as lines:
    rows = list(csv.reader(lines)) if sys.argv[1].endswith(".csv") else list(map(json.loads, lines))
print((time.perf_counter() - start) * 1000, resident() - before)
"""
# The line to type at the end of, in `_prompt`.
_PLACES = {"prose": 6, "a line with a call": 7, "front matter": 4}


def _write_table(path: Path, count: int) -> None:
    random = Random(count)
    rows = [
        {"id": number, "question": words(random, 12), "result": random.randrange(1000)}
        for number in range(count)
    ]
    with path.open("w", encoding="utf-8", newline="") as output:
        if path.suffix == ".csv":
            csv.writer(output).writerows([rows[0].keys(), *(each.values() for each in rows)])
        else:
            output.writelines(json.dumps(each) + "\n" for each in rows)


def _prompt(table: str) -> list[str]:
    header = [f"cases: {table}", "expect: int", 'answer: "{{result}}"', "title: Sums"]
    return ["---", *header, "---", "<Solve|Answer> {{question}}", "Then add $$add({{result}},1) to it"]


@contextmanager
def _with_table(name: str, count: int) -> Iterator[Editor]:
    """The server has read a small table of the same kind, so no import is left to do."""
    with editing("prompt", _prompt(name), opened=False) as editor:
        _write_table(editor.folder / name, count)
        _write_table(editor.folder / f"first-{name}", _SMALL)
        editor.beside("first.prompt", _prompt(f"first-{name}")).open()
        editor.beside("first.prompt", []).ask("completion", 7, 15)
        yield editor


def _typing(editor: Editor, line: int) -> Sampler:
    letters = cycle(" and so on")

    def sample() -> float:
        key = Keystroke(line, len(editor.lines[line]), next(letters))
        editor.lines[line] += key.text
        return milliseconds(lambda: editor.press(key)) + milliseconds(editor.diagnostics)

    return sample


def _opening(name: str) -> list[float]:
    """Milliseconds and megabytes: ours, the standard library's, and ours for a second document."""
    with _with_table(name, _LARGE) as editor:

        def cost(document: Editor) -> list[float]:
            before = megabytes(editor.client.process_id, "VmRSS")
            return [milliseconds(document.open), megabytes(editor.client.process_id, "VmRSS") - before]

        ours, second = cost(editor), cost(editor.beside("second.prompt", _prompt(name)))
        plainly = subprocess.check_output(
            [sys.executable, "-c", _READ_PLAINLY, editor.folder / name], text=True
        )
        return [*ours, *map(float, plainly.split()), *second]


def table(plan: Plan) -> Iterator[Row]:
    for name in "cases.csv", "cases.jsonl":
        samples = [_opening(name) for _ in range(plan.rounds(5))]
        time, memory, plain_time, plain_memory, second_time, _ = map(median, zip(*samples, strict=True))
        kind, peer = name.split(".")[1].upper(), "the standard library"
        yield Row(f"Open, {_LARGE:,} rows", kind, time, plain_time, peer, 3)
        yield Row(f"Memory, {_LARGE:,} rows", kind, memory, plain_memory, peer, 3, "MB")
        yield Row("Open a second prompt on that table", kind, second_time, time, "the first", 0.1)
    with _with_table("cases.csv", _LARGE) as large, _with_table("cases.csv", _SMALL) as small:
        large.open()
        small.open()
        for place, line in _PLACES.items():
            ours, theirs = medians([_typing(large, line), _typing(small, line)], plan.rounds(12), 10)
            yield Row(f"Keystroke, {_LARGE:,} rows", place, ours, theirs, f"{_SMALL} rows", 2)
