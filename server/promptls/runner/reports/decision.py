"""What to ship: which model and wording, whether its lead is real, and the command that pins it."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

from promptls.runner.reports.doubts import is_unfinished
from promptls.runner.reports.ranking import count_beaten
from promptls.runner.reports.standings import ModelStanding
from promptls.runner.reports.tables import signed

SHORT_ID = 8
# `proven` beats all the others, `ahead` some of them, and `unproven` none.
Status = Literal["proven", "ahead", "unproven", "doubtful", "failing"]
_HEADLINES: dict[Status, str] = {
    "proven": "Ship {}. Its lead is real.",
    "ahead": "Ship {}. Its lead over some of the others is not proven.",
    "unproven": "No proven winner: {} comes first, but no gap is known to be real.",
    "doubtful": "No winner yet: {} comes first so far.",
    "failing": "No winner: even {} passes nothing.",
}


class Decision:
    """Of the models' standings, the first of which must have a best wording."""

    def __init__(
        self, standings: Sequence[ModelStanding], results: Path | None = None, unreached: Sequence[str] = ()
    ) -> None:
        """`results` is where the replies are, unless that is beside the file.

        `unreached` names the models that the run stopped before.
        """
        self._standings, self._results, self._unreached = standings, results, unreached
        self.report = report = standings[0].report
        assert report.best is not None
        self.wording = report.best
        self.wording_id = report.space.id_of(self.wording.number)
        self._rivals = [each for each in standings[1:] if not each.has_failed]
        self.doubt = report.doubt or self._doubt_of_the_model() or report.doubt_of_the_labels
        self.status = self._status()

    @property
    def can_be_pinned(self) -> bool:
        """Whether it may be offered with no further warning."""
        return self.status not in ("doubtful", "failing")

    def headline(self, has_label: bool = False) -> str:
        """It names the wording by its id, or by its alternatives."""
        report = self.report
        wording = (
            f"“{report.label_of(self.wording)}”" if has_label else f"wording {self.wording_id[:SHORT_ID]}"
        )
        choice = f"{wording} on {report.model}" if report.space.count > 1 else report.model
        return _HEADLINES[self.status].format(choice)

    @property
    def cautions(self) -> list[str]:
        """What must be read with the headline: the doubt, and whether one label would do as well."""
        of_labels = self.report.label_warning and self.report.label_warning.text
        return list(dict.fromkeys(filter(None, [self.doubt, of_labels])))

    @property
    def reasons(self) -> list[str]:
        """Sentences on the doubt and the other models. `Report.sureness` has those on the other wordings."""
        return [*self.cautions, *map(self._against, self._rivals)]

    @property
    def command(self) -> str | None:
        """It names the wording, so that a later run cannot change what it gives."""
        report = self.report
        if self.status == "failing" or not report.file.path.is_file():
            return None
        words = ["promptls", "pin", str(report.file.path)]
        listed = list(report.file.settings.models)
        if len(self._standings) > 1 or (listed and listed != [self.model_as_written]):
            words += ["--model", self.model_as_written]
        if report.space.count > 1 or len(report.file.prompts) > 1 or self.doubt:
            words += ["--wording", self.wording_id]
        if self._results:
            words += ["--results", str(self._results)]
        return shlex.join(words)

    @property
    def model_as_written(self) -> str:
        """As the file lists it."""
        return self.report.file.as_listed(self.report.model_name)

    def as_json(self) -> dict[str, Any]:
        """The report's `decision`, less the warnings."""
        return {
            "status": self.status,
            "model": self.report.model,
            "wording": self.wording_id,
            "doubt": self.doubt,
            "text": " ".join([self.headline(), *self.reasons]),
            "command": self.command,
            "ranking": [each.as_json() for each in self._standings],
        }

    def _doubt_of_the_model(self) -> str | None:
        if names := [each.report.model for each in self._rivals if each.could_lead]:
            return f"The requests to {' and '.join(names)} that failed could change which model is best."
        unfinished = [each.report.model for each in self._rivals if is_unfinished(each.report)]
        if listed := " and ".join([*unfinished, *self._unreached]):
            return f"What was not sent to {listed} could change which model is best. Run it again."
        return None

    def _status(self) -> Status:
        if self.doubt:
            return "doubtful"
        if not self.wording.rate.score_sum:
            return "failing"
        others = sum(bool(each.rate.total) for each in self.report.wordings) - 1 + len(self._rivals)
        beaten = count_beaten(self.wording, self.report.cells) + sum(each.is_beaten for each in self._rivals)
        if not beaten:
            return "unproven"
        return "proven" if beaten == others else "ahead"

    def _against(self, rival: ModelStanding) -> str:
        name, gap = rival.report.model, rival.gap
        if gap is None:
            return f"The models share no case, so it cannot be compared with {name}."
        cases = f"{gap.cases:,} shared case{'s' if gap.cases > 1 else ''}"
        if rival.gap_cells[0] == "0":
            return f"{name} is level with it on {cases}."
        verdict = "real" if rival.is_beaten else "not proven"
        return f"Its lead over {name}, {signed(-gap.value)} points on {cases}, is {verdict}."


def warnings_on(standings: Sequence[ModelStanding]) -> Iterator[str]:
    """What a comparison of several models must not hide."""
    if len(standings) < 2:
        return
    for report in (each.report for each in standings if each.has_failed):
        cause = next((each.reason for each in report.verdicts if each.outcome == "error"), "")
        yield f"{report.model} failed: none of its replies could be scored.{cause and ' '}{cause}"
    judged = [each.report for each in standings if each.report.judge_name and not each.has_failed]
    if len({each.judge_name for each in judged}) > 1:
        judges = ", ".join(f"{each.judge_name} for {each.model}" for each in judged)
        yield f"The judges differ ({judges}), so a gap may be theirs. --judge-model gives all the same one."
