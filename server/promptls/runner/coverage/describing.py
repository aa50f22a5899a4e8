"""Makes the outcome of a coverage run from what its survey found."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean

from promptls.rewriting.outcomes import Unwritable
from promptls.rewriting.units import Units
from promptls.runner.costs.tokens import counted_tokens, rough_input
from promptls.runner.coverage.outcome import (
    CaseEvidence,
    CoverageOutcome,
    CoverageTrial,
    CoveredUnit,
    NamedCase,
    PairedChange,
    TrimOutcome,
)
from promptls.runner.coverage.probing import ProbeRun
from promptls.runner.coverage.subject import Subject, coverage_fingerprint
from promptls.runner.planning import cautions
from promptls.runner.planning.prompt_file import PromptFile
from promptls.runner.planning.space import Space
from promptls.runner.reports.case_names import case_names, shortfall_in
from promptls.runner.statistics.case_history import MARGIN, ORIGINAL, Probe
from promptls.runner.statistics.conclusions import Evidence, UnitFinding
from promptls.runner.statistics.finding import Finding
from promptls.runner.statistics.paired import Difference
from promptls.runner.statistics.survey import Ask, Survey
from promptls.runner.statistics.trimming import Trim


@dataclass
class CoverageProgress:
    """How far a run has come."""

    survey: Survey
    is_surveyed: bool = False
    trim: Trim | None = None
    is_finished: bool = False
    unscored: list[Probe] = field(default_factory=list)

    def note(self, ask: Ask, probes: Sequence[Probe]) -> Mapping[Probe, float]:
        """Asks, and keeps those that get no score."""
        scores = ask(probes)
        self.unscored += [probe for probe in probes if probe not in scores]
        return scores

    def standing_of(self, place: int, finding: Finding) -> Finding:
        """A unit's finding, corrected by what the run as a whole has shown."""
        # A survey that stopped may not have met the case that needs a unit, and a trim may have met it.
        if finding == "unneeded" and (not self.is_surveyed or (self.trim and place in self.trim.put_back)):
            return "undecided"
        if finding == "undecided" and self.trim and place in self.trim.left_out and not self.trim.broken:
            return "unneeded"
        return finding


