import io
import json
import sys
from pathlib import Path
from types import SimpleNamespace

import openai
import pytest

from promptls.cli.main import main
from promptls.runner.models.endpoint import Endpoint
from tests.shop import FEW_QUESTIONS, HEADER, LINES, last_fact, shop_files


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

    def run(command_line, stdin="", is_terminal=False):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        sys.stdin.isatty = lambda: is_terminal
        return main(command_line.split()), *capsys.readouterr()

    return run


@pytest.fixture
def sums(write):
    """Writes a.prompt, which the stand-in answers rightly for a teacher."""

    def sums(body="You are a <teacher|pirate>. Add 3 and 4.[ Please.]", header="expect: int\nanswer: 7"):
        write("a.prompt", f"---\n{header}\n---\n{body}\n")

    sums()
    return sums


@pytest.fixture
def shop(write, endpoint):
    """Writes a.prompt, by default with few units and cases."""

    def shop(lines=LINES[:3], header=HEADER, questions=FEW_QUESTIONS):
        for name, text in shop_files(lines, header, questions).items():
            write(name, text)

    endpoint.respond = last_fact
    shop()
    return shop


class _Refusal(openai.APIStatusError):
    def __init__(self, status, error, headers):
        self.status_code, self.body, self.response = status, error, SimpleNamespace(headers=headers)


@pytest.fixture
def without_http(endpoint, monkeypatch):
    """Hands each request's body straight to the stand-in.

    It is for tests of what is made of many replies, where the client and HTTP would take most of the time.
    """

    def post(body):
        action = endpoint.action_for(json.loads(json.dumps(body)), {})
        if isinstance(action, dict):
            return SimpleNamespace(http_response=SimpleNamespace(content=json.dumps(action)))
        status, error, headers = action
        raise _Refusal(status, error, headers)

    def load(model, over_http=Endpoint.load):
        if model.url == endpoint.url:
            model._library, model._post = openai, post
        else:
            over_http(model)

    monkeypatch.setattr(Endpoint, "load", load)
