"""What a rewrite may give, other than edits."""

from pathlib import Path
from typing import NamedTuple


class Unwritable(Exception):
    """The result cannot be written as source. The message tells the author why."""


class NewFile(NamedTuple):
    """A file that a rewrite's edits refer to."""

    path: Path
    text: str
