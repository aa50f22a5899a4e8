"""One wording, made ready to be filled many times."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from promptls.analysis.calls import CallChecker
from promptls.language.data import Data, DataError, from_json
from promptls.language.expansion.chat import NewMessage, Segment, leaves, messages_of, segment_of
from promptls.language.expansion.evaluation import CallFailed, Evaluator
from promptls.language.expansion.matrix import Picks
from promptls.language.expansion.prompt import Prompt
from promptls.language.messages import Message
from promptls.language.protocols.openai import checked_messages
from promptls.language.spelling import did_you_mean, nearest
from promptls.language.tables.table import DataTable, TableValues
from promptls.language.variables import field_of, json_value
from promptls.syntax.tree import Call, Group, History, Node, Variable

Given = Mapping[str, object]


class _Blank(NamedTuple):
    """A variable outside any call."""

    variable: Variable
    takes_text: bool
    own: Segment | None  # what the file gives it, if that is one value


class Template:
    """`indexes` picks the values of the variables that belong to the wording."""

    def __init__(self, prompt: Prompt, picks: Picks, indexes: Mapping[str, int]) -> None:
        self._all_variables = prompt.settings.variables
        single = {name: 0 for name, axis in self._all_variables.items() if len(axis.values) == 1}
        self._picks, self._indexes = picks, {**single, **indexes}
        settled = {name: self._all_variables[name] for name in self._indexes}
        self._settings = replace(prompt.settings, variables=settled)
        self._names = {variable.name for variable, _ in prompt.variables()} | prompt.answer_names
        evaluator = Evaluator(self._settings, picks, self._indexes)
        parts = (self._prepared(each, evaluator) for each in leaves(prompt.nodes, picks))
        self._parts: list[Segment | _Blank | Call] = []
        for is_text, run in groupby(parts, key=lambda each: isinstance(each, str)):
            items = list(run)
            self._parts += ["".join(map(str, items))] if is_text else items

    def _prepared(self, leaf: Node | NewMessage, evaluator: Evaluator) -> Segment | _Blank | Call:
        if isinstance(leaf, NewMessage):
            return leaf
        if isinstance(leaf, Call):
            return leaf if self._variables_in(leaf) else self._call_segment(leaf, evaluator)
        if not isinstance(leaf, Variable):
            return evaluator.prompt_text([leaf])
        is_declared = leaf.name in self._all_variables or leaf.name in self._settings.inputs
        has_own = leaf.name in self._indexes or (leaf.is_code and not is_declared)
        takes_text = not leaf.fields and not isinstance(leaf, History)
        return _Blank(leaf, takes_text, segment_of(leaf, evaluator) if has_own else None)

    def messages(self, given: Given) -> list[Message]:
        """Raises ValueError."""
        if not given.keys() <= self._names:
            unused = next(name for name in given if name not in self._names)
            raise ValueError(
                f"the prompt does not use `{unused}`{did_you_mean(nearest(unused, self._names))}"
            )
        segments: list[Segment] = []
        for part in self._parts:
            if isinstance(part, _Blank):
                value = given.get(part.variable.name)
                segments.append(
                    value if type(value) is str and part.takes_text else self._filled(part, given)
                )
            elif isinstance(part, Call):
                segments.append(self._filled_call(part, given))
            else:
                segments.append(part)
        return messages_of(segments)

    def _filled(self, blank: _Blank, given: Given) -> Segment:
        variable = blank.variable
        if variable.name not in given:
            if blank.own is None:
                raise self._no_value(variable.name)
            return blank.own
        value = given[variable.name]
        if variable.fields or not isinstance(variable, History):
            data = _field(variable, given)
            if not isinstance(variable, History):
                return data.as_typed()
            value = json_value(data)
        try:
            return checked_messages(value)
        except ValueError as reason:
            raise ValueError(f"`{variable.dotted_name}` must be a list of messages, but {reason}") from None

    def _filled_call(self, call: Call, given: Given) -> Segment:
        names = {each.name for each in self._variables_in(call)}
        if missing := names - given.keys() - self._indexes.keys():
            raise self._no_value(min(missing))
        values = {name: _as_data(name, given[name]) for name in names & given.keys()}
        settings = self._settings.with_values(values)
        checker = CallChecker(settings)
        checker.has_no_errors(call)
        if checker.problems:
            raise ValueError(checker.problems[0].message)
        return self._call_segment(
            call, Evaluator(settings, self._picks, self._indexes | dict.fromkeys(values, 0))
        )

    def _variables_in(self, call: Call) -> list[Variable]:
        found, pending = [], list(call.children)
        while pending:
            node = pending.pop()
            if isinstance(node, Variable):
                found.append(node)
            pending += [node.children[self._picks[node]]] if isinstance(node, Group) else node.children
        return found

    def _call_segment(self, call: Call, evaluator: Evaluator) -> Segment:
        try:
            return segment_of(call, evaluator)
        except CallFailed as failure:
            raise ValueError(str(failure)) from None

    def _no_value(self, name: str) -> ValueError:
        if axis := self._all_variables.get(name):
            return ValueError(
                f"`{name}` has {len(axis.values):,} values in the file, and needs one. Pass {name}=…"
            )
        return ValueError(f"`{name}` has no value. Pass {name}=…")


def _as_data(name: str, value: object) -> Data:
    try:
        return from_json(value)
    except DataError as error:
        raise ValueError(f"in the value of `{name}`: {error.message}") from None


def _field(variable: Variable, given: Given) -> Data:
    value, fields = _as_data(variable.name, given[variable.name]), variable.fields
    if fields and value.entries and not value.get(fields[0]):
        # A row's fields answer to the same names as a table's columns.
        row = TableValues(DataTable([value]), None, variable.name, None)
        data = row.at(0, fields)
    else:
        data = field_of(value, fields)
    if data is None:
        raise ValueError(f"the value of `{variable.name}` has no `{variable.dotted_name}`")
    return data
