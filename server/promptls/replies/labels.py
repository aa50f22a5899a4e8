"""Finds which of some labels a reply names."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from promptls.language.config.expect import label_text
from promptls.language.types.shapes import Json
from promptls.replies.base import ReplyError, composed
from promptls.replies.candidate import LETTER, Candidate, follows
from promptls.replies.markers import MARKERS
from promptls.syntax.problem import quote

_EDGE = rf"(?:{LETTER}|[0-9\u0300-\u036f])"  # the last are accents that stand after their letters
# After these letters, a word makes `A` the article and `I` the pronoun. After a label comes a verb or a link.
_AS_A_WORD = re.compile(
    r"(?:A|I)(?:['’][a-z]|[ ]"
    r"(?!(?:is|or|and|because|since|as|seems|would be|best|correctly|matches|fits)\b)[^\W\d_])"
)
# After these, a letter is the name of a thing.
_NAMES_A_THING = re.compile(
    r"(?:[∠△°⊙]|\b(?:angle|point|vertex|line|side|triangle|circle"
    r"|vitamin|hepatitis|plan|group|sample|figure) )\Z",
    re.IGNORECASE,
)
# A letter in the other case counts only where it stands alone.
_AFTER_MARKER = re.compile(r"(?:\A|answer(?: is)?)[\s*:\"]*\Z", re.IGNORECASE)
_BEFORE_END = re.compile(r"[*.\" \r]{0,9}$|\)", re.MULTILINE)
_CHOSEN = re.compile(r"\b(?:[Oo]ption|[Cc]hoice|[Ll]etter) \Z")
_DENIED = re.compile(
    r"(?:\bnot|n['’]t|\bnever|\bneither|\bnor|\brather than|\binstead of|\bnon-?|\bfar from|\bhardly)"
    r"(?: (?:think|believe|say|call|consider) (?:it|this|that)(?: is|['’]s)?)?"
    r"(?: (?:be|a|an|very|really|quite|entirely|exactly|particularly|clearly|purely|option|choice))*"
    r"[ *_\"'“(]*\Z",
    re.IGNORECASE,
)
_REJECTED = re.compile(
    r"""[)*"'\]]{0,4}[ ](?:is|are|seems|would[ ]be|can[ ]be)
    (?:n['’]t|[ ](?:\w+ly[ ]|also[ ])?(?:wrong|incorrect|not[ ]
        (?:correct|right|the)|ruled[ ]out|eliminated))""",
    re.IGNORECASE | re.VERBOSE,
)
# The word that a marker gives: alone, or before a comment on it. `Overall,` only leads up to that word.
_ONE_WORD = re.compile(
    r"""[ *("]{0,6} (?!(?i:overall|well|so|thus|hence|therefore|\w+ly),) ([^\W\d]++)
    (?: [).] | [*" \r]{0,4}$ | [*" ]{0,4}(?:[(,;–—]|-[ ]) | [*"]{0,3}[ ](?:with|but|(?:al)?though)\b )""",
    re.MULTILINE | re.VERBOSE,
)
# `(positive on food)` judges only a part.
_OF_A_PART = re.compile(r" (?:on|about|towards?|regarding) [^()\n]{1,60}\)")
_IN_A_ROW = re.compile(r"[\"']?(?:, ?|,? or |/| / )[\"']?")
_LOOK_BACK = 50


class Labels:
    def __init__(self, labels: Sequence[Json]) -> None:
        self._labels = sorted(labels, key=lambda each: -len(composed(label_text(each))))
        options = "|".join(f"({_pattern(label_text(each))})" for each in self._labels)
        self._pattern = re.compile(
            rf"(?<!{_EDGE})(?<!\w['’.])(?:{options})(?!{_EDGE}|\.[0-9])", re.IGNORECASE
        )

    def whole(self, text: str) -> Candidate | None:
        """A reply that is only a label, in any letter case."""
        start = len(text) - len(text.lstrip())
        spelled = composed(text.strip().casefold())
        named = (each for each in self._labels if composed(label_text(each).casefold()) == spelled)
        return next((Candidate(start, len(text.rstrip()), each) for each in named), None)

    def named_in(self, text: str) -> Iterator[Candidate]:
        """One that is denied is left out, so that `not positive but neutral` is `neutral`."""
        for match in self._pattern.finditer(text):
            assert match.lastindex is not None
            label, start = self._labels[match.lastindex - 1], match.start()
            if len(match[0]) == 1 and _is_no_label(match, label_text(label)):
                continue
            if not _DENIED.search(text, max(start - _LOOK_BACK, 0), start):
                yield Candidate(*match.span(), label)

    def chosen_in(self, text: str) -> list[Candidate]:
        """Without those that are ruled out or recited. Raises ReplyError if an undeclared one is chosen."""
        named = [each for each in self.named_in(text) if not _OF_A_PART.match(text, each.end)]
        starts = {each.start for each in named}
        words = [word for marker in MARKERS.finditer(text) if (word := _ONE_WORD.match(text, marker.end()))]
        if words and not any(word.start(1) in starts for word in words) and self._is_like_a_label(words[-1]):
            raise ReplyError(f"the marked answer {quote(words[-1][1])} is no label")
        recited = {each.start for run in _runs(text, named) if len(run) > 2 for each in run}
        kept = [each for each in named if each.start not in recited and not _REJECTED.match(text, each.end)]
        return kept or [each for each in named if each.start in recited]

    def _is_like_a_label(self, word: re.Match[str]) -> bool:
        if len(label_text(self._labels[0])) == 1:
            return len(word[1]) == 1 and word[1].isupper()
        return len(word[1]) > 1 and word.string.endswith(":", 0, word.start())


def _runs(text: str, labels: Sequence[Candidate]) -> list[list[Candidate]]:
    """Labels with only a comma, a slash or an `or` between them."""
    runs: list[list[Candidate]] = []
    for label in labels:
        if runs and _IN_A_ROW.fullmatch(text, runs[-1][-1].end, label.start):
            runs[-1].append(label)
        else:
            runs.append([label])
    return runs


def _pattern(label: str) -> str:
    """`very_good` may be written `very good`."""
    words = re.split(r"(?<=\w)[\s_-]+(?=\w)", composed(label.strip()))
    return r"(?:\\?_|[ -])".join("".join(map(_in_both_forms, word)) for word in words)


def _in_both_forms(letter: str) -> str:
    """The reply is not normalised, since the span of a label counts its own code points."""
    apart = unicodedata.normalize("NFD", letter)
    return re.escape(letter) if apart == letter else f"(?:{re.escape(letter)}|{re.escape(apart)})"


def _is_no_label(letter: re.Match[str], label: str) -> bool:
    text, (start, end) = letter.string, letter.span()
    if (
        letter[0] != label
        and text[start - 1 : start] + text[end : end + 1] != "()"
        and not (follows(_AFTER_MARKER, text, start) and _BEFORE_END.match(text, end))
    ):
        return True
    if follows(_CHOSEN, text, start) or (letter[0] == "A" and text.endswith("answer is ", 0, start)):
        return False
    return (
        follows(_NAMES_A_THING, text, start)
        or bool(_AS_A_WORD.match(text, start))
        or text[end : end + 2] in (".e", ".g")
    )
