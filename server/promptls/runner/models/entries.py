"""`[models.NAME]` in the user settings: a model's own server, the name that is sent, and its price."""

import math
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

OPENAI, ANTHROPIC = PROTOCOLS = ("openai", "anthropic")
_TEXT_KEYS = ("name", "protocol", "base_url", "api_key_env")
_KEYS = (*_TEXT_KEYS, "headers", "price")
_VARIABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")


class StatedPrice(NamedTuple):
    """In dollars for a million tokens."""

    input: float
    output: float


class ModelEntry(NamedTuple):
    """What the user says of one model."""

    name: str  # what is sent
    protocol: str
    base_url: str | None
    api_key_env: str | None
    headers: Mapping[str, str]
    price: StatedPrice | None

    @property
    def has_server(self) -> bool:
        """Else it only names or prices a model, which runs where any other does."""
        return bool(self.base_url or self.api_key_env or self.headers or self.protocol != OPENAI)


def checked_entries(tables: object) -> dict[str, ModelEntry]:
    """By the name that a prompt or a flag uses. Raises ValueError, which never quotes a secret."""
    if not isinstance(tables, dict):
        raise ValueError("models must be tables, each under a line such as [models.my-model]")
    entries = {}
    for name, table in tables.items():
        try:
            entries[name] = _checked_entry(name, table)
        except ValueError as error:
            raise ValueError(f"{heading_of(name)}: {error}") from None
    return entries


def heading_of(name: str) -> str:
    """As TOML spells it."""
    return f"[models.{name}]" if re.fullmatch(r"[A-Za-z0-9_-]+", name) else f'[models."{name}"]'


def _checked_entry(name: str, table: object) -> ModelEntry:
    if not isinstance(table, dict):
        raise ValueError(f"it must be a table, with some of the keys {', '.join(_KEYS)}")
    for key, value in table.items():
        if key not in _KEYS and isinstance(value, dict) and key != "header":
            raise ValueError(
                f"unknown key {key!r}. A name with a dot needs quotes: {heading_of(f'{name}.{key}')}"
            )
        if key not in _KEYS:
            raise ValueError(f"unknown key {key!r}; the keys are {', '.join(_KEYS)}")
        if key in _TEXT_KEYS and not (isinstance(value, str) and value.strip()):
            raise ValueError(f"{key} must be a string, and not empty")
    protocol, variable = table.get("protocol", OPENAI).lower(), table.get("api_key_env")
    if protocol not in PROTOCOLS:
        raise ValueError(f"protocol must be {' or '.join(PROTOCOLS)}")
    if variable and not _VARIABLE_NAME.fullmatch(variable):
        raise ValueError("api_key_env must be the name of an environment variable, and not the key itself")
    headers = _checked_headers(table.get("headers", {}))
    price = _checked_price(table["price"]) if "price" in table else None
    return ModelEntry(table.get("name", name), protocol, table.get("base_url"), variable, headers, price)


def _checked_headers(headers: object) -> dict[str, str]:
    if not isinstance(headers, dict):
        raise ValueError('headers must be a table, such as { X-Team = "search" }')
    for name, value in headers.items():
        if not _HEADER_NAME.fullmatch(name):
            raise ValueError("a header's name may have no space, colon or character outside ASCII")
        if not (isinstance(value, str) and value.isascii() and value.isprintable()):
            raise ValueError(f"the header {name} must be a string of printable ASCII")
    return {name: value.strip() for name, value in headers.items()}


def _checked_price(price: Any) -> StatedPrice:
    has_both = isinstance(price, dict) and price.keys() == set(StatedPrice._fields)
    if not (has_both and all(type(each) in (int, float) and 0 <= each < math.inf for each in price.values())):
        raise ValueError("price must be dollars for a million tokens, as in { input = 3, output = 15 }")
    return StatedPrice(**price)
