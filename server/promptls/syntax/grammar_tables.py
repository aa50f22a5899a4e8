"""What Lark derives from the grammar, as plain data that is kept between processes.

Importing Lark takes longer than loading a prompt does, so only a process that finds no tables does it.
"""

import marshal
import os
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

_STARTS = ["start", "call", "list", "tag"]
# Lark drops the terminals that only other terminals use, unless a post-lexer asks for them.
_PARTS = (
    *("SIGIL", "FUNCTION_NAME", "TOOL_NAME", "NAME_CHARACTER"),
    *("NOTE_START", "NOTE_END", "DASHED_NOTE_END"),
)

# The state to shift to, or else the reduction: its builder's name, its rule's name and its length.
Action: TypeAlias = int | tuple[str, str, int]


class Tables(NamedTuple):
    patterns: dict[str, str]  # this and the next two are by terminal
    spellings: dict[str, str]
    priorities: dict[str, int]
    actions: dict[int, dict[str, Action]]  # by state, and then by terminal or rule
    start_states: dict[str, int]
    end_states: dict[str, int]


def tables_for(grammar: str, kept_at: Path) -> Tables:
    """Those in the file, if this very code made them of this very grammar. Else they are made, and kept."""
    origin = grammar, Path(__file__).read_bytes()
    with suppress(OSError, EOFError, ValueError, TypeError):
        kept_origin, fields = marshal.loads(kept_at.read_bytes())
        if kept_origin == origin:
            return Tables(*fields)
    tables = _derived(grammar)
    draft = kept_at.with_suffix(f".{os.getpid()}")  # another process may be reading the file
    with suppress(OSError):  # the install may be read-only
        draft.write_bytes(marshal.dumps((origin, tuple(tables))))
        draft.replace(kept_at)
    return tables


def _derived(grammar: str) -> Tables:
    from lark import Lark
    from lark.lexer import Lexer
    from lark.parsers.lalr_analysis import Shift

    class NoLexer(Lexer):
        """Tokens are fed one by one, so Lark need not build its lexers."""

        def __init__(self, configuration: object) -> None:
            pass

        def lex(self, lexer_state: Any, parser_state: Any) -> Any:
            return iter(())

    class KeepParts:
        always_accept = _PARTS

    def action(kind: object, to: Any) -> Action:
        if kind is Shift:
            return int(to)
        return str(to.alias or to.origin.name), str(to.origin.name), len(to.expansion)

    lark = Lark(grammar, parser="lalr", lexer=NoLexer, start=_STARTS, postlex=KeepParts())
    table = lark.parser.parser._parse_table
    terminals = {str(terminal.name): terminal for terminal in lark.terminals}
    return Tables(
        patterns={name: str(terminal.pattern.to_regexp()) for name, terminal in terminals.items()},
        spellings={name: str(terminal.pattern.value) for name, terminal in terminals.items()},
        priorities={name: terminal.priority for name, terminal in terminals.items()},
        actions={
            state: {str(name): action(*step) for name, step in row.items()}
            for state, row in table.states.items()
        },
        start_states=table.start_states,
        end_states=table.end_states,
    )
