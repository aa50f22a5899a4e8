"""The entries of `checks` and `score`: what must hold of a reply beside its `answer`, and how good it is."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from promptls.language.config.python_functions import PYTHON, SHAPE, PythonFunction, names_a_function
from promptls.language.data import Data
from promptls.language.files import File
from promptls.language.spelling import did_you_mean, nearest
from promptls.syntax import grammar
from promptls.syntax.literals import variable_from
from promptls.syntax.problem import quote
from promptls.syntax.tree import Variable

CONTAINS, CONTAINS_ANY, LACKS, EQUALS_ANY = "contains", "contains_any", "lacks", "equals_any"
REGEX, MAX_WORDS, FIELDS, INCLUDES = "regex", "max_words", "fields", "includes"
JUDGE, FROM = "judge", "from"


class CheckKind(NamedTuple):
    description: str
    shape: str
    has_shape: Callable[[Data], bool]


def _is_text(data: Data) -> bool:
    return data.is_scalar and bool(data.text)


def _is_texts(data: Data) -> bool:
    return all(map(_is_text, data.items or [data]))


def _is_answers(data: Data) -> bool:
    return _is_text(data) if data.items is None else bool(data.items)


def lone_variable(data: Data) -> Variable | None:
    """None if the text is anything but one `{{name}}`."""
    match = grammar.regex("VARIABLE").fullmatch(data.text.strip())
    return variable_from(match) if match else None


_TEXTS = "a text or a list of texts"
CHECK_KINDS = {
    CONTAINS: CheckKind("The reply has this text, or all of a list, in any letter case.", _TEXTS, _is_texts),
    CONTAINS_ANY: CheckKind("The reply has one of these texts, in any letter case.", _TEXTS, _is_texts),
    LACKS: CheckKind("The reply lacks this text, or all of a list, in any letter case.", _TEXTS, _is_texts),
    EQUALS_ANY: CheckKind(
        "The reply's value is one of these, as `answer` compares.", "a list of answers", _is_answers
    ),
    REGEX: CheckKind(
        "This pattern is found in the reply. A variable's value is escaped.", "a pattern", _is_text
    ),
    MAX_WORDS: CheckKind("The reply has at most this many words.", "a number", _is_text),
    FIELDS: CheckKind(
        "The reply's JSON has these values, and any others.",
        'a mapping, such as `{label: "{{label}}"}`',
        lambda data: bool(data.entries),
    ),
    INCLUDES: CheckKind(
        "As `fields`, but a list need only include these items, in any order.",
        "a mapping, such as `{tags: [urgent]}`",
        lambda data: bool(data.entries),
    ),
    FROM: CheckKind(
        "Every check that the case lists in this column holds.",
        'one variable, such as `"{{checks}}"`',
        lambda data: lone_variable(data) is not None,
    ),
    JUDGE: CheckKind(
        "A model, shown the prompt, the reply and this question, says yes.", "a question", _is_text
    ),
    PYTHON: CheckKind(
        "With `file.py:name`, `name(reply, case)` returns true. It needs your trust.",
        SHAPE,
        names_a_function,
    ),
}
SCORE_KINDS = {
    JUDGE: CheckKind(
        "A model, shown the prompt, the reply and this question, grades it from 1 to 5.",
        "a question",
        _is_text,
    ),
    PYTHON: CheckKind(
        "With `file.py:name`, `name(reply, case)` returns a number from 0 to 1. It needs your trust.",
        SHAPE,
        names_a_function,
    ),
}


class CheckEntry(NamedTuple):
    """As it is written. `replies/check_filling.py` makes the check of one case from it."""

    kind: str
    value: Data
    is_score: bool = False
    config: File | None = None  # the project's, if the entry stands there

    @property
    def function(self) -> PythonFunction | None:
        """Of a `python` entry."""
        return PythonFunction(self.value, self.config) if self.kind == PYTHON else None

    @property
    def key(self) -> str:
        """Of the front matter."""
        return "score" if self.is_score else "checks"

    @property
    def label(self) -> str:
        """As it was written, before any variable is filled."""
        return f"{self.kind}: {' '.join(self.value.as_typed().split())}"


class BadEntry(ValueError):
    """An entry of an unknown kind, or of the wrong shape."""

    def __init__(self, fault: str, place: Data, meant: Sequence[str] = ()) -> None:
        super().__init__(fault)
        self.place, self.meant = place, list(meant)


def entries_from(data: Data, kinds: Mapping[str, CheckKind]) -> list[CheckEntry]:
    """Of a list of checks. Raises BadEntry."""
    misfits = [data] if data.items is None else [item for item in data.items if not item.entries]
    if misfits:
        raise BadEntry("it must be a list, such as `[{contains: Oslo}, {max_words: 50}]`", misfits[0])
    return [entry_from(key, value, kinds) for item in data.items or () for key, value in item.entries or ()]


def entry_from(key: Data, value: Data, kinds: Mapping[str, CheckKind]) -> CheckEntry:
    """Raises BadEntry."""
    if key.text not in kinds:
        names = nearest(key.text, kinds)[:1]
        raise BadEntry(f"{quote(key.text)} is none of {', '.join(kinds)}{did_you_mean(names)}", key, names)
    if not kinds[key.text].has_shape(value):
        raise BadEntry(f"`{key.text}` must be {kinds[key.text].shape}", key if value.is_null else value)
    return CheckEntry(key.text, value)


def scalars_in(data: Data) -> Iterator[Data]:
    """In source order, keys included."""
    pending = [data]
    while pending:
        data = pending.pop()
        pending += reversed(data.children)
        if data.is_scalar:
            yield data
