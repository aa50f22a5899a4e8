"""Parses one call, and recovers from a broken one so that the rest of its line is still read."""

import re
import sys
from collections.abc import Callable
from typing import NamedTuple

from promptls.syntax import builder, grammar
from promptls.syntax.dialect import NO_DELIMITERS, Delimiters, patterns_for
from promptls.syntax.fixing import escape_call
from promptls.syntax.lazy_regex import lazy_regex
from promptls.syntax.limits import MAX_NESTING
from promptls.syntax.literals import LITERAL_TERMINALS, literal_from, variable_from
from promptls.syntax.problem import Fix, Problem, Replacement, quote, replace_with
from promptls.syntax.tree import BrokenCall, Call, CallLexeme, Lexeme, ListArgument, Placeholder

CLOSER_OF = {
    "CALL_OPEN": "CALL_CLOSE",
    "LIST_OPEN": "LIST_CLOSE",
    "OBJECT_OPEN": "OBJECT_CLOSE",
    "CHOICE_OPEN": "CHOICE_CLOSE",
}
CLOSERS = frozenset(CLOSER_OF.values())
_BEFORE_ARGUMENT = frozenset([*CLOSER_OF, "COMMA", "BAR", "COLON", "EQUALS"])
_STRAY = re.compile(r"[^\s,()\[\]]+|.")
_KEY_OR_BRACKET = lazy_regex(
    r"""(?P<key>[\w$][\w.$-]*+(?: [\w.$-]++)*+)(?P<mark>[ \t]*+[:=])?"""
    r"""|"(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?|(?P<opener>[{(\[])|(?P<closer>[})\]])"""
)


class TooManyTokens(Exception):
    pass


class ParsedCall(NamedTuple):
    call: Call | BrokenCall
    problem: Problem | None
    token_count: int


def too_deep(start: int, end: int) -> Problem:
    return Problem("limit-exceeded", f"Nesting is deeper than the limit of {MAX_NESTING} levels", start, end)


def parse_call(
    opener: re.Match[str],
    delimiters: Delimiters,
    closer_of: Callable[[int], int | None],
    max_tokens: int = sys.maxsize,
) -> ParsedCall:
    """`closer_of` finds the `)` that balances a `(`: a broken call is taken to end there."""
    source, start, end = opener.string, opener.start(), opener.endpos
    reader = _CallParser("call", source, start, end, delimiters)
    if reader.read(max_tokens):
        problem = None
        if spaces := reader.extra_spaces:
            fix = Fix("Remove the spaces", tuple(spaces), is_safe=True)
            message = "A call needs no space here"
            problem = Problem("spacing", message, spaces[0].start, spaces[-1].end, (fix,))
        return ParsedCall(reader.parse.finish(), problem, len(reader.tokens))
    closer = closer_of(opener.end() - 1)
    is_closed = closer is not None and closer >= reader.offset
    stop = closer + 1 if closer is not None and is_closed else reader.offset
    if len(reader.open) > MAX_NESTING:
        problem = too_deep(reader.open[-1].start, reader.open[-1].end)
        stop = stop if is_closed else end
    else:
        problem = _syntax_problem(reader, is_closed, stop)
    variables = [variable_from(each) for each in grammar.regex("VARIABLE").finditer(source, start, stop)]
    text = source[start:stop]
    call = BrokenCall(start, stop, variables, (), 0, text, reader.tokens, reader.offset, is_closed)
    return ParsedCall(call, problem, len(reader.tokens))


def parse_list(source: str, start: int) -> tuple[ListArgument | None, int]:
    """The list that opens at `start`, if it is one, and how far it was read."""
    reader = _CallParser("list", source, start, len(source), NO_DELIMITERS)
    return reader.parse.finish() if reader.read() else None, reader.offset


