"""A prompt file as a run sees it: its variants, their answers, and where its results go."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Protocol

from promptls.language.config.settings import Settings
from promptls.language.expansion.criteria import Criteria
from promptls.language.expansion.evaluation import Evaluator, Unfillable
from promptls.language.expansion.naming import outline_of
from promptls.language.expansion.prompt import ResolvedPrompt
from promptls.language.expansion.variants import Variant, Variants, typed_messages, values_of
from promptls.language.files import PROMPT_SUFFIX, is_prompt_file
from promptls.language.messages import Message
from promptls.language.reply import brief
from promptls.replies.calls import CallReader, FoundCall
from promptls.replies.check_filling import filled
from promptls.replies.examining import Check
from promptls.replies.right_calls import right_calls
from promptls.runner.models.model import RunError
from promptls.runner.results.format_1 import OldName
from promptls.runner.results.names import RequestName, digest, messages_digest
from promptls.syntax.tree import Alternative
from promptls.syntax.walking import walk
from promptls.workspace.bounds import within_bounds

MAX_REQUESTS = 100_000


class VariantPlace(Protocol):
    """A variant or a request, by its numbers, which count from 1."""

    @property
    def prompt(self) -> int: ...

    @property
    def variant(self) -> int: ...


class Spot(NamedTuple):
    """The plainest VariantPlace."""

    prompt: int
    variant: int


class PromptFile:
    """The prompts must have no errors."""

    def __init__(self, path: Path, settings: Settings, prompts: Sequence[ResolvedPrompt]) -> None:
        self.path, self.settings, self.prompts = path, settings, prompts
        self.variants = Variants(prompts)
        self._answers: dict[tuple[int, int], str | None] = {}

    @cached_property
    def matrix_digest(self) -> str:
        """It changes with the text of any wording, and not with the cases."""
        described = []
        for prompt in self.prompts:
            alternatives = (node for node in walk(prompt.nodes) if isinstance(node, Alternative))
            texts = [outline_of(prompt.nodes), *(outline_of(node.children) for node in alternatives)]
            described.append(
                [texts, [(axis.name, axis.values.identities(())) for axis in prompt.wording_axes]]
            )
        return digest(described)

    def beside(self, suffix: str) -> Path:
        """Raises RefusedFile."""
        name = self.path.name
        stem = name[: -len(PROMPT_SUFFIX)] if is_prompt_file(name) else name
        return within_bounds(self.path.with_name(stem + suffix))

    def first_line(self, prompt: int) -> tuple[int, str]:
        """Its number, from 1, and its text."""
        found = self.prompts[prompt - 1]
        return found.span.first + 1, found.first_line

    def variant(self, place: VariantPlace) -> Variant:
        return Variant(self.variants, place.prompt - 1, place.variant - 1)

    def config_number(self, place: VariantPlace) -> int:
        """Which of the settings' `listed_configs` it is sent with."""
        return self.prompts[place.prompt - 1].config_number(place.variant - 1)

    def as_listed(self, model: str) -> str:
        """Its name under `model`. A run puts the file's folder before the path of a local model."""
        for written in self.settings.models:
            if model == os.path.join(self.path.parent, os.path.expanduser(written)):
                return written
        return model

    def answer(self, place: VariantPlace) -> str | None:
        values = place.prompt, (place.variant - 1) // self.prompts[place.prompt - 1].matrix_count
        if values not in self._answers:
            with self._filling(place, "`answer`") as (criteria, evaluator):
                self._answers[values] = criteria.answer_text(evaluator)
        return self._answers[values]

    def right_calls(self, place: VariantPlace, reader: CallReader) -> list[FoundCall] | None:
        """None if there is no `answer`."""
        with self._filling(place, "`answer`") as (criteria, evaluator):
            return right_calls(criteria, evaluator, reader) if self.settings.answer else None

    def checks(self, place: VariantPlace) -> list[Check]:
        with self._filling(place, "`checks`") as (criteria, evaluator):
            return [filled(each, criteria, evaluator) for each in self.settings.checks]

    def score(self, place: VariantPlace) -> Check | None:
        """What grades a reply. None if the file has no `score`."""
        with self._filling(place, "`score`") as (criteria, evaluator):
            return filled(self.settings.score, criteria, evaluator) if self.settings.score else None

    @contextmanager
    def _filling(self, place: VariantPlace, key: str) -> Iterator[tuple[Criteria, Evaluator]]:
        prompt = self.prompts[place.prompt - 1]
        evaluator = prompt.evaluator(place.variant - 1)
        try:
            yield prompt.criteria, evaluator
        except (Unfillable, ValueError) as reason:
            values = brief(str(values_of(prompt.axes, evaluator.indexes) or "every variant"))
            raise RunError(f"in the {key} for {values}, {reason}") from None

    def senders_of(self, name: RequestName) -> Sequence[Spot]:
        """The variants that send these messages. Among too many to search, only one that has not moved."""
        if self.variants.count <= MAX_REQUESTS:
            return self._spots_by_messages.get(name.key.messages, ())
        variant = self._numbered(name)
        return (
            [Spot(name.prompt, name.variant)]
            if variant and messages_digest(typed_messages(variant)) == name.key.messages
            else []
        )

    def upgraded(self, name: OldName) -> RequestName | None:
        """None if the file no longer has the variant or the config that it was made from."""
        variant, variant_id = self._numbered(name), name.key.variant_id
        if variant is None or variant.id != variant_id:
            index = self._indexes_by_id.get(variant_id)
            variant = None if index is None else self.variants[index]
        return name.upgraded(variant.text, self.settings.config) if variant else None

    def _numbered(self, name: RequestName | OldName) -> Variant | None:
        if 0 < name.prompt <= len(self.prompts) and 0 < name.variant <= self.prompts[name.prompt - 1].count:
            return Variant(self.variants, name.prompt - 1, name.variant - 1)
        return None

    @cached_property
    def _spots_by_messages(self) -> dict[str, list[Spot]]:
        found = defaultdict(list)
        for number, prompt in enumerate(self.prompts, 1):
            if prompt.has_markers:
                sent = (
                    typed_messages(self.variant(Spot(number, index + 1))) for index in range(prompt.count)
                )
            else:  # which is many times quicker
                sent = ([Message("user", text)] for batch in prompt.text_batches() for text in batch)
            for variant, messages in enumerate(sent, 1):
                found[messages_digest(messages)].append(Spot(number, variant))
        return found

    @cached_property
    def _indexes_by_id(self) -> dict[str, int]:
        searched = self.variants if self.variants.count <= MAX_REQUESTS else ()
        return {variant.id: index for index, variant in enumerate(searched)}
