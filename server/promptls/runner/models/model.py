"""What every way to reach a model shares."""

from collections.abc import Collection, Iterator, Sequence
from typing import Protocol

from promptls.language.reply import Reply
from promptls.language.requests import Request


class RunError(RuntimeError):
    """The run cannot start or go on. The message is for the user."""


class Model(Protocol):
    name: str
    place: str  # where it runs, for people to read
    concurrency: int
    batch_size: int  # how many requests it likes at once
    ignored_settings: Collection[str]  # it may learn of more as it is asked

    @property
    def identity(self) -> str:
        """It differs whenever the replies may."""

    def check(self, request: Request) -> None:
        """Raises RunError if it could never take this request."""

    def load(self) -> None:
        """The slow part of getting ready, which a run with nothing to send leaves out."""

    def ask(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        """Each reply as it ends, with its request's index. Raises RunError if no other could succeed."""

    def as_judge(self) -> "Model":
        """The same model, guided to a verdict and not to the file's `expect`."""
