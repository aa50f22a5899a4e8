"""Completes the front matter's keys and values. It goes by the text, since half-typed YAML has no tree."""

import re
from collections.abc import Mapping

from promptls.analysis.codes import CODES
from promptls.analysis.file import Analysis
from promptls.ide.complete_schema import complete_in_schema
from promptls.ide.completion_item import Completion, ItemKind
from promptls.ide.markup import Page
from promptls.ide.python_functions import complete_function
from promptls.ide.yaml_place import YamlPlace, yaml_place
from promptls.language.config.expect import ONE_OF, label_text
from promptls.language.config.front_matter import is_rule, opening_line
from promptls.language.config.keys import JSON_SUFFIXES, KEYS
from promptls.language.config.python_functions import PYTHON, SUFFIX
from promptls.language.config.sampling import DOTPROMPT_NAMES, TOOL_CHOICE, TOOL_MODES
from promptls.language.types.declared import TYPE_NAMES
from promptls.language.types.phrases import json_text
from promptls.replies import registry
from promptls.syntax.text import Position, line_range

_TOP_KEY = re.compile(r"([\w-]+):")
_PATH_BEING_TYPED = re.compile(
    r"""[\w-]:[ \t]+["']?(?P<folder>(?:[^"'{}\[,:#]*/)?)(?P<name>[^"'{}\[,:#/]*)\Z"""
)
_REST_OF_PATH = re.compile(r"""[^\s"',}\]/:]*/?""")
_IN_SIGNATURE = r"(?:\([^()]*:|->)[ \t]*(\w*)"
_OUR_OUTPUT = (".results.jsonl", ".report.html", ".coverage.html")
_LONGEST_LINE, _LONGEST_UNCLOSED = 2000, 50


def reply_types() -> dict[str, str]:
    return {
        **dict.fromkeys(registry.installed_names(), "From an installed package."),
        **registry.BUILT_IN_TYPES,
    }


def complete_setting(analysis: Analysis, position: Position) -> list[Completion]:
    lines = _front_matter_lines(analysis, position.line)
    if lines is None or position.column > _LONGEST_LINE:
        return []
    line = lines[position.line]
    before, after = line[: position.column], line[position.column :]
    section = next(
        (key[1] for each in reversed([*lines[: position.line], before]) if (key := _TOP_KEY.match(each))), ""
    )

    def offer(pattern: str, options: Mapping[str, str], kind: ItemKind = "value") -> list[Completion]:
        typed = re.search(pattern + r"\Z", before)
        if typed is None:
            return []
        rest = re.match(
            r"[\w-]*(:?)" if kind == "key" else r"[\w\[\]]*()" if section == "expect" else r"[\w.-]*()", after
        )
        has_colon = bool(rest and rest[1])
        span = line_range(position.line, typed.start(1), position.column + (rest.end() if rest else 0))
        items = []
        for name, description in options.items():
            text, snippet = name, None
            if kind == "key":
                text += ":" if has_colon else ": "
                is_section = name in KEYS and not typed.start(1)
                snippet = f"{name}:\n  $0" if is_section and KEYS[name].is_mapping and not after else None
            items.append(Completion(name, kind, span, text, snippet, "", Page().paragraph(description)))
        return items

    others = "\n".join([*lines[: position.line], *lines[position.line + 1 :]])
    if re.fullmatch(r"\w*", before):
        absent = {name: key.description for name, key in KEYS.items() if f"\n{name}:" not in others}
        return offer(r"^(\w*)", absent, "key")
    if section not in KEYS:
        return []
    if section in ("input", "output"):
        return complete_in_schema(analysis, lines, position)
    known = KEYS[section]
    if section == "model":
        start = max(number for number in range(position.line + 1) if lines[number].startswith("model:"))
        place = yaml_place([*lines[start : position.line], before])
        return offer(r"(?:^|[ \t{,])(\w*)", _keys_under_model(place), "key")
    if section in ("checks", "score") and re.search(rf"\b{PYTHON}:[ \t][^,}}]*\Z", before):
        return complete_function(analysis, position) or _paths(analysis, position, before, (SUFFIX,))
    if section == "functions" and (
        types := offer(_IN_SIGNATURE, dict.fromkeys(TYPE_NAMES.values(), "A type."))
    ):
        return types
    if section == "functions":
        return _paths(analysis, position, _as_path_value(before), known.path_suffixes)
    if section == "expect" and re.search(r"\bschema:[^{]*\Z", before):
        return _paths(analysis, position, before, JSON_SUFFIXES)
    if section == "expect" and re.fullmatch(r"expect:[ \t]+[\"']?[\w\[]*", before):
        mappings = {name: known.inner_keys[name].description for name in known.inner_keys}
        return [
            *offer(r"[ \t\"']([\w\[]*)", reply_types()),
            *map(_as_mapping, offer(r"[ \t](\w*)", mappings)),
        ]
    if section == "expect" and analysis.settings.expect:
        return []
    if section == "answer" and (expect := analysis.settings.expect) and expect.labels:
        labels = {_in_yaml(label_text(each)): "One of the labels." for each in expect.labels}
        return offer(r"^answer:[ \t]+([\w-]*)", labels) or offer(
            r"^answer:[ \t]+[\"']([\w-]*)", {label_text(each): "One of the labels." for each in expect.labels}
        )
    if known.path_suffixes:
        # In a mapping the first colon is the section's own, and in a list of rows a colon starts a cell.
        value = before.removeprefix(f"{section}:") if known.is_mapping else before
        is_path = known.is_mapping or before.startswith(section)
        return _paths(analysis, position, value, known.path_suffixes) if is_path else []
    if section == "checks":
        kinds = {name: key.description for name, key in known.inner_keys.items()}
        first_item = re.search(r"^checks:.*\n(?:\s*#.*\n)*([ \t]*-)", "\n".join(lines), re.MULTILINE)
        if first_item and not before.startswith(first_item[1]):
            return []  # inside a check
        return offer(r"(?:^[ \t]*-[ \t]+\{?|^checks:[ \t]+\[\{?|\},[ \t]*\{)(\w*)", kinds, "key")
    if section == "score":
        kinds = {name: key.description for name, key in known.inner_keys.items()}
        is_first_line = lines[position.line - 1].rstrip() == "score:"
        keys = offer(r"^[ \t]+(\w*)" if is_first_line else r"^score:[ \t]+\{[ \t]*(\w*)", kinds, "key")
        return keys or list(map(_as_mapping, offer(r"^score:[ \t]+(\w*)", kinds)))
    if section == "inputs" and analysis.settings.cases is None:
        undeclared = analysis.used_variables() - {*analysis.settings.variables, *analysis.settings.inputs}
        return offer(
            r"(?:[\[,][ \t]*|-[ \t]+)([\w-]*)", dict.fromkeys(sorted(undeclared), "Used in the prompt.")
        )
    if section == "config" and _is_in_tool_choice("\n".join([*lines[: position.line], before])):
        tools = {name: each.description or "A tool." for name, each in analysis.settings.declared.items()}
        value = r""":[ \t]+["']?([\w.-]*)"""
        if choices := offer(TOOL_CHOICE + value, TOOL_MODES | tools) or offer(rf"\bname{value}", tools):
            return choices
    if (key := re.search(r"(\w+):[ \t]+\w*\Z", before)) and key[1] in known.inner_keys:
        return offer(r" (\w*)", known.inner_keys[key[1]].values)
    if known.inner_keys:
        given = [DOTPROMPT_NAMES.get(name, name) for name in re.findall(r"(\w+):", f"{others}\n{before}")]
        absent = {name: key.description for name, key in known.inner_keys.items() if name not in given}
        is_in_list = before.count("[") > before.count("]")
        return [] if is_in_list else offer(r"(?:^[ \t]+|[{,][ \t]*)(\w*)", absent, "key")
    if known.values:
        return offer(rf"^{section}:[ \t]+(\w*)", known.values)
    if section == "answer" and re.search(r"^expect:[ \t]+[\"']?bool\b", others, re.MULTILINE):
        return offer(r"^answer:[ \t]+[\"']?(\w*)", {"true": "Yes is right.", "false": "No is right."})
    if section == "ignore":
        codes = {
            name: code.explanation.replace("`", "") for name, code in CODES.items() if code.can_be_silenced
        }
        return offer(r"(?:[\[,][ \t]*|[:-][ \t]+)([\w-]*)", codes)
    return []


