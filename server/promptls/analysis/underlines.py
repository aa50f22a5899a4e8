"""Warns of a `===` that ends a prompt, but was probably meant to underline a Markdown heading."""

import re
from collections.abc import Iterator

from promptls.analysis.placed import PlacedProblem, place
from promptls.syntax.document import Document, Placement
from promptls.syntax.lazy_regex import lazy_regex
from promptls.syntax.problem import Problem, escape_at, quote, replace_with
from promptls.syntax.scanner import LineKind

# A paragraph of one line, with a separator right under it.
_UNDERLINED = re.compile(
    b"(?<![%c%c])%c%c" % (LineKind.PROSE, LineKind.CODE, LineKind.PROSE, LineKind.SEPARATOR)
)
_TITLE = lazy_regex(r"(?:\d+[.)] )?(?P<words>[^\W\d_][\w'’&/()-]*:?(?: [\w'’&/()-]+:?){0,7}) *")
_OF_A_SENTENCE = frozenset(["a", "an", "the", "me", "this", "it", "is"])
_MOST_LOWER_CASE_WORDS = 3


def underlined_headings(document: Document, lines: range) -> Iterator[PlacedProblem]:
    """Those whose `===` is on these lines."""
    if document.dialect.split_lines:
        return
    for match in _UNDERLINED.finditer(document.kinds, max(lines.start - 1, 0), lines.stop):
        title, underline = match.start(), match.start() + 1
        if _is_heading(document, title):
            heading = quote(document.source.lines[title].strip())
            message = f"This `===` starts a new prompt, but it looks like the underline of {heading}"
            fixes = (
                escape_at("Escape it, to keep it as text", 0),
                replace_with("Keep two prompts, with a blank line above the `===`", 0, 0, "\n"),
            )
            yield place(Problem("looks-literal", message, 0, 3, fixes), Placement(underline, "==="))


def _is_heading(document: Document, line: int) -> bool:
    """A title over a text. Prompts that are listed one after another look alike instead."""
    texts = document.source.lines
    title = _TITLE.fullmatch(texts[line])
    if not title or not title["words"][0].isupper() or line + 2 >= len(texts):
        return False
    own, following = document.prompt_at(line), document.prompt_at(line + 2)
    if own is None or following is None:
        return False
    if any(not group.is_optional for group in document.groups_in(following)):
        return False  # whoever wrote a choice knows what `===` does
    words, opening = title["words"].split(), texts[following.first]
    is_alone = own.first == line
    if is_alone and opening.split()[:1] == words[:1]:
        return False
    if opening == texts[own.first] or texts[following.last] == texts[line]:
        return False
    if words[-1].endswith(":") and not is_alone:
        return False  # a cue for the reply, such as `Answer:`
    is_set_off = (
        document.kinds[line + 2] == LineKind.BLANK
    )  # a separator has blank lines on both sides or none
    has_body = following.first < following.last or not _TITLE.fullmatch(opening)
    return is_set_off or (has_body and _is_worded_as_a_title(words))


def _is_worded_as_a_title(words: list[str]) -> bool:
    has_capitals = not any(word[0].islower() for word in words if len(word) > 3 or word is words[-1])
    return has_capitals or (len(words) <= _MOST_LOWER_CASE_WORDS and _OF_A_SENTENCE.isdisjoint(words))
