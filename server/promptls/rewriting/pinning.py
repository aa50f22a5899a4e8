"""Pin: reduces a file to one wording. Its cases, its checks and the variables of its cases stay."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import product
from typing import NamedTuple

from promptls.analysis.file import Analysis
from promptls.language.config.settings import Settings
from promptls.language.diagnostic import PromptError
from promptls.language.expansion.prompt import ResolvedWording
from promptls.language.expansion.resolving import count_fragment_variants
from promptls.language.expansion.variants import Variants
from promptls.language.template.layout import Partial, Section, laid_out
from promptls.language.variables import Origin
from promptls.rewriting.chosen import ChosenSource, chosen_source
from promptls.rewriting.front_matter_edits import edited, set_key, without_entry
from promptls.rewriting.inlining import with_fragments_in_place
from promptls.rewriting.measured import Measured, with_measured
from promptls.rewriting.outcomes import Unwritable
from promptls.rewriting.outline import outline_of
from promptls.rewriting.pieces import Piece, write_pieces
from promptls.rewriting.pinned_config import with_one_config
from promptls.rewriting.pinned_values import PinnedValues
from promptls.rewriting.promises import require_no_new_errors
from promptls.rewriting.yaml_values import with_plain_front_matter
from promptls.syntax.text import Edit, Position, Range
from promptls.syntax.tree import Variable

_HISTORY = "history"
_READS_DIFFERENTLY = "This wording would read differently as source"


class Pinned(NamedTuple):
    analysis: Analysis
    values: PinnedValues
    is_written_out: Callable[[str], bool]  # for a fragment's name


def pinned_source(
    analysis: Analysis, number: int, wording: int, model: str | None = None, measured: Measured | None = None
) -> str:
    """Of that wording of that prompt, both from 0. Raises Unwritable.

    `model` replaces the file's own, and `measured` says how the stored requests were sent.
    """
    return pinned(analysis, number, wording, model, measured).analysis.source.text


def pinned(
    analysis: Analysis, number: int, wording: int, model: str | None = None, measured: Measured | None = None
) -> Pinned:
    """As `pinned_source`, with how it was written."""
    chosen = analysis.prompts()[number].wording(wording)
    reasons = []
    # As little is rewritten as will do.
    for keeps_comments, writes_all in product([True, False], [False, True]):
        try:
            written = _with_one_wording(analysis, number, chosen, keeps_comments, writes_all)
            after = with_one_config(written.analysis, chosen, model)
            after = _with_history_declared(with_measured(after, measured) if measured else after)
            require_no_new_errors(analysis, after)
            require_same_filling(after, chosen)
        except Unwritable as reason:
            reasons.append(reason)
        else:
            return written._replace(analysis=after)
    raise reasons[-1]


def require_same_filling(after: Analysis, chosen: ResolvedWording) -> None:
    """Raises Unwritable."""
    prompts = after.prompts()
    if [each.wording_count for each in prompts] != [1]:
        raise Unwritable(_READS_DIFFERENTLY)
    kept = prompts[0].wording(0)
    if outline_of(kept) == outline_of(chosen):
        if _messages_of(kept, most_cases=1) != _messages_of(chosen, most_cases=1):
            raise Unwritable(_READS_DIFFERENTLY)
    elif not _has_indented_partial(chosen) or outline_of(kept, False) != outline_of(chosen, False):
        raise Unwritable(_READS_DIFFERENTLY)
    elif _messages_of(kept) != _messages_of(chosen):
        raise Unwritable(
            "An indented partial must be written out, and no text can indent each line that its values and "
            "blocks give here. Remove the indent and run again, or keep one alternative in the partial itself"
        )


def _with_one_wording(
    analysis: Analysis, number: int, chosen: ResolvedWording, keeps_comments: bool, writes_all: bool
) -> Pinned:
    """`keeps_comments` is for those of the front matter, and `writes_all` for fragments without groups."""
    prompt, document, settings = chosen.prompt, analysis.document, analysis.settings
    is_written_out = partial(_is_written_out, settings, writes_all)
    source = chosen_source(document, prompt.span, chosen, is_written_out)
    values = PinnedValues(chosen, _with_fragments(source, settings), analysis.source.text)
    body = write_pieces(values.pieces, source.picks, settings)
    # The comments above the first prompt are about the file.
    start = Position(prompt.span.first if number == 0 else document.body_start, 0)
    after = edited(analysis, Edit(Range(start, analysis.source.end), body + "\n"))
    after = after if keeps_comments else with_plain_front_matter(after)
    return Pinned(_without_unused_fragments(values.written_into(after), analysis), values, is_written_out)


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


def _is_written_out(settings: Settings, writes_all: bool, name: str) -> bool:
    """A fragment that has groups is, or with `writes_all` any that is source."""
    if not settings.fragments[name].content.span:
        return False
    return writes_all or (count_fragment_variants(settings, name) or 1) > 1


def _with_fragments(source: ChosenSource, settings: Settings) -> list[Piece]:
    inlined = {
        use: used.inlined(_with_fragments(used, settings), source) for use, used in source.uses.items()
    }
    return with_fragments_in_place(source.pieces, inlined, settings)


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
