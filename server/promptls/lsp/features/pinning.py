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
    analysis = file.analysis
    for best in best_in(file) if analysis.document.prompt_at(line) else ():
        title = "Pin the best wording"
        if len(analysis.settings.models) > 1:
            title += f" for {best.model}"
        if len(list(analysis.document.prompts())) > 1:
            title += ", and drop the other prompts"
        yield Action(title, "refactor.rewrite", partial(_edits, analysis, best), is_costly=True)


def _edits(analysis: Analysis, best: Best) -> list[Edit]:
    model = best.model if len(analysis.settings.models) > 1 else None
    text = pinned_source(analysis, best.prompt, best.wording, model, Measured(**best.measured))
    # The file keeps its byte-order mark, and an edit's lines are given its line ends later.
    lines = Source(text).lines
    return [Edit(Range(Position(0, 0), analysis.source.end), "\n".join(lines))]
