"""Parses a block: lex, pair, recover, and then the grammar's LALR parser."""

from collections.abc import Sequence

from promptls.syntax import builder, grammar
from promptls.syntax.call_parser import too_deep
from promptls.syntax.dialect import Dialect
from promptls.syntax.lexer import LineLexer, is_table_row, is_tight
from promptls.syntax.pairing import Pairer
from promptls.syntax.problem import Problem
from promptls.syntax.recovery import Recovery
from promptls.syntax.tree import Block, Lexeme, Node, ProseLexeme, Text


def parse_line(line: str, dialect: Dialect, open_note: str = "") -> tuple[Block, list[ProseLexeme]]:
    """A line of prose as a block of its own, with its tokens before pairing."""
    lexer = LineLexer(line, 0, len(line), dialect)
    tokens, pairer = lexer.read_prose(open_note), Pairer()
    pairer.feed(tokens, 0)
    block = _parse(line, tokens, pairer, lexer.problems, dialect)
    block.open_note = lexer.open_note
    return block, tokens


def parse_lines(lines: Sequence[str], dialect: Dialect, open_note: str = "") -> Block:
    """Lines of prose, with any comments between them, as one block."""
    source, start, pairer = "\n".join(lines), 0, Pairer()
    tokens: list[ProseLexeme] = []
    problems: list[Problem] = []
    for number, line in enumerate(lines):
        end = start + len(line)
        if 0 < number < len(lines) - 1 and grammar.regex("COMMENT").match(line):
            tokens.append(Text(start, end + 1, ""))
        else:
            lexer = LineLexer(source, start, end, dialect)
            pairer.feed(lexer.read_prose(open_note), number)
            open_note = lexer.open_note
            tokens += lexer.tokens
            problems += lexer.problems
            if end < len(source):
                tokens.append(Text(end, end + 1, "\n"))
        start = end + 1
    block = _parse(source, tokens, pairer, problems, dialect)
    block.open_note = open_note
    return block


def parse_code_line(line: str, dialect: Dialect) -> Block:
    tokens = LineLexer(line, 0, len(line), dialect).read_code(0, len(line))
    nodes: list[Node] = [each for each in tokens if not isinstance(each, Lexeme)]
    return Block(line, builder.alternative(0, len(line), nodes), None, (), False)


def _parse(
    source: str, tokens: list[ProseLexeme], pairer: Pairer, problems: list[Problem], dialect: Dialect
) -> Block:
    nodes: list[Node] = [token for token in tokens if not isinstance(token, Lexeme)]
    if len(nodes) == len(tokens):  # no bracket or bar, as on most lines of a template
        return Block(source, builder.alternative(0, len(source), nodes), None, tuple(problems), False)
    recovery = Recovery(source, pairer, dialect.delimiters)
    parse = grammar.Parse(builder.rule("start"))
    is_open_ended = pairer.first_open_line is not None
    try:
        for token in recovery.balance(tokens):
            parse.feed(token)
        runs: builder.Runs = parse.finish()
    except builder.TooDeep as error:
        root = builder.alternative(0, len(source), [Text(0, len(source), source)])
        return Block(source, root, None, [too_deep(error.start, error.end)], is_open_ended)
    root = builder.alternative(0, len(source), builder.with_bars_as_text(runs))
    bare_choice = None
    if runs[1] and "\n" not in source and all(map(is_tight, runs[1])) and not is_table_row(source, dialect):
        edges = Lexeme("", 0, 0, source), Lexeme("", len(source), len(source), source)
        bare_choice = builder.group_of(edges[0], runs, edges[1])
    return Block(source, root, bare_choice, (*problems, *recovery.problems), is_open_ended)
