"""Reports from replies that are on disk: a run's results, or a batch's output."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from promptls.language.config.settings import Settings
from promptls.language.guidance import can_guide
from promptls.language.requests import Request, request_for
from promptls.runner.models.model import RunError
from promptls.runner.planning import cautions
from promptls.runner.planning.prompt_file import Place, PromptFile
from promptls.runner.planning.space import Space
from promptls.runner.reports.ranking import Searched
from promptls.runner.reports.report import Report
from promptls.runner.results import batch
from promptls.runner.results.format_1 import OldName
from promptls.runner.results.names import Key, RequestName, Setup, settings_digest
from promptls.runner.results.rows import LastSearches, Result, latest
from promptls.runner.results.store import all_results
from promptls.runner.scoring.judging import is_readable
from promptls.runner.scoring.scorer import Scorer, Verdict


class _Current(NamedTuple):
    """A result whose request the file still makes."""

    key: Key
    result: Result
    senders: Sequence[Place]
    is_guided: bool


class _Way(NamedTuple):
    """How the file's messages may have been sent."""

    request: Request
    unsent: Sequence[str] = ()  # the settings in Dotprompt's spelling, which earlier releases passed over


class StoredResults:
    """`judge` names the model whose verdicts count. By default it is the last that gave one."""

    def __init__(self, space: Space, scorer: Scorer, paths: Sequence[Path], judge: str | None = None) -> None:
        self._space, self._file, self._scorer = space, space.file, scorer
        self._ways = _ways_to_send(self._file.settings)
        self._torn: list[str] = []
        self._searches: LastSearches = {}
        stored = (each for path in paths for each in all_results(path, self._torn, self._searches))
        everything = latest(_upgraded(each, self._file) for each in stored).values()
        self._results = [each for each in everything if not each.is_verdict]
        opinions = [each for each in everything if each.is_verdict]
        self._judge = judge or next(
            (each.model for each in reversed(opinions) if is_readable(each.reply)), None
        )
        self._opinions = {
            each.name.key.messages: each.reply
            for each in opinions
            if isinstance(each.name, RequestName) and self._judge in (None, each.model)
        }

    def report(self, model: str | None, guided: bool | None = None) -> tuple[Report, bool]:
        """Of the named model, or the file's, or else the last. Also whether it answers for the whole file.

        `guided` takes the replies that were guided, or the others. By default, the last run decides.
        """
        file, wanted = self._file, model or self._file.settings.model
        of_wanted = _of_model(self._results, wanted, file.path.parent) if wanted else self._results
        results = of_wanted if model or of_wanted else self._results
        if not results:
            raise RunError(f"there are no results of the model {model}" if model else "there are no results")
        current = [found for result in results if (found := self._as_current(result))]
        stale = len(results) - len(current)
        current = self._of_the_prompts_asked_for(current)
        if not current:
            raise RunError("every result is for another prompt or `config` than the file has now")
        last = _last_of(current, guided)
        sent = self._ways[last.key.setup.settings]
        shown = [_as_from_a_run(each, sent.request) for each in current if each.key.setup == last.key.setup]

        notes = [f"{place} is cut off, and was left out." for place in self._torn]
        if stale:
            notes.append(f"Results left out, as the prompt or its config has changed: {stale:,}.")
        if others := len(current) - len(shown):
            flags = "--model and --guided"
            notes.append(
                f"Results left out, as they are from another model or mode: {others:,}. See {flags}."
            )
        if not of_wanted:
            notes.append(f"There are no results of the file's model, {wanted}.")
        notes += (
            f"These replies were asked for without `config.{name}`, which the file now sends. Run it again."
            for name in sent.unsent
        )
        asked = wanted if wanted and of_wanted else last.result.model
        notes += cautions.of_replies(asked, [each.result.reply for each in shown])
        notes += [f"The judge is {self._judge}."] if self._judge and file.settings.judge_count else []
        name = last.result.model or model or "unnamed model"
        verdicts = [self._verdict(each, place) for each in shown for place in each.senders]
        covered = len({(each.name.prompt, each.name.variant) for each in verdicts})
        searched = self._last_search(last.key.setup, verdicts)
        report = Report(self._space, name, verdicts, notes, searched, last.is_guided, sent.unsent)
        return report, bool(of_wanted) and covered == self._space.variant_count and not sent.unsent

    def _as_current(self, result: Result) -> _Current | None:
        name = result.name
        way = self._ways.get(name.key.setup.settings)
        if not way or not isinstance(name, RequestName) or (way.unsent and result.source == "run"):
            return None
        senders = self._file.senders_of(name)
        return _Current(name.key, result, senders, bool(way.request.guidance)) if senders else None

    def _of_the_prompts_asked_for(self, current: list[_Current]) -> list[_Current]:
        prompts = {number + 1 for number in self._space.prompt_numbers}
        if len(prompts) == len(self._file.prompts):
            return current
        narrowed = (
            each._replace(senders=[place for place in each.senders if place.prompt in prompts])
            for each in current
        )
        return [each for each in narrowed if each.senders]

    def _verdict(self, current: _Current, place: Place) -> Verdict:
        name = RequestName(current.key, place.prompt, place.variant)
        return self._scorer.verdict(name, current.result.reply, self._opinions.get)

    def _last_search(self, setup: Setup, verdicts: Sequence[Verdict]) -> Searched | None:
        """The search that the results end with, if the file still has its winner and scores it alike."""
        names = self._searches.get(setup, {})
        keys = {name.key for name in names}
        alike = [each for each in verdicts if each.name.key in keys] if keys else []
        kept = {each.name.key for each in alike}
        then = {(name.key, outcome) for name, outcome in names.items() if name.key in kept}
        if not alike or not then <= {(each.name.key, each.outcome) for each in alike}:
            return None
        # Several wordings may send the same, and an edit may have changed their numbers.
        winner = self._space.locate(max(alike, key=lambda each: each.name in names).name)[0]
        held_back = [each for each in alike if self._space.locate(each.name)[0] == winner]
        return Searched(
            winner, held_back, [each for each in verdicts if not self._space.locate(each.name)[0]]
        )


