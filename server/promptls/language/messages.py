"""Chat messages, in no protocol's spelling. `language/protocols/` adds that."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

ROLES = {
    "system": "Instructions that hold for the whole conversation.",
    "developer": "The same as system, for the models that use this name.",
    "user": "What the person says.",
    "assistant": "What the model said, as in a few-shot example.",
    "tool": "A tool's result.",
}
# Each name that a marker may have, and the role that is sent. `model` is Dotprompt's.
ROLE_NAMED = {**{name: name for name in ROLES}, "model": "assistant"}


class Image(NamedTuple):
    """An image in a message. A history's `url` is as it was written, until `with_images` resolves it."""

    url: str  # `https:` or `data:`
    path: str | None = None  # as it is shown, if the image came from a file

    @property
    def is_inline(self) -> bool:
        """Whether the URL holds the image itself."""
        return self.url[:5].lower() == "data:"

    @property
    def label(self) -> str:
        """A short name, for people to read."""
        if self.path or not self.is_inline:
            return self.path or self.url
        return self.url[:40].partition(",")[0] + ",…"


Part: TypeAlias = str | Image


class MadeCall(NamedTuple):
    """A call that the assistant made earlier in the conversation."""

    id: str
    name: str
    arguments: object  # JSON text, though a history may give the value itself


class Message(NamedTuple):
    """One turn of a conversation."""

    role: str
    content: str | tuple[Part, ...]
    calls: tuple[MadeCall, ...] = ()
    answers: str | None = None  # the id of the call whose result this is
    as_given: Mapping[str, Any] | None = None  # a history's item, which may hold keys that we do not know

    @property
    def parts(self) -> tuple[Part, ...]:
        """The content, whether it is one text or has parts."""
        return (self.content,) if isinstance(self.content, str) else self.content


def images_in(messages: Sequence[Message]) -> Iterator[Image]:
    """In order, with repeats."""
    for message in messages:
        if not isinstance(message.content, str):
            yield from (part for part in message.content if isinstance(part, Image))


def with_images(messages: Sequence[Message], resolve: Callable[[str], Image]) -> list[Message]:
    """The messages with what `resolve` makes of each image's URL. It raises to refuse one."""
    resolved = []
    for message in messages:
        if not isinstance(message.content, str):
            parts = (resolve(part.url) if isinstance(part, Image) else part for part in message.content)
            message = message._replace(content=tuple(parts))
        resolved.append(message)
    return resolved


def history_text(messages: Sequence[Message]) -> str:
    """A history as a variant's text shows it, with markers."""
    lines = []
    for message in messages:
        lines.append(f'{{{{role "{message.role}"}}}}')
        for part in message.parts:
            lines.append(part if isinstance(part, str) else image_text(part))
    return "\n".join(lines)


def image_text(image: Image) -> str:
    """An image as a variant's text shows it: by its path or address, or else by a digest of its data."""
    url = image.path or image.url
    if image.is_inline and not image.path:
        from hashlib import sha256  # an application that only fills a prompt never needs it

        url = image.label + sha256(url.encode(errors="replace")).hexdigest()[:12]
    return f'{{{{media url="{url}"}}}}'


def content_with_calls(message: Message) -> str:
    """For people to read."""
    parts = (part if isinstance(part, str) else f"[image: {part.label}]" for part in message.parts)
    calls = (f"→ {call.name} {call.arguments}" for call in message.calls)
    return "\n".join(filter(None, [*parts, *calls]))


def unlinked(messages: Sequence[Message]) -> str | None:
    """What a server would refuse: a result that answers no call, or a call that is passed over."""
    awaited = 0
    for number, message in enumerate(messages, 1):
        if message.role == "tool":
            if message.answers is None:
                return f"message {number} is a tool's result, but no call before it awaits one"
            awaited -= 1
        elif awaited > 0:
            return f"message {number} comes before each call has its result in a `tool` message"
        else:
            awaited = len(message.calls)
    return None
