"""Requests of format 1, which were named by their variant's id, and always sent as one user message."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from promptls.language.messages import Message
from promptls.language.requests import Config
from promptls.replies.registry import BUILT_IN_TYPES
from promptls.runner.results.names import (
    RequestKey,
    RequestName,
    Setup,
    config_digest,
    digest,
    messages_digest,
    with_seed_moved,
)

_NAME = re.compile(r"([0-9a-f]{16})-([0-9a-f]{12})-([0-9a-f]{12})-(\d{1,9})-(\d{1,9})-([0-9a-f]+)")


class OldKey(NamedTuple):
    variant_id: str
    setup: Setup
    repeat: int


class OldName(NamedTuple):
    key: OldKey
    prompt: int
    variant: int

    def upgraded(self, text: str, config: Config) -> RequestName | None:
        """Its name today, if it sent this text with this config."""
        _, setup, repeat = self.key
        for guided_type in (None, *BUILT_IN_TYPES):
            if any(digest([each, guided_type]) == setup.settings for each in _spellings(config)):
                sent = messages_digest([Message("user", text)])
                key = RequestKey(sent, Setup(setup.model, config_digest(config, guided_type)), repeat)
                return RequestName(key, self.prompt, self.variant)
        return None

    def upgraded_by_row(self, row: Mapping[str, Any]) -> RequestName | None:
        """A run's row tells what was sent. A batch's does not."""
        text, config = row.get("text"), row.get("config")
        if not isinstance(text, str) or not isinstance(config, dict):
            return None
        return self.upgraded(text, with_seed_moved(config, 1 - self.key.repeat))


def parse_old_name(text: object) -> OldName | None:
    match = _NAME.fullmatch(text) if isinstance(text, str) else None
    if match is None:
        return None
    return OldName(
        OldKey(match[1], Setup(match[2], match[3]), int(match[4])), int(match[5]), int(match[6], 16)
    )


def _spellings(config: Config) -> Iterator[dict[str, object]]:
    """Format 1 told a temperature of `0` from `0.0`."""
    yield dict(config)
    temperature = config.get("temperature")
    if isinstance(temperature, int | float) and temperature % 1 == 0:
        yield from ({**config, "temperature": kind(temperature)} for kind in (int, float))
