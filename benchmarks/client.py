"""Drives a language server, as a real process, with raw frames."""

import json
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from benchmarks.keystrokes import Keystroke
from benchmarks.processes import ENVIRONMENT, JSON_SERVER, OUR_SERVER

_CAPABILITIES = {
    "textDocument": {
        "diagnostic": {},
        "hover": {"contentFormat": ["markdown"]},
        "completion": {"completionItem": {"snippetSupport": True, "documentationFormat": ["markdown"]}},
    }
}


class Client:
    def __init__(self, process_id: int, requests: IO[bytes], replies: IO[bytes]) -> None:
        self.process_id, self._requests, self._replies = process_id, requests, replies
        self._ids = count(1)

    def notify(self, method: str, parameters: object) -> None:
        self._send({"method": method, "params": parameters})

    def start_request(self, method: str, parameters: object) -> int:
        number = next(self._ids)
        self._send({"id": number, "method": method, "params": parameters})
        return number

    def request(self, method: str, parameters: object) -> Any:
        """The answers to earlier requests are passed over."""
        number = self.start_request(method, parameters)
        while "method" in (message := self._receive()) or message["id"] < number:
            if "method" in message and "id" in message:
                self._send({"id": message["id"], "result": None})
        if message["id"] != number or "error" in message:
            raise RuntimeError(f"{method} got {message}")
        return message["result"]

    def _send(self, message: dict[str, object]) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._requests.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self._requests.flush()

    def _receive(self) -> Any:
        headers = {}
        while line := self._replies.readline().strip():
            name, _, value = line.partition(b":")
            headers[name] = value
        if not headers:
            raise RuntimeError("the server has ended")
        return json.loads(self._replies.read(int(headers[b"Content-Length"])))


@contextmanager
def started(command: Sequence[str], folder: Path | None = None) -> Iterator[Client]:
    """A server that has just answered `initialize`."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=ENVIRONMENT) as process:
        assert process.stdin and process.stdout
        try:
            client = Client(process.pid, process.stdin, process.stdout)
            root = folder.as_uri() if folder else None
            client.request("initialize", {"processId": None, "rootUri": root, "capabilities": _CAPABILITIES})
            yield client
        finally:
            process.kill()


class Editor:
    """One document in one server. `lines` is its text, which the typists keep up to date."""

    def __init__(self, client: Client, uri: str, language: str, lines: list[str]) -> None:
        self.client, self._language, self.lines = client, language, lines
        self._document, self._versions = {"uri": uri}, count(1)

    @property
    def folder(self) -> Path:
        return Path(url2pathname(urlsplit(self._document["uri"]).path)).parent

    def beside(self, name: str, lines: list[str]) -> "Editor":
        return Editor(self.client, (self.folder / name).as_uri(), self._language, lines)

    def open(self) -> None:
        """Returns once the first diagnostics have come."""
        item = {"languageId": self._language, "version": 0, "text": "\n".join(self.lines)}
        self.client.notify("textDocument/didOpen", {"textDocument": self._document | item})
        if found := self.diagnostics():
            raise RuntimeError(f"the generated file has diagnostics, such as {found[0]}")

    def press(self, key: Keystroke) -> None:
        place = {"line": key.line, "character": key.column}
        change = {"range": {"start": place, "end": place}, "text": key.text}
        document = {**self._document, "version": next(self._versions)}
        self.client.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})

    def diagnostics(self) -> Any:
        return self.client.request("textDocument/diagnostic", {"textDocument": self._document})["items"]

    def ask_for_diagnostics_without_waiting(self) -> None:
        self.client.start_request("textDocument/diagnostic", {"textDocument": self._document})

    def ask(self, feature: str, line: int, column: int) -> Any:
        parameters = {"textDocument": self._document, "position": {"line": line, "character": column}}
        return self.client.request(f"textDocument/{feature}", parameters)


@contextmanager
def editing(language: str, lines: list[str], *, opened: bool = True) -> Iterator[Editor]:
    """A new server for `prompt` or for `json`, with a document in an empty folder."""
    with TemporaryDirectory() as folder, started(JSON_SERVER if language == "json" else OUR_SERVER) as client:
        client.notify("initialized", {})
        editor = Editor(client, Path(folder, f"measured.{language}").as_uri(), language, lines)
        if opened:
            editor.open()
        yield editor
