"""Numbers as people write them, read exactly."""

import re
import unicodedata
from collections.abc import Iterator
from fractions import Fraction

from promptls.replies.candidate import LETTER, Candidate, follows, may_follow, unless_denied

MAX_NUMBER_LENGTH = 1000
NUMBERS_A_STEP = "only numbers a step"
_SCALES = {
    "dozen": 12,
    "hundred": 100,
    "thousand": 10**3,
    "lakh": 10**5,
    "million": 10**6,
    "crore": 10**7,
    "billion": 10**9,
    "bn": 10**9,
    "trillion": 10**12,
    "百": 100,
    "千": 10**3,
    "천": 10**3,
    **dict.fromkeys("万萬만", 10**4),
    **dict.fromkeys("亿億억", 10**8),
}
_SHORT_SCALES = {"k": 10**3, "m": 10**6, "b": 10**9}
_SCALE = "|".join(_SCALES)
# These change the number too, in ways that are not read.
_UNREAD_SCALE = (
    r"(?i:[mb]il[lh]?(?:i?[oóõã][neo]|iard|jo[ne]|jard)|tausend|quadrillion|(?:mil|mille|mio|mrd|pi|squared|cubed|mod)\b"
    r"|тыс|млн|млрд|миллион|миллиард|and[ ]a[ ](?:half|third|quarter)\b)"
)
_GAP = r"(?:[ \u00a0\u202f~*$-]|\\[ ,;)]|\\text\{){0,5}"
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
_AS_DIGITS = str.maketrans(_SUPERSCRIPTS + "−", "0123456789--")
_SPACED = r"[1-9]\d{0,2}(?:[ ]\d{3}(?!\d))++"
_DIGITS = (
    rf"(?:{_SPACED}|\d++)" + r"(?:(?:[.,'’_\u00a0\u2009\u202f]|\{,\}|\\,|[ ](?=0\d\d(?!\d))|,\\!)\d++)*+"
)
# No number starts in these, so a run of them is passed over in one step.
_PROSE = r"(?:[\s=*(),:;]|\.(?!\d)|(?!(?i:minus|negative))[A-Za-z]++(?=[\s.,:]))++"
_NUMBER = re.compile(
    rf"""
    {_PROSE}
  | (?P<sign>(?<![\d)%])[-−–‑－负負+]|(?<=[{{$])[-−][ ]|(?i:minus|negative)[ ])?
    (?P<currency>\\?[$€£¥₹])?
    (?:
        (?:(?P<before>\d++)[ ]?)?
        \\[dt]?frac[ ]?(?P<top>\d|\{{-?\d++\}})[ ]?(?P<bottom>\d|\{{\d++\}})
      | (?:(?P<whole>\d++)[ ]?)?(?P<part>[¼½¾⅐-⅞])
      | (?:(?P<units>\d++)[ ])?(?P<numerator>\d++)(?:[/⁄]|[ ]/[ ])(?P<denominator>\d++)(?![.,/]\d)
      | (?P<digits>{_DIGITS}|(?<![\w.])\.\d++)
        (?:[eE](?P<exponent>[-−+]?\d++)
          |[ ]?(?:[x×*·]|\\times|\\cdot)[ ]?10
           (?P<power>\^[-−+]?\d++|\^\{{[-−+]?\d++\}}|[{_SUPERSCRIPTS}]++))?
    )
    (?P<scales>(?:{_GAP}(?i:(?:{_SCALE})s?)(?!{LETTER})|[百千万萬亿億])*+)
    (?P<short>[kKmMB](?!\w))?
    (?P<tail>
        (?:(?:[:/^]|\*\*|{LETTER}{{1,3}})[{{(]?-?{_DIGITS})++ | [{_SUPERSCRIPTS}] | \^(?!\{{?\\circ)
      | [ ]?(?:[π√]|\\(?:pi|sqrt|[dt]?frac)) | !(?=[}}$]) | [ixyn](?=[}}$.]|\Z) | [xyn]?[ ]?[-+][ ]?[xyn]\b
      | {_GAP}{_UNREAD_SCALE}
    )?
    | (?:{LETTER}++|\}}(?=\^))(?:(?:[-‑_^]\{{?-?)?\d++(?:\.\d++)*+{LETTER}*+)*+  # a word or name
    """,
    re.VERBOSE,
)
_GROUPED = re.compile(
    r"(?!0)(\d{1,3}(?:([^\d])\d{3})(?:\2\d{3})*|\d{1,2}(?:,\d\d)+,\d{3})(?:(?!\2)[.,](\d+))?"
)
_DECIMAL = re.compile(r"\d*\.\d+|\d+(?:,\d+)?")
# Plain spaces may group thousands, or part two numbers. No number of its own starts with a 0.
_MAY_BE_SEVERAL = re.compile(r"[1-9]\d{0,2}(?: [1-9]\d\d)++(?! 0)")
_WORD_AFTER = re.compile(rf"[ -]?(?!(?:euro|dollar)s\b){LETTER}")
_OPERATOR = re.compile(
    r"""(?:
        [√±≤≥] | \\(?:sqrt|ln|log|sin|cos|tan|exp|pm|[dt]?frac|[lg]eq?)
      | \b(?:sqrt|ln|log|sin|cos|tan)\( | \}\{
      | (?:(?<=[\w):][ ])|(?<=(?<![\w<])[a-z]))[<>]=?
      | \b(?:(?:less|more|fewer|greater)[ ]than|at[ ](?:least|most)) | (?:\bis|=)[ ][-−]
      | (?:(?<!\w)[xynπ]|\\?\bpi)(?:[ ]?[-+/])? (?<![xyn]) | (?<![\w*])-\*+
    )[ {($]{0,2}\Z""",
    re.VERBOSE,
)
# How each of those operators ends, and `step`. Few numbers follow one of these.
_TELLING_ENDS = (
    *"√±≤≥}<>-−+/πxyn",
    *(
        "sqrt",
        "log",
        "cos",
        "exp",
        "pm",
        "frac",
        "\\le",
        "\\ge",
        "eq",
        "<=",
        ">=",
        "least",
        "most",
        "pi",
        "step",
    ),
)
_SYMBOL = re.compile(r"(?<!\w)[xynπ]\Z")
_STEP = re.compile(r"\bstep \Z", re.IGNORECASE)
_LIST_NUMBER = re.compile(r"^[ \t#*]{0,12}(\d{1,3})[.)][*]{0,2}[ \t]+\S", re.MULTILINE)


