"""`expand`: the library's speed and the command's memory."""

import subprocess
from collections.abc import Iterator
from functools import partial

import prompt_matrix  # type: ignore[import-untyped]

import promptls
from benchmarks.files import WORDS
from benchmarks.processes import ENVIRONMENT, PROMPTLS, megabytes
from benchmarks.table import Row
from benchmarks.timing import Plan, medians, milliseconds

_PIPE_BYTES = 65536


def _choice(size: int, first: int = 0) -> str:
    return f"<{'|'.join(WORDS[first : first + size])}>"


def _flat(*sizes: int) -> str:
    return "Write " + " and ".join(_choice(size, first) for first, size in enumerate(sizes)) + "."


# Each has 100,000 variants.
MATRICES = {
    "flat": _flat(10, 10, 10, 10, 10),
    "nested": " Then ".join([f"<a {_choice(5)}|b <c {_choice(3, 5)}|d {_choice(2, 8)}>>"] * 5),
    "one outer choice": "<" + "|".join(f"{word}: {_flat(10, 10, 10, 25)}" for word in WORDS[:4]) + ">",
    "optionals": "Write" + "".join(f" {_choice(5, first)}[ {WORDS[first]}]" for first in range(5)) + ".",
}


def expand(plan: Plan) -> Iterator[Row]:
    for name, text in MATRICES.items():
        calls = [partial(library.expand, text) for library in (promptls, prompt_matrix)]
        our_texts, their_texts = (sorted(call()) for call in calls)
        if our_texts != their_texts:
            raise RuntimeError(f"the two libraries expand the {name} matrix differently")
        ours, theirs = medians([partial(milliseconds, call) for call in calls], plan.rounds(5))
        yield Row(f"`expand`, {len(our_texts):,} variants", name, ours, theirs, "prompt-matrix", 0.1)


def _peak_while_streaming(text: str) -> float:
    command, count = [*PROMPTLS, "expand", "-"], promptls.variants(text).count
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=ENVIRONMENT) as process:
        assert process.stdin and process.stdout
        process.stdin.write(text.encode())
        process.stdin.close()
        # More is left unread than a pipe holds, so the process still lives when its peak is read.
        left = _PIPE_BYTES // 10
        for _ in range(count - left):
            process.stdout.readline()
        peak = megabytes(process.pid, "VmHWM")
        if len(process.stdout.readlines()) != left:
            raise RuntimeError(f"expand did not print {count} lines")
    return peak


def stream(plan: Plan) -> Iterator[Row]:
    many, few = map(_peak_while_streaming, (_flat(20, 10, 10, 10, 10, 10), MATRICES["flat"]))
    yield Row("`promptls expand`, 2,000,000 variants", "flat", many, few, "100,000 variants", 1.1, "MB")
