"""`--max-cost`: counts what is spent, and stops before the request that would pass the limit."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from promptls.language.reply import Reply
from promptls.language.requests import Request
from promptls.runner.costs.listed import Price
from promptls.runner.costs.prices import dollars_text, how_to_price, price_of_model
from promptls.runner.costs.tokens import Tokens, counted_tokens, rough_input, rough_output
from promptls.runner.models.model import Model, RunError

_ROUNDING = 1e-12


@dataclass
class _Account:
    """What one model's requests have shown so far."""

    price: Price
    longest_reply: int | None = None  # in tokens
    input_factor: float = 0  # the most that the server counted for each token that we guessed

    def expected(self, request: Request) -> float:
        prompt = round(rough_input(request) * (self.input_factor or 1))
        return self.price.dollars(Tokens(prompt, self.longest_reply or 0))

    def charge(self, request: Request, reply: Reply) -> float:
        tokens = counted_tokens(reply)
        if tokens is None and reply.status == "error":
            # A server that said no charges nothing. One that fell silent may have done the work.
            return 0 if reply.detail.startswith("HTTP") else self.expected(request)
        guessed = rough_input(request)
        tokens = tokens or Tokens(guessed, rough_output(reply))
        self.longest_reply = max(self.longest_reply or 0, tokens.output)
        self.input_factor = max(self.input_factor, tokens.input / guessed)
        return self.price.dollars(tokens)


class Spending:
    """One command's, over all its files, models and judges. Without a limit it does nothing.

    A reply's cost is known only when it comes. So each request under way holds what it would cost with
    the model's longest reply so far, and a model's first request goes alone.
    """

    def __init__(self, limit: float | None = None) -> None:
        self._limit, self._spent = limit, 0.0
        self._held: list[float] = []
        self._accounts: dict[Model, _Account] = {}
        self._changed = threading.Condition()

    def admit(self, models: Iterable[Model]) -> None:
        """Before any of them is asked. Raises RunError if one has no price."""
        for model in models if self._limit is not None else ():
            price = price_of_model(model)
            if price is None:
                raise RunError(
                    f"--max-cost needs a price for {model.name} on {model.place}, and none is known. "
                    f"{how_to_price(model.name)}"
                )
            self._accounts[model] = _Account(price)

    @contextmanager
    def on(self, model: Model, requests: Sequence[Request]) -> Iterator[Callable[[int, Reply], None]]:
        """Goes around the sending, which passes it each reply with its request's index. Raises RunError."""
        if self._limit is None:
            yield lambda index, reply: None
            return
        account = self._accounts[model]

        def count(index: int, reply: Reply) -> None:
            with self._changed:
                self._spent += account.charge(requests[index], reply)

        held = self._hold(account, requests, self._limit)
        try:
            yield count
        finally:
            with self._changed:
                self._held.remove(held)
                self._changed.notify_all()

    def _hold(self, account: _Account, requests: Sequence[Request], limit: float) -> float:
        """Waits for the requests under way, if they may leave room."""
        with self._changed:
            while True:
                expected = sum(map(account.expected, requests))
                fits = self._spent + sum(self._held) + expected <= limit + _ROUNDING
                if fits and not (self._held and account.longest_reply is None):
                    self._held.append(expected)
                    return expected
                if not self._held:
                    raise RunError(
                        f"stopped at --max-cost {limit:g}: {dollars_text(self._spent)} is spent, "
                        f"and the next request may cost {dollars_text(expected)}"
                    )
                self._changed.wait()
