"""The one request. Runs, batches, training rows and `load` make it here, and a protocol spells it."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from promptls.language.config.sampling import PARALLEL_CALLS, TOOL_CHOICE
from promptls.language.config.settings import Settings
from promptls.language.config.tool_choices import ToolChoice, tool_choice_from
from promptls.language.guidance import Guidance, guidance_for
from promptls.language.messages import Message
from promptls.language.types.sent_schemas import mended_schema
from promptls.language.types.shapes import Json
from promptls.language.types.signature import Function

Config: TypeAlias = Mapping[str, Any]  # by the names in SAMPLING_KEYS

_SCHEMA_OF: dict[str, dict[str, Json]] = {
    "integer": {"type": "integer"},
    "float": {"type": "number"},
    "number": {"type": "number"},
    "bool": {"type": "boolean"},
    "word": {"type": "string"},
    "list": {"type": "array", "items": {}},
    "numbers": {"type": "array", "items": {"type": "number"}},
}


class Tool(NamedTuple):
    """A declared function, by the name that is sent."""

    name: str
    description: str | None
    parameters: Mapping[str, Any]  # a JSON Schema
    is_strict: bool


class Request(NamedTuple):
    """All that a model is asked, in no protocol's spelling."""

    messages: Sequence[Message]
    config: Config
    tools: Sequence[Tool] | None = None  # None unless a call is expected
    chosen_tool: str | None = None  # the one that `config.tool_choice` names, which then leaves `config`
    guidance: Guidance | None = None

    def without(self, names: Sequence[str]) -> "Request":
        """With these settings left out."""
        config = {name: value for name, value in self.config.items() if name not in names}
        return self._replace(config=config, chosen_tool=None if TOOL_CHOICE in names else self.chosen_tool)


def request_for(settings: Settings, messages: Sequence[Message], guided: bool | None = None) -> Request:
    """`guided` overrides the file's key. Raises ValueError if the reply cannot be guided."""
    request = request_as_written(settings, messages, guided)
    if request.tools is None:
        return request
    request = request._replace(tools=list(map(_mended, request.tools)))
    choice = tool_choice_from(request.config.get(TOOL_CHOICE))
    return _with_choice(request, choice, settings) if choice else request


def request_as_written(settings: Settings, messages: Sequence[Message], guided: bool | None) -> Request:
    """With the file's own spelling of tools and `tool_choice`, as earlier releases sent and named it."""
    config, guidance = dict(settings.config), guidance_for(settings, guided)
    if not (settings.expect and settings.expect.is_call):
        config.pop(TOOL_CHOICE, None)  # a server refuses it without tools
        return Request(messages, config, guidance=guidance)
    choice, chosen_tool = config.get(TOOL_CHOICE), None
    if isinstance(choice, str) and (name := settings.declared_name(choice)):
        chosen_tool = settings.sent_names[name]
        del config[TOOL_CHOICE]
    elif isinstance(choice, dict):
        config[TOOL_CHOICE] = _with_sent_names(choice, settings)
    return Request(messages, config, _written_tools(settings), chosen_tool, guidance)


def declared_tools(settings: Settings) -> list[Tool]:
    """As they are sent, in the order of their declarations."""
    return list(map(_mended, _written_tools(settings)))


class ToolCall(NamedTuple):
    """As a chat message holds it: by the name that is sent, and with its arguments as JSON text."""

    name: str
    arguments: str

    @classmethod
    def of(cls, name: str, arguments: Mapping[str, Json], settings: Settings) -> "ToolCall":
        return cls(settings.sent_names[name], json.dumps(arguments, ensure_ascii=False))


def _written_tools(settings: Settings) -> list[Tool]:
    return [
        Tool(
            settings.sent_names[name], function.description, _parameters_schema(function), function.is_strict
        )
        for name, function in settings.declared.items()
    ]


def _mended(tool: Tool) -> Tool:
    return tool._replace(parameters=mended_schema(tool.parameters))


def _with_choice(request: Request, choice: ToolChoice, settings: Settings) -> Request:
    """A mode, one chosen tool, or else OpenAI's `allowed_tools`."""
    config: dict[str, Any] = {**request.config, TOOL_CHOICE: choice.mode}
    if choice.is_one_call:
        config[PARALLEL_CALLS] = False
    names = [settings.sent_names.get(name, name) for name in choice.names]
    if len(names) == 1 and choice.mode == "required":
        del config[TOOL_CHOICE]
        return request._replace(config=config, chosen_tool=names[0])
    if names and choice.mode != "none":
        tools = [{"type": "function", "function": {"name": name}} for name in names]
        config[TOOL_CHOICE] = {
            "type": "allowed_tools",
            "allowed_tools": {"mode": choice.mode, "tools": tools},
        }
    return request._replace(config=config)


def _parameters_schema(function: Function) -> Mapping[str, Any]:
    if function.schema is not None:
        return {"type": "object", **function.schema}
    properties = {each.name: _SCHEMA_OF[each.type.name] for each in function.parameters}
    return {"type": "object", "properties": properties, "required": list(properties)}


def _with_sent_names(choice: Json, settings: Settings) -> Json:
    """Each provider's `tool_choice` has its `name` at another depth, and some have a list of them."""
    if isinstance(choice, list):
        return [_with_sent_names(each, settings) for each in choice]
    if not isinstance(choice, dict):
        return choice
    return {
        key: settings.sent_names.get(value, value)
        if key == "name" and isinstance(value, str)
        else _with_sent_names(value, settings)
        for key, value in choice.items()
    }
