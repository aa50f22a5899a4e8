"""Does jobs a few at a time. The threads are daemons, so Ctrl-C never waits for a slow server."""

import threading
from collections.abc import Callable, Sequence
from typing import TypeVar

Job = TypeVar("Job")


def for_each_at_once(jobs: Sequence[Job], work: Callable[[Job], None], concurrency: int) -> None:
    """After a failure no job starts. Those under way finish, and then it is raised."""
    waiting, lock = iter(jobs), threading.Lock()
    failures: list[BaseException] = []

    def take_jobs() -> None:
        try:
            while not failures:
                with lock:
                    job = next(waiting, None)
                if job is None:
                    return
                work(job)
        except Exception as error:
            failures.append(error)

    # Alone, the work stays on this thread: torch aborts a process that exits while another thread uses it.
    if concurrency == 1:
        take_jobs()
    else:
        threads = [threading.Thread(target=take_jobs, daemon=True) for _ in jobs[:concurrency]]
        try:
            for thread in threads:
                thread.start()
            for thread in threads:
                thread.join()
        except BaseException as interruption:
            failures.append(interruption)
            raise
    if failures:
        raise failures[0]
