"""Completes Dotprompt's tags with what the grammar takes next, and only with operands of a fitting type."""

import re
from collections.abc import Iterator

from promptls.analysis.file import Analysis
from promptls.ide.complete_variables import path_completion, tag_ending
from promptls.ide.completion_item import Completion, ItemKind
from promptls.ide.cursor import Cursor
from promptls.ide.scope_names import ScopeName, name_written, names_at
from promptls.ide.tag_place import TagPlace, spare_ends, tag_place
from promptls.language.template.scope import ALL_INPUTS, Frame, Scope, Standing
from promptls.language.template.values import plain
from promptls.language.types.phrases import json_text, listed_values
from promptls.language.types.shapes import ANY, Json, Kind
from promptls.syntax import grammar
from promptls.syntax.tag_parser import OPTIONS
from promptls.syntax.tree import Variable
from promptls.syntax.walking import walk

_BLOCKS = {
    "each": "repeat for each item",
    "if": "only if it is true, or not empty",
    "unless": "only if it is false, or empty",
    "with": "read an object's fields",
    "ifEquals": "only if two values are equal",
    "unlessEquals": "only if two values differ",
}
_HELPERS = {"json": ("json ", "print a value as JSON"), "media": ("media url=", "send an image")}
_SCALARS = {Kind.WORD, Kind.INTEGER, Kind.FLOAT, Kind.BOOL}
# By the helper or the option that takes the operand. The others take any.
_KINDS_TAKEN = {
    "each": {Kind.LIST, Kind.OBJECT},
    "with": {Kind.OBJECT},
    "FRAGMENT": {Kind.OBJECT},
    "ifEquals": _SCALARS,
    "unlessEquals": _SCALARS,
    "url": {Kind.WORD},
    "contentType": {Kind.WORD},
    "indent": {Kind.INTEGER},
    "SECTION": set(),
}
_IMAGE_SUFFIXES = ".png", ".jpg", ".jpeg", ".gif", ".webp"
_FEW_VALUES = 12
_REST_OF_NAME = r"[\w-]*"


def complete_tag(analysis: Analysis, cursor: Cursor, scope: Scope) -> list[Completion]:
    place = tag_place(cursor)
    if place is None:
        return []
    items = _TagCompleter(analysis, cursor, scope, place).items()
    opens_block = len(place.tokens) > 1 and place.tokens[0][0] == "BLOCK_START"
    return [_before_braces(item, cursor) if opens_block else item for item in items]


def _before_braces(item: Completion, cursor: Cursor) -> Completion:
    """An edit that covers the braces of a block's snippet would end it, and Tab would not enter the block."""
    end = cursor.placement.offset(item.range.end)
    if item.snippet or not (item.text.endswith("}}") and cursor.text.endswith("}}", cursor.offset, end)):
        return item
    span = cursor.placement.range(cursor.placement.offset(item.range.start), end - 2)
    return item._replace(range=span, text=item.text[:-2])


