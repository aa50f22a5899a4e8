"""Checks a bound tag: what a block tests or loops over, and the images of `media`."""

from collections.abc import Iterator
from pathlib import Path

from promptls.analysis.paths import Use, known_fields, may_be_a_field, path_problem
from promptls.analysis.situations import as_data, is_surely_unreached, situations_at
from promptls.analysis.variables import undeclared_problem
from promptls.language.config.settings import Settings
from promptls.language.data import Data
from promptls.language.files import BadFile
from promptls.language.spelling import did_you_mean, nearest, renamings
from promptls.language.template.binding import variables_of
from promptls.language.template.images import image_at
from promptls.language.template.leaf_steps import image_folder
from promptls.language.template.schema_paths import typed_at
from promptls.language.template.scope import (
    ALL_INPUTS,
    CONSTANT,
    Scope,
    Standing,
    contexts_in,
    reference_of,
    resolve,
)
from promptls.language.template.values import MISSING, constant_value, is_nothing, looped_over, plain
from promptls.language.types.fitting import misfit_of
from promptls.language.types.phrases import json_text, listed_values, type_text
from promptls.language.types.shapes import Kind
from promptls.language.variables import Origin
from promptls.syntax import grammar
from promptls.syntax.literals import spelled_value, variable_from
from promptls.syntax.problem import Problem, escape_at, quote
from promptls.syntax.tree import Branching, Helper, Tag, Variable

_COLLECTIONS = frozenset([Kind.LIST, Kind.OBJECT])


def tag_problems(tag: Tag, scope: Scope, inside: Scope, settings: Settings) -> list[Problem]:
    """`inside` is the scope in its branch, if it starts one."""
    use = Use.PRINTED if isinstance(tag, Helper) else Use.TESTED
    read = variables_of(tag)
    # The reference ignores an image's type where it has none, and we never need it.
    needed = [each for each in read if each is not tag.options.get("contentType")]
    problems = list(filter(None, (_operand_problem(each, use, tag, scope, settings) for each in needed)))
    if problems:
        return problems
    if tag.name == "media" and isinstance(tag, Helper):
        return list(_image_problems(needed[0], scope, settings))
    if not isinstance(tag, Branching):
        return []
    problem = None
    if tag.name == "each":
        problem = _no_collection(read[0], scope, settings)
    elif len(read) == 2:
        problem = _never_equal(read[0], read[1], settings) or _never_equal(read[1], read[0], settings)
    problem = problem or _unreached(tag, scope, inside, settings)
    return [problem] if problem else []


def meaningless_path_problem(variable: Variable, scope: Scope, settings: Settings) -> Problem | None:
    """Of a printed path that stays text. Only with `input`, or in blocks that work, is it surely a slip."""
    is_ours = (scope or settings.has_input) and all(
        frame.standing in (Standing.DECLARED, Standing.FRAGMENT) for frame in scope
    )
    if not is_ours or variable.is_code or variable.backslashes % 2:
        return None
    return _too_few_blocks(variable, variable.written_path, scope)


def _too_few_blocks(written: Variable, path: str, scope: Scope) -> Problem:
    nearer = [path.replace("../", "", count) for count in range(1, path.count("../") + 1)]
    matches = (match for spelling in nearer if (match := grammar.regex("PATH").fullmatch(spelling)))
    variables = (variable_from(match, False) for match in matches)
    meant = [each.text for each in variables if resolve(scope, each.name, each.fields)]
    start = written.start + written.text.index(path)
    end = start + len(path)
    message = f"{quote(path)} means nothing here, since too few blocks are around it"
    return Problem("undefined-variable", message, start, end, renamings(meant[:1], start, end), "warning")


def _no_inputs(operand: Variable, settings: Settings) -> Problem | None:
    if settings.table is None or settings.takes_any_input:
        return None  # without cases, the file may be for an application alone
    message = (
        f"{quote(operand.text)} stands for all the inputs, and the file declares none, so it stops a run"
    )
    return Problem("undefined-variable", message, operand.start, operand.end, (), "warning")


def _operand_problem(
    operand: Variable, use: Use, tag: Tag, scope: Scope, settings: Settings
) -> Problem | None:
    if operand.name == CONSTANT + "null" and operand.text != "null":
        return _too_few_blocks(operand, operand.text, scope)
    if operand.name == ALL_INPUTS and use is Use.PRINTED and not scope and not settings.inputs:
        return _no_inputs(operand, settings)
    reference = reference_of(operand)
    is_undeclared = not (
        reference.is_local or not reference.source or operand.name in settings.dialect.variables
    )
    if not is_undeclared or may_be_a_field(scope):
        return path_problem(operand, use, scope, settings)
    outcome = "the block stays as it is written, and stops a run" if isinstance(tag, Branching) else ""
    problem = undeclared_problem(operand, settings, in_call=False, outcome=outcome or "it stays text")
    if problem is None or isinstance(tag, Branching):
        return problem
    return problem._replace(
        fixes=(*problem.fixes, escape_at("Escape the tag, to keep it as text", tag.start))
    )


