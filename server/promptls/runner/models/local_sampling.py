"""Sampling in a batch. Each row draws from its own seed, so its reply does not depend on its neighbours."""

from collections.abc import Sequence
from typing import Any

from promptls.language.requests import Config


def sampling_steps(configs: Sequence[Config]) -> list[Any]:
    """Logits processors, after which the likeliest token is the sample. The configs differ only in `seed`."""
    import torch
    import transformers

    config = configs[0]
    if not config.get("temperature"):
        return []
    steps = [transformers.TemperatureLogitsWarper(float(config["temperature"]))]
    steps += [transformers.TopKLogitsWarper(config["top_k"])] if "top_k" in config else []
    steps += [transformers.TopPLogitsWarper(float(config["top_p"]))] if "top_p" in config else []
    generators = [torch.Generator() for _ in configs]
    for generator, row_config in zip(generators, configs, strict=True):
        if "seed" in row_config:
            generator.manual_seed(int(row_config["seed"]) % 2**64)
        else:
            generator.seed()

    def draw(_: Any, scores: Any) -> Any:
        """With Gumbel noise added, each token is the likeliest as often as its chance says."""
        waits = torch.stack(
            [torch.empty(scores.shape[1]).exponential_(generator=each) for each in generators]
        )
        return scores - waits.clamp_min(torch.finfo(waits.dtype).tiny).log().to(scores.device)

    return [*steps, draw]
