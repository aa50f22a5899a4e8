"""Reads the value of each key into the settings. A bad value is reported, and leaves its default in place."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import count
from typing import Any

from promptls.language.config.checks import CHECK_KINDS, BadEntry, entries_from
from promptls.language.config.expect import ONE_OF, SCHEMA, SCHEMA_KEYWORDS, Expect
from promptls.language.config.settings import Declaration, Settings
from promptls.language.data import Data
from promptls.language.files import File
from promptls.language.spelling import did_you_mean, nearest, renamings
from promptls.language.types.declared import parse_signature
from promptls.language.types.schema import type_from_schema
from promptls.language.types.signature import Function
from promptls.language.types.tools import SCHEMA_KEYS, TOOL_NAME_RULE, is_providers_own, tool_from, tools_in
from promptls.language.variables import Axis, ListedValues, Origin, argument_value, json_value, plain_json
from promptls.syntax import grammar
from promptls.syntax.dialect import Delimiters, choose_delimiters
from promptls.syntax.lazy_regex import lazy_regex
from promptls.syntax.problem import Fix, Problem, Severity, quote

_PATH = lazy_regex(r"(?:.*\.[0-9]?[A-Za-z][A-Za-z0-9]{0,9}|(?:.*[/\\])?\.[^\W\d][\w.-]*)")


def is_path(data: Data) -> bool:
    """It ends in a file suffix, or is a dotfile's name."""
    return data.is_scalar and bool(_PATH.fullmatch(data.text))


def near_miss(key: str, known: Collection[str]) -> list[str]:
    if key == "order":  # other tools sort by it
        return []
    return nearest("vars" if key == "variables" else key, known, cutoff=0.8)[:1]


