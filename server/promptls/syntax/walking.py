"""Ways through a syntax tree."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator

from promptls.syntax.tree import Group, Node


def walk(nodes: Iterable[Node]) -> Iterator[Node]:
    """The nodes and all below them, in source order."""
    pending = [iter(nodes)]
    while pending:
        for node in pending[-1]:
            yield node
            if node.children:
                pending.append(iter(node.children))
                break
        else:
            pending.pop()


def path_to(root: Node, offset: int) -> list[Node]:
    """The nodes that hold the character at an offset, outermost first."""
    path = [root]
    while child := _child_at(path[-1], offset):
        path.append(child)
    return path


def _child_at(node: Node, offset: int) -> Node | None:
    children = node.written if isinstance(node, Group) else node.children
    index = bisect_right(children, offset, key=lambda each: each.start) - 1
    return children[index] if index >= 0 and offset < children[index].end else None
