"""Replies in float32 and in bfloat16 are kept apart. Any processor can compute in both."""

import json

import pytest
import torch

from promptls.cli.main import main
from promptls.runner.models import local_precision, local_weights
from promptls.runner.models.local import LocalModel
from tests.models.tiny import tiny_model
from tests.stored_rows import stored_rows

PROMPT = """---
model: ./tiny
cases: [{word: a}, {word: b}, {word: c}]
checks: [{max_words: 50}]
config: {max_tokens: 4}
---
Say {{word}}.
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    tiny_model(tmp_path / "tiny", "llama")._model.to(torch.bfloat16).save_pretrained(tmp_path / "tiny")
    (tmp_path / "a.prompt").write_text(PROMPT)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(local_precision, "has_bfloat16_instructions", lambda: True)
    monkeypatch.setattr(local_weights, "best_device", lambda: "cpu")


@pytest.mark.parametrize(("wanted", "dtype"), [("auto", torch.bfloat16), ("float32", torch.float32)])
def test_the_model_is_loaded_in_its_precision(wanted, dtype):
    model = LocalModel("tiny", None, wanted)
    model.load()
    assert model._model.dtype == dtype


def test_float32_keeps_the_identity_that_stored_replies_have():
    model = LocalModel("tiny", None, "float32")
    assert model.identity == json.dumps(["local", model._weights.version, 256])


def test_no_report_mixes_two_precisions(user_settings, capsys, tmp_path):
    def reported(command, *flags):
        main([command, "a.prompt", *flags, "--format", "json"])
        return json.loads(capsys.readouterr().out)

    def replies_in(report):
        return sum(report["outcomes"].values())

    user_settings.write_text('cpu_precision = "float32"')
    in_float32 = reported("run")
    (tmp_path / "baseline.jsonl").write_bytes((tmp_path / "a.results.jsonl").read_bytes())
    user_settings.unlink()
    assert reported("report")["outcomes"] == in_float32["outcomes"] and replies_in(in_float32) == 3

    assert replies_in(reported("run", "--cases", "2")) == replies_in(reported("report")) == 2
    assert len(stored_rows()) == 5
    assert reported("report", "--baseline", "baseline.jsonl")["baseline"]["model_changed"]

    user_settings.write_text('cpu_precision = "float32"')
    assert reported("run")["outcomes"] == in_float32["outcomes"] and len(stored_rows()) == 5
