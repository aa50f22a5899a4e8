"""OpenAI's chat completions. Batch files are spelled this way too."""

import json
from collections.abc import Mapping
from typing import Any

from promptls.language.config.sampling import TOOL_CHOICE
from promptls.language.protocols.botched import blamed
from promptls.language.protocols.openai_messages import copied, encoded_messages
from promptls.language.protocols.openai_schemas import why_not_strict
from promptls.language.reply import Reply, brief, finished_reply
from promptls.language.requests import Config, Request, Tool, ToolCall
from promptls.language.types.sent_schemas import enforceable_schema, mended_schema

# OpenAI's reasoning models reject the older name, and many other servers ignore the newer.
NEWER_NAMES = {"max_tokens": "max_completion_tokens"}
# Finish reasons, in lower case and up to any colon. One that is not listed may mean half a reply.
_COMPLETE = (
    *("", "stop", "stop_sequence", "eos", "eos_token", "end", "end_turn", "complete", "completed"),
    *("tool_calls", "tool_call", "tool_use", "function_call"),
)
_TRUNCATED = ("length", "model_length", "max_tokens", "max_output_tokens", "model_context_window_exceeded")
_FILTERED = (
    *("content_filter", "content_filtered", "guardrail_intervened", "refusal", "sensitive"),
    *("safety", "recitation", "prohibited_content", "blocklist", "spii"),
)
_PASSING_FAULTS = ("error", "abort", "aborted", "insufficient_system_resource")
_REFUSAL_CODES = ("content_filter", "content_policy_violation", "invalid_prompt")


def request_body(
    request: Request, model: str | None, renamed: Mapping[str, str] | None = None
) -> dict[str, Any]:
    """What is posted. `renamed` has the names under which this server takes some settings."""
    settings = encoded_settings(request)
    for older, newer in NEWER_NAMES.items():
        if newer in settings:
            settings.pop(older, None)
    if renamed:
        settings = {renamed.get(name, name): value for name, value in settings.items()}
    named = {"model": model} if model else {}
    return {**named, "messages": encoded_messages(request.messages), **settings}


def renamable(config: Config) -> dict[str, str]:
    """The settings that would be sent under an older name, each with its newer one."""
    return {older: newer for older, newer in NEWER_NAMES.items() if older in config and newer not in config}


def encoded_settings(request: Request) -> dict[str, Any]:
    """The fields beside the model and the messages. They share nothing with the request."""
    settings = dict(request.config)
    if request.chosen_tool:
        settings[TOOL_CHOICE] = {"type": "function", "function": {"name": request.chosen_tool}}
    if request.tools is not None:
        settings["tools"] = list(map(encoded_tool, request.tools))
    if guidance := request.guidance:
        if guidance.expect.is_call:
            settings.setdefault(TOOL_CHOICE, "required")
        elif guidance.schema is not None:
            settings["response_format"] = response_format(guidance.schema)
    return {name: copied(value) for name, value in settings.items()}


def encoded_tool(tool: Tool) -> dict[str, Any]:
    """As an item of `tools`."""
    function: dict[str, Any] = {"name": tool.name}
    function |= {"description": tool.description} if tool.description else {}
    function |= {"parameters": tool.parameters}
    function |= {"strict": True} if tool.is_strict else {}
    return {"type": "function", "function": function}


def reply_in(body: Any) -> Reply:
    """Raises ValueError if this is no chat completion, and another try may give one."""
    if isinstance(body, dict) and body.get("error"):
        failure = failure_in(body)
        if failure.status != "error":
            return failure
        raise ValueError(failure.detail)
    try:
        reply = _of_choice(body["choices"][0])
    except (AttributeError, LookupError, TypeError):
        raise ValueError("the response is no finished chat completion") from None
    usage = body.get("usage") if isinstance(body.get("usage"), dict) else None
    return Reply(*reply[:4], usage, served_model=str(body.get("model") or ""))


def reply_in_message(message: Any) -> Reply:
    """Of a finished message, which is a mapping or an object of the `openai` client."""
    text, refusal = _text_in(message, "text", "output_text"), _field(message, "refusal")
    if isinstance(_field(message, "content"), list):
        refusal = refusal or _text_in(message, "refusal")
    if refusal:
        return Reply("refused", str(refusal))
    return finished_reply(text, is_truncated=False, tool_calls=_tool_calls_in(message))


