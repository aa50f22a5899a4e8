"""The blocks that are open at some place, and what a path reads there.

As in Handlebars, a name is never looked up in outer scopes. So each path can be resolved before any value
is known: to a variable of the file, or to a *local*, whose name starts with `#`.
"""

from enum import IntEnum, auto
from itertools import takewhile
from typing import NamedTuple, TypeAlias

from promptls.syntax.tree import Variable

Source: TypeAlias = tuple[str | None, ...]
EACH_ITEM = None  # a step of a Source
ALL_INPUTS = "@root"  # the name of the object that holds them
CONSTANT = "#="  # starts the name of a literal, and is followed by its JSON
POSITIONS = ("@index", "@key", "@first", "@last")


class Reference(NamedTuple):
    """What a path reads. `source` is the way there from a variable, such as `docs`, each item, `title`.

    That of a position is its name alone. That of a literal is CONSTANT and the folder of its file.
    """

    name: str
    fields: tuple[str, ...]
    source: Source

    def extended(self, steps: tuple[str, ...]) -> "Reference":
        if self.name == ALL_INPUTS and steps:
            return Reference(steps[0], steps[1:], steps)
        return Reference(self.name, self.fields + steps, self.source + steps)

    @property
    def is_local(self) -> bool:
        return is_local(self.name)


Bindings: TypeAlias = tuple[tuple[str, Reference], ...]
ROOT = Reference(ALL_INPUTS, (), ())


class Context(NamedTuple):
    """What `this` is, and the names that a fragment's options add to it."""

    this: Reference = ROOT
    added: Bindings = ()


class Clause(NamedTuple):
    """What a branch asks, such as `ifEquals tier "pro"`. `slot` is the local that holds a loop's item."""

    helper: str
    operands: tuple[Reference, ...]
    slot: str = ""


class Standing(IntEnum):  # an integer, since scopes are hashed often
    DECLARED = auto()
    UNDECLARED = auto()  # only an application can give its name a value
    ESCAPED = auto()
    TEXT = auto()  # another tool's block, or one in code on an undeclared name
    FRAGMENT = auto()  # no block, but a fragment's use


class Frame(NamedTuple):
    """One open block, in the branch that is being read."""

    opener: str  # the helper whose end closes it
    standing: Standing
    clause: Clause | None = None  # None after a plain `else`
    earlier: tuple[Clause, ...] = ()  # the branches above, none of which was taken
    context: Context | None = None  # None if it is that of the frame around it
    item_names: Bindings = ()
    is_code: bool = False  # where it was opened
    is_partial: bool = False  # as in Dotprompt, `../` does not lead out of it

    @property
    def is_text(self) -> bool:
        return self.standing in (Standing.ESCAPED, Standing.TEXT)


Scope: TypeAlias = tuple[Frame, ...]  # the outermost first
TOP: Scope = ()


def resolve(scope: Scope, name: str, fields: tuple[str, ...]) -> Reference | None:
    """For a Variable as it was parsed. None if it means nothing here, as `@index` outside a loop."""
    climbed, name = name.count("../"), name.rpartition("/")[2]
    if name == ALL_INPUTS:
        return ROOT.extended(fields)
    if name in POSITIONS:
        slots = [frame.clause.slot for frame in scope if frame.context and frame.clause and frame.clause.slot]
        return Reference(slots[-1 - climbed] + name, fields, (name,)) if climbed < len(slots) else None
    if not climbed and (item := item_names_in(scope).get(name)):
        return item.extended(fields)
    contexts = contexts_in(scope)
    if climbed >= len(contexts) or (climbed and climbed > _levels_to_climb(scope)):
        return None
    context, steps = contexts[climbed], fields if name == "this" else (name, *fields)
    if steps and (added := dict(context.added).get(steps[0])):
        return added.extended(steps[1:])
    return context.this.extended(steps)


def contexts_in(scope: Scope) -> list[Context]:
    """The innermost first, so that each `../` goes one further."""
    return [*(frame.context for frame in reversed(scope) if frame.context), Context()]


def item_names_in(scope: Scope) -> dict[str, Reference]:
    """Those of `as |item i|`. A fragment does not see the names of the file that uses it."""
    names: dict[str, Reference] = {}
    for frame in scope:
        names = {} if frame.standing is Standing.FRAGMENT else names | dict(frame.item_names)
    return names


def reference_of(bound: Variable) -> Reference:
    """The inverse of binding."""
    if bound.name == ALL_INPUTS:
        return ROOT
    return Reference(bound.name, bound.fields, bound.source or (bound.name, *bound.fields))


def is_local(name: str) -> bool:
    return name.startswith("#")


def slot_at(depth: int) -> str:
    """For the loop that has this many frames around it."""
    return f"#{depth}"


def slot_of(local: str) -> str:
    """Of the loop that gives a local its value."""
    return local.partition("@")[0]


def _levels_to_climb(scope: Scope) -> int:
    inner = takewhile(lambda frame: not frame.is_partial, reversed(scope))
    return sum(frame.context is not None for frame in inner)
