"""What a run would send unfilled, or leave out. The author hears of it before anything is paid for."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from promptls.language.config.sampling import TOOL_CHOICE, our_name_for
from promptls.language.config.settings import Settings
from promptls.language.expansion.prompt import ResolvedPrompt
from promptls.language.expansion.resolving import Part
from promptls.language.expansion.variants import Variant, Variants, typed_messages
from promptls.language.fragments import partial_file
from promptls.language.guidance import is_guided
from promptls.language.messages import unlinked
from promptls.language.reply import Reply, brief
from promptls.language.template.scope import ALL_INPUTS
from promptls.runner.models.model import Model, RunError
from promptls.runner.scoring.gaps import idle_checks
from promptls.syntax import grammar
from promptls.syntax.problem import quote
from promptls.syntax.tree import Included, Text, Variable

_VERSION = r"(?:-\d{4}-\d\d-\d\d|-\d{4,8}|@\w+|[-:]latest)?"
_MOST_OF_A_KIND, _MOST_WORDINGS_TRIED = 5, 200


def before_sending(prompts: Sequence[ResolvedPrompt]) -> list[str]:
    """Warnings. Raises RunError if an input has no value."""
    if not prompts:
        return []
    settings = prompts[0].settings
    has_idle_choice = TOOL_CHOICE in settings.config and not (settings.expect and settings.expect.is_call)
    return [
        *of_text(prompts),
        *_some(list(_unlinked_calls(prompts))),
        *idle_checks(prompts),
        *map(_unsent, settings.unsent_keys),
        *([f"`config.{TOOL_CHOICE}` is not sent without `expect: call`"] if has_idle_choice else []),
    ]


def of_text(prompts: Sequence[ResolvedPrompt]) -> list[str]:
    """What stays unfilled. Raises RunError if an input has no value."""
    unfilled: dict[str, str] = {}
    for prompt in prompts:
        settings = prompt.settings
        keys = "`answer`, `checks` or `score`" if settings.score else "`answer` or `checks`"
        for name in sorted(prompt.answer_names):
            _require_value(name, settings)
            if name not in settings.variables:
                unfilled[name] = f"`{{{{{name}}}}}` in {keys} has no value, and stays as it is written"
        for variable, part in prompt.variables():
            if settings.is_spliced_history(variable):
                continue
            _require_value(variable.name, settings)
            if not variable.text.startswith("{"):  # a tag reads it
                _require_declared(variable, part, settings)
                continue
            # A file that declares variables gets a diagnostic for each of these.
            if not (variable.is_code or settings.declares_variables or variable.name in settings.variables):
                unfilled.setdefault(
                    variable.name,
                    f"{_place(part, variable.start)}: {quote(variable.text)} has no value, and is sent as "
                    f"it is written. Declare it under `vars`, or pass --set {variable.name}=…",
                )
    foreign = dict.fromkeys(
        message for prompt in prompts for part in prompt.parts for message in _missing_fragments(part)
    )
    return [*_some(list(unfilled.values())), *_some(list(foreign))]


def of_model(model: Model, settings: Settings) -> list[str]:
    return [
        f"`config.{name}` does not apply to {model.name}"
        for name in settings.config
        if name in model.ignored_settings
    ]


def of_replies(asked: str, replies: Sequence[Reply]) -> list[str]:
    left_out = dict.fromkeys(name for each in replies for name in each.left_out)
    refused = [f"`config.{name}` does not apply to {asked}, so it was left out." for name in left_out]
    renamed = {older: newer for each in replies for older, newer in each.renamed.items()}
    respelled = [f"`config.{older}` was sent as `{newer}`." for older, newer in renamed.items()]
    return [*refused, *respelled, *of_sent_names(asked, replies), *of_served_models(asked, replies)]


def of_sent_names(asked: str, replies: Iterable[Reply]) -> list[str]:
    """An application reads no user settings, so it must be given the name that was measured."""
    return [
        f"{asked} was sent as {name}, by the user settings. For `load`, write that name under `model`."
        for name in dict.fromkeys(each.sent_model for each in replies if each.sent_model)
    ]


def of_ignored_guidance(count: int, total: int) -> list[str]:
    """`count` of the `total` replies were not held to it."""
    note = (
        f"The server ignored the guidance in {count:,} of {total:,} replies, which are scored as they came."
    )
    return [note] if count else []


def of_guidance(settings: Settings, was_guided: bool) -> list[str]:
    """Whether what was measured is what the file's own request asks for."""
    if was_guided == is_guided(settings):
        return []
    measured, shipped = ("with", "none") if was_guided else ("without", "it")
    return [
        f"These replies were asked for {measured} guidance, and the file's own request has {shipped}. "
        f"To ship what was measured, set `guided: {str(was_guided).lower()}`, as `promptls pin` does."
    ]


