"""The files that `{{> name}}` inserts, and how much each of them adds."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from promptls.language.files import BadFile, File
from promptls.syntax.dialect import Dialect
from promptls.syntax.document import Document, PromptSpan
from promptls.syntax.tag_parser import fragment_names_in
from promptls.syntax.text import Source, trim
from promptls.syntax.tree import FragmentUse, Text, walk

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


class FragmentsByName(Mapping[str, Fragment]):
    """It lists the declared ones. One that lies beside the prompt is read when it is first asked for."""

    def __init__(
        self, declared: Mapping[str, Fragment], read_partial: Callable[[str], Fragment | None]
    ) -> None:
        """`read_partial` raises BadFile."""
        self._declared, self._read_partial = declared, read_partial
        self._partials: dict[str, Fragment | BadFile | None] = {}

    def partial(self, name: str) -> Fragment | BadFile | None:
        if name not in self._partials:
            try:
                self._partials[name] = self._read_partial(name)
            except BadFile as reason:
                self._partials[name] = BadFile(f"Cannot use `{partial_file(name)}`: {reason}")
        return self._partials[name]

    def __getitem__(self, name: str) -> Fragment:
        found = self._declared.get(name) or self.partial(name)
        if not isinstance(found, Fragment):
            raise KeyError(name)
        return found

    def __iter__(self) -> Iterator[str]:
        return iter(self._declared)

    def __len__(self) -> int:
        return len(self._declared)


class Fragments:
    """Those of one file that could be read. Each is measured once, however often it is used."""

    def __init__(
        self,
        declared: Mapping[str, Fragment],
        read_partial: Callable[[str], Fragment | None] = lambda _: None,
    ) -> None:
        self.by_name, self.read_partial = FragmentsByName(declared, read_partial), read_partial
        self._extents: dict[str, Extent] = {}

    def lies_beside(self, name: str) -> bool:
        """Whether an undeclared name has a file, be it readable or not."""
        return self.by_name.partial(name) is not None

    def extent(self, name: str, chain: tuple[str, ...] = ()) -> Extent:
        """Raises BadFile for a cycle, a chain that is too long, or an unreadable file beside the prompt."""
        if name not in self.by_name:
            if isinstance(reason := self.by_name.partial(name), BadFile):
                raise BadFile(*reason.args)
            return Extent()
        if name in chain:
            raise BadFile(f"Fragments include each other: {self._shown([*chain[chain.index(name) :], name])}")
        if name not in self._extents and len(chain) < MAX_INCLUDE_DEPTH:
            content = self.by_name[name].content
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
        reached = list(dict.fromkeys(each for each in names if each in self.by_name))
        seen = set(reached)
        for name in reached:
            for use in self.by_name[name].content.uses:
                if use.name in self.by_name and use.name not in seen:
                    seen.add(use.name)
                    reached.append(use.name)
        return reached

    def _shown(self, names: list[str]) -> str:
        return " → ".join(self.by_name[each].shown_path for each in names)


NO_FRAGMENTS = Fragments({})
