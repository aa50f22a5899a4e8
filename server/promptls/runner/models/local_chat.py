"""Makes a local model's input from messages and tools, with its chat template."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from promptls.language.messages import Message
from promptls.language.protocols.openai import OpenAIMessage, calls_in, encoded_messages
from promptls.language.types.phrases import json_text
from promptls.language.types.signature import name_as_written
from promptls.syntax.sigils import Sigil

Tools = Sequence[Mapping[str, Any]]
_HOW_TO_CALL = (
    f'To call a tool, write {Sigil.EXECUTE}tool_name(parameter="value", other=1), one call on a line. '
    "The values are JSON. These are the tools:"
)
_PROBE_NAME = "promptls_probe"


def prompt_text(tokenizer: Any, messages: Sequence[Message], tools: Tools, is_guided: bool) -> str:
    """Raises jinja2's TemplateError. A guided call is written our way, so the model is shown that way."""
    # Templates know no `developer`, and many would drop such a message in silence.
    known = [
        {**each, "role": "system"} if each["role"] == "developer" else each
        for each in encoded_messages(messages)
    ]
    has_calls = bool(tools) or any(map(calls_in, known))
    is_native = has_calls and not (is_guided and tools) and _takes_tools(tokenizer)
    if has_calls:
        known = list(map(_with_parsed_arguments, known)) if is_native else _in_words(known, tools)
    if not tokenizer.chat_template:
        return "\n\n".join(each["content"] for each in known)
    text: str = tokenizer.apply_chat_template(
        known, tools=list(tools) if is_native and tools else None, add_generation_prompt=True, tokenize=False
    )
    return text


def _takes_tools(tokenizer: Any) -> bool:
    """A template that knows no tools leaves them out in silence."""
    if not tokenizer.chat_template:
        return False
    parameters = {"type": "object", "properties": {}}
    tool = {
        "type": "function",
        "function": {"name": _PROBE_NAME, "description": "", "parameters": parameters},
    }
    return _PROBE_NAME in tokenizer.apply_chat_template(
        [{"role": "user", "content": "Hi"}], tools=[tool], tokenize=False
    )


def _arguments(call: Mapping[str, Any]) -> Any:
    arguments = call["function"].get("arguments")
    with suppress(TypeError, ValueError):
        return json.loads(arguments)
    return arguments


def _with_parsed_arguments(message: OpenAIMessage) -> OpenAIMessage:
    """Templates take a call's arguments as a mapping."""
    calls = [
        {**each, "function": {**each["function"], "arguments": _arguments(each)}}
        for each in calls_in(message)
    ]
    return {**message, "content": message.get("content") or "", "tool_calls": calls} if calls else message


def _written(call: Mapping[str, Any]) -> str:
    arguments = _arguments(call)
    pairs = arguments.items() if isinstance(arguments, dict) else ()
    listed = ", ".join(f"{name_as_written(name)}={json_text(value)}" for name, value in pairs)
    return f"{Sigil.EXECUTE}{call['function'].get('name')}({listed})"


def _in_words(messages: Sequence[OpenAIMessage], tools: Tools) -> list[OpenAIMessage]:
    plain = [
        {
            "role": "user" if each["role"] == "tool" else each["role"],
            "content": "\n".join(filter(None, [each.get("content"), *map(_written, calls_in(each))])),
        }
        for each in messages
    ]
    if not tools:
        return plain
    listing = "\n".join([_HOW_TO_CALL, *(json_text(each["function"]) for each in tools)])
    if plain[0]["role"] == "system":
        return [{"role": "system", "content": f"{plain[0]['content']}\n\n{listing}"}, *plain[1:]]
    return [{"role": "system", "content": listing}, *plain]
