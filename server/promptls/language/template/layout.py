"""Lays one wording out for compiling: makes its choices, and nests what its blocks hold.

Whitespace is removed after the choices are made, so a pinned wording reads as it did in its matrix.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias, assert_never, cast

from promptls.language.expansion.matrix import Picks
from promptls.language.messages import ROLE_NAMED
from promptls.language.template.binding import variables_of
from promptls.language.template.scope import CONSTANT, is_local, slot_of
from promptls.language.template.whitespace import Spacing
from promptls.syntax.tree import (
    Alternative,
    BlockClose,
    BlockElse,
    BlockOpen,
    Bracketed,
    Branching,
    BrokenCall,
    Call,
    FragmentUse,
    Group,
    Helper,
    Included,
    ListArgument,
    Literal,
    Named,
    Node,
    Note,
    ObjectArgument,
    Placeholder,
    RoleMarker,
    Tag,
    Text,
    Variable,
)


class CallInList(NamedTuple):
    """As in `[1, $$add(1,1)]`, where its value is no token of its own."""

    call: Call


@dataclass(slots=True)
class Partial:
    """A fragment that is spaced as in Dotprompt: alone on its line, all its lines take that indent."""

    use: FragmentUse
    body: list["Item"]
    indent: str = ""


class Branch(NamedTuple):
    tag: BlockOpen | BlockElse
    body: list["Item"]


@dataclass(slots=True)
class Section:
    """A block. The first branch that holds is filled."""

    branches: list[Branch]


class _Edge(NamedTuple):
    """Where a fragment under `include` starts or ends, with the braces of its use on that side."""

    text: str


Item: TypeAlias = str | RoleMarker | Variable | Helper | Call | CallInList | Partial | Section
_Leaf: TypeAlias = RoleMarker | Variable | Helper | Call | CallInList | BlockOpen | BlockElse | BlockClose
_Flat: TypeAlias = str | _Leaf | Note | _Edge | Included


def laid_out(nodes: Iterable[Node], picks: Picks, has_value: Callable[[Variable], bool]) -> list[Item]:
    """The nodes must be bound. What reads a name that has no value stays as it is written."""
    return _WordingLayout(picks, has_value).items(nodes)


class _WordingLayout:
    def __init__(self, picks: Picks, has_value: Callable[[Variable], bool]) -> None:
        self._picks, self._is_given = picks, has_value
        self._idle_slots: set[str] = set()  # of the open loops that stay as they are written

    def items(self, nodes: Iterable[Node]) -> list[Item]:
        flat = list(self._flattened(nodes))
        if all(type(leaf) is str for leaf in flat):  # as in most wordings of a large matrix
            return ["".join(cast("list[str]", flat))]
        blocks = _blocks_in(flat)
        live: set[Tag] = set()
        # One text stands before each leaf, and one after the last.
        texts: list[list[str]] = [[]]
        leaves: list[_Leaf | Note | _Edge | Partial] = []
        for leaf in flat:
            if isinstance(leaf, str):
                texts[-1].append(leaf)
                continue
            if (
                isinstance(leaf, BlockOpen)
                and leaf in blocks
                and all(self._has_values(tag) for tag in blocks[leaf])
            ):
                live.update(blocks[leaf])
            if isinstance(leaf, Branching):
                (self._idle_slots.discard if leaf in live else self._idle_slots.add)(leaf.slot)
            if isinstance(leaf, Variable | Tag) and self._stays_as_written(leaf, live):
                texts[-1].append(leaf.text)
            else:
                leaves.append(
                    Partial(leaf.use, self.items(leaf.children)) if isinstance(leaf, Included) else leaf
                )
                texts.append([])
        return _nested(Spacing(list(map("".join, texts))), leaves)

    def _flattened(self, nodes: Iterable[Node]) -> Iterator[_Flat]:
        pending: list[tuple[Iterator[Node | _Edge], bool]] = [(iter(nodes), False)]
        while pending:
            siblings, is_in_list = pending[-1]
            inner: Iterable[Node | _Edge] | None = None
            for node in siblings:
                match node:
                    case Text():
                        yield node if isinstance(node, RoleMarker) and node.name in ROLE_NAMED else node.value
                    case Group():
                        inner = node.children[self._picks[node]].children
                    case Variable() | BlockOpen() | BlockElse() | BlockClose() | Helper() | Note() | _Edge():
                        yield node
                    case Call():
                        yield CallInList(node) if is_in_list else node
                    case Bracketed():
                        inner, is_in_list = node.children, is_in_list or node.is_list
                    case Alternative():
                        inner = node.children
                    case Included(is_partial=True):
                        yield node
                    case Included():
                        inner = _between_edges(node)
                    case BrokenCall() | FragmentUse():
                        yield node.text
                    case Literal() | Placeholder() | ListArgument() | ObjectArgument() | Named():
                        raise AssertionError("an argument stands outside any call")
                    case _:
                        assert_never(node)
                if inner is not None:
                    pending.append((iter(inner), is_in_list))
                    break
            else:
                pending.pop()

    def _stays_as_written(self, leaf: Variable | Tag, live: set[Tag]) -> bool:
        if isinstance(leaf, Variable):
            return not self._has_value(leaf)
        return not self._has_values(leaf) if isinstance(leaf, Helper | Note) else leaf not in live

    def _has_values(self, tag: Tag) -> bool:
        return all(map(self._has_value, variables_of(tag)))

    def _has_value(self, variable: Variable) -> bool:
        name = variable.name
        if is_local(name):
            return name.startswith(CONSTANT) or slot_of(name) not in self._idle_slots
        return self._is_given(variable)


def _between_edges(fragment: Included) -> list[Node | _Edge]:
    text = fragment.use.text
    before = [_Edge("{{~")] if text.startswith("{{~") else []
    after = [_Edge("~}}")] if text.endswith("~}}") else []
    return [*before, *fragment.children, *after]


def _blocks_in(flat: list[_Flat]) -> dict[object, list[Tag]]:
    """The tags of each block, by its opener. In a file with errors, some tags are in none."""
    blocks: dict[object, list[Tag]] = {}
    unclosed: list[list[Tag]] = []
    for leaf in flat:
        if type(leaf) is BlockOpen:
            unclosed.append([leaf])
        elif unclosed and isinstance(leaf, BlockElse | BlockClose):
            unclosed[-1].append(leaf)
            if isinstance(leaf, BlockClose):
                tags = unclosed.pop()
                blocks[tags[0]] = tags
    return blocks


def _nested(spacing: Spacing, leaves: list[_Leaf | Note | _Edge | Partial]) -> list[Item]:
    _remove_whitespace(spacing, leaves)
    body: list[Item] = [spacing.texts[0]]
    outer: list[tuple[list[Item], Section]] = []
    for leaf, text in zip(leaves, spacing.texts[1:], strict=True):
        if isinstance(leaf, BlockOpen):
            body.append(section := Section([]))
            outer.append((body, section))
        if isinstance(leaf, BlockOpen | BlockElse):
            outer[-1][1].branches.append(Branch(leaf, body := []))
        elif isinstance(leaf, BlockClose):
            body, _ = outer.pop()
        elif not isinstance(leaf, Note | _Edge):
            body.append(leaf)
        body.append(text)
    return body


def _remove_whitespace(spacing: Spacing, leaves: list[_Leaf | Note | _Edge | Partial]) -> None:
    unclosed: list[list[tuple[int, Tag]]] = []
    for place, leaf in enumerate(leaves):
        match leaf:
            case Variable() | Helper() | _Edge():
                spacing.apply_tildes(place, leaf.text)
            case RoleMarker():
                spacing.apply_tildes(place, leaf.value)
            case Note():
                spacing.apply_tildes(place, leaf.text)
                spacing.remove_line_if_alone(place)
            case Partial():
                spacing.apply_tildes(place, leaf.use.text)
                leaf.indent = spacing.remove_line_if_alone(place)
            case BlockOpen():
                unclosed.append([(place, leaf)])
            case BlockElse():
                unclosed[-1].append((place, leaf))
            case BlockClose():
                spacing.apply_to_block([*unclosed.pop(), (place, leaf)])
            case Call() | CallInList():
                pass
            case _:
                assert_never(leaf)
