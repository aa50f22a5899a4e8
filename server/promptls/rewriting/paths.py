"""Spells the paths of values and of images."""

import re
from collections.abc import Sequence

_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")


def is_url(image: str) -> bool:
    """Or else it is a path."""
    return bool(_SCHEME.match(image))


def joined(start: str, steps: Sequence[str]) -> str:
    """The path that goes on from `start`, without a `this` that it can do without."""
    written = (step if re.fullmatch(r"[^\W\d][\w-]*", step) else f"[{step}]" for step in steps)
    return re.sub(r"^((?:\.\./)*)this\.(?=\w)", r"\1", ".".join([start, *written]))
