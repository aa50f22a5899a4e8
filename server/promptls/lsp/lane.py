"""A lane runs one document's work in order, on a thread of its own, so no document waits for another."""

import threading
import time
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, TypeVar

Result = TypeVar("Result")
# Long work is a generator. Where it yields, newer work goes first; it yields the seconds to wait.
Steps = Generator[float | None, None, Result]

_IDLE_SECONDS = 5


@dataclass(slots=True)
class _Paused:
    steps: Steps[Any]
    future: Future[Any]
    resume_at: float = 0


def finished(result: Result) -> Future[Result]:
    future: Future[Result] = Future()
    future.set_result(result)
    return future


class Lane:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._waiting: deque[tuple[Callable[[], Any], Future[Any]]] = deque()
        self._paused: list[_Paused] = []
        self.is_awake = False  # its thread ends when there has been no work for a while

    def submit(self, work: Callable[[], Any]) -> Future[Any]:
        """Cancelling the future drops the work: at once if it is waiting, else at its next step."""
        future: Future[Any] = Future()
        with self._changed:
            self._waiting.append((work, future))
            self._changed.notify()
            if not self.is_awake:
                self.is_awake = True
                threading.Thread(target=self._run, daemon=True).start()
        return future

    def _run(self) -> None:
        while job := self._next_job():
            work, future = (job.steps, job.future) if isinstance(job, _Paused) else job
            try:
                if future.cancelled():
                    if isinstance(work, Generator):
                        work.close()
                elif isinstance(result := work if isinstance(work, Generator) else work(), Generator):
                    self._step(result, future)
                elif future.set_running_or_notify_cancel():
                    future.set_result(result)
            except Exception as error:
                if future.set_running_or_notify_cancel():
                    future.set_exception(error)

    def _step(self, steps: Steps[Any], future: Future[Any]) -> None:
        try:
            delay = next(steps)
        except StopIteration as finished:
            if future.set_running_or_notify_cancel():
                future.set_result(finished.value)
        else:
            self._paused.append(_Paused(steps, future, time.monotonic() + (delay or 0)))

    def _next_job(self) -> tuple[Callable[[], Any], Future[Any]] | _Paused | None:
        with self._changed:
            while not self._waiting:
                if not self._paused:
                    if not self._changed.wait(_IDLE_SECONDS) and not self._waiting:
                        self.is_awake = False
                        return None
                    continue
                soonest = min(self._paused, key=lambda each: each.resume_at)
                if (delay := soonest.resume_at - time.monotonic()) <= 0:
                    self._paused.remove(soonest)
                    return soonest
                self._changed.wait(delay)
            return self._waiting.popleft()