class Describer:
    def __init__(
        self, file: PromptFile, subject: Subject, units: Units, run: ProbeRun, is_of_a_sample: bool
    ) -> None:
        self._is_of_a_sample = is_of_a_sample
        self._file, self._subject, self._units, self._run = file, subject, units, run
        self._space = Space(file, subject.prompt)
        self._fingerprint = coverage_fingerprint(file, subject.prompt)

    def outcome(self, progress: CoverageProgress, seed: int, budget: int, cost: int) -> CoverageOutcome:
        """`cost` is the requests of one probe, with the judge's."""
        survey, conclusions = progress.survey, progress.survey.conclusions()
        trim = progress.trim and self._trim(progress.trim, survey)
        # A case that was not asked to the end might yet have passed.
        cut_short = {probe.case for probe in progress.unscored}
        never_passing = set(conclusions.never_passing if progress.is_surveyed else ()) - cut_short
        return CoverageOutcome(
            "finished" if progress.is_finished else "stopped",
            self._run.model.name,
            self._subject.prompt,
            self._subject.wording,
            self._space.id_of(self._subject.wording),
            self._fingerprint,
            seed,
            budget,
            requests=survey.spent * cost,
            failed_requests=len(progress.unscored),
            case_count=survey.case_count,
            passing=sum(score > 0 for probe, score in survey.scores.items() if not probe.left_out),
            units=[
                self._unit(place, unit, progress.standing_of(place, unit.finding))
                for place, unit in enumerate(conclusions.units)
            ],
            unstable=[self._cases[case] for case in conclusions.unstable],
            never_passing=[self._cases[case] for case in sorted(never_passing)],
            trim=trim,
            notes=list(self._notes(progress, trim)),
            is_of_a_sample=self._is_of_a_sample,
        )

    def first_failure(self, progress: CoverageProgress) -> str:
        probe = progress.unscored[0]
        verdict = self._run.verdict_of(probe)
        return verdict.reason if verdict else self._run.unsendable[probe]

    @cached_property
    def _cases(self) -> list[NamedCase]:
        names = case_names(self._space, [self._space.locate(case.whole)[2] for case in self._run.cases])
        return [
            NamedCase(case.number, name if self._space.case_count > 1 else "the only case")
            for case, name in zip(self._run.cases, names, strict=True)
        ]

    def _unit(self, place: int, found: UnitFinding, standing: Finding) -> CoveredUnit:
        unit = self._units.all[place]
        return CoveredUnit(
            unit.path,
            unit.range,
            unit.text,
            standing,
            list(map(self._evidence, found.needed_by)),
            list(map(self._evidence, found.breaks)),
            list(found.twins),
        )

    def _evidence(self, evidence: Evidence) -> CaseEvidence:
        trials = self._trial(evidence.with_it), self._trial(evidence.without_it)
        return CaseEvidence(self._cases[evidence.case], *trials)

    def _trial(self, probe: Probe) -> CoverageTrial:
        verdict, left_out = self._run.verdict_of(probe), sorted(probe.left_out)
        if verdict is None:
            return CoverageTrial(None, left_out, 0, "no message is left to send")
        return CoverageTrial(
            verdict.name, left_out, verdict.score, shortfall_in(verdict) if verdict.score < 1 else ""
        )

    def _trim(self, trim: Trim, survey: Survey) -> TrimOutcome | None:
        """None unless every case has a score, both with the whole prompt and with the trimmed one."""
        cases = range(survey.case_count)
        before, after = ([Probe(case, gone) for case in cases] for gone in (ORIGINAL, trim.left_out))
        if not all(probe in survey.scores for probe in (*before, *after)):
            return None
        try:
            source = self._units.without(trim.left_out).source.text
        except Unwritable:
            return None
        counts = [self._counted_input(probes) for probes in (before, after)]
        tokens_before, tokens_after = counts if all(counts) else map(self._rough_input, (before, after))
        gone = (self._units.all[place] for place in sorted(trim.left_out))
        return TrimOutcome(
            source,
            sorted(trim.left_out),
            list(trim.put_back),
            [self._evidence(Evidence(case, before[case], after[case])) for case in trim.broken],
            tokens_before,
            tokens_after,
            all(counts),
            _in_points(trim.change),
            _in_points(trim.from_harmful),
            _in_points(trim.from_the_rest),
            is_pinned=Space(self._file).count > 1,
            written_out=list(dict.fromkeys(unit.path for unit in gone if unit.path)),
        )

    def _counted_input(self, probes: Sequence[Probe]) -> int:
        """The mean, or 0 unless the server counted them all."""
        verdicts = map(self._run.verdict_of, probes)
        counted = [counted_tokens(verdict.reply) if verdict else None for verdict in verdicts]
        return round(fmean(tokens.input for tokens in counted if tokens)) if all(counted) else 0

    def _rough_input(self, probes: Sequence[Probe]) -> int:
        requests = map(self._run.request, self._run.names_of(probes))
        return round(sum(map(rough_input, requests)) / len(probes))

    def _notes(self, progress: CoverageProgress, trim: TrimOutcome | None) -> Iterator[str]:
        if not progress.is_finished:
            caveat = "" if progress.is_surveyed else ", so no unit is called unneeded"
            yield f"The run stopped early{caveat}. Running it again goes on from there."
        if self._is_of_a_sample:
            yield (
                f"Only {len(self._run.cases):,} of the {self._space.case_count:,} cases were run. "
                "The others may need a unit that is called unneeded or harmful."
            )
        if progress.unscored:
            reason = self.first_failure(progress).rstrip(".")
            count = len(progress.unscored)
            yield f"Requests without a score, on which no finding rests: {count:,}. The first: {reason}."
            if any(probe not in self._run.unsendable for probe in progress.unscored):
                yield "Running it again asks for those again."
        if progress.trim and not trim:
            yield "Nothing is trimmed, since some cases have no score, before or after."
        if self._file.settings.score:
            yield f"A case passes if it scores above 0, and breaks only if it falls to 0 or by over {MARGIN}."
        verdicts = filter(None, map(self._run.verdict_of, progress.survey.scores))
        yield from cautions.of_replies(self._run.model.name, [verdict.reply for verdict in verdicts])
        if self._run.judge:
            yield f"The judge is {self._run.judge.name}. It sees the whole prompt, whatever was left out."


def _in_points(change: Difference | None) -> PairedChange | None:
    if change is None:
        return None
    ends = change.interval
    interval = (round(100 * ends[0], 2), round(100 * ends[1], 2)) if ends else None
    return PairedChange(round(100 * change.value, 2), interval, change.cases)
