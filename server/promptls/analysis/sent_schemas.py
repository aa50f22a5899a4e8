"""Warns of the tools and schemas that a server would refuse or not enforce, or that a run could not use."""

from collections.abc import Iterator

from promptls.language.config.settings import Settings
from promptls.language.data import Data
from promptls.language.guidance import can_guide, guidance_for
from promptls.language.protocols.openai_schemas import MAX_TOOLS, why_not_strict, why_refused
from promptls.language.types.schema_patterns import fault_of_pattern, patterns_of
from promptls.language.types.sent_schemas import enforceable_schema, mended_schema
from promptls.language.types.signature import Function
from promptls.language.types.subschemas import subschemas
from promptls.syntax.problem import Problem, quote

_MOST_NAMED = 5


def schema_problems(mapping: Data | None, settings: Settings) -> Iterator[Problem]:
    """Each is shown on the key that makes the file send it, or at the start if that is the project's."""
    expect = settings.expect
    if expect is None:
        return
    keys = {key.text: (key.start, key.end) for key, _ in (mapping and mapping.entries) or ()}
    place = keys.get("output" if expect.is_from_output else "expect", (0, 0))
    if expect.is_call:
        yield from (Problem("refused-tools", message, *place) for message in _refusals(settings))
    elif expect.schema is not None:
        for message in _bad_patterns(expect.schema):
            yield Problem("front-matter", message, *place, (), "warning")
        if reason := _why_unenforced(settings):
            message = f"OpenAI will not enforce this schema, since {reason}. Replies are still checked by it"
            yield Problem("unenforced-schema", message, *place)


def _refusals(settings: Settings) -> Iterator[str]:
    if (count := len(settings.declared)) > MAX_TOOLS:
        yield f"OpenAI takes at most {MAX_TOOLS} tools, and this sends {count:,}"
    refused = [
        f"OpenAI refuses the tool {quote(name, 80)}, and so the request, since {reason}"
        for name, function in settings.declared.items()
        if (reason := _refusal_of(function))
    ]
    yield from refused[:_MOST_NAMED]
    if len(refused) > _MOST_NAMED:
        yield f"OpenAI refuses {len(refused) - _MOST_NAMED:,} more of the tools"


def _refusal_of(function: Function) -> str | None:
    if function.schema is None:
        return None
    if _refusal_of not in function.facts:
        function.facts[_refusal_of] = why_refused(mended_schema(function.schema), function.is_strict)
    reason: str | None = function.facts[_refusal_of]
    return reason


def _bad_patterns(root: object) -> Iterator[str]:
    for pointer, schema in subschemas(root):
        for pattern in patterns_of(schema):
            if fault := fault_of_pattern(pattern):
                yield f"A run cannot use the pattern {quote(pattern, 80)} at {quote(pointer, 80)}: {fault}"


def _why_unenforced(settings: Settings) -> str | None:
    """Only where the author seems to count on it: the file asks for guidance, or closes its object."""
    guidance = guidance_for(settings) if can_guide(settings) else None
    if not guidance or not guidance.schema:
        return None
    is_meant = settings.guided or guidance.schema.get("additionalProperties") is False
    return why_not_strict(enforceable_schema(guidance.schema)) if is_meant else None