class ValuesReader:
    """`config_file` is the project config that is being read, or None for a front matter."""

    def __init__(self, defaults: Settings, config_file: File | None, keys: Collection[str]) -> None:
        self.settings, self.config_file = defaults, config_file
        self.keys = keys  # all that stand at the top level
        self.problems: list[Problem] = []

    def set(self, **changes: Any) -> None:
        self.settings = replace(self.settings, **changes)

    def report(self, data: Data, message: str, *fixes: Fix, severity: Severity = "error") -> None:
        self.problems.append(Problem("front-matter", message, data.start, data.end, fixes, severity))

    def entries(self, name: str, data: Data, example: str) -> Iterator[tuple[Data, Data]]:
        if data.entries is None:
            self.report(data, f"`{name}` must be a mapping, such as `{example}`")
            self.set(broken_keys=self.settings.broken_keys | {name})
        seen = set()
        for key, value in data.entries or ():
            if key.text in seen:
                self.report(key, f"{quote(key.text)} is given twice")
            seen.add(key.text)
            yield key, value

    def unknown_key(self, key: Data, known: Collection[str]) -> None:
        if names := near_miss(key.text, known):
            message = f"Unknown key {quote(key.text)}{did_you_mean(names)}"
            self.report(key, message, *renamings(names, key.start, key.end), severity="warning")

    def ignore_key(self, name: str, data: Data, shape: str) -> None:
        """Other tools use these keys for their own ends, so another shape is no error."""
        self.report(data, f"`{name}` is ignored, since it must be {shape}", severity="warning")

    def flag(self, name: str, data: Data) -> bool | None:
        """None, with a warning, if it is neither `true` nor `false`."""
        if isinstance(value := plain_json(data), bool):
            return value
        meant = {"yes": ["true"], "on": ["true"], "no": ["false"], "off": ["false"]}.get(data.text, [])
        message = f"`{name}` is ignored, since it must be `true` or `false`"
        self.report(data, message, *renamings(meant, data.start, data.end), severity="warning")
        return None

    def vars(self, data: Data) -> None:
        variables = dict(self.settings.variables)
        folder = self.config_file.path.parent if self.config_file else None
        orders = count(1 + max((axis.order for axis in variables.values()), default=0))
        for key, value in self.entries("vars", data, "x: [1, 2]"):
            if not _is_name(key):
                self.report(key, "A variable's name is a letter or `_`, then letters, digits, `_` and `-`")
                continue
            if value.items == []:
                self.report(value, f"`{key.text}` has no values. Write an empty list constant as `[[]]`")
            variables.pop(key.text, None)  # a file's own variables vary in the file's order
            values = ListedValues([value]) if value.items is None else value.derived(_listed)
            own_key = None if self.config_file else key
            variables[key.text] = Axis(key.text, values, Origin.VARS, next(orders), own_key, folder)
        self.set(variables=variables)

    def cases(self, data: Data) -> None:
        misfits = [each for each in data.items or [data] if each is data or each.entries is None]
        if is_path(data) or not misfits:
            self.set(cases=Declaration(data, data, self.config_file))
        else:
            self.ignore_key("cases", misfits[0], "a table's path, such as `cases.csv`, or a list of mappings")

    def data(self, data: Data) -> None:
        self._names_to_paths("data", data, "pet: pets.txt")

    def include(self, data: Data) -> None:
        self._names_to_paths("include", data, "intro: _intro.prompt")

    def _names_to_paths(self, name: str, data: Data, example: str) -> None:
        misfits = [key for key, value in data.entries or () if not (_is_name(key) and is_path(value))]
        if misfits or data.entries is None:
            self.ignore_key(name, misfits[0] if misfits else data, f"names with paths, such as `{example}`")
            return
        declared = dict(getattr(self.settings, name))
        for key, value in self.entries(name, data, example):
            declared.pop(key.text, None)
            declared[key.text] = Declaration(key, value, self.config_file)
        self.set(**{name: declared})

    def inputs(self, data: Data) -> None:
        misfits = [each for each in data.items or () if not _is_name(each)]
        if misfits or data.items is None:
            self.ignore_key(
                "inputs", misfits[0] if misfits else data, "a list of names, such as `[question]`"
            )
        else:
            self.set(inputs={each.text: Declaration(each, each, self.config_file) for each in data.items})

    def functions(self, data: Data) -> None:
        declared, files = dict(self.settings.declared), list(self.settings.tool_files)
        entries = [(each, each) for each in ([data] if data.is_scalar else data.items or ())]
        for key, value in entries if data.entries is None else self.entries("functions", data, ""):
            if key is value and is_path(value):
                files.append(Declaration(key, value, self.config_file))
                continue
            try:
                declared |= (
                    value.derived(_listed_tools) if key is value else {key.text: _function(key, value)}
                )
            except ValueError as error:
                is_keys_fault = value.is_null or not grammar.regex("TOOL_NAME").fullmatch(key.text)
                self.report(key if is_keys_fault else value, str(error)[0].upper() + str(error)[1:])
                self.set(broken_keys=self.settings.broken_keys | {"functions"})
        self.set(declared=declared, tool_files=tuple(files))

    def matrix(self, data: Data) -> None:
        given: dict[str, Any] = {}
        for key, value in self.entries("matrix", data, "optional_brackets: null"):
            items = value.items or ()
            if key.text not in Delimiters._fields:
                names = nearest(key.text, Delimiters._fields)[:1]
                message = f"Unknown key {quote(key.text)}. `matrix` takes {', '.join(Delimiters._fields)}"
                self.report(key, message, *renamings(names, key.start, key.end), severity="warning")
            elif value.is_null or argument_value(value) == "" or argument_value(value) is False:
                given[key.text] = None
            elif key.text == "alt" and value.is_scalar:
                given[key.text] = value.text
            elif key.text != "alt" and len(items) == 2 and all(each.is_scalar for each in items):
                given[key.text] = tuple("" if each.is_null else each.text for each in items)
            else:
                wanted = 'a string, such as ","' if key.text == "alt" else 'two strings, such as ["{", "}"]'
                self.report(value, f"`{key.text}` must be {wanted}, or null")
        matrix = self.settings.matrix._replace(**given)
        try:
            choose_delimiters(*matrix)
        except ValueError as error:
            self.report(data, f"In `matrix`, {error}")
        else:
            self.set(matrix=matrix)

    def split(self, data: Data) -> None:
        if data.text == "lines":
            self.set(split_lines=True)
        else:
            self.report(data, "`split` must be `lines` or null", *renamings(["lines"], data.start, data.end))

    def expect(self, data: Data) -> None:
        labels, schema = data.get(ONE_OF), data.get(SCHEMA)
        if data.is_scalar:
            self.set(expect=Expect(data.text, data), schema_file=None)
        elif labels and not schema:
            self._labels(data, labels)
        elif schema and not labels and is_path(schema):
            self.set(expect=Expect(SCHEMA, data), schema_file=Declaration(schema, schema, self.config_file))
        elif (schema and not labels) or any(map(data.get, SCHEMA_KEYWORDS)):
            self._schema(data, schema or data)
        else:
            self.report(
                data, "`expect` must be a type such as `int`, `{one_of: [A, B]}` or `{schema: order.json}`"
            )

    def _labels(self, data: Data, labels: Data) -> None:
        items = labels.items or ()
        misfit = next((each for each in items if not each.is_scalar or not each.text.strip()), None)
        if misfit or not items:
            self.report(misfit or labels, "`one_of` must be a list of labels, such as `[A, B]`")
            return
        seen: set[str] = set()
        for item in items:
            if item.text.casefold() in seen:
                self.report(item, f"{quote(item.text)} is given twice. Labels are found in any letter case")
            seen.add(item.text.casefold())
        self.set(expect=Expect(ONE_OF, data, labels=list(map(json_value, items))), schema_file=None)

    def _schema(self, data: Data, written: Data) -> None:
        schema = plain_json(written)
        try:
            self.set(
                expect=Expect(SCHEMA, data, schema=schema, type=type_from_schema(schema)), schema_file=None
            )
        except ValueError as reason:
            self.report(written, f"Cannot use this schema: {reason}")

    def answer(self, data: Data) -> None:
        self.set(answer=data)

    def checks(self, data: Data) -> None:
        try:
            entries = (each._replace(config=self.config_file) for each in entries_from(data, CHECK_KINDS))
            self.set(checks=tuple(entries), checks_fault="")
        except BadEntry as bad:
            # It is no error, since the key may be another tool's. Only scoring must stop.
            fixes = renamings(bad.meant, bad.place.start, bad.place.end)
            self.report(bad.place, f"`checks` is ignored, since {bad}", *fixes, severity="warning")
            self.set(checks_fault=self.placed(str(bad)))

    def note_misnamed_checks(self, key: Data, data: Data) -> None:
        """Our checks under a key such as `check` were meant to count."""
        names = near_miss(key.text, ["checks"]) if data.items and "checks" not in self.keys else []
        if names and any(item.get(kind) for item in data.items or () for kind in CHECK_KINDS):
            self.set(checks_fault=self.placed(f"{quote(key.text)} is an unknown key{did_you_mean(names)}"))

    def placed(self, fault: str) -> str:
        """With the project config's path, if the fault is there."""
        return f"in {self.config_file.path}, {fault}" if self.config_file else fault

    def ignore(self, data: Data) -> None:
        if all(each.is_scalar for each in data.items or [data]) or data.items == []:
            self.set(ignore=self.settings.ignore | {code for _, code in ignored_codes(data)})
        else:
            self.report(data, "`ignore` must be a list of codes, such as `[looks-literal]`")


