"""Cases that send the same requests and ask the same of the replies are one case."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from promptls.runner.planning.cases import content_of
from promptls.runner.planning.prompt_file import PromptFile
from promptls.runner.scoring.scorer import Verdict

_PromptCase = tuple[int, int]  # the prompt's number, from 1, and the case's in it


class Distinct(NamedTuple):
    verdicts: Sequence[Verdict]
    copies: int  # the cases that were left out


def without_copies(verdicts: Sequence[Verdict], file: PromptFile) -> Distinct:
    """Twenty copies of a row get one reply, which must not count as twenty cases that agree."""
    by_case: dict[_PromptCase, list[tuple[int, Verdict]]] = defaultdict(list)
    for verdict in verdicts:
        number = verdict.name.prompt
        in_prompt, wording = file.prompts[number - 1].case_and_wording(verdict.name.variant - 1)
        by_case[number, in_prompt].append((wording, verdict))
    may_share_replies = len({verdict.name.key.messages for verdict in verdicts}) < len(verdicts)
    firsts: dict[Hashable, _PromptCase] = {}
    kept: dict[tuple[_PromptCase, int, int], Verdict] = {}
    for case, replies in sorted(by_case.items()):
        number, prompt = case[0], file.prompts[case[0] - 1]
        # In a sample, copies may have met other wordings. And other values may still send the same.
        first = firsts.setdefault((number, content_of(prompt, case[1])), case)
        if first == case and may_share_replies:
            first = firsts.setdefault((number, _requests_and_criteria(replies, file)), case)
        for wording, verdict in replies:
            if first != case:
                variant = prompt.index_of(first[1], wording) + 1
                verdict = verdict._replace(name=verdict.name._replace(variant=variant))
            kept.setdefault((first, wording, verdict.name.key.repeat), verdict)
    return Distinct(list(kept.values()), len(by_case) - len({case for case, _, _ in kept}))


def _requests_and_criteria(replies: list[tuple[int, Verdict]], file: PromptFile) -> Hashable:
    _, any_verdict = replies[0]
    requests = frozenset((wording, verdict.name.key.messages) for wording, verdict in replies)
    place = any_verdict.name
    return requests, any_verdict.answer, repr([file.checks(place), file.score(place)])
