"""What a code action is."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Literal, NamedTuple

from promptls.analysis.placed import PlacedProblem
from promptls.rewriting.outcomes import NewFile
from promptls.syntax.text import Edit, Position

ActionKind = Literal["quickfix", "refactor.rewrite", "refactor.extract", "refactor.inline", "source.fixAll"]


class TypingPlace(NamedTuple):
    """Where the author types next. It splits the text of an action's last edit."""

    before: str
    selected: str
    after: str
    position: Position  # of `selected`, once the edits are made


class Action(NamedTuple):
    title: str
    kind: ActionKind
    edits: Callable[[], Sequence[Edit]]  # raises Unwritable
    problem: PlacedProblem | None = None
    is_preferred: bool = False
    is_costly: bool = False  # worth computing only once it is chosen
    new_files: Callable[[], Sequence[NewFile]] | None = None  # that the edits refer to
    typing_place: TypingPlace | None = None


def action_with_files(
    title: str, plan: Callable[[], tuple[Sequence[Edit], Sequence[NewFile]]], is_costly: bool
) -> Action:
    planned = cache(plan)
    return Action(
        title, "refactor.extract", lambda: planned()[0], is_costly=is_costly, new_files=lambda: planned()[1]
    )
