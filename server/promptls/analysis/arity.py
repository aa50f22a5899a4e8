"""Checks that a call gives each required parameter one argument, and no other."""

from collections.abc import Iterator, Sequence

from promptls.language.spelling import did_you_mean, nearest, renamings
from promptls.language.types.phrases import json_text
from promptls.language.types.results import PLACEHOLDER_TYPES
from promptls.language.types.samples import sample_of
from promptls.language.types.shapes import Kind
from promptls.language.types.signature import Function, Parameter, name_as_written
from promptls.syntax.problem import Fix, Problem, quote, replace_with
from promptls.syntax.sigils import Sigil
from promptls.syntax.tree import Call, ListArgument, Named

_MOST_NAMED = 8
# A call that runs cannot hold a placeholder, so there a plain value stands in.
_STAND_INS = {
    "integer": ("1", "@int"),
    "float": ("1", "@float"),
    "number": ("1", "@float"),
    "bool": ("true", "@bool"),
    "word": ('"text"', "@word"),
    "list": ("[1]", "@list"),
    "numbers": ("[1]", "@list"),
}


def arity_problems(call: Call, function: Function, bound: Sequence[Parameter | None]) -> Iterator[Problem]:
    positional = [each for each in call.children if not isinstance(each, Named)]
    if len(positional) > len(function.parameters):
        yield _too_many(call, function, len(positional))
        return
    absent = dict(function.parameter_named)
    unknown: list[tuple[int, Named]] = []
    for index, (argument, parameter) in enumerate(zip(call.children, bound, strict=True)):
        is_new = parameter is not None and absent.pop(parameter.name, None) is not None
        if isinstance(argument, Named) and parameter is None:
            unknown.append((index, argument))
        elif isinstance(argument, Named) and not is_new:
            message = f"{quote(argument.name)} is given twice"
            yield Problem("argument-name", message, *argument.name_span, (_removal(call, index),))
    for index, argument in unknown:
        names = nearest(argument.name, absent)
        yield _unknown_name(call, function, index, argument, names)
        absent.pop(names[0] if names else "", None)  # one slip is one mistake
    if missing := [each for each in absent.values() if each.is_required]:
        yield _too_few(call, function, missing)


def _listing(parameters: Sequence[Parameter]) -> str:
    names = [quote(each.name) for each in parameters[:_MOST_NAMED]]
    return ", ".join([*names, "…"] if len(parameters) > _MOST_NAMED else names)


def _removal(call: Call, index: int) -> Fix:
    arguments = call.children
    start, end = arguments[index].start, arguments[index].end
    if index:
        start = arguments[index - 1].end
    elif len(arguments) > 1:
        end = arguments[1].start
    return replace_with("Remove the argument", start, end, "")


def _unknown_name(call: Call, function: Function, index: int, argument: Named, names: list[str]) -> Problem:
    message = f"`{call.name}` has no parameter {quote(argument.name)}{did_you_mean(names)}"
    if not names and function.parameters:
        message += f". It takes {_listing(function.parameters)}"
    fixes = renamings(list(map(name_as_written, names)), *argument.name_span)
    return Problem("argument-name", message, *argument.name_span, (*fixes, _removal(call, index)))


def _takes(call: Call, function: Function, given: int) -> str:
    wanted = len(function.parameters)
    at_most = "" if all(each.is_required for each in function.parameters) else "at most "
    message = f"`{call.name}` takes {at_most}{wanted} argument{'' if wanted == 1 else 's'}, not {given}"
    return message if function.is_tool else f"{message}: {call.name}{function.signature}"


def _stand_in(call: Call, function: Function, parameter: Parameter) -> str:
    if not function.is_tool:
        return _STAND_INS[parameter.type.name][0 if call.sigil.can_run and function.code else 1]
    kinds = parameter.type.kinds - ({Kind.INTEGER} if Kind.FLOAT in parameter.type.kinds else set())
    fitting = [text for text, each in PLACEHOLDER_TYPES.items() if each.kinds <= kinds]
    is_template = call.sigil is Sigil.PLACEHOLDER
    return fitting[0] if is_template and fitting else json_text(sample_of(parameter.type))


def _too_few(call: Call, function: Function, missing: Sequence[Parameter]) -> Problem:
    given = call.children
    by_name = function.is_tool or any(isinstance(each, Named) for each in given)
    texts = [
        (f"{name_as_written(parameter.name)}=" if by_name else "") + _stand_in(call, function, parameter)
        for parameter in missing
    ]
    offset = given[-1].end if given else call.end - 1
    title = (
        "Add " if function.is_tool else f"Add {'a placeholder' if len(missing) == 1 else 'placeholders'} for "
    )
    fix = replace_with(
        title + _listing(missing), offset, offset, ", ".join([*([""] if given else []), *texts])
    )
    message = f"`{call.name}` needs {_listing(missing)}" if by_name else _takes(call, function, len(given))
    return Problem("argument-count", message, call.name_span[1], call.end, (fix,))


def _too_many(call: Call, function: Function, count: int) -> Problem:
    wanted, given = len(function.parameters), call.children
    start = given[wanted - 1].end if wanted else given[0].start
    fixes = [replace_with("Remove the extra arguments", start, given[-1].end, "")]
    if wanted == 1 and count == len(given) and function.parameters[0].type.kinds == {Kind.LIST}:
        items = ",".join(call.source[each.start : each.end] for each in given)
        wrap = replace_with("Put the arguments in a list", given[0].start, given[-1].end, f"[{items}]")
        fixes = [*fixes, wrap] if isinstance(given[0], ListArgument) else [wrap]
    message = _takes(call, function, len(given))
    return Problem("argument-count", message, given[wanted].start, given[-1].end, tuple(fixes))
