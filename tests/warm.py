"""Starts the product's processes as forks of one that has imported it, which saves a second or two each.

A fork has its own memory, folder, variables and streams. Tests of how a process starts or ends, or of what it
imports, use `subprocess` instead. As a program, this is the process that is forked.
"""

import atexit
import gc
import json
import os
import runpy
import signal
import socket
import subprocess
import sys
import threading
import traceback
from contextlib import suppress
from functools import cache
from importlib import import_module
from types import SimpleNamespace

_WORKER = "promptls.runner.worker"
_IMPORTED = (
    *("promptls.cli.commands.coverage", "promptls.cli.commands.run", "promptls.cli.main"),
    *("promptls.lsp.routes", "promptls.lsp.server", f"{_WORKER}.covering", f"{_WORKER}.running"),
    *("filelock", "jsonschema", "openai.resources.chat", "tqdm"),
)
_USUAL_PATH = os.environ.get("PYTHONPATH")


def start_promptls(arguments, stderr=None):
    """`python -m promptls`, with pipes to its input and output. A test that sets a path gets a new Python."""
    if os.environ.get("PYTHONPATH") == _USUAL_PATH:
        return _Fork(_forker(), "promptls", arguments, os.environ, stderr)
    command = [sys.executable, "-m", "promptls", *arguments]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=stderr)


def run_promptls(arguments, stdin="", stderr=None):
    """Its exit code and output."""
    with start_promptls(arguments, stderr) as process:
        process.stdin.write(stdin.encode())
        process.stdin.close()
        output = process.stdout.read().decode()
    return process.returncode, output


@cache
def _forker():
    """The socket that takes orders. The process behind it ends when that is closed."""
    ours, its = socket.socketpair()
    with its:
        subprocess.Popen([sys.executable, "-P", __file__], stdin=its, stdout=its)
    return ours


class _Fork:
    """As much of a `Popen` as the tests and the server use."""

    def __init__(self, forker, module, arguments, variables, stderr=None):
        (its_input, to_it), (from_it, its_output) = os.pipe(), os.pipe()
        self.stdin, self.stdout = os.fdopen(to_it, "wb"), os.fdopen(from_it, "rb")
        self.returncode, self._ended = None, threading.Event()
        streams = [its_input, its_output, its_output if stderr == subprocess.STDOUT else 2]
        ours, its = socket.socketpair()
        with its:
            socket.send_fds(forker, [b"!"], [its.fileno(), forker.fileno(), *streams])
        os.close(its_input)
        os.close(its_output)
        with ours:
            ours.sendall(json.dumps([module, arguments, dict(variables), os.getcwd()]).encode() + b"\n")
            news = ours.makefile()
        self.pid = int(news.readline())
        threading.Thread(target=self._await_the_end, args=[news], daemon=True).start()

    def _await_the_end(self, news):
        with news:
            self.returncode = int(news.readline())
        self._ended.set()

    def wait(self, timeout=None):
        assert self._ended.wait(timeout)
        return self.returncode

    def kill(self):
        if self.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stdout.close()
        self.stdin.close()
        self.wait()


def _take_orders():
    gc.disable()
    for name in _IMPORTED:
        import_module(name)
    gc.freeze()  # or the collector would make each fork copy every page
    gc.enable()
    orders = socket.socket(fileno=0)
    while descriptors := socket.recv_fds(orders, 1, 5)[1]:
        if not os.fork():
            _watch_a_fork(*descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass


def _watch_a_fork(client, forker, *streams):
    """Tells the client its process id, and then its exit code. It never returns."""
    try:
        with open(client, closefd=False) as order:
            module, arguments, variables, folder = json.loads(order.readline())
        if not (pid := os.fork()):
            os.close(client)
            for number, stream in enumerate(streams):
                os.dup2(stream, number)
        for stream in streams:
            os.close(stream)
        if not pid:
            os.chdir(folder)
            os._exit(_run_module(module, arguments, variables, socket.socket(fileno=forker)))
        os.write(client, b"%d\n" % pid)
        os.write(client, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    except BrokenPipeError:
        pass  # the client was killed
    except BaseException:
        traceback.print_exc()
    os._exit(1)


def _run_module(module, arguments, variables, forker):
    def start(command, **options):
        is_worker = command[-1] == _WORKER
        return (
            _Fork(forker, _WORKER, [], options["env"]) if is_worker else subprocess.Popen(command, **options)
        )

    import_module("promptls.lsp.worker_process").subprocess = SimpleNamespace(
        Popen=start, PIPE=subprocess.PIPE
    )
    os.environ.clear()
    os.environ.update(variables)
    sys.argv = [module, *arguments]
    sys.stderr = os.fdopen(2, "w", buffering=1)  # the old one remembers whether it could seek
    try:
        runpy.run_module(module, run_name="__main__")
    except SystemExit as request:
        return request.code or 0
    finally:
        atexit._run_exitfuncs()  # `os._exit` would skip them
    return 0


if __name__ == "__main__":
    _take_orders()
