"""What coverage found, for one open file: of its own prompts, or of the files that include it."""

from promptls.ide.coverage_places import PlacedCoverage, placed_in_fragment, placed_in_prompts
from promptls.lsp.open_file import OpenFile


def coverage_in(file: OpenFile) -> PlacedCoverage:
    """The file must be settled. After any edit all is old, until the worker finds that it still holds."""
    if not (file.findings and file.findings.measured):
        return PlacedCoverage()
    measured = file.findings.measured
    if file.findings.snapshot != file.snapshot:
        measured = [prompt._replace(is_old=True) for prompt in measured]
    if file.analysis.surroundings.includers:
        return placed_in_fragment(file.analysis.source, [each for each in measured if each.includer])
    return placed_in_prompts(file.analysis, [each for each in measured if not each.includer])
