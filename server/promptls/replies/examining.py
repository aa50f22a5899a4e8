"""The one form of every check and of a `score`, whoever decides it: this package, a judge or Python."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from promptls.language.config.python_functions import PythonFunction
from promptls.language.variables import Json
from promptls.replies.equality import Equality
from promptls.syntax.problem import quote


class Check(Protocol):
    """An entry of `checks` or `score`, filled for one case. Its `repr` shows all that it asks."""

    @property
    def asks_nothing(self) -> bool:
        """Whether it is empty, as when its cell is. Then it is not examined, and holds."""

    def examine(self, attempt: "Attempt") -> "Finding":
        """What it finds of one reply."""


class Finding(NamedTuple):
    """What one check says of one reply."""

    holds: bool | None = True  # None if that is unknown, which makes the reply an `error`
    reason: str = ""
    grade: float | None = None  # from 0 to 1. Only a `score` gives one

    @classmethod
    def of_fault(cls, fault: str) -> "Finding":
        """It holds if the fault is empty."""
        return cls(not fault, fault)

    @classmethod
    def unknown(cls, reason: str) -> "Finding":
        """The check could not be decided."""
        return cls(None, reason)


class Attempt(Protocol):
    """A complete reply to one case, with what only a run can tell of it."""

    @property
    def text(self) -> str:
        """The reply without its reasoning."""

    @property
    def equality(self) -> Equality:
        """How the file compares values."""

    def gives(self, answer: str) -> bool:
        """Whether the reply's value is right, if this is the `answer`."""

    def judged(self, question: str, is_graded: bool) -> Finding:
        """What the judge said."""

    def computed(self, function: PythonFunction, case: dict[str, Json], is_graded: bool) -> Finding:
        """What a function of the project returned."""


def finding_of(check: Check, attempt: Attempt) -> Finding:
    """Every reply holds to a check that asks nothing."""
    return Finding() if check.asks_nothing else check.examine(attempt)


def of_all(labelled: Sequence[tuple[str, Finding]]) -> Finding:
    """Unknown if one of them is. Else it holds if all do, and its reason names those that do not."""
    if unknown := [finding for _, finding in labelled if finding.holds is None]:
        return unknown[0]
    faults = [
        f"failed {quote(label, 60)}" + (f": {finding.reason}" if finding.reason else "")
        for label, finding in labelled
        if not finding.holds
    ]
    remarks = [finding.reason for _, finding in labelled if finding.reason]
    return Finding(not faults, "; ".join(faults or remarks))
