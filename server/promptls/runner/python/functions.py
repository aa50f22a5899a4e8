"""The results of a prompt's Python functions: those that are stored, and with trust the others too."""

import os
import threading
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from promptls.language.config.python_functions import PythonFunction
from promptls.language.files import File
from promptls.language.variables import Json
from promptls.replies.examining import Finding
from promptls.runner.models.model import RunError
from promptls.runner.planning.prompt_file import PromptFile
from promptls.runner.python.process import Failure, PythonProcess
from promptls.runner.python.sources import current_digest, source_of
from promptls.runner.results.computed import Computed, source_digest
from promptls.runner.results.names import digest
from promptls.workspace.reader import ProjectReader

_STALE = "no result is stored for this reply and the code as it is now. Pass --trust to compute it"
Keep = Callable[[Computed], None]


class PythonFunctions:
    """Without `keep`, which stores each new result, no code runs. Any thread may use it."""

    def __init__(
        self, file: PromptFile, stored: Mapping[str, Sequence[Computed]], keep: Keep | None = None
    ) -> None:
        """Raises RunError if a Python file cannot be read."""
        self._file, self._stored, self._keep = file, stored, keep
        self._sources = {each: source_of(each, file.settings) for each in file.settings.python_functions}
        self._source_digests = {each: source_digest(source.content) for each, source in self._sources.items()}
        self._results: dict[tuple[PythonFunction, str], Computed] = {}
        self._import_digests: dict[tuple[Path, str], str | None] = {}
        self._processes: dict[Path, PythonProcess] = {}
        self._lock = threading.Lock()
        weakref.finalize(self, _close_all, self._processes.values())

    def require_importable(self) -> None:
        """Raises RunError, so that no request is paid for whose reply could not be scored."""
        for function in self._file.settings.python_functions if self._keep else ():
            try:
                with self._lock:
                    self._process_of(self._sources[function]).require(function.name)
            except Failure as failure:
                raise RunError(f"cannot use `{function.text}`: {failure}") from None

    def finding(self, function: PythonFunction, text: str, case: dict[str, Json], is_graded: bool) -> Finding:
        """`text` is a reply without its reasoning."""
        call = digest([self._source_digests[function], function.name, text, case], 32)
        with self._lock:
            if (function, call) not in self._results:
                self._results[function, call] = self._stored_or_new(function, call, text, case)
            return _finding_in(self._results[function, call], function, is_graded)

    def _stored_or_new(
        self, function: PythonFunction, call: str, text: str, case: dict[str, Json]
    ) -> Computed:
        """A failure is tried again, since its cause may have passed."""
        source = self._sources[function]
        versions = reversed(self._stored.get(call, ()))
        stored = next((each for each in versions if self._is_current(each, source)), None)
        if self._keep is None or (stored and not stored.error):
            return stored or Computed(call, {}, error=_STALE)
        process = self._process_of(source)
        try:
            answer = process.call(function.name, text, case)
            found = Computed(call, dict(process.imports), answer["value"], answer["reason"], answer["shown"])
        except Failure as failure:
            found = Computed(call, dict(process.imports), error=str(failure))
        if found != stored:
            self._keep(found)
        return found

    def _is_current(self, computed: Computed, source: File) -> bool:
        folder = source.path.parent
        for name in computed.imports:
            if (folder, name) not in self._import_digests:
                self._import_digests[folder, name] = current_digest(_joined(folder, name), self._reader)
        return all(self._import_digests[folder, name] == old for name, old in computed.imports.items())

    def _process_of(self, source: File) -> PythonProcess:
        if source.path not in self._processes:
            self._processes[source.path] = PythonProcess(source, self._reader.root)
        return self._processes[source.path]

    @property
    def _reader(self) -> ProjectReader:
        reader = self._file.settings.reader
        assert isinstance(reader, ProjectReader)  # no other has read a file
        return reader

    @property
    def imports(self) -> list[Path]:
        """The project files that the stored results which were looked at depend on."""
        paths = {_joined(folder, name) for folder, name in self._import_digests}
        return sorted(path for path in paths if path.is_relative_to(self._reader.root))

    def close(self) -> None:
        """Ends the processes. A later call would start them again."""
        _close_all(self._processes.values())


def _finding_in(computed: Computed, function: PythonFunction, is_graded: bool) -> Finding:
    value, reason = computed.value, computed.reason.strip()
    if computed.error:
        return Finding.unknown(f"`{function.text}` gave no result: {computed.error}")
    if is_graded and value is not None and 0 <= value <= 1:
        return Finding(True, reason, float(value))
    if not is_graded and value in (True, False):
        return Finding() if value else Finding(False, reason)
    wanted = "a number from 0 to 1" if is_graded else "True or False"
    shown = computed.shown if value is None else value
    return Finding.unknown(f"`{function.text}` must return {wanted}, and returned {shown}")


def _joined(folder: Path, name: str) -> Path:
    return Path(os.path.normpath(folder / name))


def _close_all(processes: Iterable[PythonProcess]) -> None:
    for process in list(processes):
        process.close()
