"""The source that a page shows, and the tone of each alternative in it."""

from itertools import groupby

from promptls.runner.reports.effects import TOO_CLOSE
from promptls.runner.reports.pieces import PagePiece, pieces_of
from promptls.runner.reports.report import Report
from promptls.runner.reports.tables import EffectRow
from promptls.runner.statistics.paired import pass_holm


def tones_of(report: Report) -> dict[EffectRow, str]:
    """`better` or `worse` where a corrected test says so, with `maybe-` elsewhere, or else `level`."""
    effects = {row: row.effect for table in report.tables for row in table.rows if row.effect}
    is_significant = dict(zip(effects, pass_holm([each.p_value for each in effects.values()]), strict=True))
    tones = {}
    for table in report.tables:
        has_the_first_won = any(row.wins and row.is_first for row in table.rows)
        for row in table.rows:
            if row.effect is None or not row.effect.value:
                tones[row] = "level"
                continue
            is_strong = (
                row.wins or has_the_first_won or (is_significant[row] and TOO_CLOSE not in table.finding)
            )
            tones[row] = ("" if is_strong else "maybe-") + ("better" if row.effect.value > 0 else "worse")
    return tones


def source_pieces(report: Report, longest: int) -> list[PagePiece]:
    """Fragments stand in their places. A run of text that is longer than `longest` loses its middle."""
    pieces: list[PagePiece] = []
    for number in report.space.prompt_numbers:
        pieces += [PagePiece("\n===\n", None, "delimiter")] if pieces else []
        pieces += pieces_of(report.file.prompts[number].nodes, None, report.row_of)
    joined = []
    for (row, kind), run in groupby(pieces, key=lambda each: each[1:]):
        text, half = "".join(each.text for each in run), longest // 2
        if len(text) > longest:
            text = f"{text[:half]} … ({len(text) - 2 * half:,} characters) … {text[-half:]}"
        joined.append(PagePiece(text, row, kind))
    return joined
