"""The lexing rule written out naively, and a search for a way to finish. Shares no code with the index."""

import functools
import heapq
import itertools
import re

from lark import Lark
from lark.parsers.lalr_analysis import Shift

CHARACTERS = "abé "

# Each terminal's definition, and a pattern of the texts that can grow into a match.
TERMINALS = {
    "A": ('"a"', "a"),
    "B": ('"b"', "b"),
    "E": ('"é"', "é"),
    "AB": ('"ab"', "ab?"),
    "ABE": ('"abé"', "a|ab|abé"),
    "RUN": ("/a+/", "a+"),
    "WORD": ("/[ab]+/", "[ab]+"),
    "PAIRS": ("/(bé)+/", "(bé)*b?"),
    "QUOTED": ("/é[a ]*é/", "é[a ]*é?"),
    "FEW": ("/[ab]{2,9}/", "[ab]{1,9}"),
    "SHORT": ("/é[b ]{0,8}é/", "é[b ]{0,8}é?"),
    "SPACE": ('" "', " "),
}


class Oracle:
    def __init__(self, grammar):
        lark = Lark(grammar, parser="lalr")
        self.table = lark.parse_interactive("").parser_state.parse_conf
        self.ignored = set(lark.ignore_tokens)
        for name in "can_go_on", "can_finish", "competitors_in", "read", "winner":
            setattr(self, name, functools.cache(getattr(self, name)))
        self.terminals = {terminal.name: terminal for terminal in lark.terminals}

    def read(self, text, position=None):
        stack, lexeme = position or ((self.table.start_state,), "")
        for character in text:
            if not self.competitors(stack, lexeme + character):
                stack, lexeme = self.end_lexeme(stack, lexeme), ""
                if not stack or not self.competitors(stack, character):
                    return None
            lexeme += character
        return stack, lexeme

    def is_complete(self, position):
        return self.parses(position) and (
            self.winner(*position) not in self.ignored or self.can_go_on(position[0])
        )

    def can_go_on(self, stack):
        starts = set()
        for length in (1, 2, 3):
            for lexeme in map("".join, itertools.product(CHARACTERS, repeat=length)):
                if self.winner(stack, lexeme) not in {None, *self.ignored}:
                    if self.parses((stack, lexeme)):
                        return True
                    enders = [each for each in CHARACTERS if not self.competitors(stack, lexeme + each)]
                    starts |= {self.read(each, (stack, lexeme)) for each in enders}
        return self.search(starts, self.parses, 2000)

    def parses(self, position):
        stack, lexeme = position
        stack = self.end_lexeme(stack, lexeme) if lexeme else stack
        return bool(stack and self.feed(stack, "$END"))

    def can_finish(self, text, effort):
        return self.search({self.read(text)}, self.is_complete, effort)

    def search(self, starts, is_goal, effort):
        waiting, seen = sorted((0, start) for start in starts if start), {None, *starts}
        while waiting and len(seen) < effort:
            _, position = heapq.heappop(waiting)
            if is_goal(position):
                return True
            for following in {self.read(character, position) for character in CHARACTERS} - seen:
                seen.add(following)
                heapq.heappush(waiting, (len(following[0]) + 2 * len(following[1]), following))
        return False

    def competitors(self, stack, lexeme):
        return self.competitors_in(stack[-1], len(stack) == 1, lexeme)

    def competitors_in(self, state, is_at_the_start, lexeme):
        row = set(self.table.states[state])
        names = row - self.ignored if is_at_the_start else row | self.ignored
        left = [terminal for name, terminal in self.terminals.items() if name in names]
        for length in range(1, len(lexeme) + 1):
            left = [each for each in left if re.fullmatch(TERMINALS[each.name][1], lexeme[:length])]
            priority = max((each.priority for each in matching(left, lexeme[:length])), default=0)
            left = [each for each in left if each.priority >= priority]
        return left

    def winner(self, stack, lexeme):
        matches = matching(self.competitors(stack, lexeme), lexeme)
        matches.sort(
            key=lambda each: (each.pattern.type != "str", -each.pattern.max_width, -len(each.pattern.value))
        )
        return matches[0].name if matches else None

    def end_lexeme(self, stack, lexeme):
        winner = self.winner(stack, lexeme)
        return stack if winner in self.ignored else self.feed(stack, winner)

    def feed(self, stack, name):
        for _ in range(100):  # Lark's table can reduce for ever.
            if name not in self.table.states[stack[-1]]:
                return None
            action, argument = self.table.states[stack[-1]][name]
            if action is Shift:
                return (*stack, argument)
            stack = stack[: len(stack) - len(argument.expansion)]
            stack = (*stack, self.table.states[stack[-1]][argument.origin.name][1])
            if name == "$END" and stack[-1] == self.table.end_state:
                return stack
        return None


def matching(terminals, text):
    return [terminal for terminal in terminals if re.fullmatch(terminal.pattern.to_regexp(), text)]
