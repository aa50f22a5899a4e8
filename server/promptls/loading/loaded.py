"""A loaded prompt, and its wordings."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from promptls.analysis.file import Analysis
from promptls.language.config.sampling import as_arguments
from promptls.language.config.settings import Settings
from promptls.language.diagnostic import PromptError
from promptls.language.expansion.naming import Choice, Naming, lineages
from promptls.language.expansion.prompt import ResolvedPrompt
from promptls.language.expansion.sequences import LazySequence
from promptls.language.expansion.variants import Variants, values_of
from promptls.language.messages import Message
from promptls.language.protocols.openai import request_body
from promptls.language.protocols.openai_messages import OpenAIMessage, encoded_messages
from promptls.language.requests import request_for
from promptls.language.variables import Json
from promptls.loading.fillable import Fillable
from promptls.syntax.problem import quote
from promptls.syntax.tree import Group
from promptls.workspace.disk import read_file
from promptls.workspace.files import Files
from promptls.workspace.project_files import surroundings_of
from promptls.workspace.reader import reader_for

if TYPE_CHECKING:
    from promptls.loading.parsing import ReplyParser


def load(path: str | os.PathLike[str]) -> Prompt:
    """A prompt file, with its project config and its fragments. Raises OSError, or PromptError."""
    return Prompt(Path(path))


class Prompt:
    """A prompt file, ready to fill with values. `load` makes one.

    Only `variants` reads the `cases` file, so an application can ship without it.
    """

    def __init__(self, path: Path) -> None:
        self.path, self._text = path, read_file(path)
        reader = reader_for(Files(), path)
        if errors := [each for each in reader.project.diagnostics if each.severity == "error"]:
            raise PromptError(
                [replace(each, message=f"In {reader.project.path}: {each.message}") for each in errors]
            )
        self._surroundings = surroundings_of(reader)
        analysis = self._checked(Analysis(self._text, self._surroundings._replace(is_for_application=True)))
        self._analysis, self._settings, self._prompts = analysis, analysis.settings, analysis.prompts()

    def _checked(self, analysis: Analysis) -> Analysis:
        if errors := analysis.errors():
            error = PromptError([each.diagnostic for each in errors])
            error.add_note(f"in {self.path}")
            raise error
        return analysis

    def messages(self, /, **values: object) -> list[OpenAIMessage]:
        """The chat messages, filled with these values.

        Raises ValueError if there are several wordings, or a name lacks a value or is not used.
        """
        return encoded_messages(self._only_template.messages(values))

    def request(self, /, **values: object) -> dict[str, Any]:
        """The arguments of the `openai` client's `chat.completions.create`."""
        return _request(self._only_settings, self._only_template.messages(values))

    def request_for(self, protocol: str, /, **values: object) -> dict[str, Any]:
        """For "anthropic", the arguments of that client's `messages.create`. For "openai", as `request`."""
        return _request_in(protocol, self._only_settings, self._only_template.messages(values))

    def parse(self, reply: Any) -> Any:
        """The value that `expect` asks for, or else the reply without its reasoning. Raises ValueError.

        `reply` is its text, or the whole message of either protocol, which has the calls and any refusal.
        """
        return self._parser.parse(reply)

    @cached_property
    def _parser(self) -> ReplyParser:
        from promptls.loading.parsing import ReplyParser  # an application may never need the verifiers

        return ReplyParser(self._settings.sent_to(self._settings.model))

    def variants(self) -> Variants:
        """Each wording applied to each case. Raises PromptError."""
        return self._variants

    def wordings(self) -> Wordings:
        """Each way to word the prompt, with the variables of its cases left to fill."""
        return self._wordings

    @cached_property
    def _variants(self) -> Variants:
        return Variants(self._checked(Analysis(self._text, self._surroundings)).prompts())

    @cached_property
    def _wordings(self) -> Wordings:
        return Wordings(self._prompts, self._analysis)

    @cached_property
    def _only_settings(self) -> Settings:
        if name := next(iter(self._settings.config_lists), None):
            raise ValueError(
                f"{self.path} has several wordings: `config.{name}` is a list. "
                "Keep one value in the file, as `promptls pin` does, or take one of `wordings()`"
            )
        return self._settings.sent_to(self._settings.model)

    @cached_property
    def _only_template(self) -> Fillable:
        if not self._prompts:
            raise ValueError(f"{self.path} has no prompt")
        first, *others = self._prompts
        if others or first.matrix_count > 1:
            raise ValueError(
                f"{self.path} has several wordings: {_why_several(first, others)}. "
                "Else keep one wording in the file, as `promptls pin` does, or take one of `wordings()`"
            )
        return Fillable(first.wording(0)._replace(indexes={}), self._analysis)

    def __repr__(self) -> str:
        return f"Prompt({str(self.path)!r})"


