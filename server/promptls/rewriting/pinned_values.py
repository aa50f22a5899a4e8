"""Moves the chosen value of each variable under `vars`, spelled so that the prompt reads the same from it.

A cell has no type and a row has several names for a column, which YAML cannot say. So where no one
spelling serves all that is asked of a value, some of its uses get a variable of their own.
"""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from promptls.analysis.file import Analysis
from promptls.language.data import Data
from promptls.language.expansion.prompt import ResolvedWording
from promptls.language.template.scope import ALL_INPUTS, EACH_ITEM
from promptls.language.variables import cell_as_json, plain_json
from promptls.rewriting.front_matter_edits import edited, set_entry, without_entry
from promptls.rewriting.outcomes import Unwritable
from promptls.rewriting.pieces import Piece
from promptls.rewriting.reads import Held, Read, ValueUse, folder_of, reads_of, values_of
from promptls.rewriting.respelling import PathPlace, placed, respelled
from promptls.rewriting.yaml_values import Written, in_brackets, quoted, read_back, scalar, with_block
from promptls.syntax.tree import Variable

_BLOCKS = ("each", "with")


class PinnedValues:
    """`pieces` is the wording's text, with any new variables in place. Raises Unwritable."""

    def __init__(self, wording: ResolvedWording, pieces: Sequence[Piece], source: str) -> None:
        """No new variable takes a name that the file's `source` holds."""
        settings = self._settings = wording.prompt.settings
        self._speller = _Speller(folder_of(wording))
        self._taken = {*settings.variables, *re.findall(r"[\w-]+", source)}
        self._held = values_of(wording)
        self._written: dict[str, Written] = {}
        self._unserved: dict[Read, str | None] = {}  # with its own variable, once the text has used that
        self._movable: set[Read] = set()
        for piece, place in placed(pieces):
            respelled(piece, place, self._note_movable, settings)
        reads = reads_of(wording)
        for axis in wording.prompt.wording_axes:
            if len(axis.values) > 1 and axis.name in self._held:
                own = [read for read in reads if read.steps[:1] in ((axis.name,), ())]
                self._written[axis.name] = self._serving_most(self._held[axis.name], own)
        self.pieces = self.with_own_variables(pieces)
        if stuck := next((read for read, name in self._unserved.items() if name is None), None):
            path = ".".join(step or "*" for step in stuck.steps) or ALL_INPUTS
            raise Unwritable(
                f"No one value under `vars` would give `{path}` all that its blocks read from it. "
                "Read it in one way there, or name it in full, outside the block"
            )

    def with_own_variables(self, pieces: Sequence[Piece]) -> list[Piece]:
        """For the wording's text, or what is left of it."""
        if not self._unserved:
            return list(pieces)
        return [
            respelled(piece, place, self._own_variable, self._settings) for piece, place in placed(pieces)
        ]

    def written_into(self, analysis: Analysis) -> Analysis:
        """Raises Unwritable."""
        for name, value in self._written.items():
            analysis = without_entry(analysis, "data", name)
            is_list = isinstance(value, list) or (isinstance(value, str) and value.startswith("["))
            if isinstance(value, str) and (line := _on_one_line([value] if is_list else value)):
                analysis = edited(analysis, set_entry(analysis, "vars", name, line))
            else:
                analysis = edited(analysis, set_entry(analysis, "vars", name, "0"))
                analysis = with_block(analysis, "vars", name, [value] if is_list else value)
        return analysis

    def _note_movable(self, path: Variable, use: ValueUse, place: PathPlace) -> None:
        if (read := _read_by_name(path, use, place)) and use.name not in _BLOCKS:
            self._movable.add(read)

    def _own_variable(self, path: Variable, use: ValueUse, place: PathPlace) -> str | None:
        read = _read_by_name(path, use, place)
        if read not in self._movable or read not in self._unserved:
            return None
        name = self._unserved[read] = self._unserved[read] or self._declare(list(map(str, read.steps)), use)
        return f"{ALL_INPUTS}.{name}" if place.depth else name

    def _serving_most(self, held: Held, reads: Sequence[Read]) -> Written:
        inner = {read: read._replace(steps=read.steps[1:]) for read in reads}
        if (value := self._speller.serving(held, list(inner.values()))) is not None:
            return value
        served: list[Read] = []
        # What a block reads cannot move to another variable, so that comes first.
        for read in sorted(reads, key=lambda each: each in self._movable):
            if self._speller.serving(held, [*served, inner[read]]) is None:
                self._unserved[read] = None
            else:
                served.append(inner[read])
        return self._speller.needed(held, served)

    def _declare(self, steps: Sequence[str], use: ValueUse) -> str:
        stem = re.sub(r"\W+", "_", "_".join([*steps, use.name]))
        names = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
        name = next(each for each in names if each not in self._taken)
        [held] = self._held[steps[0]].reached(tuple(steps[1:]))
        self._taken.add(name)
        self._written[name] = self._speller.needed(held, [Read((), use)])
        return name


