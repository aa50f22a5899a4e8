"""What each wording of one model costs, and how long its replies take."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from statistics import fmean, median
from typing import Any, NamedTuple

from promptls.language.expansion.variants import typed_messages
from promptls.language.requests import request_for
from promptls.runner.costs.listed import Price
from promptls.runner.costs.prices import dollars_text, price_of
from promptls.runner.costs.tokens import Tokens, counted_tokens, rough_input, rough_output
from promptls.runner.models.model import RunError
from promptls.runner.planning.prompt_file import PromptFile
from promptls.runner.reports.cells import Cells
from promptls.runner.results.record import PriceListing
from promptls.runner.scoring.scorer import Verdict

REQUESTS = 1000  # that a cost is given for


class Cost(NamedTuple):
    """Of one wording, without its judge. What is not known is None."""

    dollars: float | None = None  # for 1,000 requests
    is_estimated: bool = False  # from lengths, as the server counted no tokens
    latency: float | None = None  # the median, in seconds

    @property
    def cells(self) -> tuple[str, str]:
        """The cost and the latency."""
        about = "about " if self.is_estimated else ""
        return (
            "unknown" if self.dollars is None else about + dollars_text(self.dollars),
            "unknown" if self.latency is None else _seconds_text(self.latency),
        )

    def as_json(self) -> dict[str, Any]:
        """The fields that a wording gains."""
        return {"cost": self.dollars, "cost_estimated": self.is_estimated, "latency": self.latency}


class Costs:
    """It looks for the price only when a cost is asked for. A failed request counts in neither figure."""

    def __init__(
        self,
        file: PromptFile,
        model: str,
        listing: PriceListing | None,
        verdicts: Sequence[Verdict],
        cells: Cells,
    ) -> None:
        self._file, self._model, self._verdicts, self._cells = file, model, verdicts, cells
        self.listing = listing  # if a public provider ran the model
        self._why_unknown = "The user settings can give one."
        self._known: dict[int, Cost] = {}

    @cached_property
    def price(self) -> Price | None:
        """The user's settings count as they are now, so a price can be added after a run."""
        try:
            return price_of(self._model, self.listing)
        except RunError as error:  # a report does not depend on the settings otherwise
            self._why_unknown = f"{error}."
            return None

    def of(self, wording: int) -> Cost:
        """By its index in the Cells."""
        if wording not in self._known:
            answered = [each for each in self.verdicts_of(wording) if each.reply.status != "error"]
            latencies = [
                verdict.reply.latency
                for verdict in answered
                if isinstance(verdict.reply.latency, int | float)
            ]
            cost = Cost(latency=round(median(latencies), 4) if latencies else None)
            if self.price and answered:
                cost = cost._replace(
                    dollars=round(REQUESTS * fmean(map(self.dollars_of, answered)), 9),
                    is_estimated=not all(counted_tokens(each.reply) for each in answered),
                )
            self._known[wording] = cost
        return self._known[wording]

    def dollars_of(self, verdict: Verdict) -> float:
        """Of one request. There must be a price."""
        assert self.price is not None
        return self.price.dollars(counted_tokens(verdict.reply) or self._rough_tokens(verdict))

    def verdicts_of(self, wording: int) -> list[Verdict]:
        """By its index in the Cells."""
        return [self._verdicts[index] for index in self.indexes_of[wording]]

    @cached_property
    def indexes_of(self) -> dict[int, list[int]]:
        """Those of each wording's verdicts."""
        indexes = defaultdict(list)
        for index, wording in enumerate(self._cells.wording_of_verdict.tolist()):
            indexes[wording].append(index)
        return indexes

    @property
    def note(self) -> str:
        """Where the price comes from. With only one wording, which gets no table, its figures too."""
        if len(self._cells.wordings) == 1:
            dollars, latency = self.of(0).cells
            figures = f"Cost for {REQUESTS:,} requests: {dollars}. Median latency: {latency}."
        else:
            figures = f"A cost is for {REQUESTS:,} requests, and a latency is the median."
        if self.price is None:
            return f"{figures} No price is known for {self._model}. {self._why_unknown}"
        return f"{figures} It goes by {self.price.source}."

    def _rough_tokens(self, verdict: Verdict) -> Tokens:
        messages = typed_messages(self._file.variant(verdict.name))
        request = request_for(self._file.settings, messages, guided=False)
        return Tokens(rough_input(request), rough_output(verdict.reply))


def _seconds_text(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 0.9995 else f"{seconds:,.1f} s"
