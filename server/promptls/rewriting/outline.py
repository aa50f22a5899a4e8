"""What a wording does, whatever its case and however it is spelled. `pin` must keep that."""

import json
import posixpath
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import assert_never

from promptls.language.data import from_json
from promptls.language.expansion.evaluation import CallFailed, Evaluator
from promptls.language.expansion.prompt import ResolvedWording
from promptls.language.template.binding import variables_of
from promptls.language.template.layout import CallInList, Item, Partial, Section, laid_out
from promptls.language.template.scope import CONSTANT, is_local, slot_of
from promptls.rewriting.inlining import is_url
from promptls.rewriting.pieces import call_source, variables_reached
from promptls.syntax.sigils import Sigil
from promptls.syntax.text import trim
from promptls.syntax.tree import Call, Helper, RoleMarker, Variable


def outline_of(wording: ResolvedWording) -> list[object]:
    """Equal for two wordings that fill alike. Text is strings, and all else is tuples."""
    items = laid_out(wording.prompt.nodes, wording.picks, has_value=lambda _: True)
    outline = _Outliner(wording).outline(items)
    # A variant is trimmed. The mark stands for whatever is beside the text.
    if outline and isinstance(outline[0], str):
        outline[0] = trim(outline[0] + "x")[:-1]
    if outline and isinstance(outline[-1], str):
        outline[-1] = trim("x" + outline[-1])[1:]
    return [part for part in outline if part != ""]


class _Outliner:
    def __init__(self, wording: ResolvedWording) -> None:
        self._picks = wording.picks
        self._evaluator = Evaluator(wording.prompt.settings, wording.picks, {})
        self._slots: list[str] = []  # of the open blocks. A fragment's arguments shift their numbers

    def outline(self, items: Iterable[Item]) -> list[object]:
        joined: list[object] = []
        for is_text, run in groupby(self._parts(items), key=lambda part: isinstance(part, str)):
            parts = list(run)
            joined += ["".join(map(str, parts))] if is_text else parts
        return [part for part in joined if part != ""]

    def _parts(self, items: Iterable[Item]) -> Iterator[object]:
        for item in items:
            match item:
                case str():
                    yield item
                case RoleMarker():
                    yield "role", item.name
                case Variable() if item.name.startswith(CONSTANT) and not item.fields:
                    yield from_json(_value_of(item)).as_typed()
                case Variable():
                    yield self._path(item)
                case Helper():
                    paths = [self._path(each, is_image=item.name == "media") for each in variables_of(item)]
                    yield item.name, list(item.options), paths
                case Call():
                    yield self._call(item)
                case CallInList():
                    yield self._call(item.call)
                case Partial(indent=""):
                    yield from self._parts(item.body)
                case Partial():
                    yield "indented", item.indent, self.outline(item.body)
                case Section():
                    yield "block", list(self._branches(item))
                case _:
                    assert_never(item)

    def _branches(self, section: Section) -> Iterator[object]:
        for tag, body in section.branches:
            operands = list(map(self._path, variables_of(tag)))
            self._slots.append(tag.slot)
            yield tag.name, operands, self.outline(body)
            self._slots.pop()

    def _path(self, variable: Variable, is_image: bool = False) -> object:
        name = variable.name
        if name.startswith(CONSTANT):
            value = _value_of(variable)
            if is_image and isinstance(value, str) and not is_url(value):
                folder = variable.source[1] or ""
                return "file", posixpath.normpath(posixpath.join(folder, value))
        elif is_local(name) and (slot := slot_of(name)) in self._slots:
            name = f"#{self._slots.index(slot)}{name.removeprefix(slot)}"
        return type(variable), name, variable.fields

    def _call(self, call: Call) -> object:
        """One that cannot vary may have been written out as text."""
        variables = variables_reached(call, self._picks)
        is_for_a_tool = call.sigil is Sigil.EXECUTE and call.name in self._evaluator.settings.declared
        if not variables and not is_for_a_tool:
            try:
                return self._evaluator.in_prompt(call)
            except CallFailed:
                pass
        return "call", call_source(call, self._picks), list(map(self._path, variables))


def _value_of(constant: Variable) -> object:
    return json.loads(constant.name.removeprefix(CONSTANT))
