"""What the prompts do with each input, from which its type is guessed and its sample is shaped."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from promptls.analysis.file import Analysis
from promptls.language.template.binding import variables_of
from promptls.language.template.scope import CONSTANT, EACH_ITEM, Source, reference_of
from promptls.language.template.values import constant_value, plain
from promptls.language.types.shapes import Kind, kind_of
from promptls.syntax.document import PromptSpan
from promptls.syntax.tree import Call, History, Node, Tag, Variable
from promptls.syntax.walking import walk

PRINTED, HISTORY, ARGUMENT = "printed", "messages", "argument"


@dataclass
class Uses:
    """Of one value. `ways` has the helpers that take it, and the three above."""

    ways: set[str] = field(default_factory=set)
    compared_with: set[Kind] = field(default_factory=set)
    inner: dict[str | None, "Uses"] = field(default_factory=dict)  # by field, or EACH_ITEM

    def at(self, source: Source) -> "Uses":
        """It is added if it is new. An index counts as each item."""
        found = self
        for step in source:
            found = found.inner.setdefault(EACH_ITEM if step and step.isdecimal() else step, Uses())
        return found

    @property
    def is_list(self) -> bool:
        return bool(self.ways & {"each", HISTORY}) or EACH_ITEM in self.inner or [*self.inner] == ["length"]

    @property
    def fields(self) -> dict[str, "Uses"]:
        return {name: uses for name, uses in self.inner.items() if name is not None}


def uses_in(analysis: Analysis, spans: Iterable[PromptSpan]) -> Uses:
    """Of the object that holds the inputs, as if every name were one. Fragments count too."""
    settings = replace(analysis.resolvable_settings, takes_any_input=True)
    root = Uses()
    way_of: dict[Node, str] = {}
    for node in walk(node for span in spans for node in analysis.prompt(span, settings).nodes):
        if isinstance(node, Call):
            way_of |= dict.fromkeys(walk(node.children), ARGUMENT)
        elif isinstance(node, Tag):
            operands = variables_of(node)
            way_of |= dict.fromkeys(operands, node.name)
            if node.name in ("ifEquals", "unlessEquals"):
                _note_comparison(root, operands)
        elif isinstance(node, Variable) and not node.name.startswith(CONSTANT):
            way = HISTORY if isinstance(node, History) else way_of.get(node, PRINTED)
            root.at(reference_of(node).source).ways.add(way)
    return root


def _note_comparison(root: Uses, operands: list[Variable]) -> None:
    for operand, other in zip(operands, reversed(operands), strict=True):
        if other.name.startswith(CONSTANT) and not operand.name.startswith(CONSTANT):
            root.at(reference_of(operand).source).compared_with.add(
                kind_of(plain(constant_value(other.name)))
            )
