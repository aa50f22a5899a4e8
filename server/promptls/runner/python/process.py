"""One Python file of a project in a process of its own, so that no raise, hang or crash can harm a run."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any

from promptls.language.files import File
from promptls.runner.results.computed import source_digest

MAX_CALL_SECONDS: float = 20
MAX_IMPORT_SECONDS: float = 120
_GRACE_SECONDS = 5  # the host ends itself first, which tells where it was
_FRAME = re.compile(r'File "(.*)", line (\d+)')
_HOST = Path(__file__).with_name("host.py")


class Failure(Exception):
    """The message says what the code did, and where."""


class PythonProcess:
    """It starts on demand, and again after a hang or a crash. One thread at a time may use it."""

    def __init__(self, file: File, root: Path) -> None:
        self._file, self._root = file, root
        self._process: subprocess.Popen[bytes] | None = None
        self._lines: SimpleQueue[bytes | None] = SimpleQueue()  # ends with None
        self._names: list[str] = []
        self._import_failure = ""
        self.imports: dict[
            str, str
        ] = {}  # the digest of each project file, by its path from this one's folder

    def require(self, name: str) -> None:
        """Raises Failure unless the file can be imported, and has that function."""
        if self._process is None and not self._import_failure:
            self._start()
        if self._import_failure:
            raise Failure(self._import_failure)
        if name not in self._names:
            raise Failure(f"{self._file.path.name} has no function `{name}`")

    def call(self, name: str, reply: str, case: Mapping[str, object]) -> dict[str, Any]:
        """The host's answer. Raises Failure."""
        self.require(name)
        return self._ask({"name": name, "reply": reply, "case": case}, MAX_CALL_SECONDS)

    def close(self) -> int | None:
        """Ends it, with any processes that it started, and gives its exit status."""
        process, self._process = self._process, None
        if process is None:
            return None
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        assert process.stdin
        with suppress(OSError):
            process.stdin.close()
        return process.wait()

    def _start(self) -> None:
        path = self._file.path
        command = [sys.executable, "-P", str(_HOST), str(path), str(self._root)]
        # In a session of its own, Ctrl-C does not reach it, and so does not count as the function's fault.
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=path.parent, start_new_session=True
        )
        self._lines, self.imports = SimpleQueue(), {}
        threading.Thread(target=_follow, args=[self._process.stdout, self._lines], daemon=True).start()
        try:
            source = self._file.content.decode("latin-1")  # which keeps every byte
            self._names = self._ask({"source": source}, MAX_IMPORT_SECONDS)["value"]
        except Failure as failure:
            self._import_failure = f"as {path.name} was imported, {failure}"
            self.close()

    def _ask(self, request: Mapping[str, object], seconds: float) -> dict[str, Any]:
        assert self._process and self._process.stdin
        try:
            with suppress(OSError):  # it has ended, which its lines will show
                self._process.stdin.write(json.dumps({**request, "seconds": seconds}).encode() + b"\n")
                self._process.stdin.flush()
            answer = self._answer(seconds)
        except BaseException:
            self.close()  # or a late answer would be taken for that of the next request
            raise
        if "error" in answer:
            raise Failure(answer["error"])
        return answer

    def _answer(self, seconds: float) -> dict[str, Any]:
        stack, is_late = "", False
        try:
            while line := self._lines.get(timeout=seconds + _GRACE_SECONDS):
                if stack or not line.startswith(b"{"):
                    stack += line.decode(errors="replace")
                    continue
                message: dict[str, Any] = json.loads(line)
                if "imported" not in message:
                    return message
                path = Path(os.path.relpath(message["imported"], self._file.path.parent)).as_posix()
                self.imports[path] = source_digest(message["source"].encode("latin-1"))
        except Empty:
            is_late = True
        status = self.close()
        if is_late or stack.startswith("Timeout"):
            raise Failure(f"it was stopped after {seconds:g} s{self._place_in(stack)}")
        raise Failure(f"it ended its process with status {status}{self._place_in(stack)}")

    def _place_in(self, stack: str) -> str:
        """The project's innermost line in what faulthandler wrote, which has the main thread last."""
        by_spelling = {
            os.path.normpath(self._file.path.parent / name).encode("ascii", "backslashreplace").decode(): name
            for name in (self._file.path.name, *self.imports)
        }
        frames = _FRAME.findall(stack.rpartition("most recent call first")[2])
        return next((f" at {by_spelling[path]}:{line}" for path, line in frames if path in by_spelling), "")


def _follow(output: IO[bytes], lines: SimpleQueue[bytes | None]) -> None:
    with output:
        for line in output:
            lines.put(line)
    lines.put(None)
