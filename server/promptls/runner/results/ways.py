"""The ways in which a file's messages may have been sent to a model, by the digest of their settings.

A list under `config` gives one run several setups. The run goes by its first.
"""

from collections.abc import Sequence
from typing import NamedTuple

from promptls.language.config.settings import Settings
from promptls.language.guidance import can_guide
from promptls.language.requests import Request, request_for
from promptls.runner.results.names import settings_digest


class Way(NamedTuple):
    """One request without its messages."""

    request: Request
    first: str  # the digest of the first settings of a run that sends it
    config_numbers: set[int]  # of the wordings that are sent so
    unsent: Sequence[str] = ()  # the settings in Dotprompt's spelling, which earlier releases passed over


def ways_to_send(settings: Settings, model: str | None) -> dict[str, Way]:
    """`model` is as the file lists it."""
    ways: dict[str, Way] = {}
    sent = [settings.sent_to(model, number) for number in range(settings.config_count)]
    for guided in (False, True) if can_guide(settings) else (False,):
        requests = [request_for(each, (), guided) for each in sent]
        unsent = sorted(settings.respelled_config & requests[0].config.keys())
        if unsent and not settings.config_lists and model not in settings.model_configs:
            earlier = requests[0].without(unsent)
            ways[settings_digest(earlier)] = Way(earlier, settings_digest(earlier), {0}, unsent)
        digests = list(map(settings_digest, requests))
        own: dict[str, Way] = {}
        for number, (digest, request) in enumerate(zip(digests, requests, strict=True)):
            own.setdefault(digest, Way(request, digests[0], set())).config_numbers.add(number)
        ways |= own
    return ways
