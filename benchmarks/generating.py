"""A local model's replies in one batch, beside the same replies one at a time."""

from collections.abc import Iterator, Sequence
from functools import partial
from importlib.util import find_spec

from benchmarks.table import Row
from benchmarks.timing import Plan, milliseconds
from promptls.analysis.file import Analysis
from promptls.language.expansion.variants import typed_messages
from promptls.language.requests import Request, request_for
from promptls.runner.models.local import LocalModel

_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
_SUMS = "<3|14|25|36> times <2|7|11|19>"
_SOURCES = {
    "plain": f"---\nconfig: {{max_tokens: 48}}\n---\n<Explain|Work out> {_SUMS}, step by step.",
    "guided": f"---\nconfig: {{max_tokens: 48}}\nexpect: list[str]\n---\nList the steps <of|to get> {_SUMS}.",
}


def _ask(model: LocalModel, batches: Sequence[Sequence[Request]]) -> None:
    for batch in batches:
        list(model.ask(batch))


def batches(_: Plan) -> Iterator[Row]:
    if not find_spec("transformers"):
        raise SystemExit("The row `batches` needs the `local` extra.")
    for mode, source in _SOURCES.items():
        analysis = Analysis(source)
        model = LocalModel(_MODEL, analysis.settings if mode == "guided" else None)
        model.load()
        requests = [
            request_for(analysis.settings, typed_messages(each), mode == "guided")
            for each in analysis.variants()
        ]
        _ask(model, [requests[:1]])
        together = milliseconds(partial(_ask, model, [requests]))
        alone = milliseconds(partial(_ask, model, [[each] for each in requests]))
        yield Row(f"Local replies, {mode}", f"{len(requests)} replies", together, alone, "one at a time", 0.2)