def ignored_codes(data: Data) -> Iterator[tuple[Data, str]]:
    for item in data.items or [data]:
        for code in item.text.replace(",", " ").split():
            yield item, code


def _listed(data: Data) -> ListedValues:
    return ListedValues(data.children)


def _is_name(data: Data) -> bool:
    return data.is_scalar and bool(grammar.regex("VARIABLE_NAME").fullmatch(data.text))


def _listed_tools(item: Data) -> Mapping[str, Function]:
    if item.entries is None:
        raise ValueError(
            "`functions` takes a path, such as `tools.json`, "
            'or a mapping, such as `search: "(query: word) -> list"`'
        )
    content = plain_json(item)
    return {} if is_providers_own(content) else tools_in(content)


@lru_cache(maxsize=4096)  # an entry that an edit left alone is the same Data, and so stays the same tool
def _tool(name: str, definition: Data) -> Function:
    known = ("name", "description", "strict", *SCHEMA_KEYS)
    for key, _ in definition.entries or ():
        if names := near_miss(key.text, known) if key.text not in known else None:
            raise ValueError(f"Unknown key {quote(key.text)}{did_you_mean(names)}")
        if key.text in ("properties", "required"):
            raise ValueError(f"`{key.text}` belongs under `parameters`")
    return tool_from(name, {key.text: plain_json(value) for key, value in definition.entries or ()})


def _function(key: Data, value: Data) -> Function:
    """Raises ValueError."""
    if value.entries is not None:
        return _tool(key.text, value)
    if not grammar.regex("TOOL_NAME").fullmatch(key.text):
        raise ValueError(f"A function's name may hold only {TOOL_NAME_RULE}")
    return parse_signature(key.text, value.text)
