"""What the front matter and the project config say. `keys` reads it, and `linking` adds the named files."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product, takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from promptls.language import functions as built_ins
from promptls.language.config.checks import FROM, JUDGE, CheckEntry, lone_variable
from promptls.language.config.expect import Expect
from promptls.language.config.python_functions import PythonFunction
from promptls.language.data import Data, from_json
from promptls.language.files import NO_FILES, File, Reader
from promptls.language.fragments import NO_FRAGMENTS, Fragments
from promptls.language.tables.table import Table
from promptls.language.types.sent_names import sent_names
from promptls.language.types.shapes import Kind, Type
from promptls.language.types.signature import Function
from promptls.language.variables import Axis, Json, ListedValues, Origin
from promptls.syntax.dialect import DEFAULT_DELIMITERS, Delimiters, Dialect, FilesBeside, choose_delimiters
from promptls.syntax.tree import History, Variable

if TYPE_CHECKING:
    from promptls.language.config.input_keys import FieldPath, InputKey


class Declaration(NamedTuple):
    """An entry that may name a file."""

    key: Data
    value: Data
    config: File | None = None  # None in a file's own front matter

    @property
    def folder(self) -> Path | None:
        """Where its path starts, if not at the prompt."""
        return self.config.path.parent if self.config else None


@dataclass(frozen=True)
class Settings:
    variables: Mapping[str, Axis] = field(default_factory=dict)
    declared: Mapping[str, Function] = field(default_factory=dict)
    tool_files: tuple[Declaration, ...] = ()
    matrix: Delimiters = DEFAULT_DELIMITERS  # as given, before one turns another off
    split_lines: bool = False
    expect: Expect | None = None
    schema_file: Declaration | None = None
    answer: Data | None = None
    checks: tuple[CheckEntry, ...] = ()
    checks_fault: str = ""  # why `checks` is ignored. Such a file opens, but scores no reply
    score: CheckEntry | None = None
    score_fault: str = ""  # as `checks_fault`
    is_ordered: bool = True
    judge_model: str | None = None
    models: tuple[str, ...] = ()
    config: Mapping[str, Json] = field(default_factory=dict)  # of a list, the first. See `sent_to`
    config_lists: Mapping[str, tuple[Json, ...]] = field(default_factory=dict)  # each of several values
    model_configs: Mapping[str, Mapping[str, Json]] = field(default_factory=dict)  # None removes a setting
    respelled_config: frozenset[str] = frozenset()  # the names of those given in Dotprompt's spelling
    chosen_tools: tuple[Data, ...] = ()  # the names under `config.tool_choice`
    ignore: frozenset[str] = frozenset()
    cases: Declaration | None = None
    data: Mapping[str, Declaration] = field(default_factory=dict)
    include: Mapping[str, Declaration] = field(default_factory=dict)
    inputs: Mapping[str, Declaration] = field(default_factory=dict)  # of `inputs` and of `input`
    has_input: bool = False  # Dotprompt's `input`, which makes `{{{x}}}` a variable
    input_type: Type | None = None  # of `input.schema`: an object, whose properties are among `inputs`
    input_schema: Declaration | None = None
    schema_inputs: Mapping[str, Declaration] = field(default_factory=dict)  # the names in the schema
    input_defaults: Mapping[str, Declaration] = field(default_factory=dict)
    has_open_inputs: bool = False  # the schema is a registered name or has `(*)`: any name may be an input
    guided: bool | None = None  # None: only the schema of an object is
    # Keys that look like part of a request and are not sent, such as `config.safetySettings`.
    unsent_keys: tuple[str, ...] = ()
    # Names are not reported as unknown while the key that would declare them has an error.
    broken_keys: frozenset[str] = frozenset()

    # Linking sets these. It adds the columns and `data` to `variables`, and the files' tools to `declared`.
    is_linked: bool = False
    table: Table | None = None
    fragments: Fragments = NO_FRAGMENTS
    file_of_tool: Mapping[str, File] = field(default_factory=dict)
    reader: Reader = field(default=NO_FILES, compare=False)  # for the images that values name
    takes_any_input: bool = False  # an application may give a value to any name

    @cached_property
    def functions(self) -> Mapping[str, Function]:
        """A declared function hides a built-in of its name, so a new built-in breaks no file."""
        return {**built_ins.BUILTINS, **self.declared}

    @cached_property
    def function_names(self) -> frozenset[str]:
        return frozenset(self.functions)

    @cached_property
    def facts(self) -> dict[Hashable, Any]:
        """What the checks have worked out from these settings alone."""
        return {}

    @cached_property
    def has_tools(self) -> bool:
        return any(each.is_tool for each in self.declared.values())

    @cached_property
    def sent_names(self) -> Mapping[str, str]:
        """Of the declared functions, in a request."""
        return sent_names(self.declared)

    def declared_name(self, spelling: str) -> str | None:
        """Of the function that has this name, in the file or in a request."""
        if spelling in self.declared:
            return spelling
        return next((name for name, sent in self.sent_names.items() if sent == spelling), None)

    @cached_property
    def optional_inputs(self) -> frozenset[str]:
        """Those that the schema names and does not require. They may have no value at all."""
        shapes = self.input_type.shapes if self.input_type else ()
        named = frozenset(name for shape in shapes for name in shape.properties)
        objects = (shape for shape in shapes if shape.kind is Kind.OBJECT)
        return frozenset(name for shape in objects for name in named.difference(shape.required))

    @cached_property
    def typed_inputs(self) -> Mapping[str, Declaration]:
        """Those that `input` names, in its schema or under `default`. They may go unused."""
        unnamed = {name: each for name, each in self.input_defaults.items() if name not in self.schema_inputs}
        return {**self.schema_inputs, **unnamed}

    @cached_property
    def input_types(self) -> Mapping[str, Type]:
        """Of each input that the schema names."""
        return {name: self.input_type.inner(name) for name in self.schema_inputs} if self.input_type else {}

    @cached_property
    def input_keys(self) -> "Mapping[FieldPath, Sequence[InputKey]]":
        """Where each input and each field is named, as under `("docs", None, "title")`."""
        from promptls.language.config.input_keys import find_input_keys  # only an editor needs it

        return find_input_keys(self.input_schema, self.input_defaults)

    @property
    def model(self) -> str | None:
        """The first, if there are several."""
        return self.models[0] if self.models else None

    @cached_property
    def config_axes(self) -> list[Axis]:
        """The lists under `config`. They vary faster than any variable, and the last of them fastest."""
        return [
            Axis(f"config.{name}", ListedValues(list(map(from_json, values))), Origin.CONFIG, order)
            for order, (name, values) in enumerate(self.config_lists.items())
        ]

    @cached_property
    def listed_configs(self) -> list[dict[str, Json]]:
        """Each way to take one value from every list under `config`. With no list, one that is empty."""
        names = list(self.config_lists)
        return [dict(zip(names, values, strict=True)) for values in product(*self.config_lists.values())]

    @property
    def config_count(self) -> int:
        return len(self.listed_configs)

    def sent_to(self, model: str | None, config_number: int = 0) -> Self:
        """With the `config` that this model gets for one of `listed_configs`, and no other."""
        if not (self.config_lists or self.model_configs):
            return self
        merged = {
            **self.config,
            **self.listed_configs[config_number],
            **self.model_configs.get(model or "", {}),
        }
        config = {name: value for name, value in merged.items() if value is not None}
        return replace(self, config=config, config_lists={}, model_configs={})

    @property
    def checks_and_score(self) -> list[CheckEntry]:
        """The score comes last."""
        return [*self.checks, *([self.score] if self.score else [])]

    @property
    def criteria(self) -> list[Data]:
        """The values of `answer`, of each check and of the score. Their texts are templates."""
        return [*([self.answer] if self.answer else []), *(each.value for each in self.checks_and_score)]

    @cached_property
    def python_functions(self) -> list[PythonFunction]:
        """Those that `checks` and `score` name."""
        return [each.function for each in self.checks_and_score if each.function]

    @cached_property
    def judge_count(self) -> int:
        """The most questions that a judge is asked of one reply."""
        from promptls.language.config.cell_checks import most_judges_in  # only a run needs it

        count = sum(each.kind == JUDGE for each in self.checks_and_score)
        for column in filter(None, (lone_variable(each.value) for each in self.checks if each.kind == FROM)):
            if axis := self.axis_of(column):
                count += most_judges_in(axis.values, column.fields)
        return count

    @property
    def can_fail(self) -> bool:
        """Whether anything is asked of a reply, so that one can be better than another."""
        is_meant_to = self.checks_fault or self.score_fault
        return bool(self.expect or self.answer or self.checks_and_score or is_meant_to)

    @property
    def paths(self) -> list[Declaration]:
        """Every entry that names a file."""
        return [*self.paths_always_read, *self.include.values()]

    @property
    def own_fragments(self) -> Mapping[str, Declaration]:
        """Those under the file's own `include`. They stand after the project's, which may be very many."""
        own = takewhile(lambda name: not self.include[name].config, reversed(list(self.include)))
        return {name: self.include[name] for name in reversed(list(own))}

    @property
    def paths_always_read(self) -> list[Declaration]:
        """All but the fragments, which are read where they are used."""
        python = (Declaration(each.value, each.path, each.config) for each in self.python_functions)
        named = self.cases, *self.data.values(), *self.tool_files, self.schema_file, *python
        return [each for each in named if each and each.value.is_scalar]

    @cached_property
    def dialect(self) -> Dialect:
        return Dialect(
            choose_delimiters(*self.matrix),
            self.split_lines,
            variables=frozenset([*self.variables, *self.data, *self.inputs]),
            declared_functions=frozenset(self.declared),
            is_built_in=_is_built_in,
            fragments=frozenset(self.include),
            declares_every_name=self.cases is not None and self.cases.value.is_scalar,
            has_input=self.has_input,
            files_beside=FilesBeside(self.fragments.has_file),
        )

    @property
    def declares_variables(self) -> bool:
        has_vars = any(each.origin is not Origin.INPUT for each in self.variables.values())
        return has_vars or bool(self.cases or self.data or self.inputs)

    def axis_of(self, variable: Variable) -> Axis | None:
        """None if it stays as it is written."""
        return None if self.is_another_tools_history(variable) else self.variables.get(variable.name)

    def is_another_tools_history(self, variable: Variable) -> bool:
        """Under `vars`, a `{{messages x}}` whose value cannot be a history is text."""
        axis = self.variables.get(variable.name) if isinstance(variable, History) else None
        return bool(axis and axis.origin is Origin.VARS and axis.values.first_bad_history(variable.fields))

    def knows(self, variable: Variable) -> bool:
        """Whether it has values, or is an input."""
        return variable.name in self.inputs or self.axis_of(variable) is not None

    def awaits_value(self, name: str) -> bool:
        """Whether it is an input, or a local such as a loop's item, that has none yet."""
        if name in self.variables:
            return False
        return self.takes_any_input or name in self.inputs or name.startswith("#")

    def is_spliced_history(self, variable: Variable) -> bool:
        """Whether it is Dotprompt's `{{history}}`, which is a variable only if its value is text."""
        if variable.name != "history" or variable.is_code or variable.text.strip("{}~ \t") != "history":
            return False
        axis = self.variables.get("history")
        is_declared = (
            "history" in self.inputs or "history" in self.data or (axis and axis.origin is not Origin.INPUT)
        )
        return variable.text.startswith("{") and not is_declared

    def with_values(self, given: Mapping[str, Data]) -> Self:
        """Each of these variables gets one value, in place of any that it has."""
        variables = dict(self.variables)
        for order, (name, data) in enumerate(given.items()):
            value = self._as_input(name, data) if name in self.typed_inputs else data
            if value is None:
                variables.pop(name, None)
                continue
            values, old = ListedValues([value]), variables.get(name)
            # It keeps its origin if that makes it part of the wording, so that the wording keeps its id.
            is_wording = old is not None and old.origin in (Origin.VARS, Origin.DATA)
            variables[name] = (
                old._replace(values=values, folder=None)
                if old and is_wording
                else Axis(name, values, Origin.INPUT, order)
            )
        return replace(self, variables=variables)

    def _as_input(self, name: str, data: Data) -> Data | None:
        from promptls.language.config.input_linking import input_named  # only a file with `input` needs it

        return input_named(name, self).value_from(data) if data.is_untyped else data


def _is_built_in(name: str) -> bool:
    return name in built_ins.BUILTINS
