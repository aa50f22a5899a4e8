"""What a filled template is made of, and the ways to read that: as text, as a reply, or as messages."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias, assert_never

from promptls.language.expansion.chat import NewMessage, Segment, WrittenCall
from promptls.language.expansion.evaluation import Evaluator
from promptls.language.messages import Image, Message, history_text, image_text
from promptls.language.requests import ToolCall
from promptls.syntax.sigils import Sigil
from promptls.syntax.tree import Call


class FilledCall(NamedTuple):
    """A call with the values of its variables. It runs only when it is read, which raises CallFailed."""

    call: Call
    evaluator: Evaluator
    is_in_list: bool = False

    @property
    def is_for_a_tool(self) -> bool:
        """Whether it asks for a declared function to be run."""
        return self.call.sigil is Sigil.EXECUTE and self.call.name in self.evaluator.settings.declared


Piece: TypeAlias = str | FilledCall | NewMessage | Image | list[Message]


def prompt_text(pieces: Iterable[Piece]) -> str:
    """With its markers."""
    return "".join([piece if type(piece) is str else text_of(piece) for piece in pieces])


def reply_text(pieces: Iterable[Piece]) -> str:
    """As `prompt_text`, but `##` calls are run, and `@@` and `&&` calls lose their sigils."""
    return "".join(
        [
            piece.evaluator.in_reply(piece.call) if isinstance(piece, FilledCall) else text_of(piece)
            for piece in pieces
        ]
    )


def text_of(piece: Piece) -> str:
    match piece:
        case str():
            return piece
        case FilledCall():
            return piece.evaluator.in_prompt(piece.call)
        case NewMessage():
            return piece.text
        case Image():
            return image_text(piece)
        case list():
            return history_text(piece)
        case _:
            assert_never(piece)


def segments_of(pieces: Iterable[Piece]) -> Iterator[Segment]:
    """For `messages_of`."""
    for piece in pieces:
        if not isinstance(piece, FilledCall):
            yield piece
        elif piece.is_for_a_tool:
            call, evaluator, _ = piece
            yield WrittenCall(
                text_of(piece), ToolCall.of(call.name, evaluator.arguments(call), evaluator.settings)
            )
        else:
            yield text_of(piece)
