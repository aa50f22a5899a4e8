"""`answer` and `checks` as templates. They have variables and calls, but no matrix: a case has one answer.

Each text in them is a template of its own, and a list or a mapping is filled part by part. So no value can
change the structure around it.
"""

import json
import re
from collections.abc import Iterator
from functools import cached_property

from promptls.language.config.checks import scalars_in
from promptls.language.config.settings import Settings
from promptls.language.data import Data
from promptls.language.expansion.evaluation import Evaluator
from promptls.language.expansion.matrix import variable_names
from promptls.language.template.binding import Binder
from promptls.language.template.filling import Filling
from promptls.language.template.pieces import FilledCall, Piece, reply_text, text_of
from promptls.language.template.template import Template
from promptls.language.types.shapes import ANY, Json, Kind, Type, list_of, of_kinds
from promptls.language.types.values import show
from promptls.language.variables import Origin, plain_json
from promptls.syntax import grammar
from promptls.syntax.dialect import NO_DELIMITERS, Dialect
from promptls.syntax.parser import parse_lines
from promptls.syntax.tree import Block, Call, Node, Text, Variable

_STRINGS = list_of(of_kinds(Kind.WORD))


def criteria_dialect(settings: Settings) -> Dialect:
    return settings.dialect._replace(delimiters=NO_DELIMITERS, fragments=frozenset(), has_tags=False)


def as_json_text(value: Json) -> str:
    """Unlike `json.dumps`, it prints a computed float as a prompt does."""
    if isinstance(value, list):
        return f"[{', '.join(map(as_json_text, value))}]"
    if isinstance(value, dict):
        return (
            "{" + ", ".join(f"{as_json_text(key)}: {as_json_text(each)}" for key, each in value.items()) + "}"
        )
    return show(value) if getattr(value, "all_digits", "") else json.dumps(value, ensure_ascii=False)


class Criteria:
    """What fills a template raises Unfillable."""

    def __init__(self, settings: Settings) -> None:
        self._answer, self._expect = settings.answer, settings.expect
        # A function gets the whole row, so rows that differ in any column are different cases.
        columns = settings.table.names if settings.table and settings.python_functions else ()
        self._columns_for_python = {name for name in columns if _is_column(name, settings)}
        dialect = criteria_dialect(settings)
        self._compiled: dict[Data | Node, Template] = {}
        self.templates: dict[Data, Block] = {
            scalar: parse_lines(scalar.text.rstrip("\n").split("\n"), dialect)
            for data in settings.criteria
            for scalar in scalars_in(data)
            if "{{" in scalar.text or grammar.regex("SIGIL").search(scalar.text)
        }
        self._bound = {data: Binder(settings).bound(block.root) for data, block in self.templates.items()}

    @property
    def reply_type(self) -> Type:
        return (
            ANY
            if self._expect is None
            else _STRINGS
            if self._expect.name == "list[str]"
            else self._expect.type
        )

    @property
    def roots(self) -> list[Node]:
        return [each.root for each in self.templates.values()]

    @cached_property
    def names(self) -> set[str]:
        return variable_names(self._bound.values()) | self._columns_for_python

    def names_in(self, data: Data) -> set[str]:
        return variable_names(node for each in scalars_in(data) for node in self._nodes(each))

    def _nodes(self, data: Data) -> list[Node]:
        root = self._bound.get(data)
        return list(root.children) if root else [Text(0, 0, data.text.rstrip("\n"))]

    def _pieces(self, part: Data | Node, evaluator: Evaluator) -> list[Piece]:
        if part not in self._compiled:
            nodes = self._nodes(part) if isinstance(part, Data) else [part]
            self._compiled[part] = Template(nodes, {}, evaluator.settings)
        template = self._compiled[part]
        return template.fill(template.own_values(evaluator.indexes))

    def text(self, data: Data, evaluator: Evaluator) -> str:
        return reply_text(self._pieces(data, evaluator))

    def pattern(self, data: Data, evaluator: Evaluator) -> str:
        """What is put into it matches only itself."""
        pending, pieces = self._nodes(data)[::-1], []
        while pending:
            node = pending.pop()
            if isinstance(node, Call | Variable):
                pieces.append(re.escape(reply_text(self._pieces(node, evaluator))))
            elif node.children:
                pending += reversed(node.children)
            else:
                pieces.append(reply_text(Template([node], {}, evaluator.settings).fill(Filling())))
        return "".join(pieces)

    def value(self, data: Data, evaluator: Evaluator, wanted: Type = ANY) -> Json:
        """A lone variable or call keeps its type. A cell has none, so it takes the one that is `wanted`."""
        if data.items is not None:
            return [self.value(each, evaluator, wanted.inner(index)) for index, each in enumerate(data.items)]
        if data.entries is not None:
            named = ((self.text(key, evaluator), each) for key, each in data.entries)
            return {name: self.value(each, evaluator, wanted.inner(name)) for name, each in named}
        if data not in self.templates:
            return plain_json(data)
        first, *others = self._nodes(data)
        is_variable = isinstance(first, Variable) and evaluator.data(first)
        is_call = isinstance(first, Call) and evaluator.runs(first) and not evaluator.awaits_input(first)
        if others or not (is_variable or is_call) or wanted.kinds == {Kind.WORD}:
            return self.text(data, evaluator)
        return evaluator.value(first, wanted)

    def answer_pieces(self, evaluator: Evaluator) -> Iterator[str | Call]:
        """A list or a mapping stands for its JSON, but a list of calls for those calls."""
        answer, expect = self._answer, self._expect
        assert answer is not None
        is_list_of_calls = expect and expect.is_call and answer.items is not None
        for index, item in enumerate((answer.items or ()) if is_list_of_calls else [answer]):
            yield "\n" if index else ""
            if item.is_scalar:
                pieces = self._pieces(item, evaluator)
                yield from (
                    piece.call if isinstance(piece, FilledCall) else text_of(piece) for piece in pieces
                )
            else:
                yield as_json_text(self.value(item, evaluator, self.reply_type))

    def answer_text(self, evaluator: Evaluator) -> str | None:
        if self._answer is None:
            return None
        pieces = self.answer_pieces(evaluator)
        return "".join(each if isinstance(each, str) else evaluator.in_reply(each) for each in pieces)


def _is_column(name: str, settings: Settings) -> bool:
    return name in settings.variables and settings.variables[name].origin is Origin.CASES
