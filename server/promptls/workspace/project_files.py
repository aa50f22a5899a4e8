"""Which prompt names which file, and so what an included file can know of its includers."""

from collections import ChainMap
from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from promptls.analysis.file import Analysis
from promptls.language.config.front_matter import read_front_matter
from promptls.language.config.linking import Surroundings, link
from promptls.language.config.project import Project
from promptls.language.config.settings import Settings
from promptls.language.files import BadFile, File, NotText, is_prompt_file
from promptls.language.fragments import Fragments, names_used_in, partial_file
from promptls.language.template.scope import TOP, Scope
from promptls.syntax.lazy_regex import lazy_regex
from promptls.syntax.tag_parser import fragment_names_in
from promptls.workspace.disk import TooLarge
from promptls.workspace.files import Files, real_path
from promptls.workspace.reader import ProjectReader, reader_for

Item = TypeVar("Item")
UNREADABLE = (OSError, NotText, TooLarge)
MAX_INCLUDERS = 20  # that an open fragment learns from
_RULE_BELOW_COMMENTS = lazy_regex(rb"(?:\xef\xbb\xbf)?(?:(?:#[^\r\n]*+|[ \t]*+)[\r\n])++---")
_NAMING_KEYS = lazy_regex(rb"cases|data|include|functions|schema")
_OPENS_A_SCOPE = lazy_regex(r"\{\{~?(?:#|>[ \t]*+[\w-]++[ \t]++[^}~])")
_ORDERS_PER_FILE = 1_000_000


class Named(NamedTuple):
    """The real paths of the files that a prompt names. None of them was read for this."""

    paths: frozenset[Path] = frozenset()
    fragments: frozenset[Path] = frozenset()
    used_fragments: frozenset[Path] = frozenset()  # as far as its own text shows
    may_be_fragment: bool = True  # it has no front matter


class ProjectFiles:
    def __init__(self, files: Files) -> None:
        self.files = files
        self._named: dict[Path, tuple[Hashable, Named]] = {}

    def named_by(self, path: Path, project: Project) -> Named:
        real = real_path(path)
        version = self.files.version(real), project.path, project.text
        if path not in self._named or self._named[path][0] != version:
            try:
                self._named[path] = (
                    version,
                    _named_in(self.files.read(real), reader_for(self.files, path), project),
                )
            except UNREADABLE:
                return Named()
        return self._named[path][1]

    def is_named(self, real: Path) -> bool:
        """By any prompt that has been surveyed."""
        return any(real in named.paths for _, named in self._named.copy().values())

    def survey(self, paths: Iterable[Path]) -> "Survey":
        by_folder: dict[Path, Project] = {}
        projects = {}
        for path in paths:
            if path.parent not in by_folder:
                by_folder[path.parent] = reader_for(self.files, path).project
            projects[path] = by_folder[path.parent]
        return Survey(projects, {path: self.named_by(path, project) for path, project in projects.items()})


class Survey:
    """Some prompt files, as they were at one moment."""

    def __init__(self, projects: Mapping[Path, Project], named: Mapping[Path, Named]) -> None:
        self.projects, self.named = projects, named
        self._declarers: dict[Path, list[Path]] = {}
        for path, each in named.items():
            for fragment in each.fragments - {real_path(path)} if each.fragments else ():
                self._declarers.setdefault(fragment, []).append(path)

    def _is_fragment(self, path: Path) -> bool:
        may_be = self.named[path].may_be_fragment if path in self.named else True
        return may_be and bool(self._declarers) and real_path(path) in self._declarers

    def includers_of(self, path: Path) -> list[Path]:
        """The whole prompts that declare it, those that use it first. Empty if it is no fragment."""
        if not self._is_fragment(path):
            return []
        real = real_path(path)
        whole = [each for each in self._declarers[real] if not self._is_fragment(each)]
        return sorted(
            whole,
            key=lambda each: (
                real not in self.named[each].used_fragments,
                not self.named[each].used_fragments,
            ),
        )


