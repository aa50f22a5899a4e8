"""What a run may cost, before it has sent anything."""

from collections.abc import Sequence
from random import Random
from statistics import fmean
from typing import NamedTuple

from promptls.language.requests import Request
from promptls.runner.costs.prices import dollars_text, price_of_model
from promptls.runner.costs.tokens import Tokens, counted_tokens, rough_input, rough_output
from promptls.runner.models.model import Model
from promptls.runner.study import Study, Workload

ASSUMED_REPLY = 200  # tokens
_OF_A_JUDGE = Tokens(100, 50)  # its instructions and its question, and its verdict
_MOST_SAMPLED = 200


class Estimate(NamedTuple):
    """Its text is a sentence or two, or empty if there is nothing to send."""

    known: float | None  # in dollars, for the models that have a price
    unpriced: Sequence[str]
    assumed_reply: int | None  # in tokens, if a model has no stored reply to go by

    @property
    def dollars(self) -> float | None:
        """None if any price is unknown."""
        return None if self.unpriced else self.known or 0.0

    def __str__(self) -> str:
        names = ", ".join(self.unpriced)
        if self.known is None:
            return f"The cost is unknown: there is no price for {names}." if names else ""
        assuming = f", if a reply has {self.assumed_reply:,} tokens" if self.assumed_reply else ""
        without = f" That leaves out {names}, whose price is unknown." if names else ""
        return f"It would cost about {dollars_text(self.known)}{assuming}.{without}"


def estimate_of(study: Study) -> Estimate:
    """Of what is not stored yet, with the judge's requests. A search is taken to spend its whole budget."""
    costs: list[float] = []
    unpriced: dict[str, None] = {}
    assumed: list[int] = []

    def add(model: Model, count: int, tokens: Tokens) -> None:
        if price := price_of_model(model):
            costs.append(count * price.dollars(tokens))
        else:
            unpriced[model.name] = None

    for workload in study.workloads():
        run, upcoming = workload.run, study.upcoming(workload.run)
        names = upcoming or (run.stored_names() if workload.to_judge else [])
        requests = [run.request(name) for name in Random(0).sample(names, min(len(names), _MOST_SAMPLED))]
        if not requests:
            continue
        prompt, reply = round(fmean(map(rough_input, requests))), _mean_stored_reply(workload)
        if reply is None:
            reply = round(fmean(map(_assumed_reply, requests)))
            assumed.append(reply)
        if upcoming:
            add(run.model, workload.to_send, Tokens(prompt, reply))
        if run.judge and workload.to_judge:
            add(run.judge, workload.to_judge, _OF_A_JUDGE._replace(input=_OF_A_JUDGE.input + prompt + reply))
    return Estimate(sum(costs) if costs else None, list(unpriced), max(assumed, default=None))


def _assumed_reply(request: Request) -> int:
    limit: int | None = request.config.get("max_completion_tokens") or request.config.get("max_tokens")
    return min(limit or ASSUMED_REPLY, ASSUMED_REPLY)


def _mean_stored_reply(workload: Workload) -> int | None:
    """In tokens. Replies to an earlier text of the prompt say more than a guess does."""
    lengths = [
        counted.output if (counted := counted_tokens(reply)) else rough_output(reply)
        for reply in workload.run.stored_replies()
    ]
    return round(fmean(lengths)) if lengths else None
