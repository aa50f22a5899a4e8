"""A resolved prompt: its nodes with the fragments in place, its axes and its criteria.

The runner, the library and the preview see a file only through these.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

from promptls.language.config.settings import Settings
from promptls.language.diagnostic import PromptError, diagnostic_at
from promptls.language.expansion.batches import TextBatcher
from promptls.language.expansion.criteria import Criteria
from promptls.language.expansion.evaluation import CallFailed, Evaluator, Unfillable
from promptls.language.expansion.matrix import (
    Picks,
    axes_named,
    count_values,
    nth_picks,
    nth_values,
    number_of_picks,
    number_of_values,
)
from promptls.language.expansion.resolving import Part, resolve_prompt
from promptls.language.template.filling import MAX_FILLED_IN
from promptls.language.template.leaf_steps import CallCheck
from promptls.language.template.pieces import Piece, prompt_text
from promptls.language.template.scope import ALL_INPUTS, is_local
from promptls.language.template.template import Template
from promptls.language.variables import Axis, Origin
from promptls.syntax.document import Document, Placement, PromptSpan
from promptls.syntax.text import trim
from promptls.syntax.tree import (
    Call,
    Helper,
    History,
    Included,
    Node,
    RoleMarker,
    Tag,
    Text,
    Variable,
    count_variants,
)
from promptls.syntax.walking import walk

_MOST_NODES_KEPT = 200_000  # in compiled templates, for the next case
# One batch of texts holds at most this many variants, and about this many characters.
_BATCH_VARIANTS, _BATCH_CHARACTERS = 1000, 1_000_000
_PARTS_KEPT_PER_VARIANT = 8  # of a batch, so that the longer a prompt is, the fewer are kept


def is_of_case(axis: Axis, answer_names: set[str]) -> bool:
    """A case is a row of `cases`, with the variables of `answer` and `checks`. The rest is the wording."""
    return axis.origin in (Origin.CASES, Origin.INPUT) or axis.name in answer_names


def names_read(names: Iterable[str], settings: Settings) -> set[str]:
    """The variables behind the names of bound paths: no local, and each input for `@root`."""
    found = {name for name in names if not is_local(name)}
    return (found - {ALL_INPUTS}).union(settings.inputs) if ALL_INPUTS in found else found


class ResolvedWording(NamedTuple):
    """A prompt with its choices made, and a value's index for each variable that is no part of a case."""

    prompt: ResolvedPrompt
    picks: Picks
    indexes: Mapping[str, int]

    @property
    def number(self) -> int:
        """In its prompt, from 0. A group that has no pick takes its first alternative."""
        prompt = self.prompt
        values = number_of_values(prompt.wording_axes, self.indexes)
        return values * prompt.matrix_count + number_of_picks(prompt.groups, self.picks)

    @property
    def config_number(self) -> int:
        """Which of the settings' `listed_configs` it has."""
        return number_of_values(self.prompt.settings.config_axes, self.indexes)

    @property
    def text(self) -> str:
        """What reads the case stays as it is written. Raises PromptError."""
        prompt = self.prompt
        own = {axis.name: axis for axis in prompt.wording_axes}
        settings = replace(prompt.settings, variables=own, takes_any_input=True, input_type=None)
        with prompt.errors_placed(self.indexes):
            template = Template(prompt.nodes, self.picks, settings, prompt.check)
            return trim(prompt_text(template.fill(template.own_values(self.indexes))))


class Filled(NamedTuple):
    """One variant, as its template gave it."""

    picks: Picks
    indexes: Mapping[str, int]
    template: Template
    pieces: list[Piece]


