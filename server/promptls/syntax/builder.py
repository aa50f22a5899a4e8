"""Makes the tree's nodes as the parser reduces the grammar's rules."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate
from typing import Any

from promptls.syntax import grammar
from promptls.syntax.limits import MAX_NESTING
from promptls.syntax.literals import name_in, shared
from promptls.syntax.sigils import Sigil
from promptls.syntax.tree import (
    Alternative,
    Bracketed,
    Call,
    FragmentUse,
    Group,
    History,
    Included,
    Lexeme,
    ListArgument,
    Named,
    Node,
    ObjectArgument,
    Text,
    Variable,
    count_variants,
)

# The value of the rule `alternatives`: the runs of nodes, and the bars between them.
Runs = tuple[list[list[Node]], list[Lexeme]]

# In the outline of a bracket's content, these stand for a nested list and for any other node.
_LIST, _NODE = "\x00", "\x01"

_SIGILS = {each.value: each for each in Sigil}  # quicker than calling the enum

# Shared by all groups that hold no other. Tuples, here and in the nodes, are smaller than lists.
_FLAT_FIRSTS = [tuple(range(size + 1)) for size in range(16)]


class TooDeep(Exception):
    def __init__(self, start: int, end: int) -> None:
        self.start, self.end = start, end


def _summary(children: Sequence[Node]) -> tuple[Sequence[Group], int]:
    groups: list[Group] = []
    depth = 0
    for child in children:
        if child.depth:
            groups += child.groups
            if child.depth > depth:
                depth = child.depth
    return tuple(groups), depth


def _deeper(depth: int, opener: Lexeme) -> int:
    if depth >= MAX_NESTING:
        raise TooDeep(opener.start, opener.end)
    return depth + 1


def alternative(start: int, end: int, children: Sequence[Node]) -> Alternative:
    groups, depth = _summary(children)
    return Alternative(start, end, tuple(children), groups, depth, count_variants(groups) if groups else 1)


def group_of(opener: Lexeme, runs: Runs, closer: Lexeme, is_optional: bool = False) -> Group:
    edges = [opener, *runs[1], closer]
    alternatives = [alternative(edges[i].end, edges[i + 1].start, run) for i, run in enumerate(runs[0])]
    if is_optional:
        alternatives.append(Alternative(closer.start, closer.start, (), (), 0, 1))
    return _group(opener, alternatives, closer, is_optional)


def _group(opener: Lexeme, alternatives: list[Alternative], closer: Lexeme, is_optional: bool) -> Group:
    depth = max([each.depth for each in alternatives])
    # Bare alternatives have no brackets, so they add no level to the limit.
    depth = _deeper(depth, opener) if opener.end > opener.start else depth + 1
    counts = [each.count for each in alternatives]
    is_flat = len(counts) < len(_FLAT_FIRSTS) and sum(counts) == len(counts)
    firsts = _FLAT_FIRSTS[len(counts)] if is_flat else tuple(accumulate(counts, initial=0))
    return Group(opener.start, closer.end, tuple(alternatives), depth, is_optional, opener.source, firsts)


def included(use: FragmentUse, children: Sequence[Node], is_partial: bool) -> Included:
    groups, depth = _summary(children)
    return Included(use.start, use.end, tuple(children), groups, depth + 1, use, is_partial)


def with_children(node: Node, children: Sequence[Node]) -> Node:
    """A new node like this one, counted anew."""
    if isinstance(node, Alternative):
        return alternative(node.start, node.end, children)
    groups, depth = _summary(children)
    if isinstance(node, Group):
        alternatives = tuple(each for each in children if isinstance(each, Alternative))
        firsts = tuple(accumulate((each.count for each in alternatives), initial=0))
        return replace(node, children=alternatives, depth=depth + 1, firsts=firsts)
    assert isinstance(node, Bracketed | ListArgument | ObjectArgument | Named | Call)
    is_a_level = not isinstance(node, Named)
    return replace(node, children=tuple(children), groups=groups, depth=depth + 1 if is_a_level else depth)


def as_text(token: Lexeme) -> Text:
    return Text(token.start, token.end, token.text)


def with_bars_as_text(runs: Runs) -> list[Node]:
    nodes = list(runs[0][0])
    for bar, run in zip(runs[1], runs[0][1:], strict=True):
        nodes += as_text(bar), *run
    return nodes


@cache
def _list_content() -> re.Pattern[str]:
    literals = [grammar.pattern(name) for name in ("FLOAT", "BOOL", "QUOTED")]
    constant = "|".join([*literals, r"[-+]?[0-9]+(?:\.[0-9]+)?", _LIST])
    item = rf"\s*+(?>{constant}|{_NODE}|null|None)\s*+"
    return re.compile(rf"\s*+(?>{constant})?\s*+|{item}(?:,{item})++(?:,\s*+)?")


def _outline(node: Node) -> str:
    if isinstance(node, Text):
        return node.value.replace(_LIST, "?").replace(_NODE, "?")
    if isinstance(node, Bracketed):
        return _LIST if node.is_list else "?"
    if isinstance(node, History):
        return node.text
    is_item = isinstance(node, Variable | Call) or (isinstance(node, Group) and not node.is_optional)
    return _NODE if is_item else "?"


def _is_list(opener: Lexeme, content: list[Node]) -> bool:
    return opener.text == "[" and bool(_list_content().fullmatch("".join(map(_outline, content))))


def _bracketed(children: list[Any]) -> Bracketed:
    opener, runs, closer = children
    content = with_bars_as_text(runs)
    groups, depth = _summary(content)
    nodes = (as_text(opener), *content, as_text(closer))
    is_list = closer.text == "]" and _is_list(opener, content)
    return Bracketed(opener.start, closer.end, nodes, groups, _deeper(depth, opener), is_list)


def _choice(children: list[Any]) -> Group | Bracketed:
    opener, runs, closer = children
    return group_of(opener, runs, closer) if runs[1] else _bracketed(children)


def _optional(children: list[Any]) -> Group | Bracketed:
    opener, runs, closer = children
    if closer.text == "]" and _is_list(opener, with_bars_as_text(runs)):
        return _bracketed(children)
    return group_of(opener, runs, closer, is_optional=True)


def _next_alternative(children: list[Any]) -> Runs:
    runs: Runs = children[0]
    runs[1].append(children[1])
    runs[0].append(children[2])
    return runs


def _append_last(children: list[Any]) -> list[Node]:
    items: list[Node] = children[0]
    items.append(children[-1])
    return items


def split_call_opener(opener: Lexeme) -> tuple[Sigil, str]:
    """The sigil and the name in a CALL_OPEN token."""
    text = opener.text
    return _SIGILS[text[:2]], shared(text[2:-1])


def _call(children: list[Any]) -> Call:
    opener, arguments = children[0], tuple(children[1]) if len(children) == 3 else ()
    groups, depth = _summary(arguments)
    sigil, name = split_call_opener(opener)
    return Call(opener.start, children[-1].end, arguments, groups, depth + 1, sigil, name, opener.source)


def _list(children: list[Any]) -> ListArgument:
    items = tuple(children[1]) if len(children) == 3 else ()
    groups, depth = _summary(items)
    return ListArgument(children[0].start, children[-1].end, items, groups, depth + 1)


def _object(children: list[Any]) -> ObjectArgument:
    members = tuple(children[1]) if len(children) == 3 else ()
    groups, depth = _summary(members)
    return ObjectArgument(children[0].start, children[-1].end, members, groups, depth + 1)


def _named(children: list[Any]) -> Named:
    key, _, value = children
    return Named(key.start, value.end, (value,), value.groups, value.depth, name_in(key.text), key.text)


def _argument_choice(children: list[Any]) -> Group:
    opener, arguments, closer = children
    return _group(opener, [alternative(each.start, each.end, (each,)) for each in arguments], closer, False)


_BUILDERS: dict[str, Callable[[list[Any]], Any]] = {
    "start": lambda children: children[0],
    "first_alternative": lambda children: (children, []),
    "next_alternative": _next_alternative,
    "empty_run": lambda children: [],
    "longer_run": _append_last,
    "choice": _choice,
    "optional": _optional,
    "bracketed": _bracketed,
    "call": _call,
    "first_item": lambda children: children,
    "two_items": lambda children: children[::2],
    "next_item": _append_last,
    "argument": lambda children: children[0],
    "list": _list,
    "object": _object,
    "named": _named,
    "argument_choice": _argument_choice,
}


@cache
def rule(start: str) -> grammar.Rule:
    return grammar.Rule(start, _BUILDERS)
