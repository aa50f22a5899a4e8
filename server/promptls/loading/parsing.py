"""Reads a reply for an application."""

from typing import Any

from promptls.language.config.settings import Settings
from promptls.language.guidance import can_guide, guidance_for
from promptls.language.protocols import anthropic
from promptls.language.protocols.openai import reply_in_message
from promptls.language.reply import brief, finished_reply
from promptls.replies.base import ReplyError
from promptls.replies.calls import CallReader
from promptls.replies.equality import Equality
from promptls.replies.reasoning import without_reasoning
from promptls.replies.right_calls import fault_of
from promptls.replies.verifiers import verifier_for


class ReplyParser:
    """Reads what `request()` asked for, as a run does."""

    def __init__(self, settings: Settings) -> None:
        expect = settings.expect
        self._calls = CallReader(settings) if expect and expect.is_call else None
        self._verifier = verifier_for(expect.as_argument) if expect else None
        self._guidance = guidance_for(settings) if can_guide(settings) else None

    def parse(self, reply: Any) -> Any:
        """Raises ValueError."""
        if isinstance(reply, str | None):  # a message that only calls tools has None as its content
            received = finished_reply(reply or "", is_truncated=False)
        elif anthropic.is_message(reply):
            received = anthropic.reply_in_message(reply)
        else:
            received = reply_in_message(reply)
        if received.status == "refused":
            raise ReplyError(f"the model refused: {brief(received.text or received.detail)}")
        if received.status not in ("ok", "empty"):
            raise ReplyError(received.detail or "the reply was cut off at the limit of its tokens")
        text = received.unwrapped(self._guidance).text
        if self._calls is None:
            return self._verifier(text) if self._verifier else without_reasoning(text).strip()
        calls = self._calls.in_reply(text, received.tool_calls)
        if fault := fault_of(calls, None, self._calls, Equality()):
            raise ReplyError(fault)
        return [each.as_json() for each in calls]
