"""Beginnings: the server's start, a file's first diagnostics, and a whole run of `check`."""

import subprocess
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from benchmarks.client import Editor, editing, started
from benchmarks.files import prompt_lines
from benchmarks.processes import BARE_PARSE, ENVIRONMENT, IDLE_SERVER, OUR_SERVER, PROMPTLS
from benchmarks.table import Row
from benchmarks.timing import Plan, Sampler, medians, milliseconds

_SMALL_FILE = Path(__file__).absolute().parent.parent / "examples" / "arithmetic.prompt"


def _until_initialized(command: Sequence[str]) -> float:
    start = time.perf_counter()
    with started(command):
        return (time.perf_counter() - start) * 1000


def _beside_idle_server(sampler: Sampler, plan: Plan) -> list[float]:
    samplers: list[Sampler] = [sampler, partial(_until_initialized, IDLE_SERVER)]
    medians(samplers, 1)  # lets Python compile the modules
    return medians(samplers, plan.rounds(15))


def start(plan: Plan) -> Iterator[Row]:
    ours, theirs = _beside_idle_server(partial(_until_initialized, OUR_SERVER), plan)
    yield Row("Spawn to `initialize` reply", "none", ours, theirs, "idle pygls server", 1.2)


def check(plan: Plan) -> Iterator[Row]:
    command = [*PROMPTLS, "check", str(_SMALL_FILE)]
    run = partial(subprocess.run, command, check=True, capture_output=True, env=ENVIRONMENT)
    ours, theirs = _beside_idle_server(partial(milliseconds, run), plan)
    yield Row("`check`, whole process", f"`{_SMALL_FILE.name}`", ours, theirs, "idle pygls server", 0.5)


def _opening(lines: list[str]) -> float:
    with editing("prompt", lines, opened=False) as editor:
        # Lark's start is not counted, so neither is ours.
        Editor(editor.client, "untitled:first.prompt", "prompt", lines[:60]).open()
        return milliseconds(editor.open)


def _bare_parse(lines: list[str]) -> float:
    return float(subprocess.check_output(BARE_PARSE, input="\n".join(lines), text=True, env=ENVIRONMENT))


def first_diagnostics(plan: Plan) -> Iterator[Row]:
    for shape in plan.shapes:
        lines = prompt_lines(shape, 10_000)
        ours, theirs = medians([partial(_opening, lines), partial(_bare_parse, lines)], plan.rounds(3))
        yield Row("Open to diagnostics, 10,000 lines", str(shape), ours, theirs, "Lark's parse", 2)
