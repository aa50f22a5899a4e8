"""The fixes for an argument that says the right thing in the wrong type, such as `"3"` for 3."""

from collections.abc import Iterator
from contextlib import suppress

from promptls.language.files import BadFile
from promptls.language.json_reading import plain_json_in
from promptls.language.spelling import renamings
from promptls.language.types.fitting import Misfit, misfit_of
from promptls.language.types.phrases import json_text
from promptls.language.types.results import Types
from promptls.syntax.literals import spelled_value
from promptls.syntax.problem import Fix, Replacement
from promptls.syntax.tree import ListArgument, Literal, Node

_LARGEST_EXACT = 2**53  # above it, a float's digits are not all the author's
_LONGEST_RESPELLED = 200


def conversions(node: Node, misfit: Misfit, types: Types) -> Iterator[Fix]:
    """Each leaves a value that fits. `types` are all those that the node can have."""
    wanted = misfit.wanted
    literal = _only_literal(node)
    values = list(_readings(literal, misfit.value if literal is node else literal.value)) if literal else []
    if fitting := [value for value in values if not misfit_of(value, wanted)]:
        yield from renamings([json_text(fitting[0])], node.start, node.end)
    elif not any(misfit_of([each], wanted) for each in (misfit.value, *(() if literal else types))):
        brackets = Replacement(node.start, node.start, "["), Replacement(node.end, node.end, "]")
        yield Fix("Put it in a list", brackets)
    elif fitting := [value for value in values if not misfit_of([value], wanted)]:
        yield from renamings([json_text([fitting[0]])], node.start, node.end)


def _only_literal(node: Node) -> Literal | None:
    """The node itself, or the one item of a list."""
    inner = node.children[0] if isinstance(node, ListArgument) and len(node.children) == 1 else node
    return inner if isinstance(inner, Literal) and not inner.children else None


def _readings(literal: Literal, value: object) -> Iterator[object]:
    """The values that it may have been meant as, the likeliest first."""
    if len(literal.text) > _LONGEST_RESPELLED or "\\" in literal.text:
        return
    text = value if isinstance(value, str) else literal.text
    spelled = spelled_value(text.strip())
    yield text if isinstance(spelled, str) else spelled
    if isinstance(spelled, float) and spelled.is_integer() and abs(spelled) <= _LARGEST_EXACT:
        yield int(spelled)
    if text.lower() in ("true", "false"):
        yield text.lower() == "true"
    if text.startswith(("[", "{")):
        with suppress(BadFile):
            yield plain_json_in(text)
    yield text
