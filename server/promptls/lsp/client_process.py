"""Ends the server when its client dies while another process still holds the pipe open."""

import os
import threading
import time

_POLL_SECONDS = 1


def _is_alive(process_id: int) -> bool:
    try:
        os.kill(process_id, 0)
    except PermissionError:
        return True
    except (OSError, OverflowError):
        return False
    return True


def _exit_after(process_id: int) -> None:
    while _is_alive(process_id):
        time.sleep(_POLL_SECONDS)
    os._exit(1)  # the main thread is blocked in a read


def watch_client(process_id: object) -> None:
    """A client outside our container names a process that we cannot see. On Windows, `kill` would kill."""
    if os.name == "posix" and type(process_id) is int and process_id > 0 and _is_alive(process_id):
        threading.Thread(target=_exit_after, args=(process_id,), daemon=True).start()
