"""The source of one wording: its file and each use of a fragment, with their choices made."""

import posixpath
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from promptls.language.config.settings import Settings
from promptls.language.expansion.matrix import Picks, reached_groups
from promptls.language.expansion.prompt import ResolvedWording
from promptls.language.expansion.resolving import folder_of, span_of
from promptls.language.fragments import Fragment
from promptls.rewriting.inlining import Inlined
from promptls.rewriting.pieces import Piece, PieceKind, prompt_pieces
from promptls.syntax.document import Document, PromptSpan
from promptls.syntax.tree import FragmentUse, Group, Node


@dataclass(eq=False)
class ChosenSource:
    """A fragment has one for each use, since each chooses anew."""

    fragment: Fragment | None  # None for the prompt's own file
    pieces: list[Piece]
    picks: Picks
    uses: Mapping[FragmentUse, "ChosenSource"]

    @property
    def path(self) -> str | None:
        return self.fragment.shown_path if self.fragment else None

    def with_all_used(self) -> Iterator["ChosenSource"]:
        yield self
        for used in self.uses.values():
            yield from used.with_all_used()

    def inlined(self, pieces: list[Piece], user: "ChosenSource") -> Inlined:
        """Of a fragment that is to be written as these pieces."""
        assert self.fragment
        without_comments = [piece for piece in pieces if piece.value or piece.kind is not PieceKind.FIXED]
        folder = posixpath.relpath(folder_of(self.path), folder_of(user.path) or ".")
        return Inlined(without_comments, folder, self.fragment.is_partial)


def chosen_source(
    document: Document, span: PromptSpan, wording: ResolvedWording, is_followed: Callable[[str], bool]
) -> ChosenSource:
    """`is_followed` is asked with a fragment's name, and must hold for each one that has groups."""
    prompt, picks, _ = wording
    in_order = (picks[group] for group in reached_groups(prompt.groups, picks))
    return _Chooser(in_order, prompt.settings, is_followed).source(document, span, None)


class _Chooser:
    def __init__(
        self, in_order: Iterator[int], settings: Settings, is_followed: Callable[[str], bool]
    ) -> None:
        """`in_order` has the pick of each group as it is reached."""
        self._in_order, self._fragments, self._is_followed = in_order, settings.fragments, is_followed

    def source(self, document: Document, span: PromptSpan, fragment: Fragment | None) -> ChosenSource:
        picks: Picks = {}
        uses: dict[FragmentUse, ChosenSource] = {}
        pending: list[Node] = [
            document.root_at(number, block)
            for number in range(span.last, span.first - 1, -1)
            if (block := document.lines[number].block)
        ]
        while pending:
            node = pending.pop()
            if isinstance(node, Group):
                picks[node] = next(self._in_order)
                pending.append(node.children[picks[node]])
            elif isinstance(node, FragmentUse) and (used := self._followed(node)):
                uses[node] = self._fragment(used)
            else:
                pending += reversed(node.children)
        return ChosenSource(fragment, prompt_pieces(document, span, picks), picks, uses)

    def _followed(self, use: FragmentUse) -> Fragment | None:
        fragment, is_escaped = self._fragments.get(use.name), use.backslashes % 2
        return fragment if fragment and not is_escaped and self._is_followed(use.name) else None

    def _fragment(self, fragment: Fragment) -> ChosenSource:
        document, span, text = fragment.content.document, span_of(fragment), fragment.content.text
        if document and span:
            return self.source(document, span, fragment)
        return ChosenSource(fragment, [] if document else [Piece(PieceKind.PROSE, text, text)], {}, {})
