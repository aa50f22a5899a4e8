"""Splits one line of prose or code into tokens. Brackets are not paired yet."""

import re
from bisect import bisect_left
from functools import cache, cached_property

from promptls.syntax import grammar
from promptls.syntax.call_parser import TooManyTokens, parse_call
from promptls.syntax.dialect import DEFAULT_DELIMITERS, Dialect, patterns_for
from promptls.syntax.lazy_regex import lazy_regex
from promptls.syntax.limits import MAX_CALLS_ON_A_LINE, MAX_MARKS_ON_A_LINE, MAX_TAGS_ON_A_LINE
from promptls.syntax.literals import history_from, role_marker_from, shared, variable_from
from promptls.syntax.problem import Problem
from promptls.syntax.sigils import Sigil
from promptls.syntax.tag_parser import BLOCK_HELPERS, parse_note, parse_tag
from promptls.syntax.tree import (
    AnyTag,
    BlockClose,
    BlockElse,
    BlockOpen,
    FragmentUse,
    Helper,
    Lexeme,
    Note,
    ProseLexeme,
    Tag,
    Text,
    Variable,
)
from promptls.syntax.walking import walk

_MARKS = f"{MAX_MARKS_ON_A_LINE:,} brackets, bars, arguments, commas and other marks"
# Braces that hold no plain variable. Most files have none, and need not wait for those terminals to compile.
_MARKER_START = lazy_regex(r"\{\{~?(?:[>#/!]|[ \t]*+(?:\^|else\b|\w++[ \t]++[^}]))")
_AFTER_LATEX = lazy_regex(r"(?:\\[A-Za-z]+(?:\[[^\[\]]*\]|\{.*\})?|[_^])\Z")
_LONGEST_LATEX = 100
_PARENTHESIS = lazy_regex(r"[()]")
_DOLLARS = lazy_regex(r"\$\$(?!\$)")
_TABLE_ROW = lazy_regex(r"[ \t]*\|.*\|[ \t]*")


def is_tight(token: Lexeme) -> bool:
    """Whether there is neither whitespace nor a line edge beside it."""
    beside = token.source[token.start - 1 : token.start] + token.source[token.end : token.end + 1]
    return len(beside) == 2 and not any(map(str.isspace, beside))


def is_surely_syntax(found: Tag | Variable, dialect: Dialect) -> bool:
    """False also where that depends on the blocks around it."""
    if isinstance(found, Variable):
        return dialect.declares(found.name)
    is_foreign = (isinstance(found, BlockOpen) and not found.arguments) or (
        isinstance(found, BlockClose) and found.name not in BLOCK_HELPERS
    )
    return not (found.is_code or is_foreign)


