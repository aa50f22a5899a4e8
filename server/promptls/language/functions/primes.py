"""Primality and factoring, exact within fixed bounds."""

import math

from promptls.language.functions.errors import require

PRIMALITY_POWER_OF_TEN = 24
PRIMALITY_BOUND = f"10^{PRIMALITY_POWER_OF_TEN}"
FACTORING_POWER_OF_TEN = 12
FACTORING_BOUND = f"10^{FACTORING_POWER_OF_TEN}"

# As Miller-Rabin witnesses these expose every composite below 3.3 * 10^24 (Sorenson and Webster, 2015).
_SMALL_PRIMES = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41)


def is_prime(x: int) -> bool:
    require(x <= 10**PRIMALITY_POWER_OF_TEN, f"x must be at most {PRIMALITY_BOUND}")
    if x <= _SMALL_PRIMES[-1]:
        return x in _SMALL_PRIMES
    return all(x % prime for prime in _SMALL_PRIMES) and all(
        _passes_miller_rabin(x, witness) for witness in _SMALL_PRIMES
    )


def _passes_miller_rabin(x: int, witness: int) -> bool:
    twos = ((x - 1) & (1 - x)).bit_length() - 1
    residue = pow(witness, (x - 1) >> twos, x)
    if residue == 1:
        return True
    for _ in range(twos):
        if residue == x - 1:
            return True
        residue = residue * residue % x
    return False


def prime_factors(x: int) -> list[int]:
    _require_factorable("x", x)
    return sorted(_factors(x))


def euler_totient(n: int) -> int:
    _require_factorable("n", n)
    count = n
    for prime in set(_factors(n)):
        count -= count // prime
    return count


def _require_factorable(name: str, value: int) -> None:
    require(value > 0, f"{name} must be positive")
    require(value <= 10**FACTORING_POWER_OF_TEN, f"{name} must be at most {FACTORING_BOUND}")


def _factors(x: int) -> list[int]:
    if x == 1:
        return []
    if is_prime(x):
        return [x]
    divisor = _proper_divisor(x)
    return _factors(divisor) + _factors(x // divisor)


def _proper_divisor(composite: int) -> int:
    for candidate in (*_SMALL_PRIMES, math.isqrt(composite)):
        if composite % candidate == 0:
            return candidate
    # Pollard's rho takes about a thousand steps at the bound, where trial division takes a million.
    increment = 0
    divisor = composite
    while divisor == composite:
        increment += 1
        slow = fast = 2
        divisor = 1
        while divisor == 1:
            slow = (slow * slow + increment) % composite
            fast = fast * fast + increment
            fast = (fast * fast + increment) % composite
            divisor = math.gcd(slow - fast, composite)
    return divisor
