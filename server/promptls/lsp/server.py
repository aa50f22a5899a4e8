"""The server's life: initialize, serve, shut down, exit."""

from __future__ import annotations

import gc
import logging
import os
import sys
from concurrent.futures import Future, wait
from functools import cached_property
from typing import TYPE_CHECKING, Any

from lsprotocol import types
from pygls import exceptions

from promptls.lsp.capabilities import capabilities
from promptls.lsp.client import Client
from promptls.lsp.client_process import watch_client
from promptls.lsp.connection import Connection
from promptls.lsp.lane import finished
from promptls.version import __version__

if TYPE_CHECKING:
    from promptls.lsp.session import Session

# Each read and write waits this long for a thread that is analysing.
_SWITCH_SECONDS = 0.0005


class Server:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.client: Client | None = None
        self.is_shut_down = False

    @cached_property
    def session(self) -> Session:
        """The features load here, while the client is busy with the reply to `initialize`."""
        from promptls.lsp.session import Session

        assert self.client
        return Session(self.connection, self.client)

    def dispatch(self, method: str, parameters: Any) -> Future[Any]:
        """Runs on the thread that reads, so it only hands the work to a lane."""
        if method == types.EXIT:
            self.connection.stopped.set()
            return finished(None)
        if self.is_shut_down:
            raise exceptions.JsonRpcInvalidRequest("The server is shut down")
        if method == types.INITIALIZE:
            return finished(self._initialize(parameters))
        if self.client is None:
            raise exceptions.JsonRpcServerNotInitialized()
        if method == types.SHUTDOWN:
            self.is_shut_down = True
            wait(self.session.markers())  # quick requests before this one are still answered
            self.connection.cancel_all()
            return finished(None)
        from promptls.lsp import routes

        if method not in routes.METHODS:
            raise exceptions.JsonRpcMethodNotFound(f"promptls does not serve {method}")
        return routes.start(self.session, method, self.connection.structure(method, parameters))

    def _initialize(self, parameters: Any) -> types.InitializeResult:
        if self.client:
            raise exceptions.JsonRpcInvalidRequest("The server is initialized already")
        if not isinstance(parameters, dict) or not isinstance(parameters.get("capabilities"), dict):
            raise exceptions.JsonRpcInvalidParams("initialize needs `capabilities`")
        self.client = Client(parameters)
        watch_client(parameters.get("processId"))
        return types.InitializeResult(capabilities(self.client), types.ServerInfo("promptls", __version__))


def serve() -> int:
    """Serves on standard input and output, and returns the exit code."""
    # The protocol gets its own copy of stdout, so that a stray print cannot corrupt it.
    output = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING)
    sys.setswitchinterval(_SWITCH_SECONDS)
    server = Server(Connection(output))
    gc.freeze()  # the modules' objects stay for good
    gc.enable()
    server.connection.listen(sys.stdin.buffer, server.dispatch)
    return 0 if server.is_shut_down else 1
