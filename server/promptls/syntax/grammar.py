"""Loads grammar/prompt.lark: its terminals as patterns, and its rules as the LALR tables that Lark makes."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache
from importlib.util import cache_from_source
from pathlib import Path
from typing import Any

from promptls.shipped import shipped_file
from promptls.syntax.grammar_tables import Tables, tables_for
from promptls.syntax.tree import Lexeme

_END = Lexeme("$END", 0, 0, "")
# They belong with the bytecode: in a shared temporary folder, another user could change the language.
_TABLES = Path(cache_from_source(__file__)).with_suffix(".tables")


def grammar_text() -> str:
    return shipped_file("grammar/prompt.lark").read_text(encoding="utf-8")


def pattern(terminal: str) -> str:
    return _tables().patterns[terminal]


def spelling(terminal: str) -> str:
    """Of a terminal that is a fixed string."""
    return _tables().spellings[terminal]


@cache
def regex(terminal: str) -> re.Pattern[str]:
    return re.compile(pattern(terminal))


def by_priority(terminals: Iterable[str]) -> list[tuple[str, str]]:
    """Names and patterns, in the order in which a lexer must try them."""
    ordered = sorted(terminals, key=lambda name: -_tables().priorities[name])
    return [(name, pattern(name)) for name in ordered]


class UnexpectedToken(Exception):
    """The grammar does not allow it here."""


class Rule:
    """A start rule with the functions that build its nodes, keyed by alias or rule name.

    With no functions, it only recognises.
    """

    def __init__(self, start: str, builders: Mapping[str, Callable[[list[Any]], Any]]) -> None:
        tables = _tables()
        self.builders, self.actions = builders, tables.actions
        self.start_state, self.end_state = tables.start_states[start], tables.end_states[start]


class Parse:
    """One run of the parser."""

    def __init__(self, rule: Rule) -> None:
        self._rule, self._builders = rule, rule.builders
        self._states = [rule.start_state]
        self._values: list[Any] = []

    def feed(self, token: Any) -> None:
        """Reduces until the token can be shifted. Raises UnexpectedToken."""
        actions, builders, states, values = self._rule.actions, self._builders, self._states, self._values
        terminal = token.type
        while True:
            action: Any = actions[states[-1]].get(terminal)
            if type(action) is int:
                states.append(action)
                values.append(token)
                return
            if action is None:
                raise UnexpectedToken(terminal)
            builder, rule_name, length = action
            first = len(values) - length
            children = values[first:]
            del values[first:], states[first + 1 :]
            values.append(builders[builder](children) if builders else None)
            state: Any = actions[states[-1]][rule_name]
            states.append(state)
            if token is _END and state == self._rule.end_state:
                return

    def finish(self) -> Any:
        """What the start rule builds. Raises UnexpectedToken."""
        self.feed(_END)
        return self._values[-1]

    def accepts(self, *terminals: str) -> bool:
        """Whether these could come next. A table row would say yes too often, so this tries them."""
        return _accepts(self._rule, tuple(self._states), terminals)

    def acceptable(self, terminals: tuple[str, ...]) -> list[str]:
        """Those of the terminals that could come next."""
        return _acceptable(self._rule, tuple(self._states), terminals)


@cache
def _tables() -> Tables:
    return tables_for(grammar_text(), Path(_TABLES))


@lru_cache(maxsize=256)
def _acceptable(rule: Rule, states: tuple[int, ...], terminals: tuple[str, ...]) -> list[str]:
    return [terminal for terminal in terminals if _accepts(rule, states, (terminal,))]


@lru_cache(maxsize=1024)  # each message about a broken call asks several times
def _accepts(rule: Rule, states: tuple[int, ...], terminals: tuple[str, ...]) -> bool:
    trial = Parse(rule)
    trial._builders, trial._states, trial._values = {}, list(states), [None] * (len(states) - 1)
    try:
        for terminal in terminals:
            trial.feed(Lexeme(terminal, 0, 0, ""))
    except UnexpectedToken:
        return False
    return True
