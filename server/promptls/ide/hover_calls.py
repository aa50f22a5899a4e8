"""Hover inside a call, whether it is sound, has errors or does not parse."""

from collections.abc import Sequence
from itertools import pairwise

from promptls.analysis.calls import CallChecker
from promptls.ide.cursor import open_calls
from promptls.ide.hover_sections import MOST_LISTED, add_categories, add_list
from promptls.ide.markup import Page, Verbatim
from promptls.language.config.settings import Settings
from promptls.language.expansion.categories import BY_SIGIL, Token, argument_token, position_name
from promptls.language.expansion.evaluation import CallFailed, Evaluator, combinations
from promptls.language.types.fitting import discriminator, objects_with
from promptls.language.types.phrases import path_text, type_text
from promptls.language.types.results import PLACEHOLDER_TYPES, category_of, types_of
from promptls.language.types.shapes import Kind, Step, Type, of_shapes
from promptls.language.types.values import show
from promptls.syntax import tree
from promptls.syntax.builder import split_call_opener
from promptls.syntax.literals import literal_members
from promptls.syntax.sigils import Sigil
from promptls.syntax.tree import (
    BrokenCall,
    Call,
    ListArgument,
    Literal,
    Named,
    Node,
    ObjectArgument,
    Variable,
)

_RESULT_CATEGORIES = {"number": "float", "numbers": "list", None: "word"}


def describe_in_call(page: Page, path: list[Node], settings: Settings) -> tuple[int, int] | None:
    calls = [each for each in path if isinstance(each, Call)]
    below = path[path.index(calls[-1]) + 1 :]
    _add_parameter(page, calls[-1], below, settings)
    if isinstance(path[-1], Named):
        return path[-1].name_span if page else None
    # A list or an object is one token, whichever of its items is pointed at.
    node = next(
        (each for each in below if isinstance(each, ListArgument | ObjectArgument | Literal)), path[-1]
    )
    parent = calls[-1] if below else calls[-2] if len(calls) > 1 else None
    position = "none"
    if parent:
        position = position_name(parent.children.index(path[path.index(parent) + 1]), len(parent.children))
    is_sound = CallChecker(settings).has_no_errors(calls[0])
    evaluators = list(combinations(node, settings, MOST_LISTED + 1)) if is_sound else []
    count = len(evaluators)
    can_run = all(each.sigil.can_run for each in calls)
    tokens, values = [], []
    for evaluator in evaluators[:MOST_LISTED]:
        try:
            tokens.append(argument_token(evaluator, node, position, parent, runs=False))
            if isinstance(node, Call):
                values.append(_outcome(evaluator, node, can_run, count > 1))
        except CallFailed as failure:
            values.append((f"fails: {failure.reason}",))
    if isinstance(node, Call) and (function := settings.functions.get(node.name)):
        page.signature(node.name, function)
        if count == 1 and values:
            page.paragraph(*values[0])
        elif values:
            add_list(page, values, count)
        page.describe(node.name, function).rule()
    add_categories(page, tokens or _guess(node, position, parent.sigil if parent else None, settings))
    return node.start, node.end


def describe_broken_call(
    page: Page, call: BrokenCall, offset: int, settings: Settings
) -> tuple[int, int] | None:
    index = next((i for i, each in enumerate(call.tokens) if each.start <= offset < each.end), None)
    if index is None:
        return None
    token, position, sigil = call.tokens[index], "none", None
    if parent := next(open_calls(call.tokens[:index]), None):
        sigil, name = split_call_opener(parent.opener)
        function = settings.functions.get(name)
        position = position_name(parent.argument_index, len(function.parameters) if function else 0)
    if isinstance(token, tree.Lexeme) and token.type == "CALL_OPEN":
        own_sigil, name = split_call_opener(token)
        if function := settings.functions.get(name):
            page.signature(name, function).describe(name, function).rule()
        add_categories(page, _function_guess(own_sigil, name, position, settings))
    elif not isinstance(token, tree.Lexeme) or token.type in ("LIST_OPEN", "OBJECT_OPEN"):
        add_categories(page, _guess(token, position, sigil, settings))
    return (token.start, token.end) if page else None


