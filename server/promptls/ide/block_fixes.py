"""The quick fixes that change all the tags of a block, or the value that it loops over."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from promptls.analysis.file import Analysis
from promptls.analysis.placed import PlacedProblem
from promptls.ide.actions import Action
from promptls.ide.bound import BlockTag, bound_at
from promptls.ide.cursor import trees
from promptls.language.template.binding import Binder
from promptls.language.template.scope import Standing
from promptls.language.variables import Origin
from promptls.syntax.document import Placement
from promptls.syntax.text import Edit
from promptls.syntax.tree import BlockClose, BlockElse, BlockOpen, Branching, Variable
from promptls.syntax.walking import walk


def block_fixes(analysis: Analysis, placed: PlacedProblem) -> Iterator[Action]:
    """For a problem with the operand of a block's tag."""
    is_about_tags = placed.code in ("bad-block", "undefined-variable")
    bound = bound_at(analysis, placed.range.start) if is_about_tags else None
    if bound is None:
        return
    *_, tag, operand = [None, *bound.cursor.path]
    if not (isinstance(tag, Branching) and isinstance(operand, Variable)):
        return
    here = _PlacedTag(tag, bound.cursor.placement)
    if placed.code == "bad-block" and tag.name == "each":
        if edits := _doubled_brackets(analysis, operand):
            yield Action(
                "Make its values one list, with double brackets", "quickfix", partial(list, edits), placed
            )
        for helper in "if", "with":
            change = partial(_changed_to, helper, analysis, here)
            yield Action(f"Change the block to `#{helper}`", "quickfix", change, placed)
    elif isinstance(tag, BlockOpen) and bound.binder.inside_of[tag][-1].standing is Standing.UNDECLARED:
        escape = partial(_escaped, analysis, here)
        yield Action("Escape the block's tags, to keep them as text", "quickfix", escape, placed)


class _PlacedTag(NamedTuple):
    tag: BlockTag
    placement: Placement

    def edit(self, start: int, end: int, text: str) -> Edit:
        return Edit(self.placement.range(start, end), text)

    def renamed(self, helper: str) -> Edit:
        return self.edit(self.tag.name_start, self.tag.name_start + len(self.tag.name), helper)


def _partners(analysis: Analysis, opener: _PlacedTag) -> Iterator[_PlacedTag]:
    """Its `else`s and its end."""
    line, depth = opener.placement.line, None
    span = analysis.document.prompt_at(line)
    binder = Binder(analysis.settings, analysis.scope_before(line), floor=len(analysis.surroundings.scope))
    for tree in trees(analysis, line, span.last if span else line):
        for tag in (node for node in walk([tree.root]) if isinstance(node, BlockTag)):
            before = len(binder.blocks.scope)
            is_syntax = isinstance(binder.bound(tag), BlockTag)
            if depth is None:
                depth = len(binder.blocks.scope) if tag.start == opener.tag.start else None
            elif len(binder.blocks.scope) < depth:
                is_own = isinstance(tag, BlockClose) and tag.name == opener.tag.name
                yield from [_PlacedTag(tag, tree.placement)] if is_own else []
                return
            elif isinstance(tag, BlockElse) and before == depth and is_syntax:
                yield _PlacedTag(tag, tree.placement)


def _changed_to(helper: str, analysis: Analysis, here: _PlacedTag) -> list[Edit]:
    tag = here.tag
    assert isinstance(tag, Branching)
    edits = [here.renamed(helper)]
    if helper == "if" and tag.item_names:
        names_end = tag.start + tag.text.rindex("|") + 1
        edits.append(here.edit(tag.arguments[0].end, names_end, ""))
    partners = _partners(analysis, here) if isinstance(tag, BlockOpen) else ()
    return edits + [end.renamed(helper) for end in partners if isinstance(end.tag, BlockClose)]


def _escaped(analysis: Analysis, opener: _PlacedTag) -> list[Edit]:
    tags = [opener, *_partners(analysis, opener)]
    return [each.edit(each.tag.start, each.tag.start, "\\") for each in tags if not each.tag.backslashes % 2]


def _doubled_brackets(analysis: Analysis, operand: Variable) -> list[Edit]:
    """Under `vars`, a list gives the variable one value after another."""
    text, mapping = analysis.front_matter.text, analysis.front_matter.mapping
    axis = analysis.settings.variables.get(operand.name)
    section = mapping.get("vars") if mapping else None
    values = section.get(operand.name) if section else None
    if not (axis and axis.origin is Origin.VARS and values and values.items) or operand.fields:
        return []
    end = len(text[: values.end].rstrip())
    written = text[values.start : end]
    if not written.startswith(("[", "-")):
        return []  # an anchor or an alias
    doubled = f"[{written}]" if written.startswith("[") else "- " + written.replace("\n", "\n  ")
    return [Edit(Placement(0, text).range(values.start, end), doubled)]
