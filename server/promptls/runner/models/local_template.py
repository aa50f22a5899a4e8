"""What a chat template can do. None declares it, so each question is put to it as a short chat."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from promptls.language.config.settings import Settings
from promptls.language.types.tools import tool_from
from promptls.replies.call_markup import CALL_TOKENS
from promptls.replies.calls import CallReader
from promptls.replies.reasoning import closer_at_end, opens_reasoning, without_reasoning

TemplateMessage = Mapping[str, Any]  # as OpenAI spells it, but for what a template takes in another form
Tools = Sequence[Mapping[str, Any]]
_PROBE, _QUESTION = "promptls_probe", "promptls_question"
_USER = {"role": "user", "content": _QUESTION}
_ARGUMENTS = {"text": "two words", "code": "12", "count": 12, "flag": True, "names": ["a", "b"]}
_SCHEMA = {
    "type": "object",
    "properties": {
        "text": {"type": "string", "description": "Text"},
        "code": {"type": "string", "description": "Digits"},
        "count": {"type": "integer", "description": "A number"},
        "flag": {"type": "boolean", "description": "A bool"},
        "names": {"type": "array", "items": {"type": "string"}, "description": "A list"},
    },
    "required": list(_ARGUMENTS),
}
_TOOL = {"type": "function", "function": {"name": _PROBE, "description": "A tool", "parameters": _SCHEMA}}
# Mistral's templates want an id of nine characters.
_CALL = {"id": "probe0001", "type": "function", "function": {"name": _PROBE, "arguments": _ARGUMENTS}}


class TemplateRefusal(Exception):
    """The template failed on these messages or tools."""


class ChatTemplate:
    """A tokenizer's. If it has none, the contents of the messages are joined."""

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer

    def prompt(self, messages: Sequence[TemplateMessage], tools: Tools = ()) -> str:
        """Up to where the model goes on. Raises TemplateRefusal."""
        return self._rendered(messages, tools, is_prompt=True)

    def prompt_for_answer(self, messages: Sequence[TemplateMessage]) -> str:
        """Up to where the answer itself starts: not in open reasoning, nor in a message's header."""
        prompt = self.prompt(messages)
        if not self._tokenizer.chat_template:
            return prompt
        answered = self._tried([*messages, {"role": "assistant", "content": _PROBE}])
        lead_in = answered[len(prompt) : answered.rfind(_PROBE)] if answered.startswith(prompt) else ""
        if lead_in.strip() and _PROBE in answered and not opens_reasoning(lead_in):
            return prompt + lead_in
        return prompt + closer_at_end(prompt)

    def reply_text(self, written: str) -> str:
        """Without special tokens, but for those that set reasoning or a call apart."""
        visible = without_reasoning(written)
        return self._special_tokens.sub(
            lambda token: "" if visible.startswith(token[0], token.start()) else token[0], written
        )

    @cached_property
    def takes_a_system_message(self) -> bool:
        """Some refuse one, and some leave it out in silence."""
        return _PROBE in self._tried([{"role": "system", "content": _PROBE}, _USER])

    @cached_property
    def takes_tools(self) -> bool:
        """Whether it shows both the tools and a past call. Many leave them out in silence."""
        return _PROBE in self._tried([_USER], [_TOOL]) and _PROBE in self._written_call

    @cached_property
    def needs_descriptions(self) -> bool:
        """Whether it fails on a tool that has none."""
        return not self._tried([_USER], [{**_TOOL, "function": {"name": _PROBE, "parameters": _SCHEMA}}])

    @cached_property
    def writes_readable_calls(self) -> bool:
        """Whether a model that writes a call just as its template does would be understood."""
        settings = Settings(declared={_PROBE: tool_from(_PROBE, {"parameters": _SCHEMA})})
        calls = CallReader(settings).in_reply(self.reply_text(self._written_call))
        return [call.as_json() for call in calls] == [_CALL["function"]]

    @cached_property
    def _written_call(self) -> str:
        header = self._tried([_USER], [_TOOL], is_prompt=True).rpartition(_QUESTION)[2]
        chat = self._tried([_USER, {"role": "assistant", "content": "", "tool_calls": [_CALL]}], [_TOOL])
        return chat.rpartition(_QUESTION)[2].removeprefix(header)

    @cached_property
    def _special_tokens(self) -> re.Pattern[str]:
        added = (each.content for each in self._tokenizer.added_tokens_decoder.values() if each.special)
        spellings = {*added, *self._tokenizer.all_special_tokens} - CALL_TOKENS
        return re.compile("|".join(map(re.escape, sorted(spellings, key=len, reverse=True))))

    def _tried(self, messages: Sequence[TemplateMessage], tools: Tools = (), is_prompt: bool = False) -> str:
        """Empty if it is refused."""
        try:
            return self._rendered(messages, tools, is_prompt)
        except TemplateRefusal:
            return ""

    def _rendered(self, messages: Sequence[TemplateMessage], tools: Tools, is_prompt: bool) -> str:
        if not self._tokenizer.chat_template:
            return "\n\n".join(each["content"] for each in messages)
        try:
            text: str = self._tokenizer.apply_chat_template(
                list(messages), tools=list(tools) or None, add_generation_prompt=is_prompt, tokenize=False
            )
        except Exception as error:  # a template is a program, and raises what its expressions do
            raise TemplateRefusal(str(error)) from error
        return text
