"""Checks a reply's JSON against a schema."""

import sys
from functools import cache
from typing import Any

from promptls.extras import needing_extra
from promptls.language.types.fitting import misfit_of
from promptls.language.types.phrases import complaint, path_text
from promptls.language.types.schema import is_all_checked, type_from_schema, type_names
from promptls.language.types.schema_patterns import python_pattern
from promptls.language.types.shapes import Json, Step, Type
from promptls.language.types.subschemas import rewritten, with_standard_type
from promptls.syntax.problem import quote

_LONGEST_MESSAGE = 200


def invalidity(value: object, wanted: Type) -> str | None:
    """The path that does not fit, and why."""
    misfit = misfit_of(value, wanted)
    return f"{_place(misfit.path)} {complaint(misfit, 'it')}" if misfit else None


class Schema:
    """Keywords that our types leave out, such as `pattern`, are checked by `jsonschema`."""

    def __init__(self, schema: Json) -> None:
        self._type, self._validator = type_from_schema(schema), None
        if isinstance(schema, dict) and not is_all_checked(schema):
            with needing_extra("scoring", "This schema"):
                import jsonschema
                import referencing
            schema = rewritten(schema, _for_validator)
            draft = jsonschema.validators.validator_for(schema)
            try:
                draft.check_schema(schema)
            except jsonschema.SchemaError as error:
                raise ValueError(
                    f"at {_place(tuple(error.path))}, {error.message[:_LONGEST_MESSAGE]}"
                ) from None
            self._validator = draft(schema, registry=referencing.Registry())  # which fetches nothing

    def invalidity(self, value: Any) -> str | None:
        if (reason := invalidity(value, self._type)) or self._validator is None:
            return reason
        from jsonschema.exceptions import best_match

        error = best_match(self._validator.iter_errors(value))
        return f"{_place(tuple(error.absolute_path))}: {error.message[:_LONGEST_MESSAGE]}" if error else None


def _place(path: tuple[Step, ...]) -> str:
    return quote(path_text(("$", *path)), 120)


def _for_validator(schema: dict[str, Any]) -> dict[str, Any]:
    """`jsonschema` knows neither Gemini's types, nor `nullable`, nor JavaScript's patterns."""
    schema = with_standard_type(schema)
    if isinstance(pattern := schema.get("pattern"), str):
        schema["pattern"] = _PythonPattern(pattern)
    if isinstance(named := schema.get("patternProperties"), dict):
        schema["patternProperties"] = {_PythonPattern(name): inner for name, inner in named.items()}
    if schema.get("nullable") is True:
        if "type" in schema and "null" not in (names := type_names(schema)):
            schema["type"] = [*names, "null"]
        if isinstance(values := schema.get("enum"), list) and None not in values:
            schema["enum"] = [*values, None]
    return schema


class _PythonPattern(str):
    """A pattern in the terms of `re`, which messages still quote as it was written."""

    _written: str

    def __new__(cls, written: str) -> "_PythonPattern":
        pattern = super().__new__(cls, python_pattern(written, _ranges_of))
        pattern._written = written
        return pattern

    def __repr__(self) -> str:
        return repr(self._written)


@cache
def _ranges_of(unicode_property: str) -> str:
    """Raises ValueError."""
    with needing_extra("scoring", "This schema"):
        import regex
    characters = "".join(map(chr, range(sys.maxunicode + 1)))
    try:
        runs = regex.finditer(f"{unicode_property}+", characters)
    except regex.error:
        raise ValueError(f"{quote(unicode_property)} is no property of Unicode") from None
    return "".join(rf"\U{run.start():08x}-\U{run.end() - 1:08x}" for run in runs)
