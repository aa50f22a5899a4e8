"""A `transformers` model in this process, which answers in batches."""

import copy
import json
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property, partial
from importlib.util import find_spec
from inspect import signature
from itertools import takewhile
from typing import Any

from promptls.extras import needing_extra
from promptls.guide import GrammarError, GrammarLogitsProcessor, Index, Vocabulary
from promptls.guide.ready import reply_grammar
from promptls.guide.schema_logits import SchemaGuide
from promptls.language.config.sampling import TOOL_CHOICE
from promptls.language.config.settings import Settings
from promptls.language.messages import images_in
from promptls.language.protocols.openai import encoded_tool
from promptls.language.reply import Reply, brief, finished_reply
from promptls.language.requests import Request
from promptls.runner.models.local_batches import (
    DEFAULT_MAX_TOKENS,
    MAX_BATCH_ROWS,
    BatchRow,
    RequestBatcher,
    is_out_of_memory,
)
from promptls.runner.models.local_chat import judge_messages, prompt_text
from promptls.runner.models.local_precision import AUTO, FLOAT32
from promptls.runner.models.local_sampling import sampling_steps
from promptls.runner.models.local_template import ChatTemplate, TemplateRefusal
from promptls.runner.models.local_weights import Weights
from promptls.runner.models.model import RunError
from promptls.runner.scoring.judging import asks_for_grade, verdict_schema

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
_LONGEST_REASON = 300  # in characters, so that a judge has tokens left for its verdict


