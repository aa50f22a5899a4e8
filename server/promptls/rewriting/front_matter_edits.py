"""Edits that add to a file's front matter, in the style that it is written in."""

from collections.abc import Mapping, Sequence

from promptls.analysis.file import Analysis
from promptls.language.config.front_matter import read_front_matter
from promptls.language.data import Data
from promptls.rewriting.differences import smallest_edit
from promptls.rewriting.outcomes import Unwritable
from promptls.syntax.document import Placement
from promptls.syntax.text import Edit, Range, Source, apply_edits
from promptls.workspace.analyses import analysis_with


def set_entry(analysis: Analysis, section: str, key: str, value: str) -> Edit:
    """Sets `key: value` under a top-level key. `value` is YAML on one line. Raises Unwritable."""
    return set_nested_entry(analysis, [section, key], value)


def set_nested_entry(analysis: Analysis, keys: Sequence[str], value: str) -> Edit:
    """As `set_entry`, under any number of keys. Those that are missing are added."""
    if analysis.surroundings.includers:
        raise Unwritable(
            "A fragment has no front matter: its settings are those of the files that include it"
        )
    front_matter = analysis.front_matter
    text, mapping = front_matter.text, front_matter.mapping
    start, end, new_text = (
        _nested_change(text, mapping, keys, value)
        if mapping
        else (0, 0, f"---\n{_lines(keys, value, '')}---\n")
    )
    edit = Edit(Placement(0, text).range(start, end), new_text)
    if mapping:
        after = read_front_matter(Source(apply_edits(text + "---", [edit])).lines, analysis.defaults)
        written = after.mapping
        for key in keys:
            written = written and written.get(key)
        if not written or len(after.problems) > len(front_matter.problems):
            raise Unwritable(f"The front matter is not written in a way that `{keys[0]}` can be added to")
    return edit


def set_key(analysis: Analysis, key: str, value: str) -> Edit:
    """Sets a top-level key. `value` is YAML on one line."""
    text, mapping = analysis.front_matter.text, analysis.front_matter.mapping
    placement, entry = Placement(0, text), f"{key}: {value}"
    if not mapping:
        return Edit(placement.range(0, 0), f"---\n{entry}\n---\n")
    for old_key, old_value in mapping.entries or ():
        if old_key.text == key:
            end = len(text[: max(old_value.end, old_key.end + 1)].rstrip())
            return Edit(placement.range(old_key.start, end), entry)
    if text.startswith("{", mapping.start):
        return Edit(placement.range(mapping.start + 1, mapping.start + 1), f"{entry}, ")
    indent = _indent(text, mapping.entries[0][0]) if mapping.entries else ""
    return Edit(placement.range(len(text), len(text)), f"{indent}{entry}\n")


def edited(analysis: Analysis, edit: Edit) -> Analysis:
    """Of the text after the edit."""
    return analysis_with(analysis, apply_edits(analysis.source.text, [edit]), {})


def without_entry(analysis: Analysis, section: str, name: str) -> Analysis:
    """The last entry takes its section with it. Raises Unwritable."""
    front_matter = analysis.front_matter
    for outer in (front_matter.mapping and front_matter.mapping.entries) or ():
        entries = (outer[0].text == section and outer[1].entries) or ()
        for entry in entries:
            if entry[0].text == name:
                removed = outer if len(entries) == 1 else entry
                after = edited(analysis, remove_entry(front_matter.text, *removed))
                if after.front_matter.body_start:
                    return after
                # Below comments, it is front matter only while it has one of our keys.
                return edited(analysis, remove_entry(front_matter.text, *entry))
    return analysis


def set_entries(analysis: Analysis, section: str, entries: Mapping[str, str]) -> Edit:
    """Raises Unwritable."""
    old = analysis.front_matter.text + "---\n" if analysis.front_matter.mapping else ""
    text = old
    for key, value in entries.items():
        text = apply_edits(text, [set_entry(Analysis(text, analysis.surroundings), section, key, value)])
    return smallest_edit(0, old, text)


def with_declaration(declaration: Edit, use: Edit) -> list[Edit]:
    """New front matter may start just where the other edit does, and must come first."""
    if declaration.range.end == use.range.start:
        return [Edit(Range(declaration.range.start, use.range.end), declaration.text + use.text)]
    return [declaration, use]


def remove_entry(text: str, key: Data, value: Data) -> Edit:
    """With its line, or its comma. Raises Unwritable."""
    start = key.start
    if value.start < start or "&" in text[start : value.start + 1]:
        raise Unwritable("Its value is shared through a YAML anchor")
    end = len(text[: max(value.end, key.end + 1)].rstrip())
    line_start = text.rfind("\n", 0, start) + 1
    rest = text[end : text.index("\n", end)].strip()
    if not text[line_start:start].strip() and rest[:1] in ("", "#"):
        start, end = line_start, text.index("\n", end) + 1
    elif rest.startswith(","):
        end = len(text) - len(text[text.index(",", end) + 1 :].lstrip(" "))
    elif text[:start].rstrip().endswith(","):
        start = text.rindex(",", 0, start)
    return Edit(Placement(0, text).range(start, end), "")


def _indent(text: str, data: Data) -> str:
    return " " * (data.start - text.rfind("\n", 0, data.start) - 1)


def _lines(keys: Sequence[str], value: str, indent: str) -> str:
    return "\n".join(f"{indent}{'  ' * depth}{key}:" for depth, key in enumerate(keys)) + f" {value}\n"


def _inline(keys: Sequence[str], value: str) -> str:
    for key in reversed(keys):
        value = f"{{{key}: {value}}}"
    return value


def _nested_change(text: str, mapping: Data, keys: Sequence[str], value: str) -> tuple[int, int, str]:
    data, depth = mapping.get(keys[0]), 1
    if data is None:
        if text.startswith("{", mapping.start):
            return mapping.start + 1, mapping.start + 1, f"{keys[0]}: {_inline(keys[1:], value)}, "
        top = _indent(text, mapping.entries[0][0]) if mapping.entries else ""
        return len(text), len(text), _lines(keys, value, top)
    while depth < len(keys) - 1 and (inner := data.get(keys[depth])):
        data, depth = inner, depth + 1
    return _change(text, data, keys[depth], _inline(keys[depth + 1 :], value))


def _change(text: str, data: Data, key: str, value: str) -> tuple[int, int, str]:
    if data.is_null:
        space = " " if data.start == data.end else ""
        return data.start, data.end, f"{space}{{{key}: {value}}}"
    if old := data.get(key):
        colon = text.index(":", next(name for name, each in data.entries or () if each is old).end)
        return colon + 1, len(text[: old.end].rstrip()), f" {value}"
    if not data.entries:
        return data.start, data.end, f"{{{key}: {value}}}"
    last_end = len(text[: data.entries[-1][1].end].rstrip())
    if text.startswith("{", data.start):
        return last_end, last_end, f", {key}: {value}"
    line_end = text.index("\n", last_end)
    return line_end, line_end, f"\n{_indent(text, data.entries[0][0])}{key}: {value}"
