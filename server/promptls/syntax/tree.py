"""The syntax tree. Offsets count from the start of the node's block.

Nodes compare by identity, so they can key a dictionary. `type` names the terminal that a node
stands for when it is fed to the parser.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import ClassVar, TypeAlias

from promptls.syntax.problem import Problem
from promptls.syntax.sigils import Sigil

_STEP = re.compile(r"(?<=\[)[^\]]+|(?<![^./\s{~])@?[^\s./\[\]{}~@]+")


@dataclass(slots=True, eq=False)
class Lexeme:
    """A delimiter or a piece of punctuation."""

    type: str
    start: int
    end: int
    source: str

    @property
    def text(self) -> str:
        return self.source[self.start : self.end]


@dataclass(slots=True, eq=False)
class _Leaf:
    start: int
    end: int

    depth: ClassVar[int] = 0
    groups: ClassVar[Sequence[Group]] = ()
    children: ClassVar[Sequence[Node]] = ()


@dataclass(slots=True, eq=False)
class Text(_Leaf):
    """`value` is what comes out: less than the source for an escape, nothing for a comment."""

    value: str
    is_code: bool = False

    type: ClassVar[str] = "TEXT"


@dataclass(slots=True, eq=False)
class RoleMarker(Text):
    """`{{role "system"}}`. It starts a message, and is text in all else."""

    name: str = ""  # as written, so it may be no role

    type: ClassVar[str] = "ROLE"

    @property
    def name_span(self) -> tuple[int, int]:
        end = self.start + len(self.value.rstrip("}~ \t")) - 1
        return end - len(self.name), end


@dataclass(slots=True, eq=False)
class Variable(_Leaf):
    """A path, in braces of its own or in a tag. As parsed, its `name` may be `this`, `../x` or `@index`.

    Binding makes a copy whose `name` and `fields` say what it reads: a variable of the file, or else a
    *local*, such as a loop's item.
    """

    text: str
    name: str
    fields: tuple[str, ...]
    is_code: bool = False
    backslashes: int = 0  # before it, if only its place can tell whether they escape it
    source: tuple[str | None, ...] = ()  # of a local: the way from the file's variable. None is "each item"

    type: ClassVar[str] = "VARIABLE"

    @property
    def step_spans(self) -> list[tuple[int, int]]:
        """Of each name in the path as it is written, without any `../` or square brackets."""
        return [(self.start + each.start(), self.start + each.end()) for each in _STEP.finditer(self.text)]

    @property
    def name_start(self) -> int:
        return next((start for start, _ in self.step_spans), self.start)

    @property
    def dotted_name(self) -> str:
        return ".".join((self.name, *self.fields))

    @property
    def written_path(self) -> str:
        return self.text.strip("{}~ \t")


@dataclass(slots=True, eq=False)
class History(Variable):
    """`{{messages history}}`: a variable whose value is a list of messages."""

    type: ClassVar[str] = "HISTORY"

    @property
    def step_spans(self) -> list[tuple[int, int]]:
        return super(History, self).step_spans[1:]  # slots break the short form

    @property
    def written_path(self) -> str:
        return self.text.strip("{}~ \t").split(maxsplit=1)[1]


@dataclass(slots=True, eq=False)
class Tag(_Leaf):
    """One of Dotprompt's tags. Its children are what it reads: literals and paths, and options as Named."""

    text: str
    name: str  # of its helper, such as `if`, or of its fragment. Empty for a plain `else` or a comment
    arguments: Sequence[Variable | Literal | Named] = ()
    is_code: bool = False
    backslashes: int = 0  # as for a variable

    type: ClassVar[str] = "PARSED_TAG"

    @property
    def children(self) -> Sequence[Variable | Literal | Named]:  # type: ignore[override]  # else a constant
        return self.arguments

    @property
    def name_start(self) -> int:
        after_else = self.text.index("else") + 4 if isinstance(self, BlockElse) and self.name else 0
        return self.start + self.text.index(self.name, after_else)

    @property
    def operands(self) -> list[Variable | Literal]:
        return [each for each in self.arguments if not isinstance(each, Named)]

    @property
    def options(self) -> dict[str, Node]:
        return {each.name: each.children[0] for each in self.arguments if isinstance(each, Named)}


@dataclass(slots=True, eq=False)
class Branching(Tag):
    """A tag that starts a branch of a block."""

    item_names: Sequence[Lexeme] = ()  # `as |item i|`
    slot: str = ""  # once it is bound, the local that holds a loop's item


@dataclass(slots=True, eq=False)
class BlockOpen(Branching):
    """`{{#if x}}`. One that we cannot read has no arguments, and ends after its name."""


@dataclass(slots=True, eq=False)
class BlockElse(Branching):
    """`{{else}}` or `{{else if x}}`."""


@dataclass(slots=True, eq=False)
class BlockClose(Tag):
    """`{{/if}}`."""


@dataclass(slots=True, eq=False)
class Helper(Tag):
    """`{{json x}}`, `{{media url=x}}` or `{{section "x"}}`."""


@dataclass(slots=True, eq=False)
class Note(Tag):
    """`{{! a comment }}`, or the part of one that stands on one line."""

    goes_on: bool = False  # in the next line


