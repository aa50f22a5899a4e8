"""The code blocks of a page, each with the notes above it."""

import re
from dataclasses import dataclass

from markdown_it import MarkdownIt

_NOTE = re.compile(r"<!-- test: (\S+) ?(.*?) -->")
_KNOWN_NOTES = {"exit", "diagnostics", "model", "from", "reply", "hover", "completion"}


@dataclass
class Block:
    line: int
    language: str
    title: str | None
    text: str
    notes: dict[str, str]


def blocks_in(markdown):
    blocks, notes = [], {}
    for token in MarkdownIt().parse(markdown):
        if token.type == "html_block":
            notes |= dict(_NOTE.findall(token.content))
            assert notes.keys() <= _KNOWN_NOTES, f"an unknown note at line {token.map[0] + 1}"
        elif token.type in ("fence", "code_block"):
            language = token.info.partition(" ")[0]
            title = re.search(r'title="(.+?)"', token.info)
            blocks.append(Block(token.map[0] + 1, language, title and title[1], token.content, notes))
            notes = {}
        else:
            assert not notes, f"{notes} stands above no block"
    return blocks
