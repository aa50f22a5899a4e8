"""What a function takes and returns, whether it is built in, declared by a signature, or a tool."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

from promptls.language.types.phrases import json_text, type_text
from promptls.language.types.shapes import ANY, Json, Kind, Type, list_of, of_kinds
from promptls.syntax import grammar
from promptls.syntax.tree import Named, Node

Value: TypeAlias = Json
TypeName: TypeAlias = Literal["integer", "float", "number", "bool", "word", "list", "numbers"]

_NUMBER = of_kinds(Kind.INTEGER, Kind.FLOAT, name="number")
TYPE_NAMED: Mapping[TypeName, Type] = {
    "integer": of_kinds(Kind.INTEGER, name="integer"),
    "float": of_kinds(Kind.INTEGER, Kind.FLOAT, name="float"),
    "number": _NUMBER,
    "bool": of_kinds(Kind.BOOL, name="bool"),
    "word": of_kinds(Kind.WORD, Kind.INTEGER, name="word"),
    "list": of_kinds(Kind.LIST, name="list"),
    "numbers": list_of(_NUMBER, name="numbers"),
}


def name_as_written(name: str) -> str:
    """Before a `=`, a name that is no identifier has quotes."""
    is_plain = grammar.regex("WORD").fullmatch(name) or grammar.regex("UNDERSCORED").fullmatch(name)
    return name if is_plain and name.isidentifier() else json_text(name)


class Parameter(NamedTuple):
    name: str
    type: Type
    is_required: bool = True

    @property
    def label(self) -> str:
        default = "".join(f" = {json_text(each)[:40]}" for each in self.type.defaults)
        return (
            f"{name_as_written(self.name)}{'' if self.is_required else '?'}: {type_text(self.type)}{default}"
        )


@dataclass(frozen=True)
class Function:
    name: str
    parameters: tuple[Parameter, ...]
    returns: TypeName | None  # a tool's result could be anything
    description: str = ""
    example: str = ""  # the arguments of a sample call, as source: "3,4"
    aliases: tuple[str, ...] = ()
    code: Callable[..., Value] | None = None  # None for a declared function
    # A tool's `parameters` as they were written, and as a type, which may tie one argument to another.
    schema: Mapping[str, Any] | None = field(default=None, compare=False)
    arguments_type: Type = ANY
    is_strict: bool = False

    @property
    def is_tool(self) -> bool:
        return self.schema is not None

    @property
    def is_runnable(self) -> bool:
        """Whether `##` runs it, so that each argument needs a value. A tool is run by another party."""
        return self.code is not None or self.is_tool

    @cached_property
    def signature(self) -> str:
        result = f" -> {self.returns}" if self.returns else ""
        return f"({', '.join(each.label for each in self.parameters)}){result}"

    @cached_property
    def facts(self) -> dict[object, Any]:
        """What the checks have worked out from it. A file's tools outlast the edits of a prompt."""
        return {}

    @cached_property
    def parameter_named(self) -> Mapping[str, Parameter]:
        return {each.name: each for each in self.parameters}

    def parameter_at(self, index: int, name: str | None = None) -> Parameter | None:
        """For an argument at that place, which may have a name."""
        if name is not None:
            return self.parameter_named.get(name)
        return self.parameters[index] if index < len(self.parameters) else None

    def bind(self, arguments: Sequence[Node]) -> list[Parameter | None]:
        """The parameter of each."""
        return [
            self.parameter_at(index, argument.name if isinstance(argument, Named) else None)
            for index, argument in enumerate(arguments)
        ]
