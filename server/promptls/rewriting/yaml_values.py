"""Writes values as YAML, in brackets or as a block, and puts them into a front matter."""

import json
import re
from typing import TypeAlias

from promptls.analysis.file import Analysis
from promptls.language.data import Base, Data, DataError
from promptls.language.yaml_text import read_yaml
from promptls.rewriting.front_matter_edits import edited
from promptls.syntax.document import Placement
from promptls.syntax.text import Edit

# Each string is YAML already. A collection that is one line of YAML prints as typed, and a block does not.
Written: TypeAlias = str | list["Written"] | dict[str, "Written"]
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def as_written(data: Data) -> Written:
    """With its quotes and its brackets, wherever YAML allows that."""
    if data.is_scalar:
        return scalar(data)
    if data.typed and "\n" not in data.typed:
        return data.typed
    if data.entries is not None:
        return {scalar(key): as_written(value) for key, value in data.entries}
    return list(map(as_written, data.children))


def scalar(data: Data) -> str:
    """Without quotes if it had none and needs none."""
    read = None if data.is_quoted else read_back(data.text)
    is_plain = read and read.is_scalar and not read.is_quoted and read.text == data.text
    return data.text if is_plain else quoted(data.text)


def quoted(text: str) -> str:
    """On one line."""
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))


def in_brackets(value: Written) -> str:
    """Not all that is plain in a block is so here: see what `read_back` gives."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {in_brackets(each)}" for key, each in value.items()) + "}"
    return value if isinstance(value, str) else "[" + ", ".join(map(in_brackets, value)) + "]"


def read_back(value: Written) -> Data | None:
    """None if it is no YAML."""
    try:
        mapping = read_yaml("\n".join(_lines({"key": value})), Base()).data
    except DataError:
        return None
    return mapping and mapping.get("key")


def with_block(analysis: Analysis, section: str, name: str, value: Written) -> Analysis:
    """Writes the whole section anew, as a block. The front matter must be a block without anchors."""
    text, mapping = analysis.front_matter.text, analysis.front_matter.mapping
    assert mapping and mapping.entries
    key, old = next(entry for entry in mapping.entries if entry[0].text == section)
    entries = {each.text: as_written(data) for each, data in old.entries or ()}
    indent = " " * (key.start - text.rfind("\n", 0, key.start) - 1)
    block = f"\n{indent}".join(_lines({section: {**entries, name: value}}))
    return edited(analysis, Edit(Placement(0, text).range(key.start, len(text[: old.end].rstrip())), block))


def with_plain_front_matter(analysis: Analysis) -> Analysis:
    """As a block without anchors, in which any entry can be changed alone. Its comments are lost."""
    text, mapping = analysis.front_matter.text, analysis.front_matter.mapping
    if not (mapping and mapping.entries):
        return analysis
    block = "\n".join(_lines({scalar(key): as_written(value) for key, value in mapping.entries}))
    start = text.rfind("\n", 0, mapping.start) + 1
    return edited(analysis, Edit(Placement(0, text).range(start, len(text)), block + "\n"))


def _lines(value: Written) -> list[str]:
    if isinstance(value, str) or not value:
        return [in_brackets(value)]
    lines: list[str] = []
    if isinstance(value, list):
        for first, *rest in map(_lines, value):
            lines += [f"- {first}", *(f"  {line}" for line in rest)]
        return lines
    for key, inner in value.items():
        if isinstance(inner, str) or not inner:
            lines.append(f"{key}: {in_brackets(inner)}")
        else:
            lines += [f"{key}:", *(f"  {line}" for line in _lines(inner))]
    return lines
