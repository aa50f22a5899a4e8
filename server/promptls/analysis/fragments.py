"""Checks the fragments that a file uses, with that file's settings."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from promptls.analysis.across_lines import problems_across_lines
from promptls.analysis.blocks import NO_FACTS, Facts, check_block
from promptls.analysis.placed import PlacedProblem, place
from promptls.analysis.silencing import not_silenced
from promptls.language.config.settings import Settings
from promptls.language.expansion.effort import Budget
from promptls.language.expansion.resolving import folder_of
from promptls.language.files import BadFile
from promptls.language.fragments import MAX_INCLUDED_CHARACTERS, MAX_INCLUDED_NODES, Fragment
from promptls.language.template.scope import Scope
from promptls.syntax.document import Document, Placement
from promptls.syntax.limits import MAX_NESTING
from promptls.syntax.problem import Problem
from promptls.syntax.quota import MAX_FAULTY_LINES
from promptls.syntax.tree import Block, FragmentUse

_MOST_READINGS = 2000  # of fragments, each in one scope


class PlacedUse(NamedTuple):
    """A use, with the scope that its fragment is read in, the block that holds it and that block's line."""

    use: FragmentUse
    scope: Scope
    block: Block
    line: int


class _FragmentReading(NamedTuple):
    """What one fragment holds, in one scope."""

    fragment: Fragment
    problems: list[PlacedProblem]
    variables: set[str]
    uses: list[tuple[str, Scope]]


def check_document(
    document: Document, settings: Settings, budget: Budget, scope: Scope, folder: str = ""
) -> tuple[list[Facts], list[PlacedProblem]]:
    """A whole fragment at once: the facts of each line, and all problems."""
    floor, facts, found = len(scope), [], []
    for number, line in enumerate(document.lines):
        facts.append(
            check_block(line.block, settings, budget, scope, floor, folder) if line.block else NO_FACTS
        )
        scope = scope if facts[-1].scope_after is None else facts[-1].scope_after
        if line.block and facts[-1].worst:
            placement = Placement(number, line.block.text)
            found += [place(problem, placement) for problem in facts[-1].problems_in(document, number)]
    has_tags = bytearray(each.scope_after is not None for each in facts)
    has_history = bytearray(bool(each.histories) for each in facts)
    return facts, [*found, *problems_across_lines(document, facts, has_tags, has_history, floor)]


