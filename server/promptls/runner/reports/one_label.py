"""Whether always giving one label would do as well as the best wording, as it can where labels are rare."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from promptls.runner.reports.cells import Cells
from promptls.runner.reports.confusion import Classification, LabelPair
from promptls.runner.statistics.paired import LEVEL, mean_gap
from promptls.runner.statistics.rates import percent

_MARGIN = 1e-9


class OneLabelWarning(NamedTuple):
    """Sentences for the user."""

    text: str
    is_doubt: bool  # the wording is no better at all, so it must not be called a winner


def one_label_warning(
    classification: Classification, cells: Cells, replies: Sequence[int], is_whole: bool
) -> OneLabelWarning | None:
    """`replies` are the indexes of the verdicts that measured the best wording.

    `is_whole` says whether every variant of the file has a verdict that is no error.
    """
    by_case: dict[int, list[LabelPair]] = defaultdict(list)
    for index in replies:
        if pair := classification.pairs[index]:
            by_case[int(cells.case_of_verdict[index])].append(pair)
    if len(by_case) < 2:
        return None
    cases = list(by_case.values())
    commonest, count = Counter(pairs[0].wanted for pairs in cases).most_common(1)[0]
    always = f"Always giving “{classification.names[commonest]}”"
    if count == len(cases):  # which may be meant, as in a table of requests that must all be refused
        if all(pair.wanted == commonest for pair in classification.pairs if pair):
            scope = "every case" if is_whole else "every case that was scored"
        else:
            scope = "every case that measured the best wording"
        return OneLabelWarning(f"{always} would do as well, since {scope} has that answer.", False)

    shares = [fmean(pair.given == pair.wanted for pair in pairs) for pairs in cases]
    gaps = [share - (pairs[0].wanted == commonest) for share, pairs in zip(shares, cases, strict=True)]
    lead = mean_gap(gaps)
    assert lead is not None
    own = fmean(shares)
    figures = (
        f"it is right in {percent(count / len(cases))} of the cases, and the best wording in {percent(own)}"
    )
    if lead.value < _MARGIN:
        return OneLabelWarning(f"{always} would do as well: {figures}. Go by each label's F1.", own > 0)
    if own < 1 and lead.p_value >= LEVEL:
        return OneLabelWarning(f"{always} could do as well: {figures}, a lead that is not proven.", False)
    return None