class _TagCompleter:
    def __init__(self, analysis: Analysis, cursor: Cursor, scope: Scope, place: TagPlace) -> None:
        self._analysis, self._settings = analysis, analysis.settings
        self._cursor, self._scope, self._place = cursor, scope, place
        self._head = place.tokens[0][0] if place.tokens else ""
        own = scope[len(analysis.surroundings.scope) :]  # a block closes in the file that opened it
        self._open_block: Frame | None = next((frame for frame in reversed(own) if not _is_text(frame)), None)
        if self._head == "ELSE":
            self._scope = scope[:-1]  # its operands are read outside the branch above

    def items(self) -> Iterator[Completion]:
        place, frame = self._place, self._open_block
        if not place.tokens:
            yield from self._starts() if re.fullmatch(_REST_OF_NAME, place.word) else ()
        elif self._head == "BLOCK_END":
            if frame and len(place.tokens) == 1:
                yield self._item(frame.opener, frame.opener, "close the block")
        elif self._head != "ELSE" or (frame and frame.clause):
            acceptable = place.acceptable
            yield from self._clauses() if "TEST" in acceptable else ()
            yield from self._operands() if "PATH" in acceptable else ()
            yield from self._options() if "OPTION_NAME" in acceptable else ()
            if "NAMES_START" in acceptable and "as".startswith(place.word):
                yield self._item("as |item|", "as |item|", "name the item", snippet="as |${1:item}|")

    def _item(
        self,
        label: str,
        text: str,
        detail: str = "",
        then: str = "}}",
        kind: ItemKind = "helper",
        snippet: str = "",
        rest: str = _REST_OF_NAME,
    ) -> Completion:
        end, ending = tag_ending(self._cursor, then, rest)
        span = self._cursor.placement.range(self._place.word_start, end)
        with_stops = snippet + ending if snippet else None
        return Completion(label, kind, span, text + ending, with_stops, detail, leads_on=then != "}}")

    def _starts(self) -> Iterator[Completion]:
        """After the braces. The names, roles and fragments come from their own completers."""
        place, frame, found = self._place, self._open_block, []
        has_no_space = self._cursor.text[place.word_start - 1] in "{~"
        if frame and frame.clause:
            found.append(self._item("else", "else", f"the other branch of `#{frame.opener}`"))
        if frame and has_no_space:
            found.append(self._item(f"/{frame.opener}", f"/{frame.opener}", "close the block"))
        if names := names_at("", self._scope, self._settings):
            useful = (helper for helper in _BLOCKS if any(_takes(helper, name) for name in names))
            found += self._blocks(list(useful) if has_no_space else [], "#")
            found += [self._item(name, text, detail, "") for name, (text, detail) in _HELPERS.items()]
        for number, item in enumerate(found):
            name = item.label.lstrip("#/")
            if name.startswith(place.word):
                yield item._replace(filter_text=name, sort_text=f"~{number:02}")

    def _clauses(self) -> Iterator[Completion]:
        if self._head == "BLOCK_START":
            found = self._blocks(list(_BLOCKS), "")
        else:
            found = [self._item(helper, helper, detail, " ") for helper, detail in _BLOCKS.items()]
        yield from (item._replace(sort_text=str(number)) for number, item in enumerate(found))

    def _blocks(self, helpers: list[str], mark: str) -> list[Completion]:
        """With their ends, unless one stands below already."""
        cursor, found = self._cursor, []
        spare = spare_ends(self._analysis, cursor, self._scope)
        end, ending = tag_ending(cursor, "}}", _REST_OF_NAME)
        before, after = (
            cursor.text[: self._place.start].rpartition("\n")[2],
            cursor.text[end:].partition("\n")[0],
        )
        gap = "" if (before + after).strip() else "\n"
        for helper in helpers:
            item = self._item(mark + helper, mark + helper, _BLOCKS[helper], " ")
            if ending and not spare[helper]:
                snippet = f"{mark}{helper} $1{ending}{gap}$0{gap}{{{{/{helper}}}}}"
                # Without snippets, the closer that this replaces comes back with the operand.
                item = item._replace(
                    snippet=snippet, range=cursor.placement.range(self._place.word_start, end)
                )
            found.append(item)
        return found

    def _operands(self) -> Iterator[Completion]:
        place = self._place
        terminal, last = place.tokens[-1]
        is_compared = any(terminal == "COMPARISON" for terminal, _ in place.tokens)
        if is_compared and terminal != "COMPARISON":
            yield from self._compared_with(name_written(last[0], self._scope, self._settings))
            return
        taker = terminal if len(place.tokens) == 1 else last[0].rstrip("= \t")
        if taker == "url":
            yield from self._images()
        elif taker == "indent":
            yield self._item("2", "2", "spaces", kind="value")
        yield from self._paths(_KINDS_TAKEN.get(taker), " " if is_compared else "}}")

    def _paths(self, kinds: set[Kind] | None, then: str = "}}", but: str = "") -> Iterator[Completion]:
        place = self._place
        for name in (
            () if place.word.startswith(("'", '"')) else names_at(place.word, self._scope, self._settings)
        ):
            if name.label != but and (kinds is None or _is_of(kinds, name)):
                yield path_completion(self._cursor, place.word_start, name, then)

    def _compared_with(self, left: ScopeName | None) -> Iterator[Completion]:
        values = _few_values(left) if left else []
        for number, value in enumerate(values):
            if item := self._literal(value):
                yield item._replace(sort_text=f"{number:03}")
        # Beside a list of values, another name waits until it is begun.
        if not values or self._place.word:
            kinds = _SCALARS.intersection(left.kinds if left else _SCALARS)
            kinds |= {Kind.INTEGER, Kind.FLOAT} if kinds & {Kind.INTEGER, Kind.FLOAT} else set()
            yield from self._paths(kinds, but=left.label if left else "")

    def _literal(self, value: Json) -> Completion | None:
        """None if what is typed cannot become it, or no tag can spell it."""
        word = self._place.word
        quote = word[0] if word.startswith(("'", '"')) else ""
        if not isinstance(value, str):
            text = json_text(value)
            is_spelled = any(grammar.regex(each).match(text + " ") for each in ("NUMBER", "CONSTANT"))
            return self._item(text, text, kind="value") if is_spelled and not quote else None
        mark = quote or '"'
        if "\n" in value or value.endswith("\\"):
            return None
        text = mark + value.replace(mark, "\\" + mark) + mark
        item = self._item(text, text, kind="value", rest=_rest_of_string(quote))
        return item._replace(filter_text=value) if word and not quote else item

    def _images(self) -> Iterator[Completion]:
        word, reader = self._place.word, self._settings.reader
        if word and word[0] not in "'\"":
            return
        quote, folder = word[:1] or '"', word[1 : word.rfind("/") + 1]
        for name in reader.names_in(folder):
            text = quote + folder + name
            if name.endswith("/") and word:
                yield self._item(name, text, "", "", "folder", rest=r"[\w./-]*")._replace(filter_text=text)
            elif name.lower().endswith(_IMAGE_SUFFIXES):
                yield self._item(text + quote, text + quote, kind="file", rest=_rest_of_string(word[:1]))

    def _options(self) -> Iterator[Completion]:
        place = self._place
        if not re.fullmatch(_REST_OF_NAME, place.word):
            return
        if self._head == "FRAGMENT":
            names = self._names_read_by(place.tokens[0][1][0].lstrip("{~> \t"))
        else:
            names = [name for group in OPTIONS[self._head.lower()] for name in group]
        given = {match[0].rstrip("= \t") for terminal, match in place.tokens if terminal == "OPTION_NAME"}
        for number, name in enumerate(name for name in names if name not in given):
            item = self._item(name, name + "=", "an option", "", "parameter", rest=r"[\w-]*=?")
            yield item._replace(sort_text=f"!{number:03}")

    def _names_read_by(self, name: str) -> list[str]:
        fragment = self._settings.fragments.get(name)
        document = fragment.content.document if fragment else None
        roots = [line.block.root for line in document.lines if line.block] if document else []
        names = (node.name for node in walk(roots) if isinstance(node, Variable) and node.name != "this")
        return list(dict.fromkeys(filter(grammar.regex("VARIABLE_NAME").fullmatch, names)))


