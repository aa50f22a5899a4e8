"""`--dry-run`: the requests that would be sent, with their rough tokens and cost."""

from collections.abc import Sequence
from pathlib import Path

from promptls.cli.terminal import harmless
from promptls.cli.writers import json_text
from promptls.language.messages import content_with_calls
from promptls.language.protocols.openai import encoded_settings, request_body
from promptls.runner.costs.estimate import estimate_of
from promptls.runner.costs.tokens import characters_in, rough_tokens
from promptls.runner.models.endpoint import Endpoint
from promptls.runner.study import Study, Workload


def show_requests(path: Path, study: Study, workloads: Sequence[Workload], as_json: bool) -> None:
    bodies, total_tokens, shown = [], 0, 0
    for workload in workloads:
        name, count, characters = workload.run.model.name, 0, 0
        for request in study.requests(workload.run):
            messages, config = request.messages, encoded_settings(request)
            texts = list(map(content_with_calls, messages))
            count += 1
            characters += characters_in(request)
            if as_json:
                model = workload.run.model
                bodies.append(
                    model.body_of(request) if isinstance(model, Endpoint) else request_body(request, name)
                )
                continue
            print(harmless(f"--- {name} {json_text(config) if config else ''}".rstrip()))
            for message, text in zip(messages, texts, strict=True):
                print("\n".join(map(harmless, f"▸ {message.role}\n{text}".split("\n"))))
        # A search's later rounds are taken to be like its next.
        total_tokens += rough_tokens(characters * workload.to_send / count) if count else 0
        shown += count
    requests, to_judge = (
        sum(each.to_send for each in workloads) if shown else 0,
        sum(each.to_judge for each in workloads),
    )
    estimate = estimate_of(study)
    if as_json:
        print(
            json_text(
                {
                    "path": str(path),
                    "requests": requests,
                    "judge_requests": to_judge,
                    "tokens": total_tokens,
                    "cost": estimate.dollars,
                    "bodies": bodies,
                }
            )
        )
        return
    if shown < requests:
        print(f"These {shown:,} are the next round. The later ones depend on their replies.")
    if str(estimate):
        print(harmless(str(estimate)))
    judged = f" The judge would get up to {to_judge:,} more." if to_judge else ""
    print(f"{requests:,} requests, with about {total_tokens:,} tokens of input. Nothing was sent.{judged}")
