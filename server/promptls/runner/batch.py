"""The input and output of OpenAI's Batch API, which vLLM's `run-batch` shares."""

from collections.abc import Iterable, Iterator
from typing import Any

from promptls.language.config.settings import Settings
from promptls.language.expansion.variants import Variant, typed_messages
from promptls.runner import chat
from promptls.runner.model import Reply
from promptls.runner.request import (
    Key,
    RequestName,
    Setup,
    config_for,
    digest,
    messages_digest,
    settings_digest,
)

MAX_BATCH_REQUESTS, MAX_BATCH_BYTES = 50_000, 200_000_000  # OpenAI's limits for one file


def model_digest(model: str) -> str:
    return digest(["batch", model])


def input_rows(
    variants: Iterable[Variant], settings: Settings, model: str, repeats: int
) -> Iterator[dict[str, object]]:
    setup = Setup(model_digest(model), settings_digest(settings, is_guided=False))
    for variant in variants:
        for repeat in range(1, repeats + 1):
            messages = typed_messages(variant)
            body = chat.request_body(model, messages, config_for(settings, repeat), for_openai=True)
            key = Key(messages_digest(messages), setup, repeat)
            yield {
                "custom_id": str(RequestName(key, variant.prompt, variant.variant)),
                "method": "POST",
                "url": "/v1/chat/completions",
                "body": body,
            }


def read_output_row(row: dict[str, Any]) -> tuple[str, Reply]:
    """The model's name, if the row has one, and the reply. Raises ValueError."""
    if "response" not in row and "error" not in row:
        raise ValueError("this is a batch's input; run it first, and pass its output")
    response = row["response"] if isinstance(row.get("response"), dict) else {}
    body, status_code = response.get("body"), response.get("status_code")
    if row.get("error") or status_code not in (None, 200):
        reply = chat.failure_in(row.get("error") or body, status_code)
        return "", reply._replace(detail=chat.brief(reply.detail))
    try:
        reply = chat.reply_in(body)
        return reply.served_model, reply
    except ValueError as error:
        return "", Reply("error", "", str(error))
