"""Progress reports, for clients that show them."""

import time
import uuid

from lsprotocol import types

from promptls.lsp.lane import Steps
from promptls.lsp.session import Session

_PATIENCE_SECONDS = 2


class Progress:
    def __init__(self, session: Session, token: int | str | None = None, own_token: str = "") -> None:
        self._session, self.token = session, token
        self._own_token = own_token or str(uuid.uuid4())
        self._percentage = 0

    def begin(self, title: str, is_cancellable: bool = False) -> Steps[None]:
        """Without a token from the client, it asks for one, and goes on unseen if it gets none."""
        if self.token is None and self._session.client.get("window.workDoneProgress"):
            token, deadline = self._own_token, time.monotonic() + _PATIENCE_SECONDS
            answer = self._session.connection.request(
                types.WINDOW_WORK_DONE_PROGRESS_CREATE, {"token": token}
            )
            while not answer.done() and time.monotonic() < deadline:
                yield 0.005
            self.token = token if answer.done() and not answer.exception() else None
        self._send(types.WorkDoneProgressBegin(title, cancellable=is_cancellable, percentage=0))

    def report(self, done: int, total: int) -> None:
        if (percentage := 100 * done // total) > self._percentage:
            self._percentage = percentage
            self._send(types.WorkDoneProgressReport(message=f"{done}/{total}", percentage=percentage))

    def say(self, message: str) -> None:
        # VS Code drops a report that has no percentage.
        self._send(types.WorkDoneProgressReport(message=message, percentage=self._percentage))

    def end(self) -> None:
        self._send(types.WorkDoneProgressEnd())

    def _send(self, value: object) -> None:
        if self.token is not None:
            self._session.connection.notify(types.PROGRESS, {"token": self.token, "value": value})
