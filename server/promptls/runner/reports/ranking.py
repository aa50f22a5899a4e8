"""The wordings, best first, and how sure the first is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from promptls.runner.costs.tokens import rough_tokens
from promptls.runner.planning.space import Space
from promptls.runner.reports.cells import Cells
from promptls.runner.reports.labels import without_image_data
from promptls.runner.reports.tables import EffectTable
from promptls.runner.scoring.scorer import Verdict
from promptls.runner.statistics.paired import Floats, mean_difference, pass_holm
from promptls.runner.statistics.pooling import MAX_POOLED_WORDINGS, Pooled
from promptls.runner.statistics.rates import Rate


class Searched(NamedTuple):
    """A search's winner, and its verdicts on the cases that did not choose it."""

    wording: int
    held_back: Sequence[Verdict]
    of_first: Sequence[Verdict] = ()  # the file's first wording, on those cases


@dataclass(eq=False)
class Ranked:
    number: int  # in the Space
    index: int  # in the Cells
    rate: Rate


def ranked_wordings(
    space: Space, cells: Cells, for_ranking: Cells, tables: Sequence[EffectTable], winner: int | None
) -> list[Ranked]:
    """Their rates are those of `cells`.

    A tie goes to the wording with the better alternatives. One with only errors comes last.
    """
    rates = cells.rates_by(cells.wording, len(cells.wordings))
    by_effects = np.zeros(len(rates))
    for table in tables:
        effects = np.array([*(each.effect.value if each.effect else 0 for each in table.rows), 0])
        by_effects[cells.wording] += effects[table.row_of_cell]
    scores = _scores(space, for_ranking, for_ranking.rates_by(for_ranking.wording, len(rates)))
    ranked = list(map(Ranked, cells.wordings, range(len(rates)), rates))
    return sorted(
        ranked,
        key=lambda wording: (
            wording.number != winner,
            not wording.rate.total,
            -round(scores[wording.index], 9),
            -round(by_effects[wording.index], 9),
            wording.number,
        ),
    )


def count_beaten(best: Ranked, cells: Cells) -> int:
    """The wordings that it beats in corrected paired tests."""
    own = np.full(len(cells.cases), np.nan)
    own[cells.case[cells.wording == best.index]] = cells.share[cells.wording == best.index]
    gaps = own[cells.case] - cells.share
    shared = ~np.isnan(gaps) & (cells.wording != best.index)
    sums = (np.bincount(cells.wording[shared], gaps[shared] ** power).tolist() for power in (0, 1, 2))
    differences = [
        each for count, *rest in zip(*sums, strict=True) if (each := mean_difference(int(count), *rest))
    ]
    return sum(pass_holm([each.p_value if each.value > 0 else 1 for each in differences]))


def mean_tokens(space: Space, verdicts: Sequence[Verdict]) -> dict[str, int | bool]:
    """Of a request and of a reply: as the server counted them, or else from their lengths."""
    usages = [each.reply.usage or {} for each in verdicts]
    counted = [[usage.get(key) for key in ("prompt_tokens", "completion_tokens")] for usage in usages]
    counted = [each for each in counted if all(isinstance(count, int) for count in each)]
    if counted:
        prompt, reply = np.mean(np.array(counted, float), axis=0).tolist()
        return {"prompt": round(prompt), "reply": round(reply), "estimated": False}
    some = verdicts[:: len(verdicts) // 50 + 1]
    prompt, reply = np.mean(
        [
            (len(without_image_data(space.file.variant(verdict.name).text)), len(verdict.reply.text))
            for verdict in some
        ],
        axis=0,
    ).tolist()
    return {"prompt": max(rough_tokens(prompt), 1), "reply": max(rough_tokens(reply), 1), "estimated": True}


def _scores(space: Space, cells: Cells, rates: Sequence[Rate]) -> Floats:
    """With gaps in the grid, a rate also tells how easy its cases were, and how few."""
    if cells.is_full_grid:
        return np.array([each.score for each in rates])
    scores = np.array([each.score_interval[0] - 2 for each in rates])
    pooled = np.sort(np.argsort(-scores, kind="stable")[:MAX_POOLED_WORDINGS])
    kept = np.isin(cells.wording, pooled)
    features = [space.levels(cells.wordings[each]) for each in pooled]
    cases = np.unique(cells.case[kept], return_inverse=True)[1]
    scores[pooled] = Pooled(
        features, np.searchsorted(pooled, cells.wording[kept]), cases, cells.share[kept]
    ).estimates
    return scores
