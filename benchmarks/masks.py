"""Token masks beside llguidance, a naive scan and, where it is installed, xgrammar."""

import gc
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from statistics import mean

from benchmarks import mask_engines as engines
from benchmarks.mask_inputs import LANGUAGES, sequences
from benchmarks.table import Row
from benchmarks.timing import Plan, medians, milliseconds, percentile
from promptls.guide import Vocabulary

MODELS = {"GPT-2": "openai-community/gpt2", "XLM-R": "FacebookAI/xlm-roberta-base"}
_NAIVE_STEPS, _XGRAMMAR_STEPS = 5, 300  # these can take many milliseconds a step


def _steps(follows: list[engines.Follow], texts: Iterator[list[int]], count: int) -> list[list[float]]:
    """Microseconds. The engines take each text in turns."""
    samples: list[list[float]] = [[] for _ in follows]
    gc.collect()
    while len(samples[0]) < count:
        tokens = next(texts)
        for taken, follow in zip(samples, follows, strict=True):
            taken += (each / 1000 for each in follow(tokens))
    return samples


def masks(plan: Plan) -> Iterator[Row]:
    for model_name, model in MODELS.items():
        vocabulary = Vocabulary.from_pretrained(engines.tokenizer_folder(model))
        for name, language in LANGUAGES.items():
            case, given = f"{model_name}, {name}", (language.grammar, model, vocabulary.eos_token_ids[0])
            row = partial(Row, shape=case, unit="µs")
            if name == "typed calls":
                makers = [partial(each, *given) for each in (engines.ours, engines.with_llguidance)]
                ours, theirs = medians([partial(milliseconds, each) for each in makers], plan.rounds(5))
                yield Row("Set-up", case, ours, theirs, "llguidance", 1.5)
            follows = [make(*given) for make in (engines.ours, engines.with_llguidance)]
            cold = _steps(follows, sequences(language, vocabulary, seed=1), 10_000)
            warm = _steps(follows, sequences(language, vocabulary, seed=2), 10_000)
            for measure, samples, figure, target in (
                ("Cold, mean", cold, mean, 2),
                ("Warm, mean", warm, mean, 1),
                ("Warm, p50", warm, partial(percentile, percent=50), 1),
                ("Warm, p99", warm, partial(percentile, percent=99), 1.5),
            ):
                yield row(
                    measure,
                    ours=figure(samples[0]),
                    theirs=figure(samples[1]),
                    peer="llguidance",
                    target=target,
                )
            scanned = engines.naive(*given)(next(sequences(language, vocabulary, seed=2))[:_NAIVE_STEPS])
            others = {"naive scan": mean(scanned) / 1000}
            if find_spec("xgrammar"):
                follow, texts = engines.with_xgrammar(*given), sequences(language, vocabulary, seed=2)
                _steps([follow], texts, _XGRAMMAR_STEPS)
                others["xgrammar"] = mean(_steps([follow], texts, _XGRAMMAR_STEPS)[0])
            for peer, theirs in others.items():
                yield row("Warm, mean", ours=mean(warm[0]), theirs=theirs, peer=peer, target=None)
