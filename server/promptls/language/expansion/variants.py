"""Variants as a lazy sequence: counted, fetched and sampled without being enumerated."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

from promptls.language.expansion.categories import Token, tokens_of
from promptls.language.expansion.naming import Choice as Choice
from promptls.language.expansion.naming import Lineage, Naming, Taken, lineages
from promptls.language.expansion.prompt import ResolvedPrompt, ResolvedWording
from promptls.language.expansion.sequences import LazySequence
from promptls.language.messages import Message, content_with_calls
from promptls.language.protocols.openai_messages import OpenAIMessage, encoded_messages
from promptls.language.template.pieces import FilledCall, reply_text
from promptls.language.variables import Axis, Json, json_value
from promptls.syntax.text import trim


def values_of(axes: Sequence[Axis], indexes: Mapping[str, int]) -> dict[str, Json]:
    found = {axis.name: axis.values.at(indexes[axis.name]) for axis in axes}
    return {name: json_value(data) for name, data in found.items() if data}


class Variant:
    """One variant. `prompt` is its prompt's number in the file, `variant` its own in the prompt, from 1."""

    def __init__(self, variants: Variants, prompt_index: int, index: int) -> None:
        self._variants, self._prompt = variants, variants._prompts[prompt_index]
        self._filled = self._prompt.fill(index)
        self.prompt, self.variant = prompt_index + 1, index + 1
        self.text = self._prompt.text(self._filled)

    @property
    def choices(self) -> list[Choice]:
        """The alternative that it took from each group that it reached."""
        return [each.choice for each in self._taken]

    @property
    def vars(self) -> dict[str, Json]:
        """The value of each variable that its prompt uses, and of each list, as `config.temperature`."""
        return values_of(self._prompt.axes, self._filled.indexes)

    @property
    def messages(self) -> list[OpenAIMessage]:
        """What is sent. With no role marker, one user message that equals `text`."""
        return encoded_messages(self._typed_messages())

    def _typed_messages(self) -> list[Message]:
        if not self._prompt.has_markers:
            return [Message("user", self.text)]
        with self._prompt.errors_placed(self._filled.indexes):
            return self._filled.template.messages(self._filled.pieces)

    @cached_property
    def wording(self) -> str:
        """An id that is equal for the variants that differ only in their case."""
        wording = ResolvedWording(self._prompt, self._filled.picks, self._filled.indexes)
        return self._variants._lineages[self.prompt - 1].wording_of(wording, self._taken)

    @cached_property
    def id(self) -> str:
        """Unique in its file, and the same on every run, wherever the prompt moves in the file."""
        lineage = self._variants._lineages[self.prompt - 1]
        return lineage.id_of(self._filled, self.text, self._taken)

    def render(self) -> str:
        """The text as a reply: `##` calls are run, `@@` and `&&` calls lose their sigils."""
        with self._prompt.errors_placed(self._filled.indexes):
            return trim(reply_text(self._filled.pieces))

    def calls(self) -> list[dict[str, Any]]:
        """The outermost `##` calls to declared functions, each as its `name` and its `arguments`."""
        calls = (
            piece for piece in self._filled.pieces if isinstance(piece, FilledCall) and piece.is_for_a_tool
        )
        with self._prompt.errors_placed(self._filled.indexes):
            return [
                {"name": call.name, "arguments": evaluator.arguments(call)} for call, evaluator, _ in calls
            ]

    def tokens(self) -> list[Token]:
        """Its words, values and calls, each with its category."""
        with self._prompt.errors_placed(self._filled.indexes):
            return tokens_of(self._filled.pieces)

    @cached_property
    def _taken(self) -> list[Taken]:
        return list(self._variants._namings[self.prompt - 1].taken(self._filled.picks))

    def _key(self) -> tuple[int, int, str]:
        return self.prompt, self.variant, self.text

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Variant) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Variant({self.text!r})"


