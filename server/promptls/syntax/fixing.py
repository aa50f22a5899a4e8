"""Finds where a bracket or an escape can go without changing the text around it."""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import islice
from operator import attrgetter

from promptls.syntax import grammar
from promptls.syntax.dialect import Delimiters, patterns_for
from promptls.syntax.lazy_regex import lazy_regex
from promptls.syntax.problem import Fix, Replacement
from promptls.syntax.tree import Lexeme, ProseLexeme, Text

_WORD = lazy_regex(r"\S*[^\s.,;:!?]")
_PHRASE_END = lazy_regex(r"[.,;:!?]+(?!\S)|[。，；！？]")
_SENTENCE_END = lazy_regex(r"[.!?]+(?!\S)|[。！？]")
_LONGEST_PHRASE, _MOST_WORDS = 400, 20
_LONGEST_WORD = 200
CLOSING_MARKS = {"(": ")", '"': '"', "“": "”", "'": "'", "*": "*"}
_CLOSING_MARK = lazy_regex(r"""(?<=\S)[)"”'*](?!\w)""")
_OPENING_MARK = lazy_regex(r"""\(|(?<!\S)["“'*]""")


def backslashes_before(source: str, offset: int) -> int:
    start = offset
    while start and source[start - 1] == "\\":
        start -= 1
    return offset - start


def closer_places(
    source: str, lexemes: Sequence[ProseLexeme], start: int, model: str, closer: str
) -> list[Replacement]:
    """Where a group's last alternative, which starts at `start`, may end. The likeliest comes first.

    `model` is the alternative before it, if there is one: alternatives tend to be alike.
    """
    prose = _up_to_closing_mark(_prose_after(source, lexemes, start))
    before = source[max(start - 4, 0) : start - 1].rstrip(" ")
    opens_a_sentence = prose.startswith(" ") or before[-1:] in ("", "\n", ".", "!", "?")
    is_sentence = (
        model.rstrip().endswith((".", "!", "?"))
        if model
        else prose.lstrip()[:1].isupper() and opens_a_sentence
    )
    ending = _SENTENCE_END if is_sentence else _PHRASE_END
    stops = ending.finditer(prose, len(prose) - len(prose.lstrip(" ,;")))
    # As many stops as stand inside the model are passed over: `<Mr. Smith|Dr. Jones`.
    stop = next(islice(stops, model.strip().count(". "), None), None)
    word_ends = [each.end() for each in islice(_WORD.finditer(prose), _MOST_WORDS)]
    ends = [stop.end() if stop and is_sentence else len(prose[: stop.start() if stop else None].rstrip())]
    ends += word_ends[max(len(model.split()), 1) - 1 :][:1] + word_ends[:1]
    places = (_closer_at(source, lexemes, start, start + end, closer) for end in ends)
    return list(dict.fromkeys(places))


def word_start(tokens: Sequence[ProseLexeme], bar: Lexeme, opener_of: Mapping[Lexeme, Lexeme]) -> int:
    """Where the word before a bar starts. A call, code or a pair of brackets is part of one word."""
    index = _index_before(tokens, bar.start)
    while index >= 0 and bar.start - tokens[index].end < _LONGEST_WORD:
        token = tokens[index]
        if isinstance(token, Lexeme):
            if token in opener_of:
                index = _index_before(tokens, opener_of[token].end)
            elif token.type != "BAR":
                break
        elif isinstance(token, Text) and _can_split(token):
            last_word = "" if token.value[-1].isspace() else token.value.rsplit(None, 1)[-1]
            if last_word != token.value:
                return token.end - len(last_word)
        index -= 1
    return tokens[index + 1].start if index < 0 or isinstance(tokens[index], Lexeme) else bar.start


def escape_call(source: str, start: int, end: int, delimiters: Delimiters) -> Fix:
    """Its arguments become prose, so the syntax among them is escaped too."""
    escapes = [Replacement(start, start, "\\")]
    for match in _syntax_in_a_call(delimiters).finditer(source, source.index("(", start) + 1, end):
        if match["escapable"]:
            offset = match.start()
            escapes.append(Replacement(offset, offset, "\\" * (backslashes_before(source, offset) + 1)))
    return Fix("Escape the call, to keep it as text", tuple(escapes))


def _index_before(tokens: Sequence[ProseLexeme], offset: int) -> int:
    """Of the token that holds the character before an offset."""
    return bisect_left(tokens, offset, key=attrgetter("start")) - 1


def _is_code(token: ProseLexeme) -> bool:
    return isinstance(token, Text) and token.is_code


def _can_split(token: ProseLexeme) -> bool:
    return type(token) is Text and not token.is_code and len(token.value) == token.end - token.start


def _up_to_closing_mark(prose: str) -> str:
    """A group that opens inside quotes, parentheses or emphasis ends there too."""
    closing = _CLOSING_MARK.search(prose)
    is_enclosing = closing and not _OPENING_MARK.search(prose, 0, closing.start())
    return prose[: closing.start()] if closing and is_enclosing else prose


def _prose_after(source: str, lexemes: Sequence[ProseLexeme], start: int) -> str:
    """Up to the next bracket or bar on its line. A call, a variable or code is one word, spelled with `x`."""
    pieces: list[str] = []
    first = _index_before(lexemes, start) + 1
    for lexeme in lexemes[first : first + _MOST_WORDS]:
        if isinstance(lexeme, Lexeme) or source[lexeme.start] == "\n":
            break
        size = min(lexeme.end - lexeme.start, _LONGEST_PHRASE)
        pieces.append(source[lexeme.start : lexeme.start + size] if _can_split(lexeme) else "x" * size)
        if size == _LONGEST_PHRASE:
            break
    return "".join(pieces)


def _closer_at(source: str, tokens: Sequence[ProseLexeme], start: int, end: int, closer: str) -> Replacement:
    """Never inside a call, a variable, code or an escape."""
    token = tokens[_index_before(tokens, end)]
    if _can_split(token):
        # Backslashes are doubled, or they would escape the new bracket.
        return Replacement(end, end, "\\" * backslashes_before(source, end) + closer)
    if _is_code(token) and not source.endswith("`", 0, token.end):
        return Replacement(start, start, closer)  # the span goes on past a variable
    return Replacement(token.end, token.end, closer)


@lru_cache(maxsize=32)
def _syntax_in_a_call(delimiters: Delimiters) -> re.Pattern[str]:
    # Code, variables and lists of numbers are text as they are. A spaced `\]` could close LaTeX.
    kept = rf"`[^`]*`|{grammar.pattern('VARIABLE')}|\[[-0-9., ]*\]|(?<=\s)\]"
    escapable = f"{grammar.pattern('CALL_OPEN')}|{patterns_for(delimiters).delimiter.pattern}"
    return re.compile(f"{kept}|(?P<escapable>{escapable})")
