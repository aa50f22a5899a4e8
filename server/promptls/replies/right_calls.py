"""The calls that `answer` asks for, and how a reply's calls compare with them."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from promptls.language.expansion.criteria import Criteria
from promptls.language.expansion.evaluation import Evaluator
from promptls.language.spelling import did_you_mean, nearest
from promptls.language.types.fitting import misfit_of, narrowed
from promptls.language.types.phrases import json_text, path_text, wanted_text
from promptls.language.types.shapes import Kind, Step, Type
from promptls.replies.call_code import type_of
from promptls.replies.calls import CallReader, FoundCall
from promptls.replies.equality import Equality, matching, unmatched
from promptls.syntax.problem import quote
from promptls.syntax.tree import Call

_ABSENT = object()


def right_calls(criteria: Criteria, evaluator: Evaluator, reader: CallReader) -> list[FoundCall]:
    """A column may hold them as text or as JSON. Raises ValueError or CallFailed."""
    calls, text = [], ""
    for piece in criteria.answer_pieces(evaluator):
        if isinstance(piece, Call) and piece.name in reader.functions:
            calls.append(FoundCall(piece.name, evaluator.arguments(piece, type_of)))
        else:
            text += piece if isinstance(piece, str) else evaluator.in_reply(piece)
    for call in reader.in_answer(text):
        if call.name and call.name not in reader.functions:
            meant = nearest(call.name, reader.functions)[:1]
            raise ValueError(f"{quote(call.name)} is not declared{did_you_mean(meant)}")
        if reason := reader.invalidity(call):
            raise ValueError(reason)
        calls.append(call)
    if not calls and text.strip() not in ("", "[]"):
        raise ValueError('it calls no declared function. Write `""` if no call is right')
    return calls


def fault_of(
    found: Sequence[FoundCall], right: Sequence[FoundCall] | None, reader: CallReader, equality: Equality
) -> str:
    """Empty if they are right. Without `right`, any valid calls are."""
    if nameless := [each for each in found if each.flaw and not each.name]:
        return f"invalid call: {nameless[0].flaw}"
    if unknown := [each.name for each in found if each.name not in reader.functions]:
        return f"wrong tool: {quote(unknown[0])} is not declared"
    if right is not None and Counter(each.name for each in found) != Counter(each.name for each in right):
        return f"wrong tool: called {_listing(found)}, and wanted {_listing(right)}"
    if reason := next(filter(None, map(reader.invalidity, found)), None):
        return f"invalid call: {reason}"

    def differences(made: FoundCall, wanted: FoundCall) -> list[str]:
        function = reader.functions[made.name]
        return _differences(
            dict(made.arguments), dict(wanted.arguments), function.arguments_type, (), equality
        )

    table = [
        {index: differences(made, wanted) for index, made in enumerate(found) if made.name == wanted.name}
        for wanted in right or ()
    ]
    partner_of = matching([[index for index, each in row.items() if not each] for row in table])
    for number, row in enumerate(table):
        if right and number not in partner_of.values():
            closest = min((each for index, each in row.items() if index not in partner_of), key=len)
            return f"wrong argument: in `{right[number].name}`, {closest[0]}"
    return ""


def _listing(calls: Sequence[FoundCall]) -> str:
    counts = Counter(each.name for each in calls)
    return (
        ", ".join(f"`{name}`" + (f" {count} times" if count > 1 else "") for name, count in counts.items())
        or "none"
    )


def _differences(
    made: Any, wanted: Any, declared: Type, path: tuple[Step, ...], equality: Equality
) -> list[str]:
    made, wanted = (
        declared.defaults[0] if value is _ABSENT and declared.defaults else value for value in (made, wanted)
    )
    if isinstance(made, dict) and isinstance(wanted, dict):
        declared = narrowed(declared, {**wanted, **made})  # each object of a union has its own defaults
        pairs: list[tuple[Step, Any, Any]] = [
            (key, made.get(key, _ABSENT), wanted.get(key, _ABSENT))
            for key in {**wanted, **made}
            if not (made.get(key) is None and wanted.get(key) is None and _is_null_absent(key, declared))
        ]
    elif isinstance(made, list) and isinstance(wanted, list) and len(made) == len(wanted):
        if not equality.is_ordered:

            def fits(item: Any, wanted_item: Any) -> bool:
                return not _differences(item, wanted_item, declared.inner(0), path, equality)

            missing = unmatched(made, wanted, fits)
            return [f"{quote(path_text(path), 80)} lacks the item {_shown(each)}" for each in missing]
        pairs = list(zip(range(len(made)), made, wanted, strict=True))
    else:
        is_same = (
            made is not _ABSENT and not misfit_of(made, wanted)
            if isinstance(wanted, Type)
            else equality.is_equal(made, wanted)
        )
        return (
            []
            if is_same
            else [f"{quote(path_text(path), 80)} is {_shown(made)}, and should be {_shown(wanted)}"]
        )
    return [
        difference
        for step, one, other in pairs
        for difference in _differences(one, other, declared.inner(step), (*path, step), equality)
    ]


def _is_null_absent(key: str, declared: Type) -> bool:
    """Models write `null` for an optional argument that they have no value for, if its type allows that."""
    return any(
        key in shape.properties and key not in shape.required and Kind.NULL in shape.properties[key].kinds
        for shape in declared.shapes
    )


def _shown(value: object) -> str:
    if value is _ABSENT:
        return "absent"
    return wanted_text(value) if isinstance(value, Type) else quote(json_text(value), 80)
