"""Small numbers written as words. Most are no answer: `one of the two ways`."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction

from promptls.replies.candidate import START, Candidate, between, follows, unless_denied
from promptls.replies.cues import folded
from promptls.replies.numbers import NUMBERS_A_STEP, numbers_in
from promptls.replies.sentences import COPULA, FLAGS, INFERS, sentences_in

_ENGLISH = (
    "zero one two three four five six seven eight nine ten eleven twelve"
    " thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
# From two on, as most words for one are also the article. A dash stands for a word that is also English.
_FROM_TWO = (
    "zwei drei vier fünf sechs sieben acht neun zehn - zwölf",
    "deux trois quatre cinq six sept huit neuf dix onze douze",
    "dos tres cuatro cinco seis siete ocho nueve diez - doce",
    "dois três quatro cinco seis sete oito nove dez onze doze",
    "- tre quattro cinque - sette otto nove dieci undici dodici",
    "два три четыре пять шесть семь восемь девять десять одиннадцать двенадцать",
)
_VALUES = {
    **{word: value for words in _FROM_TWO for value, word in enumerate(words.split(), 2) if word != "-"},
    **{word: value for value, word in enumerate(_ENGLISH.split())},
    **{word: value * 10 for value, word in enumerate(_TENS.split(), 2)},
}
_ANY = "|".join(_VALUES)
_WORD = re.compile(
    rf"""
    (?<![\w-])
    (?: (?P<tens>{"|".join(_TENS.split())})[- ](?P<units>{"|".join(_ENGLISH.split()[1:10])})
        | (?P<word>{_ANY}) )\b
    (?P<longer>  # the words of a larger number or of a fraction, which are not read
        (?: -\w++ | [ ](?:and[ ](?:a[ ])?)?
            (?:{_ANY}|(?:hundred|thousand|[mb]illion|dozen|point|half|third|quarter
                |fourth|fifth|tenth|cent|mil|mille|тысяч|сот)\w?)\b )++
    )?
    """,
    FLAGS,
)
_LETTERS = re.compile(r"\w{3,}")
_STATED = re.compile(
    rf"""(?: {COPULA} | \b(?:ha(?:s|ve|d|y|t)|equals|gives|makes|gibt|y[ ]a|total[ ]of|see|count|needs?)
        | [:=>{{] | \*\* | ^ )
    (?:[ ](?:only|just|exactly|about))? [\s*"]{{0,4}} \Z""",
    FLAGS,
)
_ENDS = re.compile(r"[*\"]{0,3}(?:[.!}<]|[ ]?\(|[ \r]*$)|\*\*", re.MULTILINE)
_AT_MARKER = re.compile(r"answer(?: is)?[:*\s]{1,6}\Z", re.IGNORECASE)
_COUNTS_ONE = re.compile(r"(?:there is|there's|only|just|exactly|has|have) \Z", re.IGNORECASE)
_COMPOUND = re.compile(r"(?<=[百千万萬亿億만억])\d")
_FIRST_ITEM = re.compile(r"(?<=\n)1[.)] \S")
_CITATION = re.compile(r"(?<=[a-z]{3} \[)\d\d?\]")
_NEEDED = re.compile(r"\b(?:needs?|must|requires?)(?: \w+){0,2} at least [*$]{0,3}\Z")
_PART = re.compile(r" (?:of|or more|ways? to (?:see|look|think))\b")


def _candidate(match: re.Match[str]) -> Candidate:
    words = (each.casefold() for each in match.group("tens", "units", "word") if each)
    values = [_VALUES.get(each) for each in words]
    if match["longer"] or None in values:
        return Candidate(*match.span(), None, "is no plain number")
    return Candidate(*match.span(), Fraction(sum(each or 0 for each in values)))


def _has_number_word(text: str) -> bool:
    return not _VALUES.keys().isdisjoint(_LETTERS.findall(folded(text)))


def number_words_in(text: str, numerals: Sequence[Candidate]) -> Iterator[Candidate]:
    """Beside numerals, a word counts only at the end of a statement, or in a conclusion that has none."""
    if not _has_number_word(text):
        return
    for start, end in sentences_in(text):
        if not _has_number_word(text[start:end]):
            continue
        has_numeral = bool(between(numerals, start, end))
        is_free = not numerals or (not has_numeral and bool(INFERS.match(text, start, end)))
        has_stated = False
        for match in _WORD.finditer(text, start, end):
            at = match.start()
            is_last = bool(_ENDS.match(text, match.end()))
            is_pronoun = match[0].lower() == "one" and not is_last and not follows(_COUNTS_ONE, text, at)
            if is_pronoun or _PART.match(text, match.end()):
                continue
            is_alternative = has_stated and text.endswith((" or ", " to "), 0, at)
            is_stated = follows(_STATED, text, at) and (is_free or is_last or follows(_AT_MARKER, text, at))
            if is_stated or is_alternative:
                has_stated = True
                yield unless_denied(text, _candidate(match))


def _is_part(text: str, numeral: Candidate) -> bool:
    """Either half of `3万5千`."""
    return bool(_COMPOUND.match(text, numeral.start) or _COMPOUND.match(text, numeral.end))


def _as_amount(text: str, numeral: Candidate) -> Candidate:
    if _is_part(text, numeral):
        numeral = numeral._replace(flaw="is no plain number")
    # `She needs at least 9` answers with 9, though `it is at least 9` does not.
    is_needed = numeral.flaw and numeral.value is not None and follows(_NEEDED, text, numeral.start)
    return numeral._replace(flaw="") if is_needed else numeral


def amounts_in(text: str) -> list[Candidate]:
    """The numerals and number words that may be an answer."""
    numerals = [
        _as_amount(text, number)
        for number in numbers_in(text)
        if number.flaw != NUMBERS_A_STEP
        and not (_FIRST_ITEM.match(text, number.start) or _CITATION.match(text, number.start))
    ]
    return sorted([*numerals, *number_words_in(text, numerals)], key=START)
