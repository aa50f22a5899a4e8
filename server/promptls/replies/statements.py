"""Which of the numbers in one sentence it states. The others are operands, conditions and circumstances."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from itertools import pairwise

from promptls.replies.base import Span
from promptls.replies.candidate import Candidate, between, is_emphasised
from promptls.replies.sentences import COPULA, FLAGS, INFERENCE, TOTAL


class Role(Enum):
    RESULT = auto()  # the sum is 12
    OBJECT = auto()  # she has 12
    MEASURE = auto()  # at a speed of 12
    CIRCUMSTANCE = auto()  # after 12 days
    OPERAND = auto()  # 12 + x


_DRESS = r"""(?: [\s*_`"'“$€£¥₹~(\[{] | \\[(\[$] | \\(?:text|textbf|mathbf)\{ | (?:\\b|\x08)oxed\{ | US(?=\$)
    | \b(?: about | approximately | around | roughly | exactly | only | just | still | now | then | therefore
    | thus | also
          | simply | indeed | actually | nearly | us | you | equal[ ]to | a[ ]total[ ]of | etwa | environ
          | de(?=[ ]\d) )\b | [约約]
)*+"""
COMPUTES = r"""(?: (?<![<>!])[=≈≡→⇒] | \\(?:approx|equiv) | 等于
    | \b(?: equal(?:s|l?ing)? | giv(?:es?|ing) | (?:to|we|you)[ ](?:get|obtain|find) | yield(?:s|ing)?
    | leav(?:es|ing)(?:[ ]us[ ]with)?
          | result(?:s|ing)[ ]in | total(?:s|l?ing|[ ]of) | becomes
          | (?:comes?|amounts?|simplifies|evaluates|reduces|rounds?|adds?|sums?|works)(?:[ ]
          (?:up|down|out))?[ ]to
          | ergibt | donne | получаем )\b
)"""
_RESULT = re.compile(rf"(?:{COPULA}|{COMPUTES}|[:：]){_DRESS}\Z", FLAGS)
_SIGN = r"""(?: [+×÷·^/] | (?<!\*)\*(?!\*) | \\(?:times|cdot|div) | [ ][-−–x][ ]
    | \b(?:plus|minus|(?:multiplied|divided)[ ]by)\b )"""
_OPERATOR_BEFORE = re.compile(rf"(?<=\S)[ ]?(?:{_SIGN}|(?<=\d[ ])times)[ ({{$\\]{{0,4}}\Z", FLAGS)
_OPERATOR_AFTER = re.compile(
    rf"""[%)}}$]{{0,2}} (?:[ ][a-z]{{1,12}}(?:/[a-z]{{1,12}})?)?? [ ]? (?!/[a-z])
    (?:{_SIGN}[ ]?[\d($\\a-z] | (?:times|(?<=%[ ])of|choose)[ ]\$?\d(?![\d,.]*[ ][a-z]{{3}}) | =[ ]?[-\d$\\(]
      | [-–]\$?[\d,.]++[ ]?= | [-+×/=][ ]*\Z)""",
    FLAGS,
)
_MEASURE = re.compile(rf"\b(?:an?|the)[ ](?:\w+[ ]){{1,2}}of{_DRESS}\Z", FLAGS)
_PREPOSITION = re.compile(
    rf"""(?: \b(?: of | in | on | at | by | for | from | to | with | within | over | under | after | before
        | into | per | than
             | between | across | among | during | above | below | until | through | the | these | those | all
             | each | every
             | his | her | their | its | first | last | next | remaining | other | base | mod(?:ulo)? | least
             | most
             | figure | table | page | question | row | column | line | chapter | section | part | case | day
             | week
             | für | von | nach | mit | pour | en | dans | après | sur | para | con | em | за | из | для
             | через )\b | \# )
    {_DRESS}\Z""",
    FLAGS,
)
# `Apollo 11` is a name, and `at x = 2` a condition.
_NAME_OR_CONDITION = re.compile(
    r"""(?: \b(?!(?:So|Thus|Hence|Therefore|Then|Now|Only|Just|About|Exactly|Approximately|Rs)\b)
        [A-Z][a-z]++[ ]
      | \b(?:at|when|if)[ ][\\($ ]{0,3}[a-z][ ]?=[ ]? )\Z""",
    re.VERBOSE,
)
_ATTRIBUTE = re.compile(r"(?:st|nd|rd|th)\b|-[a-z]|!")
_TITLE = re.compile(r"[-*\d. ]{0,6}\*\*[^*\n]{1,80}(?::\*\*|\*\*:)")
_PARENTHESIS = re.compile(r"(?<!\\)[(（][^()（）]*+[)）]|, who [^,]++,")
# After these the sentence says what follows from its first part.
_CONSEQUENCE = re.compile(
    rf"""{INFERENCE} | \bthen\b | ;
  | ,[ ](?:and[ ])?(?:giving|leaving|making|resulting|yielding|bringing|meaning|total+ing
        |for[ ]a[ ]total|to[ ]get|we[ ]|but[ ])
  | \bwhich[ ](?:gives|equals|rounds|simplifies|results|leaves|makes|comes|yields|amounts)
  | \band[ ]the[ ]total | ,[ ]and(?=[ ](?:since|because)\b)""",
    FLAGS,
)
_REASON = r"""(?: because | since | as(?![ ](?:an?|many|much|likely|well)\b) | if | unless | assuming
    | given[ ]that | although | though
    | weil | wenn | denn | car | parce[ ]que | puisque | porque | perché | так[ ]как | потому[ ]что
    | если )\b"""
_OPENING_CLAUSE = re.compile(
    rf"""\W*+ (?: {_REASON} | (?:when|given|to[ ](?:find|get|convert|calculate|determine))\b )
    .*?, (?=[ ](?!and[ ]|\d+,))""",
    FLAGS,
)
_CLOSING_CLAUSE = re.compile(
    rf"""\b{_REASON} | 因为 | \b(?:when|at|for|with|where)[ ][\\($ ]{{0,3}}[a-z][ ]?=
  | ,[ ](?:with|whe|namely|including|compared|not\b|up[ ]from|down[ ]from|i\.e|e\.g|\w+ed[ ](?:when|at|by))
  | ,[ ]which[ ](?!is[ ]\W{{0,2}}(?:\w+[ ]){{0,2}}?\W?\d[\d.,]*+(?!%?[ ]
  (?:\w+[ ])?(?:more|less|fewer|times|of|\w+er[ ]than)\b))""",
    FLAGS,
)
# These may also stand inside the subject: `the remainder when 9 is halved is 1`.
_RELATIVE = re.compile(
    r"\b(?:that|which(?![ ]is)|whose|who|when|where|while|times[ ]as"
    r"|solution[ ](?:to|of)|satisf\w+)\b|:\W{0,3}\Z",
    FLAGS,
)
_JOINED = re.compile(
    r"[%*$)\\ ]{0,5}(?:[a-z]{1,12}[ ]?)??(?:,|,? ?\b(?:or|and|to)|[-–])"
    r"[ *$(\\]{0,4}(?:(?:maybe|possibly|perhaps) )?"
)
_COORDINATED = re.compile(r"\b(?:and|or|whereas|und|et|ou|oder)\b|,(?! which)", re.IGNORECASE)
_ARITHMETIC = re.compile(rf"[\w)][ ]?{_SIGN}[ ]?[$(]?\d", FLAGS)
_CASES = re.compile(r"\b(?:otherwise|respectively)\b")
_BOTH_SOLVE = re.compile(r"\bor\b")
_SUMS_UP = re.compile(TOTAL, FLAGS)
_LOOK_BACK = 50


def role_of(text: str, number: Candidate) -> Role:
    before = max(number.start - _LOOK_BACK, 0), number.start
    if _OPERATOR_AFTER.match(text, number.end) or _OPERATOR_BEFORE.search(text, *before):
        return Role.OPERAND
    if _ATTRIBUTE.match(text, number.end) or _NAME_OR_CONDITION.search(text, *before):
        return Role.CIRCUMSTANCE
    for pattern, role in (_RESULT, Role.RESULT), (_MEASURE, Role.MEASURE), (_PREPOSITION, Role.CIRCUMSTANCE):
        if pattern.search(text, *before):
            return role
    return Role.OBJECT


def outside_parentheses(text: str, sentence: Span, values: Sequence[Candidate]) -> Sequence[Candidate]:
    """All of them, if none is. `(B)` is a value in parentheses, not a remark that holds one."""
    inside = {
        candidate.start
        for found in _PARENTHESIS.finditer(text, *sentence)
        for candidate in between(values, *found.span())
        if candidate[:2] != (found.start() + 1, found.end() - 1) or not isinstance(candidate.value, str)
    }
    return [each for each in values if each.start not in inside] or values


def last_step(
    text: str, sentence: Span, values: Sequence[Candidate], stated: Sequence[Candidate]
) -> Sequence[Candidate]:
    """The values of a sentence's last step, without those of a reason before or after what is `stated`."""
    if (title := _TITLE.match(text, *sentence)) and between(values, title.end(), sentence[1]):
        sentence = title.end(), sentence[1]
    cuts = (at for found in _CONSEQUENCE.finditer(text, *sentence) for at in found.span())
    edges = [sentence[0], *cuts, sentence[1]]
    for start, end in reversed(list(zip(edges[::2], edges[1::2], strict=True))):
        opening = _OPENING_CLAUSE.match(text, start, end)
        if within := between(values, opening.end() if opening else start, end):
            first = next(iter(between(stated, within[0].start, end)), within[0])
            closing = _CLOSING_CLAUSE.search(text, first.end, end)
            return between(within, start, closing.start() if closing else end)
    return ()


def _are_joined(text: str, one: Candidate, other: Candidate) -> bool:
    if text[one.end : other.start] == " ":
        return role_of(text, one) is not Role.CIRCUMSTANCE  # `in 2019 450 came`
    return bool(_JOINED.fullmatch(text, one.end, other.start))


def _with_alternatives(text: str, number: Candidate, numbers: Sequence[Candidate]) -> list[Candidate]:
    """`5 or 6`, `5 to 6`, `5, 6` and `5 6` state no one number."""
    for one, other in pairwise(numbers):
        if number in (one, other) and _are_joined(text, one, other):
            return [one, other]
    return [number]


def _last_result(text: str, results: Sequence[Candidate]) -> list[Candidate]:
    """Both of `x is 2 and y is 3`, as neither follows from the other."""
    stated = [results[0]]
    for one, other in pairwise(results):
        if _RELATIVE.search(text, one.end, other.start):
            break
        is_beside = _COORDINATED.search(text, one.end, other.start) and not _SUMS_UP.search(
            text, one.end, other.end + 15
        )
        is_worked_out = _ARITHMETIC.search(text, one.end, other.start) and not _BOTH_SOLVE.search(
            text, one.end, other.start
        )
        stated = [*stated, other] if is_beside and not is_worked_out else [other]
    return stated


def stated_in(text: str, sentence: Span, numbers: Sequence[Candidate]) -> tuple[list[Candidate], Role]:
    """Those that the sentence may be about, of the most telling role in its last step."""
    if len(numbers) > 1 and _CASES.search(text, *sentence):
        return list(numbers), Role.RESULT
    numbers = outside_parentheses(text, sentence, numbers)
    roles = {each.start: role_of(text, each) for each in numbers}
    emphasised = [
        number
        for number in numbers
        if is_emphasised(text, number) and roles[number.start] is not Role.OPERAND
    ]
    if len(emphasised) == 1:
        return _with_alternatives(text, emphasised[0], numbers), Role.RESULT
    telling = [each for each in numbers if roles[each.start] in (Role.RESULT, Role.OBJECT) and not each.flaw]
    step = last_step(text, sentence, numbers, telling)
    for role in Role.RESULT, Role.OBJECT, Role.MEASURE:
        if stated := [each for each in step if roles[each.start] is role]:
            stated = _last_result(text, stated) if role is Role.RESULT else stated
            if any(roles[each.start] is Role.OPERAND for each in step[-1:]) and role is not Role.RESULT:
                break
            return _with_alternatives(text, stated[0], step) if len(stated) == 1 else stated, role
    return [each for each in step if roles[each.start] is Role.CIRCUMSTANCE], Role.CIRCUMSTANCE
