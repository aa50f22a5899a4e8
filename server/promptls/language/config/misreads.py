"""What YAML reads otherwise than its author meant. Offsets count from the start of the file."""

import re
from collections.abc import Iterator
from itertools import islice

from promptls.language.config.checks import CHECK_KINDS
from promptls.language.config.keys import KEYS
from promptls.language.config.settings import Settings
from promptls.language.data import Data, DataError
from promptls.syntax import grammar
from promptls.syntax.lazy_regex import lazy_regex
from promptls.syntax.literals import variable_from
from promptls.syntax.problem import Problem, Severity, quote, replace_with
from promptls.syntax.quota import MAX_PROBLEMS
from promptls.syntax.sigils import Sigil

_KEY_WITHOUT_SPACE = lazy_regex(rf"^({'|'.join(KEYS)}):(?=\S)", re.MULTILINE)
_WIDE_SPACES = "\u00a0\u2002-\u200a\u202f\u3000"
_LOOK_ALIKE = lazy_regex(
    rf"^(?:([{_WIDE_SPACES}][{_WIDE_SPACES} ]*+)(?=\S+[:：]|- )"
    rf"|(?:{'|'.join(KEYS)})(?:(： ?)|:([{_WIDE_SPACES}])))",
    re.MULTILINE,
)
_UNQUOTED_TEMPLATE = lazy_regex(
    r"[ \t]*+(?:- ++)?(?:[\w-]++:[ \t]++)?((?:\[?\{\{|@@|&&)(?:[ \t]*+[^ \t\n])*+)"
)
_CALL_AS_COMMENT = lazy_regex(r"[ \t]*+(?:\n[ \t]++)?(##\w++\((?:[ \t]*+[^ \t\n])*+)")
_PROMPT_COMMENT = lazy_regex(r"^%%", re.MULTILINE)
_REST_OF_WORD = lazy_regex(r"\S{1,40}|")
_TAG = lazy_regex(r"![^\s,\[\]{}]*")


def look_alikes(text: str) -> Iterator[Problem]:
    """Pasting and input methods leave these where YAML needs a plain space or colon."""
    for match in _LOOK_ALIKE.finditer(text):
        start, end = match.span(match.lastindex or 0)
        name, plain = ("colon", ": ") if text[start] == "：" else ("space", " " * (end - start))
        fix = replace_with(f"Use a plain {name}", start, end, plain)
        message = f"YAML does not read U+{ord(text[start]):04X} as a {name}"
        yield Problem("front-matter", message, start, end, (fix,), "warning")


def yaml_problem(text: str, error: DataError) -> Problem:
    if error.code == "front-matter":
        template = _UNQUOTED_TEMPLATE.match(text, text.rfind("\n", 0, error.offset) + 1)
        if template:
            return _needs_quotes(text, *template.span(1))
        if comment := _PROMPT_COMMENT.match(text, text.rfind("\n", 0, error.offset) + 1):
            fix = replace_with("Use `#`", *comment.span(), "#")
            return Problem(
                "front-matter", "In the front matter, a comment starts with `#`", *comment.span(), (fix,)
            )
        for problem in missing_spaces(text, "error"):
            return problem
    word = _REST_OF_WORD.match(text, error.offset)
    return Problem(error.code, error.message, error.offset, word.end() if word else error.offset)


def missing_spaces(text: str, severity: Severity) -> Iterator[Problem]:
    for match in _KEY_WITHOUT_SPACE.finditer(text):
        fix = replace_with("Add a space after the colon", match.end(), match.end(), " ")
        message = f"YAML needs a space after `{match[0]}` to read it as a key"
        yield Problem("front-matter", message, *match.span(), (fix,), severity)


def misread(text: str, data: Data) -> Problem | None:
    if data.derived(_holds_template):
        while data.typed is None and (inner := next(filter(_holds_template, data.children), None)):
            data = inner
        return _needs_quotes(text, data.start, data.end)
    if data.is_scalar and not data.is_quoted and (comment := _CALL_AS_COMMENT.match(text, data.end)):
        return _needs_quotes(text, data.start if data.text else comment.start(1), comment.end(1))
    return None


def values_of_checks(mapping: Data) -> Iterator[Data]:
    """Those of `score` too."""
    checks, score = mapping.get("checks"), mapping.get("score")
    for item in *((checks and checks.items) or ()), *([score] if score else ()):
        yield from (value for key, value in item.entries or () if key.text in CHECK_KINDS)


def misreads(text: str, mapping: Data) -> Iterator[Problem]:
    variables = mapping.get("vars")
    values = (value for _, value in (variables and variables.entries) or ())
    for data in (mapping.get("answer"), *values, *values_of_checks(mapping)):
        if data and (problem := misread(text, data)):
            yield problem


def dropped_tags(text: str, mapping: Data, tagged: list[Data]) -> Iterator[Problem]:
    """Under other tools' keys they may mean something."""
    ours = (
        [(key.start, value.end) for key, value in mapping.entries or () if key.text in KEYS] if tagged else []
    )
    for data in tagged[:MAX_PROBLEMS]:
        tag = _TAG.search(text, data.start)
        if tag and any(start <= data.start <= end for start, end in ours):
            message = f"The YAML tag {quote(tag[0])} does nothing here, and is dropped. "
            message += "Name a file under `data` or `include`, or quote the value if it is text"
            yield Problem("front-matter", message, *tag.span(), (), "warning")


def unfilled_variables(text: str, mapping: Data, settings: Settings) -> Iterator[Problem]:
    """A value is data, so a variable inside one stays as it is."""
    sections = (mapping.get("vars"), mapping.get("cases")) if "{{" in text else ()
    for section in filter(None, sections):
        for data in section.derived(_scalars_with_braces):
            matches = grammar.regex("VARIABLE").finditer(data.text)
            declared = (each[0] for each in matches if variable_from(each).name in settings.dialect.variables)
            for written in islice(dict.fromkeys(declared), MAX_PROBLEMS):
                start = text.find(written, data.start, data.end)
                span = (start, start + len(written)) if start >= 0 else (data.start, data.end)
                message = f"{quote(written)} is not filled inside a value. Use a fragment for such text"
                yield Problem("undefined-variable", message, *span, (), "warning")


def _needs_quotes(text: str, start: int, end: int) -> Problem:
    value = text[start:end]
    reading = (
        "a comment" if Sigil.EXECUTE in value and not value.startswith(("{{", "[")) else "its own syntax"
    )
    fix = replace_with("Put the value in quotes", start, end, "'" + value.replace("'", "''") + "'")
    fix = fix._replace(is_safe=" # " not in value)  # that may be a comment, or part of the value
    return Problem(
        "front-matter", f"YAML reads this as {reading}. Put the value in quotes", start, end, (fix,)
    )


def _holds_template(data: Data) -> bool:
    """YAML reads `{{x}}` as a mapping whose key is a mapping."""
    return any(key.entries for key, _ in data.entries or ()) or any(map(_holds_template, data.children))


def _scalars_with_braces(data: Data) -> list[Data]:
    if data.is_scalar:
        return [data] if "{{" in data.text else []
    found: list[Data] = []
    for child in data.children:  # a row that an edit left alone keeps its result
        found += _scalars_with_braces(child) if child.is_scalar else child.derived(_scalars_with_braces)
    return list(islice(dict.fromkeys(found), MAX_PROBLEMS))
