"""What each step of a written path reads. In a loop over `docs`, `title` is not the input `title`."""

from enum import Enum, auto
from typing import NamedTuple

from promptls.language.template.scope import (
    EACH_ITEM,
    ROOT,
    Reference,
    Scope,
    Source,
    contexts_in,
    item_names_in,
    reference_of,
)
from promptls.syntax.tree import Variable


class StepRole(Enum):
    KEY = auto()  # it spells a variable, or a field of what stands before it
    ITEM_NAME = auto()  # from `as |item i|`
    OPTION = auto()  # from `{{> fragment option=value}}`
    BUILT_IN = auto()  # such as `this`, `@root` or `@index`


class PathStep(NamedTuple):
    start: int
    end: int
    text: str
    role: StepRole
    reference: Reference  # what the path reads, up to here


def path_steps(written: Variable, bound: Variable, scope: Scope) -> list[PathStep]:
    """For one variable, as it was parsed and as it is bound in that scope."""
    texts = written.name.rpartition("/")[2], *written.fields
    roles = _leading_roles(written, bound, scope)
    name, fields, source = reference_of(bound)
    steps = []
    # From the end, since `./x` does not spell its `this`.
    for back, (start, end) in enumerate(written.step_spans[::-1][: len(texts)]):
        index = len(texts) - 1 - back
        shorter = Reference(name, fields[: len(fields) - back], source[: len(source) - back])
        role = roles[index] if index < len(roles) else StepRole.KEY
        steps.append(PathStep(start, end, texts[index], role, shorter if back <= len(fields) else ROOT))
    return steps[::-1]


def field_path(source: Source) -> Source:
    """As a schema has it, where `docs.0` is any item."""
    return tuple(
        EACH_ITEM if step and step.isdigit() and depth else step for depth, step in enumerate(source)
    )


def _leading_roles(written: Variable, bound: Variable, scope: Scope) -> list[StepRole]:
    climbed, head = written.name.count("../"), written.name.rpartition("/")[2]
    contexts = contexts_in(scope)
    options = dict(contexts[climbed].added) if climbed < len(contexts) else {}
    if head.startswith("@"):
        return [StepRole.BUILT_IN]
    if not climbed and head in item_names_in(scope):
        return [StepRole.ITEM_NAME]
    if head == "this" and bound.name != "this":
        is_option = bool(written.fields) and written.fields[0] in options
        return [StepRole.BUILT_IN, StepRole.OPTION if is_option else StepRole.KEY]
    return [StepRole.OPTION if head in options else StepRole.KEY]
