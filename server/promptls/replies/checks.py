"""The checks of one case, and whether a reply holds to them."""

import re
import unicodedata
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

from promptls.extras import needing_extra
from promptls.language.config import checks
from promptls.language.config.checks import Check
from promptls.language.data import Data
from promptls.language.expansion.criteria import Criteria
from promptls.language.expansion.evaluation import Evaluator
from promptls.language.types.phrases import json_text, path_text
from promptls.language.types.shapes import Step
from promptls.replies.base import IsEqual, composed
from promptls.syntax.problem import quote

MAX_REGEX_SECONDS = 3
_PLAIN_QUOTES = str.maketrans("‘’“”‐", "''\"\"-")


class FilledCheck(NamedTuple):
    kind: str
    wanted: Any  # texts, a pattern, a count, a mapping or a question

    @property
    def asks_nothing(self) -> bool:
        """Whether it is empty, as when its cell is, so that every reply holds to it."""
        return (self.wanted.pattern if self.kind == checks.REGEX else self.wanted) in ("", [])


def filled(check: Check, criteria: Criteria, evaluator: Evaluator) -> FilledCheck:
    """Raises CallFailed, or ValueError if no reply could be checked by it."""
    kind, data = check
    if kind in (checks.CONTAINS, checks.LACKS):
        texts = [text for each in data.items or [data] for text in _texts(each, criteria, evaluator)]
        return FilledCheck(kind, [each for each in texts if each.strip()])  # an empty cell asks for nothing
    if kind == checks.REGEX:
        return FilledCheck(kind, _compiled(criteria.pattern(data, evaluator)))
    if kind == checks.FIELDS:
        return FilledCheck(kind, criteria.value(data, evaluator, criteria.reply_type))
    is_null = criteria.value(data, evaluator) is None
    text = "" if is_null else criteria.text(data, evaluator).strip()
    if kind == checks.MAX_WORDS and not re.fullmatch(r"[0-9]{1,15}", text):
        raise ValueError(f"`{kind}` must be a whole number, and not {quote(text) if text else 'empty'}")
    return FilledCheck(kind, int(text) if kind == checks.MAX_WORDS else text)


def _texts(data: Data, criteria: Criteria, evaluator: Evaluator) -> list[str]:
    """A lone variable may hold a list of them."""
    value = criteria.value(data, evaluator)
    if isinstance(value, list):
        return [each if isinstance(each, str) else json_text(each) for each in value]
    return [] if value is None and data.text != "null" else [criteria.text(data, evaluator)]


def _compiled(pattern: str) -> re.Pattern[str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"`regex` is no pattern: {getattr(error, 'msg', error)}") from None


def fault_in(text: str, check: FilledCheck, is_equal: IsEqual) -> str:
    """Empty if it holds. `text` is a reply without its reasoning. A judge's check needs more than this."""
    kind, wanted = check
    if kind in (checks.CONTAINS, checks.LACKS):
        folded = _folded(text)
        wrong = [each for each in wanted if (_folded(each) in folded) != (kind == checks.CONTAINS)]
        listed = ", ".join(map(quote, dict.fromkeys(wrong)))
        return f"it {'lacks' if kind == checks.CONTAINS else 'has'} {listed}" if wrong else ""
    if kind == checks.REGEX:
        return "" if _is_found(wanted, text.strip()) else "the pattern is not found"
    if kind == checks.MAX_WORDS:
        # A dash or a bullet is no word.
        count = sum(any(map(str.isalnum, each)) for each in text.split())
        return f"it has {count:,} words" if count > wanted else ""
    from promptls.replies.verifiers import extract  # a file that is only checked never needs the verifiers

    try:
        return next(_wrong_fields(extract(text, "json").value, wanted, (), is_equal), "")
    except ValueError as error:
        return str(error)


def _folded(text: str) -> str:
    """Without what a reader does not see as a difference."""
    return re.sub(r"\s+", " ", unicodedata.normalize("NFKC", text).casefold().translate(_PLAIN_QUOTES))


def _is_found(pattern: re.Pattern[str], text: str) -> bool:
    """Raises TimeoutError. `re` cannot be stopped, and some ordinary patterns take it years."""
    with needing_extra("scoring", "A `regex` check"):
        import regex
    return bool(regex.search(pattern.pattern, text, timeout=MAX_REGEX_SECONDS))


def _wrong_fields(found: Any, wanted: Any, path: tuple[Step, ...], is_equal: IsEqual) -> Iterator[str]:
    place = quote(path_text(("$", *path)), 80)
    if isinstance(wanted, list) and isinstance(found, list) and len(found) == len(wanted):
        for index, (item, each) in enumerate(zip(found, wanted, strict=True)):
            yield from _wrong_fields(item, each, (*path, index), is_equal)
    elif not isinstance(wanted, dict):
        if not is_equal(found, wanted):
            yield f"{place} is {quote(json_text(found))}, and should be {quote(json_text(wanted))}"
    elif not isinstance(found, dict):
        yield f"{place} is no object"
    else:
        members = {composed(key): each for key, each in found.items()}
        for key, each in wanted.items():
            if composed(key) in members:
                yield from _wrong_fields(members[composed(key)], each, (*path, key), is_equal)
            else:
                yield f"{place} lacks {quote(key)}"
