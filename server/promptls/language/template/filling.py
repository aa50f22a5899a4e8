"""The state of one filling of a template, and what goes wrong in it."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TypeAlias

from promptls.language.expansion.chat import NewMessage
from promptls.language.expansion.evaluation import Unfillable
from promptls.language.template.pieces import Piece
from promptls.syntax.tree import Node, Variable

MAX_FILLED_IN = 32_000_000
MAX_LOOP_STEPS = 2_000_000  # the texts, tags and calls in a loop, times its rounds
MAX_LOOP_CALLS = 20_000
MAX_IMAGES_BYTES = 100 * 1024 * 1024  # of one request, which holds an image as often as it is used


class Filling(dict[str, object]):
    """The value of each name that has one, locals included."""

    indexes: Mapping[str, int] = {}  # of the values that come from the file
    steps_left = MAX_LOOP_STEPS
    characters_left = MAX_FILLED_IN  # for the texts that filling makes, as opposed to those that it is given
    characters_to_join = MAX_FILLED_IN  # past it, loops share their texts and join none
    calls_left = MAX_LOOP_CALLS
    image_bytes_left = MAX_IMAGES_BYTES

    @property
    def has_looped(self) -> bool:
        return self.steps_left < MAX_LOOP_STEPS

    @cached_property
    def long_texts(self) -> dict[object, tuple[str, object]]:
        """Those that loops made of a value, each with that value, so that no other can take its `id`."""
        return {}


# Adds its pieces to the list.
Step: TypeAlias = Callable[[Filling, list[Piece]], None]
Program: TypeAlias = Sequence[str | NewMessage | Step]


class NoValue(Unfillable):
    """A name has no value at all."""

    def __init__(self, variable: Variable) -> None:
        super().__init__(variable, f"`{variable.name}` has no value", "undefined-variable")
        self.name = variable.name


class TooLong(Unfillable):
    def __init__(self, node: Node, reason: str) -> None:
        super().__init__(node, reason, "limit-exceeded")


def run(program: Program, values: Filling, out: list[Piece]) -> None:
    for step in program:
        if callable(step):
            step(values, out)
        else:
            out.append(step)
