import io
import sys
from pathlib import Path

import pytest

from promptls.cli.main import main


@pytest.fixture(autouse=True)
def write(tmp_path, monkeypatch):
    """Writes a file in the empty folder that each test runs in."""
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)

    return write


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs a command line in process, and gives its exit code, output and errors."""

    def run(command_line, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        return main(command_line.split()), *capsys.readouterr()

    return run
