"""A local model's batches and settings."""

import json
import shutil
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download

from promptls.language.messages import Message
from promptls.language.requests import Request
from promptls.runner.models.local import LocalModel
from promptls.runner.models.local_precision import FLOAT32
from tests.models.serving import MODEL

TEXTS = ["Say hi.", "Count from one to thirty, in words, with commas between them.", "What is a cat?"]


def loaded(name):
    model = LocalModel(str(name), None, FLOAT32)
    model.load()
    return model


@pytest.fixture(scope="module")
def model():
    return loaded(MODEL)


def replies(model, texts, **config):
    questions = [Request([Message("user", each)], {"max_tokens": 14, **config}) for each in texts]
    return [reply[:2] for _, reply in sorted(model.ask(questions), key=lambda each: each[0])]


@pytest.mark.parametrize(
    "config", [{}, {"temperature": 1, "seed": 3, "top_k": 20}, {"stop": [","], "repetition_penalty": 1.3}]
)
def test_a_reply_in_a_batch_is_the_reply_alone(model, config):
    assert replies(model, TEXTS, **config) == [replies(model, [each], **config)[0] for each in TEXTS]


def test_a_models_own_settings_do_not_leak_in(model, tmp_path):
    for name in "config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json":
        shutil.copy(hf_hub_download(MODEL, name), tmp_path / name)
    own = {"repetition_penalty": 5.0, "do_sample": True, "top_k": 2, "eos_token_id": 0}
    Path(tmp_path, "generation_config.json").write_text(json.dumps(own))
    expected = replies(model, TEXTS, max_tokens=24)
    assert replies(loaded(tmp_path), TEXTS, max_tokens=24) == expected and expected[0][0] == "ok"


def test_reasoning_keeps_its_special_delimiters():
    model = loaded(MODEL)
    model._tokenizer.add_special_tokens({"additional_special_tokens": ["<think>", "</think>"]})
    tokens = model._tokenizer("<think>6</think><|im_start|>7")["input_ids"]
    assert model._decoded(tokens) == "<think>6</think>7"
