"""Completion: what can come next in a call or a tag; variables, roles and fragments after `{{`; and the
front matter's keys, values and paths. Nothing in plain prose or in a comment."""

from dataclasses import replace

from promptls.analysis.file import Analysis
from promptls.ide.complete_calls import complete_call
from promptls.ide.complete_front_matter import complete_setting
from promptls.ide.complete_markers import complete_marker
from promptls.ide.complete_tags import complete_tag
from promptls.ide.complete_variables import complete_variable
from promptls.ide.completion_item import Completion
from promptls.ide.cursor import cursor_at
from promptls.ide.scope_names import has_own_names
from promptls.ide.tag_place import is_in_comment, scope_at
from promptls.syntax.text import Position


def complete(analysis: Analysis, position: Position) -> list[Completion]:
    cursor, settings = cursor_at(analysis, position), analysis.settings
    if cursor is None:
        return complete_setting(analysis, position)
    is_in_body = position.line >= analysis.document.body_start
    if cursor.offset - 1 in cursor.escapes or (is_in_body and is_in_comment(analysis, cursor)):
        return []
    scope = scope_at(analysis, cursor)
    # In a loop, an argument's name is the item's field, and not the file's variable of that name.
    for_calls = replace(settings, variables={}) if has_own_names(scope) else settings
    found = [*complete_variable(cursor, scope, settings), *complete_call(cursor, for_calls)]
    if is_in_body:
        found += [*complete_marker(cursor, scope, settings), *complete_tag(analysis, cursor, scope)]
    return found or complete_setting(analysis, position)
