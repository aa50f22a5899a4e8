"""The lexing rule written out naively, and a search for a way to finish. Shares no code with the index."""

import heapq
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
    "SPACE": ('" "', " "),
}


class Oracle:
    def __init__(self, grammar):
        lark = Lark(grammar, parser="lalr")
        self.table = lark.parse_interactive("").parser_state.parse_conf
        self.ignored = set(lark.ignore_tokens)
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
        stack, lexeme = position
        stack = self.end_lexeme(stack, lexeme) if lexeme else stack
        return bool(stack and self.feed(stack, "$END"))

    def can_finish(self, text, effort):
        start = self.read(text)
        waiting, seen = [(0, start)] if start else [], {None, start}
        while waiting and len(seen) < effort:
            _, position = heapq.heappop(waiting)
            if self.is_complete(position):
                return True
            for following in {self.read(character, position) for character in CHARACTERS} - seen:
                seen.add(following)
                heapq.heappush(waiting, (len(following[0]) + 2 * len(following[1]), following))
        return False

    def competitors(self, stack, lexeme):
        row = self.table.states[stack[-1]]
        left = [terminal for name, terminal in self.terminals.items() if name in row or name in self.ignored]
        for length in range(1, len(lexeme) + 1):
            left = [each for each in left if re.fullmatch(TERMINALS[each.name][1], lexeme[:length])]
            priority = max((each.priority for each in matching(left, lexeme[:length])), default=0)
            left = [each for each in left if each.priority >= priority]
        return left

    def end_lexeme(self, stack, lexeme):
        matches = matching(self.competitors(stack, lexeme), lexeme)
        if not matches:
            return None
        winner = min(matches, key=lambda each: (each.pattern.type != "str", -len(each.pattern.value)))
        return stack if winner.name in self.ignored else self.feed(stack, winner.name)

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
