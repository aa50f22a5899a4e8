"""What a project's Python function gave for one reply, as the results file keeps it."""

import hashlib
from collections.abc import Mapping
from typing import Any, NamedTuple, Self


class Computed(NamedTuple):
    """It holds for as long as its `imports` are unchanged."""

    call: str  # a digest of the function's file, its name, the reply and the case
    imports: Mapping[str, str]  # the digest of each project file, by its path from the function's folder
    value: bool | float | None = None  # None if it was neither a truth nor a number
    reason: str = ""
    shown: str = ""  # a value of another type
    error: str = ""

    @classmethod
    def from_json(cls, row: Mapping[str, Any]) -> Self | None:
        """None if the row is damaged. It is then computed anew."""
        found = cls(**{name: row.get(name) for name in cls._fields})  # type: ignore[arg-type]
        has_texts = all(
            isinstance(field, str) for field in (found.call, found.reason, found.shown, found.error)
        )
        is_whole = isinstance(found.imports, dict) and isinstance(found.value, bool | int | float | None)
        return found if has_texts and is_whole else None


def source_digest(source: bytes) -> str:
    """The same for any line ends, and with a byte-order mark or without."""
    plain = source.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
    return hashlib.sha256(plain).hexdigest()[:20]
