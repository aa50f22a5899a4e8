"""Which prompt names which file, and so what an included file can know of its includers."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

from promptls.analysis.file import Analysis
from promptls.language.config.front_matter import read_front_matter
from promptls.language.config.linking import Surroundings, link
from promptls.language.config.project import Project
from promptls.language.config.settings import Declaration, Settings
from promptls.language.files import BadFile, File, NotText, is_prompt_file
from promptls.language.fragments import Fragment, Fragments, names_used_in, partial_file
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
_NAMING_KEYS = lazy_regex(rb"cases|data|include|functions|schema|python")
_OPENS_A_SCOPE = lazy_regex(r"\{\{~?(?:#|>[ \t]*+[\w-]++[ \t]++[^}~])")
_ORDERS_PER_FILE = 1_000_000


class NamedFiles(NamedTuple):
    """The real paths of the files that a prompt reads, whether they are there or not."""

    paths: frozenset[Path] = frozenset()
    fragments: frozenset[Path] = frozenset()  # that it declares itself, or uses
    used_fragments: frozenset[Path] = frozenset()  # also through others
    may_be_fragment: bool = True  # it has no front matter


class ProjectFiles:
    def __init__(self, files: Files) -> None:
        self.files = files
        self._named: dict[Path, tuple[Hashable, NamedFiles]] = {}
        self._in_config: dict[str, tuple[str, frozenset[Path]]] = {}

    def named_by(self, path: Path, project: Project) -> NamedFiles:
        """Only its front matter is parsed, and again only if it or a fragment that it uses has changed."""
        real = real_path(path)

        def version(named: NamedFiles) -> Hashable:
            return project.path, project.text, *map(self.files.version, [real, *sorted(named.used_fragments)])

        old_version, named = self._named.get(path, (None, NamedFiles()))
        if old_version != version(named):
            try:
                named = _named_in(self.files.read(real), reader_for(self.files, path), project)
            except UNREADABLE:
                return NamedFiles()
            self._named[path] = version(named), named
        return named

    def fragments_of(self, project: Project) -> frozenset[Path]:
        """The real paths under its `include`."""
        text, found = self._in_config.get(project.path, ("", frozenset()))
        if text != project.text:
            reader = reader_for(self.files, Path(project.path))
            found = frozenset(_located(project.settings.include.values(), reader))
            self._in_config[project.path] = project.text, found
        return found

    def is_named(self, real: Path) -> bool:
        """By any prompt that has been surveyed, or by its config."""
        return any(real in named.paths for _, named in self._named.copy().values()) or any(
            real in fragments for _, fragments in self._in_config.copy().values()
        )

    def survey(self, paths: Iterable[Path]) -> "PromptFiles":
        by_folder: dict[Path, Project] = {}
        projects = {}
        for path in paths:
            if path.parent not in by_folder:
                by_folder[path.parent] = reader_for(self.files, path).project
            projects[path] = by_folder[path.parent]
        named = {path: self.named_by(path, project) for path, project in projects.items()}
        configs = {project.path: project for project in by_folder.values()}
        declared_by = {path: config for config in configs for path in self.fragments_of(configs[config])}
        return PromptFiles(projects, named, declared_by)


class PromptFiles:
    """Some prompt files, as they were at one moment."""

    def __init__(
        self,
        projects: Mapping[Path, Project],
        named: Mapping[Path, NamedFiles],
        declared_by: Mapping[Path, str],
    ) -> None:
        """`declared_by` has the config of each fragment that one declares."""
        self.projects, self.named, self._declared_by = projects, named, declared_by
        self._namers: dict[Path, list[Path]] = {}
        for path, its_files in named.items():
            for fragment in its_files.fragments - {real_path(path)} if its_files.fragments else ():
                self._namers.setdefault(fragment, []).append(path)

    def includers_of(self, path: Path) -> list[Path]:
        """The whole prompts that use or declare it, those that use it first. Empty if it is no fragment.

        For one that only a config declares, any prompt of that project stands in.
        """
        if not self._is_fragment(path):
            return []
        real = real_path(path)
        whole = [each for each in self._namers.get(real, ()) if not self._is_fragment(each)]
        if not whole and real in self._declared_by:
            return self._a_prompt_of.get(self._declared_by[real], [])
        return sorted(whole, key=lambda each: real not in self.named[each].used_fragments)

    def _is_fragment(self, path: Path) -> bool:
        may_be = self.named[path].may_be_fragment if path in self.named else True
        if not (may_be and (self._namers or self._declared_by)):
            return False
        real = real_path(path)
        return real in self._namers or real in self._declared_by

    @cached_property
    def _a_prompt_of(self) -> dict[str, list[Path]]:
        whole = [path for path in self.projects if not self._is_fragment(path)]
        return {self.projects[path].path: [path] for path in reversed(whole)}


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


def _named_in(file: File, reader: ProjectReader, project: Project) -> NamedFiles:
    settings = project.settings
    has_rule = file.content.removeprefix(b"\xef\xbb\xbf").startswith(b"---")
    is_rule_lower = not has_rule and _RULE_BELOW_COMMENTS.match(file.content)
    has_uses = b"{{>" in file.content or b"{{~>" in file.content
    names_files = has_rule and _NAMING_KEYS.search(file.content)
    if not (settings.paths_always_read or is_rule_lower or has_uses or names_files):
        return NamedFiles(may_be_fragment=not has_rule)
    front_matter = read_front_matter(file.text.split("\n"), settings)
    settings = front_matter.settings
    used = _fragments_used(file, settings, reader)
    fragments = used.union(_located(settings.own_fragments.values(), reader))
    paths = fragments.union(_located(settings.paths_always_read, reader))
    return NamedFiles(paths, fragments, used, may_be_fragment=not front_matter.body_start)


def _located(declarations: Iterable[Declaration], reader: ProjectReader) -> Iterator[Path]:
    for named in declarations:
        with suppress(BadFile):
            yield reader.locate(named.value.text, named.folder)


def _fragments_used(file: File, settings: Settings, reader: ProjectReader) -> frozenset[Path]:
    """By the texts alone, so a use in code counts too."""
    found: set[Path] = set()
    names = list(file.summary(names_used_in))
    seen = set(names)
    for name in names:
        named = settings.include.get(name)
        with suppress(BadFile, *UNREADABLE):
            path = (
                reader.locate(named.value.text, named.folder) if named else reader.locate(partial_file(name))
            )
            found.add(path)
            if is_prompt_file(path):
                inner = reader.dependencies.files.read(path).summary(names_used_in) - seen
                names += inner
                seen |= inner
    return frozenset(found)


def _scope_in(text: str, settings: Settings, fragment_reader: ProjectReader, includer: Path) -> Scope | None:
    """The blocks around the includer's first use of the reader's file. None if it has none."""
    fragments, wanted = settings.fragments, real_path(fragment_reader.path)
    used = [fragments[name] for name in fragments.reached_from(fragment_names_in(text))]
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
        """The earlier wins."""
        merged: dict[str, Item] = {}
        for mapping in reversed(list(mappings)):
            merged |= mapping
        return merged

    def first_readable(name: str) -> Fragment | None:
        return next(filter(None, (settings.fragments.get(name) for settings in linked)), None)

    # The variables of different files must not move together.
    variables = (
        {
            name: axis._replace(order=number * _ORDERS_PER_FILE + axis.order, key=None)
            for name, axis in settings.variables.items()
        }
        for number, settings in enumerate(linked)
    )
    return replace(
        linked[0],
        variables=union(variables),
        declared=union(each.declared for each in linked),
        file_of_tool=union(each.file_of_tool for each in linked),
        inputs=union(each.inputs for each in linked),
        include=union(each.include for each in linked),
        fragments=Fragments(first_readable),
        broken_keys=frozenset().union(*(each.broken_keys for each in linked)) - {"answer", "checks"},
        answer=None,
        checks=(),
        split_lines=False,
    )
