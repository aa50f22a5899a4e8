"""The settings that change how a file is read, and the lexers' patterns for them."""

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from promptls.syntax import grammar
from promptls.syntax.lazy_regex import lazy_regex

Pair = tuple[str, str]


class Delimiters(NamedTuple):
    """None turns a delimiter off."""

    brackets: Pair | None = (grammar.spelling("CHOICE_OPEN"), grammar.spelling("CHOICE_CLOSE"))
    alt: str | None = grammar.spelling("BAR")
    optional_brackets: Pair | None = (grammar.spelling("OPTIONAL_OPEN"), grammar.spelling("OPTIONAL_CLOSE"))

    @property
    def roles(self) -> list[tuple[str, str]]:
        """Each active delimiter with its terminal."""
        names = ("CHOICE_OPEN", "CHOICE_CLOSE", "BAR", "OPTIONAL_OPEN", "OPTIONAL_CLOSE")
        texts = (*(self.brackets or ("", "")), self.alt, *(self.optional_brackets or ("", "")))
        return [(name, text) for name, text in zip(names, texts, strict=True) if text]


DEFAULT_DELIMITERS = Delimiters()
NO_DELIMITERS = Delimiters(None, None, None)


class FilesBeside:
    """Says whether an undeclared fragment has a file.

    All are equal, so that a dialect can key a cache. When files change, the lines that ask are read again.
    """

    def __init__(self, has: Callable[[str], bool] = lambda _: False) -> None:
        self.has = has

    def __eq__(self, other: object) -> bool:
        return isinstance(other, FilesBeside)

    def __hash__(self) -> int:
        return 0


class Dialect(NamedTuple):
    delimiters: Delimiters = DEFAULT_DELIMITERS
    split_lines: bool = False
    # Names decide what a backslash escapes, and whether `$$f(x)$$` is LaTeX.
    variables: frozenset[str] = frozenset()
    declared_functions: frozenset[str] = frozenset()
    fragments: frozenset[str] = frozenset()
    # With a table in another file, any name may be a column. A file must read the same without its table.
    declares_every_name: bool = False
    has_input: bool = False  # then `{{{x}}}` is `{{x}}`
    has_tags: bool = True  # not in `answer` and `checks`
    files_beside: FilesBeside = FilesBeside()
    is_built_in: Callable[[str], bool] = lambda _: False

    def opener_at(self, source: str, start: int, end: int) -> re.Match[str] | None:
        """A name with `.` or `-` starts a call only where it is declared."""
        opener = any_opener().match(source, start, end)
        return opener if opener and (opener["plain"] or opener[0][2:-1] in self.declared_functions) else None

    def has_function(self, name: str) -> bool:
        return name in self.declared_functions or self.is_built_in(name)

    def has_fragment(self, name: str) -> bool:
        return name in self.fragments or self.files_beside.has(name)

    def declares(self, variable: str) -> bool:
        return self.declares_every_name or variable in self.variables


@cache
def any_opener() -> re.Pattern[str]:
    """The start of a call, whether its name is declared or not."""
    return re.compile(f"(?P<plain>{grammar.pattern('CALL_OPEN')})|{grammar.pattern('TOOL_OPEN')}")


def choose_delimiters(brackets: Pair | None, alt: str | None, optional_brackets: Pair | None) -> Delimiters:
    """Applies the rules for turning delimiters off. Raises ValueError if they cannot be told apart."""
    if not (brackets and all(brackets)):
        brackets = alt = None
    if not (optional_brackets and all(optional_brackets)):
        optional_brackets = None
    elif optional_brackets == DEFAULT_DELIMITERS.optional_brackets and "[" in (*(brackets or ()), alt):
        optional_brackets = None  # the default yields to what the author asked for
    delimiters = Delimiters(brackets, alt or None, optional_brackets)
    role_of: dict[str, str] = {}
    for role, text in delimiters.roles:
        if "\n" in text or "\r" in text:
            raise ValueError("a delimiter cannot hold a line end")
        other = role_of.setdefault(text, role)
        if other != role and (other, role) not in _SHARED_ROLES:
            raise ValueError(f"the delimiter {text!r} has two meanings")
    return delimiters


