"""Reads a reply as a person does, for when no `pick` says what to take."""

import re
from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from promptls.replies.asides import without_asides
from promptls.replies.base import ReplyError
from promptls.replies.candidate import Candidate, between, follows, the_only
from promptls.replies.conclusions import concluded_number
from promptls.replies.markers import MARKER, AnsweredOtherwise, marked_candidates
from promptls.replies.reasoning import blanked
from promptls.replies.refusals import DEMURS, HAS_NO_VALUE, SUPPOSES, explains_no_value, refusal_in
from promptls.replies.search import Found, ambiguous, among, quoted, sound
from promptls.replies.sentences import FLAGS, INFERS
from promptls.replies.shortcuts import MARKED_LABEL, MARKED_NUMBER, plain_answer
from promptls.replies.statements import Role, role_of
from promptls.replies.verdicts import opening_label, settled_label


class AnswerKind(Enum):
    NUMBER = auto()
    LABEL = auto()  # also yes or no
    DATA = auto()  # JSON and lists, which hold sentences of their own


class NothingFound(ReplyError):
    """There is no candidate at all."""


_SENTENCE = r"(?:^|(?<=[.!] ))\W{0,4}"
_HESITATES = re.compile(rf"{_SENTENCE}(?:But wait|Wait|Actually|Hmm)\b", re.MULTILINE)
_WORKS_ON = re.compile(rf"{_SENTENCE}(?:Then|Next|Now|Finally|Therefore|Thus)\b", re.MULTILINE)
_A_RESULT = re.compile(r"the result is\W*\Z", re.IGNORECASE)
_SAYS_AGAIN = re.compile(r"\b(?:it(?:[ ]is|['’]s)|should[ ]be)[ *$(]{1,4}\Z", FLAGS)
_CORRECTS = re.compile(
    r"""[^.\n]{0,20}? \bbut[ ] (?: it(?:[ ]is|['’]s)[ ](?:actually|really|in[ ]fact)
        | (?:actually|really|in[ ]fact),?[ ]it(?:[ ]is|['’]s)
        | the[ ](?:real|true|actual)[ ]answer[ ]is )[ *$(]{1,4}""",
    FLAGS,
)
_ENDS_SENTENCE = re.compile(r"[*)%]{0,3}(?: \w+)?(?:[.!]|\s*\Z)")
_GOES_ON = re.compile(r"\b(?:but|however|here)\b|```", re.IGNORECASE)


