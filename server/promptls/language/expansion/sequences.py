"""Numbered things of several prompts as one lazy sequence: counted and fetched, never enumerated."""

import sys
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from operator import index as as_index
from typing import Generic, TypeVar

Item = TypeVar("Item")


class LazySequence(ABC, Generic[Item]):
    """Indexed from 0, as any sequence. `len` stops at `sys.maxsize`; `count` has no limit."""

    def __init__(self, counts: Sequence[int]) -> None:
        self._counts, self._firsts = counts, list(accumulate(counts, initial=0))
        self.count = self._firsts[-1]

    @abstractmethod
    def _item(self, prompt_index: int, index: int) -> Item: ...

    def __len__(self) -> int:
        if self.count > sys.maxsize:
            raise OverflowError(f"there are too many {type(self).__name__.lower()} for len(): use .count")
        return self.count

    def __bool__(self) -> bool:
        return self.count > 0

    def __getitem__(self, index: int) -> Item:
        index = as_index(index)
        if not -self.count <= index < self.count:
            raise IndexError("index out of range")
        return self._item(*self._located(index % self.count))

    def _located(self, index: int) -> tuple[int, int]:
        """Its prompt's index, and its own in that."""
        prompt = bisect_right(self._firsts, index) - 1
        return prompt, index - self._firsts[prompt]

    def __iter__(self) -> Iterator[Item]:
        for prompt, count in enumerate(self._counts):
            for index in range(count):
                yield self._item(prompt, index)
