"""A model's own server gets its own key and headers, and none that a client finds in the environment."""

import os
import re
from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import Any

_AMBIENT = ("Authorization", "X-Api-Key", "OpenAI-Organization", "OpenAI-Project")
_SECRET_NAME = re.compile(r"key|token|secret|password|cookie|signature|authoriz|auth\b", re.IGNORECASE)
_LONGER_THAN_A_WORD = 24


def only_own_headers(
    library: ModuleType, key_headers: Mapping[str, str], headers: Mapping[str, str]
) -> dict[str, Any]:
    """The `extra_headers` of each request, for the client of that library. `headers` win over the key's."""
    lines = os.environ.get(f"{library.__name__.upper()}_CUSTOM_HEADERS", "").split("\n")
    ambient = [*_AMBIENT, *(line.partition(":")[0].strip() for line in lines if ":" in line)]
    given = {name.lower() for name in headers}
    own = {name: value for name, value in key_headers.items() if name.lower() not in given} | dict(headers)
    return {name: library.Omit() for name in ambient if name not in own} | own


def secrets_in(headers: Mapping[str, str]) -> Iterator[str]:
    """Not every value is one: a team's name may well be the right reply."""
    for name, value in headers.items():
        if _SECRET_NAME.search(name) or len(value) >= _LONGER_THAN_A_WORD:
            yield from (value, value.rpartition(" ")[2])  # also without a `Bearer`
