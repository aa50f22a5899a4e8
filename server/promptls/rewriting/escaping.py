"""Writes text as source that yields that text."""

import re
from functools import lru_cache

from promptls.syntax import grammar
from promptls.syntax.dialect import Delimiters, Dialect
from promptls.syntax.literals import variable_from


@lru_cache(maxsize=8)
def _escapable(delimiters: Delimiters, fragments: frozenset[str]) -> re.Pattern[str]:
    texts = sorted({text for _, text in delimiters.roles}, key=len, reverse=True)
    targets = [
        *(rf"\{{\{{>[ \t]*{re.escape(name)}[ \t]*\}}\}}" for name in fragments),
        f"(?P<variable>{grammar.pattern('VARIABLE')})",
        "(?P<call>" + grammar.pattern("TOOL_OPEN").removesuffix(r"\(") + r")(?=\()",
        *map(re.escape, texts),
    ]
    return re.compile(rf"(?P<run>(?<!\\)\\++|)(?P<target>{'|'.join(targets)})")


_LINE_MARKER = re.compile(r"^(\\*)(?=%%|===[ \t]*$)", re.MULTILINE)


def escape(text: str, dialect: Dialect, starts_line: bool, before_syntax: bool, closers: bool = True) -> str:
    """With `closers` off, closing brackets are left alone: with no opener, they are text anyway."""
    roles = dialect.delimiters.roles
    kept = (
        set()
        if closers
        else {t for r, t in roles if "CLOSE" in r} - {t for r, t in roles if "CLOSE" not in r}
    )

    def escaped(match: re.Match[str]) -> str:
        if match["call"] and not dialect.opener_at(match.string, match.start("call"), len(match.string)):
            return match[0]
        if match["variable"]:
            variable = grammar.regex("VARIABLE").match(match["variable"])
            if variable and not dialect.declares(variable_from(variable).name):
                return match[0]
        return match["run"] * 2 + ("" if match["target"] in kept else "\\") + match["target"]

    def escaped_marker(match: re.Match[str]) -> str:
        return match[0] * 2 + "\\" if match.start() or starts_line else match[0]

    text = _LINE_MARKER.sub(
        escaped_marker, _escapable(dialect.delimiters, dialect.fragments).sub(escaped, text)
    )
    return text + text[len(text.rstrip("\\")) :] if before_syntax else text