class Variants(LazySequence[Variant]):
    """The variants of a file, as a sequence that makes each one only when it is asked for."""

    def __init__(self, prompts: Sequence[ResolvedPrompt]) -> None:
        super().__init__([prompt.count for prompt in prompts])
        self._prompts, self._namings = prompts, list(map(Naming, prompts))

    @cached_property
    def _lineages(self) -> list[Lineage]:
        return lineages(self._prompts)

    def _item(self, prompt_index: int, index: int) -> Variant:
        return Variant(self, prompt_index, index)

    def texts(self) -> Iterator[str]:
        """Only the texts, which is many times quicker."""
        return chain.from_iterable(batch for prompt in self._prompts for batch in prompt.text_batches())

    def sample(self, size: int, seed: int | None = None) -> list[Variant]:
        """Drawn uniformly and without repeats. All of them, shuffled, if there are no more than `size`."""
        return [self[index] for index in sample_indexes(self.count, size, seed)]


def sample_indexes(count: int, size: int, seed: int | None) -> Iterator[int]:
    """A lazy Fisher-Yates shuffle, so a larger sample with the same seed starts with the smaller one."""
    if size < 0:
        raise ValueError("a sample's size cannot be negative")
    import random  # an application that only fills a prompt never needs it

    draw = random.randrange if seed is None else random.Random(seed).randrange
    moved: dict[int, int] = {}
    for done in range(min(size, count)):
        place = draw(done, count)
        yield moved.get(place, place)
        moved[place] = moved.pop(done, done)


def some_cases(count: int, size: int, seed: int) -> list[int]:
    return sorted(sample_indexes(count, size, seed))


class VariantsOfCases(Variants):
    """Every wording on the same `size` cases, or on all. With `only`, those of one prompt, from 0."""

    def __init__(
        self, prompts: Sequence[ResolvedPrompt], size: int | None, seed: int, only: int | None = None
    ) -> None:
        super().__init__(prompts)
        self._cases = None if size is None else [some_cases(each.case_count, size, seed) for each in prompts]
        counts = [each.wording_count * min(size or each.case_count, each.case_count) for each in prompts]
        LazySequence.__init__(
            self, [count if only in (None, number) else 0 for number, count in enumerate(counts)]
        )

    def _item(self, prompt_index: int, index: int) -> Variant:
        return Variant(self, prompt_index, self._index_in_prompt(prompt_index, index))

    def _index_in_prompt(self, prompt_index: int, index: int) -> int:
        if self._cases is None:
            return index
        prompt = self._prompts[prompt_index]
        case, wording = divmod(index, prompt.wording_count)
        return prompt.index_of(self._cases[prompt_index][case], wording)

    def places(self, sample: int | None, seed: int) -> Iterator[tuple[int, int]]:
        """The `prompt` and `variant` of each, or of those that `sampled` gives, without filling them."""
        for index in sample_indexes(self.count, sample, seed) if sample else range(self.count):
            prompt_index, own = self._located(index)
            yield prompt_index + 1, self._index_in_prompt(prompt_index, own) + 1

    def texts(self) -> Iterator[str]:
        return (each.text for each in self)

    def sampled(self, size: int, seed: int) -> Iterator[Variant]:
        """As `sample`, one at a time."""
        return map(self.__getitem__, sample_indexes(self.count, size, seed))


def typed_messages(variant: Variant) -> list[Message]:
    """`variant.messages` in no protocol's spelling. A function, to stay out of the public class."""
    return variant._typed_messages()


def config_number(variant: Variant) -> int:
    """Which of the settings' `listed_configs` it is sent with."""
    return variant._prompt.config_number(variant.variant - 1)


def transcript(variant: Variant) -> str:
    """For people to read: its messages under their roles, or its text if it has no markers."""
    messages = typed_messages(variant)
    if messages == [Message("user", variant.text)]:
        return variant.text
    return "\n".join(f"▸ {each.role}\n{content_with_calls(each)}" for each in messages)
