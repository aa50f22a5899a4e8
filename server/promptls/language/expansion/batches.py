"""Makes every text of a matrix quickly: the endings of the last groups are built once, and shared."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, product

from promptls.syntax.tree import Group, Included, Node, count_variants

_ENOUGH_ENDINGS = 32  # to outweigh the cost of making each beginning alone


class TextBatcher:
    """Joins what `text_of` gives for parts of a prompt, so they must not depend on each other as tags do.

    `text_of` takes the nodes and the number of their choices. A batch holds at most `most` endings.
    """

    def __init__(self, text_of: Callable[[tuple[Node, ...], int], str], most: int) -> None:
        self._text_of, self._most = text_of, most

    def batches(self, nodes: Sequence[Node], after: Sequence[str] = ("",)) -> Iterator[tuple[str, list[str]]]:
        """Beginnings in order, each with its endings. Each of `after` follows each text of the nodes."""
        nodes = _without_fragment_edges(nodes)
        split, count = len(nodes), len(after)
        while split and (count := count * count_variants(nodes[split - 1].groups)) <= self._most:
            split -= 1
        endings = list(map("".join, product(*(self._texts([node]) for node in nodes[split:]), after)))
        large = nodes[split - 1] if split else None
        if not isinstance(large, Group) or len(endings) >= _ENOUGH_ENDINGS:
            yield from ((start, endings) for start in self._texts(nodes[:split]))
            return
        for start in self._texts(nodes[: split - 1]):
            for alternative in large.children:
                for middle, inner_endings in self.batches(alternative.children, endings):
                    yield start + middle, inner_endings

    def _texts(self, nodes: Sequence[Node]) -> Iterator[str]:
        count = count_variants([group for node in nodes for group in node.groups])
        return map(partial(self._text_of, tuple(nodes)), range(count))


def _without_fragment_edges(nodes: Sequence[Node]) -> Sequence[Node]:
    if not any(isinstance(each, Included) for each in nodes):
        return nodes
    inner = (
        _without_fragment_edges(node.children) if isinstance(node, Included) else [node] for node in nodes
    )
    return list(chain.from_iterable(inner))
