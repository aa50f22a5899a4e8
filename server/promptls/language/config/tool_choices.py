"""Reads `tool_choice` as any provider spells it, so that each protocol has one form to start from."""

from collections.abc import Sequence
from typing import Any, NamedTuple

# By their names in lower case, since Gemini and Cohere write capitals.
MODE_NAMED = {"auto": "auto", "required": "required", "any": "required", "none": "none"}
ALLOWED_NAMES_KEYS = ("allowedFunctionNames", "allowed_function_names")  # Gemini's
_GEMINI_KEYS = ("functionCallingConfig", "function_calling_config")
_ONE_CALL = "disable_parallel_tool_use"  # Anthropic's


class ToolChoice(NamedTuple):
    """Whether a tool must be called, and which."""

    mode: str  # `auto`, `required` or `none`
    names: Sequence[str] = ()  # the only tools that may be called, if not all
    is_one_call: bool = False


def tool_choice_from(written: Any) -> ToolChoice | None:
    """None for a form that we do not know, and for OpenAI's `allowed_tools`. Those are sent as they are."""
    if isinstance(written, str):
        return ToolChoice(MODE_NAMED[written.lower()]) if written.lower() in MODE_NAMED else None
    if not isinstance(written, dict):
        return None
    fields = {key: value for key, value in written.items() if key != _ONE_CALL}
    choice = _of_mapping(fields)
    return choice and choice._replace(is_one_call=written.get(_ONE_CALL) is True)


def _of_mapping(fields: dict[str, Any]) -> ToolChoice | None:
    match fields:
        case {"type": "tool" | "function", "name": str(name)} if len(fields) == 2:  # Anthropic, Responses
            return ToolChoice("required", [name])
        case {"type": "function", "function": {"name": str(name), **more}} if len(fields) == 2 and not more:
            return ToolChoice("required", [name])
        case {"tool": {"name": str(name)}} if len(fields) == 1:  # Bedrock
            return ToolChoice("required", [name])
        case {"mode": str(mode), **more} if more.keys() <= set(ALLOWED_NAMES_KEYS):  # Gemini
            names: object = next(iter(more.values()), [])
            if (choice := tool_choice_from(mode)) and isinstance(names, list):
                return choice._replace(names=list(map(str, names)))
    if len(fields) != 1:
        return None
    [(key, value)] = fields.items()
    if key == "type" or key in _GEMINI_KEYS:
        return tool_choice_from(value)
    return tool_choice_from(key) if value == {} else None  # Bedrock's `{any: {}}`