class FragmentChecker:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._fragments = settings, settings.fragments
        self._budget = Budget()
        self._readings: dict[tuple[str, Scope], _FragmentReading] = {}
        self._worst: dict[tuple[str, Scope], tuple[Fragment, PlacedProblem, int] | None] = {}

    def problems_in(self, uses: Iterable[PlacedUse]) -> list[PlacedProblem]:
        """Placed in these fragments, and in those that they include."""
        found = (problem for reading in self._reached(uses) for problem in reading.problems)
        return list({(each.file, each.range, each.message): each for each in found}.values())

    def variables_in(self, uses: Iterable[PlacedUse]) -> set[str]:
        """The names that these fragments read, and those that they include."""
        return set().union(*(reading.variables for reading in self._reached(uses)))

    def first_scope_of(self, file: Path, uses: Iterable[PlacedUse]) -> Scope | None:
        """The scope that this file is first read in. None if these do not reach it."""
        return next(
            (scope for (_, scope), reading in self._reach(uses) if reading.fragment.file.path == file), None
        )

    def problems_at(self, uses: Iterable[PlacedUse]) -> Iterator[PlacedProblem]:
        """At most one for each use in a file."""
        uses = list(uses)
        refused = dict(self.refusals(uses))
        for placed in uses:
            use, _, block, line = placed
            if use in refused:
                yield place(refused[use], Placement(line, block.text))
            elif worst := self._worst_problem(placed):
                fragment, cause, others = worst
                message = f"In {fragment.shown_path}, line {cause.range.start.line + 1}: {cause.message}"
                message += f" (and {others} more)" if others else ""
                problem = Problem(cause.code, message, use.start, use.end, (), cause.severity)
                yield place(problem, Placement(line, block.text))._replace(cause=cause)

    def refusals(self, uses: Iterable[PlacedUse]) -> Iterator[tuple[FragmentUse, Problem]]:
        """The uses that must not be resolved: a cycle would never end, and a doubling chain nearly so."""
        characters = nodes = 0
        for use, _, block, _ in uses:
            try:
                extent = self._fragments.extent(use.name)
            except BadFile as reason:
                yield use, Problem("bad-file", str(reason), use.start, use.end)
                continue
            characters, nodes = characters + extent.characters, nodes + extent.nodes
            if characters > MAX_INCLUDED_CHARACTERS:
                limit = f"{MAX_INCLUDED_CHARACTERS:,} characters"
            elif nodes > MAX_INCLUDED_NODES:
                limit = f"{MAX_INCLUDED_NODES:,} pieces of syntax"
            elif block.root.depth + extent.nesting > MAX_NESTING:
                limit = f"{MAX_NESTING} levels of nesting"
            else:
                continue
            message = f"With this, fragments add more than the limit of {limit}"
            yield use, Problem("limit-exceeded", message, use.start, use.end)
            characters, nodes = characters - extent.characters, nodes - extent.nodes

    def _worst_problem(self, use: PlacedUse) -> tuple[Fragment, PlacedProblem, int] | None:
        """With its fragment, and the number of other errors and warnings."""
        key = use.use.name, use.scope
        if key not in self._worst:
            found = [
                (reading.fragment, problem)
                for reading in self._reached([use])
                for problem in reading.problems
                if problem.severity != "hint"
            ]
            found.sort(key=lambda each: each[1].severity != "error")
            self._worst[key] = (*found[0], len(found) - 1) if found else None
        return self._worst[key]

    def _reached(self, uses: Iterable[PlacedUse]) -> Iterator[_FragmentReading]:
        return (reading for _, reading in self._reach(uses))

    def _reach(self, uses: Iterable[PlacedUse]) -> Iterator[tuple[tuple[str, Scope], _FragmentReading]]:
        pending = list(dict.fromkeys((placed.use.name, placed.scope) for placed in uses))
        seen, most = set(pending), len(pending) + _MOST_READINGS
        read: set[str] = set()
        for key in islice(pending, most):
            name = key[0]
            # A cycle inside a loop would have ever deeper scopes, so it is read in its first only.
            if self._fragments.get(name) and not (name in read and self._is_refused(name)):
                read.add(name)
                if key not in self._readings:
                    self._readings[key] = self._read(*key)
                yield key, (reading := self._readings[key])
                pending += [inner for inner in dict.fromkeys(reading.uses) if inner not in seen]
                seen.update(reading.uses)

    def _is_refused(self, name: str) -> bool:
        try:
            self._fragments.extent(name)
        except BadFile:
            return True
        return False

    def _read(self, name: str, scope: Scope) -> _FragmentReading:
        fragment = self._fragments[name]
        document = fragment.content.document
        if document is None:
            return _FragmentReading(fragment, [], set(), [])
        facts, found = check_document(
            document, self._settings, self._budget, scope, folder_of(fragment.shown_path)
        )
        found = [problem._replace(file=fragment.file) for problem in found]
        found.sort(key=lambda each: (each.range, each.code))
        shown = not_silenced(found, document, self._settings.ignore)
        if len(shown) > MAX_FAULTY_LINES:
            shown = sorted(shown, key=lambda each: each.severity != "error")[:MAX_FAULTY_LINES]
        variables = {variable for each in facts for variable in each.variables}
        return _FragmentReading(
            fragment, shown, variables, [(use.name, inner) for each in facts for use, inner in each.fragments]
        )


def errors_for_other_includers(
    document: Document, readings: Sequence[tuple[str, Settings, Scope]], known: Sequence[PlacedProblem]
) -> Iterator[PlacedProblem]:
    """In an open fragment. A name that only some includers declare is shown at their uses alone."""
    budget, seen = Budget(), {(each.range, each.code) for each in known}
    for name, settings, scope in readings:
        if settings.dialect.delimiters != document.dialect.delimiters:
            continue
        for found in check_document(document, settings, budget, scope)[1]:
            is_about_a_name = found.code in ("undefined-variable", "unknown-function")
            if found.severity == "error" and not is_about_a_name and (found.range, found.code) not in seen:
                seen.add((found.range, found.code))
                yield found._replace(problem=found.problem._replace(message=f"For {name}: {found.message}"))
