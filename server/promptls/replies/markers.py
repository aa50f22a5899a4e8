"""Where a reply marks its answer, and which candidates a marker points at."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from promptls.replies.candidate import ORNAMENT, START, Candidate, between, follows
from promptls.replies.cues import Cued

# Every repeat is bounded or runs once a line, so the time is linear.
_MARKER = re.compile(
    r"(?P<box>\\boxed ?\{)|(?P<tag><answer>)|(?P<key>\"(?:final_)?answer\" ?:)"
    r"|(?P<heading>^[^\w\n\"]{0,12}(?:final )?answer[*_]{0,3}(?: ?[:：]|[ \t]{0,9}\r?$))"
    r"|(?P<label>(?<![a-z])(?<!wrong )(?<!your )(?<!incorrect )answer[*_]{0,3} ?[:：])"
    r"|(?P<phrase>(?<![a-z])the (?:final |correct |right )?(?:answer|result) is\b)"
    r"|(?P<line>^[ \t]{0,8}(?:####(?!.{0,12}answer)|(?-i:A:)))",
    re.IGNORECASE | re.MULTILINE,
)
_ANSWER = r"""(?: antwort | ergebnis | réponse | résultat | respuesta | resultado | resposta | risposta
    | risultato
    | antwoord | odpowiedź | cevap | jawaban | ответ | результат | відповідь | الإجابة | الجواب | उत्तर )"""
_RIGHT = r"(?:[ ](?:final[e]?|correct[ae]|correta|corretta|exacte))?"
_CHOICE = r"(?:option|choice|letter|label|category|class|classification|sentiment|topic|verdict|intent)"
# With `pick`, only the markers above count, so that its results stay as they are.
_MORE_MARKERS = rf"""
    (?P<other_label>
        (?<!\w) {_ANSWER}{_RIGHT} [*_]{{0,3}}[ ]?[:：]
      | (?:答案?|答え|回答|正解|정답|답) [*_]{{0,3}}[ ]?[:：]
    )
  | (?P<other_phrase>
        (?<!\w) {_ANSWER}{_RIGHT}[ ](?:ist|lautet|est|es|é|è|is|[—–-]|равен)(?!\w)
      | 答案[是为為选] | 应选 | 故选 | 选项[是为] | 答えは | 正解は | 정답은 | 답은
      | (?<!\w) (?:the|my|our|correct|final|best)[ ]
      (?:(?:best|closest|final|correct|right|most[ ]\w+)[ ])?answer
        (?:[ ]to[ ](?:the|your|this)[ ](?:question|problem))? [ ](?:is|(?:would|should|must|will)[ ]be)\b
      | (?<!\w) final[ ](?:value|result)(?:[ ]is)?[*_]{{0,3}}: )
  | (?P<choice>  # for labels only: `I pick 3 marbles` answers nothing
        (?<!\w) (?:correct|best|right|closest|final|overall|predicted|most[ ]\w+)[ ]{_CHOICE}
        (?: [ ](?:is|would[ ]be)\b | [*_]{{0,3}}: )
      | ^[^\w\n]{{0,12}} {_CHOICE} (?<!option)(?<!choice) [*_]{{0,3}}: | "{_CHOICE}"[ ]?:
      | (?<!\w) I(?:[ ]would|[ ]will|['’]d|['’]ll)?[ ](?:choose|select|pick|go[ ]with)\b )
  | (?P<other_box> \x08oxed\{{ | \\fbox\{{ )  # in JSON, an unescaped backslash-b becomes a backspace
"""
# No marker starts inside a word or, within a line, at a space. Most places are ruled out by that.
_MAY_START = r"(?:(?<![a-z])(?! )|(?![a-z ])|^)"
MARKER = re.compile(rf"{_MAY_START}(?:{_MARKER.pattern}|(?x:{_MORE_MARKERS}))", _MARKER.flags)
# A new marker needs a cue here.
MARKERS = Cued(
    MARKER,
    "answer|result|oxed|fbox|####|a:|final value|option|choice|letter|label|category|class|sentiment|topic"
    "|verdict|intent|choose|select|pick|go with|antwo|ergebnis|réponse|résultat|respuesta|sposta|risultato"
    "|odpowiedź|cevap|jawaban|ответ|результат|відповідь|الإجابة|الجواب|उत्तर|答|正解|选|답",
)
_ABOUT_THE_ANSWER = re.compile(
    r"\b(?:how|why|if|whether|thought|think that)\b[^.,:;\n]{0,25}\Z", re.IGNORECASE
)
_CLOSERS = {"tag": re.compile("</answer>", re.IGNORECASE), "key": re.compile(r',\s{0,40}"\w{1,40}" ?:|\}')}
_HEDGE = (
    r"(?:approximately|about|around|roughly|exactly|therefore|thus|simply|just|indeed|actually|clearly"
    r"|definitely|still|equal to|[a-z] ?=|[a-e]\)|,)"
)
_LEADS_TO_VALUE = re.compile(rf"(?:{ORNAMENT}|{_HEDGE})*+", re.IGNORECASE)
_LEADS_WIDELY = re.compile(
    rf"(?:{ORNAMENT}|{_HEDGE}|[\[【（「«：]|option|choice|letter"
    r"|(?:most )?likely|probably|[ld]a |die |de |opción|opção)*+",
    re.IGNORECASE,
)
_NO_VALUE = re.compile(
    rf"{ORNAMENT}*+(?:(?:there is |there's )?no |"
    r"(?:none|null|undefined|unknown|n/a|impossible|not|cannot)\b"
    r"|(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    r"|\w+teen|\w+ty(?:-\w+)?)\**(?:\.| \(|$))",
    re.IGNORECASE,
)
_AFTER_LINES_VALUE = re.compile(r"(?:[*%]{0,3} [^\W\d]{1,20})?[^\w\n]{0,9}(?:\n|\Z)")
_BEFORE_LINES_VALUE = re.compile(r"\n[ \t*_`$€£\"]{0,9}\Z")
_ENDS_LINE = re.compile(r"[^\w\n]{0,9}(?:\n|\Z)")
_CONCLUDES = re.compile(r"\n(?:So|Thus|Hence|Therefore)\b(?:(?!not\b|n['’]t|\bno\b)[^\n\d])*\Z")
_PARAGRAPH_END = re.compile(r"\S[ \t\r]{0,9}\n[ \t\r]{0,9}\n")
_EXPLANATION = re.compile(r"\W{0,9}(?:explanation|reason|why|working|here's|here is)", re.IGNORECASE)
_BRACE = re.compile(r"[{}]")

_UNIT = r"(?:\*\*|[ _$)%])*(?:(?!because|since|as\b|due\b)[^\W\d]{1,12}\b(?:\*\*| )*)?"
_OPENING = r"(?:\*\*|[ _$€£(]|\\(?:mathbf|text)\{)*"
# What stands between the numbers of `3 boxes * 4 = 12`, and of `5 or 6`.
_ARITHMETIC = re.compile(
    rf"{_UNIT}(?:[-+/×÷·=≈–]|(?<!\*)\*(?![*(])|\\(?:times|cdot|div|approx)|\b(?:x|times|plus|minus)){_OPENING}"
)
_WORKED_OUT = re.compile(rf"{_ARITHMETIC.pattern}|(?:% of|,? which (?:is|equals)|{_UNIT}equals){_OPENING}")
_ALTERNATIVE = re.compile(
    rf"[ ,]*|{_UNIT}(?:,? ?\(?(?:or|or maybe|or possibly|maybe)|\b(?:to|and)){_OPENING}"
)
_OTHER_CASE = re.compile(rf"{_ALTERNATIVE.pattern}|\W* if [^.\n]+(?:and|or|otherwise,?|else) ")
_LONGEST_JOINT = 40


class AnsweredOtherwise(Exception):
    """The marked answer is not of the type, so no other value in the reply is the answer."""


def marked_candidates(
    text: str, candidates: Sequence[Candidate], is_wide: bool = False
) -> Sequence[Candidate]:
    """Those at the last marker that has any. Raises AnsweredOtherwise."""
    end, is_answered_otherwise = len(text), False
    for marker in reversed(list(_markers(text, candidates, is_wide))):
        if marked := _marked_by(marker, candidates, end, is_wide):
            return marked
        if is_wide and marker.lastgroup == "box" and text[marker.end() : end].lstrip().startswith("}"):
            raise AnsweredOtherwise  # an empty box withdraws those before it
        if marker.lastgroup in ("box", "tag", "key", "heading") and text[marker.end() : end].strip():
            is_answered_otherwise = True
        end = marker.start()
    if is_answered_otherwise:
        raise AnsweredOtherwise
    return ()


def _markers(text: str, candidates: Sequence[Candidate], is_wide: bool) -> Iterator[re.Match[str]]:
    for marker in (MARKERS if is_wide else _MARKER).finditer(text):
        if (
            is_wide
            and marker.lastgroup in ("label", "phrase")
            and follows(_ABOUT_THE_ANSWER, text, marker.start())
        ):
            continue
        before = bisect_left(candidates, marker.start(), key=START)
        if not before or candidates[before - 1].end <= marker.start():
            yield marker


def _marked_by(
    marker: re.Match[str], candidates: Sequence[Candidate], end: int, is_wide: bool
) -> Sequence[Candidate]:
    text, kind, start = marker.string, (marker.lastgroup or "").removeprefix("other_"), marker.end()
    if kind == "box":
        return between(candidates, start, _box_end(text, start, end))
    if kind in _CLOSERS and (closer := _CLOSERS[kind].search(text, start, end)):
        end = closer.start()
    within = between(candidates, start, end)
    if kind == "choice":
        is_label = within and isinstance(within[0].value, str | int)
        is_next = is_label and _LEADS_WIDELY.fullmatch(text, start, within[0].start)
        return _expression(text, within, is_wide) if is_next else ()
    is_next = bool(within) and (_LEADS_WIDELY if is_wide else _LEADS_TO_VALUE).fullmatch(
        text, start, within[0].start
    )
    if kind == "line":
        is_alone = is_next and "\n" not in text[start : within[0].start]
        return within[:1] if is_alone and _AFTER_LINES_VALUE.match(text, within[0].end) else ()
    if marker[0].lower().endswith("result is") and (later := _answer_below(marker, within, bool(is_next))):
        return later
    if is_next:
        return within if within[0].flaw else _expression(text, within, is_wide)
    if _NO_VALUE.match(text, start, end):
        raise AnsweredOtherwise
    if kind == "phrase" or not within:
        return ()  # "The answer is found by adding 3" marks nothing, but "Answer: she has 12" does
    # A marker that opens the reply may have all the working under it. A later one has a conclusion.
    concludes = within[0] is not candidates[0] or "final" in marker[0].lower()
    paragraph = _PARAGRAPH_END.search(text, within[0].end - 1, end)
    if paragraph and (concludes or _EXPLANATION.match(text, paragraph.end())):
        return between(within, start, paragraph.end())
    return within


def _answer_below(marker: re.Match[str], within: Sequence[Candidate], is_next: bool) -> Sequence[Candidate]:
    """Where `the result is` leads to a remark or to working, a later line may hold the plain answer."""
    text = marker.string
    line_end = text.find("\n", marker.end(), within[-1].start) if within else -1
    if line_end < 0:
        return ()
    leads_elsewhere = line_end < within[0].start if is_next else _NO_VALUE.match(text, marker.end())
    if not leads_elsewhere:
        return ()
    below = between(within, line_end, len(text))
    if is_next and _is_alone(text, below[0]):
        return ()  # it is the value that the marker leads to
    last = below[-1]
    is_concluded = not is_next and follows(_CONCLUDES, text, last.start)
    is_in_a_column = len(below) > 1 and _is_alone(text, below[-2])
    is_plain = _is_alone(text, last) or (is_concluded and _AFTER_LINES_VALUE.match(text, last.end))
    return [last] if is_plain and not is_in_a_column else ()


def _is_alone(text: str, candidate: Candidate) -> bool:
    return follows(_BEFORE_LINES_VALUE, text, candidate.start) and bool(_ENDS_LINE.match(text, candidate.end))


def _box_end(text: str, start: int, end: int) -> int:
    depth = 1
    for brace in _BRACE.finditer(text, start, end):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return brace.start()
    return start  # cut short, so its value may be too


def _expression(text: str, candidates: Sequence[Candidate], is_wide: bool) -> Sequence[Candidate]:
    """The first candidate, with the sum that it starts and then the alternatives to it."""
    count = 1
    is_share = is_wide and text.startswith("% of", candidates[0].end)
    for joint in _WORKED_OUT if is_share else _ARITHMETIC, _OTHER_CASE if is_wide else _ALTERNATIVE:
        while count < len(candidates):
            start, end = candidates[count - 1].end, candidates[count].start
            if end - start > _LONGEST_JOINT or not joint.fullmatch(text, start, end):
                break
            count += 1
    return candidates[:count]
