"""Sets of token ids. A small one stays a list, since a bitset of a large vocabulary costs its whole width."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from promptls.extras import needing_extra
from promptls.guide.bitsets import bitset_of, members_of

if TYPE_CHECKING:
    from numpy import int32
    from numpy.typing import NDArray

_MOST_LISTED = 200


class TokenSet:
    """Never changes, and compares by identity."""

    def __init__(self, listed: Sequence[int], bitset: int = 0) -> None:
        is_small = len(listed) <= _MOST_LISTED
        self.listed, self.bitset = (listed, bitset) if is_small else ((), bitset | bitset_of(listed))

    def approximate_bytes(self) -> int:
        return 300 + 8 * len(self.listed) + self.bitset.bit_length() // 7


class Allowed:
    """The union of some sets, in each form that a caller has asked for."""

    def __init__(self, parts: Iterable[TokenSet], vocabulary_size: int) -> None:
        self._parts, self._mask_bytes = parts, (vocabulary_size + 31) // 32 * 4

    @cached_property
    def packed(self) -> bytearray:
        """Token `n` is bit `n % 8` of byte `n // 8`."""
        bitset = 0
        for part in self._parts:
            if part.bitset:
                bitset = bitset | part.bitset if bitset else part.bitset
        packed = bytearray(bitset.to_bytes(self._mask_bytes, "little") if bitset else self._mask_bytes)
        for part in self._parts:
            for token in part.listed:
                packed[token >> 3] |= 1 << (token & 7)
        return packed

    @cached_property
    def array(self) -> NDArray[int32]:
        with needing_extra("guide", "A mask"):
            import numpy
        return numpy.frombuffer(self.packed, "<i4")

    def ids(self) -> list[int]:
        if any(part.bitset for part in self._parts):
            return members_of(int.from_bytes(self.packed, "little"))
        return sorted({token for part in self._parts for token in part.listed})
