"""The stored replies of one results file, which one run at a time may add to.

A row holds its outcome, and scoring may be slow or wait for a judge. So a reply first goes into a file of
pending replies, from which the next run takes whatever a kill kept from the results.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from promptls.extras import needing_extra
from promptls.runner.results.computed import Computed
from promptls.runner.results.names import RequestName, Setup
from promptls.runner.results.record import Record
from promptls.runner.results.rows import About, Result, ResultsWriter, SearchEnd, latest, read_rows
from promptls.workspace.bounds import unlinked_file, within_bounds

_POLL_SECONDS = 0.1


def pending_path(path: Path) -> Path:
    return within_bounds(Path(f"{path}.pending"))


class Stored(NamedTuple):
    """All that some results files hold, their pending replies included."""

    results: Mapping[Hashable, Result]  # by their keys, oldest first
    about: About


def read_stored(paths: Sequence[Path]) -> Stored:
    """Raises OSError or RunError."""
    about, results = About(), []
    for path in paths:
        pending = _read_if_there(pending_path(path), About())
        if path.exists() or not pending:
            results += [result for result, _ in read_rows(path, about)]
        results += pending.values()
    return Stored(latest(results), about)


def keep_computed(path: Path, computed: Computed) -> None:
    """Outside a run. It waits for none, since a row is one write. Results that are read-only stay so."""
    with suppress(OSError), closing(ResultsWriter(path)) as writer:
        writer.append_computed(computed)


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.results: dict[Hashable, Result] = {}
        self.pending: dict[Hashable, Result] = {}
        self.about = About()
        self._sizes: list[int] = []
        self._is_writing = False
        self._read()

    @property
    def stored(self) -> Stored:
        return Stored(self.results, self.about)

    def _read(self) -> None:
        paths = self.path, pending_path(self.path)
        sizes = [each.stat().st_size if each.exists() else 0 for each in paths]
        if sizes == self._sizes:
            return
        self.about = About()
        written, pending = _read_if_there(paths[0], self.about), _read_if_there(paths[1], About())
        self.results, self._sizes = latest([*written.values(), *pending.values()]), sizes
        self.pending = {key: self.results[key] for key in pending if self.results[key] != written.get(key)}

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
            self._is_writing = True
            try:
                yield
            finally:
                self._is_writing = False
                self._pending_writer.close()
                # Any that are left wait for a run that scores them.
                if not self.pending:
                    _discard(pending_path(self.path))

    def keep(self, result: Result) -> None:
        self.results[result.name.key] = self.pending[result.name.key] = result
        self._pending_writer.append(result, {})

    def append(self, result: Result, details: Mapping[str, object]) -> None:
        self._writer.append(result, details)
        self.results[result.name.key] = result
        self.pending.pop(result.name.key, None)
        self.about.note_result(result)

    def append_probe(self, result: Result, details: Mapping[str, object]) -> None:
        """Its row holds no outcome, so it is never pending."""
        probe = result._replace(is_probe=True)
        self._writer.append(probe, details)
        self.about.note_probe(probe)

    def add_image(self, reference: str, url: str) -> None:
        """Unless the results have it already."""
        if reference not in self.about.images:
            self._writer.append_image(reference, url)
            self.about.images.add(reference)

    def add_computed(self, computed: Computed) -> None:
        """A run that has nothing to send scores without waiting for another."""
        if self._is_writing:
            self._writer.append_computed(computed)
        else:
            keep_computed(self.path, computed)

    def held_back_of(self, setup: Setup) -> Mapping[RequestName, str]:
        """Of the search that its results end with, if they do."""
        return self.about.searches.get(setup, {})

    def ends_with(self, end: SearchEnd) -> bool:
        return self.held_back_of(end.setup) == end.held_back

    def end_with(self, end: SearchEnd) -> None:
        if not self.ends_with(end):
            self._writer.append_search_end(end)
            self.about.searches[end.setup] = end.held_back

    def ends_with_record(self, record: Record) -> bool:
        last = self.about.records[-1:] if not self.about.has_later_replies else []
        return [each.as_json() for each in last] == [record.as_json()]

    def add_record(self, record: Record) -> None:
        """Unless it equals the last."""
        if not self.ends_with_record(record):
            self._writer.append_record(record, now())
            self.about.note_record(record)

    def add_coverage_record(self, fields: Mapping[str, object]) -> None:
        """Unless it equals the last."""
        if not any(fields.items() <= last.items() for last in self.about.coverage_records[-1:]):
            self._writer.append_coverage_record(fields, now())
            self.about.coverage_records.append(fields)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _read_if_there(path: Path, about: About) -> dict[Hashable, Result]:
    try:
        return latest(result for result, _ in read_rows(path, about))
    except FileNotFoundError:  # there is none yet, or another run has just removed it
        return {}


def _discard(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except PermissionError:  # Windows removes no file that an editor is reading, but lets it be emptied
        path.write_bytes(b"")