def _front_matter_lines(analysis: Analysis, number: int) -> list[str] | None:
    """Its lines, if this is one of them. Its closing rule may be yet to come."""
    lines = analysis.source.lines
    opening, closing = opening_line(lines), analysis.front_matter.text.count("\n")
    if opening is None:
        return None
    if closing and closing < len(lines) and is_rule(lines[closing]):
        return lines[:closing] if opening < number < closing else None
    is_begun = 0 < number - opening < _LONGEST_UNCLOSED
    is_yaml = is_begun and all(
        line[:1] in (" ", "#", "-") or _TOP_KEY.match(line) for line in lines[opening + 1 : number]
    )
    return lines[: number + 1] if is_yaml else None


def _keys_under_model(place: YamlPlace | None) -> dict[str, str]:
    path = [key for key in place.path if key] if place and place.is_key else []
    if path not in (["model"], ["model", "config"]):
        return {}
    return {name: key.description for name, key in KEYS[path[-1]].inner_keys.items()}


def _is_in_tool_choice(text_before: str) -> bool:
    """`response_format` is the only other setting that holds a `name`."""
    return text_before.rfind(f"{TOOL_CHOICE}:") > text_before.rfind("response_format:")


def _as_mapping(item: Completion) -> Completion:
    opened, closed = ("[", "]") if item.label == ONE_OF else ("", "")
    text = f"{{{item.label}: {opened}"
    return item._replace(text=text, snippet=f"{text}$1{closed}}}", leads_on=True)


def _in_yaml(text: str) -> str:
    return text if re.fullmatch(r"\w[\w -]*", text) and text.lower() != "null" else json_text(text)


def _as_path_value(before: str) -> str:
    """What is typed of a path that stands alone under `functions`, or in a list there."""
    typed = re.fullmatch(r"(?:functions:[ \t]+(?:\[(?:[^{]*,)?)?|[ \t]*-[ \t])[ \t]*([^:{]*)", before)
    return f"functions: {typed[1]}" if typed else ""


def _paths(
    analysis: Analysis, position: Position, before: str, suffixes: tuple[str, ...]
) -> list[Completion]:
    """The folders, and the files that the key can read."""
    typed = _PATH_BEING_TYPED.search(before)
    if typed is None or ("{" in before and before.startswith("cases")):
        return []
    reader, (line, column) = analysis.surroundings.reader, position
    rest = _REST_OF_PATH.match(analysis.source.lines[line], column)
    span = line_range(line, column - len(typed["name"]), rest.end() if rest else column)
    own_name = reader.path.name if reader.path and not typed["folder"] else None
    return [
        Completion(name, "folder" if name.endswith("/") else "file", span, name)
        for name in reader.names_in(typed["folder"])
        if name != own_name and name.lower().endswith(("/", *suffixes)) and not name.endswith(_OUR_OUTPUT)
    ]