def _read_by_name(path: Variable, use: ValueUse, place: PathPlace) -> Read | None:
    """None if the path starts at what a block gives."""
    steps = path.fields if path.name == ALL_INPUTS else place.steps_outside(path)
    return Read(tuple(steps), use) if steps else None


class _Speller:
    """Tries spellings, the most faithful first, and reads each back."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def needed(self, held: Held, reads: Sequence[Read]) -> Written:
        if (value := self.serving(held, reads)) is None:
            raise Unwritable(
                f"No YAML would give the prompt what it reads from `{held.data.as_typed()[:80]}`"
            )
        return value

    def serving(self, held: Held, reads: Sequence[Read]) -> Written | None:
        wanted = [held.seen_by(read) for read in reads]
        for value in self._spellings(held, reads):
            data = read_back(value)
            if data and [Held(data, self._folder).seen_by(read) for read in reads] == wanted:
                return value
        return None

    def _spellings(self, held: Held, reads: Sequence[Read]) -> Iterator[Written]:
        data = held.data
        if data.is_scalar:
            yield scalar(data)
        if data.typed and "\n" not in data.typed:
            yield data.typed
        opened = cell_as_json(data)
        if data.is_scalar and not opened.is_scalar and "\n" not in data.text:
            yield data.text
        if not opened.is_scalar and (parts := self._parts(held._replace(data=opened), reads)) is not None:
            if line := _on_one_line(parts):
                yield line
            yield parts
        yield quoted(data.as_typed())
        if data.is_scalar:
            yield scalar(Data(0, 0, data.text))
        if data.is_scalar and any(read.use.name == "media" for read in reads):
            moved = os.path.relpath(held.folder / data.text, os.path.realpath(self._folder))
            yield quoted(Path(moved).as_posix())

    def _parts(self, held: Held, reads: Sequence[Read]) -> Written | None:
        data = held.data
        if data.items is not None:
            items = [self._part(held, item, index, reads) for index, item in enumerate(data.items)]
            return None if None in items else [item for item in items if item is not None]
        first_steps = list(dict.fromkeys(read.steps[0] for read in reads if read.steps))
        entries: dict[str, Written] = {}
        for key, value in data.entries or ():
            # A column answers to other names than its header, and a key does not.
            names = [step for step in first_steps if step and data.get(step) is value] or [key.text]
            for name in names:
                if (part := self._part(held, value, name, reads)) is None:
                    return None
                entries[_key(key if name == key.text else Data(0, 0, name))] = part
        return entries

    def _part(self, held: Held, part: Data, step: str | int, reads: Sequence[Read]) -> Written | None:
        inner: list[Read] = []
        for steps, use in reads:
            if steps and steps[0] in (str(step), EACH_ITEM):
                inner.append(Read(steps[1:], use))
            elif not steps and use.wanted and use.wanted.is_json:
                inner.append(Read((), use._replace(wanted=use.wanted.inner(step))))
        return self.serving(held._replace(data=part), inner)


def _key(key: Data) -> str:
    return quoted(key.text) if key.text in ("", "<<") else scalar(key)


def _on_one_line(value: Written) -> str | None:
    """None if it would mean something else in brackets."""
    line = in_brackets(value)
    block, bracketed = read_back({"key": value}), read_back(f"{{key: {line}}}")
    return line if line and block and bracketed and plain_json(block) == plain_json(bracketed) else None
