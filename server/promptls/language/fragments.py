"""The files that `{{> name}}` inserts, and how much each of them adds."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from promptls.language.files import BadFile, File
from promptls.syntax.dialect import Dialect
from promptls.syntax.document import Document, PromptSpan
from promptls.syntax.tag_parser import fragment_names_in
from promptls.syntax.text import Source, trim
from promptls.syntax.tree import FragmentUse, Text
from promptls.syntax.walking import walk

MAX_INCLUDE_DEPTH = 16
MAX_INCLUDED_CHARACTERS = 32_000_000
MAX_INCLUDED_NODES = 200_000  # each use gets its own copy of them


class Extent(NamedTuple):
    """What a fragment adds, with all that it includes."""

    characters: int = 0
    nodes: int = 0
    nesting: int = 0  # of groups and calls
    depth: int = 0  # of fragments


@dataclass(frozen=True, eq=False)
class Content:
    text: str  # without the blank lines at its edges
    document: Document | None = None  # None for plain text
    span: PromptSpan | None = None
    uses: tuple[FragmentUse, ...] = ()
    own: Extent = field(default_factory=Extent)


def names_used_in(file: File) -> set[str]:
    """Of fragments. Raises NotText."""
    return fragment_names_in(file.text)


def read_fragment(file: File, dialect: Dialect | None) -> Content:
    """Without a dialect it is plain text. Raises BadFile or NotText."""
    text = file.text
    if dialect is None:
        return Content(trim(text), own=Extent(len(text), 1, 1, 1))
    document = Document(Source(text), 0, dialect)
    spans = list(document.prompts())
    if len(spans) > 1:
        raise BadFile(f"a fragment is one prompt, and a second starts on line {spans[1].first + 1}")
    roots = [line.block.root for line in document.lines if line.block]
    nodes = [each for each in walk(roots) if type(each) is not Text]
    return Content(
        trim(text),
        document,
        spans[0] if spans else None,
        tuple(each for each in nodes if isinstance(each, FragmentUse)),
        Extent(len(text), len(nodes) + 1, max((each.depth for each in roots), default=0) + 2, 1),
    )


class Fragment(NamedTuple):
    file: File
    shown_path: str  # from the including file's folder
    content: Content
    is_partial: bool = False  # found beside the prompt, and not declared


def partial_file(name: str) -> str:
    """Where an undeclared fragment is looked for."""
    return f"_{name}.prompt"


class Fragments:
    """Those of one file. Each is read when it is first asked for, and measured once.

    So a prompt pays only for the fragments that it uses, however many its project declares.
    """

    def __init__(self, read: Callable[[str], Fragment | None] = lambda _: None) -> None:
        """`read` raises BadFile. It gives None if a name has no file, or its fault is told elsewhere."""
        self._read = read
        self._found: dict[str, Fragment | BadFile | None] = {}
        self._extents: dict[str, Extent] = {}

    def get(self, name: str) -> Fragment | None:
        """None if it cannot be read."""
        found = self._outcome(name)
        return found if isinstance(found, Fragment) else None

    def __getitem__(self, name: str) -> Fragment:
        """For a name that `reached_from` gave."""
        fragment = self.get(name)
        assert fragment is not None
        return fragment

    def has_file(self, name: str) -> bool:
        """Be it readable or not."""
        return self._outcome(name) is not None

    def _outcome(self, name: str) -> Fragment | BadFile | None:
        if name not in self._found:
            try:
                self._found[name] = self._read(name)
            except BadFile as reason:
                self._found[name] = BadFile(*reason.args)  # without its traceback
        return self._found[name]

    def extent(self, name: str, chain: tuple[str, ...] = ()) -> Extent:
        """Raises BadFile for a cycle, a chain that is too long, or a file that cannot be read."""
        if not self.get(name):
            if isinstance(reason := self._outcome(name), BadFile):
                raise BadFile(*reason.args)
            return Extent()
        if name in chain:
            raise BadFile(f"Fragments include each other: {self._shown([*chain[chain.index(name) :], name])}")
        if name not in self._extents and len(chain) < MAX_INCLUDE_DEPTH:
            content = self[name].content
            inner = [self.extent(use.name, (*chain, name)) for use in content.uses]
            self._extents[name] = Extent(
                content.own.characters + sum(each.characters for each in inner),
                content.own.nodes + sum(each.nodes for each in inner),
                content.own.nesting + max((each.nesting for each in inner), default=0),
                1 + max((each.depth for each in inner), default=0),
            )
        if name not in self._extents or len(chain) + self._extents[name].depth > MAX_INCLUDE_DEPTH:
            start = self._shown([*chain, name][:3])
            raise BadFile(f"Fragments nest deeper than the limit of {MAX_INCLUDE_DEPTH}: {start} → …")
        return self._extents[name]

    def reached_from(self, names: Iterable[str]) -> list[str]:
        """These, and all that they include."""
        reached = list(dict.fromkeys(each for each in names if self.get(each)))
        seen = set(reached)
        for name in reached:
            for use in self[name].content.uses:
                if use.name not in seen and self.get(use.name):
                    seen.add(use.name)
                    reached.append(use.name)
        return reached

    def _shown(self, names: list[str]) -> str:
        return " → ".join(self[each].shown_path for each in names)


NO_FRAGMENTS = Fragments()
