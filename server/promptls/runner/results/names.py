"""A request is known by what it sends, so no edit that leaves that alone pays for it again."""

import hashlib
import json
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, Self

from promptls.language.config.expect import SCHEMA
from promptls.language.config.settings import Settings
from promptls.language.guidance import CANNOT_GUIDE, can_guide
from promptls.language.messages import Message
from promptls.language.protocols.openai import encoded_settings
from promptls.language.protocols.openai_messages import encoded_messages
from promptls.language.requests import Config, Request, request_for
from promptls.language.types.sent_schemas import ANY_VALUE
from promptls.runner.models.model import RunError
from promptls.runner.results.images import with_references

_ENCODER = json.JSONEncoder(sort_keys=True)
_NAME = re.compile(r"v2-([0-9a-f]{20})-([0-9a-f]{12})-([0-9a-f]{12})-(\d{1,9})-(\d{1,9})-([0-9a-f]+)")


def digest(value: object, length: int = 12) -> str:
    return hashlib.sha256(_ENCODER.encode(value).encode()).hexdigest()[:length]


def messages_digest(messages: Sequence[Message]) -> str:
    """Of OpenAI's spelling, whichever protocol sends them, since stored names have it."""
    return digest(encoded_messages(with_references(messages)), 20)


def config_digest(config: Config, guided_type: object) -> str:
    """Only what is sent goes into it, so a setting that a later release adds changes no stored name."""
    sent = {
        name: int(value) if isinstance(value, float) and value.is_integer() else value
        for name, value in config.items()
    }
    return digest({**sent, "guided": guided_type} if guided_type else sent)


def settings_digest(request: Request) -> str:
    """Of all but the messages. Guidance counts as its `expect`, however a model spells it."""
    guidance = request.guidance
    guided_type = guidance.expect.as_argument if guidance else None
    if guidance and guidance.is_any_json and guidance.is_wrapped:
        guided_type = {SCHEMA: ANY_VALUE}  # `json` names the replies that were asked for as `json_object`
    return config_digest(encoded_settings(request._replace(guidance=None)), guided_type)


class Setup(NamedTuple):
    """Digests of the endpoint with its model, and of the settings with the guidance."""

    model: str
    settings: str


_setup = lru_cache(maxsize=100)(Setup)  # the many rows of a file share a few


class RequestKey(NamedTuple):
    """Requests with one key share a reply."""

    messages: str  # their digest
    setup: Setup
    repeat: int  # from 1


class RequestName(NamedTuple):
    """The numbers keep the names in a batch apart, and help to find the variant among very many."""

    key: RequestKey
    prompt: int
    variant: int

    def __str__(self) -> str:
        messages, setup, repeat = self.key
        return f"v2-{messages}-{setup.model}-{setup.settings}-{repeat}-{self.prompt}-{self.variant:x}"

    @classmethod
    def parse(cls, text: object) -> Self:
        if not isinstance(text, str) or not (match := _NAME.fullmatch(text)):
            raise ValueError(f"{str(text)[:80]!r} names no request of promptls")
        return cls(
            RequestKey(match[1], _setup(match[2], match[3]), int(match[4])), int(match[5]), int(match[6], 16)
        )


def for_repeat(request: Request, repeat: int) -> Request:
    """As it is sent for that repeat, which counts from 1."""
    return request._replace(config=with_seed_moved(request.config, repeat - 1))


def checked_requests(settings: Settings, guided: bool | None, model: str | None) -> list[Request]:
    """A model's request for each of `listed_configs`, still without messages. Raises RunError.

    `guided` is the user's flag.
    """
    if guided and not can_guide(settings):
        raise RunError(f"--guided {CANNOT_GUIDE}")
    try:
        return [
            request_for(settings.sent_to(model, number), (), guided)
            for number in range(settings.config_count)
        ]
    except ValueError as reason:
        raise RunError(str(reason)) from None


def with_seed_moved(config: Config, step: int) -> Config:
    """With one seed, every repeat would get the same reply."""
    seed = config.get("seed")
    return {**config, "seed": seed + step} if isinstance(seed, int) else config
