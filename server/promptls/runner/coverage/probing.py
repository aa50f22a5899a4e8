"""Turns a survey's probes into requests, and their replies into scores."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from promptls.language.diagnostic import PromptError
from promptls.language.expansion.variants import Variant, Variants, typed_messages
from promptls.language.messages import Message, content_with_calls
from promptls.language.reply import Reply
from promptls.rewriting.outcomes import Unwritable
from promptls.rewriting.units import Units
from promptls.runner.models.model import RunError
from promptls.runner.results.names import RequestKey, RequestName, messages_digest
from promptls.runner.results.rows import Result
from promptls.runner.results.store import now
from promptls.runner.run import Run
from promptls.runner.scoring.scorer import Verdict
from promptls.runner.statistics.case_history import Probe

_MOST_PROMPTS_KEPT = 64


class ProbedCase(NamedTuple):
    number: int  # among its prompt's cases, from 0
    whole: RequestName  # with no unit left out


class ProbeRun(Run):
    """A probe is scored as its case is with the whole prompt. So a judge always sees every unit.

    Its rows are of kinds that no report reads.
    """

    def aim_at(self, units: Units, variants: Sequence[tuple[int, Variant]]) -> None:
        """Before all else. Each variant is a case of the whole wording, after that case's number."""
        names = self.names_for(variant for _, variant in variants)
        self.cases = [ProbedCase(number, name) for (number, _), name in zip(variants, names, strict=True)]
        self.unsendable: dict[Probe, str] = {}  # with the reason
        self._without = lru_cache(_MOST_PROMPTS_KEPT)(lambda gone: Variants(units.without(gone).prompts()))
        self._names: dict[Probe, RequestName | None] = {}
        self._probes: dict[RequestKey, Probe] = {}

    def name_of(self, probe: Probe) -> RequestName | None:
        """None if no message is left, or it is `unsendable`."""
        if probe not in self._names:
            whole, name = self.cases[probe.case].whole, None
            try:
                messages = self._messages_of(probe)
                if any(content_with_calls(message).strip() for message in messages):
                    self.model.check(self._requests[whole.key.setup]._replace(messages=messages))
                    name = whole._replace(key=whole.key._replace(messages=messages_digest(messages)))
                    self._probes.setdefault(name.key, probe)
            except (Unwritable, PromptError, RunError) as reason:
                self.unsendable[probe] = str(reason)
            self._names[probe] = name
        return self._names[probe]

    def names_of(self, probes: Sequence[Probe]) -> list[RequestName]:
        return [name for probe in probes if (name := self.name_of(probe))]

    def verdict_of(self, probe: Probe) -> Verdict | None:
        name = self.name_of(probe)
        return name and self.verdict(name)

    def scores_of(self, probes: Sequence[Probe]) -> dict[Probe, float]:
        """Of those that have one. A prompt with no message left passes nothing."""
        scores = {}
        for probe in probes:
            verdict = self.verdict_of(probe)
            if verdict and verdict.is_scored:
                scores[probe] = verdict.score
            elif self.name_of(probe) is None and probe not in self.unsendable:
                scores[probe] = 0
        return scores

    def _messages_of(self, probe: Probe) -> Sequence[Message]:
        number, whole = self.cases[probe.case]
        if not probe.left_out:
            return super()._messages(whole)
        with self._lock:  # the prompts share what was read of the front matter
            return typed_messages(Variant(self._without(probe.left_out), 0, number))

    def _messages(self, name: RequestName) -> Sequence[Message]:
        return self._messages_of(self._probes[name.key])

    def _reply_to(self, key: RequestKey) -> Reply | None:
        result = self._store.about.probed(key, self._store.results)
        return result.reply if result else None

    def _keep(self, result: Result) -> None:
        judged = {"judged": result.judged} if result.is_verdict else {}
        self._store.append_probe(result._replace(search=""), {**judged, "time": now()})

    def _probes_for(self, names: Sequence[RequestName]) -> list[Result]:
        return []

    def _finish(self, name: RequestName) -> None:
        """A probe is never pending, and what a killed run left is that run's to finish."""
