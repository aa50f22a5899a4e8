"""The whitespace that Handlebars removes: that beside a `~`, and each line that holds only a tag."""

import re
from collections.abc import Sequence

from promptls.syntax.tree import Tag

_REST_OF_LINE = re.compile(r"[ \t]*\n?")


class Spacing:
    """`texts` alternate with the tags: the one at a tag's place is before it, and the next one after it."""

    def __init__(self, texts: list[str]) -> None:
        self.texts = texts
        self._written = list(texts)  # a line end that one tag has taken still shows the next to be alone

    def apply_tildes(self, place: int, tag: str) -> None:
        if "~" in tag:
            self._apply_tilde_before(place, tag)
            self._apply_tilde_after(place, tag)

    def remove_line_if_alone(self, place: int) -> str:
        """The indent that went with it."""
        if not (self._starts_line(place) and self._ends_line(place)):
            return ""
        self._remove_line_end(place)
        return self._remove_indent(place)

    def apply_to_block(self, tags: Sequence[tuple[int, Tag]]) -> None:
        """For its opener, its `else`s and its end, each with its place.

        Handlebars reads `else if` as a block inside the `else`, which moves what the last tag takes. We do
        the same, so that a file gives the same text in both.
        """
        *branches, (last, closer) = tags
        for place, tag in branches:
            self.apply_tildes(place, tag.text)
            self.remove_line_if_alone(place)
        branch_ends = [place for place, _ in tags[1:]]
        chained = [tag for _, tag in branches[1:] if tag.name]
        for number, ending in enumerate([closer, *([closer] if chained else []), *chained[1:]], 1):
            self._apply_tilde_before(branch_ends[min(number, len(branch_ends) - 1)], ending.text)
        self._apply_tilde_after(last, closer.text)
        if not chained:
            self.remove_line_if_alone(last)
        elif self._starts_line(branch_ends[1]) and self._ends_line(last):
            self._remove_line_end(last)

    def _apply_tilde_before(self, place: int, tag: str) -> None:
        if tag.startswith("{{~"):
            self.texts[place] = self.texts[place].rstrip()

    def _apply_tilde_after(self, place: int, tag: str) -> None:
        if tag.endswith("~}}"):
            self.texts[place + 1] = self.texts[place + 1].lstrip()

    def _starts_line(self, place: int) -> bool:
        _, line_end, before = self._written[place].rpartition("\n")
        return not before.strip() and (bool(line_end) or place == 0)

    def _ends_line(self, place: int) -> bool:
        after, line_end, _ = self._written[place + 1].partition("\n")
        return not after.strip() and (bool(line_end) or place + 2 == len(self.texts))

    def _remove_indent(self, place: int) -> str:
        text = self.texts[place]
        self.texts[place] = text.rstrip(" \t")
        return text[len(self.texts[place]) :]

    def _remove_line_end(self, place: int) -> None:
        self.texts[place + 1] = _REST_OF_LINE.sub("", self.texts[place + 1], count=1)
