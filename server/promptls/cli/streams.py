"""Standard output and error, made the same everywhere and safe to lose."""

import errno
import io
import os
import sys
from contextlib import suppress
from typing import TextIO


def prepare_streams() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A lone surrogate comes out as `\ud800`, which is also how JSON spells it.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    if sys.stdout is None:
        raise OSError(errno.EBADF, "standard output is closed")


def tell(message: str) -> None:
    """Writes to standard error. Losing that is no reason to stop the output."""
    if sys.stderr is not None:
        with suppress(OSError):
            print(message, file=sys.stderr, flush=True)


def is_standard_output(path: str) -> bool:
    """Whether that is the regular file which the output goes to."""
    try:
        return os.path.isfile(path) and os.path.samestat(os.stat(path), os.fstat(sys.stdout.fileno()))
    except (OSError, ValueError):
        return False


def flush_or_discard(stream: TextIO | None) -> None:
    """Python flushes again as it exits, and would complain aloud of what could not be written."""
    if stream is None:
        return
    try:
        stream.flush()
    except (OSError, KeyboardInterrupt):
        with suppress(OSError), open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
