"""`--fail-under`."""

from fractions import Fraction

from promptls.runner.models.model import RunError
from promptls.runner.reports.report import Report
from promptls.runner.statistics.race import FEWEST_HELD_BACK

_ROUNDING = 1e-9


def shortfall_of(report: Report, least: Fraction) -> str | None:
    """None if the rate is high enough. Of a search it is the winner's. Raises RunError if it cannot tell."""
    rate = report.best_rate if report.is_search else report.overall
    if report.is_search and report.held_back_cases < FEWEST_HELD_BACK:
        raise RunError(
            f"--fail-under needs {FEWEST_HELD_BACK} held-back cases to measure a search's winner, and it has "
            f"{report.held_back_cases}. Raise the budget, or add cases"
        )
    if not rate.total:
        raise RunError(f"--fail-under has no rate to judge, since no reply was scored for {report.model}")
    if rate.grades:
        is_under = rate.score < least - _ROUNDING
        return f"The mean score, {rate.score:.2%}, is under {float(least):.2%}" if is_under else None
    is_under = rate.passed < least * rate.total
    return f"The pass rate, {rate.share:.2%}, is under {float(least):.2%}" if is_under else None
