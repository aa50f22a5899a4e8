"""Checks that arguments fit their parameters, and blames the innermost value that does not."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from promptls.analysis.conversions import conversions
from promptls.language.config.settings import Settings
from promptls.language.expansion.evaluation import Evaluator, combinations, gathered
from promptls.language.spelling import did_you_mean, nearest, renamings
from promptls.language.tool_values import first_misfit
from promptls.language.types.fitting import Fault, Misfit, misfit_of, objects_with
from promptls.language.types.phrases import (
    complaint,
    found_text,
    json_text,
    listed_values,
    path_text,
    wanted_text,
)
from promptls.language.types.results import Types
from promptls.language.types.samples import sample_of
from promptls.language.types.shapes import ANY, Kind, Shape, Step, Type, of_shapes
from promptls.language.types.signature import Function, Parameter
from promptls.language.types.values import as_printed
from promptls.language.variables import Values
from promptls.syntax.literals import literal_members, value_for_tool
from promptls.syntax.problem import Fix, Problem, quote, replace_with
from promptls.syntax.tree import (
    Call,
    Group,
    ListArgument,
    Literal,
    Named,
    Node,
    ObjectArgument,
    Placeholder,
    Variable,
    steps_into,
    without_name,
)
from promptls.syntax.walking import walk

MAX_COMBINATIONS = 1000
_CHARACTERS_TO_TRY = 200_000  # a very long value is tried in fewer combinations


class _ValuePlace(NamedTuple):
    """A value, what it must be, and the way to it from the call."""

    node: Node
    wanted: Type
    path: tuple[Step, ...]


class ArgumentChecker:
    """For one call. `types` has those of every node in it, and none for a node that has an error already."""

    def __init__(
        self, call: Call, function: Function, settings: Settings, types: Mapping[Node, Types]
    ) -> None:
        self._call, self._function, self._settings, self._types = call, function, settings, types

    def problems(self, argument: Node, parameter: Parameter) -> Iterator[Problem]:
        pending = [_ValuePlace(without_name(argument), parameter.type, (parameter.name,))]
        while pending:
            node, wanted, path = place = pending.pop()
            if isinstance(node, Group):
                pending += [_ValuePlace(each.children[0], wanted, path) for each in reversed(node.children)]
            elif not isinstance(node, ListArgument | ObjectArgument):
                yield from self._leaf_problems(place) if self._types[node] else ()
            elif _is_whole_value_needed(shapes := self._shapes_for(node, wanted)) and shapes:
                yield from self._whole_value_problems(place)
            else:
                # Each alternative and each value is then checked once, and not in every combination.
                outline = gathered(node, [ANY] * len(node.children))
                yield from self._outline_problems(place, outline, shapes)
                inner = zip(node.children, steps_into(node), strict=True) if shapes else ()
                pending += reversed(
                    [
                        _ValuePlace(without_name(child), shapes[0].inner(step), (*path, step))
                        for child, step in inner
                        if shapes[0].inner(step).shapes
                    ]
                )

    def problems_together(self) -> Iterator[Problem]:
        """For a tool whose schema ties one argument to another. Each argument fits on its own."""
        shapes = self._function.arguments_type.of_kind(Kind.OBJECT)
        if _is_whole_value_needed(shapes) or shapes[0].least or shapes[0].most:
            yield from self._whole_value_problems(_ValuePlace(self._call, self._function.arguments_type, ()))

    def value_problem(self, evaluator: Evaluator) -> Problem | None:
        """With the values of the calls among a tool's arguments. Raises CallFailed."""
        wanted = self._function.arguments_type
        misfit = misfit_of(self._value(self._call, wanted, evaluator, runs=True), wanted)
        return self._placed(_ValuePlace(self._call, wanted, ()), misfit, evaluator) if misfit else None

    def _shapes_for(self, container: Node, wanted: Type) -> Sequence[Shape]:
        if isinstance(container, ListArgument):
            return wanted.of_kind(Kind.LIST)
        members = literal_members(self._steps_into(container), container.children)
        return objects_with(members, wanted.of_kind(Kind.OBJECT))

    def _steps_into(self, node: Node) -> Sequence[Step | None]:
        if node is self._call:
            return [each.name if each else None for each in self._function.bind(node.children)]
        return steps_into(node)

    def _outline_problems(
        self, place: _ValuePlace, outline: object, shapes: Sequence[Shape]
    ) -> Iterator[Problem]:
        if misfit := misfit_of(outline, of_shapes(*shapes) if shapes else place.wanted):
            yield self._placed(place, misfit, Evaluator(self._settings, {}, {}), is_outline=True)

    def _whole_value_problems(self, place: _ValuePlace) -> Iterator[Problem]:
        node = place.node
        if not all(self._types.get(each, True) for each in walk(node.children)):
            return
        limit = max(min(MAX_COMBINATIONS, _CHARACTERS_TO_TRY // (node.end - node.start)), 1)
        found: dict[tuple[int, int], Problem] = {}
        for evaluator in combinations(node, self._settings, limit):
            if misfit := misfit_of(self._value(node, place.wanted, evaluator), place.wanted):
                problem = self._placed(place, misfit, evaluator)
                found.setdefault((problem.start, problem.end), problem)
        yield from found.values()

    def _value(self, node: Node, wanted: Type, evaluator: Evaluator, runs: bool = False) -> object:
        def unknown(each: Call | Placeholder) -> object:
            if runs and isinstance(each, Call) and evaluator.runs(each):
                return as_printed(evaluator.value(each))
            return next(iter(self._types[each])) if len(self._types[each]) == 1 else ANY

        if node is not self._call:
            return evaluator.built(node, wanted, unknown)
        bound = zip(self._function.bind(node.children), node.children, strict=True)
        return {each.name: evaluator.built(argument, each.type, unknown) for each, argument in bound if each}

    def _leaf_problems(self, place: _ValuePlace) -> Iterator[Problem]:
        node, wanted, _ = place
        if isinstance(node, Variable):
            yield from self._variable_problems(node, place)
        elif isinstance(node, Literal) and node.children:
            yield from self._whole_value_problems(place)
        elif isinstance(node, Literal):
            if misfit := misfit_of(value_for_tool(node) if self._function.is_tool else node.value, wanted):
                yield self._problem(place, misfit)
        else:
            misfits = (misfit_of(each, wanted) for each in self._types[node])
            if misfit := min(
                filter(None, misfits), key=lambda each: found_text(each.value, wanted), default=None
            ):
                yield self._problem(place, misfit)

    def _variable_problems(self, variable: Variable, place: _ValuePlace) -> Iterator[Problem]:
        values = self._settings.variables[variable.name].values
        if found := first_misfit(values, variable.fields, place.wanted):
            index, misfit = found
            subject = _value_named(values, index, variable)
            yield self._problem(place._replace(path=(*place.path, *misfit.path)), misfit, subject)

    def _placed(
        self, outer: _ValuePlace, misfit: Misfit, evaluator: Evaluator, is_outline: bool = False
    ) -> Problem:
        """Follows the misfit's path through the tree, as far as that goes."""
        node, path = outer.node, (*outer.path, *misfit.path)
        for step in misfit.path:
            if not (isinstance(node, ListArgument | ObjectArgument) or node is self._call):
                break
            holder, child = node, node.children[self._steps_into(node).index(step)]
            if isinstance(child, Named) and misfit.fault is Fault.FORBIDDEN and step is misfit.path[-1]:
                return self._unknown_key(holder, child, outer, misfit)
            node = child if is_outline else evaluator.chosen(without_name(child))
        subject = "this"
        if isinstance(node, Variable) and not is_outline:
            subject = _value_named(
                self._settings.variables[node.name].values, evaluator.indexes[node.name], node
            )
        return self._problem(_ValuePlace(node, misfit.wanted, path), misfit, subject)

    def _unknown_key(self, holder: Node, member: Named, outer: _ValuePlace, misfit: Misfit) -> Problem:
        wanted = outer.wanted
        for step in misfit.path[:-1]:
            wanted = wanted.inner(step)
        known = {name for shape in self._shapes_for(holder, wanted) for name in shape.properties}
        names = nearest(member.name, known.difference(self._steps_into(holder)))
        place = self._name_of((*outer.path, *misfit.path[:-1]))
        message = f"{place} takes no {quote(member.name)}{did_you_mean(names)}"
        return Problem(
            "argument-type",
            message,
            *member.name_span,
            renamings(list(map(json_text, names)), *member.name_span),
        )

    def _name_of(self, path: Sequence[Step]) -> str:
        return f"{quote(path_text(path), 80)} of `{self._call.name}`" if path else f"`{self._call.name}`"

    def _problem(self, place: _ValuePlace, misfit: Misfit, subject: str = "this") -> Problem:
        node, _, path = place
        if self._function.is_tool:
            subject = (
                f"the result of `{node.name}`"
                if isinstance(node, Call) and node is not self._call
                else subject
            )
            message = f"{self._name_of(path)} {complaint(misfit, subject)}"
        else:
            message = self._signature_complaint(place, misfit, subject)
        fixes = list(_fixes(node, misfit)) if self._function.is_tool else []
        # Inside a variable's value or a call's result, the misfit is nothing that is written here.
        is_written_here = not misfit.path or isinstance(node, Literal | ListArgument | ObjectArgument)
        if misfit.fault is Fault.KIND and is_written_here and node is not self._call:
            types = self._types[node] if isinstance(node, Variable | Call) else frozenset()
            fixes = [*conversions(node, misfit, types), *fixes]
        return Problem("argument-type", message, node.start, node.end, tuple(dict.fromkeys(fixes)))

    def _signature_complaint(self, place: _ValuePlace, misfit: Misfit, subject: str) -> str:
        """A signature's list has no types of its own inside, so the message is about the whole parameter."""
        node, _, (name, *steps) = place
        parameter = self._function.parameter_named[str(name)]
        found = found_text(misfit.value, misfit.wanted)
        if isinstance(node, Call):
            culprit = f"`{node.name}` returns {found}"
        elif steps:
            culprit = f"item {int(steps[0]) + 1}{'' if subject == 'this' else f' of {subject}'} is {found}"
        else:
            culprit = f"{subject} is {found}"
        return f"`{name}` of `{self._call.name}` must be {wanted_text(parameter.type)}, but {culprit}"


def _is_whole_value_needed(shapes: Sequence[Shape]) -> bool:
    """Whether the parts of a list or an object cannot be checked one by one."""
    return len(shapes) != 1 or any(each.values or each.has_unique_items or each.excluded for each in shapes)


def _value_named(values: Values, index: int, variable: Variable) -> str:
    data = values.at(index, variable.fields)
    text = f"the value {quote(data.as_typed())}" if data and data.as_typed() else "the empty value"
    return f"{text} in {values.place(index)}" if values.is_from_table else text


def _fixes(node: Node, misfit: Misfit) -> Iterator[Fix]:
    if isinstance(node, ObjectArgument) and misfit.shape and (missing := misfit.missing_keys):
        members = [f"{json_text(key)}:{json_text(sample_of(misfit.shape.inner(key)))}" for key in missing]
        offset = node.children[-1].end if node.children else node.end - 1
        text = ",".join(["", *members] if node.children else members)
        yield replace_with(f"Add {', '.join(map(quote, missing))}", offset, offset, text)
    if not isinstance(node, Literal) or node.children or misfit.fault not in (Fault.KIND, Fault.NOT_LISTED):
        return
    typed = misfit.value if isinstance(misfit.value, str) else node.text
    by_text = {
        allowed if isinstance(allowed, str) else json_text(allowed): allowed
        for allowed in listed_values(misfit.wanted)
    }
    # `c` is no slip for `celsius`, but is what was meant.
    begun = [text for text in by_text if typed and text.lower().startswith(typed.lower())]
    close = list(dict.fromkeys([*nearest(typed, by_text), *begun]))[:3]
    values = [by_text[text] for text in close or (by_text if len(by_text) <= 3 else ())]
    yield from renamings(list(map(json_text, values)), node.start, node.end)
