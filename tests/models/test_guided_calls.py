"""A real model writes calls under the masks."""

import pytest
import torch

from benchmarks.valid_calls import REQUESTS, is_valid, load, write_calls
from promptls.guide import GrammarLogitsProcessor, Index, Vocabulary


@pytest.fixture(scope="module")
def loaded():
    return load()


@pytest.mark.parametrize(
    ("count", "options"),
    [(20, {"do_sample": False}), (5, {"do_sample": True, "temperature": 0.7}), (2, {"num_beams": 3})],
    ids=["greedy, in two batches", "sampled", "beams"],
)
def test_every_call_is_valid(loaded, count, options):
    torch.manual_seed(0)
    replies = write_calls(*loaded, REQUESTS[:count], is_masked=True, **options)
    assert len(replies) == count
    assert [each for each in replies if not is_valid(each)] == []


def test_a_reused_processor_and_a_minimum_length_keep_to_the_grammar(loaded):
    tokenizer, model = loaded
    processor = GrammarLogitsProcessor(Index.from_regex("yes|no", Vocabulary.from_tokenizer(tokenizer)))
    for prompt, least in ("Is ice cold", 0), ("Is ice cold?", 0), ("Is fire cold?", 5):
        inputs = tokenizer(prompt, return_tensors="pt")
        output = model.generate(
            **inputs, logits_processor=[processor], min_new_tokens=least, max_new_tokens=9
        )
        reply = tokenizer.decode(output[0, inputs["input_ids"].shape[1] :])
        assert reply.removesuffix(tokenizer.eos_token) in ("yes", "no")


@pytest.mark.parametrize("reply", ["7", "##add(1)", "##plus(1, 2)", "##add(1, [2])", "##add(1, 2"])
def test_the_judge_can_fail(reply):
    assert not is_valid(reply)
