"""The stored replies to requests that a file still makes, and the judges' verdicts on them."""

import os
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

from promptls.language.reply import Reply
from promptls.runner.models.model import RunError
from promptls.runner.planning.prompt_file import PromptFile, Spot
from promptls.runner.results import batch
from promptls.runner.results.format_1 import OldName
from promptls.runner.results.names import RequestKey, RequestName, Setup
from promptls.runner.results.record import Judge, ModelRun
from promptls.runner.results.rows import Result, latest
from promptls.runner.results.store import Stored
from promptls.runner.results.ways import Way, ways_to_send
from promptls.runner.scoring.judging import is_readable


class Current(NamedTuple):
    """A result whose request the file still makes."""

    key: RequestKey
    result: Result
    senders: Sequence[Spot]
    way: Way

    @property
    def setup(self) -> Setup:
        """That which its run goes by."""
        return Setup(self.key.setup.model, self.way.first)

    @property
    def is_guided(self) -> bool:
        return bool(self.way.request.guidance)


class OfModel(NamedTuple):
    current: list[Current]  # oldest first
    is_wanted: bool  # false if the model has no results, and these are of others
    stale: int  # results of requests that the file no longer makes
    notes: list[str]


class CurrentResults:
    """Only those of some `prompts`, which count from 0."""

    def __init__(self, file: PromptFile, stored: Stored, prompts: Collection[int]) -> None:
        self._file, self._stored, self._prompts = file, stored, {number + 1 for number in prompts}
        self._ways: dict[str | None, dict[str, Way]] = {}  # by the model's name
        self._batched = {batch.model_digest(name): name for name in file.settings.models}

    def of_model(self, name: str | None, is_required: bool) -> OfModel:
        """With no name, of all models. Raises RunError if there is none."""
        of_wanted = self._results_of(name) if name else self._replies
        results = of_wanted if is_required or of_wanted else self._replies
        if not results:
            raise RunError(
                f"there are no results of the model {name}" if is_required else "there are no results"
            )
        current = [
            found for result in results if (found := self._as_current(result, name if of_wanted else None))
        ]
        stale = len(results) - len(current)
        if len(self._prompts) < len(self._file.prompts):
            narrowed = (
                stored._replace(senders=[at for at in stored.senders if at.prompt in self._prompts])
                for stored in current
            )
            current = [each for each in narrowed if each.senders]
        if not current:
            whose = f" of {name}" if of_wanted and len(self._file.settings.models) > 1 else ""
            raise RunError(f"every result{whose} is for another prompt or `config` than the file has now")
        notes = [f"{place} is cut off, and was left out." for place in self._stored.about.torn_lines]
        notes += [f"Results left out, as the prompt or its config has changed: {stale:,}."] if stale else []
        notes += [] if of_wanted else [f"There are no results of the file's model, {name}."]
        return OfModel(current, bool(of_wanted), stale, notes)

    def of_one_setup(
        self, current: Sequence[Current], setup: Setup | None, guided: bool | None
    ) -> list[Current]:
        """Without a setup, that of the last reply in that mode: a failed one only if all failed."""
        if setup is None:
            of_mode = [each for each in current if guided in (None, each.is_guided)]
            if not of_mode:
                raise RunError(f"there are no results {'with' if guided else 'without'} guidance")
            replied = (each for each in reversed(of_mode) if each.result.reply.status != "error")
            setup = next(replied, of_mode[-1]).setup
        return [each for each in current if each.setup == setup]

    def as_run_today(self, run: ModelRun) -> ModelRun:
        """By the setup that a run would go by now. A list may have changed since, or have been pinned."""
        ways = self._ways_of(run.name)
        kept = (ways[each.settings] for each in (run.setup, *run.other_setups) if each.settings in ways)
        way = next(kept, None)
        return run._replace(setup=Setup(run.setup.model, way.first)) if way else run

    def way_of(self, run: ModelRun) -> Way:
        """Of a run of the file as it is now."""
        return self._ways_of(run.name)[run.setup.settings]

    def _ways_of(self, model: str) -> dict[str, Way]:
        settings = self._file.settings
        listed = self._file.as_listed(model) if settings.model_configs else None
        if listed not in self._ways:
            self._ways[listed] = ways_to_send(settings, listed)
        return self._ways[listed]

    def reply_of(self, current: Current) -> Reply:
        """As a run stores it."""
        reply = current.result.reply
        return (
            batch.as_a_run_stores_it(reply, current.way.request)
            if current.result.source == "batch"
            else reply
        )

    def judge_named(self, name: str | None) -> Judge | None:
        """On the last server that it judged on."""
        named = (_judge_of(each) for each in reversed(self._opinions) if each.model == name)
        return next(named, Judge(name, "")) if name else None

    def last_judge_of(self, setup: Setup) -> Judge | None:
        """For results without a record: the last that judged this model's replies, or else any."""
        readable = [each for each in self._opinions if is_readable(each.reply)] or self._opinions
        own = [each for each in readable if f"-{setup.model}-{setup.settings}-" in each.judged]
        return _judge_of((own or readable)[-1]) if readable else None

    def opinions_of(self, judge: Judge | None) -> dict[str, Reply]:
        """By the digest of the messages that it was sent."""
        return {
            opinion.name.key.messages: opinion.reply
            for opinion in self._opinions
            if isinstance(opinion.name, RequestName) and _judge_of(opinion) == judge
        }

    @cached_property
    def _opinions(self) -> list[Result]:
        return [result for result in self._stored.results.values() if result.is_verdict]

    @cached_property
    def _replies(self) -> list[Result]:
        replies = [result for result in self._stored.results.values() if not result.is_verdict]
        if not any(isinstance(result.name, OldName) for result in replies):
            return replies
        return list(latest(map(self._upgraded, replies)).values())

    def _upgraded(self, result: Result) -> Result:
        name = self._file.upgraded(result.name) if isinstance(result.name, OldName) else None
        return result._replace(name=name) if name else result

    def _results_of(self, model: str) -> list[Result]:
        """A batch's output may spell the name with a date, so its requests are known by their digest."""
        names = model, os.path.join(self._file.path.parent, model)
        digests = {each.name.key.setup.model for each in self._replies if each.model in names}
        digests.add(batch.model_digest(model))
        return [each for each in self._replies if each.name.key.setup.model in digests]

    def _as_current(self, result: Result, model: str | None) -> Current | None:
        name, setup = result.name, result.name.key.setup
        way = self._ways_of(model or self._batched.get(setup.model, result.model)).get(setup.settings)
        if not way or not isinstance(name, RequestName) or (way.unsent and result.source == "run"):
            return None
        senders = self._file.senders_of(name)
        if self._file.settings.config_lists:
            senders = [each for each in senders if self._file.config_number(each) in way.config_numbers]
        return Current(name.key, result, senders, way) if senders else None


def _judge_of(opinion: Result) -> Judge:
    return Judge(opinion.model, opinion.name.key.setup.model)
