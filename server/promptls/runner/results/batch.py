"""The input and output of OpenAI's Batch API, which vLLM's `run-batch` shares."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from promptls.language.expansion.variants import Variant, config_number, typed_messages
from promptls.language.protocols.openai import (
    NEWER_NAMES,
    failure_in,
    renamable,
    reply_in,
    request_body,
)
from promptls.language.reply import Reply, brief
from promptls.language.requests import Request
from promptls.runner.models.obeying import as_stored
from promptls.runner.results.names import (
    RequestKey,
    RequestName,
    Setup,
    digest,
    for_repeat,
    messages_digest,
    settings_digest,
)

MAX_BATCH_REQUESTS, MAX_BATCH_BYTES = 50_000, 200_000_000  # OpenAI's limits for one file


def model_digest(model: str) -> str:
    return digest(["batch", model])


def input_rows(
    variants: Iterable[Variant], requests: Sequence[Request], model: str, sent_name: str, repeats: int
) -> Iterator[dict[str, object]]:
    """Of `checked_requests`. A batch cannot learn from a refusal, so it has the newer names."""
    setups = [Setup(model_digest(model), settings_digest(request)) for request in requests]
    for variant in variants:
        request, setup = requests[config_number(variant)], setups[config_number(variant)]
        filled = request._replace(messages=typed_messages(variant))
        for repeat in range(1, repeats + 1):
            body = request_body(for_repeat(filled, repeat), sent_name, NEWER_NAMES)
            key = RequestKey(messages_digest(filled.messages), setup, repeat)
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
        reply = failure_in(row.get("error") or body, status_code)
        return "", reply._replace(detail=brief(reply.detail))
    try:
        reply = reply_in(body)
        return reply.served_model, reply
    except ValueError as error:
        return "", Reply("error", "", str(error))


def as_a_run_stores_it(reply: Reply, request: Request) -> Reply:
    """A batch's output does not say how it was asked for."""
    return as_stored(reply, request)._replace(renamed=renamable(request.config))
