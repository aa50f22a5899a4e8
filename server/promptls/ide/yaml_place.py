"""Where the cursor stands in half-typed YAML, which has no tree yet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

_INDENT = re.compile(r" *+(?:- ++)*+")
_QUOTED = r""""(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+'"""
_MARK = re.compile(rf"(?P<quoted>{_QUOTED})|(?<!\S)#|:(?!\S)|[\[\]{{}},]")


class YamlPlace(NamedTuple):
    path: tuple[str | None, ...]  # the keys that lead here. None stands for an item of a list
    is_key: bool
    start: int  # the column of the key or value that is being typed, after its quote
    closers: str  # of the brackets that are open, the innermost first


def yaml_place(lines: Sequence[str]) -> YamlPlace | None:
    """The last line ends at the cursor. None in a comment, or right after a colon."""
    levels: list[_YamlLevel] = []
    for line in lines[:-1]:
        if line.strip() and not line.lstrip().startswith("#"):
            _read_line(line, levels)
    line = lines[-1]
    start = _read_line(line, levels)
    if start is None or line.endswith(":"):
        return None
    start = len(line) - len(line[start:].lstrip())
    start += line[start : start + 1] in ("'", '"')
    is_key = not levels[-1].is_list and levels[-1].key is None
    path = tuple(level.key for level in (levels[:-1] if is_key else levels))
    return YamlPlace(path, is_key, start, "".join(level.closer for level in reversed(levels)))


@dataclass
class _YamlLevel:
    indent: int = 0
    closer: str = ""  # empty for a level that is made by indentation
    is_list: bool = False
    key: str | None = None


def _read_line(line: str, levels: list[_YamlLevel]) -> int | None:
    """Updates the levels, and gives the start of the line's last scalar. None if it ends in a comment."""
    start = position = 0 if levels and levels[-1].closer else _enter_line(line, levels)
    while mark := _MARK.search(line, position):
        level, scalar, position = levels[-1], line[start : mark.start()].strip(), mark.end()
        if mark["quoted"]:
            position = mark.start() + 1 if scalar else position  # inside a word, a quote is a letter
        elif mark[0] == "#":
            return None
        elif mark[0] == ":" and not level.is_list and level.key is None:
            level.key, start = scalar.strip("'\""), position
        elif mark[0] in "[{" and not scalar:
            levels.append(_YamlLevel(closer="]" if mark[0] == "[" else "}", is_list=mark[0] == "["))
            start = position
        elif mark[0] == level.closer:
            levels.pop()
            start = mark.start()
        elif mark[0] == "," and level.closer:
            level.key, start = None, position
    return start


def _enter_line(line: str, levels: list[_YamlLevel]) -> int:
    """Leaves the levels that its indentation ends. A list may stand as far left as its key."""
    margin = _INDENT.match(line)
    assert margin is not None
    dashes = [column for column, character in enumerate(margin[0]) if character == "-"]
    indent = dashes[0] if dashes else margin.end()
    while levels and levels[-1].indent >= indent:
        if dashes and levels[-1].indent == indent and not levels[-1].is_list:
            break
        levels.pop()
    levels += [*(_YamlLevel(column, is_list=True) for column in dashes), _YamlLevel(margin.end())]
    return margin.end()
