"""What is wrong or doubtful in a schema under `input` or `output`, with the fixes."""

import re

from promptls.language.config.picoschema import (
    FORMS,
    SCALAR_TYPES,
    WILDCARD,
    Doubt,
    UnreadableSchema,
    span_within,
    split_key,
    split_type,
)
from promptls.language.data import Data
from promptls.language.spelling import did_you_mean, nearest, renamings
from promptls.syntax.problem import Fix, Problem, Replacement, quote, replace_with

_OTHER_SPELLINGS = {
    **dict.fromkeys(["str", "text", "word"], "string"),
    **dict.fromkeys(["int", "long"], "integer"),
    **dict.fromkeys(["float", "double", "decimal", "num"], "number"),
    "bool": "boolean",
    "none": "null",
    "list": "array",
    "dict": "object",
}
_LIST_OF = re.compile(r"(\w+)\[\]|(?:list|array)[\[<(](\w+)[\]>)]|list|array", re.IGNORECASE)
_REGISTERED_NAME = re.compile(r"[^\W\d][\w./-]*")


def problem_of_unreadable(unreadable: UnreadableSchema) -> Problem:
    """A warning, since the key was ignored before it had a meaning."""
    reason, place = unreadable
    form, fixes = split_key(place.text).form, tuple[Fix, ...]()
    if form and form not in FORMS and (span := span_within(place, form, place.text.index("("))):
        fixes = renamings(nearest(_OTHER_SPELLINGS.get(form, form), FORMS)[:1], *span)
    message = f"This schema is ignored, since {reason}"
    return Problem("front-matter", message, place.start, place.end, fixes, "warning")


def problem_of_doubt(doubt: Doubt) -> Problem:
    """A hint for what can be a registered name, and a warning for what is likelier a mistake."""
    written, key = doubt
    name = split_type(written.text)[0]
    if not name:
        place = key or written
        message = f"{quote(place.text)} has no type, so it takes any value"
        if " " in split_key(place.text).name:
            message += ". Inside `{…}`, put quotes around a type with a description"
        return Problem("front-matter", message, place.start, place.end, (), "warning")
    span = span_within(written, name)
    start, end = span or (written.start, written.end)
    message = f"{quote(name)} is no type of Picoschema, so it takes any value"
    fixes: tuple[Fix, ...] = ()
    if listed := _LIST_OF.fullmatch(name):
        items = listed[1] or listed[2] or "any"
        items = next(iter(_types_meant(items)), items)
        message += f". Write a list as `name(array): {items}`"
        fixes = _as_array(key, items, span) if key and span else ()
    elif name in ("object", "dict"):
        message += ". Write an object's fields below its name"
        fixes = (replace_with("Change to `any`", *span, "any"),) if span else ()
    elif meant := _types_meant(name):
        message += did_you_mean(meant)
        fixes = renamings(meant, *span) if span else ()
    elif _REGISTERED_NAME.fullmatch(name):
        message = f"{quote(name)} is taken as a schema that the application registers, so it takes any value"
        return Problem("registered-schema", message, start, end, (), "hint")
    else:
        message += f". The types are {', '.join(SCALAR_TYPES)}"
    return Problem("front-matter", message, start, end, fixes, "warning")


def _types_meant(name: str) -> list[str]:
    """A registered name mostly has a capital, so `Member` is not taken for `number`."""
    lower = _OTHER_SPELLINGS.get(name.lower(), name.lower())
    if lower in SCALAR_TYPES:
        return [lower]
    return nearest(name, SCALAR_TYPES, cutoff=0.75)[:1] if name.islower() else []


def _as_array(key: Data, items: str, type_span: tuple[int, int]) -> tuple[Fix, ...]:
    key_span = span_within(key, key.text)
    if key_span is None or key.text == WILDCARD or split_key(key.text).form is not None:
        return ()
    changes = Replacement(key_span[1], key_span[1], "(array)"), Replacement(*type_span, items)
    return (Fix(f"Change to `{key.text}(array): {items}`", changes),)
