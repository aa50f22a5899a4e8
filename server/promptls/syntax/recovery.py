"""Error recovery for prose: brackets that pair with nothing become text, and the mistakes among
them are reported. What is left is balanced, so the parser always accepts it."""

import re
from itertools import pairwise

from promptls.syntax.builder import as_text
from promptls.syntax.dialect import Delimiters
from promptls.syntax.fixing import closer_places, word_start
from promptls.syntax.lexer import is_tight
from promptls.syntax.pairing import Pairer, is_opener, kind_of
from promptls.syntax.problem import Fix, Problem, Replacement, escape_at, quote, replace_with
from promptls.syntax.quota import MAX_PROBLEMS
from promptls.syntax.tree import Lexeme, ProseLexeme, Text

_AMBIGUOUS = frozenset(["CHOICE_EDGE", "OPTIONAL_EDGE", "EITHER_CLOSE"])
_SQUARE = frozenset(["OPTIONAL_OPEN", "OPTIONAL_CLOSE", "DATA_OPEN", "LINK_CLOSE"])
_MATH = frozenset(["MATH_OPEN", "MATH_CLOSE"])
_CONTINUES_A_WORD = re.compile(r"[\w=]")
_LONGEST_MODEL = 200
_QUOTE_MARKER = re.compile(r"(?<![^\n])> *\w")


