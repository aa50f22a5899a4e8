"""A real model writes calls under the masks."""

import pytest
import torch

from benchmarks.valid_calls import REQUESTS, is_valid, load, write_calls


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


@pytest.mark.parametrize("reply", ["7", "##add(1)", "##plus(1, 2)", "##add(1, [2])", "##add(1, 2"])
def test_the_judge_can_fail(reply):
    assert not is_valid(reply)
