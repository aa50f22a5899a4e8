"""A strict client of raw frames. Anything on the server's stdout that is not a frame fails the test."""

import json
import queue
import re
import subprocess
import sys
import threading

from tests.warm import start_promptls

PATIENCE = 60  # only ends a test that would hang
FULL = {
    "general": {"positionEncodings": ["utf-16"]},
    "window": {"workDoneProgress": True, "showDocument": {"support": True}},
    "workspace": {
        "configuration": True,
        "textDocumentContent": {},
        "didChangeWatchedFiles": {"dynamicRegistration": True},
        **{
            name: {"refreshSupport": True}
            for name in ("diagnostics", "inlayHint", "codeLens", "semanticTokens")
        },
    },
    "textDocument": {
        "diagnostic": {},
        "publishDiagnostics": {"codeDescriptionSupport": True},
        "hover": {"contentFormat": ["markdown"]},
        "codeAction": {
            "codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}},
            "disabledSupport": True,
        },
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
        "signatureHelp": {"signatureInformation": {"parameterInformation": {"labelOffsetSupport": True}}},
    },
}


def at(line, character):
    return {"line": line, "character": character}


def between(line, start, end):
    return {"start": at(line, start), "end": at(line, end)}


class RawClient:
    def __init__(self, command=None, log=None):
        """With a `command`, which is Python's arguments, the server is a new Python and not a fork."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
        self.process = (
            subprocess.Popen([sys.executable, *command], **pipes) if command else start_promptls(["serve"])
        )
        self.settings = self.choice = None
        self.unread = []
        self.answered = set()
        self._arrivals = queue.Queue()
        self._last_id = self._version = 0
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        stream = self.process.stdout
        try:
            while line := stream.readline():
                length = int(re.fullmatch(rb"Content-Length: (\d+)\r\n", line)[1])
                while (line := stream.readline()) != b"\r\n":
                    assert line.startswith(b"Content-Type: "), line
                self._arrivals.put(json.loads(stream.read(length).decode()))
            self._arrivals.put(EOFError("the server has ended"))
        except Exception as error:
            self._arrivals.put(AssertionError(f"not a frame: {line!r}, {error!r}"))

    def close(self):
        self.process.kill()
        self.process.wait()

    def send_bytes(self, body):
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def send(self, **message):
        self.send_bytes(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def notify(self, method, params=None):
        self.send(method=method, params=params)

    def ask(self, method, params=None):
        self._last_id += 1
        self.send(id=self._last_id, method=method, params=params)
        return self._last_id

    def wait_for(self, wanted):
        while not (found := next(filter(wanted, self.unread), None)):
            message = self._arrivals.get(timeout=PATIENCE)
            if isinstance(message, Exception):
                raise message
            self._receive(message)
        self.unread.remove(found)
        return found

    def _receive(self, message):
        assert message["jsonrpc"] == "2.0"
        if "method" not in message:
            assert ("result" in message) != ("error" in message)
            assert message["id"] is None or message["id"] not in self.answered
            self.answered.add(message["id"])
        elif "id" in message:
            results = {"workspace/configuration": [self.settings], "window/showMessageRequest": self.choice}
            self.send(id=message["id"], result=results.get(message["method"]))
        self.unread.append(message)

    def answer_to(self, request_id):
        return self.wait_for(lambda each: "method" not in each and each["id"] == request_id)

    def request(self, method, params=None):
        answer = self.answer_to(self.ask(method, params))
        assert "error" not in answer, answer
        return answer["result"]

    def error(self, method, params=None):
        return self.answer_to(self.ask(method, params))["error"]

    def message(self, method, **fields):
        """The parameters of the next request or notification of this kind."""
        return self.wait_for(
            lambda each: each.get("method") == method and fields.items() <= each.get("params", {}).items()
        ).get("params")

    def start(self, capabilities=FULL, **parameters):
        result = self.request("initialize", {"processId": None, "capabilities": capabilities, **parameters})
        self.notify("initialized", {})
        return result["capabilities"]

    def open(self, text, uri="untitled:a.prompt"):
        self.uri = uri
        self.notify(
            "textDocument/didOpen",
            {"textDocument": {"uri": uri, "languageId": "promptdsl", "version": 0, "text": text}},
        )

    def edit(self, span, text):
        self._version += 1
        document = {"uri": self.uri, "version": self._version}
        self.notify(
            "textDocument/didChange",
            {"textDocument": document, "contentChanges": [{"range": span, "text": text}]},
        )

    def about(self, feature, **parameters):
        """A request about the document that was opened last."""
        return self.request(f"textDocument/{feature}", {"textDocument": {"uri": self.uri}, **parameters})

    def codes(self):
        return [each["code"] for each in self.about("diagnostic")["items"]]
