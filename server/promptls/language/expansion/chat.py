"""Cuts a variant into messages. The cuts come from the tree, not the text, so no value can make one."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from promptls.language.messages import Image, MadeCall, Message, Part
from promptls.language.requests import ToolCall
from promptls.syntax.text import trim


class NewMessage(NamedTuple):
    role: str
    text: str = ""  # its marker, as it is written


class WrittenCall(NamedTuple):
    """A call to a declared function. It is text unless the assistant makes it."""

    text: str
    call: ToolCall


# Text, an image, a call, the start of a message, or the messages of a history.
Segment: TypeAlias = str | Image | WrittenCall | NewMessage | list[Message]


def messages_of(segments: Iterable[Segment]) -> list[Message]:
    """With no marker, history or image, that is one user message, even if it is empty."""
    chat = Chat()
    role, text, is_cut = "user", "", False
    earlier_parts: tuple[Part, ...] = ()  # of the open message, up to its last image
    calls: tuple[ToolCall, ...] = ()
    for segment in segments:
        if isinstance(segment, str):
            text += segment
        elif isinstance(segment, (NewMessage, list)):
            if text or earlier_parts or calls or role == "tool":
                chat.add(role, _with_text(earlier_parts, text) if earlier_parts else text.strip(), calls)
            text, earlier_parts, calls, is_cut = "", (), (), True
            if isinstance(segment, NewMessage):
                role = segment.role
            else:
                chat.splice(segment)
        elif isinstance(segment, Image):
            earlier_parts, text = (*_with_text(earlier_parts, text), segment), ""
        elif role == "assistant":
            calls += (segment.call,)
        else:
            text += segment.text
    if not is_cut and not earlier_parts:
        return [Message(role, trim(text))]
    chat.add(role, _with_text(earlier_parts, text) if earlier_parts else text.strip(), calls)
    return chat.messages


class Chat:
    """Links each `tool` message to the call that it answers."""

    def __init__(self, messages: Iterable[Message] = ()) -> None:
        self.messages = list(messages)
        self._unanswered: list[str] = []

    def add(self, role: str, content: str | tuple[Part, ...], calls: Sequence[ToolCall]) -> None:
        """An empty message is dropped, unless it is a tool's result."""
        if calls:
            ids = self._unanswered = self._new_ids(len(calls))
            made = (MadeCall(call_id, *call) for call_id, call in zip(ids, calls, strict=True))
            self.messages.append(Message(role, content, tuple(made)))
        elif role == "tool" and self._unanswered:
            self.messages.append(Message(role, content, answers=self._unanswered.pop(0)))
        elif content:
            self.messages.append(Message(role, content))
            self._unanswered = []

    def splice(self, history: list[Message]) -> None:
        """A history links its own calls."""
        self.messages += history
        self._unanswered = []

    def _new_ids(self, count: int) -> list[str]:
        """Nine letters and digits, which is all that Mistral takes."""
        earlier = sum(len(message.calls) for message in self.messages)
        return [f"call{number:05}" for number in range(earlier + 1, earlier + count + 1)]


def _with_text(parts: tuple[Part, ...], text: str) -> tuple[Part, ...]:
    return (*parts, trimmed) if (trimmed := text.strip()) else parts
