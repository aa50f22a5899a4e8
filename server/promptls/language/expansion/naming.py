"""Names variants by what they say and not by where they stand, so an id outlives edits around it."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, assert_never

from promptls.language.expansion.matrix import Picks, reached_groups
from promptls.language.expansion.prompt import Filled, ResolvedPrompt, ResolvedWording
from promptls.language.variables import Axis, Origin, numbered_repeats
from promptls.syntax.document import Placement
from promptls.syntax.tree import (
    Alternative,
    Bracketed,
    BrokenCall,
    Call,
    Group,
    Included,
    ListArgument,
    Literal,
    Named,
    Node,
    ObjectArgument,
    Placeholder,
    Tag,
    Text,
    Variable,
)


@dataclass(frozen=True)
class Choice:
    """The alternative that a variant took from the group at `line` and `column`. All count from 1.

    `text` is the alternative's source. An absent optional is the last alternative, and empty.
    `path` is that of the fragment that holds the group, from the prompt's folder, or else None.
    """

    line: int
    column: int
    alternative: int
    text: str
    path: str | None = None


def choice_as_json(choice: Choice) -> dict[str, object]:
    return {name: value for name, value in vars(choice).items() if value is not None}


class Taken(NamedTuple):
    group: Group
    choice: Choice
    identity: str


class Naming:
    """The choices of one prompt's variants."""

    def __init__(self, prompt: ResolvedPrompt) -> None:
        self.prompt = prompt
        self._alternatives: dict[Group, list[Taken]] = {}
        self._placements: dict[Node, Placement] = {}

    def taken(self, picks: Picks) -> Iterator[Taken]:
        for group in reached_groups(self.prompt.groups, picks):
            yield self.alternatives_of(group)[picks[group]]

    def alternatives_of(self, group: Group) -> list[Taken]:
        if group not in self._alternatives:
            self._alternatives[group] = self._named(group)
        return self._alternatives[group]

    def _named(self, group: Group) -> list[Taken]:
        part = self.prompt.part_of[group]
        if part.root not in self._placements:
            self._placements[part.root] = Placement(part.line, part.text)
        line, column = self._placements[part.root].position(group.start)
        texts = [group.text_of(each) for each in group.children]
        return [
            Taken(group, Choice(line + 1, column + 1, index + 1, texts[index], part.path), identity)
            for index, identity in enumerate(numbered_repeats(texts))
        ]


def outline_of(nodes: Sequence[Node]) -> str:
    """All of a prompt that is written outside its groups."""
    parts: list[str] = []
    pending = list(reversed(nodes))
    while pending:
        node = pending.pop()
        match node:
            case Text():
                parts.append(node.value)
            case Group():
                parts.append("\0")
            case Variable() | Literal() | Placeholder() | Tag():
                parts.append(node.text)
            case Call():
                parts += node.sigil, node.name
                pending += reversed(node.children)
            case Named():
                parts.append(node.name)
                pending += reversed(node.children)
            case Included():
                parts += [node.use.text] if node.use.arguments else ()
                pending += reversed(node.children)
            case Alternative() | Bracketed() | ListArgument() | ObjectArgument() | BrokenCall():
                pending += reversed(node.children)
            case _:
                assert_never(node)
    return _digest("".join(parts))


class Lineage:
    """Tells a prompt's variants from equal ones in earlier prompts of the same outline."""

    def __init__(self, prompt: ResolvedPrompt, seen: Counter[object]) -> None:
        self.prompt = prompt
        self.outline = f"{len(prompt.groups)}:{outline_of(prompt.nodes)}"
        self.twins = seen[self.outline]
        seen[self.outline] += 1
        self._outlines: dict[Node, str] = {}
        # For each alternative of each outermost group: its name, and how many twins offer it there too.
        self.offers: list[list[tuple[str, int]]] = []
        for place, group in enumerate(prompt.groups):
            names = numbered_repeats([group.text_of(each) for each in group.children])
            keys = [(self.outline, place, name) for name in names]
            self.offers.append([(key[2], seen[key]) for key in keys])
            seen.update(keys)

    def id_of(self, filled: Filled, text: str, taken: Sequence[Taken]) -> str:
        repeat, offered = self._offers_taken(filled.picks)
        columns = self._columns
        values = _identities(
            [axis for axis in self.prompt.axes if axis.origin is not Origin.CASES], filled.indexes
        )
        if columns:
            values.append(("", self._row_identities[filled.indexes[columns[0].name]]))
        identities = [each.identity for each in taken]
        return _digest(json.dumps([self.outline, repeat, text, values, offered, identities]))

    def wording_of(self, wording: ResolvedWording, taken: Sequence[Taken]) -> str:
        """Nothing of the case goes into it. An alternative's source does not show what its fragments say."""
        repeat, _ = self._offers_taken(wording.picks)
        values = _identities(self.prompt.wording_axes, wording.indexes)
        identities = [each.identity for each in taken]
        identities += [self._outline_of(each.group.children[wording.picks[each.group]]) for each in taken]
        return _digest(json.dumps([self.outline, repeat, values, identities]))

    def _outline_of(self, alternative: Node) -> str:
        if alternative not in self._outlines:
            self._outlines[alternative] = outline_of(alternative.children)
        return self._outlines[alternative]

    def _offers_taken(self, picks: Picks) -> tuple[int, list[str]]:
        offers = [each[picks[group]] for group, each in zip(self.prompt.groups, self.offers, strict=True)]
        # It grows with each twin that has this variant, and is 0 if any one alternative is new.
        repeat = min((times for _, times in offers), default=self.twins)
        return repeat, [name for name, _ in offers]

    @cached_property
    def _columns(self) -> list[Axis]:
        return [axis for axis in self.prompt.axes if axis.origin is Origin.CASES]

    @cached_property
    def _row_identities(self) -> list[str]:
        """By the cells that the prompt uses, so that other rows and columns can change."""
        rows = zip(*(axis.values.every() for axis in self._columns), strict=True)
        return numbered_repeats(
            ["\0".join([each.as_typed() if each else "" for each in row]) for row in rows]
        )


def lineages(prompts: Sequence[ResolvedPrompt]) -> list[Lineage]:
    seen: Counter[object] = Counter()
    return [Lineage(prompt, seen) for prompt in prompts]


def _digest(text: str) -> str:
    import hashlib  # an application that only fills a prompt never needs it

    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:16]


def _identities(axes: Sequence[Axis], indexes: Mapping[str, int]) -> list[tuple[str, str]]:
    return [(axis.name, axis.values.identities(())[indexes[axis.name]]) for axis in axes]
