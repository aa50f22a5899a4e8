"""A digest of all that a page tells of a file, by which the editor sees that the file has outgrown it."""

import hashlib
import json

from promptls.language.expansion.variants import values_of
from promptls.language.requests import request_for
from promptls.runner.planning.prompt_file import MAX_REQUESTS
from promptls.runner.planning.space import Space
from promptls.runner.python.sources import source_of
from promptls.runner.reports.pieces import source_text
from promptls.runner.results.computed import source_digest
from promptls.runner.results.names import settings_digest

_LENGTH = 16


def fingerprint_of(space: Space) -> str:
    """Comments, the layout of the front matter, and prompts outside the space do not change it."""
    file, settings = space.file, space.file.settings
    prompts = [file.prompts[number] for number in space.prompt_numbers]
    axes = {axis.name: axis for prompt in prompts for axis in prompt.axes}.values()
    parts: list[object] = [
        list(map(source_text, prompts)),
        [[prompt.wording_count, prompt.case_count] for prompt in prompts],
        [
            values_of([axis], {axis.name: index})
            for axis in axes
            for index in range(min(len(axis.values), MAX_REQUESTS))
        ],
        [settings.models, settings.guided, settings_digest(request_for(settings, (), False))],
        settings.expect and [settings.expect.name, settings.expect.labels, settings.expect.schema],
        settings.answer and settings.answer.as_typed(),
        [check.label for check in settings.checks],
        *([{"score": settings.score.label}] if settings.score else []),
        *([] if settings.is_ordered else ["in any order"]),
        *([{"judge": settings.judge_model}] if settings.judge_model else []),
        *(source_digest(source_of(each, settings).content) for each in settings.python_functions),
    ]
    parts += [settings.model_configs] if settings.model_configs else []
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()[:_LENGTH]
