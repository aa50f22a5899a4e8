"""One wording as a Dotprompt file that needs no other file."""

from typing import NamedTuple

from promptls.analysis.file import Analysis
from promptls.rewriting.dotprompt.body import BodyWriter
from promptls.rewriting.dotprompt.front_matter import FrontMatterWriter
from promptls.rewriting.dotprompt.handlebars import template_source
from promptls.rewriting.measured import Measured, with_measured
from promptls.rewriting.pinned_config import with_one_config


class Export(NamedTuple):
    """`warnings` name what was dropped, and what the application must do."""

    source: str
    warnings: list[str]


def export(
    analysis: Analysis, number: int, wording: int, model: str | None = None, measured: Measured | None = None
) -> Export:
    """It takes what `pinned_source` takes. Raises Unwritable."""
    chosen = analysis.prompts()[number].wording(wording)
    body = BodyWriter(chosen)
    template = template_source(body.tokens())
    varies = analysis.settings.config_lists or analysis.settings.model_configs
    as_sent = with_one_config(analysis, chosen, model) if varies else analysis
    as_measured = with_measured(as_sent, measured) if measured else as_sent
    header = FrontMatterWriter(as_measured.settings, analysis)
    front_matter = header.yaml(body.inputs, body.history, model)
    return Export(f"---\n{front_matter}---\n{template}", header.warnings)
