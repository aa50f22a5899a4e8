"""What the worker found in an open prompt's stored results, and for which text it holds."""

from collections.abc import Hashable
from pathlib import Path
from typing import Any, NamedTuple

from promptls.ide.coverage_places import MeasuredPrompt
from promptls.ide.effects import Effect, Effects, by_place
from promptls.syntax.document import PromptSpan


class Snapshot(NamedTuple):
    """All in the editor that findings depend on."""

    front_matter: str
    lines: tuple[str, ...]
    dependencies: Hashable
    spans: tuple[PromptSpan, ...]


class Best(NamedTuple):
    model: str
    prompt: int  # both from 0
    wording: int
    measured: dict[str, Any]  # the fields of a Measured
    doubt: str | None  # why it may not be the best


class Findings:
    def __init__(self, snapshot: Snapshot, found: dict[str, Any]) -> None:
        """Of a fragment, or of a file that is not safe to score, only the coverage is found."""
        self.snapshot = snapshot
        self.best = [Best(**each) for each in found.get("best", ())]
        self.measured = list(map(MeasuredPrompt.from_json, found["coverage"]))
        self.of_settings = by_place([Effect(**each) for each in found.get("settings", ())])
        # Of a page that is up to date: the file's under None, and each prompt's own under its number.
        self.fingerprints: dict[int | None, str] = dict(found.get("fingerprints", ()))
        self.imports = [
            Path(path) for path in found.get("imports", ())
        ]  # of the Python whose results it rests on
        lasts = {span.first: span.last for span in snapshot.spans}
        # By the prompt's lines, so that edits elsewhere in the file leave its effects in place.
        self._effects = {
            snapshot.lines[first : lasts[first] + 1]: by_place([Effect(**each) for each in effects])
            for first, effects in found.get("effects", ())
        }

    def effects_of(self, lines: tuple[str, ...]) -> Effects:
        return self._effects.get(lines, {})
