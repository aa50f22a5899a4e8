"""Completes the other forms in braces: `{{role "…"}}`, `{{> fragment}}` and `{{messages history}}`."""

import re
from collections.abc import Iterator

from promptls.ide.complete_variables import path_completion, printable_names, tag_ending
from promptls.ide.completion_item import Completion
from promptls.ide.cursor import Cursor
from promptls.ide.hover_sections import add_fragment, add_role
from promptls.ide.markup import Page
from promptls.ide.scope_names import ScopeName
from promptls.language.config.settings import Settings
from promptls.language.messages import ROLES
from promptls.language.template.scope import Scope
from promptls.language.types.shapes import Kind
from promptls.language.variables import history_in
from promptls.syntax import grammar
from promptls.syntax.tree import Text, Variable
from promptls.syntax.walking import path_to

_BEING_TYPED = re.compile(
    r"""(?<!\\)\{\{~?(?P<all>[ \t]*(?:"""
    r"""(?P<fragment>>[ \t]*)(?P<fragment_name>[\w-]*)"""
    r"""|role[ \t]+(?P<quote>["']?)(?P<role>\w*)"""
    r"""|messages[ \t]+(?P<history>[\w./@-]*)"""
    r"""|(?P<word>\w*)))\Z"""
)
_REST = r"""[\w-]*(?:["'](?=[ \t]*~?\}))?"""
_PARTIAL_FILE = re.compile(rf"_({grammar.pattern('VARIABLE_NAME')})\.prompt")
_LONGEST = 200


def complete_marker(cursor: Cursor, scope: Scope, settings: Settings) -> Iterator[Completion]:
    typed = _BEING_TYPED.search(cursor.text, max(cursor.offset - _LONGEST, 0), cursor.offset)
    if not typed or cursor.outermost_call(typed.start()):
        return
    node = path_to(cursor.root, typed.start())[-1]
    if isinstance(node, Text | Variable) and node.is_code:
        return

    def item(label: str, start: int, text: str, page: Page) -> Completion:
        end, ending = tag_ending(cursor, "}}", _REST)
        span = cursor.placement.range(start, end)
        return Completion(label, "value", span, text + ending, None, "", page)

    word = typed["word"]
    if typed["history"] is not None:
        histories = filter(_may_be_history, printable_names(typed["history"], scope, settings))
        yield from (path_completion(cursor, typed.start("history"), each) for each in histories)
    for name in _fragment_names(settings) if typed["fragment"] or word == "" else ():
        add_fragment(page := Page(), name, settings)
        if typed["fragment"]:
            space = " " if typed["fragment"] == ">" and not typed["fragment_name"] else ""
            yield item(name, typed.start("fragment_name"), space + name, page)
        else:
            yield item(f"> {name}", typed.start("all"), f"> {name}", page)
    # In the middle of a line, a bare `{{` nearly always starts a variable.
    starts_line = not cursor.text[: typed.start()].rpartition("\n")[2].strip(" \t[<|")
    may_be_role = word is not None and "role".startswith(word) and (word or starts_line)
    for role in ROLES if typed["role"] is not None or may_be_role else ():
        add_role(page := Page(), role)
        if typed["role"] is None:
            yield item(f'role "{role}"', typed.start("word"), f'role "{role}"', page)
        else:
            text = role + typed["quote"] if typed["quote"] else f'"{role}"'
            yield item(role, typed.start("role"), text, page)


def _fragment_names(settings: Settings) -> list[str]:
    """The declared ones, and then those that have a file beside the prompt."""
    files = map(_PARTIAL_FILE.fullmatch, settings.reader.names_in(""))
    beside = (file[1] for file in files if file)
    return list(dict.fromkeys([*settings.include, *beside]))


def _may_be_history(path: ScopeName) -> bool:
    try:
        return history_in(path.values[0]) is not None if path.values else Kind.LIST in path.kinds
    except ValueError:
        return False