class Wording:
    """A prompt with its choices made, and a value for each variable that is not part of a case."""

    def __init__(self, wordings: Wordings, prompt_index: int, index: int) -> None:
        self._prompt, self._analysis = wordings._prompts[prompt_index], wordings._analysis
        self._wording = self._prompt.wording(index)
        taken = list(wordings._namings[prompt_index].taken(self._wording.picks))
        self.id = wordings._lineages[prompt_index].wording_of(self._wording, taken)
        self.choices: list[Choice] = [each.choice for each in taken]

    @property
    def vars(self) -> dict[str, Json]:
        """The value that it took for each variable that is not part of a case."""
        return values_of(self._prompt.wording_axes, self._wording.indexes)

    def messages(self, /, **values: object) -> list[OpenAIMessage]:
        """The chat messages, filled with these values.

        Raises ValueError if a name lacks a value or is not used.
        """
        return encoded_messages(self._template.messages(values))

    def request(self, /, **values: object) -> dict[str, Any]:
        """The arguments of the `openai` client's `chat.completions.create`, with this wording's settings."""
        return _request(self._settings, self._template.messages(values))

    @cached_property
    def _settings(self) -> Settings:
        settings = self._prompt.settings
        return settings.sent_to(settings.model, self._wording.config_number)

    def request_for(self, protocol: str, /, **values: object) -> dict[str, Any]:
        """For "anthropic", the arguments of that client's `messages.create`. For "openai", as `request`."""
        return _request_in(protocol, self._settings, self._template.messages(values))

    @cached_property
    def _template(self) -> Fillable:
        return Fillable(self._wording, self._analysis)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Wording) and self.id == other.id

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        return f"Wording({self.id!r})"


class Wordings(LazySequence[Wording]):
    """The wordings of a file, as a sequence that makes each one only when it is asked for."""

    def __init__(self, prompts: Sequence[ResolvedPrompt], analysis: Analysis) -> None:
        super().__init__([prompt.wording_count for prompt in prompts])
        self._analysis = analysis
        self._prompts, self._namings, self._lineages = prompts, list(map(Naming, prompts)), lineages(prompts)

    def _item(self, prompt_index: int, index: int) -> Wording:
        return Wording(self, prompt_index, index)


def _request(settings: Settings, messages: list[Message]) -> dict[str, Any]:
    return as_arguments(request_body(request_for(settings, messages), settings.model))


def _request_in(protocol: str, settings: Settings, messages: list[Message]) -> dict[str, Any]:
    if protocol == "openai":
        return _request(settings, messages)
    if protocol != "anthropic":
        raise ValueError(f'the protocol must be "openai" or "anthropic", and not {protocol!r}')
    from promptls.language.protocols import anthropic  # most applications never need it

    return anthropic.as_arguments(anthropic.request_body(request_for(settings, messages), settings.model))


def _why_several(first: ResolvedPrompt, others: Sequence[ResolvedPrompt]) -> str:
    """Names the first group, since its author may have meant it as text."""
    for prompt in first, *others:
        if group := next((group for group in prompt.groups if group.count > 1), None):
            part = prompt.part_of[group]
            start = part.range_of(group.start, group.end).start
            place = f"{part.path + ', ' if part.path else ''}line {start.line + 1}, column {start.column + 1}"
            kind = "an optional" if group.is_optional else "a choice"
            written, escaped = group.source[group.start : group.end], _with_backslashes(group)
            return (
                f"{quote(written)} at {place} is {kind}. If it is meant as text, write {quote(escaped, 60)}"
            )
    line = others[0].span.first + 1
    return f"a second prompt starts on line {line}. If a `===` above it is meant as text, write `\\===`"


def _with_backslashes(group: Group) -> str:
    edges = [group.start, *(start for start, _ in group.delimiters), group.end]
    return "\\".join(group.source[start:end] for start, end in pairwise(edges))
