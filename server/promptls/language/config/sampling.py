"""The keys under `config`: the only settings that a prompt file can put into a request."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from promptls.language.config.tool_choices import ALLOWED_NAMES_KEYS, MODE_NAMED
from promptls.language.data import Data
from promptls.language.variables import Json, argument_value, plain_json


class SamplingKey(NamedTuple):
    description: str
    wanted: str
    convert: Callable[[Data], Json]  # None for a bad value
    # A file of format 1 could hold anything under the other keys, so there a bad value is only a warning.
    is_checked_strictly: bool = False
    is_in_openai_client: bool = True
    takes_a_list: bool = True  # of values to compare


def _number(kind: type, least: float = -math.inf, most: float = math.inf) -> Callable[[Data], Json]:
    def convert(data: Data) -> Json:
        value = argument_value(data)
        if isinstance(value, int | float) and type(value) in (int, kind) and least <= value <= most:
            return value
        return None

    return convert


def _text(data: Data) -> Json:
    return data.text if data.is_scalar else None


def _texts(data: Data) -> Json:
    items = [data] if data.items is None else data.items
    return [each.text for each in items] if all(each.is_scalar and each.text for each in items) else None


def _mapping(data: Data) -> Json:
    return None if data.entries is None else plain_json(data)


TOOL_CHOICE = "tool_choice"
TOOL_MODES = {
    "auto": "The model may call a tool.",
    "required": "The model must call a tool.",
    "none": "The model must not call a tool.",
}
PARALLEL_CALLS = "parallel_tool_calls"  # no key of a file: it comes of Anthropic's `tool_choice`


def tools_named_by(choice: Data) -> list[Data]:
    """Each provider's `tool_choice` has its `name` at another depth, and some have a list of them."""
    if choice.is_scalar:
        is_mode = choice.is_null or choice.text.lower() in ("", *MODE_NAMED)
        return [] if is_mode else [choice]
    collections = [choice]
    for collection in collections:
        collections += [child for child in collection.children if not child.is_scalar]
    names = [each.get("name") for each in collections]
    lists = (each.get(key) for each in collections for key in ALLOWED_NAMES_KEYS)
    names += [name for listed in lists if listed for name in listed.items or ()]
    return [name for name in names if name and name.text]


_COUNT, _PENALTY = "an integer, 1 or more", "a number from -2 to 2"
SAMPLING_KEYS = {
    "temperature": SamplingKey(
        "How freely the model samples.", "a number, 0 or more", _number(float, 0), True
    ),
    "max_tokens": SamplingKey("The longest reply, in tokens.", _COUNT, _number(int, 1), True),
    "seed": SamplingKey("The seed for sampling.", "an integer", _number(int), True),
    "max_completion_tokens": SamplingKey("The longest reply, with its reasoning.", _COUNT, _number(int, 1)),
    "top_p": SamplingKey(
        "Samples from the likeliest tokens that have this share.",
        "a number from 0 to 1",
        _number(float, 0, 1),
    ),
    "top_k": SamplingKey(
        "Samples from this many tokens.", _COUNT, _number(int, 1), is_in_openai_client=False
    ),
    "stop": SamplingKey("Texts that end the reply.", "a text or a list of texts", _texts, takes_a_list=False),
    "frequency_penalty": SamplingKey(
        "Avoids tokens by how often they came.", _PENALTY, _number(float, -2, 2)
    ),
    "presence_penalty": SamplingKey("Avoids tokens that came at all.", _PENALTY, _number(float, -2, 2)),
    "repetition_penalty": SamplingKey(
        "Above 1, avoids repeats.", "a number above 0", _number(float, 1e-9), is_in_openai_client=False
    ),
    "reasoning_effort": SamplingKey("How long a reasoning model thinks.", "a word, such as `low`", _text),
    "response_format": SamplingKey(
        "The form of the reply.", "a mapping, such as `{type: json_object}`", _mapping, takes_a_list=False
    ),
    TOOL_CHOICE: SamplingKey(
        "Whether the model must call a tool, with `expect: call`.",
        "`auto`, `required`, `none`, a tool's name or a provider's mapping",
        lambda data: _text(data) or _mapping(data),
        takes_a_list=False,
    ),
}
DOTPROMPT_NAMES = {"maxOutputTokens": "max_tokens", "topK": "top_k", "topP": "top_p", "stopSequences": "stop"}
# Other tools' names, in lower case and without `_`.
_OTHER_NAMES = {
    "maxoutputtokens": "max_tokens",
    "maxnewtokens": "max_tokens",
    "numpredict": "max_tokens",
    "stopsequences": "stop",
    "repeatpenalty": "repetition_penalty",
    **{name.replace("_", ""): name for name in SAMPLING_KEYS},
}


def our_name_for(key: str) -> str | None:
    return _OTHER_NAMES.get(key.lower().replace("_", "").replace("-", ""))


def is_extra(name: str) -> bool:
    """Whether only some servers know this setting."""
    return name in SAMPLING_KEYS and not SAMPLING_KEYS[name].is_in_openai_client


def as_arguments(config: Mapping[str, Json]) -> dict[str, Any]:
    """For the `openai` client, which passes on what it does not know only under `extra_body`."""
    extra = {name: value for name, value in config.items() if is_extra(name)}
    known = {name: value for name, value in config.items() if name not in extra}
    return {**known, "extra_body": extra} if extra else known
