"""What the samples of the second release send, as JSON. As a program, it prints that with the surface.

The record is made once, from that release: `python -m tests.released.sending > version-2.json`.
"""

import json
from pathlib import Path

import promptls
from tests.released.surface import printed, surface

SAMPLES = Path(__file__).with_name("samples-2")


def expanded(path, *flags):
    return [json.loads(line) for line in printed("expand", *flags, str(path)).splitlines()]


def sample_output(path):
    prompt = promptls.load(path)
    variants, wordings = prompt.variants(), {each.id: each for each in prompt.wordings()}
    return {
        "rows": expanded(path, "--format=jsonl"),
        "tokens": [json.dumps(each.tokens()) for each in variants],
        "calls": [each.calls() for each in variants],
        "requests": [wordings[each.wording].request(**each.vars) for each in variants],
        "training": expanded(path, "--format=openai-chat"),
    }


def batch(path, *flags):
    return expanded(path, "--format=openai-batch", "--repeat=2", *flags)


if __name__ == "__main__":
    paths = sorted(SAMPLES.glob("[!_]*.prompt"))
    sent = {path.name: sample_output(path) for path in paths}
    batches = {path.name: batch(path) for path in paths}
    print(json.dumps({**surface(), "sent": sent, "batches": batches}))
