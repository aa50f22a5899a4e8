"""A reply in a batch is the reply alone, on each type of model."""

import pytest
import torch

from promptls.language.messages import Message
from promptls.language.requests import Request
from promptls.runner.models import local_batches
from promptls.runner.models.local_batches import PADDED_ANYWHERE, PADDED_AT_THE_START
from tests.models.tiny import tiny_model

TEXTS = [
    f"The same start. {end}" for end in ("Hi", "A cat?", "Count to three", "Name a river that flows north")
]
LONG_ROPE = {
    "original_max_position_embeddings": 40,
    "rope_parameters": {"rope_type": "longrope", "short_factor": [1.0] * 8, "long_factor": [9.0] * 8},
}


def replies(model, texts=TEXTS):
    requests = [Request([Message("user", text)], {"max_tokens": 8}) for text in texts]
    return [reply[:3] for _, reply in sorted(model.ask(requests))]


def alone(model):
    return [replies(model, [text])[0] for text in TEXTS]


def batch_sizes(model, most_rows=None, error=None):
    """A list that grows with each batch. One of more than `most_rows` fails."""
    sizes, generate = [], model._model.generate

    def counted(input_ids, **options):
        sizes.append(len(input_ids))
        if error and len(input_ids) > most_rows:
            raise error
        return generate(input_ids=input_ids, **options)

    model._model.generate = counted
    return sizes


@pytest.mark.parametrize("model_type", sorted(PADDED_ANYWHERE | PADDED_AT_THE_START))
def test_each_listed_type_answers_a_batch_exactly(tmp_path, model_type):
    model = tiny_model(tmp_path, model_type)
    expected = alone(model)
    sizes = batch_sizes(model)
    assert replies(model) == expected and sizes == [4] and len(set(expected)) > 1


@pytest.mark.parametrize(
    ("model_type", "settings", "sizes"),
    [("gpt_neo", {}, [4]), ("mpt", {}, [4]), ("rwkv", {}, [1, 1, 1, 1]), ("phi3", LONG_ROPE, [3, 1])],
)
def test_the_quickest_path_is_left_where_it_would_differ(tmp_path, monkeypatch, model_type, settings, sizes):
    model = tiny_model(tmp_path, model_type, **settings)
    expected = alone(model)
    taken = batch_sizes(model)
    assert replies(model) == expected and taken == sizes

    monkeypatch.setattr(
        local_batches, "PADDED_AT_THE_START" if model_type == "rwkv" else "PADDED_ANYWHERE", {model_type}
    )
    monkeypatch.setattr(local_batches, "_rope_boundaries", lambda _: [])
    model.load()
    assert replies(model) != expected


def test_out_of_memory_halves_this_batch_and_later_ones(tmp_path):
    model = tiny_model(tmp_path, "llama")
    expected = replies(model, TEXTS[:1]) * 8
    sizes = batch_sizes(model, 2, torch.OutOfMemoryError("CUDA out of memory."))
    assert replies(model, TEXTS[:1] * 8) == expected and sizes == [8, 4, 2, 2, 2, 2]


def test_a_request_that_does_not_fit_alone_is_an_error(tmp_path):
    with pytest.raises(RuntimeError) as refusal:
        torch.empty(2**60, dtype=torch.uint8)
    model = tiny_model(tmp_path, "llama")
    batch_sizes(model, 0, refusal.value)
    assert [(status, detail[:13]) for status, _, detail in replies(model)] == [("error", "out of memory")] * 4


def test_another_failure_is_not_taken_for_a_lack_of_memory(tmp_path):
    model = tiny_model(tmp_path, "llama")
    batch_sizes(model, 1, RuntimeError("shapes differ"))
    with pytest.raises(RuntimeError, match="shapes differ"):
        replies(model)