def _decimal(digits: str) -> Fraction:
    if digits.isdecimal():
        return Fraction(int(digits))
    digits = digits.replace("{,}", ",").replace("\\,", " ").replace("\\!", "")
    if digits.count(".") != 1 or not _DECIMAL.fullmatch(digits):
        if grouped := _GROUPED.fullmatch(digits):
            digits = re.sub(r"\D", "", grouped[1]) + f".{grouped[3] or 0}"
        elif not _DECIMAL.fullmatch(digits):
            raise ValueError
    return Fraction(digits.replace(",", "."))


def _magnitude(match: re.Match[str]) -> Fraction:
    if match["top"]:
        top, bottom = (int(each.strip("{}")) for each in match.group("top", "bottom"))
        return int(match["before"] or 0) + Fraction(top, bottom)
    if match["part"]:
        return int(match["whole"] or 0) + Fraction(unicodedata.numeric(match["part"])).limit_denominator(10)
    if match["numerator"]:
        return int(match["units"] or 0) + Fraction(int(match["numerator"]), int(match["denominator"]))
    exponent = int((match["exponent"] or match["power"] or "0").strip("^{}").translate(_AS_DIGITS))
    if abs(exponent) > MAX_NUMBER_LENGTH:
        raise ValueError
    return _decimal(match["digits"]) * Fraction(10) ** exponent if exponent else _decimal(match["digits"])


def _may_be_several(match: re.Match[str]) -> bool:
    """As in `100 200 300` and `3 500 ml bottles`."""
    groups = _MAY_BE_SEVERAL.match(match["digits"] or "")
    if not groups or match["currency"]:
        return False
    is_even = groups[0].index(" ") == 3
    return is_even or (
        groups[0].count(" ") == 1 and bool(_WORD_AFTER.match(match.string, match.end("digits")))
    )


def _candidate(match: re.Match[str]) -> Candidate:
    start, end = match.span()
    if match[0].isdecimal() and end - start <= MAX_NUMBER_LENGTH:
        return Candidate(start, end, Fraction(int(match[0])))
    if match["currency"] and not match["sign"]:
        start = match.end("currency")
    if end - start > MAX_NUMBER_LENGTH:
        return Candidate(start, end, None, f"is longer than the limit of {MAX_NUMBER_LENGTH:,} characters")
    if _may_be_several(match):
        return Candidate(start, end, None, "may be one number or several")
    unclear = Candidate(start, end, None, "is no plain number")
    try:
        value = _magnitude(match)
    except (ValueError, ZeroDivisionError):
        return unclear
    for scale in re.findall(_SCALE, match["scales"].lower()):
        value *= _SCALES[scale]
    if short := match["short"]:
        if match["currency"] or short == "k":
            value *= _SHORT_SCALES[short.lower()]
        elif short != "m":  # metres; but 5K may be kelvins or thousands
            return unclear
    return (
        unclear if match["tail"] else Candidate(start, end, value if match["sign"] in (None, "+") else -value)
    )


def read_number(text: str) -> Fraction | None:
    """Of a list's item that is one number and nothing else. In `[1 250]` a space may part two items."""
    match = None if _MAY_BE_SEVERAL.search(text) else _NUMBER.match(text)
    return _candidate(match).value if match and match["scales"] is not None and match[0] == text else None


def numbers_in(text: str) -> Iterator[Candidate]:
    list_numbers = {each.start(1) for each in _LIST_NUMBER.finditer(text)} if "\n" in text else ()
    for match in _NUMBER.finditer(text):
        if match["scales"] is None:
            continue
        found = _candidate(match)
        if len(list_numbers) > 1 and found.start in list_numbers:
            found = found._replace(flaw=NUMBERS_A_STEP)
        elif may_follow(_TELLING_ENDS, text, found.start):
            if follows(_STEP, text, found.start):
                found = found._replace(flaw=NUMBERS_A_STEP)
            elif follows(_OPERATOR, text, found.start) or (
                match["sign"] and follows(_SYMBOL, text, found.start)
            ):
                found = found._replace(flaw="is only part of the value")
        yield unless_denied(text, found)
