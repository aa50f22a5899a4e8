"""Checks the values of inputs against `input.schema`."""

from collections.abc import Mapping
from enum import Enum

from promptls.language.config.settings import Settings
from promptls.language.data import TypedFloat, members_of
from promptls.language.types.bulk import surely_fit
from promptls.language.types.fitting import Fault, misfit_of
from promptls.language.types.phrases import complaint, path_text
from promptls.language.types.shapes import Type
from promptls.syntax.problem import quote


def check_given(settings: Settings, given: Mapping[str, object]) -> None:
    """Of the names that the schema has. Raises ValueError, which names the path."""
    for name, wanted in settings.input_types.items():
        if name not in given:
            continue
        value = given[name]
        if value is None and name in settings.optional_inputs:
            continue
        if found := complaint_about(name, value, wanted):
            raise ValueError(found)


def complaint_about(name: str, value: object, wanted: Type) -> str | None:
    """Such as "`docs[2].title` must be a string, but it is an integer". None if the value fits."""
    try:
        misfit = None if surely_fit((value,), wanted) else misfit_of(as_json(value), wanted)
    except RecursionError:
        return f"{quote(name)} is nested too deeply to check"
    if misfit is None:
        return None
    path = quote(path_text([name, *misfit.path]), 120)
    if misfit.fault is Fault.FORBIDDEN and misfit.path and isinstance(misfit.path[-1], str):
        return f"{path} is not in the schema. In Picoschema, `(*): any` allows other fields"
    return f"{path} {complaint(misfit, 'it')}"


def as_json(value: object) -> object:
    """What JSON has no kind for is its `str`, as it is when printed."""
    if isinstance(value, Enum):
        return as_json(value.value)
    if isinstance(value, TypedFloat):
        return float(value)
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list | tuple):
        return list(map(as_json, value))
    if (members := members_of(value)) is not None:
        return {str(key): as_json(member) for key, member in members.items()}
    return _as_number(value) if hasattr(value, "__float__") else str(value)


def _as_number(value: object) -> object:
    """For the numbers of other libraries, such as NumPy's."""
    import numbers

    if isinstance(value, numbers.Integral):
        return int(value)
    return float(value) if isinstance(value, numbers.Real) else str(value)
