"""Reads the arguments of one call that a model wrote as code, in our syntax or in Python's."""

import re
from typing import Any, NamedTuple

from promptls.language.types.fitting import misfit_of
from promptls.language.types.results import FLOAT, PLACEHOLDER_TYPES, SOME_NUMBER
from promptls.language.types.shapes import Kind, Type
from promptls.language.types.signature import Function
from promptls.syntax import tree
from promptls.syntax.call_parser import ParsedCall, parse_call
from promptls.syntax.dialect import NO_DELIMITERS, any_opener
from promptls.syntax.literals import value_for_tool
from promptls.syntax.problem import quote
from promptls.syntax.sigils import Sigil

_LONGEST_CALL = 100_000
_OPENER = f"{Sigil.EXECUTE}f("  # stands for any name, which may be none that the parser takes
# A string may lack its closing quote, or a line of quotes would be read again and again.
_PIECE = re.compile(
    r""""(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?"""
    r"|(?P<opens>[(\[{])|(?P<closes>[)\]}])|(?P<trailing>,(?=\s*+[)\]}]))"
)


class CodeCall(NamedTuple):
    parsed: ParsedCall
    end: int  # in the reply


def read_code(text: str, start: int) -> CodeCall:
    """`start` is just after the call's `(`. It may span lines."""
    source = _OPENER + re.sub("[\r\n]", " ", text[start : start + _LONGEST_CALL])
    parsed = _parsed(source)
    length = parsed.call.end
    if source[:length].rstrip().endswith(",") and source.startswith((")", "]", "}"), length):
        source = _without_trailing_commas(source)
        parsed, length = _parsed(source), len(source)
    return CodeCall(parsed, start + length - len(_OPENER))


def arguments_of(code: CodeCall, function: Function | None, is_answer: bool = False) -> dict[str, Any]:
    """Raises ValueError. Only in an author's answer may a placeholder stand for any value of its type."""
    call, problem, _ = code.parsed
    if isinstance(call, tree.BrokenCall):
        raise ValueError(problem.message[0].lower() + problem.message[1:] if problem else "")
    if len(call.children) == 1 and isinstance(call.children[0], tree.ObjectArgument):
        members: dict[str, Any] = _value(call.children[0], call.source, is_answer)
        if _are_the_arguments(members, function):
            return members
    arguments = {}
    for index, argument in enumerate(call.children):
        parameter = function.parameter_at(index) if function else None
        name = argument.name if isinstance(argument, tree.Named) else parameter and parameter.name
        if name is None:
            raise ValueError(f"argument {index + 1} has no parameter")
        if name in arguments:
            raise ValueError(f"{quote(name)} is given twice")
        arguments[name] = _value(tree.without_name(argument), call.source, is_answer)
    return arguments


def type_of(placeholder: tree.Placeholder) -> Type:
    """What it matches. `@float` takes a whole number too."""
    found = PLACEHOLDER_TYPES[placeholder.text]
    return SOME_NUMBER if found is FLOAT else found


def _parsed(source: str) -> ParsedCall:
    opener = any_opener().match(source)
    assert opener is not None
    return parse_call(opener, NO_DELIMITERS, lambda _: None)


def _without_trailing_commas(source: str) -> str:
    """Up to the call's closer. A space takes each comma's place, so that offsets stay."""
    pieces, done, depth, end = [], 0, 0, len(source)
    for piece in _PIECE.finditer(source):
        depth += bool(piece["opens"]) - bool(piece["closes"])
        if piece["trailing"]:
            pieces.append(source[done : piece.start()])
            done = piece.end()
        if not depth:
            end = piece.end()
            break
    return " ".join([*pieces, source[done:end]])


def _are_the_arguments(members: dict[str, Any], function: Function | None) -> bool:
    """Whether a call's one object holds all its arguments, as in JavaScript, and is not the first of them."""
    first = function.parameter_at(0) if function else None
    if function is None or first is None or Kind.OBJECT not in first.type.kinds:
        return True
    wanted = function.arguments_type
    return (
        bool(misfit_of({first.name: members}, wanted)) and members.keys() <= function.parameter_named.keys()
    )


def _value(node: tree.Node, source: str, is_answer: bool) -> Any:
    if is_answer and isinstance(node, tree.Placeholder):
        return type_of(node)
    if isinstance(node, tree.Literal) and node.value is not None:
        return None if node.text == "None" else value_for_tool(node)  # models write Python too
    if not isinstance(node, tree.ListArgument | tree.ObjectArgument):
        raise ValueError(f"{quote(source[node.start : node.end])} is no value")
    values = [_value(tree.without_name(each), source, is_answer) for each in node.children]
    return (
        values
        if isinstance(node, tree.ListArgument)
        else dict(zip(tree.steps_into(node), values, strict=True))
    )
