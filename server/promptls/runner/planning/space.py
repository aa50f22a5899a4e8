"""A file's wordings and cases by number, with the choices that make each wording. None is ever listed."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, islice
from typing import TypeAlias

from promptls.language.expansion.matrix import (
    nth_values,
    reached_groups,
)
from promptls.language.expansion.naming import Choice, Lineage, Naming, lineages
from promptls.language.expansion.prompt import ResolvedPrompt, ResolvedWording
from promptls.language.expansion.variants import values_of
from promptls.language.variables import Json
from promptls.runner.planning.prompt_file import PromptFile, Spot, VariantPlace
from promptls.syntax.tree import Group

Factor: TypeAlias = Group | str | None  # a group, a variable, or the choice among prompts
Level: TypeAlias = tuple[Factor, int]
Case: TypeAlias = tuple[tuple[str, int], ...]  # the index of each of its variables' values
_MOST_NEIGHBOURS = 400


class Space:
    """Wordings are numbered through the file. With `only`, it has those of that one prompt, from 0."""

    def __init__(self, file: PromptFile, only: int | None = None, cases: Sequence[int] | None = None) -> None:
        self.file, self._prompts, self._cases = file, file.prompts, cases
        counts = [
            prompt.wording_count if only in (None, number) else 0
            for number, prompt in enumerate(file.prompts)
        ]
        self._firsts = list(accumulate(counts, initial=0))
        self.prompt_numbers = [number for number, count in enumerate(counts) if count]
        self.count = self._firsts[-1]
        most_cases = max((self._prompts[each].case_count for each in self.prompt_numbers), default=0)
        self.case_count = most_cases if cases is None else len(cases)
        self._namings = list(map(Naming, file.prompts))
        self._case = lru_cache(maxsize=None)(_case_numbered)

    @property
    def variant_count(self) -> int:
        return sum(self._prompts[each].count for each in self.prompt_numbers)

    def locate(self, place: VariantPlace) -> tuple[int, int, Case]:
        """A variant's wording, its case's number in its prompt, and that case."""
        prompt = self._prompts[place.prompt - 1]
        case, wording = prompt.case_and_wording(place.variant - 1)
        return self._firsts[place.prompt - 1] + wording, case, self._case(prompt, case)

    def place(self, wording: int, case: int) -> Spot:
        """A prompt with fewer cases than another goes through its own again."""
        number, own = self.in_its_prompt(wording)
        prompt, case = self._prompts[number], case if self._cases is None else self._cases[case]
        return Spot(number + 1, prompt.index_of(case % prompt.case_count, own) + 1)

    def numbers_of_cases(self) -> dict[int, int] | None:
        """If it has only some cases: for the number of each in its prompt, the number here."""
        return None if self._cases is None else {case: number for number, case in enumerate(self._cases)}

    def in_its_prompt(self, wording: int) -> tuple[int, int]:
        """The prompt's number, and the wording's there."""
        number = bisect_right(self._firsts, wording) - 1
        return number, wording - self._firsts[number]

    def chosen(self, wording: int) -> tuple[int, ResolvedWording]:
        """With its prompt's number, from 0."""
        number, own = self.in_its_prompt(wording)
        return number, self._prompts[number].wording(own)

    def levels(self, wording: int) -> list[Level]:
        number, (prompt, picks, indexes) = self.chosen(wording)
        return [
            *([(None, number)] if len(self.prompt_numbers) > 1 else []),
            *((group, picks[group]) for group in reached_groups(prompt.groups, picks)),
            *((each.name, indexes[each.name]) for each in prompt.wording_axes if len(each.values) > 1),
        ]

    def neighbours(self, wording: int) -> Iterator[int]:
        number, (prompt, picks, indexes) = self.chosen(wording)
        by_group = (
            ResolvedWording(prompt, {**picks, group: other}, indexes)
            for group in reached_groups(prompt.groups, picks)
            for other in range(len(group.children))
            if other != picks[group]
        )
        by_value = (
            ResolvedWording(prompt, picks, {**indexes, axis.name: other})
            for axis in prompt.wording_axes
            for other in range(len(axis.values))
            if other != indexes[axis.name]
        )
        for neighbours in by_group, by_value:
            yield from (self._firsts[number] + each.number for each in islice(neighbours, _MOST_NEIGHBOURS))

    def choices(self, wording: int) -> list[Choice]:
        number, chosen = self.chosen(wording)
        return [each.choice for each in self._namings[number].taken(chosen.picks)]

    def choice(self, prompt: int, group: Group, index: int) -> Choice:
        return self._namings[prompt].alternatives_of(group)[index].choice

    def id_of(self, wording: int) -> str:
        number, chosen = self.chosen(wording)
        return self._lineages[number].wording_of(chosen, list(self._namings[number].taken(chosen.picks)))

    @cached_property
    def _lineages(self) -> list[Lineage]:
        return lineages(self._prompts)

    def vars_of(self, wording: int) -> dict[str, Json]:
        _, (prompt, _, indexes) = self.chosen(wording)
        return values_of(prompt.wording_axes, indexes)

    def text_of(self, wording: int) -> str:
        return self.chosen(wording)[1].text

    def values_in(self, case: Case) -> dict[str, Json]:
        return values_of([self.file.settings.variables[name] for name, _ in case], dict(case))


def _case_numbered(prompt: ResolvedPrompt, number: int) -> Case:
    return tuple(nth_values(prompt.case_axes, number).items())
