"""How many stated answers are recovered from real replies, and how the time grows with a reply's length.

Usage: python -m benchmarks.real_replies REPLIES.jsonl, with one {"reply": ..., "stated": ...} a line.
"""

import json
import sys
from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path
from timeit import repeat

from promptls.replies import ReplyError, extract
from promptls.replies.registry import BUILT_IN_TYPES

# Each is repeated to make a reply that a careless pattern would read again and again.
_HARD_PIECES = [
    *(
        "1",
        "1,",
        "1.",
        "1 ",
        "1/",
        "1:",
        "1 = ",
        "1e",
        "1 million ",
        "a1-",
        "a",
        " ",
        "\n",
        "*",
        "-",
        "$",
        "\\",
    ),
    *(
        "[",
        "[1,",
        "[1] ",
        '["',
        "['a', ",
        '{"a":',
        '"',
        "'",
        "```\n",
        "- a\n",
        "1. a\n",
        "- a\n  b\n",
        "yes no, ",
    ),
    *("Answer: ", "Answer: 1 ", "the answer is ", "\\boxed{", "#### 1\n", "<think>", "</think>", ": 1, 2, "),
]
_SHORT, _LONG = 20_000, 200_000


def outcome(reply: str, stated: float) -> str:
    try:
        return "right" if extract(reply, "float").value == stated else "wrong"
    except ReplyError:
        return "an error"


def _attempt(reply: str, expect: str) -> None:
    with suppress(ReplyError):
        extract(reply, expect)


def growth(piece: str, expect: str) -> float:
    replies = (piece * (length // len(piece)) + "?" for length in (_SHORT, _LONG))
    short, long = (min(repeat(partial(_attempt, reply, expect), number=1, repeat=3)) for reply in replies)
    return long / short


def main(path: Path) -> None:
    with path.open(encoding="utf-8") as lines:
        counts = Counter(outcome(row["reply"], row["stated"]) for row in map(json.loads, lines))
    for name in "right", "wrong", "an error":
        print(f"{name}: {counts[name]} of {counts.total()} ({counts[name] / counts.total():.1%})")
    ratios = sorted((growth(piece, each), piece, each) for piece in _HARD_PIECES for each in BUILT_IN_TYPES)
    print(f"Time for {_LONG // _SHORT}x the length, over {len(ratios)} cases:")
    print(f"median {ratios[len(ratios) // 2][0]:.1f}x, worst {ratios[-1][0]:.1f}x for {ratios[-1][1:]}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
