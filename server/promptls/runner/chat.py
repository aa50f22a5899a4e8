"""The bodies of OpenAI's chat completions, which endpoints and batch files share."""

import json
from collections.abc import Sequence
from typing import Any

from promptls.language.messages import Message
from promptls.language.protocols.openai import encoded_messages
from promptls.language.requests import ToolCall
from promptls.runner.model import Config, Reply, finished_reply

_LONGEST_DETAIL = 300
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
    model: str, messages: Sequence[Message], config: Config, *, for_openai: bool
) -> dict[str, Any]:
    # OpenAI's reasoning models reject the older name, and many other servers ignore the newer.
    names = {"max_tokens": "max_completion_tokens"} if for_openai else {}
    if "max_completion_tokens" in config:
        config = {key: value for key, value in config.items() if key != "max_tokens"}
    settings = {names.get(key, key): value for key, value in config.items()}
    return {"model": model, "messages": encoded_messages(messages), **settings}


def reply_in(body: Any) -> Reply:
    """Raises ValueError if this is no chat completion, and another try may give one."""
    if isinstance(body, dict) and body.get("error"):
        failure = failure_in(body)
        if failure.status == "refused":
            return failure
        raise ValueError(failure.detail)
    try:
        reply = _of_choice(body["choices"][0])
    except (AttributeError, LookupError, TypeError):
        raise ValueError("the response is no finished chat completion") from None
    usage = body.get("usage") if isinstance(body.get("usage"), dict) else None
    return Reply(*reply[:4], usage, served_model=str(body.get("model") or ""))


def _of_choice(choice: Any) -> Reply:
    reason = str(choice.get("finish_reason") or "")
    kind = reason.partition(":")[0].strip().lower()
    unfinished = "" if kind in _COMPLETE else f"the server ended the reply with `{brief(reason)}`"
    if kind in _PASSING_FAULTS:
        raise ValueError(unfinished)
    message = choice.get("message") or {} if kind in _FILTERED else choice["message"]
    text, refusal = _text_in(message, "text", "output_text"), message.get("refusal")
    if isinstance(message.get("content"), list):
        refusal = refusal or _text_in(message, "refusal")
    if refusal or kind in _FILTERED:
        return Reply("refused", str(refusal or text), "" if refusal else unfinished)
    if unfinished and kind not in _TRUNCATED:
        return Reply("error", text, unfinished)
    return finished_reply(text, is_truncated=kind in _TRUNCATED, tool_calls=_tool_calls_in(message))


def _text_in(message: Any, *part_types: str) -> str:
    content = message.get("content") or ""
    if isinstance(content, str):
        return content
    return "".join(
        part.get("text") or part.get("refusal", "") for part in content if part["type"] in part_types
    )


def _tool_calls_in(message: Any) -> tuple[ToolCall, ...]:
    """Some servers give the arguments as an object, and older ones a single `function_call`."""
    if not (message.get("tool_calls") or message.get("function_call")):
        return ()
    functions = [each["function"] for each in message.get("tool_calls") or ()]
    pairs = (
        (each["name"], each.get("arguments") or "")
        for each in functions or [message.get("function_call")]
        if each
    )
    return tuple(
        ToolCall(str(name), text if isinstance(text, str) else json.dumps(text)) for name, text in pairs
    )


def error_in(body: Any) -> dict[str, Any]:
    """Gemini wraps it in a list, and some servers give only a text."""
    body = body[0] if isinstance(body, list) and body else body
    error = body.get("error") or body if isinstance(body, dict) else body
    return error if isinstance(error, dict) else {"message": error} if error else {}


def failure_in(body: Any, status_code: object = None) -> Reply:
    """Some servers report a filtered prompt as an HTTP error."""
    error = error_in(body)
    reason = str(error.get("message") or error or "no reason was given")
    detail = f"HTTP {status_code}: {reason}" if status_code else reason
    is_refusal = str(error.get("code")).partition(":")[0] in _REFUSAL_CODES or _is_moderated(
        error, status_code
    )
    return Reply("refused" if is_refusal else "error", "", detail)


def _is_moderated(error: dict[str, Any], status_code: object) -> bool:
    """OpenRouter gives 403 for a flagged input, as others do for a key without rights."""
    about = f"{error.get('message')} {error.get('metadata')}".lower()
    return 403 in (status_code, error.get("code")) and any(
        each in about for each in ("moderation", "input was flagged", "flagged_input", *_REFUSAL_CODES)
    )


def brief(detail: str) -> str:
    line = " ".join(detail.split())
    return line if len(line) <= _LONGEST_DETAIL else line[:_LONGEST_DETAIL] + "…"
