"""Numbers the ways to choose from groups and variables, so any one is found without the others."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import prod

from promptls.language.variables import Axis
from promptls.syntax.tree import Group, Node, Variable
from promptls.syntax.walking import walk

Picks = dict[Group, int]  # the index of the chosen alternative, for each group that is reached

MAX_CHECKED_ROWS = 100
_BITS_AT_A_TIME = 4096


def _digits(number: int, bases: Sequence[int]) -> list[int]:
    """A number in mixed radix. The last base varies fastest."""
    if number.bit_length() > _BITS_AT_A_TIME and len(bases) > 1:
        # Halving avoids dividing a huge number once for each of thousands of bases.
        half = len(bases) // 2
        high, low = divmod(number, prod(bases[half:]))
        return _digits(high, bases[:half]) + _digits(low, bases[half:])
    digits = []
    for base in reversed(bases):
        number, digit = divmod(number, base)
        digits.append(digit)
    return digits[::-1]


def nth_picks(groups: Sequence[Group], number: int) -> Picks:
    picks: Picks = {}
    pending = [(groups, number)]
    while pending:
        groups, number = pending.pop()
        for group, digit in zip(groups, _digits(number, [each.firsts[-1] for each in groups]), strict=True):
            picks[group] = index = bisect_right(group.firsts, digit) - 1
            if inner := group.children[index].groups:
                pending.append((inner, digit - group.firsts[index]))
    return picks


def number_of_picks(groups: Sequence[Group], picks: Picks) -> int:
    """The inverse of `nth_picks`. A group that has no pick takes its first alternative."""
    number = 0
    for group in groups:
        index = picks.get(group, 0)
        number = (
            number * group.count + group.firsts[index] + number_of_picks(group.children[index].groups, picks)
        )
    return number


def reached_groups(groups: Sequence[Group], picks: Picks) -> Iterator[Group]:
    """In source order."""
    pending = list(reversed(groups))
    while pending:
        group = pending.pop()
        yield group
        pending += reversed(group.children[picks[group]].groups)


def _sizes(axes: Sequence[Axis]) -> dict[tuple[int, int], int]:
    return {axis.rank: len(axis.values) for axis in axes}


def nth_values(axes: Sequence[Axis], number: int) -> dict[str, int]:
    """The index of each variable's value."""
    if not axes:
        return {}
    sizes = _sizes(axes)
    digits = dict(zip(sizes, _digits(number, list(sizes.values())), strict=True))
    return {axis.name: digits[axis.rank] for axis in axes}


def number_of_values(axes: Sequence[Axis], indexes: Mapping[str, int]) -> int:
    """The inverse of `nth_values`."""
    number = 0
    for axis in {axis.rank: axis for axis in axes}.values():
        number = number * len(axis.values) + indexes[axis.name]
    return number


def count_values(axes: Sequence[Axis]) -> int:
    return prod(_sizes(axes).values())


def count_checked_values(axes: Sequence[Axis]) -> int:
    """As if each table ended early, so that a keystroke costs no more for a long one."""
    sizes = _sizes(axes)
    sizes |= {
        axis.rank: min(len(axis.values), MAX_CHECKED_ROWS) for axis in axes if axis.values.is_from_table
    }
    return prod(sizes.values())


def variable_names(nodes: Iterable[Node]) -> set[str]:
    return {node.name for node in walk(nodes) if isinstance(node, Variable)}


def axes_named(names: Iterable[str], variables: Mapping[str, Axis]) -> list[Axis]:
    """The slowest first."""
    axes = [variables[name] for name in sorted(names) if name in variables]
    return sorted(axes, key=lambda axis: axis.rank)