class LocalModel:
    place, concurrency, batch_size = "this machine", 1, MAX_BATCH_ROWS
    ignored_settings: Collection[str] = (
        "frequency_penalty",
        "presence_penalty",
        "reasoning_effort",
        "response_format",
        "tool_choice",
        "parallel_tool_calls",
    )

    def __init__(self, name: str, guided_by: Settings | None, cpu_precision: str = AUTO) -> None:
        self.name, self._guided_by, self._is_judge = name, guided_by, False
        with needing_extra("local", "A local model"):
            for package in "torch", "transformers":  # too slow to import for a run with nothing to send
                if not find_spec(package):
                    raise ModuleNotFoundError(name=package)
        self._weights = Weights(name, cpu_precision)
        precision = self._weights.precision_on_cpu
        named_precision = [] if precision == FLOAT32 else [precision]  # float32's stored names have none
        self.identity = json.dumps(["local", self._weights.version, DEFAULT_MAX_TOKENS, *named_precision])

    def as_judge(self) -> "LocalModel":
        """It shares the weights."""
        judge = copy.copy(self)
        judge._guided_by, judge._is_judge = None, True
        judge.ignored_settings = [each for each in self.ignored_settings if each != "response_format"]
        return judge

    def check(self, request: Request) -> None:
        """It reads only text."""
        if image := next(images_in(request.messages), None):
            raise RunError(
                f"{self.name} runs in this process, where a model takes no images, and the prompt has "
                f"{image.label}. Serve the model, as with `transformers serve`, and pass --base-url"
            )

    def load(self) -> None:
        self._model, self._tokenizer, self._ends, self._context = self._weights.loaded
        self._template = ChatTemplate(self._tokenizer)
        self._batcher = RequestBatcher(self._model.config, self._context)
        try:
            self._new_processor = self._guidance(self._guided_by) if self._guided_by else None
            if self._is_judge:
                schemas = {
                    is_graded: verdict_schema(_LONGEST_REASON, is_graded) for is_graded in (False, True)
                }
                self._verdict_guides = {
                    is_graded: SchemaGuide(schema, self._tokenizer, self._ends)
                    for is_graded, schema in schemas.items()
                }
        except (GrammarError, TypeError, ValueError) as error:
            raise RunError(f"cannot guide {self.name}: {brief(str(error))}. See --no-guided") from None

    def _guidance(self, settings: Settings) -> Callable[[], Any]:
        expect = settings.expect
        assert expect is not None
        if expect.is_mapping and not expect.labels:
            return SchemaGuide(expect.schema, self._tokenizer, self._ends).processor
        tools = {settings.sent_names[name]: each for name, each in settings.declared.items()}
        index = Index(reply_grammar(expect, tools), Vocabulary.from_tokenizer(self._tokenizer, self._ends))
        return partial(GrammarLogitsProcessor, index)

    def ask(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        """Their configs differ only in `seed`."""
        if self._is_judge and requests:
            self._new_processor = self._verdict_guides[asks_for_grade(requests[0])].processor
        rows = []
        for number, request in enumerate(requests):
            tokens = self._encoded(request)
            if 0 < len(tokens) < self._context:
                rows.append(BatchRow(number, tokens, request.config))
            else:
                reason = f"the prompt has {len(tokens):,} tokens; the model takes 1 to {self._context - 1:,}"
                yield number, Reply("error", "", reason)
        for number, reply in self._in_batches(rows):
            yield number, reply._replace(left_out=self._left_out_of(requests[number]))

    def _left_out_of(self, request: Request) -> tuple[str, ...]:
        names = [*request.config, *([TOOL_CHOICE] if request.chosen_tool else [])]
        return tuple(name for name in names if name in self.ignored_settings)

    def _in_batches(self, rows: Sequence[BatchRow]) -> Iterator[tuple[int, Reply]]:
        waiting = sorted(rows, key=lambda row: len(row.tokens))
        while waiting:
            batch = self._batcher.first_batch(waiting)
            try:
                replies = self._generate(batch)
            except (MemoryError, RuntimeError) as error:
                if not is_out_of_memory(error):
                    raise
                if len(batch) > 1:
                    self._batcher.halve(batch)
                    continue
                reason = f"out of memory, with only this prompt of {len(batch[0].tokens):,} tokens"
                replies = [Reply("error", "", reason)]
            del waiting[: len(batch)]
            yield from sorted(zip((row.number for row in batch), replies, strict=True))

    def _generate(self, batch: Sequence[BatchRow]) -> list[Reply]:
        import torch

        config, width, started = batch[0].config, len(batch[-1].tokens), time.monotonic()
        shared = self._shared_start(batch)
        padded, seen = [], []
        for _, tokens, _ in batch:
            gap = width - len(tokens)
            # It is padded with a token of its own, so that a repetition penalty sees no other.
            padded.append(tokens[:shared] + tokens[:1] * gap + tokens[shared:])
            seen.append([1] * shared + [0] * gap + [1] * (len(tokens) - shared))
        cache = {self._name_of_cache: self._cache_of(padded[0][:shared], len(batch))} if shared else {}
        steps = [self._new_processor()] if self._new_processor else []
        stopping = (
            {"stop_strings": config["stop"], "tokenizer": self._tokenizer} if config.get("stop") else {}
        )
        outputs = self._model.generate(
            input_ids=torch.tensor(padded, device=self._model.device),
            attention_mask=torch.tensor(seen, device=self._model.device),
            max_new_tokens=min(batch[0].most_new_tokens, self._context - width),
            do_sample=False,
            repetition_penalty=float(config.get("repetition_penalty", 1)),
            logits_processor=[*steps, *sampling_steps([each.config for each in batch])],
            **stopping,
            **cache,
        )[:, width:].tolist()
        latency = round(time.monotonic() - started, 3)
        return [self._reply(*each)._replace(latency=latency) for each in zip(batch, outputs, strict=True)]

    def _shared_start(self, batch: Sequence[BatchRow]) -> int:
        """How many tokens start every row, and need to be read only once.

        The padding then follows them, which a sliding window would notice.
        """
        if len(batch) < 2 or not self._batcher.may_share_a_start or not self._has_only_full_attention:
            return 0
        columns = zip(*(each.tokens[:-1] for each in batch), strict=False)
        return sum(1 for _ in takewhile(lambda tokens: len(set(tokens)) == 1, columns))

    @cached_property
    def _has_only_full_attention(self) -> bool:
        cache = self._cache_of(self._ends[:1], 1)
        return type(cache).__name__ == "DynamicCache" and {type(each).__name__ for each in cache.layers} == {
            "DynamicLayer"
        }

    @cached_property
    def _name_of_cache(self) -> str:
        """It differs between the releases of `transformers`."""
        return "cache" if "cache" in signature(self._model.forward).parameters else "past_key_values"

    def _cache_of(self, tokens: list[int], rows: int) -> Any:
        import torch

        with torch.no_grad():
            output = self._model.base_model(torch.tensor([tokens], device=self._model.device), use_cache=True)
        cache = output.get(self._name_of_cache, output.get("past_key_values"))
        if cache is not None and rows > 1:
            cache.batch_repeat_interleave(rows)
        return cache

    def _reply(self, row: BatchRow, output: list[int]) -> Reply:
        end = next((place for place, token in enumerate(output) if token in self._ends), None)
        text = self._decoded(output[:end])
        stops = [text.index(each) for each in row.config.get("stop", ()) if each in text]
        reply = finished_reply(text[: min(stops, default=None)], is_truncated=end is None and not stops)
        counts = {"prompt_tokens": len(row.tokens), "completion_tokens": len(output[:end])}
        return reply._replace(usage={**counts, "total_tokens": sum(counts.values())})

    def _decoded(self, tokens: list[int]) -> str:
        return self._template.reply_text(self._tokenizer.decode(tokens, skip_special_tokens=False))

    def _encoded(self, request: Request) -> list[int]:
        tools = list(map(encoded_tool, request.tools or ()))
        messages = judge_messages(self._template, request.messages) if self._is_judge else request.messages
        is_guided = self._is_judge or bool(request.guidance)
        try:
            text = prompt_text(self._template, messages, tools, is_guided)
        except TemplateRefusal as error:
            raise RunError(
                f"the chat template of {self.name} refuses these messages: {brief(str(error))}"
            ) from None
        # A template writes the special tokens itself.
        return list(self._tokenizer(text, add_special_tokens=not self._tokenizer.chat_template)["input_ids"])
