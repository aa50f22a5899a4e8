"""Inlay hints: `= 7` after a call that runs, and a parameter's name before each argument."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from promptls.analysis.calls import CallChecker
from promptls.analysis.file import Analysis
from promptls.ide.bound import bind
from promptls.ide.cursor import trees
from promptls.ide.markup import Page, shortened
from promptls.language.config.settings import Settings
from promptls.language.expansion.effort import Budget
from promptls.language.expansion.evaluation import CallFailed, combinations, within
from promptls.language.types.values import show
from promptls.syntax.sigils import Sigil
from promptls.syntax.text import Position, Range
from promptls.syntax.tree import Call, Named, Node, Variable
from promptls.syntax.walking import walk

_MOST_VALUES, _LONGEST_LABEL = 4, 40


class Hint(NamedTuple):
    position: Position
    label: str
    kind: Literal["value", "parameter", "effect"]
    tooltip: Page | None = None


def inlay_hints(analysis: Analysis, span: Range) -> Iterator[Hint]:
    settings, budget = analysis.settings, Budget()
    for tree in trees(analysis, span.start.line, span.end.line):
        valued_until = outermost_end = 0
        if not any(isinstance(node, Call) for node in walk([tree.root])):
            continue
        bound = bind(analysis, tree)
        for call in (node for node in walk([bound.cursor.root]) if isinstance(node, Call)):
            is_outermost, outermost_end = call.start >= outermost_end, max(call.end, outermost_end)
            end = tree.placement.position(call.end)
            if not span.touches(Range(tree.placement.position(call.start), end)):
                continue
            function = settings.functions.get(call.name)
            by_place = [each for each in call.children if not isinstance(each, Named)]
            pairs = list(zip(function.parameters if function else (), by_place, strict=False))
            if not all(_is_named(argument, parameter.name) for parameter, argument in pairs):
                for parameter, argument in pairs:
                    yield Hint(
                        tree.placement.position(argument.start),
                        f"{shortened(parameter.name, _LONGEST_LABEL)}:",
                        "parameter",
                    )
            # A call that has a value gets one hint for all that it holds. In `@@` and `&&`, only `$$` runs.
            if call.start >= valued_until and (
                call.sigil is Sigil.EAGER or (call.sigil is Sigil.EXECUTE and is_outermost)
            ):
                valued_until = call.end
                if label := _values(call, bound.settings_for(call, settings), budget):
                    yield Hint(end, label, "value")


def _is_named(argument: Node, name: str) -> bool:
    return isinstance(argument, Variable) and (argument.name, *argument.fields)[-1] == name


def _values(call: Call, settings: Settings, budget: Budget) -> str | None:
    if not CallChecker(settings).has_no_errors(call):
        return None
    evaluators = list(combinations(call, settings, _MOST_VALUES + 1))
    values, has_failed = [], False
    for evaluator in within(budget, evaluators[:_MOST_VALUES]):
        try:
            values += [show(evaluator.value(call))] if evaluator.runs(call) else []
        except CallFailed:
            has_failed = True
    if has_failed:
        return None  # a diagnostic says why
    texts = list(dict.fromkeys(values))
    if len(evaluators) > _MOST_VALUES:
        texts.append("…")
    return shortened("= " + " | ".join(texts), _LONGEST_LABEL) if values else None
