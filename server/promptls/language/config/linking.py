"""Joins settings to the files that they name: columns and `data` become variables, fragments trees, and
tools functions."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple, TypeVar

from promptls.language.config.expect import Expect
from promptls.language.config.front_matter import has_front_matter
from promptls.language.config.json_files import has_next_page, is_mcp_page, read_schema, read_tools
from promptls.language.config.settings import Declaration, Settings
from promptls.language.data import Data
from promptls.language.files import NO_FILES, BadFile, File, Reader, is_prompt_file
from promptls.language.fragments import Fragment, Fragments, names_used_in, partial_file, read_fragment
from promptls.language.tables.table import DataTable, Table, TableValues
from promptls.language.template.scope import TOP, Scope
from promptls.language.types.signature import Function
from promptls.language.variables import Axis, Origin, Values
from promptls.syntax import grammar
from promptls.syntax.dialect import FilesBeside
from promptls.syntax.problem import Problem, quote

Summary = TypeVar("Summary")


class Surroundings(NamedTuple):
    """All that a text's meaning depends on, beside the text itself."""

    defaults: Settings = Settings()
    reader: Reader = NO_FILES
    given: Mapping[str, Data] = {}  # values that replace the file's own
    is_for_application: bool = False  # it ships without the `cases` file, and gives the values itself
    scope: Scope = TOP  # of a fragment: the blocks around its first use
    includers: tuple[Path, ...] = ()  # of a fragment, whose `defaults` are then theirs
    other_readings: tuple[
        tuple[str, Settings, Scope], ...
    ] = ()  # of a fragment: each later includer's name, settings and scope


class LinkProblem(NamedTuple):
    problem: Problem
    config: File | None = None  # its offsets count in this file, or else in the front matter


def link(settings: Settings, surroundings: Surroundings) -> tuple[Settings, list[LinkProblem]]:
    if settings.is_linked:  # an open fragment has the settings of the files that include it
        return settings, []
    linker = _Linker(settings, surroundings.reader)
    linker.add_data()
    cases, table = settings.cases, None
    if cases and not (surroundings.is_for_application and cases.value.is_scalar):
        table = linker.add_cases(cases)
    for name in settings.inputs if surroundings.is_for_application else ():
        if name in linker.variables and linker.variables[name].origin is Origin.CASES:
            del linker.variables[name]  # a column gives an input only its test values
    if not surroundings.is_for_application:
        linker.check_python()
    declared, file_of_tool = linker.tools()
    linked = replace(
        settings,
        variables=linker.variables,
        table=table,
        declared=declared,
        file_of_tool=file_of_tool,
        expect=linker.expect(),
        reader=surroundings.reader,
        takes_any_input=surroundings.is_for_application,
    )
    if settings.typed_inputs:
        from promptls.language.config.input_linking import with_typed_inputs  # most files need not wait

        linked, misfits = with_typed_inputs(linked, surroundings.given)
        linker.problems += [LinkProblem(*each) for each in misfits]
    if surroundings.given:
        linked = linked.with_values(surroundings.given)
    fragments = linker.fragments(linked)
    broken_keys = frozenset(linker.broken_keys)
    return replace(linked, fragments=fragments, broken_keys=broken_keys, is_linked=True), linker.problems


def _values_in(name: str, file: File) -> Values:
    from promptls.language.tables.reading import read_list  # most files need not wait for this import

    found = file.summary(read_list)
    return TableValues(found, None, name, file) if isinstance(found, Table) else found


def _folder_of(named: Declaration, reader: Reader) -> Path:
    """Of a file that has been read."""
    return reader.locate(named.value.text, named.folder).parent


def _inline_table(rows: Data) -> Table:
    return DataTable(rows.children)


def _table_in(file: File) -> tuple[Table, File | None]:
    from promptls.language.tables.reading import read_table

    return read_table(file), file


