"""Loads grammar/prompt.lark: its terminals as patterns and its rules as Lark's LALR parser."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache
from importlib.util import cache_from_source
from pathlib import Path
from typing import Any

from lark import Lark
from lark.exceptions import UnexpectedToken
from lark.grammar import NonTerminal
from lark.lexer import Lexer
from lark.parsers.lalr_parser_state import ParseConf, ParserState

from promptls.shipped import shipped_file
from promptls.syntax.tree import Lexeme

_END = Lexeme("$END", 0, 0, "")
# Building the tables takes a fifth of a small file's `check`. Lark keeps them as a pickle, so they belong
# with the bytecode: in the shared temporary folder, which is Lark's default, another user could plant code.
_TABLES = Path(cache_from_source(__file__)).with_suffix(".tables")


def grammar_text() -> str:
    return shipped_file("grammar/prompt.lark").read_text(encoding="utf-8")


class _NoLexer(Lexer):
    """Tokens are fed one by one, so Lark need not build its lexers."""

    def __init__(self, configuration: object) -> None:
        pass

    def lex(self, lexer_state: Any, parser_state: Any) -> Any:
        return iter(())


class _KeepParts:
    """Lark drops the terminals that only other terminals use, unless a post-lexer asks for them."""

    always_accept = (
        *("SIGIL", "FUNCTION_NAME", "TOOL_NAME", "NAME_CHARACTER"),
        *("NOTE_START", "NOTE_END", "DASHED_NOTE_END"),
    )


@cache
def _lark() -> Lark:
    starts = ["start", "call", "list", "tag"]
    return Lark(
        grammar_text(), parser="lalr", lexer=_NoLexer, start=starts, postlex=_KeepParts(), cache=str(_TABLES)
    )


def pattern(terminal: str) -> str:
    return _lark().get_terminal(terminal).pattern.to_regexp()


def spelling(terminal: str) -> str:
    """Of a terminal that is a fixed string."""
    return _lark().get_terminal(terminal).pattern.value


@cache
def regex(terminal: str) -> re.Pattern[str]:
    return re.compile(pattern(terminal))


def by_priority(terminals: Iterable[str]) -> list[tuple[str, str]]:
    """Names and patterns, in the order in which a lexer must try them."""
    ordered = sorted(terminals, key=lambda name: -_lark().get_terminal(name).priority)
    return [(name, pattern(name)) for name in ordered]


class _Reduction:
    """Stands for one of Lark's rules, whose `__hash__` and `__eq__` would take a sixth of a parse."""

    def __init__(self, rule: Any) -> None:
        self.name = str(rule.alias or rule.origin.name)
        self.origin, self.expansion = NonTerminal(str(rule.origin.name)), rule.expansion


@cache
def _table() -> tuple[Any, list[_Reduction]]:
    table = _lark().parser.parser._parse_table
    reductions = {rule: _Reduction(rule) for rule in _lark().rules}
    states = {
        state: {str(name): (action, reductions.get(to, to)) for name, (action, to) in row.items()}
        for state, row in table.states.items()
    }
    return type(table)(states, table.start_states, table.end_states), list(reductions.values())


class Rule:
    """A start rule with the functions that build its nodes, keyed by alias or rule name.

    With no functions, it only recognises.
    """

    def __init__(self, start: str, builders: Mapping[str, Callable[[list[Any]], Any]]) -> None:
        table, reductions = _table()
        callbacks: Any = {each: builders[each.name] for each in reductions if each.name in builders}
        self.building = ParseConf(table, callbacks, start)
        self.trying = ParseConf(table, {}, start)


class Parse:
    """One run of the parser. `feed` raises Lark's UnexpectedToken."""

    def __init__(self, rule: Rule) -> None:
        self._rule = rule
        self._state: Any = ParserState(rule.building, None)  # type: ignore[arg-type]
        self.feed: Callable[..., None] = self._state.feed_token

    def finish(self) -> Any:
        return self._state.feed_token(_END, is_end=True)

    def accepts(self, *terminals: str) -> bool:
        """Whether these could come next. A table row would say yes too often, so this tries them."""
        return _accepts(self._rule, tuple(self._state.state_stack), terminals)

    def acceptable(self, terminals: tuple[str, ...]) -> list[str]:
        """Those of the terminals that could come next."""
        return _acceptable(self._rule, tuple(self._state.state_stack), terminals)


@lru_cache(maxsize=256)
def _acceptable(rule: Rule, states: tuple[int, ...], terminals: tuple[str, ...]) -> list[str]:
    return [terminal for terminal in terminals if _accepts(rule, states, (terminal,))]


@lru_cache(maxsize=1024)  # each message about a broken call asks several times
def _accepts(rule: Rule, states: tuple[int, ...], terminals: tuple[str, ...]) -> bool:
    trial: Any = ParserState(rule.trying, None, list(states), [None] * len(states))  # type: ignore[arg-type]
    try:
        for terminal in terminals:
            trial.feed_token(Lexeme(terminal, 0, 0, ""))
    except UnexpectedToken:
        return False
    return True
