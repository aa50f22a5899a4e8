"""Completes a call with only what the valid-next-token index allows next: functions whose result fits, the
names not yet given, an enum's values, an object's keys, and the marks between them."""

import re
from collections.abc import Iterator
from itertools import islice

from promptls.guide.brackets import callee_word
from promptls.ide.call_items import Item, mark_items, name_items, value_items
from promptls.ide.call_place import OpenBracket, follow, in_prose
from promptls.ide.completion_item import Completion
from promptls.ide.cursor import Cursor, read_call_until
from promptls.ide.markup import Page, shortened
from promptls.language.config.settings import Settings
from promptls.language.functions import BUILTINS
from promptls.language.types.phrases import json_text
from promptls.language.types.signature import Function, name_as_written
from promptls.syntax import grammar, tree
from promptls.syntax.literals import between_quotes, name_in
from promptls.syntax.walking import path_to

_BEING_TYPED = re.compile(
    rf"(?:(?P<sigil>{grammar.pattern('SIGIL')})(?P<name>[A-Za-z0-9_.-]*)|[$#&]|@\w*|[\w.-]*)\Z"
)
_OPEN_QUOTES = (re.compile(r'"[^"]*\Z'), re.compile(r"'[^']*\Z"))
_REST_OF_NAME = re.compile(r"[A-Za-z0-9_.-]*\(")
_QUOTED = grammar.pattern("QUOTED")
_NAME_OR_BRACKET = re.compile(rf"({_QUOTED}|[\w-]++)(?=[ \t]*[=:])|{_QUOTED}|[\w-]++|([(\[{{])|([)\]}}])")
_LONGEST_NAME, _LONGEST_REST = 200, 5000
MAX_FUNCTIONS = 120  # in one answer. The client asks again as more of the name is typed
MAX_ITEMS = 500


def complete_call(cursor: Cursor, settings: Settings) -> list[Completion]:
    if quoted := _in_open_quotes(cursor, settings):
        return _arguments(cursor, *quoted)
    typed = _BEING_TYPED.search(cursor.text, max(cursor.offset - _LONGEST_NAME, 0), cursor.offset)
    place = place_at(cursor, typed.start(), settings, bool(typed["sigil"])) if typed else None
    if typed is None or place is None:
        return []
    if typed["sigil"]:
        return list(_functions(cursor, typed, place, settings))
    if placeholder := placeholder_at(cursor, settings):
        items = value_items(place, cursor.delimiters)
        return [replacing(_completion(cursor, each, 0, 0), placeholder, cursor) for each in items]
    found = _arguments(cursor, typed.start(), place)
    if after := place_at(cursor, cursor.offset, settings) if typed[0] else place:
        marks = mark_items(after, cursor.delimiters)
        # The editor may have typed the closer already.
        missing = (
            mark
            for mark in marks
            if not (mark.detail.startswith("close") and cursor.text.startswith(mark.label, cursor.offset))
        )
        found += [_completion(cursor, each, cursor.offset, cursor.offset) for each in missing]
    return found


def place_at(cursor: Cursor, offset: int, settings: Settings, at_sigil: bool = False) -> OpenBracket | None:
    """The innermost bracket that is open at `offset`. None if nothing can follow there."""
    call = cursor.outermost_call(offset)
    if call is None:
        return in_prose() if at_sigil and _can_start_call(cursor, offset) else None
    prefix = read_call_until(cursor.text, call.start, offset, cursor.delimiters)
    return None if prefix is None or prefix.error_offset < offset else follow(prefix.tokens, settings)


def placeholder_at(cursor: Cursor, settings: Settings) -> tree.Literal | None:
    """A parameter's name at the cursor, which accepting a function left as that argument."""
    for offset in cursor.offset, cursor.offset - 1:
        *_, call, node = [None, *path_to(cursor.root, offset)]
        if isinstance(call, tree.Call) and isinstance(node, tree.Literal):
            function = settings.functions.get(call.name)
            parameter = function and not function.is_tool and function.parameter_at(call.children.index(node))
            if parameter and parameter.name == node.text:
                return node
    return None


def replacing(item: Completion, placeholder: tree.Literal, cursor: Cursor) -> Completion:
    """An editor shows only the items that match the text which they replace."""
    span = cursor.placement.range(placeholder.start, placeholder.end)
    return item._replace(range=span, filter_text=placeholder.text)


def _in_open_quotes(cursor: Cursor, settings: Settings) -> tuple[int, OpenBracket] | None:
    """Where the quotes open, and what can stand there."""
    for pattern in _OPEN_QUOTES:
        opened = pattern.search(cursor.text, max(cursor.offset - _LONGEST_NAME, 0), cursor.offset)
        if opened and (place := place_at(cursor, opened.start(), settings)):
            return opened.start(), place
    return None


