"""Sets of small numbers as Python ints. `to_bytes(size, "little")` turns one into a packed mask."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

Label = TypeVar("Label")

_BITS_OF_BYTE = [tuple(bit for bit in range(8) if byte >> bit & 1) for byte in range(256)]


def bitset_of(numbers: Sequence[int]) -> int:
    # Setting bits on an int one by one would copy it each time.
    packed = bytearray(max(numbers, default=0) // 8 + 1)
    for number in numbers:
        packed[number >> 3] |= 1 << (number & 7)
    return int.from_bytes(packed, "little")


def members_of(bitset: int) -> list[int]:
    packed = bitset.to_bytes((bitset.bit_length() + 7) // 8, "little")
    return [8 * index + bit for index, byte in enumerate(packed) if byte for bit in _BITS_OF_BYTE[byte]]


def split_overlaps(labelled: Iterable[tuple[int, Label]]) -> list[tuple[int, tuple[Label, ...]]]:
    """Cut sets into disjoint parts, each with the labels, in order, of the sets that hold it."""
    parts: list[tuple[int, tuple[Label, ...]]] = []
    covered = 0
    for bitset, label in labelled:
        if bitset & covered:
            for index, (part, labels) in enumerate(parts[:]):
                if shared := part & bitset:
                    parts[index] = (shared, (*labels, label))
                    if shared != part:
                        parts.append((part ^ shared, labels))
        if fresh := bitset & ~covered:
            parts.append((fresh, (label,)))
            covered |= fresh
    return parts
