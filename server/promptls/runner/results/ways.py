"""The ways in which a file's messages may have been sent to a model, by the digest of their settings.

A list under `config` gives one run several setups. The run goes by its first.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from promptls.language.config.settings import Settings
from promptls.language.guidance import Guidance, can_guide
from promptls.language.requests import Request, request_as_written, request_for
from promptls.runner.results.names import settings_digest


class Way(NamedTuple):
    """One request without its messages."""

    request: Request
    first: str  # the digest of the first settings of a run that sends it
    config_numbers: set[int]  # of the wordings that are sent so
    unsent: Sequence[str] = ()  # the settings in Dotprompt's spelling, which earlier releases passed over
    is_outdated: bool = False  # its tools, `tool_choice` or format have a spelling that is no longer sent

    @property
    def is_as_shipped(self) -> bool:
        return not (self.unsent or self.is_outdated)


def ways_to_send(settings: Settings, model: str | None) -> dict[str, Way]:
    """`model` is as the file lists it."""
    ways: dict[str, Way] = {}
    sent = [settings.sent_to(model, number) for number in range(settings.config_count)]
    for guided in (False, True) if can_guide(settings) else (False,):
        requests = [request_for(each, (), guided) for each in sent]
        if not settings.config_lists and model not in settings.model_configs:
            ways |= {way.first: way for way in _earlier_ways(sent[0], guided)}
        digests = list(map(settings_digest, requests))
        own: dict[str, Way] = {}
        for number, (digest, request) in enumerate(zip(digests, requests, strict=True)):
            own.setdefault(digest, Way(request, digests[0], set())).config_numbers.add(number)
        ways |= own
    return ways


def _earlier_ways(settings: Settings, guided: bool) -> Iterator[Way]:
    """Earlier releases sent schemas and `tool_choice` as they were written, and any JSON unwrapped."""
    request = request_as_written(settings, (), guided)
    if request.guidance and request.guidance.is_any_json:
        request = request._replace(guidance=Guidance(request.guidance.expect))
    is_outdated = settings_digest(request) != settings_digest(request_for(settings, (), guided))
    if is_outdated:
        yield Way(request, settings_digest(request), {0}, is_outdated=True)
    if unsent := sorted(settings.respelled_config & request.config.keys()):
        request = request.without(unsent)
        yield Way(request, settings_digest(request), {0}, unsent, is_outdated)
