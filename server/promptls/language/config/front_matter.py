"""Finds and reads a file's front matter. Offsets count from the start of the file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from promptls.language.config.keys import KEYS, read_settings
from promptls.language.config.misreads import (
    dropped_tags,
    look_alikes,
    misread,
    misreads,
    missing_spaces,
    values_of_checks,
    yaml_problem,
)
from promptls.language.config.settings import Settings
from promptls.language.config.yaml_pieces import PieceReader
from promptls.language.data import Data, DataError
from promptls.language.files import File
from promptls.syntax import grammar
from promptls.syntax.lazy_regex import lazy_regex
from promptls.syntax.problem import Problem, replace_with

MAX_LINES_ABOVE = 10
OUTDENT = "Remove the indentation"
_SECTION = lazy_regex(r"^(?=[^\s#\]}-])", re.MULTILINE)
_COMMENT = lazy_regex(r"[ \t]*+(?:%%|#+|//|<!--)(.*)")
_KEY = lazy_regex(r"[\w-]++:(?!\S)")
_OUR_KEY = lazy_regex(rf"""\b(?:{"|".join(KEYS)})["']?[ \t]*:""")


@dataclass(frozen=True)
class FrontMatter:
    settings: Settings
    text: str = ""  # from the file's start to before the closing rule, even where it is not front matter
    body_start: int = 0
    mapping: Data | None = None
    problems: Sequence[Problem] = ()
    opening: int = 0  # the line of the opening rule


def is_rule(line: str) -> bool:
    return line.startswith("---") and bool(grammar.regex("FRONT_MATTER_RULE").match(line))


def opening_line(lines: Sequence[str]) -> int | None:
    """Of the rule that may open front matter. Only `#` lines and blank ones stand above it."""
    for number, line in enumerate(lines):
        if not line.startswith("#") and line.strip(" \t"):
            return number if is_rule(line) else None
    return None


def read_front_matter(
    lines: Sequence[str], defaults: Settings, reader: PieceReader | None = None
) -> FrontMatter:
    """With the `reader` of an earlier call, only the entries that have changed are read again."""
    opening = opening_line(lines)
    if opening is None:
        return _below_other_lines(lines, defaults)
    closing = next((number for number in range(opening + 1, len(lines)) if is_rule(lines[number])), None)
    if closing is None:
        return _with_indented_rule(lines, opening, defaults)
    text = "\n".join(lines[:closing]) + "\n"
    base, reader = sum(len(line) + 1 for line in lines[: opening + 1]), reader or PieceReader()
    as_text = FrontMatter(defaults, text, opening=opening)
    if opening and not _OUR_KEY.search(text, base):
        return as_text
    problems: list[Problem] = []
    broken: frozenset[str] = frozenset()
    try:
        found = reader.read(text[base:], base)
        mapping = found.data or Data(base, base, entries=[])
        problems += dropped_tags(text, mapping, found.tagged)
    except DataError as error:
        mapping, broken, first_error = _salvage(text, base, error, reader)
        problems.append(yaml_problem(text, first_error))
        defaults = replace(defaults, broken_keys=broken)
    if opening and not (broken or any(map(mapping.get, KEYS))):
        return as_text  # a heading above a rule
    if mapping.entries is None:
        return FrontMatter(defaults, text, problems=[*missing_spaces(text, "warning"), *look_alikes(text)])
    settings, bad_values = read_settings(mapping, defaults)
    problems += *misreads(text, mapping), *look_alikes(text)
    if (answer := mapping.get("answer")) and misread(text, answer):
        settings = replace(settings, answer=None, broken_keys=settings.broken_keys | {"answer"})
    if unquoted := [each for each in values_of_checks(mapping) if misread(text, each)]:
        settings = replace(settings, checks=(), score=None, broken_keys=settings.broken_keys | {"checks"})
        bad_values = [each for each in bad_values if each.start not in {value.start for value in unquoted}]
    return FrontMatter(settings, text, closing + 1, mapping, problems + bad_values, opening)


def has_front_matter(file: File) -> bool:
    """Raises NotText."""
    return read_front_matter(file.text.split("\n"), Settings()).body_start > 0


def _with_indented_rule(lines: Sequence[str], opening: int, defaults: Settings) -> FrontMatter:
    """An editor's indentation keeps a `---` from closing the front matter, which is then text."""
    below = range(opening + 1, len(lines))
    closing = next((number for number in below if is_rule(lines[number].lstrip(" \t"))), None)
    first_lines = lines[opening + 1 : min(closing or 0, opening + MAX_LINES_ABOVE)]
    if closing is None or not any(map((_OUR_KEY if opening else _KEY).match, first_lines)):
        return FrontMatter(defaults)
    text = "\n".join(lines[: closing + 1]) + "\n"
    line_start, start = len(text) - len(lines[closing]) - 1, text.rindex("---")
    fix = replace_with(OUTDENT, line_start, start, "")
    message = "An indented `---` does not close the front matter, so all of it is read as text"
    return FrontMatter(
        defaults, text, problems=[Problem("front-matter", message, start, start + 3, (fix,), "warning")]
    )


def _below_other_lines(lines: Sequence[str], defaults: Settings) -> FrontMatter:
    """What would be front matter, but for another kind of comment above it, is text and gets a warning."""
    top = lines[:MAX_LINES_ABOVE]
    first = next(
        (number for number, line in enumerate(top[:-1]) if line.strip() and not _COMMENT.match(line)), 0
    )
    below = (line for line in top[first + 1 :] if not _COMMENT.match(line))
    if not (first and is_rule(top[first]) and next(below, "").partition(":")[0] in KEYS):
        return FrontMatter(defaults)
    text = "\n".join(top[: first + 1]) + "\n"
    start = text.rindex("\n---") + 1
    comments = [
        f"#{found[1].removesuffix('-->')}".rstrip() + "\n"
        for found in map(_COMMENT.match, top[:first])
        if found
    ]
    fix = replace_with("Remove the blank lines", 0, start, "")
    if comments:
        fix = replace_with(
            "Move the comment into the front matter", 0, len(text), "---\n" + "".join(comments)
        )
    message = "Only `#` comments and blank lines may stand above front matter, so this is read as text"
    return FrontMatter(
        defaults, text, problems=[Problem("front-matter", message, start, start + 3, (fix,), "warning")]
    )


def _salvage(
    text: str, base: int, error: DataError, reader: PieceReader
) -> tuple[Data, frozenset[str], DataError]:
    """Reads each top-level key on its own, so that one half-typed key does not lose the others."""
    entries: list[tuple[Data, Data]] = []
    broken: dict[str, DataError] = {}
    start = base
    for section in _SECTION.split(text[base:]):
        key = section.partition(":")[0]
        if key in KEYS:
            try:
                data = reader.read(section, start, is_one_section=True).data
            except DataError as section_error:
                broken[key] = section_error
            else:
                entries += data.entries or () if data else ()
        start += len(section)
    # A bracket left open is only noticed in a later key; on its own, the key shows the true place.
    nearer = (each for each in broken.values() if each.offset < error.offset and "anchor" not in each.message)
    return Data(base, len(text), entries=entries), frozenset(broken), next(nearer, error)
