"""Short labels that still tell alternatives apart."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile

_LEAD = 12  # characters kept before the first difference
_INLINE_IMAGE = re.compile(r"(data:image/\w+;base64,)[\w+/=]+")


def value_label(value: object) -> str:
    return without_image_data(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def without_image_data(text: str) -> str:
    """With each `data:` URL of an image cut short."""
    return _INLINE_IMAGE.sub(r"\1…", text)


def row_label(value: object) -> str:
    if isinstance(value, dict) and value:
        return ", ".join(f"{key}: {value_label(each)}" for key, each in value.items())
    return value_label(value)


def cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


def with_visible_spaces(text: str) -> str:
    marked = re.sub(r"^ +| +$| {2,}", lambda spaces: "␣" * len(spaces[0]), text)
    return re.sub(r"[^\S ]", lambda space: {"\n": "↵", "\t": "→"}.get(space[0], "⍽"), marked)


def distinct_labels(texts: Sequence[str], longest: int) -> list[str]:
    plain = [" ".join(each.split()) or ("(space)" if each else "(nothing)") for each in texts]
    labels = [cut(each, longest) for each in plain]
    for alike in _alike(labels):
        spelled = [with_visible_spaces(texts[index]) for index in alike]
        shared = sum(1 for _ in takewhile(lambda each: len(set(each)) == 1, zip(*spelled, strict=False)))
        skipped = max(shared - _LEAD, 0) if max(map(len, spelled)) > longest else 0
        for index, text in zip(alike, spelled, strict=True):
            labels[index] = cut("…" + text[skipped:] if skipped else text, longest) or plain[index]
    for alike in _alike(labels):
        for index in alike:
            labels[index] += f" ({index + 1})"
    return labels


def _alike(labels: Sequence[str]) -> list[list[int]]:
    indexes = defaultdict(list)
    for index, label in enumerate(labels):
        indexes[label].append(index)
    return [each for each in indexes.values() if len(each) > 1]
