"""Functions of lists of numbers, each rounded to a float only at its end."""

from collections.abc import Iterable
from decimal import Decimal
from functools import reduce

from promptls.language.functions.errors import require, within_digit_limit
from promptls.language.functions.precision import EXACT, PRECISE


def not_empty(values: list[float]) -> list[float]:
    require(len(values) > 0, "the list must not be empty")
    return values


def total(values: Iterable[float]) -> float:
    return float(_exact_sum(map(EXACT.create_decimal, values)))


def mean(values: list[float]) -> float:
    return float(PRECISE.divide(_exact_sum(map(EXACT.create_decimal, not_empty(values))), len(values)))


def median(values: list[float]) -> float:
    ordered = sorted(values)
    return mean(ordered[(len(ordered) - 1) // 2 : len(ordered) // 2 + 1])


def product(values: list[float]) -> float:
    integers = [value for value in values if isinstance(value, int)]
    if len(integers) < len(values):
        return float(_precise_product(values))
    if 0 in integers:
        return 0
    # Without a zero the product never shrinks, so the first step over the limit settles it.
    return reduce(lambda so_far, value: within_digit_limit(so_far * value), integers, 1)


def geometric_mean(values: list[float]) -> float:
    require(min(not_empty(values)) >= 0, "the values must not be negative")
    return float(PRECISE.power(_precise_product(values), PRECISE.divide(1, len(values))))


def l2_norm(values: list[float]) -> float:
    return float(_norm(values))


def dot_product(left: list[float], right: list[float]) -> float:
    return float(_exact_dot_product(left, right))


def cosine_similarity(left: list[float], right: list[float]) -> float:
    numerator = _exact_dot_product(left, right)
    require(any(not_empty(left)) and any(right), "neither list may be all zeros")
    return float(PRECISE.divide(numerator, PRECISE.multiply(_norm(left), _norm(right))))


def _exact_sum(terms: Iterable[Decimal]) -> Decimal:
    return reduce(EXACT.add, terms, Decimal(0))


def _exact_dot_product(left: list[float], right: list[float]) -> Decimal:
    require(len(left) == len(right), "the lists must have the same length")
    return _exact_sum(map(EXACT.multiply, map(EXACT.create_decimal, left), map(EXACT.create_decimal, right)))


def _precise_product(values: list[float]) -> Decimal:
    return reduce(PRECISE.multiply, map(PRECISE.create_decimal, values), Decimal(1))


def _norm(values: list[float]) -> Decimal:
    squares = (PRECISE.multiply(value, value) for value in map(PRECISE.create_decimal, values))
    return PRECISE.sqrt(reduce(PRECISE.add, squares, Decimal(0)))
