"""A local model's replies: in one batch beside one at a time, and in bfloat16 beside float32."""

from collections.abc import Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from operator import ne
from pathlib import Path

from benchmarks.table import Row
from benchmarks.timing import Plan, medians, milliseconds
from promptls.analysis.file import Analysis
from promptls.language.expansion.variants import typed_messages
from promptls.language.requests import Request, request_for
from promptls.runner.models.local import DEFAULT_MODEL, LocalModel
from promptls.runner.models.local_precision import AUTO, FLOAT32, has_bfloat16_instructions
from promptls.workspace.files import Files
from promptls.workspace.project_files import surroundings_of
from promptls.workspace.reader import reader_for

_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
_SHOP = Path(__file__).absolute().parent.parent / "examples" / "shop" / "assistant.prompt"
_SUMS = "<3|14|25|36> times <2|7|11|19>"
_SOURCES = {
    "plain": f"---\nconfig: {{max_tokens: 48}}\n---\n<Explain|Work out> {_SUMS}, step by step.",
    "guided": f"---\nconfig: {{max_tokens: 48}}\nexpect: list[str]\n---\nList the steps <of|to get> {_SUMS}.",
}


def batches(_: Plan) -> Iterator[Row]:
    _need_the_extra("batches")
    for mode, source in _SOURCES.items():
        analysis = Analysis(source)
        model = LocalModel(_MODEL, analysis.settings if mode == "guided" else None, FLOAT32)
        model.load()
        requests = [
            request_for(analysis.settings, typed_messages(each), mode == "guided")
            for each in analysis.variants()
        ]
        _ask(model, [requests[:1]])
        together = milliseconds(partial(_ask, model, [requests]))
        alone = milliseconds(partial(_ask, model, [[each] for each in requests]))
        yield Row(f"Local replies, {mode}", f"{len(requests)} replies", together, alone, "one at a time", 0.2)


def bfloat16(plan: Plan) -> Iterator[Row]:
    _need_the_extra("bfloat16")
    if not has_bfloat16_instructions():
        return
    analysis = Analysis(_SHOP.read_text(encoding="utf-8"), surroundings_of(reader_for(Files(), _SHOP)))
    requests = [request_for(analysis.settings, typed_messages(each), False) for each in analysis.variants()]
    models = [LocalModel(DEFAULT_MODEL, None, precision) for precision in (AUTO, FLOAT32)]
    for model in models:
        model.load()
    in_a_batch, in_float32 = (_ask(model, [requests]) for model in models)
    samplers = [partial(milliseconds, partial(_ask, model, [requests])) for model in models]
    ours, theirs = medians(samplers, plan.rounds(3))
    shape = f"{len(requests)} replies"
    yield Row("Local replies in bfloat16", shape, ours, theirs, "float32", 1)
    alone = _ask(models[0], [[each] for each in requests])
    for what, others in ("in float32", in_float32), ("alone", alone):
        differing = sum(map(ne, in_a_batch, others))
        yield Row(f"Those that differ {what}", shape, differing, len(requests), "in all", None, "replies")


def _need_the_extra(row: str) -> None:
    if not find_spec("transformers"):
        raise SystemExit(f"The row `{row}` needs the `local` extra.")


def _ask(model: LocalModel, batches: Sequence[Sequence[Request]]) -> list[str]:
    return [reply.text for batch in batches for _, reply in sorted(model.ask(batch))]
