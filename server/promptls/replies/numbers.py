"""Numbers as people write them, read exactly."""

import re
import unicodedata
from collections.abc import Iterator
from fractions import Fraction

from promptls.replies.candidate import Candidate, follows, unless_denied

MAX_NUMBER_LENGTH = 1000
_SCALES = {
    "dozen": 12,
    "hundred": 100,
    "thousand": 10**3,
    "lakh": 10**5,
    "million": 10**6,
    "crore": 10**7,
    "billion": 10**9,
    "trillion": 10**12,
    "百": 100,
    "千": 10**3,
    "万": 10**4,
    "亿": 10**8,
    "億": 10**8,
}
_SHORT_SCALES = {"k": 10**3, "m": 10**6, "b": 10**9, "bn": 10**9}
_SCALE = "|".join(_SCALES)
_PARTS = "¼½¾⅐-⅞"
# In scripts that write no spaces, a letter before a digit does not make a name.
_LETTER = rf"[^\W\d_{_PARTS}\u0e00-\u0eff\u2e80-\ud7ff\uf900-\ufaff]"
_DIGITS = r"\d++(?:(?:[.,'’_\u00a0\u2009\u202f]|\{,\}|\\,|[ ](?=0\d\d(?!\d)))\d++)*+"
_NUMBER = re.compile(
    rf"""
    (?P<sign>(?<![\d)%])[-−–+]|(?i:minus|negative)[ ])?
    (?P<currency>\\?[$€£¥₹])?
    (?:
        \\[dt]?frac\{{(?P<top>-?\d++)\}}\{{(?P<bottom>\d++)\}}
      | (?:(?P<whole>\d++)[ ]?)?(?P<part>[{_PARTS}])
      | (?:(?P<units>\d++)[ ])?(?P<numerator>\d++)[/⁄](?P<denominator>\d++)(?![.,/]\d)
      | (?P<digits>{_DIGITS}|(?<![\w.])\.\d++)
        (?:[eE](?P<exponent>[-−+]?\d++)
          |[ ]?(?:[x×*·]|\\times|\\cdot)[ ]?10\^\{{?(?P<power>[-−+]?\d++)\}}?)?
    )
    (?P<scales>(?:[ ]?(?i:{_SCALE})(?!{_LETTER}))*+)
    (?P<short>(?:[kKmMB]|bn)(?!\w))?
    (?P<tail>(?:(?:[:/^]|\*\*|{_LETTER}{{1,3}})[{{(]?-?{_DIGITS})++|[⁰¹²³⁴-⁹⁻π]|[ ]?\\(?:pi|sqrt)|\^)?
    | {_LETTER}++(?:(?:[-‑_^]\{{?)?\d++(?:\.\d++)*+{_LETTER}*+)*+  # a word, with any digits of a name
    """,
    re.VERBOSE,
)
_GROUPED = re.compile(
    r"(?!0)(\d{1,3}(?:([^\d])\d{3})(?:\2\d{3})*|\d{1,2}(?:,\d\d)+,\d{3})(?:(?!\2)[.,](\d+))?"
)
_DECIMAL = re.compile(r"\d*\.\d+|\d+(?:,\d+)?")
_OPERATOR = re.compile(r"(?:√|\\sqrt\{|sqrt\(|[<>≤≥]=? |\b(?:less|more|fewer|greater) than )\$?\Z")
_STEP = re.compile(r"\bstep \Z", re.IGNORECASE)
_LIST_NUMBER = re.compile(r"^[ \t#*]{0,12}(\d{1,3})[.)][*]{0,2}[ \t]+\S", re.MULTILINE)


def _decimal(digits: str) -> Fraction:
    digits = digits.replace("{,}", ",").replace("\\,", " ")
    if digits.count(".") != 1 or not _DECIMAL.fullmatch(digits):
        if grouped := _GROUPED.fullmatch(digits):
            digits = re.sub(r"\D", "", grouped[1]) + f".{grouped[3] or 0}"
        elif not _DECIMAL.fullmatch(digits):
            raise ValueError
    return Fraction(digits.replace(",", "."))


def _magnitude(match: re.Match[str]) -> Fraction:
    if match["top"]:
        return Fraction(int(match["top"]), int(match["bottom"]))
    if match["part"]:
        return int(match["whole"] or 0) + Fraction(unicodedata.numeric(match["part"])).limit_denominator(10)
    if match["numerator"]:
        return int(match["units"] or 0) + Fraction(int(match["numerator"]), int(match["denominator"]))
    exponent = int((match["exponent"] or match["power"] or "0").replace("−", "-"))
    if abs(exponent) > MAX_NUMBER_LENGTH:
        raise ValueError
    return _decimal(match["digits"]) * Fraction(10) ** exponent


def _candidate(match: re.Match[str]) -> Candidate:
    start, end = match.span()
    if match["currency"] and not match["sign"]:
        start = match.end("currency")
    if end - start > MAX_NUMBER_LENGTH:
        return Candidate(start, end, None, f"is longer than the limit of {MAX_NUMBER_LENGTH:,} characters")
    unclear = Candidate(start, end, None, "is no plain number")
    try:
        value = _magnitude(match)
    except (ValueError, ZeroDivisionError):
        return unclear
    for scale in re.findall(_SCALE, match["scales"].lower()):
        value *= _SCALES[scale]
    if short := match["short"]:
        if match["currency"] or short in ("k", "bn"):
            value *= _SHORT_SCALES[short.lower()]
        elif short != "m":  # metres; but 5K may be kelvins or thousands
            return unclear
    return (
        unclear if match["tail"] else Candidate(start, end, value if match["sign"] in (None, "+") else -value)
    )


def read_number(text: str) -> Fraction | None:
    """Of a text that is one number and nothing else."""
    match = _NUMBER.match(text)
    return _candidate(match).value if match and match["scales"] is not None and match[0] == text else None


def numbers_in(text: str) -> Iterator[Candidate]:
    list_numbers = {each.start(1) for each in _LIST_NUMBER.finditer(text)}
    for match in _NUMBER.finditer(text):
        if match["scales"] is None:
            continue
        found = _candidate(match)
        if (len(list_numbers) > 1 and found.start in list_numbers) or follows(_STEP, text, found.start):
            found = found._replace(flaw="only numbers a step")
        elif follows(_OPERATOR, text, found.start):
            found = found._replace(flaw="is only part of the value")
        yield unless_denied(text, found)
