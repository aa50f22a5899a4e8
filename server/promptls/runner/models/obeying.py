"""Whether a server held a reply to the guidance. Some take the setting, and pass over it in silence."""

import json

from promptls.language.config.sampling import TOOL_CHOICE
from promptls.language.protocols.openai import encoded_settings
from promptls.language.reply import Reply
from promptls.language.requests import Request
from promptls.language.types.fitting import misfit_of
from promptls.language.types.schema import type_from_schema
from promptls.language.types.shapes import Json
from promptls.replies.reasoning import without_reasoning


def as_stored(reply: Reply, request: Request) -> Reply:
    """Marked, and then unwrapped: after that a bare `7` looks like a guided one."""
    return reply._replace(ignored_guidance=breaks_guidance(reply, request)).unwrapped(request.guidance)


def breaks_guidance(reply: Reply, request: Request) -> bool:
    """Only a reply that the model finished can tell."""
    guidance = request.guidance
    if guidance is None or reply.status != "ok":
        return False
    if guidance.expect.is_call:
        return _breaks_tool_choice(reply, encoded_settings(request)[TOOL_CHOICE])
    for text in reply.text, without_reasoning(reply.text):
        try:
            value = json.loads(text)
        except (ValueError, RecursionError):
            continue
        return guidance.schema is not None and _misfits(value, guidance.schema)
    return True


def _misfits(value: object, schema: Json) -> bool:
    try:
        return misfit_of(value, type_from_schema(schema)) is not None
    except (ValueError, RecursionError):  # what cannot be told must not lose the reply
        return False


def _breaks_tool_choice(reply: Reply, choice: object) -> bool:
    called = {call.name for call in reply.tool_calls}
    match choice:
        case "required" | {"allowed_tools": {"mode": "required"}}:
            return not called
        case {"function": {"name": name}}:
            return called != {name}
        case "none":
            return bool(called)
    return False