@dataclass(slots=True, eq=False)
class FragmentUse(Tag):
    """`{{> name}}`. Its name is declared, or has a file beside the prompt."""


@dataclass(slots=True, eq=False)
class Literal(_Leaf):
    type: str
    text: str
    value: bool | int | float | str | None  # None for a number too large to hold


@dataclass(slots=True, eq=False)
class QuotedWithVariables(Literal):
    """`"{{city}}, NO"`. Its `value` has the variables as they are written."""

    variables: Sequence[Variable]

    @property
    def children(self) -> Sequence[Variable]:  # type: ignore[override]  # a constant in the other leaves
        return self.variables


@dataclass(slots=True, eq=False)
class Placeholder(_Leaf):
    text: str

    type: ClassVar[str] = "PLACEHOLDER"


@dataclass(slots=True, eq=False)
class _Parent:
    start: int
    end: int
    children: Sequence[Node]
    groups: Sequence[Group]  # the outermost groups below, in source order
    depth: int


@dataclass(slots=True, eq=False)
class Alternative(_Parent):
    count: int


@dataclass(slots=True, eq=False)
class Bracketed(_Parent):
    """Brackets that stay text, such as a tag or a list. Its children include the brackets."""

    is_list: bool


@dataclass(slots=True, eq=False)
class ListArgument(_Parent):
    pass


@dataclass(slots=True, eq=False)
class ObjectArgument(_Parent):
    """Its children are all Named."""


@dataclass(slots=True, eq=False)
class Named(_Parent):
    """`unit="c"` in a call, or `"unit":"c"` in an object. Its one child is the value."""

    name: str
    name_text: str  # as written

    @property
    def name_span(self) -> tuple[int, int]:
        return self.start, self.start + len(self.name_text)


@dataclass(slots=True, eq=False)
class Included(_Parent):
    """What a resolved prompt has in place of a FragmentUse. Its children's offsets are the fragment's."""

    use: FragmentUse
    is_partial: bool  # found beside the file, and so spaced as in Dotprompt


@dataclass(slots=True, eq=False)
class Call(_Parent):
    """Its children are its arguments."""

    sigil: Sigil
    name: str
    source: str

    type: ClassVar[str] = "PARSED_CALL"

    @property
    def name_span(self) -> tuple[int, int]:
        start = self.start + len(self.sigil)
        return start, start + len(self.name)


@dataclass(slots=True, eq=False)
class BrokenCall(_Parent):
    """A call that does not parse. Its children are the variables in it."""

    text: str
    tokens: Sequence[CallLexeme]  # as far as they could be read
    error_offset: int
    is_closed: bool

    type: ClassVar[str] = "PARSED_CALL"


@dataclass(slots=True, eq=False)
class Group:
    """A choice or an optional. An optional's last alternative is its absence."""

    start: int
    end: int
    children: Sequence[Alternative]
    depth: int
    is_optional: bool
    source: str
    firsts: Sequence[int]  # the number of each alternative's first variant, then the count

    @property
    def count(self) -> int:
        return self.firsts[-1]

    @property
    def groups(self) -> Sequence[Group]:
        return (self,)

    @property
    def written(self) -> Sequence[Alternative]:
        return self.children[:-1] if self.is_optional else self.children

    @property
    def delimiters(self) -> list[tuple[int, int]]:
        """The spans of the brackets and bars, in order. Bare alternatives have only bars."""
        edges = [self.start, *(edge for each in self.written for edge in (each.start, each.end)), self.end]
        return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]

    def text_of(self, alternative: Alternative) -> str:
        return self.source[alternative.start : alternative.end]


Node: TypeAlias = (
    Text
    | Variable
    | BlockOpen
    | BlockElse
    | BlockClose
    | Helper
    | Note
    | FragmentUse
    | Included
    | Literal
    | Placeholder
    | Alternative
    | Bracketed
    | ListArgument
    | ObjectArgument
    | Named
    | Call
    | BrokenCall
    | Group
)
AnyTag: TypeAlias = BlockOpen | BlockElse | BlockClose | Helper | Note | FragmentUse
CallLexeme: TypeAlias = Lexeme | Variable | Literal | Placeholder
ProseLexeme: TypeAlias = Lexeme | Text | Variable | AnyTag | Call | BrokenCall


@dataclass(slots=True, eq=False)
class Block:
    """Lines that parse on their own: one, or the few that a group spans."""

    text: str
    root: Alternative  # with bare bars as text
    bare_choice: Group | None  # its reading as a prompt's only line, if that differs
    problems: Sequence[Problem]
    is_open_ended: bool  # holds a bracket that a later line could close
    open_note: str = ""  # the start of a comment that goes on in the next line


def without_name(argument: Node) -> Node:
    return argument.children[0] if isinstance(argument, Named) else argument


def steps_into(container: Node) -> list[str | int]:
    """The index of each item of a list, or the key of each member of an object."""
    return [each.name if isinstance(each, Named) else index for index, each in enumerate(container.children)]


def count_variants(groups: Sequence[Group]) -> int:
    if len(groups) < 16:
        return prod([group.firsts[-1] for group in groups])
    # Powers keep this quick for many thousands of groups.
    return prod(count**times for count, times in Counter(group.firsts[-1] for group in groups).items())
