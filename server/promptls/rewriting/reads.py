"""What a wording asks of each value. A value may be spelled anew only where all of it stays the same."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from promptls.language.data import Data
from promptls.language.expansion.evaluation import Evaluator
from promptls.language.expansion.prompt import ResolvedWording
from promptls.language.template.layout import CallInList, Item, Partial, Section, laid_out
from promptls.language.template.scope import EACH_ITEM, Source, reference_of
from promptls.language.template.values import is_present, is_true, looped_over, plain
from promptls.language.tool_values import value_for
from promptls.language.types.shapes import Type
from promptls.language.variables import Origin, argument_text, argument_value, field_of, history_in
from promptls.rewriting.paths import is_url
from promptls.syntax.tree import Call, Helper, History, Literal, Node, Tag, Variable
from promptls.syntax.walking import walk


class ValueUse(NamedTuple):
    """How a value is read: by the helper of that name, or as `text`, `history` or an `argument`."""

    name: str
    wanted: Type | None = None  # by a tool's parameter
    quote: str = ""  # that stands around it in a call


class Read(NamedTuple):
    """`steps` lead to the value, from a variable or from the value that is being spelled."""

    steps: Source
    use: ValueUse


class Held(NamedTuple):
    """A value, with what its place adds to its meaning."""

    data: Data
    folder: Path  # where the path of an image starts
    is_cell: bool = False

    def reached(self, steps: Source) -> list["Held"]:
        """Empty if it lacks a field. A loop reaches each item."""
        if not steps:
            return [self]
        if steps[0] is EACH_ITEM:
            items, _ = looped_over(self.data) or ((), None)
            inner = [Held(item, self.folder) for item in items if isinstance(item, Data)]
        else:
            field = field_of(self.data, [str(steps[0])])
            inner = [self._replace(data=field)] if field else []
        return [found for each in inner for found in each.reached(steps[1:])]

    def seen_by(self, read: Read) -> str:
        """Equal for two values that give the same. It is text, since in Python 1, 1.0 and true are equal."""
        return repr([each._meaning(read.use) for each in self.reached(read.steps)])

    def _meaning(self, use: ValueUse) -> object:
        data = self.data
        match use.name:
            case "text":
                return data.as_typed()
            case "argument" if use.wanted:
                return value_for(use.wanted, data, self.is_cell)
            case "argument":
                return argument_value(data), argument_text(data)
            case "if" | "unless":
                return is_true(data)
            case "with":
                return is_present(data)
            case "each":
                looped = looped_over(data)
                return looped and (len(looped[0]), looped[1])
            case "media":
                return data.text if is_url(data.text) else os.path.realpath(self.folder / data.text)
            case "history":
                try:
                    return history_in(data)
                except ValueError:
                    return None
        return plain(data)


def values_of(wording: ResolvedWording) -> dict[str, Held]:
    """Of the variables that are no part of a case."""
    own_folder = folder_of(wording)
    return {
        axis.name: Held(data, axis.folder or own_folder, axis.values.is_from_table)
        for axis in wording.prompt.wording_axes
        if axis.origin is not Origin.CONFIG and (data := axis.values.at(wording.indexes[axis.name]))
    }


def folder_of(wording: ResolvedWording) -> Path:
    """Of its file."""
    path = wording.prompt.settings.reader.path
    return path.parent if path else Path()


def reads_of(wording: ResolvedWording) -> list[Read]:
    """Each once, in the order of the text. The steps to all the inputs are none."""
    evaluator = Evaluator(wording.prompt.settings, wording.picks, {})
    leaves = _leaves(laid_out(wording.prompt.nodes, wording.picks, has_value=lambda _: True))
    uses = (found for leaf in leaves for found in uses_in(leaf, evaluator))
    return list(dict.fromkeys(Read(reference_of(variable).source, use) for variable, use in uses))


def uses_in(node: Variable | Tag | Call, evaluator: Evaluator) -> Iterator[tuple[Variable, ValueUse]]:
    """Its variables in order, with the evaluator's choices made."""
    if isinstance(node, Variable):
        yield node, ValueUse("history" if isinstance(node, History) else "text")
    elif isinstance(node, Call):
        yield from _arguments(node, None, evaluator)
    else:
        yield from ((each, ValueUse(node.name)) for each in walk(node.children) if isinstance(each, Variable))


def _arguments(node: Node, wanted: Type | None, evaluator: Evaluator) -> Iterator[tuple[Variable, ValueUse]]:
    node = evaluator.chosen(node)
    if isinstance(node, Variable):
        yield node, ValueUse("argument", wanted)
    elif isinstance(node, Literal):
        quoted = ValueUse("text", quote=node.text[0])
        yield from ((each, quoted) for each in node.children if isinstance(each, Variable))
    else:
        for child, inner in zip(node.children, evaluator.wanted_inside(node, wanted), strict=False):
            yield from _arguments(child, inner, evaluator)


def _leaves(items: Iterable[Item]) -> Iterator[Variable | Tag | Call]:
    for item in items:
        if isinstance(item, Variable | Helper | Call):
            yield item
        elif isinstance(item, CallInList):
            yield item.call
        elif isinstance(item, Partial):
            yield from _leaves(item.body)
        elif isinstance(item, Section):
            for tag, body in item.branches:
                yield tag
                yield from _leaves(body)
