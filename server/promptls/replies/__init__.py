"""Finds the typed answer in a model's reply. A wrong value is worse than an error.

The names load on first use, so that checking a file does not compile the patterns.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from promptls.replies.base import Extracted, FormatVerifierBase, ReplyError
    from promptls.replies.verifiers import (
        FormatVerifierFloat,
        FormatVerifierHumanReadableList,
        FormatVerifierInt,
        FormatVerifierJson,
        FormatVerifierListInt,
        FormatVerifierStringList,
        NerifFormat,
        extract,
    )
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from promptls.replies import base, verifiers

        return getattr(base, name, None) or getattr(verifiers, name)


__all__ = [
    "Extracted",
    "FormatVerifierBase",
    "FormatVerifierFloat",
    "FormatVerifierHumanReadableList",
    "FormatVerifierInt",
    "FormatVerifierJson",
    "FormatVerifierListInt",
    "FormatVerifierStringList",
    "NerifFormat",
    "ReplyError",
    "extract",
]