class _CallParser:
    """Lexes and parses from an opening bracket to its closer, or to the first error."""

    def __init__(self, rule: str, source: str, start: int, end: int, delimiters: Delimiters) -> None:
        self.source, self.offset, self.end, self.delimiters = source, start, end, delimiters
        self.parse, self.is_call = grammar.Parse(builder.rule(rule)), rule == "call"
        self.tokens: list[CallLexeme] = []
        self.open: list[CallLexeme] = []
        self.extra_spaces: list[Replacement] = []
        self._has_names = False

    def read(self, max_tokens: int = sys.maxsize) -> bool:
        """Whether the closer was reached. If not, `offset` is where the error is."""
        patterns = patterns_for(self.delimiters)
        source, end, tokens, open_brackets, feed = (
            self.source,
            self.end,
            self.tokens,
            self.open,
            self.parse.feed,
        )
        lexer = patterns.before_argument
        while match := lexer.match(source, self.offset, end):
            terminal = match.lastgroup or ""
            start, stop = match.span()
            if terminal == "SPACE":
                self._note_space(start, stop)
                self.offset = stop
                continue
            token: CallLexeme
            if terminal in LITERAL_TERMINALS:
                token = literal_from(match, terminal, with_variables=self.is_call)
            elif terminal == "VARIABLE":
                token = variable_from(match)
            elif terminal == "PLACEHOLDER":
                token = Placeholder(start, stop, match[0])
            elif terminal == "OBJECT_OPEN" and not self.is_call:
                return False
            else:
                terminal = "CALL_OPEN" if terminal == "TOOL_OPEN" else terminal
                token = Lexeme(terminal, start, stop, source)
            try:
                feed(token)
            except grammar.UnexpectedToken:
                return False
            tokens.append(token)
            if len(tokens) > max_tokens:
                raise TooManyTokens
            self.offset = stop
            if terminal in CLOSER_OF:
                open_brackets.append(token)
                if len(open_brackets) > MAX_NESTING:
                    return False
            elif terminal in CLOSERS:
                open_brackets.pop()
                if not open_brackets:
                    return True
            if terminal in _BEFORE_ARGUMENT:
                lexer = patterns.before_argument
                self._has_names |= terminal in ("EQUALS", "COLON")
            elif open_brackets[-1].type == "CHOICE_OPEN":
                lexer = patterns.after_alternative
            else:
                lexer = patterns.after_argument
        return False

    def _note_space(self, start: int, end: int) -> None:
        # Objects and named arguments are often pasted, with the spaces that JSON is written with.
        may_have_one = self.tokens[-1].type in ("COMMA", "COLON") and (
            self.open[-1].type == "CALL_OPEN" or self._has_names
        )
        if may_have_one and self.source[start] == " ":
            start += 1
        if start < end:
            self.extra_spaces.append(Replacement(start, end, ""))

    def spellings(self) -> dict[str, str]:
        marks = ("COMMA", "COLON", "EQUALS", "CALL_CLOSE", "LIST_CLOSE", "OBJECT_CLOSE")
        return {**{each: grammar.spelling(each) for each in marks}, **dict(self.delimiters.roles)}

    def expectation(self) -> str:
        spellings = self.spellings()
        accepts = self.parse.accepts
        expected = []
        if accepts("INTEGER"):
            expected.append("an argument")
        elif accepts("QUOTED"):
            expected.append("a name and `=`" if accepts("WORD") else "a key in quotes")
        for terminal in ("COMMA", "BAR", "COLON", *CLOSER_OF.values()):
            if terminal in spellings and accepts(terminal):
                expected.append(f"`{spellings[terminal]}`")
        return " or ".join(expected) or "`=`"

    def closing_fixes(self) -> list[Fix]:
        """Adds the closers that are missing after the last good token, if that makes it parse."""
        closers = [CLOSER_OF[each.type] for each in reversed(self.open)]
        if self.source.startswith(")", self.offset, self.end):
            closers = closers[: closers.index("CALL_CLOSE")]
        if not (closers and self.parse.accepts(*closers)):
            return []
        text, offset = "".join(self.spellings()[each] for each in closers), self.tokens[-1].end
        return [replace_with(f"Close with `{text}`", offset, offset, text)]


def _syntax_problem(reader: _CallParser, is_closed: bool, end: int) -> Problem:
    source, offset = reader.source, reader.offset
    stray = _STRAY.match(source, offset, reader.end)
    fixes = reader.closing_fixes() if not is_closed or (stray and stray[0] == ")") else []
    fixes.append(escape_call(source, reader.tokens[0].start, end, reader.delimiters))
    if stray is None:
        opener = reader.open[-1]
        message = f"{quote(opener.text)} is not closed on its line: expected {reader.expectation()}"
        return Problem("call-syntax", message, opener.start, opener.end, tuple(fixes))
    message = f"Expected {reader.expectation()}, found {quote(stray[0])}"
    if stray[0][0] in "'\"" and reader.parse.accepts("QUOTED"):
        message = f"This quote is not closed on its line: expected a second {stray[0][0]}"
    elif quotes := _quotes_for_keys(reader, end):
        message += ". A key needs quotes"
        fixes.insert(0, Fix("Put the keys in quotes", quotes))
    elif stray[0] == "(" and reader.tokens[-1].type == "WORD":
        message += ". A call inside a call needs a sigil too"
    elif stray[0][0] == ":" and reader.parse.accepts("EQUALS"):
        message += ". A name is followed by `=`"
        fixes.insert(0, replace_with("Change to `=`", offset, offset + 1, "="))
    elif reader.parse.accepts("WORD") and not reader.parse.accepts("INTEGER"):
        message += ". After a named argument, each needs a name"
    return Problem("call-syntax", message, offset, stray.end(), tuple(fixes))


def _quotes_for_keys(reader: _CallParser, end: int) -> tuple[Replacement, ...]:
    """If the error is a bare key, as in `{day: 1}` or `{day=1}`: for it, and for those up to `end`."""
    source, offset = reader.source, reader.offset
    first = _KEY_OR_BRACKET.match(source, offset, reader.end)
    if not (first and first["mark"] and reader.parse.accepts("QUOTED", "COLON")):
        return ()
    brackets = [each.text[-1] for each in reader.open if each.type != "CHOICE_OPEN"]
    quoted = []
    for match in _KEY_OR_BRACKET.finditer(source, offset, max(end, first.end())):
        if match["opener"]:
            brackets.append(match[0])
        elif match["closer"]:
            del brackets[-1:]
        elif match["mark"] and brackets[-1:] == ["{"]:
            quoted.append(Replacement(*match.span(), f'"{match["key"]}":'))
    return tuple(quoted)
