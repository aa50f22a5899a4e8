"""Spells texts, tags, paths and literals so that Handlebars reads back exactly what was meant."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple, TypeAlias

from promptls.rewriting.outcomes import Unwritable
from promptls.syntax.problem import quote


class Spaced(Enum):
    INLINE = auto()
    AS_BLOCK = auto()  # alone on a line, it takes the line with it
    TRIMMED = auto()  # it cuts a message or a part, whose edges we trim and Dotprompt does not


class Mustache(NamedTuple):
    """A tag, without its braces."""

    content: str
    spaced: Spaced = Spaced.INLINE
    may_be_number: bool = False  # or a bool


Token: TypeAlias = str | Mustache

_NOTHING = "{{!}}"
_UNESCAPABLE = re.compile("<<<dotprompt:(?:role|history|media|section)|\0")
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_LITERALS = ("true", "false", "null", "undefined", "this", "else")
_HELPERS = (
    *("if", "unless", "each", "with", "ifEquals", "unlessEquals", "log", "lookup", "as"),
    *("role", "history", "json", "media", "section", "helperMissing", "blockHelperMissing"),
)
ITEM = "item"  # with a number, the name that an inner block has for a loop's item


def template_source(tokens: Sequence[Token]) -> str:
    """Raises Unwritable."""
    texts, tags = _apart(_without_sums(tokens))
    written = [_escaped(texts[0])]
    if re.match(r"[ \t]+\S", texts[0]):
        written.insert(0, _NOTHING)  # Dotprompt trims the template
    line = texts[0].rpartition("\n")[2]  # what stands before the next tag
    for tag, before, after in zip(tags, texts, texts[1:], strict=False):
        if tag.spaced is Spaced.TRIMMED:
            source = ("\n" if line else "") + "{{~" + tag.content + "~}}\n"
            after = after.lstrip()
        elif tag.spaced is Spaced.AS_BLOCK and not line:
            source = "{{" + tag.content + "}}\n"
        else:
            source = _between(before, tag.content, after)
            source += _NOTHING if tag.spaced is Spaced.AS_BLOCK and line.isspace() else ""
        written += source, _escaped(after)
        line = (source + after).rpartition("\n")[2]
    return "".join(written).rstrip() + "\n"


def path_source(start: str, steps: Sequence[str]) -> str:
    """`start` is `this`, `@root` or an item's name."""
    spelled = [step if _NAME.fullmatch(step) and step not in _LITERALS else f"[{step}]" for step in steps]
    is_bare = start == "this" and steps and steps[0] not in (*_HELPERS, *_LITERALS)
    is_bare = is_bare and not re.fullmatch(ITEM + r"\d+", steps[0])
    return ".".join(spelled if is_bare else [start, *spelled])


def literal_source(value: object) -> str | None:
    """None if Handlebars has no literal for it."""
    if isinstance(value, str):
        return None if value.endswith("\\") else '"' + value.replace('"', '\\"') + '"'
    text = json.dumps(value)
    return text if re.fullmatch(r"true|false|null|-?[0-9.]+", text) else None


def _without_sums(tokens: Sequence[Token]) -> Iterator[Token]:
    """Handlebars joins with JavaScript's `+`, so a branch that starts with `{{a}}{{b}}` adds two numbers.

    A block that gives an empty text, after the first, prevents that.
    """
    is_first = True  # in its branch
    for token, following in zip(tokens, [*tokens[1:], ""], strict=False):
        yield token
        if isinstance(token, str):
            is_first = is_first and token.isspace()
            continue
        if is_first and token.may_be_number and isinstance(following, Mustache):
            yield from (Mustache("#if false"), Mustache("/if"))
        is_first = token.spaced is Spaced.AS_BLOCK and not token.content.startswith("/")


def _apart(tokens: Iterable[Token]) -> tuple[list[str], list[Mustache]]:
    """One text stands before each tag, and one after the last."""
    texts, tags = [""], []
    for is_text, run in groupby(tokens, lambda token: isinstance(token, str)):
        if is_text:
            texts[-1] = "".join(map(str, run))
        else:
            tags += [token for token in run if isinstance(token, Mustache)]
            texts += [""] * (len(tags) + 1 - len(texts))
    return texts, tags


def _between(before: str, content: str, after: str) -> str:
    """A brace beside a tag would join it, so a space that `~` removes keeps them apart."""
    opener = " {{~" if before.endswith("{") else "\\{{" if before.endswith("\\") else "{{"
    return opener + content + ("~}} " if after.startswith("}") else "}}")


def _escaped(text: str) -> str:
    if found := _UNESCAPABLE.search(text):
        raise Unwritable(f"Dotprompt has no way to write the text {quote(repr(found[0])[1:-1])}")
    # A backslash can be written only before a real tag, where two stand for one.
    return re.sub(r"(\\?)\{\{", lambda match: ("\\\\" + _NOTHING if match[1] else "") + "\\{{", text)