def _arguments(cursor: Cursor, start: int, place: OpenBracket) -> list[Completion]:
    """The names and values that what is typed from `start` on may become."""
    typed, rest = cursor.text[start : cursor.offset], cursor.text[cursor.offset :][:_LONGEST_REST]
    quote = typed[0] if typed[:1] in ("'", '"') else ""
    ending = re.match(rf"(?:[^{quote},()\[\]{{}}]*{quote})?" if quote else r"[\w.-]*" if typed else "", rest)
    assert ending is not None
    items = list(value_items(place, cursor.delimiters))
    # A built-in's arguments are seldom named, so its names wait until one is begun.
    if place.is_json or place.has_names or (typed and place.kind is None):
        later = _names_in(rest[ending.end() :])
        items[:0] = [each for each in name_items(place) if name_in(each.label) not in later]
    found = []
    for item in islice((each for each in items if _may_become(typed, each)), MAX_ITEMS):
        if item.after and rest[ending.end() :].lstrip(" \t").startswith(item.after):
            item = item._replace(after="")
        completion = _completion(cursor, item, start, cursor.offset + ending.end(), quote)
        is_bare = typed and not quote and item.label.startswith('"')
        found.append(completion._replace(filter_text=item.label[1:]) if is_bare else completion)
    return (
        [each._replace(sort_text=f"{number:03}") for number, each in enumerate(found)]
        if place.is_json
        else found
    )


def _names_in(rest: str) -> set[str]:
    """Those that are given after the cursor, in the same brackets."""
    names, depth = set(), 0
    for match in _NAME_OR_BRACKET.finditer(rest):
        depth += bool(match[2]) - bool(match[3])
        if depth < 0:
            break
        if match[1] and not depth:
            names.add(name_in(match[1]))
    return names


def _may_become(typed: str, item: Item) -> bool:
    if item.kind in ("parameter", "value"):
        # As editors match: its letters in order, from the start of a word.
        first, *later = [re.escape(each) for each in typed.lstrip("'\"")] or [""]
        pattern = rf"(?:(?<![^\W_])|(?=(?-i:[A-Z]))){first}" + "".join(f"[^{each}]*+{each}" for each in later)
        is_quoted_alike = typed[:1] not in ("'", '"') or item.label.startswith('"')
        return is_quoted_alike and bool(re.search(pattern, item.label, re.IGNORECASE))
    # A number or a string that the author has begun is not the start of one of our samples.
    return (
        item.label.startswith(typed) and item.label != typed and not (typed[:1].isdigit() or typed[:1] == '"')
    )


def _completion(cursor: Cursor, item: Item, start: int, end: int, quote: str = "") -> Completion:
    """In `answer`, the quotes must be other than those that YAML has around it."""
    label, snippet = item.label, item.snippet
    if (quote or cursor.quote) == "'" and label.startswith('"'):
        label = "'" + between_quotes(name_in(label), "'") + "'"
        snippet = snippet and snippet.replace('"', "'")
    elif quote and start - 1 in cursor.escapes:
        # The author has begun it as `\"`, so it must end as one.
        label = json_text(label).removeprefix('"\\').removesuffix('"')
        is_closed = end > cursor.offset and end - 1 in cursor.escapes
        end = end + 1 if is_closed else cursor.offset  # any other quote is YAML's own
    span = cursor.placement.range(start, end)
    found = Completion(label, item.kind, span, label + item.after, snippet, item.detail, item.documentation)
    return found._replace(leads_on=label in ("[", "{"))


def _can_start_call(cursor: Cursor, offset: int) -> bool:
    before = cursor.text[max(offset - _LONGEST_NAME, 0) : offset]
    node = path_to(cursor.root, offset)[-1]
    is_escaped = (len(before) - len(before.rstrip("\\"))) % 2 == 1
    if is_escaped or (isinstance(node, tree.Text) and node.is_code):
        return False
    return bool(grammar.regex("CALL_OPEN").match(before + "##f(", len(before)))


def _snippet(name: str, function: Function) -> str:
    if not function.is_tool:
        return (
            f"{name}({', '.join(f'${{{n}:{each.name}}}' for n, each in enumerate(function.parameters, 1))})"
        )
    required = [
        re.sub(r"[\\$}]", r"\\\g<0>", name_as_written(parameter.name))
        for parameter in function.parameters
        if parameter.is_required
    ]
    stops = ", ".join(f"{each}=${number}" for number, each in enumerate(required, 1))
    return f"{name}({stops or ('$1' if function.parameters else '')})"


def _functions(
    cursor: Cursor, typed: re.Match[str], place: OpenBracket, settings: Settings
) -> Iterator[Completion]:
    # In a call that has its parentheses already, only the name changes.
    rest = _REST_OF_NAME.match(cursor.text, cursor.offset)
    span = cursor.placement.range(typed.start("name"), rest.end() if rest else cursor.offset)
    allowed, sigil, begun = set(place.allowed()), typed["sigil"], typed["name"].lower()
    letters = map(re.escape, begun)
    has_its_letters = re.compile("".join(f"[^{each}]*+{each}" for each in letters), re.IGNORECASE).match
    names = [
        name
        for name, function in settings.functions.items()
        if has_its_letters(name) and callee_word(sigil, function) in allowed
    ]
    if len(names) > MAX_FUNCTIONS:
        names.sort(
            key=lambda name: (not name.lower().startswith(begun), begun not in name.lower(), name in BUILTINS)
        )
    for name in names[:MAX_FUNCTIONS]:
        function = settings.functions[name]
        snippet = None if rest else _snippet(name, function)
        page, detail = Page().describe(name, function), shortened(function.signature)
        # A file that declares tools is about them, and not about arithmetic.
        order = f"{int(not function.is_tool)}{name}" if settings.has_tools else None
        item = Completion(name, "function", span, f"{name}(", snippet, detail, page, sort_text=order)
        yield item._replace(leads_on=function.is_tool and bool(function.parameters) and not rest)
