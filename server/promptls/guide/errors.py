"""What can go wrong in building an index."""

from collections.abc import Iterator
from contextlib import contextmanager


class GrammarError(ValueError):
    """The grammar is malformed, or uses a construct (named in the message) that cannot be indexed exactly."""


class MissingExtra(ImportError):
    """The message names the command that installs it."""


@contextmanager
def needing_extra(extra: str, purpose: str) -> Iterator[None]:
    """Goes around the imports of optional packages."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtra(
            f"{purpose} needs {error.name}, from the `{extra}` extra. "
            f"In a clone of promptls, run: pip install '.[{extra}]'"
        ) from error
