"""Roles, a schema and a judge, on llama.cpp's server."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.models.gguf_file import write_gguf
from tests.models.serving import MODEL, serving
from tests.models.test_run import WORD_PROBLEMS
from tests.tools import closed


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    assert shutil.which("llama-server"), (
        "these tests need llama-server on PATH. conda-forge has it in llama.cpp"
    )
    write_gguf(MODEL, path := tmp_path_factory.mktemp("model") / "model.gguf")
    with serving("llama-server", "--model", path, "--alias", MODEL, "--ctx-size", "4096") as url:
        yield url


def test_roles(run, url):
    values = "--set", "question=What is 3 + 4?", "--set", "result=7"
    rows = run(WORD_PROBLEMS / "solve.prompt", *values, "--base-url", url)
    with_examples = next(each for each in rows if len(each["messages"]) == 6)
    assert with_examples["reply"].startswith("3 + 4 = 7") and with_examples["outcome"] == "passed"
    assert with_examples["usage"]["prompt_tokens"] > 50 and with_examples["served_model"] == MODEL


def test_a_schema_and_labels(run, url):
    schema = closed(["kind", "is_pet"], kind={"enum": ["cat", "dog"]}, is_pet={"type": "boolean"})
    for expect in {"schema": schema}, {"one_of": ["cat", "dog"]}:
        source = (
            f"---\nexpect: {json.dumps(expect)}\nconfig: {{temperature: 0, max_tokens: 60}}\n---\nWhat purrs?"
        )
        [row] = run(source, "--guided", "--base-url", url)
        assert row["outcome"] == "passed"


def test_a_judge(run, url):
    source = "---\nchecks: [{judge: 'Is it a greeting?'}]\nconfig: {temperature: 0}\n---\nSay hello."
    verdict, reply = run(source, "--base-url", url)
    assert (verdict["kind"], verdict["judged"]) == ("judgement", reply["request"])
    assert reply["checks"] == [json.loads(verdict["reply"])["verdict"] == "yes"]


def test_the_help_desks_application(url):
    script = WORD_PROBLEMS.with_name("help-desk") / "ask.py"
    environment = os.environ | {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "none"}
    command = [sys.executable, script, MODEL, "What does shipping cost?"]
    assert re.fullmatch(
        r"(?s).+ \(source: document -?\d+\)\n", subprocess.check_output(command, env=environment, text=True)
    )
