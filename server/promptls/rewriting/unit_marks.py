"""Marks each character of a wording's files with what it allows a unit to do."""

import re
from collections.abc import Iterable
from enum import IntEnum

from promptls.language.expansion.prompt import ResolvedPrompt
from promptls.language.messages import ROLE_NAMED
from promptls.rewriting.deleting import Stretch
from promptls.syntax.sigils import Sigil
from promptls.syntax.tree import (
    Alternative,
    BlockClose,
    BlockElse,
    BlockOpen,
    Call,
    Group,
    Helper,
    History,
    Included,
    Node,
    Note,
    RoleMarker,
    Tag,
    Text,
    Variable,
)
from promptls.syntax.walking import walk

_TAG = re.compile(r"\{\{[^{}]*\}\}")


class Mark(IntEnum):
    """Where the uses of a fragment differ, the highest holds."""

    TEXT = 0
    JOINED = 1  # no cut may come just before it
    HELD = 2  # the unit around it stays
    BORDER = 3  # it stays, and the text on each side of it may be a unit


class Marker:
    """For one file. `marks` has one for each character of `text`, which starts at the file's first line."""

    def __init__(self, prompt: ResolvedPrompt, path: str | None, text: str, line_starts: list[int]) -> None:
        self._prompt, self._text = prompt, text
        self._own_names = {axis.name for axis in prompt.wording_axes} - set(prompt.settings.inputs)
        self.marks = bytearray(len(text))
        self.phrases: set[int] = set()  # where a fragment is used as some words of a sentence
        self._starts_its_line: list[bool] = []  # for each open block
        for part in prompt.parts:
            if part.path == path:
                self._mark_all([part.root], line_starts[part.line])

    def mark(self, stretch: Stretch, mark: Mark) -> None:
        start, end = stretch
        at_least = bytes(max(each, mark) for each in Mark).ljust(256)
        self.marks[start:end] = self.marks[start:end].translate(at_least)

    def line_around(self, start: int, end: int) -> Stretch:
        line_end = self._text.find("\n", end)
        return self._text.rfind("\n", 0, start) + 1, len(self._text) if line_end < 0 else line_end

    def _mark_all(self, nodes: Iterable[Node], base: int) -> None:
        for node in nodes:
            start, end = base + node.start, base + node.end
            if isinstance(node, Included):
                self._mark_use(node, start, end)
            elif _is_border(node):
                self.mark((start, end), Mark.BORDER)
                self._follow_block(node, start, end)
            elif self._is_opened(node, start, end):
                for first, last in node.delimiters if isinstance(node, Group) else ():
                    self.mark((base + first, base + last), Mark.BORDER)
                self._mark_all(node.children, base)
            elif self._holds_what_stays(node):
                self.mark((start, end), Mark.HELD)
            elif not isinstance(node, Text) or node.is_code or node.value != self._text[start:end]:
                self.mark((start + 1, end), Mark.JOINED)

    def _is_opened(self, node: Node, start: int, end: int) -> bool:
        """Whether units are looked for inside it."""
        if isinstance(node, Tag | Call) or not node.children:
            return False
        if isinstance(node, Alternative) or (isinstance(node, Group) and "\n" in self._text[start:end]):
            return True
        is_alone = self._is_alone(start, end)
        return any(
            _is_border(inner) or (isinstance(inner, Included) and (is_alone or not _is_phrase(inner)))
            for inner in walk(node.children)
        )

    def _is_alone(self, start: int, end: int) -> bool:
        """On its line, but for role markers and block tags."""
        line_start, line_end = self.line_around(start, end)
        beside = self._text[line_start:start] + self._text[end:line_end]
        return not any(map(str.isalnum, _TAG.sub("", beside)))

    def _mark_use(self, use: Included, start: int, end: int) -> None:
        holds = self._holds_what_stays(use)
        if _is_phrase(use) and not holds and not self._is_alone(start, end):
            self.mark((start + 1, end), Mark.JOINED)
            self.phrases.add(start)
            return
        self.mark((start, end), Mark.BORDER)
        if use.is_partial:  # left alone on its line, it would be spaced in another way
            self.mark(self.line_around(start, end), Mark.HELD)
        elif holds:
            self._hold_neighbours(start, end)

    def _hold_neighbours(self, start: int, end: int) -> None:
        line_start, line_end = self.line_around(start, end)
        before, after = self._text[line_start:start].rstrip(), self._text[end:line_end].lstrip()
        self.mark((line_start + max(len(before) - 1, 0), min(line_end - len(after) + 1, line_end)), Mark.HELD)

    def _follow_block(self, tag: Node, start: int, end: int) -> None:
        """Left alone, a tag takes its line end. If its block starts in mid-line, two lines would join."""
        line_start, line_end = self.line_around(start, end)
        if isinstance(tag, BlockOpen):
            self._starts_its_line.append(not self._text[line_start:start].strip())
        elif isinstance(tag, BlockElse | BlockClose) and self._starts_its_line:
            is_only_tag = self._text.count("{{", line_start, line_end) == 1
            if is_only_tag and not self._starts_its_line[-1]:
                self.mark((line_start, line_end), Mark.HELD)
            if isinstance(tag, BlockClose):
                self._starts_its_line.pop()

    def _holds_what_stays(self, root: Node) -> bool:
        nodes = [root, *walk(root.use.children)] if isinstance(root, Included) else [root]
        return any(map(self._stays, walk(nodes)))

    def _stays(self, node: Node) -> bool:
        settings = self._prompt.settings
        if isinstance(node, Variable):
            is_history = isinstance(node, History) or settings.is_spliced_history(node)
            return is_history or node.name not in self._own_names
        if isinstance(node, Call):  # a tool's result would be left with no call to answer
            return node.sigil is Sigil.EXECUTE and node.name in settings.declared and self._prompt.has_markers
        return isinstance(node, Helper) and node.name == "media"


def _is_border(node: Node) -> bool:
    if isinstance(node, RoleMarker):
        return node.name in ROLE_NAMED
    if isinstance(node, Text):  # a comment's line inside a group
        return not node.value and node.start < node.end
    is_section = isinstance(node, Helper) and node.name == "section"
    return is_section or isinstance(node, BlockOpen | BlockElse | BlockClose | Note)


def _is_phrase(use: Included) -> bool:
    """Whether the fragment is one line of text."""
    nodes = list(walk(use.children))
    text = "".join(node.value if isinstance(node, Text) else "x" for node in nodes if not node.children)
    return "\n" not in text.strip() and not any(map(_is_border, nodes))