class _Linker:
    def __init__(self, settings: Settings, reader: Reader) -> None:
        self.settings, self.reader = settings, reader
        self.variables = dict(settings.variables)
        self.broken_keys = set(settings.broken_keys)
        self.problems: list[LinkProblem] = []

    def _read(self, key: str, named: Declaration, read: Callable[[File], Summary]) -> Summary | None:
        path = named.value
        try:
            return read(self.reader.read(path.text, named.folder))
        except BadFile as reason:
            message = f"Cannot use {quote(path.text, 80)}: {reason}"
            self.problems.append(
                LinkProblem(Problem("bad-file", message, path.start, path.end), named.config)
            )
            self.broken_keys.add(key)
            return None

    def _warn_of_hiding(self, place: Data | None, message: str) -> None:
        if place:
            self.problems.append(
                LinkProblem(Problem("front-matter", message, place.start, place.end, (), "warning"))
            )

    def add_data(self) -> None:
        for order, (name, named) in enumerate(self.settings.data.items()):
            own_key = None if named.config else named.key
            if (listed := self.variables.get(name)) and (listed.key or not own_key):
                self._warn_of_hiding(own_key, f"`{name}` under `vars` hides this one")
                continue
            self.variables.pop(name, None)
            values = self._read("data", named, partial(_values_in, named.value.text))
            if values is not None:
                self.variables[name] = Axis(
                    name, values, Origin.DATA, order, own_key, _folder_of(named, self.reader)
                )

    def add_cases(self, cases: Declaration) -> Table | None:
        found = (
            (cases.value.derived(_inline_table), cases.config)
            if cases.value.items
            else self._read("cases", cases, _table_in)
        )
        if found is None:
            return None
        table, file = found
        for name, columns in table.columns_named.items():
            if hider := self.variables.get(name):
                place = hider.key or (None if cases.config else cases.value)
                self._warn_of_hiding(place, f"The variable `{name}` hides a column of `cases`")
            elif grammar.regex("VARIABLE_NAME").fullmatch(name):
                values = TableValues(table, columns[0], cases.value.text or "`cases`", file)
                self.variables[name] = Axis(
                    name, values, Origin.CASES, folder=file.path.parent if file else None
                )
        return table

    def tools(self) -> tuple[Mapping[str, Function], dict[str, File]]:
        """All that is declared, and the file of each that has one. The front matter wins over the config."""
        declared = dict(self.settings.declared)
        files: dict[str, File] = {}
        given_by: dict[str, Declaration] = {}
        read: list[tuple[Declaration, File]] = []
        for named in self.settings.tool_files:
            found = self._read("functions", named, lambda file: (file, file.summary(read_tools)))
            if found is None:
                continue
            file, tools = found
            read.append((named, file))
            twin = next((name for name in tools if name in given_by and not given_by[name].config), None)
            if twin:
                self._warn_of_hiding(named.value, f"Its `{twin}` hides that of {given_by[twin].value.text}")
            taken = [name for name in tools if not (named.config and name in self.settings.declared)]
            declared |= {name: tools[name] for name in taken}
            files |= dict.fromkeys(taken, file)
            given_by |= dict.fromkeys(taken, named)
        self._warn_of_missing_pages(read)
        return declared, files

    def _warn_of_missing_pages(self, read: list[tuple[Declaration, File]]) -> None:
        for (named, file), following in zip_longest(read, read[1:]):
            if file.summary(has_next_page) and not (following and following[1].summary(is_mcp_page)):
                path = named.value
                message = (
                    f"{quote(path.text, 80)} has a `nextCursor`, so the server has more tools. "
                    "Save each further page, and list it after this one"
                )
                problem = Problem("incomplete-tools", message, path.start, path.end)
                self.problems.append(LinkProblem(problem, named.config))

    def expect(self) -> Expect | None:
        expect, named = self.settings.expect, self.settings.schema_file
        found = self._read("expect", named, lambda file: file.summary(read_schema)) if named else None
        return expect._replace(schema=found[0], type=found[1]) if expect and found else expect

    def check_python(self) -> None:
        for function in self.settings.python_functions:
            self.problems += [LinkProblem(each, function.config) for each in function.problems(self.reader)]

    def fragments(self, settings: Settings) -> Fragments:
        reader = self.reader

        def read(file: File) -> Fragment:
            dialect = settings.dialect._replace(split_lines=False) if is_prompt_file(file.path) else None
            if dialect and file.summary(has_front_matter):
                raise BadFile(
                    "it has front matter, and a fragment takes the settings of the file that includes it"
                )
            if dialect:  # what it parses to is kept by its dialect, so that must name the files
                beside = (name for name in file.summary(names_used_in) if reader.is_taken(partial_file(name)))
                dialect = dialect._replace(
                    fragments=dialect.fragments.union(beside), files_beside=FilesBeside()
                )
            return Fragment(file, reader.shown(file.path), file.summary(read_fragment, dialect))

        def read_when_used(name: str) -> Fragment | None:
            if name in own:
                return own[name]
            named = settings.include.get(name)
            path = named.value.text if named else partial_file(name)
            if not (named or reader.is_taken(path)):
                return None
            try:
                return read(reader.read(path, named.folder if named else None))._replace(is_partial=not named)
            except BadFile as reason:
                where = f", from {named.config.path.name}" if named and named.config else ""
                raise BadFile(f"Cannot use {quote(path, 80)}{where}: {reason}") from None

        # A fault of the file's own is shown on its path, and so must be known at once.
        own = {name: self._read("include", named, read) for name, named in settings.own_fragments.items()}
        return Fragments(read_when_used)
