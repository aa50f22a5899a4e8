"""Pin: reduces a file to one wording. Its cases, its checks and the variables of its cases stay."""

import json
import posixpath
from collections.abc import Iterator

from promptls.analysis.file import Analysis
from promptls.language.config.settings import Settings
from promptls.language.diagnostic import PromptError
from promptls.language.expansion.matrix import Picks, reached_groups
from promptls.language.expansion.prompt import ResolvedWording
from promptls.language.expansion.resolving import count_fragment_variants, folder_of, span_of
from promptls.language.expansion.variants import Variants, typed_messages
from promptls.language.fragments import Fragment
from promptls.language.messages import images_in
from promptls.language.variables import Origin
from promptls.rewriting.front_matter_edits import edited, set_key, without_entry
from promptls.rewriting.inlining import Inlined, with_fragments_in_place
from promptls.rewriting.measured import Measured, with_measured
from promptls.rewriting.outcomes import Unwritable
from promptls.rewriting.outline import outline_of
from promptls.rewriting.pieces import Piece, PieceKind, prompt_pieces, write_pieces
from promptls.rewriting.pinned_values import reads_same_values, with_one_value_each
from promptls.rewriting.promises import require_no_new_errors
from promptls.syntax.document import Document, PromptSpan
from promptls.syntax.text import Edit, Position, Range
from promptls.syntax.tree import FragmentUse, Group, Node, Variable

_HISTORY = "history"


def pinned_source(
    analysis: Analysis, number: int, wording: int, model: str | None = None, measured: Measured | None = None
) -> str:
    """Of that wording of that prompt, both from 0. Raises Unwritable.

    `model` replaces the file's own, and `measured` says how the stored requests were sent.
    """
    prompt, document = analysis.prompts()[number], analysis.document
    _, picks, indexes = chosen = prompt.wording(wording)
    in_order = (picks[each] for each in reached_groups(prompt.groups, picks))
    pieces, own_picks = _chosen_pieces(document, prompt.span, in_order, analysis.settings)
    body = write_pieces(pieces, own_picks, analysis.settings)
    spans = list(document.prompts())
    # The comments above the first prompt are about the file.
    start = Position(spans[0].first if number == 0 else document.body_start, 0)
    after = edited(analysis, Edit(Range(start, analysis.source.end), body + "\n"))
    after = with_one_value_each(after, prompt, indexes)
    after = _without_unused_fragments(after, analysis)
    if model and analysis.settings.models not in ((), (model,)):
        after = edited(after, set_key(after, "model", json.dumps(model, ensure_ascii=False)))
    after = _with_history_declared(with_measured(after, measured) if measured else after)
    require_no_new_errors(analysis, after)
    pinned = after.prompts()
    if [each.wording_count for each in pinned] != [1] or not _fills_alike(pinned[0].wording(0), chosen):
        raise Unwritable("This wording would read differently as source")
    return after.source.text


def _fills_alike(pinned: ResolvedWording, chosen: ResolvedWording) -> bool:
    return (
        reads_same_values(pinned, chosen)
        and outline_of(pinned) == outline_of(chosen)
        and _images_of(pinned) == _images_of(chosen)
    )


def _images_of(wording: ResolvedWording) -> list[str]:
    """In its first case. A path that moves from a table to `vars` may lead elsewhere."""
    prompt = wording.prompt
    if not (prompt.may_have_images and prompt.case_count):
        return []
    try:
        variant = Variants([prompt])[prompt.index_of(0, wording.number)]
        return [image.url for image in images_in(typed_messages(variant))]
    except PromptError:
        return []


def _chosen_pieces(
    document: Document, span: PromptSpan, in_order: Iterator[int], settings: Settings, folder: str = "."
) -> tuple[list[Piece], Picks]:
    """`in_order` has the pick of each group as it is reached. A fragment that has groups is written out."""
    picks: Picks = {}
    inlined: dict[Node, Inlined] = {}
    blocks = [line.block for line in document.lines[span.first : span.last + 1] if line.block]
    pending: list[Node] = [
        (span.first == span.last and each.bare_choice) or each.root for each in reversed(blocks)
    ]
    while pending:
        node = pending.pop()
        if isinstance(node, Group):
            picks[node] = next(in_order)
            pending.append(node.children[picks[node]])
        elif isinstance(node, FragmentUse) and _has_groups(node, settings):
            inlined[node] = _chosen_fragment(settings.fragments[node.name], in_order, settings, folder)
        else:
            pending += reversed(node.children)
    return with_fragments_in_place(prompt_pieces(document, span, picks), inlined, settings.dialect), picks


def _has_groups(use: FragmentUse, settings: Settings) -> bool:
    is_escaped = use.backslashes % 2
    return not is_escaped and (count_fragment_variants(settings, use.name) or 1) > 1


def _chosen_fragment(
    fragment: Fragment, in_order: Iterator[int], settings: Settings, outer_folder: str
) -> Inlined:
    document, span, folder = fragment.content.document, span_of(fragment), folder_of(fragment.shown_path)
    assert document and span
    pieces, _ = _chosen_pieces(document, span, in_order, settings, folder)
    without_comments = [piece for piece in pieces if piece.value or piece.kind is not PieceKind.FIXED]
    return Inlined(without_comments, posixpath.relpath(folder, outer_folder), fragment.is_partial)


def _without_unused_fragments(analysis: Analysis, before: Analysis) -> Analysis:
    for name in set(before.used_fragments()) - set(analysis.used_fragments()):
        analysis = without_entry(analysis, "include", name)
    return analysis


def _with_history_declared(analysis: Analysis) -> Analysis:
    """`load` reads no cases, and would take an undeclared `{{history}}` for messages to splice in."""
    settings, mapping = analysis.settings, analysis.front_matter.mapping
    axis = settings.variables.get(_HISTORY)
    if not axis or axis.origin is not Origin.CASES or _HISTORY in settings.inputs:
        return analysis
    used = (variable for prompt in analysis.prompts() for variable, _ in prompt.variables())
    printed = (variable for variable in used if type(variable) is Variable and variable.text.startswith("{"))
    if not any(variable.written_path == _HISTORY for variable in printed):
        return analysis
    # A file's `inputs` replaces its project's.
    listed = (mapping and mapping.get("inputs")) or None
    inherited = analysis.defaults.inputs
    names = [item.text for item in listed.items or ()] if listed else list(inherited)
    return edited(analysis, set_key(analysis, "inputs", f"[{', '.join([*names, _HISTORY])}]"))
