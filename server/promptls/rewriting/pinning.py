"""Pin: reduces a file to one wording. Its cases, its checks and the variables of its cases stay."""

import posixpath
from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from promptls.analysis.file import Analysis
from promptls.language.config.settings import Settings
from promptls.language.diagnostic import PromptError
from promptls.language.expansion.matrix import Picks, reached_groups
from promptls.language.expansion.prompt import ResolvedWording
from promptls.language.expansion.resolving import count_fragment_variants, folder_of, span_of
from promptls.language.expansion.variants import Variants
from promptls.language.fragments import Fragment
from promptls.language.template.layout import Partial, Section, laid_out
from promptls.language.variables import Origin
from promptls.rewriting.front_matter_edits import edited, set_key, without_entry
from promptls.rewriting.inlining import Inlined, with_fragments_in_place
from promptls.rewriting.measured import Measured, with_measured
from promptls.rewriting.outcomes import Unwritable
from promptls.rewriting.outline import outline_of
from promptls.rewriting.pieces import Piece, PieceKind, prompt_pieces, write_pieces
from promptls.rewriting.pinned_config import with_one_config
from promptls.rewriting.pinned_values import PinnedValues
from promptls.rewriting.promises import require_no_new_errors
from promptls.rewriting.yaml_values import with_plain_front_matter
from promptls.syntax.document import Document, PromptSpan
from promptls.syntax.text import Edit, Position, Range
from promptls.syntax.tree import FragmentUse, Group, Node, Variable

_HISTORY = "history"
_READS_DIFFERENTLY = "This wording would read differently as source"


def pinned_source(
    analysis: Analysis, number: int, wording: int, model: str | None = None, measured: Measured | None = None
) -> str:
    """Of that wording of that prompt, both from 0. Raises Unwritable.

    `model` replaces the file's own, and `measured` says how the stored requests were sent.
    """
    chosen = analysis.prompts()[number].wording(wording)
    reasons = []
    # As little is rewritten as will do.
    for keeps_comments, writes_all in product([True, False], [False, True]):
        try:
            after = _with_one_wording(analysis, number, chosen, keeps_comments, writes_all)
            after = with_one_config(after, chosen, model)
            after = _with_history_declared(with_measured(after, measured) if measured else after)
            require_no_new_errors(analysis, after)
            _require_same_filling(after, chosen)
        except Unwritable as reason:
            reasons.append(reason)
        else:
            return after.source.text
    raise reasons[-1]


def _with_one_wording(
    analysis: Analysis, number: int, chosen: ResolvedWording, keeps_comments: bool, writes_all: bool
) -> Analysis:
    """`keeps_comments` is for those of the front matter, and `writes_all` for fragments without groups."""
    prompt, picks, _ = chosen
    document, settings = analysis.document, analysis.settings
    chooser = _Chooser((picks[each] for each in reached_groups(prompt.groups, picks)), settings, writes_all)
    pieces, own_picks = chooser.pieces(document, prompt.span)
    values = PinnedValues(chosen, pieces, analysis.source.text)
    body = write_pieces(values.pieces, own_picks, settings)
    # The comments above the first prompt are about the file.
    start = Position(prompt.span.first if number == 0 else document.body_start, 0)
    after = edited(analysis, Edit(Range(start, analysis.source.end), body + "\n"))
    after = after if keeps_comments else with_plain_front_matter(after)
    return _without_unused_fragments(values.written_into(after), analysis)


def _require_same_filling(after: Analysis, chosen: ResolvedWording) -> None:
    """Raises Unwritable."""
    prompts = after.prompts()
    if [each.wording_count for each in prompts] != [1]:
        raise Unwritable(_READS_DIFFERENTLY)
    pinned = prompts[0].wording(0)
    if outline_of(pinned) == outline_of(chosen):
        if _messages_of(pinned, most_cases=1) != _messages_of(chosen, most_cases=1):
            raise Unwritable(_READS_DIFFERENTLY)
    elif not _has_indented_partial(chosen) or outline_of(pinned, False) != outline_of(chosen, False):
        raise Unwritable(_READS_DIFFERENTLY)
    elif _messages_of(pinned) != _messages_of(chosen):
        raise Unwritable(
            "An indented partial must be written out, and no text can indent each line that its values and "
            "blocks give here. Remove the indent and run again, or keep one alternative in the partial itself"
        )


def _has_indented_partial(wording: ResolvedWording) -> bool:
    pending = laid_out(wording.prompt.nodes, wording.picks, has_value=lambda _: True)
    for item in pending:
        if isinstance(item, Section):
            pending += [inner for branch in item.branches for inner in branch.body]
        elif isinstance(item, Partial):
            if item.indent:
                return True
            pending += item.body
    return False


def _messages_of(wording: ResolvedWording, most_cases: int | None = None) -> set[str]:
    """What its first cases send. It is a set, since a wording that reads no column has one case."""
    prompt, sent = wording.prompt, set()
    variants = Variants([prompt])
    for case in range(prompt.case_count)[:most_cases]:
        with suppress(PromptError):
            sent.add(repr(variants[prompt.index_of(case, wording.number)].messages))
    return sent


class _Chooser:
    """Makes the choices of a prompt. A fragment that has groups is written out, or with `writes_all` any."""

    def __init__(self, in_order: Iterator[int], settings: Settings, writes_all: bool) -> None:
        """`in_order` has the pick of each group as it is reached."""
        self._in_order, self._settings, self._writes_all = in_order, settings, writes_all

    def pieces(self, document: Document, span: PromptSpan, folder: str = ".") -> tuple[list[Piece], Picks]:
        picks: Picks = {}
        inlined: dict[Node, Inlined] = {}
        blocks = [line.block for line in document.lines[span.first : span.last + 1] if line.block]
        pending: list[Node] = [
            (span.first == span.last and each.bare_choice) or each.root for each in reversed(blocks)
        ]
        while pending:
            node = pending.pop()
            if isinstance(node, Group):
                picks[node] = next(self._in_order)
                pending.append(node.children[picks[node]])
            elif isinstance(node, FragmentUse) and self._is_written_out(node):
                inlined[node] = self._fragment(self._settings.fragments[node.name], folder)
            else:
                pending += reversed(node.children)
        return with_fragments_in_place(prompt_pieces(document, span, picks), inlined, self._settings), picks

    def _is_written_out(self, use: FragmentUse) -> bool:
        fragment, is_escaped = self._settings.fragments.get(use.name), use.backslashes % 2
        if is_escaped or not (fragment and fragment.content.span):
            return False
        return self._writes_all or (count_fragment_variants(self._settings, use.name) or 1) > 1

    def _fragment(self, fragment: Fragment, outer_folder: str) -> Inlined:
        document, span, folder = fragment.content.document, span_of(fragment), folder_of(fragment.shown_path)
        assert document and span
        pieces, _ = self.pieces(document, span, folder)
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
