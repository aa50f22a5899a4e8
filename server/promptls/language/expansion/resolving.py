"""Turns a prompt's lines into one run of bound nodes, with each fragment's nodes in place of its use."""

import posixpath
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from promptls.language.config.settings import Settings
from promptls.language.files import BadFile
from promptls.language.fragments import MAX_INCLUDED_NODES, Fragment
from promptls.language.template.binding import Binder
from promptls.language.template.scope import TOP, Scope
from promptls.syntax import builder
from promptls.syntax.document import Document, Placement, PromptSpan
from promptls.syntax.limits import MAX_NESTING
from promptls.syntax.scanner import LineKind
from promptls.syntax.text import Range
from promptls.syntax.tree import FragmentUse, Group, Included, Node, Note, Tag, Text, count_variants


class Part(NamedTuple):
    """A block of the prompt or of a fragment. The offsets in `root` count from its start."""

    line: int
    text: str
    root: Node
    path: str | None = None  # a fragment's, from the prompt's folder
    use: Range | None = None  # where the prompt itself includes that, or the fragment that does

    def range_of(self, start: int, end: int) -> Range:
        return Placement(self.line, self.text).range(start, end)

    def own_nodes(self) -> Iterator[Node]:
        """Not those of the fragments that it includes."""
        pending = [self.root]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.use.children if isinstance(node, Included) else node.children)


class Resolved(NamedTuple):
    nodes: list[Node]
    parts: list[Part]


def resolve_prompt(
    document: Document, span: PromptSpan, settings: Settings, path: str | None = None
) -> Resolved:
    """The fragments must be free of cycles and within their limits. `path` is given for a fragment."""
    resolver = _Resolver(settings, frozenset())
    nodes = resolver.nodes_of(document, span, TOP, path, None)
    if resolver.unpaired:  # they are text, which changes what the names after them read
        resolver = _Resolver(settings, frozenset(resolver.unpaired))
        nodes = resolver.nodes_of(document, span, TOP, path, None)
    return Resolved(nodes, resolver.parts)


def count_fragment_variants(settings: Settings, name: str) -> int | None:
    """The ways to choose in one use. None if it cannot be used."""
    try:
        extent = settings.fragments.extent(name)
    except BadFile:
        return None
    if extent.nodes > MAX_INCLUDED_NODES or extent.nesting > MAX_NESTING or not settings.fragments.get(name):
        return None
    content = settings.fragments[name].content
    if not (content.document and content.span):
        return 1
    nodes = resolve_prompt(content.document, content.span, settings, name).nodes
    return count_variants([group for node in nodes for group in node.groups])


def folder_of(fragment_path: str | None) -> str:
    """As a Binder takes it."""
    return "" if fragment_path is None else posixpath.dirname(fragment_path) or "."


def span_of(fragment: Fragment) -> PromptSpan | None:
    """A partial keeps the blank lines at its edges, as in Dotprompt."""
    document = fragment.content.document
    return (
        PromptSpan(0, len(document.lines) - 1) if document and fragment.is_partial else fragment.content.span
    )


class _Resolver:
    def __init__(self, settings: Settings, as_text: frozenset[Tag]) -> None:
        self._settings, self._as_text = settings, as_text
        self.parts: list[Part] = []
        self.unpaired: set[Tag] = set()

    def nodes_of(
        self, document: Document, span: PromptSpan, scope: Scope, path: str | None, use: Range | None
    ) -> list[Node]:
        def include(inner_use: FragmentUse, inner_scope: Scope) -> Node:
            return self._included(
                inner_use, inner_scope, use or part.range_of(inner_use.start, inner_use.end)
            )

        binder = Binder(
            self._settings,
            scope,
            floor=len(scope),
            folder=folder_of(path),
            include=include,
            as_text=self._as_text,
        )
        nodes: list[Node] = []
        plain: list[str] = []
        is_first, has_long_notes = True, False
        for number in range(span.first, span.last + 1):
            line = document.lines[number]
            if line.continues_block or line.kind in (LineKind.COMMENT, LineKind.SEPARATOR):
                continue
            plain.append("" if is_first else "\n")
            is_first = False
            if line.block is None:
                plain.append(document.source.lines[number])
                continue
            part = Part(number, line.block.text, document.root_at(number, line.block), path, use)
            if path or "{{" in part.text:
                part = part._replace(root=binder.bound(part.root))
            self.parts.append(part)
            nodes.append(Text(0, 0, "".join(plain)))
            nodes += [part.root] if isinstance(part.root, Group) else part.root.children
            plain, has_long_notes = [], has_long_notes or bool(line.block.open_note)
        binder.blocks.finish()
        self.unpaired |= binder.blocks.unpaired
        nodes.append(Text(0, 0, "".join(plain)))
        return _with_notes_joined(nodes) if has_long_notes else nodes

    def _included(self, use: FragmentUse, scope: Scope, outermost: Range) -> Node:
        fragment = self._settings.fragments.get(use.name)
        if fragment is None:
            return use
        document, span = fragment.content.document, span_of(fragment)
        nodes: list[Node] = [] if document else [Text(0, 0, fragment.content.text)]
        if document and span:
            nodes = self.nodes_of(document, span, scope, fragment.shown_path, outermost)
        return builder.included(use, nodes, fragment.is_partial)


def _with_notes_joined(nodes: list[Node]) -> list[Node]:
    """A comment of several lines becomes one node. One that is never closed stays text."""
    joined: list[Node] = []
    opener: Note | None = None
    texts: list[str] = []
    for node in nodes:
        if opener is None and isinstance(node, Note) and node.goes_on:
            opener, texts = node, [node.text]
        elif opener is None:
            joined.append(node)
        elif isinstance(node, Note | Text):
            texts.append(node.text if isinstance(node, Note) else node.value)
            if isinstance(node, Note) and not node.goes_on:
                joined.append(replace(opener, text="".join(texts), goes_on=False))
                opener = None
    return [*joined, Text(0, 0, "".join(texts))] if opener else joined