# One string may serve two roles where the open brackets tell which is meant.
_SHARED_ROLES = {
    ("CHOICE_OPEN", "CHOICE_CLOSE"): "CHOICE_EDGE",
    ("OPTIONAL_OPEN", "OPTIONAL_CLOSE"): "OPTIONAL_EDGE",
    ("CHOICE_CLOSE", "OPTIONAL_CLOSE"): "EITHER_CLOSE",
}
_MARKS_OF_NAMES = ("OBJECT_CLOSE", "COLON", "EQUALS", "UNDERSCORED")
_ARGUMENT_TERMINALS = (
    *("CALL_OPEN", "CALL_CLOSE", "COMMA", "LIST_OPEN", "LIST_CLOSE", "SPACE", "VARIABLE"),
    *("FLOAT", "INTEGER", "BOOL", "WORD", "QUOTED", "PLACEHOLDER"),
    *("TOOL_OPEN", *_MARKS_OF_NAMES),
)


class Patterns(NamedTuple):
    mark: re.Pattern[str]  # where syntax may begin
    prose: re.Pattern[str]
    delimiter: re.Pattern[str]  # what a backslash can escape
    before_argument: re.Pattern[str]
    after_argument: re.Pattern[str]
    after_alternative: re.Pattern[str]


@lru_cache(maxsize=32)
def patterns_for(delimiters: Delimiters) -> Patterns:
    roles = delimiters.roles
    first_characters = "".join(re.escape(text[0]) for _, text in roles)
    not_text = grammar.pattern("TEXT").removeprefix("[^").removesuffix("]+")
    arguments = grammar.by_priority(_ARGUMENT_TERMINALS)
    # A custom opener may be one of the marks that only names and objects use.
    words = [each for each in arguments if each[0] not in _MARKS_OF_NAMES]
    marks = [each for each in arguments if each[0] in _MARKS_OF_NAMES]
    opener = _longest_first(each for each in roles if each[0] == "CHOICE_OPEN" and each[1][0] != "[")
    in_choice = _longest_first(each for each in roles if each[0] in ("BAR", "CHOICE_CLOSE"))
    object_opener = grammar.pattern("OBJECT_OPEN")
    if any(text[0] == "{" for role, text in roles if role == "CHOICE_OPEN"):
        # Braces make choices here, so only a key tells an object.
        key = rf"[ \t]*(?:{grammar.pattern('QUOTED')})[ \t]*:"
        object_opener += "(?!)" if (delimiters.alt or "").startswith(":") else f"(?={key})"
    return Patterns(
        mark=re.compile(f"[{not_text}{first_characters}]"),
        prose=_any_of(
            grammar.by_priority(["VARIABLE", "CALL_OPEN"])
            + _prose_delimiters(delimiters)
            + grammar.by_priority(["BACKSLASHES", "BACKTICKS"])
        ),
        delimiter=_any_of(_longest_first(roles)),
        before_argument=_any_of([*words, ("OBJECT_OPEN", object_opener), *opener, *marks]),
        after_argument=_any_of(arguments),
        after_alternative=_any_of(in_choice + arguments),
    )


def _any_of(terminals: Iterable[tuple[str, str]]) -> re.Pattern[str]:
    return lazy_regex("|".join(f"(?P<{name}>{pattern})" for name, pattern in terminals) or "(?!)")


def _longest_first(roles: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    return [(role, re.escape(text)) for role, text in sorted(roles, key=lambda each: -len(each[1]))]


def _prose_delimiters(delimiters: Delimiters) -> list[tuple[str, str]]:
    role_of: dict[str, str] = {}
    for role, text in delimiters.roles:
        role_of[text] = _SHARED_ROLES[role_of[text], role] if text in role_of else role
    exceptions: dict[str, tuple[str, ...]] = {}
    if delimiters.brackets == DEFAULT_DELIMITERS.brackets:
        exceptions |= {"<": ("TAG_OPEN", "LOOSE_OPEN"), ">": ("PLAIN_ANGLE",)}
    if delimiters.optional_brackets == DEFAULT_DELIMITERS.optional_brackets:
        exceptions |= {"[": ("DATA_OPEN", "MATH_OPEN"), "]": ("LINK_CLOSE", "MATH_CLOSE")}
    terminals = []
    for text in sorted(role_of, key=len, reverse=True):
        terminals += [*grammar.by_priority(exceptions.get(text, ())), (role_of[text], re.escape(text))]
    return terminals
