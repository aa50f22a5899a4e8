"""What the checks found on each line of a file, kept beside the lines as they are edited."""

from collections import Counter
from collections.abc import Iterator

from promptls.analysis.across_lines import problems_across_lines
from promptls.analysis.blocks import NO_FACTS, Facts, check_block
from promptls.analysis.placed import PlacedProblem
from promptls.language.config.settings import Settings
from promptls.language.expansion.effort import Budget
from promptls.language.template.scope import Scope
from promptls.syntax.document import Document
from promptls.syntax.scanner import LineKind


class LineFacts:
    """A line is checked in the scope that the line above leaves. Where that changes, it is checked again.

    So an edit inside a block costs no more than one outside, however long the block is.
    """

    def __init__(self, size: int, outermost: Scope) -> None:
        """`outermost` is the scope at the start of each prompt."""
        self.outermost = outermost
        self.facts = [NO_FACTS] * size
        self._scopes = [outermost] * size  # that each was checked in
        # One byte a line, to find those lines at the speed of C.
        self.worst, self.has_fragments, self.has_tags, self.has_history, self._reads_files, self.unchecked = (
            bytearray(size) for _ in range(6)
        )
        self.variable_uses: Counter[str] = Counter()
        self._effort_spent = 0

    def check(self, numbers: range, document: Document, settings: Settings) -> None:
        """They must start with a whole block."""
        start, end = numbers.start, numbers.stop
        released = sum(each.effort for each in self.facts[start:end])
        budget, floor = Budget(self._effort_spent - released), len(self.outermost)
        scope = self.scope_before(start, document)
        facts, scopes = [], []
        recurring: dict[tuple[str, LineKind, str, Scope], Facts] = {}  # such lines as `{{/if}}`
        separator, splits_lines = LineKind.SEPARATOR, document.dialect.split_lines
        for line in document.lines[start:end]:
            if line.block is None:
                found = NO_FACTS
            elif "{{" not in line.block.text:
                found = check_block(line.block, settings, budget, scope, floor)
            elif known := recurring.get(key := (line.block.text, line.kind, line.fence, scope)):
                found = known
            else:
                found = check_block(line.block, settings, budget, scope, floor)
                if not (found.effort or found.reads_files or found.histories):
                    recurring[key] = found
            facts.append(found)
            scopes.append(scope)
            if line.kind == separator or splits_lines:
                scope = self.outermost
            elif found.scope_after is not None:
                scope = found.scope_after
        self._replace(start, end, facts, scopes)
        if end < len(self.facts) and self._scopes[end] != scope:
            self.unchecked[end] = 1

    def scope_before(self, number: int, document: Document) -> Scope:
        above = number - 1
        if (
            above < document.body_start
            or document.kinds[above] == LineKind.SEPARATOR
            or document.dialect.split_lines
        ):
            return self.outermost
        after = self.facts[above].scope_after
        return self._scopes[above] if after is None else after

    def problems_across(self, document: Document, numbers: range) -> Iterator[PlacedProblem]:
        """Those on these lines that no single line shows."""
        floor = len(self.outermost)
        return problems_across_lines(document, self.facts, self.has_tags, self.has_history, floor, numbers)

    def forget(self, start: int, end: int, count: int) -> None:
        """These lines became `count` others."""
        self._replace(start, end, [NO_FACTS] * count, [self.outermost] * count)

    def outdate_readers_of_files(self, document: Document) -> None:
        """An image or a fragment beside the file may have changed, though the settings have not."""
        number = -1
        while (number := self._reads_files.find(1, number + 1)) >= 0:
            document.unread[number] = 1

    def _replace(self, start: int, end: int, facts: list[Facts], scopes: list[Scope]) -> None:
        old = [each for each in self.facts[start:end] if each is not NO_FACTS]
        self.variable_uses.subtract([name for each in old for name in each.variables])
        self._effort_spent -= sum([each.effort for each in old])
        self.facts[start:end], self._scopes[start:end] = facts, scopes
        flags = self.worst, self.has_fragments, self.has_tags, self.has_history, self._reads_files
        for line_flags in (*flags, self.unchecked):
            line_flags[start:end] = bytes(len(facts))
        for number, found in enumerate(facts, start):
            if found is not NO_FACTS:
                self._note(number, found)

    def _note(self, number: int, facts: Facts) -> None:
        for name in facts.variables:
            self.variable_uses[name] += 1
        self._effort_spent += facts.effort
        self.worst[number] = facts.worst
        self.has_fragments[number] = bool(facts.fragments)
        self.has_tags[number] = facts.scope_after is not None
        self.has_history[number] = bool(facts.histories)
        self._reads_files[number] = facts.reads_files