def _ways_to_send(settings: Settings) -> dict[str, _Way]:
    """By the digest of their settings."""
    ways = []
    for guided in (False, True) if can_guide(settings) else (False,):
        request = request_for(settings, (), guided)
        if unsent := sorted(settings.respelled_config & request.config.keys()):
            ways.append(_Way(request.without(unsent), unsent))
        ways.append(_Way(request))
    return {settings_digest(way.request): way for way in ways}


def _last_of(current: Sequence[_Current], guided: bool | None) -> _Current:
    """One that failed only if all did."""
    of_mode = [each for each in current if guided in (None, each.is_guided)]
    if not of_mode:
        raise RunError(f"there are no results {'with' if guided else 'without'} guidance")
    return next((each for each in reversed(of_mode) if each.result.reply.status != "error"), of_mode[-1])


def _as_from_a_run(current: _Current, request: Request) -> _Current:
    result = current.result
    if result.source != "batch":
        return current
    return current._replace(result=result._replace(reply=batch.as_a_run_stores_it(result.reply, request)))


def _upgraded(result: Result, file: PromptFile) -> Result:
    name = file.upgraded(result.name) if isinstance(result.name, OldName) else None
    return result._replace(name=name) if name else result


def _of_model(results: list[Result], name: str, folder: Path) -> list[Result]:
    """A batch's output may spell the name with a date, so its requests are known by their digest."""
    names = name, os.path.join(folder, name)
    digests = {
        batch.model_digest(name),
        *(each.name.key.setup.model for each in results if each.model in names),
    }
    return [each for each in results if each.name.key.setup.model in digests]
