"""The analysis of one file, kept current as it is edited."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from itertools import compress, count, islice
from pathlib import Path
from typing import NamedTuple

from promptls.analysis.blocks import Worst
from promptls.analysis.calls import complaint_about_call
from promptls.analysis.changes import marks_of_what_changed, touches_front_matter
from promptls.analysis.far_closers import with_far_closer
from promptls.analysis.fragments import FragmentChecker, PlacedUse, errors_for_other_includers
from promptls.analysis.header import check_header
from promptls.analysis.headerless import with_header_advice
from promptls.analysis.line_facts import LineFacts
from promptls.analysis.placed import PlacedProblem, place
from promptls.analysis.silencing import not_silenced
from promptls.analysis.unused import unused_names
from promptls.analysis.yaml_quotes import with_yaml_quotes
from promptls.language.config.front_matter import (
    FrontMatter,
    read_front_matter,
)
from promptls.language.config.linking import Surroundings, link
from promptls.language.config.settings import Settings
from promptls.language.config.yaml_pieces import PieceReader
from promptls.language.diagnostic import PromptError
from promptls.language.expansion.matrix import axes_named, count_values
from promptls.language.expansion.prompt import ResolvedPrompt, is_of_case, names_read
from promptls.language.expansion.variants import Variants
from promptls.language.fragments import NO_FRAGMENTS
from promptls.language.template.scope import Scope
from promptls.syntax.document import Document, Placement, PromptSpan
from promptls.syntax.limits import MAX_FILE_BYTES, MAX_GROUP_LINES
from promptls.syntax.problem import Problem
from promptls.syntax.quota import MAX_FAULTY_LINES, with_more_hidden
from promptls.syntax.reuse import NOTHING_PARSED, ParsedLines
from promptls.syntax.text import Edit, Position, Range, Source, Splice
from promptls.syntax.tree import Block, count_variants

STEP_LINES = 100
TOO_LARGE = Problem(
    "limit-exceeded", f"The file is larger than the limit of {MAX_FILE_BYTES >> 20} MiB", 0, 0
)
_ALONE = Surroundings()


class Counts(NamedTuple):
    wordings: int
    cases: int

    @property
    def variants(self) -> int:
        return self.wordings * self.cases


class Analysis:
    """Invariant: once settled after any edits, everything here equals that of a fresh Analysis.

    A lazy one does not settle by itself: its owner calls `advance` until `is_settled`.
    """

    def __init__(
        self,
        text: str | Source,
        surroundings: Surroundings = _ALONE,
        *,
        lazily: bool = False,
        parsed: ParsedLines = NOTHING_PARSED,
    ) -> None:
        self.source = Source(text) if isinstance(text, str) else text
        self.surroundings, self._is_lazy = surroundings, lazily
        self._yaml_reader = PieceReader()
        self._unread_change: Splice | None = None  # the edits since one touched the front matter, as one
        self._rebuild(parsed)
        self._settle_unless_lazy()

    @property
    def defaults(self) -> Settings:
        return self.surroundings.defaults

    @property
    def is_settled(self) -> bool:
        return self.is_front_matter_read and 1 not in self.document.unread and 1 not in self._lines.unchecked

    @property
    def is_front_matter_read(self) -> bool:
        """Until it is, only `source` is current."""
        return self._unread_change is None

    @property
    def _is_too_large(self) -> bool:
        return self.source.byte_count > MAX_FILE_BYTES

    def set_surroundings(self, surroundings: Surroundings) -> None:
        """Also for when a file that this one reads has changed."""
        self._catch_up_with_front_matter()
        self.surroundings = surroundings
        if self._is_too_large:
            return
        old = self.settings
        self._read_front_matter()
        if old.dialect[:2] == self.settings.dialect[:2] and surroundings.scope == self._lines.outermost:
            self._outdate_lines(old)
        else:
            self._rebuild_body()
        self._settle_unless_lazy()

    def edit(self, edit: Edit) -> None:
        was_too_large = self._is_too_large
        change = self.source.replace(edit)
        if was_too_large or self._is_too_large:
            self._rebuild()
        elif self._unread_change:
            self._unread_change = self._unread_change.followed_by(change)
        elif touches_front_matter(change, self.source.lines, self.front_matter):
            self._unread_change = change
        else:
            self._edit_body(change)
        self._settle_unless_lazy()

    def with_body(self, body: str, parsed: ParsedLines = NOTHING_PARSED) -> "Analysis":
        """Of this file with another body. The front matter, which may hold a long table, is not read again.

        The two share what was read from it, so this one's front matter must not be edited afterwards.
        """
        self._catch_up_with_front_matter()
        twin, start = copy(self), Position(self.front_matter.body_start, 0)
        twin.source, twin._yaml_reader, twin._resolvable = self.source.copy(), PieceReader(), None
        twin.source.replace(Edit(Range(start, self.source.end), body.replace("\n", self.source.newline)))
        if start.line and start <= self.source.end and not twin._is_too_large:
            twin._rebuild_body(parsed)
        else:
            twin._rebuild(parsed)
        twin._settle_unless_lazy()
        return twin

    def advance(self) -> bool:
        """Does a small part of the work that is left. False if there was none."""
        if self._unread_change:
            self._catch_up_with_front_matter()
        elif read := self.document.read_on(STEP_LINES if self._is_lazy else 50 * STEP_LINES):
            self._check(read)
        elif (first := self._lines.unchecked.find(1)) >= 0:
            number, last = first, first + STEP_LINES
            while (number := self._lines.unchecked.find(1, number, last)) >= 0:
                self._check(range(self.document.block_start(number), number + 1))
        else:
            return False
        return True

    def look_ahead(self, line: int) -> None:
        """Makes the tree at a line usable before the whole file is settled."""
        self._catch_up_with_front_matter()
        document = self.document
        if line >= document.body_start and document.unread.find(1, 0, line + MAX_GROUP_LINES) >= 0:
            document.read_ahead(line)

    def _settle_unless_lazy(self) -> None:
        while not self._is_lazy and self.advance():
            pass

    def _rebuild(self, parsed: ParsedLines = NOTHING_PARSED) -> None:
        self._unread_change = None
        self._read_front_matter()
        self._rebuild_body(parsed)

    def _read_front_matter(self) -> None:
        if self._is_too_large:
            self.front_matter = FrontMatter(
                Settings(), body_start=len(self.source.lines), problems=[TOO_LARGE]
            )
        else:
            self.front_matter = read_front_matter(self.source.lines, self.defaults, self._yaml_reader)
        self.settings, self._link_problems = link(self.front_matter.settings, self.surroundings)
        self.header = check_header(self.front_matter, self.settings)
        self._fragment_checker = FragmentChecker(self.settings)
        self._resolvable: Settings | None = None

    def _rebuild_body(self, parsed: ParsedLines = NOTHING_PARSED) -> None:
        size = len(self.source.lines)
        self.document = Document(
            self.source, self.front_matter.body_start, self.settings.dialect, lazily=True, parsed=parsed
        )
        self._lines = LineFacts(size, self.surroundings.scope)

    def _edit_body(self, change: Splice) -> None:
        self.document.note(change)
        self._lines.forget(change.start, change.old_end, change.new_end - change.start)
        self._resolvable = None

    def _catch_up_with_front_matter(self) -> None:
        change, self._unread_change = self._unread_change, None
        if change is None:
            return
        old, old_settings = self.front_matter, self.settings
        self._read_front_matter()
        new = self.front_matter
        shift = change.new_end - change.old_end
        keeps_body = change.old_end <= old.body_start == new.body_start - shift
        reads_alike = old_settings.dialect[:2] == self.settings.dialect[:2]
        if reads_alike and keeps_body:
            self.document.resize_front_matter(new.body_start)
            self._lines.forget(0, old.body_start, new.body_start)
            self._outdate_lines(old_settings)
        elif reads_alike and old.body_start == new.body_start == 0:
            self._edit_body(change)
        else:
            self._rebuild_body()

    def _outdate_lines(self, old: Settings) -> None:
        """Marks those that a change of the settings can affect."""
        self.document.set_dialect(self.settings.dialect)
        self._lines.outdate_readers_of_files(self.document)
        if marks := marks_of_what_changed(old, self.settings):
            outdated = self._lines.unchecked if old.dialect == self.settings.dialect else self.document.unread
            body_start = self.front_matter.body_start
            body = islice(self.source.lines, body_start, None)
            for number in compress(count(body_start), map(marks.search, body)):
                outdated[number] = 1

    def _check(self, numbers: range) -> None:
        self._lines.check(numbers, self.document, self.settings)
        self._resolvable = None

    def problems(
        self, first: int = 0, last: int | None = None, all_of_them: bool = False
    ) -> list[PlacedProblem]:
        """In source order. With a range of lines, at least those on them.

        `all_of_them` adds those that are silenced, and those past the limit of faulty lines.
        """
        size = len(self._lines.facts)
        most_lines = size if all_of_them else MAX_FAULTY_LINES
        found = list(self._body_problems(first, size - 1 if last is None else last, most_lines))
        if first <= self.front_matter.text.count("\n") or self._is_too_large:
            found += self._header_problems()
        found += list(errors_for_other_includers(self.document, self.surroundings.other_readings, found))
        found.sort(key=lambda each: (each.range, each.code))
        if not self.surroundings.includers:
            found = with_header_advice(found, self.settings, self.used_variables)
        return found if all_of_them else not_silenced(found, self.document, self.settings.ignore)

    def problems_elsewhere(self) -> list[PlacedProblem]:
        """Those in the fragments that it uses, and on the paths of its config. Each has its `file`."""
        in_config = [each.cause for each in self._header_problems() if each.cause]
        return in_config + self._fragment_checker.problems_in(self._fragment_uses())

    def used_fragments(self) -> list[str]:
        """Directly, or through another."""
        return self.settings.fragments.reached_from(placed.use.name for placed in self._fragment_uses())

    def used_variables(self) -> set[str]:
        """By a prompt, a fragment or `answer`, whether they are declared or not."""
        in_fragments = self._fragment_checker.variables_in(self._fragment_uses())
        return names_read(
            self.header.variables.union(+self._lines.variable_uses, in_fragments), self.settings
        )

    def scope_before(self, line: int) -> Scope:
        """The blocks that are open where the block on that line starts. It is right once all is settled."""
        return self._lines.scope_before(self.document.block_start(line), self.document)

    def first_waiting_line(self, end: int) -> int | None:
        """Of those above `end` that are yet to be read or checked."""
        found = (flags.find(1, 0, end) for flags in (self.document.unread, self._lines.unchecked))
        return min((line for line in found if line >= 0), default=None)

    def scope_of_fragment(self, file: Path) -> Scope | None:
        """The blocks that are open around its first use. None if it is not used."""
        return self._fragment_checker.first_scope_of(file, self._fragment_uses())

    def _header_problems(self) -> list[PlacedProblem]:
        own = [each.problem for each in self._link_problems if not each.config]
        in_header = with_yaml_quotes(self.header.problems, self.front_matter)
        problems = [*in_header, *own]
        if self.settings is not self.defaults:
            problems += unused_names(self.settings, self.used_variables, self.used_fragments)
        placement = Placement(0, self.front_matter.text if problems else "")
        found = [place(each, placement) for each in problems]
        for problem, config in self._link_problems:
            if config:
                cause = place(problem, Placement(0, config.text), config)
                message = f"In {config.path.name}, line {cause.range.start.line + 1}: {problem.message}"
                found.append(place(Problem(problem.code, message, 0, 0), placement)._replace(cause=cause))
        return found

    def _body_problems(
        self, first: int, last: int, most_lines: int = MAX_FAULTY_LINES
    ) -> Iterator[PlacedProblem]:
        start, lines = self.document.block_start(first), self._lines
        # Lines with errors count apart, so that warnings never crowd one out.
        for worst in Worst.ERROR, Worst.LESSER:
            faulty = list(islice(self._blocks_with(lines.worst, start, last, worst), most_lines + 1))
            for nth, (number, block) in enumerate(faulty[:most_lines], 1):
                shown = list(lines.facts[number].problems_in(self.document, number))
                if shown and nth == most_lines < len(faulty):
                    shown[-1] = with_more_hidden(shown[-1], f"{most_lines:,} faulty lines")
                placement = Placement(number, block.text)
                yield from (with_far_closer(place(each, placement), self.document) for each in shown)
        yield from lines.problems_across(self.document, range(start, last + 1))
        if lines.has_fragments.find(1, start, last + 1) >= 0:
            at_uses = self._fragment_checker.problems_at(self._fragment_uses())
            yield from (each for each in at_uses if start <= each.placement.line <= last)

    def _blocks_with(
        self, flags: bytearray, first: int, last: int, flag: int = 1
    ) -> Iterator[tuple[int, Block]]:
        number = first - 1
        while (number := flags.find(flag, number + 1, last + 1)) >= 0:
            block = self.document.lines[number].block
            assert block is not None
            yield number, block

    def _fragment_uses(self) -> Iterator[PlacedUse]:
        for number, block in self._blocks_with(self._lines.has_fragments, 0, len(self._lines.facts)):
            yield from (PlacedUse(*use, block, number) for use in self._lines.facts[number].fragments)

    def errors(self, span: PromptSpan | None = None) -> list[PlacedProblem]:
        """Those of the file, or those that keep one prompt from being expanded."""
        found = [*self._header_problems(), *self._body_problems(*span)] if span else self.problems()
        return [each for each in found if each.severity == "error"]

    def counts(self, span: PromptSpan) -> Counts:
        """Without building the prompt, unless it has fragments."""
        if self._lines.has_fragments.find(1, span.first, span.last + 1) >= 0:
            prompt = self.prompt(span)
            return Counts(prompt.wording_count, prompt.case_count)
        axes, answer_names = [], self.header.variables
        if variables := self.settings.variables:
            facts = self._lines.facts[span.first : span.last + 1]
            names = {name for each in facts if each.variables for name in each.variables}
            axes = axes_named(names_read(names, self.settings) | answer_names, variables)
        cases = count_values([axis for axis in axes if is_of_case(axis, answer_names)])
        values = count_values([axis for axis in axes if not is_of_case(axis, answer_names)])
        return Counts(
            count_variants(self.document.groups_in(span)) * values * self.settings.config_count, cases
        )

    @property
    def resolvable_settings(self) -> Settings:
        """Fragments stay as they are written while any of them is refused."""
        if self._resolvable is None:
            is_refused = any(self._fragment_checker.refusals(self._fragment_uses()))
            self._resolvable = replace(self.settings, fragments=NO_FRAGMENTS) if is_refused else self.settings
        return self._resolvable

    def prompt(self, span: PromptSpan, settings: Settings | None = None) -> ResolvedPrompt:
        """With `settings`, it is read as if the file had those: they may only add inputs or values."""
        return ResolvedPrompt(
            self.document,
            span,
            settings or self.resolvable_settings,
            self.header.criteria,
            complaint_about_call,
        )

    def prompts(self) -> list[ResolvedPrompt]:
        return [self.prompt(span) for span in self.document.prompts()]

    def variants(self) -> Variants:
        """Raises PromptError if the file has errors."""
        if errors := self.errors():
            raise PromptError([each.diagnostic for each in errors])
        return Variants(self.prompts())