class AnswerReader(NamedTuple):
    candidates_in: Callable[[str], Sequence[Candidate]]
    noun: str
    kind: AnswerKind

    def read(self, reply: str) -> Found:
        """Raises ReplyError."""
        if self.kind is AnswerKind.DATA:
            return self.read_closely(reply)
        marked = MARKED_NUMBER if self.kind is AnswerKind.NUMBER else MARKED_LABEL
        return plain_answer(reply, marked, self.candidates_in) or self.read_closely(reply)

    def read_closely(self, reply: str) -> Found:
        """A marked answer comes first, then a refusal, then what the reply concludes. Raises ReplyError."""
        text, every = reply, self.candidates_in(reply)
        if not every:
            raise NothingFound(f"found no {self.noun}")
        if self.kind is not AnswerKind.DATA:
            text = without_asides(reply, every[0].start, self.kind is AnswerKind.NUMBER)
        candidates = every if text == reply else self.candidates_in(text)
        if candidates and (found := self._marked(text, candidates)):
            return sound(text, found)
        if refusal := refusal_in(reply, every):
            if found := self._despite(refusal, text, candidates):
                return sound(text, found)
            raise ReplyError(f"the reply declines to answer: `{' '.join(refusal[0].split())}`")
        if not candidates:
            raise ReplyError(f"every {self.noun} is taken back, asked about or beside the point")
        if self.kind is AnswerKind.NUMBER and explains_no_value(text, candidates[-1]):
            raise ReplyError("the reply says that there is no such number")
        only = the_only(candidates)
        if only and self.kind is AnswerKind.NUMBER and _is_in_passing(text, candidates):
            raise ReplyError(f"{quoted(text, only)} is only named in passing")
        return sound(text, self._among(text, candidates))

    def _concluded(self, text: str, candidates: Sequence[Candidate]) -> Found | None:
        return (concluded_number if self.kind is AnswerKind.NUMBER else settled_label)(text, candidates)

    def _among(self, text: str, candidates: Sequence[Candidate]) -> Found:
        if self.kind is AnswerKind.DATA:
            return among(text, candidates, None)
        only, found = the_only(candidates), self._concluded(text, candidates)
        if only and not (found and found[1] == "equation"):
            return only, "single"
        if found is None:
            raise ambiguous(text, candidates)
        return found

    def _marked(self, text: str, candidates: Sequence[Candidate]) -> Found | None:
        try:
            marked = marked_candidates(text, candidates, is_wide=True)
        except AnsweredOtherwise:
            raise ReplyError(f"the marked answer is no {self.noun}") from None
        if not marked:
            return None
        if self.kind is not AnswerKind.DATA:
            if found := self._second_thought(text, marked[-1], candidates):
                return found
            if self._is_declined(text, marked[0]):
                return None
        return marked[0] if len(marked) == 1 else self._among(text, marked)[0], "marked"

    def _second_thought(self, text: str, marked: Candidate, candidates: Sequence[Candidate]) -> Found | None:
        """A reply may think again after its answer, or go on working from a mere result."""
        if correction := _CORRECTS.match(text, marked.end):
            for candidate in between(candidates, correction.end(), correction.end() + 1):
                if _ENDS_SENTENCE.match(text, candidate.end):
                    return candidate, "conclusion"
        works_on = follows(_A_RESULT, text, marked.start) and _WORKS_ON.search(text, marked.end)
        turn = works_on or _HESITATES.search(text, marked.end)
        later = between(candidates, turn.start(), len(text)) if turn else ()
        found = self._concluded(text, later) if later else None
        if found is None or works_on:
            return found
        sentence = _start_of_sentence(text, found[0].start), found[0].start
        return found if INFERS.search(text, *sentence) or _SAYS_AGAIN.search(text, *sentence) else None

    def _is_declined(self, text: str, marked: Candidate) -> bool:
        """As in `Answer: I cannot see row 3`, and `I cannot see it. If it is red, the answer is 3`."""
        line = text.rfind("\n", 0, marked.start) + 1
        lead = max((each.end() for each in MARKER.finditer(text, line, marked.start)), default=line)
        sentence = _start_of_sentence(text, marked.start)
        is_supposed = self.kind is AnswerKind.NUMBER and SUPPOSES.search(text, sentence, marked.start)
        return bool(refusal_in(text[0 if is_supposed else lead : marked.start], ()))

    def _despite(self, refusal: re.Match[str], text: str, candidates: Sequence[Candidate]) -> Found | None:
        """A reply may say what it cannot do, and answer all the same."""
        later = between(candidates, refusal.end(), len(text))
        if self.kind is AnswerKind.DATA:
            is_given = not later or _GOES_ON.search(text, refusal.end(), later[0].start)
            return self._among(text, candidates) if is_given else None
        if self.kind is AnswerKind.LABEL and candidates and (opening := opening_label(text, candidates)):
            return opening, "opening"
        if not later or SUPPOSES.search(refusal.string, refusal.end(), later[-1].start):
            return None
        rest = blanked(text, [(0, refusal.end())])
        found = self._concluded(rest, later)
        return found if found and self._answers_after_refusal(rest, found[0]) else None

    def _answers_after_refusal(self, rest: str, found: Candidate) -> bool:
        """It is set against the refusal, or worked out. A value in the refusal's own reasons is neither."""
        is_turned = bool(INFERS.search(rest, 0, found.start) or _GOES_ON.search(rest, 0, found.start))
        if self.kind is AnswerKind.LABEL:
            return is_turned
        role, equations = role_of(rest, found), rest.count("=", 0, found.start)
        return (is_turned or equations > 1) if role is Role.RESULT else role is Role.OBJECT and equations > 0


def _start_of_sentence(text: str, at: int) -> int:
    return max(text.rfind(". ", 0, at), text.rfind("\n", 0, at), 0)


def _is_in_passing(text: str, numbers: Sequence[Candidate]) -> bool:
    """The only number of a reply may be the question's own."""
    roles = {role_of(text, each) for each in numbers}
    if roles == {Role.CIRCUMSTANCE} and DEMURS.search(text):
        return True
    return Role.RESULT not in roles and bool(HAS_NO_VALUE.search(text))
