"""Checks what a bound path reads, by the schema of the inputs or else by the values that reach it."""

from collections.abc import Sequence
from enum import Enum, auto

from promptls.analysis.situations import Situation, as_data, situations_at
from promptls.analysis.variables import undeclared_problem, variable_problem
from promptls.language.config.settings import Settings
from promptls.language.expansion.matrix import MAX_CHECKED_ROWS
from promptls.language.spelling import did_you_mean, nearest, renamings
from promptls.language.template.schema_paths import Typed, fields_of, typed_at
from promptls.language.template.scope import (
    ALL_INPUTS,
    CONSTANT,
    Reference,
    Scope,
    Standing,
    contexts_in,
    reference_of,
)
from promptls.language.template.values import MISSING
from promptls.language.types.phrases import type_text
from promptls.language.variables import cell_as_json, history_in
from promptls.syntax.problem import Fix, Problem, Severity, quote, replace_with
from promptls.syntax.tree import History, Variable


class Use(Enum):
    PRINTED = auto()  # it must have a value
    ARGUMENT = auto()  # of a call, so it must have one even if it is optional
    TESTED = auto()  # or looped over, or handed on: it may have none


def path_problem(variable: Variable, use: Use, scope: Scope, settings: Settings) -> Problem | None:
    """The variable is bound, and stands in that scope."""
    reference = reference_of(variable)
    name = reference.name
    if name.startswith(CONSTANT) or name == ALL_INPUTS or settings.is_spliced_history(variable):
        return None
    if not reference.is_local and name not in settings.variables and name not in settings.inputs:
        return None if may_be_a_field(scope) else undeclared_problem(variable, settings, use is Use.ARGUMENT)
    typed = typed_at(settings.input_type, reference.source)
    if typed.unknown_step is not None:
        return _not_in_schema(variable, typed, scope, settings)
    may_lack = use is Use.TESTED or (typed.is_optional and use is Use.PRINTED)
    if not (may_lack or any(frame.clause or frame.earlier for frame in scope)):
        return variable_problem(variable, settings, use is Use.ARGUMENT)
    if settings.is_another_tools_history(variable):
        return variable_problem(variable, settings, in_call=False)
    situations = situations_at(settings, scope, [name])
    lacking = [situation for situation in situations if situation.read(reference) is MISSING]
    if lacking and not may_lack:
        return _not_in_values(variable, lacking[0], "error", scope, settings)
    if lacking and len(lacking) == len(situations) and variable.fields and not typed.is_optional:
        return (
            _not_in_values(variable, lacking[0], "warning", scope, settings)
            if _is_in_no_row(reference, settings)
            else None
        )
    return _no_history(variable, situations) if isinstance(variable, History) else None


def known_fields(holder: Reference, scope: Scope, settings: Settings) -> list[str]:
    """Those of the schema, or else of the values that reach this scope. `@root` has the declared names."""
    if holder.name == ALL_INPUTS:
        return sorted(settings.dialect.variables)
    typed = typed_at(settings.input_type, holder.source)
    if typed.unknown_step is None and (named := fields_of(typed.type)):
        return named
    values = (situation.read(holder) for situation in situations_at(settings, scope, [holder.name]))
    objects = (cell_as_json(as_data(value)) for value in values if value not in (None, MISSING))
    return list(dict.fromkeys(key.text for data in objects for key, _ in data.entries or ()))


def may_be_a_field(scope: Scope) -> bool:
    """In a loop over an undeclared name, which is reported itself, or in another tool's block."""
    return any(
        (frame.standing is Standing.UNDECLARED and frame.opener in ("each", "with"))
        or (frame.standing is Standing.TEXT and not frame.is_code)
        for frame in scope
    )


def _is_in_no_row(reference: Reference, settings: Settings) -> bool:
    """Only the first rows are followed, so of a longer table nothing is sure."""
    axis = settings.variables.get(str(reference.source[0]))
    return axis is not None and len(axis.values) <= MAX_CHECKED_ROWS


