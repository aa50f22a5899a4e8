"""What a wording does, whatever its case and however it is spelled. `pin` must keep that."""

import json
import posixpath
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby
from typing import assert_never

from promptls.language.data import from_json
from promptls.language.expansion.evaluation import CallFailed, Evaluator
from promptls.language.expansion.prompt import ResolvedWording
from promptls.language.template.layout import CallInList, Item, Partial, Section, laid_out
from promptls.language.template.scope import CONSTANT, is_local, reference_of, slot_of
from promptls.rewriting.paths import is_url
from promptls.rewriting.pieces import call_source
from promptls.rewriting.reads import Read, ValueUse, uses_in, values_of
from promptls.rewriting.respelling import in_call, syntax_in
from promptls.syntax.sigils import Sigil
from promptls.syntax.text import trim
from promptls.syntax.tree import Call, Helper, Node, RoleMarker, Tag, Variable


def outline_of(wording: ResolvedWording, has_blanks: bool = True) -> list[object]:
    """Equal for two wordings that fill alike. Text is strings, and all else is tuples.

    Without `has_blanks` it is blind to spaces and tabs, and so to how a partial is indented.
    """
    items = laid_out(wording.prompt.nodes, wording.picks, has_value=lambda _: True)
    outline = _Outliner(wording, has_blanks).outline(items)
    # A variant is trimmed. The mark stands for whatever is beside the text.
    if outline and isinstance(outline[0], str):
        outline[0] = trim(outline[0] + "x")[:-1]
    if outline and isinstance(outline[-1], str):
        outline[-1] = trim("x" + outline[-1])[1:]
    return [part for part in outline if part != ""]


class _Outliner:
    def __init__(self, wording: ResolvedWording, has_blanks: bool) -> None:
        self._picks, self._values, self._has_blanks = wording.picks, values_of(wording), has_blanks
        self._evaluator = Evaluator(wording.prompt.settings, wording.picks, {})
        self._slots: list[str] = []  # of the open blocks. A fragment's arguments shift their numbers

    def outline(self, items: Iterable[Item]) -> list[object]:
        joined: list[object] = []
        for is_text, run in groupby(self._parts(items), key=lambda part: isinstance(part, str)):
            parts = list(run)
            joined += [self._text("".join(map(str, parts)))] if is_text else parts
        return [part for part in joined if part != ""]

    def _text(self, text: str) -> str:
        return text if self._has_blanks else text.replace(" ", "").replace("\t", "")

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
                    yield self._paths(item)
                case Helper():
                    yield item.name, list(item.options), self._paths(item)
                case Call():
                    yield self._call(item)
                case CallInList():
                    yield self._call(item.call)
                case Partial() if not (item.indent and self._has_blanks):
                    yield from self._parts(item.body)
                case Partial():
                    yield "indented", item.indent, self.outline(item.body)
                case Section():
                    yield "block", list(self._branches(item))
                case _:
                    assert_never(item)

    def _branches(self, section: Section) -> Iterator[object]:
        for tag, body in section.branches:
            operands = self._paths(tag)
            self._slots.append(tag.slot)
            yield tag.name, operands, self.outline(body)
            self._slots.pop()

    def _paths(self, node: Variable | Tag) -> list[object]:
        return [self._path(variable, use) for variable, use in uses_in(node, self._evaluator)]

    def _path(self, variable: Variable, use: ValueUse) -> object:
        """A variable of the wording is known by what it gives, whatever its name."""
        name, source = variable.name, reference_of(variable).source
        if name.startswith(CONSTANT):
            value = _value_of(variable)
            if use.name == "media" and isinstance(value, str) and not is_url(value):
                folder = variable.source[1] or ""
                return "file", posixpath.normpath(posixpath.join(folder, value))
        elif is_local(name) and (slot := slot_of(name)) in self._slots:
            name = f"#{self._slots.index(slot)}{name.removeprefix(slot)}"
        if not source:  # all the inputs
            return name, {each: held.seen_by(Read((), use)) for each, held in self._values.items()}
        if held := self._values.get(str(source[0])):
            return name if is_local(name) else "value", held.seen_by(Read(source[1:], use))
        return type(variable), name, variable.fields

    def _call(self, call: Call) -> object:
        """One that cannot vary may have been written out as text."""
        texts: dict[Node, str] = {}
        paths = []
        for variable, use in uses_in(call, self._evaluator):
            is_constant = variable.name.startswith(CONSTANT) and not variable.fields
            texts[variable] = in_call(_value_of(variable), use) if is_constant else "{{}}"
            paths += [] if is_constant else [self._path(variable, use)]
        source, settings = call_source(call, self._picks, texts), self._evaluator.settings
        is_for_a_tool = call.sigil is Sigil.EXECUTE and call.name in settings.declared
        if not paths and not is_for_a_tool:
            constant = syntax_in(source, settings.dialect) if texts else call
            assert isinstance(constant, Call)
            with suppress(CallFailed):
                return self._evaluator.in_prompt(constant)
        return "call", source, paths


def _value_of(constant: Variable) -> object:
    return json.loads(constant.name.removeprefix(CONSTANT))