class ResolvedPrompt:
    """It keeps its own copy of what it needs, so later edits to the document do not reach it."""

    def __init__(
        self, document: Document, span: PromptSpan, settings: Settings, criteria: Criteria, check: CallCheck
    ) -> None:
        self.span, self.settings, self.criteria, self.check = span, settings, criteria, check
        self.first_line = document.source.lines[span.first]
        self.nodes, self.parts = resolve_prompt(document, span, settings)
        self.groups = [group for node in self.nodes for group in node.groups]
        self.answer_names = criteria.names
        used = (
            variable for variable, _ in self.variables() if not settings.is_another_tools_history(variable)
        )
        names = names_read((variable.name for variable in used), settings)
        self.axes = axes_named(names | self.answer_names, settings.variables) + settings.config_axes
        self.case_axes = [axis for axis in self.axes if is_of_case(axis, self.answer_names)]
        self.wording_axes = [axis for axis in self.axes if not is_of_case(axis, self.answer_names)]
        self.matrix_count = count_variants(self.groups)
        self.wording_count = self.matrix_count * count_values(self.wording_axes)
        self.case_count = count_values(self.case_axes)
        self.count = self.wording_count * self.case_count
        self._templates: dict[int, tuple[Picks, Template]] = {}

    def variables(self) -> Iterator[tuple[Variable, Part]]:
        """Those of the file, declared or not, in any of its wordings. Tags read them too."""
        for node, part in self._in_braces():
            if isinstance(node, Variable) and not is_local(node.name):
                yield node, part

    def _in_braces(self) -> Iterator[tuple[Node, Part]]:
        """And the nodes beside them."""
        return ((node, part) for part in self.parts if "{{" in part.text for node in part.own_nodes())

    @cached_property
    def part_of(self) -> Mapping[Node, Part]:
        """For each node but plain text."""
        nodes = ((node, part) for part in self.parts for node in part.own_nodes() if type(node) is not Text)
        return {node.use if isinstance(node, Included) else node: part for node, part in nodes}

    @cached_property
    def has_markers(self) -> bool:
        """Whether a variant may be other than one message of text."""
        return any(
            isinstance(node, RoleMarker | History | Helper)
            or (isinstance(node, Variable) and self.settings.is_spliced_history(node))
            for node, _ in self._in_braces()
        )

    @cached_property
    def may_have_images(self) -> bool:
        """Through a tag, or in a history."""
        return any(
            isinstance(node, History)
            or (isinstance(node, Helper) and node.name == "media")
            or (isinstance(node, Variable) and self.settings.is_spliced_history(node))
            for node, _ in self._in_braces()
        )

    @cached_property
    def has_tags(self) -> bool:
        """Whether the text of one node may depend on another."""
        return any("~" in part.text and "{{" in part.text for part in self.parts) or any(
            isinstance(node, Tag) or (isinstance(node, Included) and node.is_partial)
            for node, _ in self._in_braces()
        )

    def wording(self, number: int) -> ResolvedWording:
        """From 0."""
        return ResolvedWording(self, *self._decoded(number, self.wording_axes))

    def config_number(self, index: int) -> int:
        """Which of the settings' `listed_configs` a variant has."""
        return index // self.matrix_count % self.settings.config_count

    def evaluator(self, index: int) -> Evaluator:
        """For the calls of a variant."""
        return Evaluator(self.settings, *self._decoded(index, self.axes))

    def index_of(self, case: int, wording: int) -> int:
        """The variant that applies one to the other. All count from 0."""
        values, choices = self._split(wording)
        indexes = nth_values(self.case_axes, case) | nth_values(self.wording_axes, values)
        return number_of_values(self.axes, indexes) * self.matrix_count + choices

    def case_and_wording(self, index: int) -> tuple[int, int]:
        """The inverse of `index_of`."""
        values, choices = self._split(index)
        case, wording_values = self._case_and_wording_values(values)
        return case, wording_values * self.matrix_count + choices

    @cached_property
    def _case_and_wording_values(self) -> Callable[[int], tuple[int, int]]:
        case_axes, wording_axes, axes = self.case_axes, self.wording_axes, self.axes

        @lru_cache(maxsize=100_000)  # a report asks for each reply
        def apart(values: int) -> tuple[int, int]:
            indexes = nth_values(axes, values)
            return number_of_values(case_axes, indexes), number_of_values(wording_axes, indexes)

        return apart

    def _split(self, number: int) -> tuple[int, int]:
        """The number of a variant or a wording, as that of its values and that of its choices."""
        return divmod(number, self.matrix_count)

    def _decoded(self, number: int, axes: Sequence[Axis]) -> tuple[Picks, dict[str, int]]:
        values, choices = self._split(number)
        return nth_picks(self.groups, choices), nth_values(axes, values)

    def fill(self, index: int) -> Filled:
        """A variant, from 0. Variables vary slowest. Raises PromptError."""
        self._check_size()
        values, choices = self._split(index)
        picks, template = self._templates.get(choices) or self._compile(choices)
        indexes = nth_values(self.axes, values)
        try:
            return Filled(picks, indexes, template, template.fill(template.own_values(indexes)))
        except Unfillable as failure:
            raise self.error_for(failure, indexes) from None

    def _compile(self, choices: int) -> tuple[Picks, Template]:
        picks = nth_picks(self.groups, choices)
        compiled = picks, Template(self.nodes, picks, self.settings, self.check)
        if self.count > self.matrix_count and len(self._templates) * len(self.nodes) < _MOST_NODES_KEPT:
            self._templates[choices] = compiled
        return compiled

    def text(self, filled: Filled) -> str:
        """Raises PromptError."""
        try:
            return trim(prompt_text(filled.pieces))
        except Unfillable as failure:
            raise self.error_for(failure, filled.indexes) from None

    @contextmanager
    def errors_placed(self, indexes: Mapping[str, int]) -> Iterator[None]:
        """Turns Unfillable into PromptError."""
        try:
            yield
        except Unfillable as failure:
            raise self.error_for(failure, indexes) from None

    def error_for(self, failure: Unfillable, indexes: Mapping[str, int]) -> PromptError:
        node, message = failure.node, str(failure)
        rows = (
            axis.values.place(indexes[axis.name])
            for axis in self.case_axes
            if axis.name in indexes and axis.values.is_from_table
        )
        if not isinstance(failure, CallFailed) and (row := next(rows, None)):
            message = f"In {row}: {message}"
        part = self.part_of[node]
        span = part.range_of(node.start, node.end)
        message = f"In {part.path}, line {span.start.line + 1}: {message}" if part.path else message
        return PromptError([diagnostic_at(part.use or span, failure.code, "error", message)])

    def _check_size(self) -> None:
        if self._filled_in > MAX_FILLED_IN:
            span = Placement(self.span.first, "").range(0, 0)
            message = f"Variables add more than the limit of {MAX_FILLED_IN:,} characters to this prompt"
            raise PromptError([diagnostic_at(span, "limit-exceeded", "error", message)])

    @cached_property
    def _filled_in(self) -> int:
        """At most this many characters of a variant come from variables."""
        nodes = walk(self.nodes) if self.axes else ()
        uses = Counter((node.name, node.fields) for node in nodes if isinstance(node, Variable))
        return sum(
            times * axis.values.longest(fields)
            for (name, fields), times in uses.items()
            if (axis := self.settings.variables.get(name))
        )

    @cached_property
    def is_one_line(self) -> bool:
        """Whether every variant surely is."""
        return not self.has_tags and not any(
            "\n" in text or "\r" in text for node in walk(self.nodes) for text in self._spellings(node)
        )

    def _spellings(self, node: Node) -> list[str]:
        if isinstance(node, Variable) and (axis := self.settings.axis_of(node)):
            return (
                ["\n"]
                if isinstance(node, History)
                else [each.as_typed() for each in axis.values.distinct(node.fields)]
            )
        if isinstance(node, Call):
            return ["\n"] if re.search(r"\\[nru]", node.source[node.start : node.end]) else []
        return [node.value] if isinstance(node, Text) else []

    def text_batches(self) -> Iterator[Sequence[str]]:
        """Every variant's text, in order and in bounded memory."""
        self._check_size()
        if self.has_tags:
            yield from ([self.text(self.fill(index))] for index in range(self.count))
            return
        most = self._batch_size()
        # The same parts recur for each case.
        compiled = lru_cache(maxsize=_PARTS_KEPT_PER_VARIANT * most)(self._compile_part)
        for value in range(count_values(self.axes)):
            batcher = TextBatcher(partial(_text_of_part, compiled, nth_values(self.axes, value)), most)
            done, checked = value * self.matrix_count, None
            try:
                for start, endings in batcher.batches(self.nodes):
                    if endings is not checked:
                        checked = endings
                        ends_cleanly = all(each.rstrip(" \t")[-1:].strip("\n") for each in endings)
                        starts_cleanly = all(each.lstrip(" \t")[:1].strip("\n") for each in endings)
                    batch = [start + ending for ending in endings]
                    first = start.lstrip(" \t")[:1]
                    is_clean = ends_cleanly and first != "\n" and (first or starts_cleanly)
                    yield batch if is_clean else list(map(trim, batch))
                    done += len(batch)
            except Unfillable:
                # Go on one by one, so that every variant before the failing one comes out.
                for index in range(done, (value + 1) * self.matrix_count):
                    yield [self.text(self.fill(index))]

    def _compile_part(self, nodes: tuple[Node, ...], choices: int) -> Template | str:
        """Its text, if that is the same for all values."""
        picks = nth_picks([group for node in nodes for group in node.groups], choices)
        template = Template(nodes, picks, self.settings, self.check)
        return template if template.names else prompt_text(template.fill(template.own_values({})))

    def _batch_size(self) -> int:
        size = sum(node.end - node.start for node in self.nodes)
        size += sum(axis.values.longest(()) for axis in self.axes)
        size += sum(len(node.value) for node in walk(self.nodes) if type(node) is Text)
        return max(min(_BATCH_VARIANTS, _BATCH_CHARACTERS // (size + 1)), 1)


def _text_of_part(
    compiled: Callable[[tuple[Node, ...], int], Template | str],
    indexes: Mapping[str, int],
    nodes: tuple[Node, ...],
    choices: int,
) -> str:
    part = compiled(nodes, choices)
    return part if isinstance(part, str) else prompt_text(part.fill(part.own_values(indexes)))