def _add_parameter(page: Page, call: Call, below: list[Node], settings: Settings) -> None:
    """What a tool's schema says of the innermost value that is pointed at, or a signature of a name."""
    function = settings.functions.get(call.name)
    parameter = function.bind(call.children)[call.children.index(below[0])] if function and below else None
    if function is None or parameter is None or not (function.is_tool or isinstance(below[-1], Named)):
        return
    steps: list[Step] = [parameter.name]
    types = [parameter.type]
    if function.is_tool:
        names = [each and each.name for each in function.bind(call.children)]
        types = [_type_inside(function.arguments_type, call, names, parameter.name)]
    for outer, inner in pairwise(below):
        if isinstance(outer, ListArgument | ObjectArgument):
            keys = tree.steps_into(outer)
            steps.append(keys[outer.children.index(inner)])
            types.append(_type_inside(types[-1], outer, keys, steps[-1]))
    # A schema describes a list more often than its items.
    while isinstance(steps[-1], int) and not types[-1].description:
        del steps[-1], types[-1]
    shown = types[-1]
    need = "" if len(steps) > 1 else ", required" if parameter.is_required else ", optional"
    page.paragraph(Verbatim(f"{path_text(steps)}: {type_text(shown)}"), need).about(shown).rule()


def _type_inside(wanted: Type, holder: Node, keys: Sequence[Step | None], step: Step) -> Type:
    """In a union of objects, the other members tell which is meant."""
    if isinstance(step, int):
        return wanted.inner(step)
    others = {key: each for key, each in literal_members(keys, holder.children).items() if key != step}
    meant = objects_with(others, wanted.of_kind(Kind.OBJECT))
    is_declared = any(step in each.properties for each in meant)
    is_discriminator = step == discriminator(tuple(wanted.of_kind(Kind.OBJECT)))
    return (of_shapes(*meant) if is_declared and not is_discriminator else wanted).inner(step)


def _outcome(evaluator: Evaluator, call: Call, can_run: bool, shows_arguments: bool) -> tuple[str, ...]:
    code = Verbatim(evaluator.code_of(call))
    if call.sigil is not Sigil.EAGER and not (can_run and evaluator.runs(call)):
        return "In the reply: ", code
    value = Verbatim(show(evaluator.value(call)))
    return (code, " = ", value) if shows_arguments else ("Value: ", value)


def _function_guess(sigil: Sigil, name: str, position: str, settings: Settings) -> list[Token]:
    function = settings.functions.get(name)
    category = _RESULT_CATEGORIES.get(function.returns, str(function.returns)) if function else "default"
    if sigil is Sigil.EAGER and function:
        return [Token("", category, "return_value", position)]
    return [Token("", "function", category, BY_SIGIL.get(sigil, "none") if position == "none" else position)]


def _guess(node: Node | tree.Lexeme, position: str, sigil: Sigil | None, settings: Settings) -> list[Token]:
    """The categories of a token in a call with errors, from what is known without running it."""
    sub_category = "placeholder" if sigil is Sigil.REPRESENT else "default"
    if isinstance(node, Call):
        return _function_guess(node.sigil, node.name, position, settings)
    if isinstance(node, tree.Placeholder):
        return [Token("", category_of(frozenset([PLACEHOLDER_TYPES[node.text]])), "placeholder", position)]
    if isinstance(node, Literal):
        category = node.type.lower() if node.value is None else category_of(types_of(node.value))
        return [Token("", category, sub_category, position)]
    if isinstance(node, Variable):
        types = (axis := settings.variables.get(node.name)) and axis.values.types(node.fields)
        return [Token("", category_of(types) if types else "word", sub_category, position)]
    return [Token("", "list", sub_category, position)]
