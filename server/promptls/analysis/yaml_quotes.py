"""Respells the fixes inside a quoted `answer`, so that their quotes do not end YAML's."""

import re
from collections.abc import Iterable, Iterator

from promptls.language.config.front_matter import FrontMatter
from promptls.language.data import Data
from promptls.syntax.problem import Fix, Problem

_STRING = re.compile(r'"([^"]*)"')


def with_yaml_quotes(problems: Iterable[Problem], front_matter: FrontMatter) -> Iterator[Problem]:
    answer = front_matter.mapping.get("answer") if front_matter.mapping else None
    for problem in problems:
        if answer and problem.fixes:
            fixes = (_respelled(each, answer, front_matter.text) for each in problem.fixes)
            problem = problem._replace(fixes=tuple(fixes))
        yield problem


def _respelled(fix: Fix, answer: Data, text: str) -> Fix:
    title, replacements = fix.title, []
    for replacement in fix.replacements:
        new = _between(_quote_around(replacement.start, answer, text), replacement.text)
        title = title.replace(replacement.text, new)
        replacements.append(replacement._replace(text=new))
    return Fix(title, tuple(replacements), fix.is_safe)


def _quote_around(offset: int, answer: Data, text: str) -> str:
    """Empty if there is none."""
    for data in answer.items or [answer]:
        if data.is_quoted and data.start < offset < data.end and text[data.start] not in "|>":
            return text[data.end - 1]
    return ""


def _between(quote: str, code: str) -> str:
    if quote == "'":
        return code.replace("'", "''")
    if quote == '"':
        # A string that holds an apostrophe keeps its double quotes, with YAML's escapes.
        return _STRING.sub(lambda each: rf"\"{each[1]}\"" if "'" in each[1] else f"'{each[1]}'", code)
    return code
