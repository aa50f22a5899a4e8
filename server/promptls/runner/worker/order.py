"""What the server asks of the worker."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

# To send one prompt; to measure its coverage; to write its page from what is stored; or only to read that.
Task = Literal["run", "coverage", "report", "read"]


class Order(NamedTuple):
    task: Task
    path: str
    text: str
    is_saved: bool
    buffers: dict[str, str]  # the editor's text of the other files that it reads, by path
    line: int = 0  # the first of the prompt to run or report
    includers: Sequence[str] = ()  # of a fragment, those that have results. It can only be read