def error_in(body: Any) -> dict[str, Any]:
    """Gemini wraps it in a list, and some servers give only a text."""
    body = body[0] if isinstance(body, list) and body else body
    error = body.get("error") or body if isinstance(body, dict) else body
    return error if isinstance(error, dict) else {"message": error} if error else {}


def failure_in(body: Any, status_code: object = None) -> Reply:
    """Some servers report a filtered prompt, or what the model botched, as an HTTP error."""
    error = error_in(body)
    reason = str(error.get("message") or error or "no reason was given")
    detail = f"HTTP {status_code}: {reason}" if status_code else reason
    is_refusal = str(error.get("code")).partition(":")[0] in _REFUSAL_CODES or _is_moderated(
        error, status_code
    )
    generated = error.get("failed_generation")  # Groq's
    failure = Reply(
        "refused" if is_refusal else "error", generated if isinstance(generated, str) else "", detail
    )
    return blamed(failure, f"{error.get('code')} {error.get('metadata')}")


def response_format(schema: Mapping[str, Any]) -> dict[str, Any]:
    """Asks for an object of this schema, strictly if OpenAI can enforce it."""
    enforceable = enforceable_schema(schema)
    is_strict = why_not_strict(enforceable) is None
    sent = enforceable if is_strict else mended_schema(schema)
    return {"type": "json_schema", "json_schema": {"name": "reply", "schema": sent, "strict": is_strict}}


def _of_choice(choice: Any) -> Reply:
    reason = str(choice.get("finish_reason") or "")
    kind = reason.partition(":")[0].strip().lower()
    unfinished = "" if kind in _COMPLETE else f"the server ended the reply with `{brief(reason)}`"
    # A gateway has a reason of its own, and gives the provider's beside it.
    reasons = " ".join(filter(None, [reason, str(choice.get("native_finish_reason") or "")]))
    botched = blamed(Reply("error", detail=f"the server ended the reply with `{brief(reasons)}`"))
    if botched.status != "error":
        return botched._replace(text=_text_in(choice.get("message") or {}, "text", "output_text"))
    if kind in _PASSING_FAULTS:
        raise ValueError(unfinished)
    reply = reply_in_message(choice.get("message") or {} if kind in _FILTERED else choice["message"])
    if reply.status == "refused":
        return reply
    if kind in _FILTERED:
        return Reply("refused", reply.text, unfinished)
    if kind in _TRUNCATED:
        return reply._replace(status="truncated")
    return Reply("error", reply.text, unfinished) if unfinished else reply


def _field(holder: Any, name: str) -> Any:
    """None if it is left out. Raises AttributeError for what is no message at all, such as null."""
    if isinstance(holder, Mapping):
        return holder.get(name)
    return getattr(holder, name) if name == "content" else getattr(holder, name, None)


def _text_in(message: Any, *part_types: str) -> str:
    content = _field(message, "content") or ""
    if isinstance(content, str):
        return content
    return "".join(
        part.get("text") or part.get("refusal", "") for part in content if part["type"] in part_types
    )


def _tool_calls_in(message: Any) -> tuple[ToolCall, ...]:
    """Some servers give the arguments as an object, and older ones a single `function_call`."""
    functions = [_required(call, "function") for call in _field(message, "tool_calls") or ()]
    calls = []
    for function in filter(None, functions or [_field(message, "function_call")]):
        arguments = _field(function, "arguments") or ""
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        calls.append(ToolCall(str(_required(function, "name")), text))
    return tuple(calls)


def _required(holder: Any, name: str) -> Any:
    return holder[name] if isinstance(holder, Mapping) else getattr(holder, name)


def _is_moderated(error: dict[str, Any], status_code: object) -> bool:
    """OpenRouter gives 403 for a flagged input, as others do for a key without rights."""
    about = f"{error.get('message')} {error.get('metadata')}".lower()
    return 403 in (status_code, error.get("code")) and any(
        sign in about for sign in ("moderation", "input was flagged", "flagged_input", *_REFUSAL_CODES)
    )
