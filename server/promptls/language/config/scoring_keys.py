"""Reads the keys that say how replies are scored, beside `expect`, `answer` and `checks`."""

from promptls.language.config.checks import SCORE_KINDS, BadEntry, entry_from
from promptls.language.config.values_reader import ValuesReader
from promptls.language.data import Data
from promptls.language.spelling import renamings
from promptls.language.variables import plain_json

_ONE_ENTRY = "it must have one entry, such as `{judge: How helpful is it?}`"


def read_score(reader: ValuesReader, data: Data) -> None:
    """A `score` that cannot be read stops the scoring, or another wording could win."""
    try:
        if data.entries is None or len(data.entries) != 1:
            raise BadEntry(_ONE_ENTRY, data)
        [(key, value)] = data.entries
        entry = entry_from(key, value, SCORE_KINDS)._replace(is_score=True, config=reader.config_file)
        reader.set(score=entry, score_fault="")
    except BadEntry as bad:
        fixes = renamings(bad.meant, bad.place.start, bad.place.end)
        reader.report(bad.place, f"`score` is ignored, since {bad}", *fixes, severity="warning")
        is_a_note = data.is_scalar and isinstance(plain_json(data), int | float)  # of another tool
        if not is_a_note:
            reader.set(score=None, score_fault=reader.placed(str(bad)))