def of_served_models(asked: str, replies: Iterable[Reply]) -> list[str]:
    """A gateway may pass a request to another model. One of the same name, with a version, is none."""
    served = Counter((each.served_model, each.sent_model or asked) for each in replies if each.served_model)
    return [
        f"The server names {brief(name)}, and not {sent}, as the model of {count:,} of the replies."
        for (name, sent), count in served.most_common(_MOST_OF_A_KIND)
        if not re.fullmatch(rf"(?i)(?:.*/)?{re.escape(sent.removesuffix('-latest'))}{_VERSION}", name)
    ]


def _unlinked_calls(prompts: Sequence[ResolvedPrompt]) -> Iterator[str]:
    """In the first wordings of each prompt. Its cases have the same roles."""
    variants = Variants(prompts)
    for number, prompt in enumerate(prompts):
        wordings = range(min(prompt.wording_count, _MOST_WORDINGS_TRIED) if prompt.has_markers else 0)
        tried = (Variant(variants, number, prompt.index_of(0, each)) for each in wordings)
        flaws = (
            f"in variant {place.variant} of prompt {place.prompt}, {flaw}"
            for place in tried
            if (flaw := unlinked(typed_messages(place)))
        )
        yield from (f"{each}. Most servers refuse that" for each in islice(flaws, 1))


def _require_value(name: str, settings: Settings) -> None:
    if settings.awaits_value(name) and name not in settings.optional_inputs:
        raise RunError(
            f"the input `{name}` has no value. Pass --set {name}=…, or give `cases` a column for it"
        )


def _require_declared(operand: Variable, part: Part, settings: Settings) -> None:
    name = operand.name
    for needed in settings.inputs if name == ALL_INPUTS else ():
        _require_value(needed, settings)
    if name == ALL_INPUTS and not settings.inputs:
        raise RunError(
            f"{_place(part, operand.start)}: {quote(operand.text)} stands for all the inputs, and the file "
            "declares none. Name them under `input.schema` or `inputs`"
        )
    if name != ALL_INPUTS and not settings.knows(operand):
        raise RunError(
            f"{_place(part, operand.start)}: a tag reads `{name}`, which has no value. Pass --set {name}=…, "
            "give `cases` a column for it, or put a backslash before the tag to keep it as text"
        )


def _place(part: Part, offset: int) -> str:
    line = part.range_of(offset, offset).start.line + 1
    return f"{part.path}, line {line}" if part.path else f"line {line}"


def _missing_fragments(part: Part) -> Iterator[str]:
    """`check` takes them for another tool's text."""
    if ">" not in part.text:
        return
    nodes = part.own_nodes()
    ours = [node for node in nodes if isinstance(node, Included) or (isinstance(node, Text) and node.is_code)]
    for match in grammar.regex("FRAGMENT").finditer(part.text):
        is_escaped = part.text.endswith("\\", 0, match.start())
        if not is_escaped and not any(node.start <= match.start() < node.end for node in ours):
            name = match[0].lstrip("{~> \t")
            yield (
                f"{_place(part, match.start())}: there is no fragment `{name}`, so its tag is sent as it is "
                f"written. Declare it under `include`, or write {partial_file(name)}"
            )


def _some(messages: list[str]) -> list[str]:
    more = len(messages) - _MOST_OF_A_KIND
    return [*messages[:_MOST_OF_A_KIND], f"{more:,} more like this are not shown"] if more > 0 else messages


def _unsent(key: str) -> str:
    name = key.removeprefix("config.")
    if ours := our_name_for(name):
        return f"`{key}` is not sent. Write it as `{ours}` under `config`"
    if name.lower().startswith("system"):
        return f'`{key}` is not sent. Start the prompt with {{{{role "system"}}}} and its text'
    return f"`{key}` is not sent"
