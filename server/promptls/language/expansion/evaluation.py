"""One variant's view of a call: its value, and its text in the prompt and in the reply.

The tree must have passed the checks, so only a failed evaluation can go wrong here.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice, repeat
from typing import Any, cast

from promptls.language import functions as built_ins
from promptls.language.config.settings import Settings
from promptls.language.data import Data
from promptls.language.expansion.effort import FAILURE_EFFORT, MAX_EFFORT, Budget, effort_of
from promptls.language.expansion.matrix import (
    Picks,
    axes_named,
    count_checked_values,
    nth_picks,
    nth_values,
    variable_names,
)
from promptls.language.functions.errors import TOO_MANY_DIGITS, EvaluationError
from promptls.language.tool_values import value_for
from promptls.language.types.results import (
    OBJECTS,
    PLACEHOLDER_TYPES,
    Types,
    list_types,
    result_types,
    types_of,
)
from promptls.language.types.shapes import Type
from promptls.language.types.signature import Function, Value
from promptls.language.types.values import as_printed, plain, show, show_as_argument, show_for_tool
from promptls.language.variables import argument_text, argument_value
from promptls.syntax.literals import between_quotes, unquoted, value_for_tool
from promptls.syntax.sigils import Sigil
from promptls.syntax.tree import (
    Call,
    Group,
    ListArgument,
    Literal,
    Named,
    Node,
    ObjectArgument,
    Placeholder,
    QuotedWithVariables,
    Variable,
    count_variants,
    steps_into,
    without_name,
)


class Unfillable(Exception):
    """A node has no text, with the values that it was given. `code` is that of the diagnostic."""

    def __init__(self, node: Node, reason: str, code: str = "evaluation-failed") -> None:
        self.node, self.reason, self.code = node, reason, code

    def __str__(self) -> str:
        return self.reason


class CallFailed(Unfillable):
    def __init__(self, call: Call, reason: str) -> None:
        super().__init__(call, reason)
        self.call = call

    def __str__(self) -> str:
        return f"`{self.call.name}` failed: {self.reason}"


class Evaluator:
    __slots__ = ("effort", "indexes", "picks", "settings")

    def __init__(self, settings: Settings, picks: Picks, indexes: Mapping[str, int]) -> None:
        self.settings, self.picks, self.indexes = settings, picks, indexes
        self.effort = 0  # of the calls that it has run

    def data(self, variable: Variable) -> Data | None:
        """None if it has no value."""
        axis = self.settings.axis_of(variable)
        return axis.values.at(self.indexes[variable.name], variable.fields) if axis else None

    def awaits_input(self, call: Call) -> bool:
        """Whether it holds an input with no value, and so stays as it is written."""
        settings = self.settings
        pending: list[Node] = [call] if call.source.find("{{", call.start, call.end) >= 0 else []
        while pending:
            node = self.chosen(pending.pop())
            # Outside quotes, an undeclared name passes the checks only as a field in an undeclared loop.
            if isinstance(node, Variable) and node.name not in settings.variables:
                return True
            if not isinstance(node, Literal):
                pending += node.children
            elif any(
                settings.awaits_value(child.name) for child in node.children if isinstance(child, Variable)
            ):
                return True
        return False

    def chosen(self, argument: Node) -> Node:
        while isinstance(argument, Group):
            argument = argument.children[self.picks[argument]].children[0]
        return argument

    def in_prompt(self, call: Call) -> str:
        return show(self.value(call)) if call.sigil is Sigil.EAGER else self.as_written(call)

    def as_written(self, call: Call) -> str:
        """With its choices made and its values filled in."""
        return self._as_written(call, call.source)

    def in_reply(self, call: Call) -> str:
        return show(self.value(call)) if self.runs(call) else self.described(call)

    def runs(self, call: Call) -> bool:
        """Whether an outermost call has a value in the reply. A `##` needs code for all that it holds."""
        if call.sigil is not Sigil.EXECUTE:
            return call.sigil is Sigil.EAGER
        pending: list[Node] = [call]
        while self.settings.declared and pending:
            node = self.chosen(pending.pop())
            if isinstance(node, Call) and node.name in self.settings.declared:
                return False
            pending += node.children
        return True

    def wanted_inside(self, node: Node, wanted: Type | None) -> Iterable[Type | None]:
        """For each child, the type that a tool wants there. None outside the arguments of a tool.

        Only there is `null` null, and only there does a cell take its parameter's type.
        """
        if isinstance(node, Call):
            function = self.settings.declared.get(node.name)
            if function and function.is_tool:
                return [each and each.type for each in function.bind(node.children)]
            return repeat(None)
        if wanted and not isinstance(node, Named):
            return map(wanted.inner, steps_into(node))
        return repeat(wanted)

    def value(self, argument: Node, wanted: Type | None = None) -> Value:
        """Raises CallFailed. A call or placeholder that cannot run must not be asked."""
        while isinstance(argument, Group | Named):
            argument = self.chosen(argument) if isinstance(argument, Group) else argument.children[0]
        if isinstance(argument, QuotedWithVariables):
            return unquoted(self._filled_quotes(argument), as_json=bool(wanted))
        if isinstance(argument, Literal):
            return value_for_tool(argument) if wanted else argument.value
        if isinstance(argument, Variable):
            return self._value_of(argument, wanted)
        values = list(map(self.value, argument.children, self.wanted_inside(argument, wanted)))
        if not isinstance(argument, Call):
            return cast(Value, gathered(argument, values))
        function = self.settings.functions[argument.name]
        if values and isinstance(argument.children[-1], Named):
            by_name = _by_parameter(function, argument, values)
            values = [by_name[each.name] for each in function.parameters]
        try:
            result = built_ins.apply(function, values)
        except EvaluationError as error:
            self.effort += effort_of(function, values, 0) + (
                FAILURE_EFFORT if str(error) == TOO_MANY_DIGITS else 0
            )
            raise CallFailed(argument, str(error)) from None
        self.effort += effort_of(function, values, result)
        return result

    def _value_of(self, variable: Variable, wanted: Type | None) -> Value:
        data = self._declared(variable)
        if wanted is None:
            return argument_value(data)
        return value_for(wanted, data, self.settings.variables[variable.name].values.is_from_table)

    def built(self, argument: Node, wanted: Type | None, unknown: Callable[[Call | Placeholder], Any]) -> Any:
        """Like `value`, but `unknown` is asked for each placeholder and call in it."""
        argument = self.chosen(without_name(argument))
        if isinstance(argument, Call | Placeholder):
            return unknown(argument)
        if not isinstance(argument, ListArgument | ObjectArgument):
            return self.value(argument, wanted)
        inner = self.wanted_inside(argument, wanted)
        return gathered(argument, list(map(self.built, argument.children, inner, repeat(unknown))))

    def arguments(
        self, call: Call, placeholder: Callable[[Placeholder], Any] | None = None
    ) -> dict[str, Any]:
        """By name, for another party. A call among them that cannot run is its code."""

        def unknown(node: Call | Placeholder) -> Any:
            if isinstance(node, Placeholder):
                return placeholder(node) if placeholder else node.text
            return as_printed(self.value(node)) if self.runs(node) else self.described(node)

        function = self.settings.functions[call.name]
        values = list(map(self.built, call.children, self.wanted_inside(call, None), repeat(unknown)))
        by_name = _by_parameter(function, call, list(map(plain, values)))
        # A signature's `word` takes an integer too, and is sent as a string.
        words = [each.name for each in function.parameters if each.type.name == "word"]
        return by_name | {name: str(by_name[name]) for name in words if isinstance(by_name[name], int)}

    def types(self, argument: Node, wanted: Type | None = None) -> Types:
        argument = self.chosen(without_name(argument))
        if isinstance(argument, Placeholder):
            return frozenset([PLACEHOLDER_TYPES[argument.text]])
        if isinstance(argument, ObjectArgument):
            return OBJECTS
        if not isinstance(argument, ListArgument | Call):
            return types_of(self.value(argument, wanted))
        inner = list(map(self.types, argument.children, self.wanted_inside(argument, wanted)))
        if isinstance(argument, Call):
            return result_types(self.settings.functions[argument.name], inner)
        return list_types(inner)

    def described(self, argument: Node, wanted: Type | None = None) -> str:
        """As code for another party: no sigils, and nothing run but `$$`."""
        argument = self.chosen(argument)
        if isinstance(argument, Call) and argument.sigil is not Sigil.EAGER:
            return self.code_of(argument)
        if isinstance(argument, ListArgument | ObjectArgument):
            items = self._described_children(argument, wanted, after_name=":")
            return f"[{','.join(items)}]" if isinstance(argument, ListArgument) else f"{{{','.join(items)}}}"
        if isinstance(argument, Variable) and not wanted:
            return argument_text(self._declared(argument), separator=",")
        return self._as_written(argument, "", wanted)

    def code_of(self, call: Call) -> str:
        return f"{call.name}({', '.join(self._described_children(call, None, after_name='='))})"

    def _described_children(self, node: Node, wanted: Type | None, after_name: str) -> list[str]:
        texts = []
        for child, inner in zip(node.children, self.wanted_inside(node, wanted), strict=False):
            name = child.name_text + after_name if isinstance(child, Named) else ""
            texts.append(name + self.described(without_name(child), inner))
        return texts

    def _as_written(self, argument: Node, source: str, wanted: Type | None = None) -> str:
        argument = self.chosen(argument)
        if isinstance(argument, QuotedWithVariables):
            return self._filled_quotes(argument)
        if isinstance(argument, Literal | Placeholder):
            return argument.text
        if isinstance(argument, Variable):
            if (data := self.data(argument)) is None:
                return argument.text
            return show_for_tool(self._value_of(argument, wanted)) if wanted else argument_text(data)
        if isinstance(argument, Call) and argument.sigil is Sigil.EAGER and not self.awaits_input(argument):
            value = self.value(argument)
            return show_for_tool(value) if wanted and isinstance(value, str) else show_as_argument(value)
        pieces: list[str] = []
        done = argument.start
        for child, inner in zip(argument.children, self.wanted_inside(argument, wanted), strict=False):
            pieces += source[done : child.start], self._as_written(child, source, inner)
            done = child.end
        return "".join(pieces) + source[done : argument.end]

    def _filled_quotes(self, literal: QuotedWithVariables) -> str:
        text, done = literal.text, 0
        pieces: list[str] = []
        for variable in literal.children:
            pieces += (
                text[done : variable.start - literal.start],
                between_quotes(data.as_typed() if (data := self.data(variable)) else variable.text, text[0]),
            )
            done = variable.end - literal.start
        return "".join(pieces) + text[done:]

    def _declared(self, variable: Variable) -> Data:
        data = self.data(variable)
        assert data is not None
        return data


def gathered(container: Node, values: list[Any]) -> Any:
    """A list or an object, from the values of its children."""
    if isinstance(container, ObjectArgument):
        return dict(zip(steps_into(container), values, strict=True))
    return values


def within(budget: Budget, evaluators: Iterable[Evaluator]) -> Iterator[Evaluator]:
    """Those that the budget allows, for one call. It is charged for what the caller does with each."""
    effort = 0
    for evaluator in evaluators:
        if budget.spent + effort >= MAX_EFFORT:
            break
        yield evaluator
        effort += evaluator.effort
    budget.charge(effort)


def combinations(node: Node, settings: Settings, limit: int) -> Iterator[Evaluator]:
    """The first ways to fill a node's variables and choices, in the order of the variants."""
    axes = axes_named(variable_names([node]), settings.variables) if settings.variables else []
    choices = count_variants(node.groups)
    every = (
        Evaluator(settings, nth_picks(node.groups, choice), nth_values(axes, value))
        for value in range(count_checked_values(axes))
        for choice in range(choices)
    )
    return islice(every, limit)


def _by_parameter(function: Function, call: Call, values: list[Any]) -> dict[str, Any]:
    return {
        parameter.name: value
        for parameter, value in zip(function.bind(call.children), values, strict=True)
        if parameter
    }
