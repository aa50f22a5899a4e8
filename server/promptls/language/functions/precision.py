"""Decimal contexts for the steps of a calculation, where a float would overflow or lose digits."""

from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, ROUND_HALF_EVEN, Context

# Nothing traps: an overflow gives an infinity, which `apply` reports.
PRECISE = Context(prec=50, rounding=ROUND_HALF_EVEN, Emin=MIN_EMIN, Emax=MAX_EMAX, traps=[])
# Only for adding and multiplying: a quotient or a root would never end.
EXACT = Context(prec=MAX_PREC, rounding=ROUND_HALF_EVEN, Emin=MIN_EMIN, Emax=MAX_EMAX, traps=[])
