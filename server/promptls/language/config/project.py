"""Project config: defaults for the front matter's keys, from TOML."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from promptls.language.config.keys import read_settings
from promptls.language.config.misreads import unfilled_variables
from promptls.language.config.settings import Settings
from promptls.language.data import Data, DataError
from promptls.language.diagnostic import Diagnostic, diagnostic_at
from promptls.language.files import File, NotText
from promptls.syntax.document import Placement
from promptls.syntax.problem import Problem

CONFIG_NAMES = ("promptls.toml", "pyproject.toml")
_PLACE_IN_MESSAGE = re.compile(r" \(at (?:line (\d+), column (\d+)|end of document)\)")


@dataclass(frozen=True)
class Project:
    settings: Settings = field(default_factory=Settings)
    path: str = ""
    text: str = ""
    mapping: Data | None = None
    key_spans: Mapping[tuple[str | int, ...], list[tuple[int, int]]] = field(default_factory=dict)
    diagnostics: tuple[Diagnostic, ...] = ()

    def with_problems(self, problems: Iterable[Problem]) -> Self:
        place = Placement(0, self.text).range
        added = [
            diagnostic_at(
                place(problem.start, problem.end), problem.code, problem.severity or "error", problem.message
            )
            for problem in problems
        ]
        return replace(self, diagnostics=(*self.diagnostics, *added))

    @property
    def has_errors(self) -> bool:
        return any(each.severity == "error" for each in self.diagnostics)


def unreadable_project(path: str, message: str, line: int = 1, column: int = 1, text: str = "") -> Project:
    error = Diagnostic("front-matter", "error", message, line, column, line, column + 1)
    return Project(path=path, text=text, diagnostics=(error,))


def read_project(file: File) -> Project | None:
    """None for a pyproject.toml that says nothing of promptls."""
    path, is_pyproject = str(file.path), file.path.name == "pyproject.toml"
    if is_pyproject and b"promptls" not in file.content:
        return None
    from promptls.language.config.toml import from_toml  # most runs have no config to wait for

    try:
        text = file.text
    except NotText as error:
        return unreadable_project(path, f"Cannot read the config: {error}", error.line, error.column)
    try:
        toml = from_toml(text, ("tool", "promptls") if is_pyproject else ())
    except (ValueError, DataError, RecursionError) as error:
        reason = str(error) if isinstance(error, ValueError) else "it is nested too deeply"
        place = _PLACE_IN_MESSAGE.search(reason)
        line, column = (int(place[1]), int(place[2])) if place and place[1] else (len(text.splitlines()), 1)
        return unreadable_project(path, f"Bad TOML: {_PLACE_IN_MESSAGE.sub('', reason)}", line, column, text)
    if toml is None:
        return None
    settings, problems = read_settings(toml.data, Settings(), file)
    problems += unfilled_variables(text, toml.data, settings)
    if not is_pyproject and (tool := toml.data.get("tool")) and tool.get("promptls"):
        message = "`[tool.promptls]` belongs in pyproject.toml. Here the keys stand at the top level"
        problems.append(Problem("front-matter", message, tool.start, tool.end, (), "warning"))
    settings = replace(settings, broken_keys=frozenset())
    return Project(settings, path, text, toml.data, toml.key_spans).with_problems(problems)
