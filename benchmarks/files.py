"""The files that are measured: seeded, free of diagnostics, and with no two lines of text alike."""

import json
from random import Random
from typing import NamedTuple

WORDS = (
    *("answer", "brief", "careful", "clear", "daily", "detail", "each", "explain", "first", "for"),
    *("friendly", "give", "in", "long", "notes", "of", "plain", "question", "reader", "reason"),
    *("reply", "short", "simple", "step", "story", "summary", "the", "then", "with", "write"),
)
_LINES_PER_PROMPT = 20


class Shape(NamedTuple):
    density: str  # prose: one line in ten holds syntax; dense: every line does
    layout: str

    def __str__(self) -> str:
        return f"{self.density}, {self.layout}"


SHAPES = tuple(
    Shape(density, layout)
    for density in ("prose", "dense")
    for layout in ("one prompt", "many prompts", "split: lines")
)


def words(random: Random, count: int) -> str:
    return " ".join(random.choices(WORDS, k=count))


def prompt_lines(shape: Shape, count: int) -> list[str]:
    random = Random(count)
    split = ["split: lines"] if shape.layout == "split: lines" else []
    lines = ["---", *split, "vars:", "  topic: [tea, rain]", "---"]
    for number in range(len(lines), count):
        if shape.layout == "many prompts" and number % _LINES_PER_PROMPT == 7 and number < count - 1:
            lines.append("===")
            continue
        is_dense = shape.density == "dense"
        kind = number if is_dense else number // 10
        middle = _syntax(random, kind) if is_dense or number % 10 == 0 else words(random, 3)
        lines.append(f"Note {number} {words(random, 3)} {middle} {words(random, 4)}.")
    return lines


def with_block(lines: list[str], helper: str, is_around_body: bool) -> list[str]:
    """A block holds the whole body of these `prompt_lines`, or else one line above it."""
    body_start = lines.index("---", 1) + 1
    header = [*lines[: body_start - 1], "input: {schema: {'notes(array)': {title: string}}}", "---"]
    body = [line.replace("{{topic}}", "{{@root.topic}}") for line in lines[body_start:]]
    opener, closer = [f"{{{{#{helper} notes}}}}", "Notes:"], f"{{{{/{helper}}}}}"
    return [*header, *opener, *body, closer] if is_around_body else [*header, *opener, closer, *body]


def _syntax(random: Random, kind: int) -> str:
    first, second, third = random.sample(WORDS, 3)
    x, y = random.randrange(1, 1000), random.randrange(1, 1000)
    return (
        f"<{first}|{second}|{third}>",
        f"$$add({x}, {y})",
        f"{first}[ {second} {third}]",
        f"{{{{topic}}}} <{first}|{second}>",
        f"##mean([{x},{y}])",
    )[kind % 5]


def json_lines(count: int) -> list[str]:
    """An array with one record a line, about as long as a line of a prompt."""
    random = Random(count)
    records = (
        json.dumps({"id": number, "tags": random.sample(WORDS, 2), "text": words(random, 4)})
        for number in range(count - 2)
    )
    lines = ["[", *(f"{record}," for record in records), "]"]
    lines[-2] = lines[-2].removesuffix(",")
    return lines