class Recovery:
    """Settles the paired tokens of one block."""

    def __init__(self, source: str, pairer: Pairer, delimiters: Delimiters) -> None:
        self.source, self.pairer, self.delimiters = source, pairer, delimiters
        self.problems: list[Problem] = []
        self.counts: dict[str, int] = {}
        self.bars_of: dict[Lexeme, list[Lexeme]] = {}  # only the bars on the opener's own line
        self.choices: set[Lexeme] = set()
        self.bare_bar: Lexeme | None = None  # the last tight one on the current line
        self.text_bars: set[Lexeme] = set()
        self.pair_end = -1  # of the outermost pair of brackets that is open
        self.tokens: list[ProseLexeme] = []
        self.last_bar_of: dict[Lexeme, Lexeme] = {}  # on the opener's own line
        self.loose_opener_of = {closer: opener for opener, closer in pairer.loose_pairs}
        for bar, (owner, is_on_its_line) in pairer.owner_of.items():
            if owner is not None and is_on_its_line:
                self.last_bar_of[owner] = bar
            if owner is not None and owner.type != "TAG_OPEN" and kind_of(owner) == "CHOICE":
                if owner in pairer.closer_of:
                    self.choices.add(owner)
                elif is_on_its_line:
                    self.bars_of.setdefault(owner, []).append(bar)

    def balance(self, tokens: list[ProseLexeme]) -> list[ProseLexeme]:
        closer_of, opener_of = self.pairer.closer_of, self.pairer.opener_of
        self.tokens = tokens
        if self.pairer.loose_pairs:
            self._report_loose_choices()
        balanced: list[ProseLexeme] = []
        math_end = -1
        for index, token in enumerate(tokens):
            in_math = token.start < math_end
            if not isinstance(token, Lexeme):
                if isinstance(token, Text):
                    if token.value == "\n":
                        self.bare_bar = None
                    elif in_math:
                        token = self._as_written(token)
            elif token.type == "BAR":
                token = self._bar(token, in_math)
            elif in_math and (token.type in _SQUARE or token.type in _MATH):
                token = as_text(token)
            elif token in closer_of:
                self.pair_end = max(self.pair_end, closer_of[token].start)
                if token.type == "MATH_OPEN":
                    math_end = closer_of[token].start
                elif token.type in _AMBIGUOUS:
                    token = Lexeme(f"{kind_of(token)}_OPEN", token.start, token.end, token.source)
            elif token in opener_of:
                if token.type in _AMBIGUOUS:
                    token = Lexeme(f"{kind_of(opener_of[token])}_CLOSE", token.start, token.end, token.source)
            elif token.type in _MATH:
                token = Text(token.start, token.end, token.text.removeprefix("\\"))
            else:
                if not in_math:
                    self._report_unpaired(token, tokens[index - 1 : index], tokens[index + 1 : index + 2])
                token = as_text(token)
            balanced.append(token)
        return balanced

    def _as_written(self, text: Text) -> Text:
        """In LaTeX, `\\|` and `\\\\[` keep their backslashes."""
        written = self.source[text.start : text.end]
        keeps = text.value and written.startswith("\\") and not written.lstrip("\\")[1:]
        return Text(text.start, text.end, written) if keeps else text

    def _bar(self, bar: Lexeme, in_math: bool) -> ProseLexeme:
        owner = self.pairer.owner_of[bar][0]
        if bar in self.text_bars or (in_math and owner not in self.choices):
            return as_text(bar)
        if bar.start > self.pair_end and owner not in self.bars_of and is_tight(bar):
            self.bare_bar = bar
        return bar

    def _has_room_for(self, code: str) -> bool:
        """One past the quota is kept, which shows that there are more."""
        self.counts[code] = self.counts.get(code, 0) + 1
        return self.counts[code] <= MAX_PROBLEMS + 1

    def _report_unpaired(self, token: Lexeme, before: list[ProseLexeme], after: list[ProseLexeme]) -> None:
        if token in self.bars_of:
            self._report_unclosed("unclosed-choice", "choice", token)
        elif token.type in ("OPTIONAL_OPEN", "OPTIONAL_EDGE"):
            self._report_unclosed("unclosed-optional", "optional", token)
        elif is_opener(token):
            if token.type == "CHOICE_OPEN" and after and after[0] in self.choices:
                self._report_stray(token, "doubles the bracket of the choice after it")
        elif token.type in ("CHOICE_CLOSE", "EITHER_CLOSE"):
            if (
                before
                and isinstance(before[0], Lexeme)
                and self.pairer.opener_of.get(before[0]) in self.choices
            ):
                self._report_stray(token, "doubles the bracket of the choice before it")
            elif self.bare_bar and _ends_a_word(token):
                self._report_unopened(token, self.bare_bar)
                self.bare_bar = None

    def _report_unclosed(self, code: str, noun: str, opener: Lexeme) -> None:
        if not self._has_room_for(code):
            return
        closer = dict(self.delimiters.roles)[f"{kind_of(opener)}_CLOSE"]
        # Inside another group, the bars after an unclosed optional are that group's.
        keeps_bars = opener in self.bars_of or opener.start > self.pair_end
        last = self.last_bar_of.get(opener, opener) if keeps_bars else opener
        before = self.source[max(opener.end, last.start - _LONGEST_MODEL) : max(last.start, opener.end)]
        model = before.rpartition(last.text)[2]
        likeliest, *others = closer_places(self.source, self.tokens, last.end, model, closer)
        escaped = [opener.start, *(bar.start for bar in self.bars_of.get(opener, ()))]
        fixes = (
            Fix(f"Close with `{closer}`", (likeliest,)),
            *(
                Fix(
                    f"Put `{closer}` after {quote(self.source[last.end : replacement.start].strip())}",
                    (replacement,),
                )
                for replacement in others
            ),
            escape_at(f"Escape `{opener.text}`, to keep it as text", *escaped),
        )
        outcome = "" if noun == "choice" else ", so it stays text"
        message = f"This {noun} has no closing `{closer}`{outcome}"
        self.problems.append(Problem(code, message, opener.start, opener.end, fixes))

    def _report_unopened(self, closer: Lexeme, bar: Lexeme) -> None:
        if self.counts.get("stray-bracket", 0) > MAX_PROBLEMS:
            return
        spelling, owner = dict(self.delimiters.roles), self.pairer.owner_of[bar][0]
        loose = self.loose_opener_of.get(closer)
        if owner and self.problems and self.problems[-1].start == owner.start:
            # `[a|b>` is one mistake, so the warning about its `[` goes.
            self.problems.pop()
            wanted = spelling["OPTIONAL_CLOSE"]
            fix = replace_with(f"Close with `{wanted}`", closer.start, closer.end, wanted)
            self._report_stray(closer, f"cannot close the `{owner.text}` before it", fix)
        elif loose and loose.end < bar.start and "\n" not in (gap := self.source[loose.end : bar.start]):
            fix = replace_with("Remove the space after `<`", loose.end, bar.start - len(gap.lstrip()), "")
            self._report_stray(closer, "closes nothing: a `<` with space on both sides is text", fix)
        else:
            start, opener = word_start(self.tokens, bar, self.pairer.opener_of), spelling["CHOICE_OPEN"]
            fix = replace_with(f"Open the choice with `{opener}`", start, start, opener)
            self._report_stray(closer, "closes a choice that was never opened", fix)

    def _report_stray(self, token: Lexeme, reason: str, *first_fixes: Fix) -> None:
        if not self._has_room_for("stray-bracket"):
            return
        fixes = (
            *first_fixes,
            replace_with(f"Remove `{token.text}`", token.start, token.end, ""),
            escape_at(f"Escape `{token.text}`, to keep it as text", token.start),
        )
        self.problems.append(
            Problem("stray-bracket", f"This `{token.text}` {reason}", token.start, token.end, fixes)
        )

    def _report_loose_choices(self) -> None:
        bare_bars = (
            bar for bar, (owner, _) in self.pairer.owner_of.items() if owner not in self.pairer.closer_of
        )
        bar = next(bare_bars, None)
        for opener, closer in self.pairer.loose_pairs:
            bars = []
            while bar and bar.start < closer.start:
                if bar.start > opener.start:
                    bars.append(bar)
                bar = next(bare_bars, None)
            source = opener.source
            is_code = any(source.startswith(each.text, each.end) for each in bars)  # a < b || c > d
            is_stray = bars and is_tight(bars[-1]) and _ends_a_word(closer)
            if bars and not (is_code or is_stray or _QUOTE_MARKER.match(source, closer.start)):
                self.text_bars.update(bars)
                if self._has_room_for("looks-like-choice"):
                    self.problems.append(_loose_choice(opener, bars, closer))


def _ends_a_word(closer: Lexeme) -> bool:
    before = closer.source[closer.start - 1]
    is_arrow = before in "-=|"
    return not (before.isspace() or is_arrow or _CONTINUES_A_WORD.match(closer.source, closer.end))


def _loose_choice(opener: Lexeme, bars: list[Lexeme], closer: Lexeme) -> Problem:
    source, edges = opener.source, [opener, *bars, closer]
    stripped = (source[left.end : right.start].strip() for left, right in pairwise(edges))
    # A backslash that comes to stand before a delimiter is doubled, or it would escape it.
    alternatives = (each + each[len(each.rstrip("\\")) :] for each in stripped)
    tight = Replacement(opener.end, closer.start, bars[0].text.join(alternatives))
    fixes: tuple[Fix, ...] = (
        Fix("Remove the spaces, to make it a choice", (tight,)),
        escape_at("Escape `<`, to keep it as text", opener.start, *(bar.start for bar in bars)),
    )
    if "\n%%" in source[opener.end : closer.start]:
        fixes = fixes[1:]  # joining the lines would turn a comment into text
    message = "This looks like a choice, but a `<` with space on both sides is text"
    return Problem("looks-like-choice", message, opener.start, closer.end, fixes)
