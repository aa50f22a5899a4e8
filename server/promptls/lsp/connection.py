"""JSON-RPC over pygls. pygls frames and sends the messages; here each request is sure of one answer."""

import json
import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any, BinaryIO, TypeVar

from lsprotocol import types
from pygls import exceptions, io_
from pygls.protocol import JsonRPCProtocol, default_converter

logger = logging.getLogger("promptls")
Typed = TypeVar("Typed")

# Takes a method and its raw parameters. It may raise a JsonRpcException.
Dispatch = Callable[[str, Any], Future[Any]]


class Connection(JsonRPCProtocol):
    def __init__(self, output: BinaryIO) -> None:
        super().__init__(self, default_converter())  # type: ignore[arg-type, no-untyped-call]
        self.stopped = threading.Event()
        self.set_writer(_LockedWriter(output, self.stopped.set))
        self._running: dict[int | str, Future[Any]] = {}
        self._dispatch: Dispatch

    def listen(self, stream: BinaryIO, dispatch: Dispatch) -> None:
        """Returns at the end of the input, or once `stopped` is set."""
        self._dispatch = dispatch
        io_.run(self.stopped, stream, self, error_handler=self._report_server_error)

    def structure_message(self, data: dict[str, Any]) -> Any:
        # pygls would structure while it parses, where a failure loses the request's id.
        return data

    def structure(self, method: str, parameters: Any) -> Any:
        """The parameters as lsprotocol's type for them. Our own methods keep their JSON."""
        wanted: Any = types.METHOD_TO_TYPES[method][2] if method in types.METHOD_TO_TYPES else None
        try:
            return self._converter.structure(parameters, wanted) if wanted else parameters
        except Exception as error:
            raise exceptions.JsonRpcInvalidParams(f"Invalid parameters for {method}") from error

    def typed(self, data: Any, wanted: type[Typed]) -> Typed:
        result: Typed = self._converter.structure(data, wanted)
        return result

    def as_json(self, typed: object) -> Any:
        return self._converter.unstructure(typed)

    def handle_message(self, message: Any) -> None:
        message = message if isinstance(message, dict) else {}
        method, message_id = message.get("method"), message.get("id")
        has_id = isinstance(message_id, int | str)
        if method is None and has_id and ("result" in message or "error" in message):
            self._take_response(message)
        elif not isinstance(method, str) or ("id" in message and not has_id):
            self._send_error(message_id if has_id else None, exceptions.JsonRpcInvalidRequest())
        elif method == types.CANCEL_REQUEST and not has_id:
            cancelled = self.structure(method, message.get("params"))
            if future := self._running.get(cancelled.id):
                future.cancel()
        else:
            self._start(method, message.get("params"), message_id)

    def cancel_all(self) -> None:
        for future in list(self._running.values()):
            future.cancel()

    def notify(self, method: str, params: Any | None = None) -> None:
        self._send_data({"jsonrpc": self.VERSION, "method": method, "params": params})

    def request(self, method: str, parameters: Any = None) -> Future[Any]:
        """The result comes back as JSON."""
        future: Future[Any] = Future()
        message_id = f"promptls-{id(future)}"
        self._request_futures[message_id] = future
        message = {"jsonrpc": self.VERSION, "id": message_id, "method": method}
        self._send_data(message if parameters is None else {**message, "params": parameters})
        return future

    def _take_response(self, message: dict[str, Any]) -> None:
        if future := self._request_futures.pop(message["id"], None):
            if message.get("error"):
                future.set_exception(
                    exceptions.JsonRpcInternalError(f"The client refused: {message['error']}")
                )
            else:
                future.set_result(message.get("result"))

    def _start(self, method: str, parameters: Any, message_id: int | str | None) -> None:
        try:
            future = self._dispatch(method, parameters)
        except Exception as error:
            future = Future()
            future.set_exception(error)
        if message_id is not None:
            self._running[message_id] = future
        future.add_done_callback(partial(self._finish, method, message_id))

    def _finish(self, method: str, message_id: int | str | None, future: Future[Any]) -> None:
        error = exceptions.JsonRpcRequestCancelled() if future.cancelled() else future.exception()
        if error and not isinstance(error, exceptions.JsonRpcException):
            logger.error("%s failed", method, exc_info=error)
            error = exceptions.JsonRpcInternalError(f"{method} failed: {error!r}")
        if message_id is None:
            if isinstance(error, exceptions.JsonRpcInvalidParams):
                logger.error("%s", error)
            return
        self._running.pop(message_id, None)
        if isinstance(error, exceptions.JsonRpcException):
            self._send_error(message_id, error)
        else:
            self._send_data({"jsonrpc": self.VERSION, "id": message_id, "result": future.result()})

    def _send_error(self, message_id: int | str | None, error: exceptions.JsonRpcException) -> None:
        details = {"code": error.code, "message": error.message}
        self._send_data({"jsonrpc": self.VERSION, "id": message_id, "error": details})

    def _report_server_error(self, error: Exception, source: object) -> None:
        """pygls has logged it already."""
        if isinstance(error, json.JSONDecodeError | UnicodeDecodeError | RecursionError):
            self._send_error(None, exceptions.JsonRpcParseError())


class _LockedWriter:
    """Lanes write from their own threads."""

    def __init__(self, stream: BinaryIO, on_broken: Callable[[], None]) -> None:
        self._stream, self._on_broken, self._lock = stream, on_broken, threading.Lock()

    def write(self, data: bytes) -> None:
        with self._lock:
            try:
                self._stream.write(data)
                self._stream.flush()
            except OSError:
                self._on_broken()

    def close(self) -> None:
        with self._lock:
            self._stream.close()
