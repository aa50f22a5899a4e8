"""The code action that does what `promptls pin` does."""

from collections.abc import Iterator
from functools import partial

from promptls.analysis.file import Analysis
from promptls.ide.actions import Action
from promptls.lsp.features.stored_results import best_in
from promptls.lsp.findings import Best
from promptls.lsp.open_file import OpenFile
from promptls.rewriting.measured import Measured
from promptls.rewriting.pinning import pinned_source
from promptls.syntax.text import Edit, Position, Range, Source


def pin_actions(file: OpenFile, line: int) -> Iterator[Action]:
    """One for each model."""
    for best in best_in(file) if file.analysis.document.prompt_at(line) else ():
        yield pin_action(file.analysis, best)


def pin_action(analysis: Analysis, best: Best) -> Action:
    """Its title tells of a doubt, since to take it is then to choose that wording by hand."""
    title = "No winner yet: pin the wording that leads so far" if best.doubt else "Pin the best wording"
    if len(analysis.settings.models) > 1:
        title += f" for {best.model}"
    if len(list(analysis.document.prompts())) > 1:
        title += ", and drop the other prompts"
    return Action(title, "refactor.rewrite", partial(_edits, analysis, best), is_costly=True)


def _edits(analysis: Analysis, best: Best) -> list[Edit]:
    model = best.model if len(analysis.settings.models) > 1 else None
    text = pinned_source(analysis, best.prompt, best.wording, model, Measured(**best.measured))
    # The file keeps its byte-order mark, and an edit's lines are given its line ends later.
    lines = Source(text).lines
    return [Edit(Range(Position(0, 0), analysis.source.end), "\n".join(lines))]
