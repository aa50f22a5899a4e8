import json
import os
import signal
import subprocess
import sys
from subprocess import PIPE

import pytest

from promptls import __version__
from promptls.cli.commands import functions

PROMPTLS = [sys.executable, "-m", "promptls"]


@pytest.mark.parametrize(
    "line", ["", "nope", "expand", "expand - --limit -1", "expand - --seed 1", "check --str"]
)
def test_usage_errors(cli, line):
    code, out, err = cli(line)
    assert (code, out) == (2, "") and "error:" in err


def test_version(cli):
    assert cli("--version") == (0, f"promptls {__version__}\n", "")


def test_a_path_that_looks_like_a_flag(cli, write):
    write("-a", "hi")
    assert cli("expand -- -a")[1] == "hi\n"


@pytest.mark.parametrize("error", [KeyError("x"), MemoryError(), OSError(28, "No space left on device")])
def test_failures_are_one_line(cli, monkeypatch, error):
    def fail(*_):
        raise error

    monkeypatch.setattr(functions, "run", fail)
    code, _, err = cli("functions")
    assert (code, err.count("\n")) == (2, 1)


def test_serve_takes_the_flags_of_editors(cli, monkeypatch):
    monkeypatch.setattr("promptls.lsp.server.serve", lambda: 1)
    assert cli("serve --stdio --clientProcessId=12") == (1, "", "")


@pytest.mark.parametrize("is_interrupted", [False, True])
def test_an_endless_stream_ends_quietly(write, is_interrupted):
    write("a.prompt", "<a|b>" * 600)
    with subprocess.Popen(
        [*PROMPTLS, "expand", "."],
        stdout=PIPE,
        stderr=PIPE,
        # A test run in the background inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert process.stdout.readline() == b"a" * 600 + b"\n"
        if is_interrupted:
            process.send_signal(signal.SIGINT)
            process.stdout.read()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 130 if is_interrupted else 0)


def test_output_is_utf8_in_any_locale_and_the_protocol_is_not_imported(write):
    write("a.prompt", "猫")
    environment = os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii", "PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run([*PROMPTLS, "expand", "--format=jsonl", "."], capture_output=True, env=environment)
    assert json.loads(done.stdout.decode())["text"] == "猫"
    assert b"pygls" not in done.stderr and b"lsprotocol" not in done.stderr


def test_a_file_name_that_is_not_utf8(cli):
    code, _, err = cli("check \udcff.prompt")
    assert code == 2 and err.startswith("\\udcff.prompt: error:")
