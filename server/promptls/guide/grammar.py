"""Has Lark turn a grammar's text into terminals and an LALR table. No other file of the index knows Lark."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, NoReturn

from lark.common import ParserConf
from lark.exceptions import LarkError
from lark.grammar import Rule
from lark.lexer import PatternStr, TerminalDef
from lark.load_grammar import load_grammar
from lark.parsers.lalr_analysis import LALR_Analyzer, Shift

from promptls.guide.errors import GrammarError
from promptls.guide.patterns import Pattern, can_be_empty, read_pattern

END = "$END"
ACCEPT = "$accept"

# The rule to reduce to, and how many states that pops.
Reduction = tuple[str, int]


@dataclass(frozen=True, slots=True)
class Terminal:
    name: str
    source: str
    pattern: Pattern
    priority: int = 0
    is_ignored: bool = False

    def __str__(self) -> str:
        # The name that Lark makes up for a literal in a rule tells its author nothing.
        return f"{self.name} /{self.source}/" if self.name.startswith("__") else self.name


@dataclass(frozen=True, slots=True)
class StateRow:
    """What one LALR state does on each terminal, and where it goes after each rule."""

    shifts: dict[str, int] = field(default_factory=dict)
    reductions: dict[str, Reduction] = field(default_factory=dict)
    gotos: dict[str, int] = field(default_factory=dict)

    def takes(self, terminal: str) -> bool:
        return terminal in self.shifts or terminal in self.reductions


@dataclass(frozen=True)
class Grammar:
    terminals: list[Terminal]  # Of two that match the same text, the earlier wins.
    rows: dict[int, StateRow]
    start_state: int
    has_exact_table: bool  # No conflict was settled, and every rule can end.

    @cached_property
    def targets(self) -> dict[str, set[int]]:
        """The LALR states that each terminal and each rule can lead to."""
        targets = defaultdict(set)
        for row in self.rows.values():
            for name, target in (*row.shifts.items(), *row.gotos.items()):
                targets[name].add(target)
        return dict(targets)


def grammar_from_lark(text: str, start: str) -> Grammar:
    definitions, ignored, table = _compile(text, start)
    terminals = {}
    for definition in definitions:
        name, source = str(definition.name), definition.pattern.to_regexp()
        with naming_terminal(name, source):
            pattern = read_pattern(source)
            if can_be_empty(pattern.expression):
                raise GrammarError("a terminal that matches the empty text is not supported")
        terminals[name] = Terminal(name, source, pattern, definition.priority, name in ignored)
    undefined = {name for row in table.rows.values() for name in row.shifts} - terminals.keys()
    if undefined:
        raise GrammarError(f"%declare is not supported: {', '.join(sorted(undefined))} has no pattern")
    return Grammar([terminals[each.name] for each in sorted(definitions, key=_precedence)], *table)


def grammar_from_regex(source: str) -> Grammar:
    with naming_terminal("TEXT", source):
        pattern = read_pattern(source, is_whole_text=True)
    rule = "start: TEXT?" if can_be_empty(pattern.expression) else "start: TEXT"
    _, _, table = _compile(rule + "\n%declare TEXT", "start")
    return Grammar([Terminal("TEXT", source, pattern)], *table)


@contextmanager
def naming_terminal(name: str, source: str) -> Iterator[None]:
    try:
        yield
    except GrammarError as error:
        raise GrammarError(f"terminal {name} /{source}/: {error}") from error
    except RecursionError as error:
        raise GrammarError(f"terminal {name}: the pattern is nested too deeply") from error


class _ParseTable(NamedTuple):
    rows: dict[int, StateRow]
    start_state: int
    is_exact: bool


def _precedence(definition: TerminalDef) -> tuple[int, bool, int, int, str]:
    pattern = definition.pattern
    is_regex = not isinstance(pattern, PatternStr)
    return -definition.priority, is_regex, -pattern.max_width, -len(pattern.value), definition.name


def _refuse_relative_import(base_path: object, grammar_path: str) -> NoReturn:
    if isinstance(base_path, str):
        raise GrammarError(f"a relative %import is not supported: {grammar_path}")
    raise OSError  # Tells Lark to go on to its own grammars, such as `common`.


def _compile(text: str, start: str) -> tuple[list[TerminalDef], list[str], _ParseTable]:
    loaders = [_refuse_relative_import]
    # Building a `Lark` would also compile a lexer for each state, which the index never uses.
    try:
        loaded, _ = load_grammar(text, "<grammar>", loaders, False)  # type: ignore[no-untyped-call]
        definitions, rules, ignored = loaded.compile([start], set())
        analyzer: Any = LALR_Analyzer(ParserConf(rules, {}, [start]))
        analyzer.compute_lalr()
    except (LarkError, OSError, ValueError, ImportError, RecursionError) as error:
        raise GrammarError(str(error)) from error

    table = analyzer.parse_table
    rule_names = {rule.origin.name for rule in rules}
    rows = {state: StateRow() for state in table.states}
    for state, row in rows.items():
        for name, (action, argument) in table.states[state].items():
            if name in rule_names:
                row.gotos[str(name)] = argument
            elif action is Shift:
                row.shifts[str(name)] = argument
            else:
                row.reductions[str(name)] = (str(argument.origin.name), len(argument.expansion))
    # Lark's table leaves accepting to its driver. Here it pops the last two states.
    last_row = rows[table.end_states[start]]
    is_exact = END not in last_row.reductions and not _has_conflict(analyzer) and _all_can_end(rules)
    last_row.reductions[END] = (ACCEPT, 2)
    return definitions, ignored, _ParseTable(rows, table.start_states[start], is_exact)


def _has_conflict(analyzer: Any) -> bool:
    return any(
        len(rules) > 1 or terminal in items.transitions
        for items in analyzer.lr0_itemsets
        for terminal, rules in items.lookaheads.items()
    )


def _all_can_end(rules: list[Rule]) -> bool:
    ended: set[str] = set()
    waiting = [
        (rule.origin.name, {each.name for each in rule.expansion if not each.is_term}) for rule in rules
    ]
    while fresh := {name for name, needed in waiting if needed <= ended}:
        ended |= fresh
        waiting = [each for each in waiting if each[0] not in ended]
    return not waiting