def _not_in_schema(variable: Variable, typed: Typed, scope: Scope, settings: Settings) -> Problem | None:
    source, depth = reference_of(variable).source, typed.unknown_step or 0
    holder = ".".join(step for step in source[:depth] if step)
    whose = f"The items of `{holder}` have" if source[depth - 1] is None else f"`{holder}` has"
    known = fields_of(typed.type)
    reason = f"{whose} no field {quote(str(source[depth]))}"
    reason += "" if known else f": the type is {type_text(typed.type)}"
    return _unknown_field(variable, len(source) - depth, reason, known, "error", scope, settings)


def _not_in_values(
    variable: Variable, situation: Situation, severity: Severity, scope: Scope, settings: Settings
) -> Problem | None:
    reference = reference_of(variable)
    name, fields = reference.name, reference.fields
    depth = next(
        depth
        for depth in range(len(fields) + 1)
        if situation.read(Reference(name, fields[:depth], ())) is MISSING
    )
    place = situation.place or f"`{reference.source[0]}`"
    whose = f"{place[0].upper()}{place[1:]} has no" if severity == "error" else "No value has a"
    reason = f"{whose} field {quote((name, *fields)[depth])}"
    holder = Reference(name, fields[: depth - 1], reference.source[: depth - 1 - len(fields)])
    known = known_fields(holder, scope, settings) if depth else []
    return _unknown_field(variable, len(fields) + 1 - depth, reason, known, severity, scope, settings)


def _unknown_field(
    variable: Variable,
    from_end: int,
    reason: str,
    known: Sequence[str],
    severity: Severity,
    scope: Scope,
    settings: Settings,
) -> Problem | None:
    """`from_end` counts to the step that fails. None if a block above wrote that step."""
    spans = variable.step_spans
    if from_end > len(spans):
        return None
    start, end = spans[-from_end]
    step = variable.text[start - variable.start : end - variable.start]
    if step in known:
        reason += ". Test for it with `#if`, or make it optional in `input.schema`"
        return Problem("undefined-variable", reason, start, end, _guards(variable), severity)
    if from_end == len(spans) and (climb := _climb_to(step, variable, scope, settings)):
        fix = replace_with(f"Change to `{climb}{step}`", start, start, climb)
        message = f"{reason}. A name from outside the block needs `../`: write `{climb}{step}`"
        return Problem("undefined-variable", message, start, end, (fix,), severity)
    names = nearest(step, known)
    fixes = renamings(names or list(known[:3]), start, end)
    if not known:
        # The value has no fields, so it is most likely wanted itself.
        is_first = from_end == len(spans)
        dot = variable.start + variable.text.rfind(".", 0, start - variable.start)
        cut = start if is_first else dot, spans[-1][1] + variable.written_path.endswith("]")
        title = "Change to `this`" if is_first else f"Remove {quote('.' + step)}"
        fixes = (replace_with(title, *cut, "this" if is_first else ""),)
    return Problem("undefined-variable", reason + did_you_mean(names), start, end, fixes, severity)


def _guards(variable: Variable) -> tuple[Fix, ...]:
    """For a printed value that only some rows have."""
    if not variable.text.startswith("{"):
        return ()
    guarded = f"{{{{#if {variable.written_path}}}}}{variable.text}{{{{/if}}}}"
    return (replace_with("Print it only where it has a value", variable.start, variable.end, guarded),)


def _climb_to(name: str, variable: Variable, scope: Scope, settings: Settings) -> str:
    """The further `../`s that lead to a scope with this name."""
    for count, context in enumerate(contexts_in(scope)[variable.text.count("../") :]):
        if count and (name in dict(context.added) or name in known_fields(context.this, scope, settings)):
            return "../" * count
    return ""


def _no_history(variable: History, situations: Sequence[Situation]) -> Problem | None:
    for situation in situations:
        value = situation.read(reference_of(variable))
        try:
            if value not in (None, MISSING):
                history_in(as_data(value))
        except ValueError as reason:
            place = f"in {situation.place}, " if situation.place else ""
            message = f"`{variable.written_path}` must be a list of messages, but {place}{reason}"
            return Problem("bad-message", message, variable.start, variable.end)
    return None
