"""How far an edit, or a change of the settings, reaches."""

import re
from collections.abc import Sequence

from promptls.language.config.front_matter import MAX_LINES_ABOVE, FrontMatter, is_rule, opening_line
from promptls.language.config.settings import Settings
from promptls.syntax import grammar
from promptls.syntax.text import Splice


def touches_front_matter(change: Splice, lines: Sequence[str], front_matter: FrontMatter) -> bool:
    """`lines` are as the change left them, and `front_matter` is what was read before it."""
    text = front_matter.text
    if text and change.start <= text.count("\n"):
        return True
    if front_matter.body_start:
        return False
    if change.start < MAX_LINES_ABOVE and any(map(is_rule, lines[:MAX_LINES_ABOVE])):
        return True
    opening = opening_line(lines)
    if opening is None:
        return False
    is_near = change.start < opening + MAX_LINES_ABOVE
    return is_near or any("---" in each for each in lines[change.start : change.new_end])


def marks_of_what_changed(old: Settings, new: Settings) -> re.Pattern[str] | None:
    """What a line must hold to be affected by this change of settings."""

    def in_braces(settings: Settings) -> object:
        variables = [
            (axis.name, axis.origin, axis.values.fingerprint) for axis in settings.variables.values()
        ]
        headers = settings.table and settings.table.headers
        declared = list(settings.inputs), list(settings.data), list(settings.include), settings.cases is None
        typed = settings.has_input, settings.input_type, settings.has_open_inputs
        return settings.broken_keys, variables, headers, declared, typed, settings.dialect.declares_every_name

    marks = [r"\{\{"] if in_braces(old) != in_braces(new) else []
    if old.declared != new.declared or ("functions" in old.broken_keys) != ("functions" in new.broken_keys):
        marks.append(grammar.pattern("SIGIL"))
    return re.compile("|".join(marks)) if marks else None