def _no_collection(operand: Variable, scope: Scope, settings: Settings) -> Problem | None:
    reference = reference_of(operand)
    typed = typed_at(settings.input_type, reference.source).type
    culprit = "" if typed.kinds & _COLLECTIONS else f"its type is {type_text(typed)}"
    for situation in () if culprit else situations_at(settings, scope, [reference.name]):
        value = situation.read(reference)
        if value is not None and looped_over(value) is None:
            place = f"in {situation.place} " if situation.place else ""
            culprit = f"{place}it is {quote(as_data(value).as_typed())}"
            break
    if not culprit:
        return None
    message = f"`#each` needs a list or an object, and {quote(operand.text)} is neither: {culprit}"
    axis = settings.variables.get(operand.name)
    if axis and axis.origin is Origin.VARS and not operand.fields:
        message += ". Under `vars`, a value that is a list needs double brackets"
    others = [name for name in _lists_in(scope, settings) if name != operand.text]
    fixes = renamings(others[:3], operand.start, operand.end)
    return Problem("bad-block", message, operand.start, operand.end, fixes)


def _lists_in(scope: Scope, settings: Settings) -> list[str]:
    """The names there that are surely lists."""
    this = contexts_in(scope)[0].this
    found = []
    for name in known_fields(this, scope, settings)[:50]:
        reference = this.extended((name,))
        values = [
            situation.read(reference) for situation in situations_at(settings, scope, [reference.name])[:1]
        ]
        is_listed = typed_at(settings.input_type, reference.source).type.kinds - {Kind.NULL} == {Kind.LIST}
        if is_listed or any(isinstance(value, Data) and isinstance(plain(value), list) for value in values):
            found.append(name)
    return found


def _never_equal(operand: Variable, literal: Variable, settings: Settings) -> Problem | None:
    if not literal.name.startswith(CONSTANT) or literal.fields:
        return None
    wanted = typed_at(settings.input_type, reference_of(operand).source).type
    value = plain(constant_value(literal.name))
    if not misfit_of(value, wanted):
        return None
    by_text = {
        allowed if isinstance(allowed, str) else json_text(allowed): allowed
        for allowed in listed_values(wanted)
        if allowed is not None
    }
    typed = value if isinstance(value, str) else json_text(value)
    close = nearest(typed, by_text)
    spellings = [json_text(by_text[text]) for text in close or list(by_text)[:3]]
    if not by_text:  # with quotes where it has none, or without where it has
        others = [other for other in (spelled_value(typed), typed) if not misfit_of(other, wanted)]
        spellings = list(map(json_text, others[:1]))
    message = f"{quote(operand.text)} is never {quote(literal.text)}: its type is {type_text(wanted)}"
    message += did_you_mean(spellings[:1]) if close else ""
    return Problem(
        "never-equal", message, literal.start, literal.end, renamings(spellings, literal.start, literal.end)
    )


def _unreached(tag: Branching, scope: Scope, inside: Scope, settings: Settings) -> Problem | None:
    if not settings.table or settings.takes_any_input or not is_surely_unreached(settings, inside):
        return None
    if is_surely_unreached(settings, scope):
        return None  # the block around it has the hint
    message = "No case reaches this branch, so no run tests it. Add a case that does"
    return Problem("unreached-branch", message, tag.start, tag.end)


def _image_problems(url: Variable, scope: Scope, settings: Settings) -> Iterator[Problem]:
    reference = reference_of(url)
    is_optional = typed_at(settings.input_type, reference.source).is_optional
    seen: set[tuple[str, Path | None]] = set()
    situations = situations_at(settings, () if url.name.startswith(CONSTANT) else scope, [url.name])
    for situation in situations:
        value = situation.read(reference)
        if value is None or value is MISSING:
            continue
        text = as_data(value).as_typed()
        folder = image_folder(reference.source, settings, situation.row[1] if situation.row else None)
        if (text, folder) in seen:
            continue
        seen.add((text, folder))
        try:
            if not (is_optional and (is_nothing(value) or not text)):
                image_at(text, settings.reader, folder)
        except BadFile as reason:
            place = f"In {situation.place}: " if situation.place else ""
            yield Problem("bad-file", f"{place}{reason}", url.start, url.end)
            return
