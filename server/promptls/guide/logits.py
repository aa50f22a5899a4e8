"""Keeps a `transformers` model to a grammar. It needs no import of that library, nor of torch."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from promptls.guide.index import Index, Matcher


@dataclass(slots=True)
class _Prefix:
    matcher: Matcher | None  # None once it has left the grammar, as padding and hopeless beams do
    longer: dict[int, _Prefix] = field(default_factory=dict)

    def followed_by(self, token_id: int) -> _Prefix:
        if self.matcher is None:
            return self
        if token_id not in self.longer:
            matcher, following = self.matcher.copy(), _Prefix(None)
            with suppress(ValueError):
                matcher.advance(token_id)
                following.matcher = matcher
            self.longer[token_id] = following
        return self.longer[token_id]


class GrammarLogitsProcessor:
    """For `model.generate(..., logits_processor=[processor])`, one call at a time.

    A row is known by its tokens and not by its place, since beam search reorders the rows.
    """

    def __init__(self, index: Index) -> None:
        if not index.vocabulary.eos_token_ids:
            raise ValueError("the vocabulary needs an end-of-sequence token, or the model could never stop")
        self._index = index
        self._start = _Prefix(index.matcher())
        self._prompts: list[list[int]] = []
        self._longest_row = 0

    def __call__(self, input_ids: Any, scores: Any) -> Any:
        import numpy as np

        rows = input_ids.tolist()
        matchers = list(map(self._matcher_after, rows)) if self._continues(rows) else []
        # Once every row has ended, `generate` stops. So such rows are new prompts that start like the last.
        if not any(matchers):
            self._start, self._prompts, self._longest_row = _Prefix(self._index.matcher()), rows, 0
            matchers = [self._start.matcher] * len(rows)
        self._longest_row = max(self._longest_row, len(rows[0]))
        # A model may score more ids than its tokenizer has.
        allowed = np.zeros(scores.shape, np.bool_)
        for flags, matcher in zip(allowed, matchers, strict=True):
            if matcher is None:
                flags[list(self._index.vocabulary.eos_token_ids)] = True
                continue
            flags[:] = np.unpackbits(matcher.mask().view(np.uint8), count=len(flags), bitorder="little")
            if not flags.any():
                raise ValueError("the vocabulary has no token for what the grammar needs next")
        refused = scores.new_tensor(~allowed, dtype=bool)
        masked = scores.masked_fill(refused, float("-inf"))
        # Where another rule, such as `min_new_tokens`, bans all that the grammar allows, the grammar wins.
        return masked.masked_fill(masked.isneginf().all(-1, keepdim=True) & ~refused, 0)

    def _matcher_after(self, row: list[int]) -> Matcher | None:
        """None for a row that has ended, or left the grammar."""
        prefix = self._start
        for token_id in row[len(self._prompts[0]) :]:
            if token_id in self._index.vocabulary.eos_token_ids:
                return None
            prefix = prefix.followed_by(token_id)
        return prefix.matcher

    def _continues(self, rows: list[list[int]]) -> bool:
        if not self._prompts or len(rows[0]) > self._longest_row + 1:
            return False
        return [row[: len(self._prompts[0])] for row in rows] == self._prompts
