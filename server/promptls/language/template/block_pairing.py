"""Pairs the tags of blocks, in source order, and reports those that do not pair.

A mistake is an error only in a block on a declared name. Any other may be another tool's text.
"""

from promptls.language.template.scope import Frame, Scope, Standing
from promptls.syntax.limits import MAX_BLOCK_NESTING, MAX_BRANCHES
from promptls.syntax.problem import Fix, Problem, Severity, escape_at, quote, replace_with
from promptls.syntax.tag_parser import BLOCK_HELPERS
from promptls.syntax.tree import Tag

_NO_OVERLAP = "A block and a group may hold each other, but not overlap"


class OpenBlocks:
    """`tags` has the opener and the `else`s that it was given, by the depth of their block."""

    def __init__(self, scope: Scope, floor: int) -> None:
        self.scope = scope
        self.tags: dict[int, list[Tag]] = {}
        self.problems: list[Problem] = []
        self.unpaired: set[Tag] = set()
        self._floor = self._file_floor = floor  # no frame below it can be closed from here

    def open(self, tag: Tag, frame: Frame) -> Frame | None:
        """None if the tag is text that opens nothing."""
        if frame.standing is Standing.TEXT and tag.backslashes % 2:
            return None
        if len(self.scope) >= MAX_BLOCK_NESTING:
            if frame.standing is Standing.DECLARED:
                message = f"Blocks nest deeper than the limit of {MAX_BLOCK_NESTING} levels"
                self.problems.append(Problem("limit-exceeded", message, tag.start, tag.end))
            return None
        self.tags[len(self.scope)] = [tag]
        self.scope = (*self.scope, frame._replace(is_code=tag.is_code))
        return frame

    def owner_of_else(self, tag: Tag) -> Frame | None:
        """It is then the innermost."""
        if not tag.is_code:
            self._drop_code_text()
        if len(self.scope) <= self._floor:
            self._report_stray(tag, next(reversed(self.scope[self._file_floor :]), None))
            return None
        frame = self.scope[-1]
        if frame.is_text or tag.backslashes % 2:
            return frame
        if len(frame.earlier) >= MAX_BRANCHES:
            message = f"This block has more than the limit of {MAX_BRANCHES} branches"
            self.problems.append(Problem("limit-exceeded", message, tag.start, tag.end, (), _severity(frame)))
        elif frame.clause is None:
            message = f"This `#{frame.opener}` already has an `else`, which must be its last branch"
            self._report(tag, message, frame, _removal(tag))
        else:
            self.tags.setdefault(len(self.scope) - 1, []).append(tag)
            return frame
        return None

    def close(self, tag: Tag) -> Frame | None:
        """The frame that it closes, if any."""
        if not tag.is_code:
            self._drop_code_text()
        depths = [depth for depth, frame in enumerate(self.scope) if frame.opener == tag.name]
        depth = depths[-1] if depths and depths[-1] >= self._file_floor else None
        if depth is None:
            return self._close_by_other_name(tag)
        frame = self.scope[depth]
        if tag.backslashes % 2 and frame.standing is not Standing.ESCAPED:
            return frame
        if depth < self._floor:
            self._report_stray(tag, frame)
            return None
        for inner in self.scope[:depth:-1]:
            fix = _closing(inner, tag.start)
            self._report(tag, f"The `#{inner.opener}` inside this block is still open", inner, fix)
            self._drop()
        self._pop()
        return frame

    def enter_alternative(self) -> int:
        """What `leave_alternative` takes."""
        outer, self._floor = self._floor, len(self.scope)
        return outer

    def leave_alternative(self, outer_floor: int, end: int) -> None:
        while len(self.scope) > self._floor:
            opener, frame = self.tags[len(self.scope) - 1][0], self.scope[-1]
            message = f"This `#{opener.name}` is not closed in its alternative. {_NO_OVERLAP}"
            self._report(opener, message, frame, _closing(frame, end))
            self._drop()
        self._floor = outer_floor

    def finish(self) -> None:
        """At the end of the prompt."""
        while len(self.scope) > self._file_floor:
            self._drop()

    def _close_by_other_name(self, tag: Tag) -> Frame | None:
        frame = self.scope[-1] if len(self.scope) > self._floor else None
        if frame is None or frame.is_text or tag.backslashes % 2:
            if tag.name in BLOCK_HELPERS:
                self._report_stray(tag, None)
        elif not tag.is_code or frame.is_code:
            start = tag.name_start
            fix = replace_with(f"Change to `{frame.opener}`", start, start + len(tag.name), frame.opener)
            self._report(tag, f"{quote(tag.text)} cannot close a `#{frame.opener}`", frame, fix)
            self._drop()
        return None

    def _drop_code_text(self) -> None:
        """A tag that is only mentioned in code pairs with none outside."""
        while len(self.scope) > self._floor and self.scope[-1].is_text and self.scope[-1].is_code:
            self._pop()

    def _drop(self) -> None:
        self.unpaired.update(self._pop())

    def _pop(self) -> list[Tag]:
        self.scope = self.scope[:-1]
        return self.tags.pop(len(self.scope), [])

    def _report_stray(self, tag: Tag, outside_group: Frame | None) -> None:
        if outside_group:
            message = f"This is inside a group, and its `#{outside_group.opener}` is not. {_NO_OVERLAP}"
            self._report(tag, message, outside_group, _removal(tag))
        elif not (tag.is_code or tag.backslashes % 2):
            message = f"No block is open here for {quote(tag.text)}, so it stays text"
            fixes = _removal(tag), escape_at("Escape it, to keep it as text", tag.start)
            self.problems.append(Problem("bad-block", message, tag.start, tag.end, fixes, "warning"))

    def _report(self, tag: Tag, message: str, frame: Frame, fix: Fix) -> None:
        if not frame.is_text:
            self.problems.append(Problem("bad-block", message, tag.start, tag.end, (fix,), _severity(frame)))


def unclosed_problem(opener: Tag, frame: Frame, places: list[tuple[str, int, str]]) -> Problem | None:
    """For a block that is open at the end of its prompt.

    Each place for its end has the words that name it, its offset, and what goes before the tag there.
    """
    if frame.is_text:
        return None
    message = f"This `#{opener.name}` has no `{{{{/{opener.name}}}}}`"
    fixes = tuple(dict.fromkeys(_closing(frame, end, title, before) for title, end, before in places))
    return Problem("bad-block", message, opener.start, opener.end, fixes, _severity(frame))


def _closing(frame: Frame, offset: int, where: str = "", before: str = "") -> Fix:
    closer = f"{{{{/{frame.opener}}}}}"
    return replace_with(f"Close it with `{closer}`{where}", offset, offset, before + closer)


def _severity(frame: Frame) -> Severity:
    return "error" if frame.standing is Standing.DECLARED else "warning"


def _removal(tag: Tag) -> Fix:
    return replace_with("Remove the tag", tag.start, tag.end, "")
