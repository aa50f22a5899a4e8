"""A model's reasoning holds guesses, so no search may see it."""

import re

_TAG = re.compile(r"<(/?)think(?:ing)?>", re.IGNORECASE)


def without_reasoning(text: str) -> str:
    """Reasoning becomes line ends of the same length, so offsets stay true."""
    dropped: list[tuple[int, int]] = []
    opened: int | None = None
    for tag in _TAG.finditer(text):
        if not tag[1]:
            opened = tag.start() if opened is None else opened
        elif opened is None:
            dropped = [(0, tag.end())]
        else:
            dropped.append((opened, tag.end()))
            opened = None
    if opened is not None:
        dropped.append((opened, len(text)))
    pieces: list[str] = []
    done = 0
    for start, end in dropped:
        pieces += text[done:start], "\n" * (end - start)
        done = end
    return "".join(pieces) + text[done:]
