"""What a model answered, in no protocol's spelling."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, Literal, NamedTuple, TypeAlias

from promptls.language.guidance import Guidance
from promptls.language.requests import ToolCall

Status: TypeAlias = Literal["ok", "truncated", "empty", "refused", "malformed", "error"]
_LONGEST_DETAIL = 300
NO_SETTINGS: Mapping[str, Any] = MappingProxyType({})


class Reply(NamedTuple):
    """An `error` is no reply from the model, so a later run asks again."""

    status: Status
    text: str = ""
    detail: str = ""
    tool_calls: Sequence[ToolCall] = ()
    usage: Mapping[str, Any] | None = None  # the tokens, as the server counts them
    latency: float | None = None  # in seconds
    served_model: str = ""  # as the server names it
    left_out: Sequence[str] = ()  # the settings that the server refused
    renamed: Mapping[str, str] = NO_SETTINGS  # the settings that it got under another name
    extra_body: Mapping[str, Any] = NO_SETTINGS  # the user's fields. Only a known setting keeps its value
    sent_model: str = ""  # the name that was sent, if the user settings give the model another
    ignored_guidance: bool = False  # whether the server did not hold it to the request's guidance

    def unwrapped(self, guidance: Guidance | None) -> "Reply":
        """With the value alone as its text, if it was asked for inside an object."""
        return self._replace(text=guidance.unwrapped(self.text)) if guidance and self.status == "ok" else self


def finished_reply(text: str, is_truncated: bool, tool_calls: Sequence[ToolCall] = ()) -> Reply:
    """Of a model that did not refuse."""
    status: Status = "truncated" if is_truncated else "ok" if text.strip() or tool_calls else "empty"
    return Reply(status, text, tool_calls=tool_calls)


def brief(detail: str) -> str:
    """On one short line."""
    line = " ".join(detail.split())
    return line if len(line) <= _LONGEST_DETAIL else line[:_LONGEST_DETAIL] + "…"
