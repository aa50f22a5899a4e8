"""Optional packages."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class MissingExtra(ImportError):
    """The message names the command that installs it."""


@contextmanager
def needing_extra(extra: str, purpose: str) -> Iterator[None]:
    """Goes around the imports of optional packages."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtra(
            f"{purpose} needs {error.name}, from the extra promptls[{extra}]. "
            f"In a clone of promptls, run: {sys.executable} -m pip install '.[{extra}]'"
        ) from error
