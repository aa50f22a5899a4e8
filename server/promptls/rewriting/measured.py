"""Writes into the front matter how a run's requests were sent, so that `load` ships the same."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from promptls.analysis.file import Analysis
from promptls.language.config.sampling import SAMPLING_KEYS, TOOL_CHOICE, our_name_for
from promptls.language.data import from_json
from promptls.language.guidance import is_guided
from promptls.language.reply import NO_SETTINGS, Reply
from promptls.language.requests import Config
from promptls.rewriting.front_matter_edits import edited, set_entry, set_key, without_entry
from promptls.rewriting.outcomes import Unwritable

_CANNOT_HOLD = "The front matter is not written in a way that can hold what was measured"


class Measured(NamedTuple):
    """How the requests were sent. Its fields are plain JSON, since it travels to the editor."""

    is_guided: bool
    left_out: Sequence[str] = ()
    renamed: Mapping[str, str] = NO_SETTINGS
    extra_body: Mapping[str, Any] = NO_SETTINGS

    @classmethod
    def of(cls, is_guided: bool, replies: Sequence[Reply]) -> "Measured":
        """A server that refused a setting once is taken to refuse it always."""
        return cls(
            is_guided,
            sorted({name for reply in replies for name in reply.left_out}),
            {older: newer for reply in replies for older, newer in reply.renamed.items()},
            {name: value for reply in replies for name, value in reply.extra_body.items()},
        )

    @property
    def unwritable_fields(self) -> list[str]:
        """Those of `--extra-body` that a prompt file cannot hold."""
        return [name for name, value in self.extra_body.items() if not _fits_config(name, value)]

    def config_from(self, config: Config) -> dict[str, Any]:
        """The file's `config` as the server took it."""
        kept = {name: value for name, value in config.items() if name not in self.left_out}
        taken = {self.renamed.get(name, name): value for name, value in kept.items()}
        return taken | {name: value for name, value in self.extra_body.items() if _fits_config(name, value)}


def with_measured(analysis: Analysis, measured: Measured) -> Analysis:
    """It changes only the keys by which `request()` would differ. Raises Unwritable."""
    analysis = with_config(analysis, measured.config_from(analysis.settings.config))
    if is_guided(analysis.settings) != measured.is_guided:
        analysis = edited(analysis, set_key(analysis, "guided", json.dumps(measured.is_guided)))
    if is_guided(analysis.settings) != measured.is_guided:
        raise Unwritable(_CANNOT_HOLD)
    return analysis


def with_config(analysis: Analysis, wanted: Config) -> Analysis:
    """With just these settings, and no list. Raises Unwritable."""
    written, lists = analysis.settings.config, analysis.settings.config_lists
    for name, value in wanted.items():
        if written.get(name) != value or name in lists:
            analysis = _without_other_spellings(analysis, name)
            analysis = edited(analysis, set_entry(analysis, "config", name, _as_yaml(value)))
    for name in sorted(written.keys() - wanted.keys()):
        analysis = without_entry(_without_other_spellings(analysis, name), "config", name)
        if name in analysis.settings.config:  # it comes from the project's config
            analysis = edited(analysis, set_entry(analysis, "config", name, "null"))
    if analysis.settings.config != wanted or analysis.settings.config_lists:
        raise Unwritable(_CANNOT_HOLD)
    return analysis


def _fits_config(name: str, value: object) -> bool:
    """A format and a choice of tools do not, since a file's are not always sent as they are written."""
    if name not in SAMPLING_KEYS or name in ("response_format", TOOL_CHOICE) or value is None:
        return False
    return SAMPLING_KEYS[name].convert(from_json(value)) == value


def _as_yaml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _without_other_spellings(analysis: Analysis, name: str) -> Analysis:
    """Such as Dotprompt's `topK`."""
    mapping = analysis.front_matter.mapping
    config = mapping and mapping.get("config")
    for key, _ in (config and config.entries) or ():
        if key.text != name and our_name_for(key.text) == name:
            analysis = without_entry(analysis, "config", key.text)
    return analysis