def _is_text(frame: Frame) -> bool:
    return frame.is_text or frame.standing is Standing.FRAGMENT


def _takes(helper: str, name: ScopeName) -> bool:
    return helper not in _KINDS_TAKEN or _is_of(_KINDS_TAKEN[helper], name)


def _is_of(kinds: set[Kind], name: ScopeName) -> bool:
    if name.label == "@key":
        return bool(kinds & {Kind.WORD, Kind.INTEGER})
    return name.reference.name != ALL_INPUTS and bool(kinds & name.kinds)


def _rest_of_string(quote: str) -> str:
    return rf"(?:[^{quote}{{}}\n]*{quote})?" if quote else r"""(?:"[^"{}\n]*"|'[^'{}\n]*'|[\w.-]*)"""


def _few_values(name: ScopeName) -> list[Json]:
    """Those of its enum, or else those that the file gives it, if they are few."""
    listed: list[Json] = [value for value in listed_values(name.type) if value is not None]
    if listed:
        return listed
    if name.type is not ANY and name.kinds - {Kind.NULL} == {Kind.BOOL}:
        return [True, False]
    distinct = {json_text(value): value for value in map(plain, name.values) if value not in (None, "")}
    return list(distinct.values()) if len(distinct) <= _FEW_VALUES else []
