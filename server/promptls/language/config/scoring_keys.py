"""Reads the keys that say how replies are scored, beside `expect`, `answer` and `checks`."""

from promptls.language.config.checks import SCORE_KINDS, BadEntry, entry_from
from promptls.language.config.values_reader import ValuesReader, near_miss
from promptls.language.data import Data
from promptls.language.spelling import did_you_mean, renamings
from promptls.language.variables import plain_json
from promptls.syntax.problem import quote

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


def note_misnamed_score(reader: ValuesReader, key: Data, data: Data) -> None:
    """Our score under a key such as `scores` was meant to count."""
    entries = [] if "score" in reader.keys else data.items or [data]
    if any(entry.get(kind) for entry in entries for kind in SCORE_KINDS) and near_miss(key.text, ["score"]):
        reader.set(score_fault=reader.placed(f"{quote(key.text)} is an unknown key{did_you_mean(['score'])}"))


def read_ordered(reader: ValuesReader, data: Data) -> None:
    """`true` or `false`."""
    if (value := reader.flag("ordered", data)) is not None:
        reader.set(is_ordered=value)


def read_judge_model(reader: ValuesReader, data: Data) -> None:
    """One model's name."""
    if data.is_scalar and data.text.strip():
        reader.set(judge_model=data.text)
    else:
        reader.ignore_key("judge_model", data, "one model's name")
