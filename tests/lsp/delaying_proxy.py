"""Runs a command and passes its output on 300 ms late, for the editors' typing tests."""

import os
import subprocess
import sys
import time
from queue import SimpleQueue
from threading import Thread

DELAY_SECONDS = 0.3


def main():
    server = subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE)
    chunks = SimpleQueue()
    Thread(target=read, args=(server.stdout, chunks), daemon=True).start()
    for due, chunk in iter(chunks.get, None):
        time.sleep(max(due - time.monotonic(), 0))
        sys.stdout.buffer.write(chunk)
        sys.stdout.buffer.flush()
    sys.exit(server.wait())


def read(output, chunks):
    while chunk := os.read(output.fileno(), 65536):
        chunks.put((time.monotonic() + DELAY_SECONDS, chunk))
    chunks.put(None)


if __name__ == "__main__":
    main()
