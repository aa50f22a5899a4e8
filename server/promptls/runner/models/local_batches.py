"""Which requests a local model may answer together, so that each gets the reply that it would get alone."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from promptls.language.requests import Config

DEFAULT_MAX_TOKENS = 256
MAX_BATCH_ROWS, MAX_BATCH_TOKENS = 32, 24_000  # the tokens bound the memory of the model's cache
# By `model_type`, and each is tested. These hide padding wherever it stands in a row.
PADDED_ANYWHERE = frozenset(
    {
        *("gemma", "gemma2", "gemma3_text", "glm4", "gpt2", "gpt_neox", "gpt_oss", "granite", "llama"),
        *("mistral", "mixtral", "olmo2", "phi", "phi3", "qwen2", "qwen3", "qwen3_moe", "smollm3"),
    }
)
# These measure distance in columns, so padding must not part a row's tokens.
PADDED_AT_THE_START = frozenset({"gpt_neo", "mpt"})
# CUDA and MPS say the first, and the CPU's allocator one of the others.
_OUT_OF_MEMORY = ("out of memory", "can't allocate memory", "not enough memory")


class BatchRow(NamedTuple):
    number: int
    tokens: list[int]
    config: Config

    @property
    def most_new_tokens(self) -> int:
        config = self.config
        return int(config.get("max_completion_tokens", config.get("max_tokens", DEFAULT_MAX_TOKENS)))

    @property
    def longest(self) -> int:
        """In tokens, with its reply."""
        return len(self.tokens) + self.most_new_tokens


class RequestBatcher:
    """For one model. Any other type of model, such as a recurrent one, may read the padding."""

    def __init__(self, model_config: Any, context: int) -> None:
        self.may_share_a_start = model_config.model_type in PADDED_ANYWHERE
        self._may_pad = self.may_share_a_start or model_config.model_type in PADDED_AT_THE_START
        # A longer row would cut the others short, or change how their positions are encoded.
        self._longest = min([context, *_rope_boundaries(model_config)])
        self._most_tokens = MAX_BATCH_TOKENS

    def first_batch(self, rows: Sequence[BatchRow]) -> Sequence[BatchRow]:
        """Of rows that are sorted by length. It has at least one."""
        size = 1
        while self._may_pad and size < len(rows):
            longest = rows[size].longest
            if longest > self._longest or longest * (size + 1) > self._most_tokens:
                break
            size += 1
        return rows[:size]

    def halve(self, batch: Sequence[BatchRow]) -> None:
        """It did not fit in memory, so later ones hold at most half its tokens."""
        self._most_tokens = batch[-1].longest * len(batch) // 2


def is_out_of_memory(error: Exception) -> bool:
    """Only CUDA has an exception of its own for it."""
    return isinstance(error, MemoryError) or any(words in str(error) for words in _OUT_OF_MEMORY)


def _rope_boundaries(model_config: Any) -> list[int]:
    """Once one row of a batch passes this length, long RoPE scales the positions of all."""
    rope = getattr(model_config, "rope_scaling", None) or {}
    if rope.get("rope_type", rope.get("type")) != "longrope":
        return []
    key = "original_max_position_embeddings"
    return [length for length in (rope.get(key), getattr(model_config, key, None)) if length]
