"""Leaves one value of each list under `config`, and one model with its own settings written there."""

import json

from promptls.analysis.file import Analysis
from promptls.language.expansion.prompt import ResolvedWording
from promptls.rewriting.front_matter_edits import edited, set_key
from promptls.rewriting.measured import with_config
from promptls.rewriting.outcomes import Unwritable


def with_one_config(analysis: Analysis, wording: ResolvedWording, model: str | None) -> Analysis:
    """`model` replaces the file's own. Raises Unwritable."""
    settings = analysis.settings
    if settings.model_configs and not model:
        if len(settings.models) > 1:
            raise Unwritable("The file's models have settings of their own, so pass --model")
        model = settings.model
    if model and (settings.model_configs or settings.models not in ((), (model,))):
        analysis = edited(analysis, set_key(analysis, "model", json.dumps(model, ensure_ascii=False)))
    sent = settings.sent_to(model, wording.config_number).config
    return with_config(analysis, sent)
