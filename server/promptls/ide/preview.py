"""The preview: a prompt's first variants as plain text, each under the choices that made it.
Messages stand under their roles."""

import json
from collections.abc import Iterator
from itertools import chain

from promptls.analysis.file import Analysis
from promptls.ide.markup import counted, shortened, variants_text
from promptls.ide.preview_samples import samples_for
from promptls.language.data import from_json
from promptls.language.diagnostic import PromptError
from promptls.language.expansion.prompt import ResolvedPrompt
from promptls.language.expansion.variants import Variant, Variants, transcript
from promptls.language.variables import Origin
from promptls.syntax.document import PromptSpan

MAX_CHARACTERS, _LONGEST_VARIANT, _LONGEST_HEADING = 200_000, 20_000, 300
_MOST_ERRORS = 10


def nearest_prompt(analysis: Analysis, line: int) -> PromptSpan | None:
    """The one on a line, or else the next, or else the last."""
    document = analysis.document
    found = document.prompt_at(min(line, len(document.lines) - 1))
    for span in () if found else document.prompts():
        found = span
        if span.first >= line:
            break
    return found


def preview(analysis: Analysis, title: str, line: int, most: int, last_good: list[str]) -> Iterator[str]:
    """Its paragraphs. `last_good` keeps the variants, to stay in view while a mistake is half typed."""
    span = nearest_prompt(analysis, line)
    if span is None:
        yield f"{title}: no prompt"
        return
    place = f"{title}, line {span.first + 1}"
    if errors := analysis.errors(span):
        yield f"{place}: {counted(len(errors), 'error')}"
        yield "\n".join(f"Line {each.range.start.line + 1}: {each.message}" for each in errors[:_MOST_ERRORS])
        yield from ["── As it last was, without errors", *last_good] if last_good else ()
        return
    samples = samples_for(analysis, span)
    given = {name: from_json(value) for name, value in samples.items()}
    prompt = analysis.prompt(span, analysis.resolvable_settings.with_values(given) if given else None)
    yield f"{place}: {variants_text(prompt.wording_count, prompt.case_count)}"
    paragraphs = []
    note = (
        [shortened(f"Sample values from the schema: {', '.join(samples)}", _LONGEST_HEADING)]
        if samples
        else []
    )
    for paragraph in chain(note, _variants(prompt, most)):
        paragraphs.append(paragraph)
        yield paragraph
    last_good[:] = paragraphs


def _variants(prompt: ResolvedPrompt, most: int) -> Iterator[str]:
    """The wordings of one case, and then those of the next."""
    variants = Variants([prompt])
    shown = size = 0
    while shown < min(most, variants.count) and size < MAX_CHARACTERS:
        case, wording = divmod(shown, prompt.wording_count)
        label = f"case {case + 1}, wording {wording + 1}" if prompt.case_count > 1 else str(shown + 1)
        try:
            variant = variants[prompt.index_of(case, wording)]
            text = transcript(variant)
        except PromptError as error:
            yield f"── {label}\n{error}"
        else:
            cut = "\n…" if len(text) > _LONGEST_VARIANT else ""
            yield f"{_heading(label, variant, prompt)}\n{text[:_LONGEST_VARIANT]}{cut}"
            size += len(text)
        shown += 1
    if shown < variants.count:
        yield f"── The first {shown} are shown. `promptls expand` prints all."


def _heading(label: str, variant: Variant, prompt: ResolvedPrompt) -> str:
    # A column or an input that the prompt uses is in view already.
    hidden = {
        axis.name for axis in prompt.axes if axis.origin in (Origin.CASES, Origin.INPUT)
    } - prompt.answer_names
    values = [
        f"{name} = {shortened(_spelled(value), 40)}"
        for name, value in variant.vars.items()
        if name not in hidden
    ]
    choices = [shortened(each.text.strip(), 30) or "(nothing)" for each in variant.choices[:_LONGEST_HEADING]]
    parts = [f"── {label}", *values, *choices]
    return shortened(" · ".join(parts), _LONGEST_HEADING)


def _spelled(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
