"""Prints the milliseconds that Lark alone takes to parse standard input, not counting its start."""

import sys
import time
from pathlib import Path

from lark import Lark

if __name__ == "__main__":
    grammar = Path(__file__).absolute().parent.parent / "grammar" / "prompt.lark"
    parser, text = Lark(grammar.read_text(encoding="utf-8"), parser="lalr"), sys.stdin.read()
    start = time.perf_counter()
    tree = parser.parse(text)
    print((time.perf_counter() - start) * 1000)
