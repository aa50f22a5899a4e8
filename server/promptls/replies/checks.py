"""The built-in checks."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from promptls.extras import needing_extra
from promptls.language.types.phrases import json_text, path_text
from promptls.language.types.shapes import Step
from promptls.replies.base import composed
from promptls.replies.equality import Equality, unmatched, with_composed_keys
from promptls.replies.examining import Attempt, Check, Finding, finding_of, of_all
from promptls.syntax.problem import quote

MAX_REGEX_SECONDS = 3
_PLAIN_QUOTES = str.maketrans("‘’“”‐", "''\"\"-")


class SlowPattern(Exception):
    """It would hold up every other reply too, so it stops the run."""


@dataclass(frozen=True)
class _OfTexts:
    texts: Sequence[str]

    @property
    def asks_nothing(self) -> bool:
        return not self.texts

    def _found_in(self, attempt: Attempt) -> list[str]:
        folded = _folded(attempt.text)
        return [text for text in self.texts if _folded(text) in folded]


class Contains(_OfTexts):
    """The reply has all the texts."""

    def examine(self, attempt: Attempt) -> Finding:
        found = set(self._found_in(attempt))
        missing = [text for text in self.texts if text not in found]
        return Finding(False, f"it lacks {_listed(missing)}") if missing else Finding()


class ContainsAny(_OfTexts):
    """The reply has one of the texts."""

    def examine(self, attempt: Attempt) -> Finding:
        return Finding.of_fault("" if self._found_in(attempt) else f"it has none of {_listed(self.texts)}")


class Lacks(_OfTexts):
    """The reply has none of the texts."""

    def examine(self, attempt: Attempt) -> Finding:
        found = self._found_in(attempt)
        return Finding(False, f"it has {_listed(found)}") if found else Finding()


class EqualsAny(_OfTexts):
    """One of the texts, as the `answer`, makes the reply right."""

    def examine(self, attempt: Attempt) -> Finding:
        is_right = any(map(attempt.gives, self.texts))
        return Finding.of_fault("" if is_right else f"its value is none of {_listed(self.texts)}")


@dataclass(frozen=True)
class Matches:
    """The pattern is found in the reply."""

    pattern: str

    @property
    def asks_nothing(self) -> bool:
        return not self.pattern

    def examine(self, attempt: Attempt) -> Finding:
        """Raises SlowPattern. `re` cannot be stopped, and some ordinary patterns take it years."""
        with needing_extra("scoring", "A `regex` check"):
            import regex
        try:
            match = regex.search(self.pattern, attempt.text.strip(), timeout=MAX_REGEX_SECONDS)
        except TimeoutError:
            raise SlowPattern(
                f"the pattern {quote(self.pattern)} takes over {MAX_REGEX_SECONDS} s on a reply. "
                "A repeat inside a repeat can do that"
            ) from None
        return Finding.of_fault("" if match else "the pattern is not found")


@dataclass(frozen=True)
class MaxWords:
    """The reply has no more words."""

    most: int
    asks_nothing = False

    def examine(self, attempt: Attempt) -> Finding:
        # A dash or a bullet is no word.
        count = sum(any(map(str.isalnum, word)) for word in attempt.text.split())
        return Finding.of_fault(f"it has {count:,} words" if count > self.most else "")


@dataclass(frozen=True)
class Fields:
    """The reply's JSON has these values, and any others."""

    wanted: Any
    allows_more_items: bool = False
    asks_nothing = False

    def examine(self, attempt: Attempt) -> Finding:
        from promptls.replies.verifiers import extract  # a file that is only checked never needs these

        try:
            found = extract(attempt.text, "json").value
        except ValueError as error:
            return Finding(False, str(error))
        return Finding.of_fault(next(self._faults(found, self.wanted, (), attempt.equality), ""))

    def _faults(self, found: Any, wanted: Any, path: tuple[Step, ...], equality: Equality) -> Iterator[str]:
        are_lists = isinstance(wanted, list) and isinstance(found, list)
        if are_lists and (self.allows_more_items or len(found) == len(wanted)):
            yield from self._faults_of_list(found, wanted, path, equality)
        elif not isinstance(wanted, dict):
            if not equality.is_equal(found, wanted):
                yield f"{_place(path)} is {quote(json_text(found))}, and should be {quote(json_text(wanted))}"
        elif not isinstance(found, dict):
            yield f"{_place(path)} is no object"
        else:
            members = with_composed_keys(found)
            for key, value in wanted.items():
                if composed(key) in members:
                    yield from self._faults(members[composed(key)], value, (*path, key), equality)
                else:
                    yield f"{_place(path)} lacks {quote(key)}"

    def _faults_of_list(
        self, found: list[Any], wanted: list[Any], path: tuple[Step, ...], equality: Equality
    ) -> Iterator[str]:
        def fits(item: Any, wanted_item: Any) -> bool:
            return not any(self._faults(item, wanted_item, path, equality))

        if equality.is_ordered and not self.allows_more_items:
            for index, (item, wanted_item) in enumerate(zip(found, wanted, strict=True)):
                yield from self._faults(item, wanted_item, (*path, index), equality)
        else:
            for missing in unmatched(found, wanted, fits):
                yield f"{_place(path)} lacks the item {quote(json_text(missing))}"


@dataclass(frozen=True)
class Judged:
    """A model answers the question: with yes or no, or with a grade."""

    question: str
    is_graded: bool = False

    @property
    def asks_nothing(self) -> bool:
        return not self.question

    def examine(self, attempt: Attempt) -> Finding:
        return attempt.judged(self.question, self.is_graded)


@dataclass(frozen=True)
class AllOf:
    """The checks that one case lists, each with its label."""

    labelled: Sequence[tuple[str, Check]]

    @property
    def asks_nothing(self) -> bool:
        return all(check.asks_nothing for _, check in self.labelled)

    def examine(self, attempt: Attempt) -> Finding:
        return of_all([(label, finding_of(check, attempt)) for label, check in self.labelled])


def parts_of(checks: Sequence[Check]) -> Iterator[Check]:
    """With the checks that a case lists in place of their `from`."""
    for check in checks:
        yield from (part for _, part in check.labelled) if isinstance(check, AllOf) else [check]


def _folded(text: str) -> str:
    """Without what a reader does not see as a difference."""
    return re.sub(r"\s+", " ", unicodedata.normalize("NFKC", text).casefold().translate(_PLAIN_QUOTES))


def _listed(texts: Sequence[str]) -> str:
    return ", ".join(map(quote, dict.fromkeys(texts)))


def _place(path: tuple[Step, ...]) -> str:
    return quote(path_text(("$", *path)), 80)