class LineLexer:
    """Reads `source[start:end]`, which is one line."""

    def __init__(self, source: str, start: int, end: int, dialect: Dialect) -> None:
        self.source, self.start, self.end, self.dialect = source, start, end, dialect
        self.patterns = patterns_for(dialect.delimiters)
        self.tokens: list[ProseLexeme] = []
        self.problems: list[Problem] = []
        self._done = start
        self._math_close = -1
        self._marks_left = MAX_MARKS_ON_A_LINE
        self._undecided = range(0)  # the last backslashes, if they escape nothing that the line alone shows
        self.open_note = ""  # the start of a comment that goes on in the next line

    def read_prose(self, open_note: str = "") -> list[ProseLexeme]:
        """`open_note` is that of the line above."""
        source, end, tokens = self.source, self.end, self.tokens
        find_mark, match_prose = self.patterns.mark.search, self.patterns.prose.match
        offset, calls, tags = self.start, 0, 0
        has_markers = bool(_MARKER_START.search(source, offset, end))
        if open_note and (note := self._note_at(offset, open_note)):
            offset = self._add(note)
        while mark := find_mark(source, offset, end):
            offset = mark.start()
            if offset == self._math_close:
                offset = self._add(Lexeme("MATH_CLOSE", offset, offset + 2, source))
            elif has_markers and self._marks_left and (marker := self._marker_at(offset)):
                if isinstance(marker, AnyTag) and (tags := tags + 1) > MAX_TAGS_ON_A_LINE:
                    return self._refuse((marker.start, marker.end), f"{MAX_TAGS_ON_A_LINE:,} tags")
                self._marks_left -= 1
                offset = self._add_in_braces(marker)
            elif not (match := match_prose(source, offset, end) or self._tool_opener_at(offset)):
                offset += 1
            elif not self._marks_left:
                return self._refuse(match.span(), _MARKS)
            elif (terminal := match.lastgroup or "CALL_OPEN") == "CALL_OPEN":
                if (calls := calls + 1) > MAX_CALLS_ON_A_LINE:
                    return self._refuse(match.span(), f"{MAX_CALLS_ON_A_LINE:,} calls")
                try:
                    offset = self._call(match)
                except TooManyTokens:
                    return self._refuse(match.span(), _MARKS)
            else:
                self._marks_left -= 1
                offset = self._mark(terminal, match)
        self._flush(end)
        return tokens

    def _tool_opener_at(self, start: int) -> re.Match[str] | None:
        is_doubled = self.source.startswith(self.source[start], start + 1)  # as in every sigil
        return self.dialect.opener_at(self.source, start, self.end) if is_doubled else None

    def _mark(self, terminal: str, match: re.Match[str]) -> int:
        start = match.start()
        if terminal == "VARIABLE":
            return self._add_in_braces(variable_from(match))
        if terminal == "BACKSLASHES":
            return self._backslashes(match, self._escapable_end(match))
        if terminal == "BACKTICKS":
            return self._code_span(match)
        if terminal == "PLAIN_ANGLE" or (terminal == "BAR" and self._is_cell_border(start)):
            return start + 1
        return self._add(Lexeme(terminal, start, match.end(), self.source))

    def read_code(self, start: int, end: int) -> list[ProseLexeme]:
        self._flush(start)
        offset = start
        while match := _in_code().search(self.source, offset, end):
            is_backslashes = match.lastgroup == "BACKSLASHES"
            start = match.end() if is_backslashes else match.start()
            found = self._tag_or_variable_at(start, end, is_code=True) if self._marks_left else None
            if found and is_backslashes and is_surely_syntax(found, self.dialect):
                self._flush(match.start(), is_code=True)
                offset = self._backslashes(match, found.end)
            elif is_backslashes:
                offset = self._backslashes(match, None)
            elif found:
                self._marks_left -= not isinstance(found, Variable)
                self._flush(found.start, is_code=True)
                offset = self._add_in_braces(found)
            else:
                offset = match.end()
        self._flush(end, is_code=True)
        return self.tokens

    def _refuse(self, first_too_many: tuple[int, int], limit: str) -> list[ProseLexeme]:
        message = f"This line has more than the limit of {limit}. Split it"
        self.open_note = ""
        self.problems = [Problem("limit-exceeded", message, *first_too_many)]
        self.tokens = [Text(self.start, self.end, self.source[self.start : self.end])]
        return self.tokens

    def _flush(self, end: int, is_code: bool = False) -> None:
        if end > self._done:
            self.tokens.append(Text(self._done, end, self.source[self._done : end], is_code))
            self._done = end

    def _add(self, token: ProseLexeme) -> int:
        if token.start > self._done:
            text = self.source[self._done : token.start]
            self.tokens.append(Text(self._done, token.start, shared(text) if len(text) < 16 else text))
        self.tokens.append(token)
        self._done = token.end
        return token.end

    def _call(self, opener: re.Match[str]) -> int:
        math_close = self._latex_closer(opener)
        if math_close is not None:
            self._math_close = math_close
            return self._add(Lexeme("MATH_OPEN", opener.start(), opener.start() + 2, self.source))
        call, problem, token_count = parse_call(
            opener, self.dialect.delimiters, self._closer_of, self._marks_left
        )
        self._marks_left -= token_count
        if problem:
            self.problems.append(problem)
        return self._add(call)

    def _latex_closer(self, opener: re.Match[str]) -> int | None:
        """Where the `$$` stands that makes this `$$name(` LaTeX."""
        if not opener[0].startswith(Sigil.EAGER) or self.dialect.has_function(opener[0][2:-1]):
            return None
        index = bisect_left(self._closing_dollars, opener.end())
        return self._closing_dollars[index] if index < len(self._closing_dollars) else None

    def _marker_at(self, start: int) -> ProseLexeme | None:
        if not _MARKER_START.match(self.source, start, self.end):
            return None
        if tag := self._note_at(start) or self._tag_at(start, self.end):
            return tag
        for terminal, build in ("ROLE", role_marker_from), ("HISTORY", history_from):
            if match := grammar.regex(terminal).match(self.source, start, self.end):
                return build(match)
        return None

    def _note_at(self, start: int, open_note: str = "") -> Note | None:
        found = parse_note(self.source, start, self.end, open_note) if self.dialect.has_tags else None
        if found:
            self.open_note = found[1]
        return found[0] if found else None

    def _tag_at(self, start: int, end: int, is_code: bool = False) -> AnyTag | None:
        if not (self.dialect.has_tags and _MARKER_START.match(self.source, start, end)):
            return None
        tag = parse_tag(self.source, start, end, is_code)
        if isinstance(tag, BlockElse) and not tag.name and "else" in self.dialect.variables:
            return None
        if isinstance(tag, FragmentUse) and (is_code or not self.dialect.has_fragment(tag.name)):
            return None
        if is_code and isinstance(tag, Helper):
            return tag if any(isinstance(node, Variable) for node in walk(tag.children)) else None
        return tag

    def _tag_or_variable_at(self, start: int, end: int, is_code: bool = False) -> AnyTag | Variable | None:
        """Of a comment, only its start if it goes on in the next line."""
        source = self.source
        if self.dialect.has_tags and not is_code and (note := parse_note(source, start, end)):
            return Note(start, start + len(note[1]), note[1], "") if note[1] else note[0]
        inner = start + (self.dialect.has_input and source.startswith("{{{", start))
        found: AnyTag | Variable | None = self._tag_at(inner, end, is_code)
        if not found and (match := grammar.regex("VARIABLE").match(source, inner, end)):
            found = variable_from(match, is_code)
        if found and inner > start:
            self._take_third_braces(found)
        return found if found and found.start == start else None

    def _add_in_braces(self, token: ProseLexeme) -> int:
        if isinstance(token, Variable | AnyTag):
            if self.dialect.has_input and token.start > self._done:
                self._take_third_braces(token)
            if token.start == self._undecided.stop:
                token.backslashes = len(self._undecided)
        return self._add(token)

    def _take_third_braces(self, token: AnyTag | Variable) -> None:
        """In `\\boxed{{{x}}}` they are LaTeX's."""
        source, start, end = self.source, token.start - 1, token.end + 1
        if source[start] != "{" or source[end - 1 : end] != "}" or type(token) not in (Variable, Helper):
            return
        if not _AFTER_LATEX.search(source, max(start - _LONGEST_LATEX, self.start), start):
            token.start, token.end, token.text = start, end, source[start:end]

    def escapable_braces_end(self, start: int) -> int | None:
        """The end of the tag or the variable there, if this line alone shows that a backslash escapes it."""
        found = self._tag_or_variable_at(start, self.end)
        return found.end if found and is_surely_syntax(found, self.dialect) else None

    def _escapable_end(self, backslashes: re.Match[str]) -> int | None:
        """The end of what these backslashes could escape, if there is such a thing."""
        source, start = self.source, backslashes.end()
        if source.startswith("{{", start) and (found := self._tag_or_variable_at(start, self.end)):
            return found.end if is_surely_syntax(found, self.dialect) else None
        call = self.dialect.opener_at(source, start, self.end)
        if call and self._latex_closer(call) is None:
            return call.end() - 1
        if delimiter := self.patterns.delimiter.match(source, start, self.end):
            return delimiter.end()
        if backslashes.start() == self.start:
            rest = source[start : self.end]
            if grammar.regex("SEPARATOR").match(rest) or grammar.regex("COMMENT").match(rest):
                return start + 2
        return None

    def _backslashes(self, run: re.Match[str], escaped_end: int | None) -> int:
        if escaped_end is None:
            self._undecided = range(*run.span())
            return run.end()
        pairs, escapes = divmod(len(run[0]), 2)
        end = escaped_end if escapes else run.end()
        return self._add(Text(run.start(), end, "\\" * pairs + self.source[run.end() : end]))

    def _code_span(self, opener: re.Match[str]) -> int:
        starts = self._backtick_runs.get(len(opener[0]), [])
        index = bisect_left(starts, opener.end())
        if index == len(starts):
            return opener.end()
        end = starts[index] + len(opener[0])
        self.read_code(opener.start(), end)
        return end

    def _is_cell_border(self, offset: int) -> bool:
        beside = self.source[max(offset - 1, self.start) : offset + 2]
        return self._is_table_row and (" " in beside or "\t" in beside)

    def _closer_of(self, opener: int) -> int | None:
        return self._parenthesis_pairs.get(opener)

    # Each of these looks at the whole line once, which keeps a line of 50,000 openers linear.

    @cached_property
    def _is_table_row(self) -> bool:
        return is_table_row(self.source[self.start : self.end], self.dialect)

    @cached_property
    def _backtick_runs(self) -> dict[int, list[int]]:
        starts: dict[int, list[int]] = {}
        for run in grammar.regex("BACKTICKS").finditer(self.source, self.start, self.end):
            starts.setdefault(len(run[0]), []).append(run.start())
        return starts

    @cached_property
    def _closing_dollars(self) -> list[int]:
        starts = (each.start() for each in _DOLLARS.finditer(self.source, self.start, self.end))
        return [start for start in starts if not self.dialect.opener_at(self.source, start, self.end)]

    @cached_property
    def _parenthesis_pairs(self) -> dict[int, int]:
        pairs, openers = {}, []
        for parenthesis in _PARENTHESIS.finditer(self.source, self.start, self.end):
            if parenthesis[0] == "(":
                openers.append(parenthesis.start())
            elif openers:
                pairs[openers.pop()] = parenthesis.start()
        return pairs


def is_table_row(line: str, dialect: Dialect) -> bool:
    return dialect.delimiters.alt == DEFAULT_DELIMITERS.alt and bool(_TABLE_ROW.fullmatch(line))


@cache
def _in_code() -> re.Pattern[str]:
    return re.compile(r"(?P<BACKSLASHES>\\+)|(?=\{\{)\{")
