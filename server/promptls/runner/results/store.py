"""The stored replies of one results file, which one run at a time may add to.

A row holds its outcome, and scoring may be slow or wait for a judge. So a reply first goes into a file of
pending replies, from which the next run takes whatever a kill kept from the results.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from promptls.extras import needing_extra
from promptls.runner.results.names import RequestName, Setup
from promptls.runner.results.rows import LastSearches, Result, ResultsWriter, SearchEnd, latest, read_results
from promptls.workspace.bounds import unlinked_file, within_bounds

_POLL_SECONDS = 0.1


def pending_path(path: Path) -> Path:
    return within_bounds(Path(f"{path}.pending"))


def all_results(path: Path, torn_lines: list[str], searches: LastSearches) -> Iterator[Result]:
    """With those that are pending. Raises OSError."""
    has_pending = pending_path(path).exists()
    if path.exists() or not has_pending:
        yield from read_results(path, torn_lines, searches)
    if has_pending:
        yield from read_results(pending_path(path), [], {})


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.results: dict[Hashable, Result] = {}
        self.pending: dict[Hashable, Result] = {}
        self._searches: LastSearches = {}
        self._images: set[str] = set()
        self._sizes: list[int] = []
        self._read()

    def _read(self) -> None:
        paths = self.path, pending_path(self.path)
        sizes = [each.stat().st_size if each.exists() else 0 for each in paths]
        if sizes == self._sizes:
            return
        self._searches, self._images = {}, set()
        written, pending = self._read_one(paths[0], self._searches), self._read_one(paths[1], {})
        self.results, self._sizes = latest([*written.values(), *pending.values()]), sizes
        self.pending = {key: self.results[key] for key in pending if self.results[key] != written.get(key)}

    def _read_one(self, path: Path, searches: LastSearches) -> dict[Hashable, Result]:
        try:
            return latest(read_results(path, [], searches, self._images))
        except FileNotFoundError:  # there is none yet, or another run has just removed it
            return {}

    @contextmanager
    def writing(self, on_wait: Callable[[], object]) -> Iterator[None]:
        """Waits for any other run, and then knows its replies too."""
        with needing_extra("openai", "A run"):
            from filelock import FileLock, Timeout
        self.path.parent.mkdir(parents=True, exist_ok=True)
        real = self.path.resolve()
        lock = FileLock(unlinked_file(real.with_name(f".{real.name}.lock")))
        with ExitStack() as stack:
            try:
                stack.enter_context(lock.acquire(timeout=0))
            except Timeout:
                on_wait()
                stack.enter_context(lock.acquire(poll_interval=_POLL_SECONDS))
            self._read()
            self._writer = stack.enter_context(closing(ResultsWriter(self.path)))
            self._pending_writer = ResultsWriter(pending_path(self.path))
            try:
                yield
            finally:
                self._pending_writer.close()
                # Any that are left wait for a run that scores them.
                if not self.pending:
                    pending_path(self.path).unlink(missing_ok=True)

    def keep(self, result: Result) -> None:
        self.results[result.name.key] = self.pending[result.name.key] = result
        self._pending_writer.append(result, {})

    def append(self, result: Result, details: Mapping[str, object]) -> None:
        self._writer.append(result, details)
        self.results[result.name.key] = result
        self.pending.pop(result.name.key, None)
        if not result.is_verdict:
            self._searches.pop(result.name.key.setup, None)

    def add_image(self, reference: str, url: str) -> None:
        """Unless the results have it already."""
        if reference not in self._images:
            self._writer.append_image(reference, url)
            self._images.add(reference)

    def held_back_of(self, setup: Setup) -> Mapping[RequestName, str]:
        """Of the search that its results end with, if they do."""
        return self._searches.get(setup, {})

    def ends_with(self, end: SearchEnd) -> bool:
        return self.held_back_of(end.setup) == end.held_back

    def end_with(self, end: SearchEnd) -> None:
        if not self.ends_with(end):
            self._writer.append_search_end(end)
            self._searches[end.setup] = end.held_back
