"""One wording as a Dotprompt file that needs no other file."""

from typing import NamedTuple

from promptls.analysis.file import Analysis
from promptls.rewriting.dotprompt.body import BodyWriter
from promptls.rewriting.dotprompt.front_matter import FrontMatterWriter
from promptls.rewriting.dotprompt.handlebars import template_source
from promptls.rewriting.measured import Measured, with_measured


class Export(NamedTuple):
    """`warnings` name what was dropped, and what the application must do."""

    source: str
    warnings: list[str]


def export(
    analysis: Analysis, number: int, wording: int, model: str | None = None, measured: Measured | None = None
) -> Export:
    """It takes what `pinned_source` takes. Raises Unwritable."""
    body = BodyWriter(analysis.prompts()[number].wording(wording))
    template = template_source(body.tokens())
    as_measured = with_measured(analysis, measured) if measured else analysis
    header = FrontMatterWriter(as_measured.settings, analysis)
    front_matter = header.yaml(body.inputs, body.history, model)
    return Export(f"---\n{front_matter}---\n{template}", header.warnings)
