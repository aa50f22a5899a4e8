"""OpenAI allows only letters, digits, `_` and `-` in a tool's name, and 64 of them at most."""

import re
from collections.abc import Collection

_LONGEST, _DIGEST_LENGTH = 64, 8
_NOT_ALLOWED = re.compile(r"[^A-Za-z0-9_-]")


def sent_names(names: Collection[str]) -> dict[str, str]:
    """For each name one that is allowed, and that no other gets. An allowed name stays as it is."""
    taken, sent = set(names), {}
    for name in sorted(names):
        spelling = _NOT_ALLOWED.sub("_", name)
        if len(spelling) > _LONGEST or (spelling != name and spelling in taken):
            from hashlib import sha256  # slow to import, and seldom needed

            digest = sha256(name.encode()).hexdigest()[:_DIGEST_LENGTH]
            spelling = f"{spelling[: _LONGEST - _DIGEST_LENGTH - 1]}_{digest}"
        taken.add(spelling)
        sent[name] = spelling
    return sent
