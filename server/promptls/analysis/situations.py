"""The ways in which the file's own values reach a place inside blocks: by which row, and at which items."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from promptls.language.config.settings import Settings
from promptls.language.data import Data, from_json
from promptls.language.expansion.matrix import axes_named, count_checked_values, count_values, nth_values
from promptls.language.template.scope import CONSTANT, POSITIONS, Clause, Reference, Scope, is_local
from promptls.language.template.values import (
    MISSING,
    TESTS,
    constant_value,
    looped_over,
    plain,
    positions_in,
    read_fields,
)
from promptls.language.variables import Axis, ListedValues, Origin, Values

MAX_STEPS = 2_000  # rows and items that are followed to one place
MAX_STEPS_TO_REACH = 20_000


class Situation(NamedTuple):
    """`values` has the locals too. A name that is not in it has no value yet, as an input may not."""

    values: Mapping[str, object]
    row: tuple[Values, int] | None  # if a table gives some of them
    items: tuple[int, ...] = ()  # of each loop, from 0

    def read(self, reference: Reference) -> object | None:
        """None if its name has no value yet."""
        if reference.name.startswith(CONSTANT):
            return read_fields(constant_value(reference.name), reference.fields)
        value = self.values.get(reference.name)
        return None if value is None else read_fields(value, reference.fields)

    @property
    def place(self) -> str:
        """Such as `item 2 in row 3 of t.csv`."""
        places = [f"item {item + 1}" for item in reversed(self.items)]
        return " in ".join([*places, self.row[0].place(self.row[1])] if self.row else places)


def situations_at(settings: Settings, scope: Scope, names: Iterable[str]) -> Sequence[Situation]:
    """The first ones, with values for these names too. They are kept with the settings."""
    roots = _names_in(scope).union(name for name in names if name in settings.variables)
    key = "situations", scope, roots
    if key not in settings.facts:
        settings.facts[key] = list(_RowSearch(settings, scope, roots, is_for_all_rows=False))
    found: Sequence[Situation] = settings.facts[key]
    return found


def is_surely_unreached(settings: Settings, scope: Scope) -> bool:
    """False also if that would take too long to tell."""
    if situations_at(settings, scope, ()):
        return False
    key = "unreached", scope
    if key not in settings.facts:
        search = _RowSearch(settings, scope, _names_in(scope), is_for_all_rows=True)
        settings.facts[key] = next(iter(search), None) is None and search.steps_left > 0
    return bool(settings.facts[key])


def count_rows_reaching(settings: Settings, scope: Scope) -> int | None:
    """Of `cases`. None if more than the rows decides it, or if that would take too long to tell."""
    names = _names_in(scope)
    axes = [settings.variables.get(name) for name in names]
    if not (axes and all(axis and axis.origin is Origin.CASES for axis in axes)):
        return None
    key = "rows reaching", scope
    if key not in settings.facts:
        search = _RowSearch(settings, scope, names, is_for_all_rows=True)
        rows = {situation.row[1] for situation in search if situation.row}
        settings.facts[key] = len(rows) if search.steps_left > 0 else None
    count: int | None = settings.facts[key]
    return count


def settings_at(settings: Settings, scope: Scope, references: Sequence[Reference]) -> Settings:
    """For checking a call there: each name that it reads is a column, with a row for each situation."""
    names = {reference.name for reference in references}
    found = situations_at(settings, scope, names)
    usable = [each for each in found if not any(each.read(read) in (None, MISSING) for read in references)]
    columns = {
        name: Axis(name, _SituationValues(usable, name), Origin.CASES) for name in (names if usable else ())
    }
    return replace(settings, variables=columns, takes_any_input=True)


def as_data(value: object) -> Data:
    """A position is no Data yet."""
    return value if isinstance(value, Data) else from_json(value)


class _SituationValues(ListedValues):
    def __init__(self, situations: Sequence[Situation], name: str) -> None:
        super().__init__([as_data(situation.read(Reference(name, (), ()))) for situation in situations])
        self._situations = situations
        self.is_from_table = bool(situations[0].row)

    def place(self, index: int) -> str:
        return self._situations[index].place or super().place(index)


def _names_in(scope: Scope) -> frozenset[str]:
    clauses = (clause for frame in scope for clause in (*frame.earlier, frame.clause) if clause)
    return frozenset(read.name for clause in clauses for read in clause.operands if not is_local(read.name))


class _RowSearch:
    def __init__(
        self, settings: Settings, scope: Scope, names: frozenset[str], is_for_all_rows: bool
    ) -> None:
        self._settings, self._scope, self._names = settings, scope, names
        self._count = count_values if is_for_all_rows else count_checked_values
        self.steps_left = MAX_STEPS_TO_REACH if is_for_all_rows else MAX_STEPS
        self._axes = axes_named(names, settings.variables)
        self._table = next((axis for axis in self._axes if axis.values.is_from_table), None)

    def __iter__(self) -> Iterator[Situation]:
        count, done = min(self._count(self._axes), self.steps_left), 0
        for number in self._worth_trying(count):
            self.steps_left -= number - done  # those that are passed over count as tried
            done = number + 1
            yield from self._inside(self._outermost(number), 0)
        self.steps_left -= count - done

    def _outermost(self, number: int) -> Situation:
        indexes, table = nth_values(self._axes, number), self._table
        values = {axis.name: axis.values.at(indexes[axis.name]) or MISSING for axis in self._axes}
        row = (table.values, indexes[table.name]) if table else None
        return Situation(dict.fromkeys(self._optional_names, MISSING) | values, row)

    def _worth_trying(self, count: int) -> Sequence[int]:
        """A file may compare one column with many literals, so its rows are looked up by their value."""
        clause = self._scope[0].clause if self._scope else None
        if clause is None or clause.helper != "ifEquals":
            return range(count)
        column, literal = clause.operands
        if column.name not in self._settings.variables or not literal.name.startswith(CONSTANT):
            return range(count)
        key = "rows by value", self._names, column, count
        if key not in self._settings.facts:
            rows: dict[object, list[int]] = {}
            for number in range(count):
                value = plain(self._outermost(number).read(column))
                if not isinstance(value, list | dict):  # these equal no literal
                    rows.setdefault(value, []).append(number)
            self._settings.facts[key] = rows
        found: list[int] = self._settings.facts[key].get(plain(Situation({}, None).read(literal)), [])
        return found

    @cached_property
    def _optional_names(self) -> frozenset[str]:
        """With cases, one that has no column is absent from all. Without, it may have any value."""
        return self._names & self._settings.optional_inputs if self._settings.table else frozenset()

    def _inside(self, situation: Situation, depth: int) -> Iterator[Situation]:
        self.steps_left -= not depth
        if self.steps_left < 0:
            return
        if depth == len(self._scope):
            yield situation
            return
        frame = self._scope[depth]
        if any(_holds(clause, situation) for clause in frame.earlier):
            return
        clause = frame.clause
        if clause is None or (holds := _holds(clause, situation)) is None or (holds and not clause.slot):
            yield from self._inside(situation, depth + 1)
        elif holds:
            for inner in self._rounds(clause, situation):
                yield from self._inside(inner, depth + 1)

    def _rounds(self, loop: Clause, outer: Situation) -> Iterator[Situation]:
        items, keys = looped_over(outer.read(loop.operands[0])) or ([], None)
        positions = {loop.slot + name: positions_in(name, len(items), keys) for name in POSITIONS}
        for index, item in enumerate(items):
            self.steps_left -= 1
            if self.steps_left < 0:
                return
            values = {
                **outer.values,
                loop.slot: item,
                **{name: each[index] for name, each in positions.items()},
            }
            yield outer._replace(values=values, items=(*outer.items, index))


def _holds(clause: Clause, situation: Situation) -> bool | None:
    """None if that is not known yet."""
    operands = [situation.read(operand) for operand in clause.operands]
    if any(operand is None for operand in operands):
        return None
    if clause.slot:
        return bool((looped_over(operands[0]) or [()])[0])
    return TESTS[clause.helper](*operands)