def _named_in(file: File, reader: ProjectReader, project: Project) -> Named:
    settings = project.settings
    has_rule = file.content.removeprefix(b"\xef\xbb\xbf").startswith(b"---")
    is_rule_lower = not has_rule and _RULE_BELOW_COMMENTS.match(file.content)
    has_uses = b"{{>" in file.content or b"{{~>" in file.content
    if not (settings.paths or is_rule_lower or has_uses or (has_rule and _NAMING_KEYS.search(file.content))):
        return Named(may_be_fragment=not has_rule)
    text = file.text
    front_matter = read_front_matter(text.split("\n"), settings)
    settings, paths, fragments = front_matter.settings, set(), {}
    for named in settings.paths:
        with suppress(BadFile):
            paths.add(path := reader.locate(named.value.text, named.folder))
            if settings.include.get(named.key.text) is named:
                fragments[named.key.text] = path
    used = fragment_names_in(text)
    for name, path in _partials_reached(
        used - settings.include.keys(), fragments.values(), settings, reader
    ).items():
        paths.add(path)
        fragments[name] = path
    return Named(
        frozenset(paths),
        frozenset(fragments.values()),
        frozenset(path for name, path in fragments.items() if name in used),
        may_be_fragment=not front_matter.body_start,
    )


def _partials_reached(
    names: set[str], declared: Iterable[Path], settings: Settings, reader: ProjectReader
) -> dict[str, Path]:
    """The files beside a prompt that it uses without declaring them, also through other fragments."""
    found: dict[str, Path] = {}
    files, pending = reader.dependencies.files, sorted(names)
    unread = [path for path in declared if is_prompt_file(path)]
    while pending or unread:
        with suppress(BadFile, *UNREADABLE):
            if unread:
                pending += sorted(files.read(unread.pop()).summary(names_used_in))
            elif (name := pending.pop()) not in found and name not in settings.include:
                found[name] = reader.locate(partial_file(name))
                unread.append(found[name])
    return found


def surroundings_of(reader: ProjectReader, includers: Sequence[Path] = ()) -> Surroundings:
    """A fragment is read with the settings of its first includer, and the names that the others declare."""
    linked: dict[Path, Settings] = {}
    scopes: dict[Path, Scope] = {}  # of the includers that use it
    for path in includers[:MAX_INCLUDERS]:
        with suppress(*UNREADABLE):
            text = reader.dependencies.read(path).text
            linked[path] = _linked_settings(text, ProjectReader(reader.dependencies, path))
            if (scope := _scope_in(text, linked[path], reader, path)) is not None:
                scopes[path] = scope
    if not linked:
        return Surroundings(reader.project.settings, reader)
    others = tuple((path.name, linked[path], scope) for path, scope in scopes.items() if path != includers[0])
    return Surroundings(
        _merged(list(linked.values())),
        reader,
        scope=scopes.get(includers[0], TOP),
        includers=tuple(includers),
        other_readings=others,
    )


def _scope_in(text: str, settings: Settings, fragment_reader: ProjectReader, includer: Path) -> Scope | None:
    """The blocks around the includer's first use of the reader's file. None if it has none."""
    fragments, wanted = settings.fragments, real_path(fragment_reader.path)
    used = [fragments.by_name[name] for name in fragments.reached_from(fragment_names_in(text))]
    if not any(fragment.file.path == wanted for fragment in used):
        return None
    if not any(map(_OPENS_A_SCOPE.search, [text, *(fragment.content.text for fragment in used)])):
        return TOP  # without parsing the includer
    reader = ProjectReader(fragment_reader.dependencies, includer)
    return Analysis(text, Surroundings(reader.project.settings, reader)).scope_of_fragment(wanted) or TOP


def _linked_settings(text: str, reader: ProjectReader) -> Settings:
    front_matter = read_front_matter(text.split("\n"), reader.project.settings)
    return link(front_matter.settings, Surroundings(reader=reader))[0]


def _merged(linked: Sequence[Settings]) -> Settings:
    def union(mappings: Iterable[Mapping[str, Item]]) -> dict[str, Item]:
        return dict(ChainMap(*map(dict, mappings)))

    # The variables of different files must not move together.
    variables = (
        {
            name: axis._replace(order=number * _ORDERS_PER_FILE + axis.order, key=None)
            for name, axis in each.variables.items()
        }
        for number, each in enumerate(linked)
    )
    return replace(
        linked[0],
        variables=union(variables),
        declared=union(each.declared for each in linked),
        file_of_tool=union(each.file_of_tool for each in linked),
        inputs=union(each.inputs for each in linked),
        include=union(each.include for each in linked),
        fragments=Fragments(
            union(each.fragments.by_name for each in linked), linked[0].fragments.read_partial
        ),
        broken_keys=frozenset().union(*(each.broken_keys for each in linked)) - {"answer", "checks"},
        answer=None,
        checks=(),
        split_lines=False,
    )
