"""Variants as the rows of a fine-tuning file in OpenAI's chat format."""

from typing import Any

from promptls.language.expansion.chat import Chat
from promptls.language.expansion.variants import Variant, typed_messages
from promptls.language.messages import Message, unlinked
from promptls.language.protocols.openai import request_body
from promptls.language.requests import Request, ToolCall, declared_tools
from promptls.replies.calls import CallReader
from promptls.runner.planning.prompt_file import PromptFile


class TrainingRows:
    """`flaws` gathers why rows would be refused: for each reason, the first variant and how many."""

    def __init__(self, file: PromptFile) -> None:
        self._file, self._reader = file, CallReader(file.settings)
        # Whatever `expect` is, since the messages may call them.
        self._tools = declared_tools(file.settings) or None
        self.flaws: dict[str, tuple[Variant, int]] = {}

    def row(self, variant: Variant) -> dict[str, Any]:
        """Raises RunError."""
        messages = typed_messages(variant)
        if messages and messages[-1].role != "assistant":
            messages = self._with_answer(variant, messages)
        has_reply = any(each.role == "assistant" for each in messages)
        if flaw := unlinked(messages) or (None if has_reply else "it has no assistant message to learn from"):
            first, count = self.flaws.get(flaw, (variant, 0))
            self.flaws[flaw] = first, count + 1
        return request_body(Request(messages, {}, self._tools), model=None)

    def _with_answer(self, variant: Variant, messages: list[Message]) -> list[Message]:
        """The right reply is the last message. A call with a placeholder is no example."""
        settings, chat = self._file.settings, Chat(messages)
        if not (settings.expect and settings.expect.is_call):
            chat.add("assistant", (self._file.answer(variant) or "").strip(), ())
            return chat.messages
        right = self._file.right_calls(variant, self._reader) or ()
        try:
            chat.add("assistant", "", [ToolCall.of(each.name, each.arguments, settings) for each in right])
        except TypeError:  # JSON has no spelling for a placeholder's type
            return messages
        return chat.messages
