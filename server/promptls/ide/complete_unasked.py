"""What a list may hold when it opens by itself. Tab takes its first item, so it must be worth that key."""

import re
from collections.abc import Sequence

from promptls.ide.completion_item import Completion

_WORD = re.compile(r"\w")
_NUMBER = re.compile(r"-?\d")


def for_unasked_list(found: Sequence[Completion]) -> list[Completion]:
    """Never punctuation alone, and no sample number, which would complete the author's own."""
    kept = [item for item in found if item.kind != "punctuation" and not _is_sample_number(item)]
    offers_a_word = any(item.kind in ("value", "file", "folder") or _WORD.search(item.label) for item in kept)
    return kept if offers_a_word else []


def for_invoked_list(found: Sequence[Completion], text_before: str) -> list[Completion]:
    """An editor that asks because a word is being typed does so just as the author would."""
    if not _WORD.fullmatch(text_before[-1:]):
        return list(found)
    return [item for item in found if item.kind != "punctuation" or item.range.start != item.range.end]


def _is_sample_number(item: Completion) -> bool:
    return item.kind == "literal" and bool(_NUMBER.match(item.label))
