"""Ways to do long work in steps, so that a lane can serve newer messages in between."""

import time
from collections.abc import Iterable
from concurrent.futures import Future
from typing import TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from promptls.lsp.lane import Steps
from promptls.lsp.open_file import OpenFile

Item = TypeVar("Item")
_STEP_SECONDS = 0.004


def content_modified() -> JsonRpcException:
    return JsonRpcException("The file has changed since this was asked", types.LSPErrorCodes.ContentModified)


def request_failed(reason: object) -> JsonRpcException:
    return JsonRpcException(str(reason), types.LSPErrorCodes.RequestFailed)


def collect(file: OpenFile, items: Iterable[Item]) -> Steps[list[Item]]:
    """If the file changes between steps, the result would be stale, so the work is dropped."""
    collected, revision = [], file.revision
    deadline = time.monotonic() + _STEP_SECONDS
    for item in items:
        collected.append(item)
        if time.monotonic() > deadline:
            yield None
            if file.revision != revision:
                raise content_modified()
            deadline = time.monotonic() + _STEP_SECONDS
    return collected


def result_of(future: Future[Item]) -> Steps[Item]:
    """Waits for another lane, or for the client, without holding up this lane."""
    delay = 0.001
    try:
        while not future.done():
            yield delay
            delay = min(delay * 2, 0.05)
    finally:
        future.cancel()
    return future.result()
