"""Makes a local model's input from messages and tools, with its chat template."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from promptls.language.messages import Message
from promptls.language.protocols.openai_messages import calls_in, encoded_messages
from promptls.language.types.phrases import json_text
from promptls.language.types.signature import name_as_written
from promptls.runner.models.local_template import ChatTemplate, TemplateMessage, Tools
from promptls.syntax.sigils import Sigil

_HOW_TO_CALL = (
    f'To call a tool, write {Sigil.EXECUTE}tool_name(parameter="value", other=1), one call on a line. '
    "The values are JSON. These are the tools:"
)


def prompt_text(template: ChatTemplate, messages: Sequence[Message], tools: Tools, is_guided: bool) -> str:
    """Raises TemplateRefusal.

    The model is shown our way to write a call if it is guided to that, or if its own way cannot be read.
    """
    # Templates know no `developer`, and many would drop such a message in silence.
    known: list[TemplateMessage] = [
        {**message, "role": "system"} if message["role"] == "developer" else message
        for message in encoded_messages(messages)
    ]
    if tools or any(map(calls_in, known)):
        if not template.takes_tools or (tools and (is_guided or not template.writes_readable_calls)):
            known, tools = _with_listing(_in_words(known), tools, template), ()
        else:
            known = list(map(_with_parsed_arguments, known))
    if tools and template.needs_descriptions:
        tools = list(map(_with_description, tools))
    return template.prompt_for_answer(known) if is_guided else template.prompt(known, tools)


def judge_messages(template: ChatTemplate, messages: Sequence[Message]) -> Sequence[Message]:
    """A judge's two messages, as one if the template takes no system message."""
    if template.takes_a_system_message:
        return messages
    system, user = messages
    return [Message("user", f"{system.content}\n\n{user.content}")]


def _with_description(tool: Mapping[str, Any]) -> Mapping[str, Any]:
    return {**tool, "function": {**tool["function"], "description": tool["function"].get("description", "")}}


def _arguments(call: Mapping[str, Any]) -> Any:
    arguments = call["function"].get("arguments")
    with suppress(TypeError, ValueError):
        return json.loads(arguments)
    return arguments


def _with_parsed_arguments(message: TemplateMessage) -> TemplateMessage:
    """Templates take a call's arguments as a mapping."""
    calls = [
        {**call, "function": {**call["function"], "arguments": _arguments(call)}}
        for call in calls_in(message)
    ]
    return {**message, "content": message.get("content") or "", "tool_calls": calls} if calls else message


def _written(call: Mapping[str, Any]) -> str:
    arguments = _arguments(call)
    pairs = arguments.items() if isinstance(arguments, dict) else ()
    listed = ", ".join(f"{name_as_written(name)}={json_text(value)}" for name, value in pairs)
    return f"{Sigil.EXECUTE}{call['function'].get('name')}({listed})"


def _in_words(messages: Sequence[TemplateMessage]) -> list[TemplateMessage]:
    return [
        {
            "role": "user" if message["role"] == "tool" else message["role"],
            "content": "\n".join(filter(None, [message.get("content"), *map(_written, calls_in(message))])),
        }
        for message in messages
    ]


def _with_listing(
    messages: list[TemplateMessage], tools: Tools, template: ChatTemplate
) -> list[TemplateMessage]:
    if not tools:
        return messages
    listing = "\n".join([_HOW_TO_CALL, *(json_text(each["function"]) for each in tools)])
    first, *rest = messages
    if first["role"] == "system":
        return [{**first, "content": f"{first['content']}\n\n{listing}"}, *rest]
    if template.takes_a_system_message:
        return [{"role": "system", "content": listing}, *messages]
    return [{**first, "content": f"{listing}\n\n{first['content']}"}, *rest]
