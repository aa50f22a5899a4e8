"""Writes text as source that yields that text."""

import re
from functools import lru_cache

from promptls.syntax import grammar
from promptls.syntax.dialect import Delimiters, Dialect
from promptls.syntax.lexer import LineLexer

_LINE_MARKER = re.compile(r"^(\\*)(?=%%|===[ \t]*$)", re.MULTILINE)


def escape(text: str, dialect: Dialect, starts_line: bool, before_syntax: bool, closers: bool = True) -> str:
    """With `closers` off, closing brackets are left alone: with no opener, they are text anyway."""
    roles = dialect.delimiters.roles
    kept = (
        set()
        if closers
        else {t for r, t in roles if "CLOSE" in r} - {t for r, t in roles if "CLOSE" not in r}
    )

    written, done = [], 0
    unclosed_until: dict[str, int] = {}
    while match := _escapable(dialect.delimiters).search(text, done):
        start, end = match.span("target")
        escaped_end = _escaped_end(match, dialect, unclosed_until)
        written.append(text[done:start])
        if escaped_end:
            written += match["run"], "" if match["target"] in kept else "\\"
        done = escaped_end or end
        written.append(text[start:done])
    text = "".join([*written, text[done:]])

    def escaped_marker(match: re.Match[str]) -> str:
        return match[0] * 2 + "\\" if match.start() or starts_line else match[0]

    text = _LINE_MARKER.sub(escaped_marker, text)
    return text + text[len(text.rstrip("\\")) :] if before_syntax else text


@lru_cache(maxsize=8)
def _escapable(delimiters: Delimiters) -> re.Pattern[str]:
    texts = sorted({text for _, text in delimiters.roles}, key=len, reverse=True)
    targets = [
        r"(?P<braces>\{(?=\{))",
        "(?P<call>" + grammar.pattern("TOOL_OPEN").removesuffix(r"\(") + r")(?=\()",
        *map(re.escape, texts),
    ]
    return re.compile(rf"(?P<run>(?<!\\)\\++|)(?P<target>{'|'.join(targets)})")


def _escaped_end(match: re.Match[str], dialect: Dialect, unclosed_until: dict[str, int]) -> int | None:
    """How far a backslash before the target would reach. None if the target needs none.

    `unclosed_until` keeps, by a comment's opener, the end of a line that was searched for its closer in vain.
    """
    text, start = match.string, match.start("target")
    if match["call"] and not dialect.opener_at(text, start, len(text)):
        return None
    if not match["braces"]:
        return match.end()
    note = grammar.regex("NOTE_START").match(text, start)
    if note and start < unclosed_until.get(note[0], 0):
        return note.end()
    line_end = text.find("\n", start)
    lexer = LineLexer(text, start, len(text) if line_end < 0 else line_end, dialect)
    end = lexer.escapable_braces_end(start)
    if note and end == note.end():
        unclosed_until[note[0]] = lexer.end
    return end
