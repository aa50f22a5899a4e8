"""Fuzzes the parser and every editor feature. Run it from the repository's root, as `make fuzz` does.

The arguments are libFuzzer's. It saves a failing input as `crash-…`; pass that file to run it again.
"""

import sys

import atheris

with atheris.instrument_imports(include=["promptls"]):
    from promptls.analysis.file import Analysis
    from promptls.syntax.text import Edit, Position, Range
    from tests import strategies
    from tests.analysis.test_incremental import state
    from tests.features import run_every_feature
    from tests.hard_inputs import through_library

SETTINGS = strategies.SETTINGS + strategies.BAD_SETTINGS
PIECES = [
    *(strategies.PROSE + strategies.MATRIX + strategies.CALLS + strategies.VARIABLES),
    *(strategies.LINE_ENDS + strategies.LINES + SETTINGS),
]


def draw_text(data, most):
    """Mostly pieces of the language, since random characters seldom make any."""
    numbers = (data.ConsumeIntInRange(0, len(PIECES) + 15) for _ in range(data.ConsumeIntInRange(0, most)))
    return "".join(
        PIECES[each] if each < len(PIECES) else data.ConsumeUnicodeNoSurrogates(2) for each in numbers
    )


def draw_range(data, source):
    lines = [data.ConsumeIntInRange(0, len(source.lines) - 1)]
    lines.append(min(lines[0] + data.PickValueInList([0, 0, 0, 1, 3]), len(source.lines) - 1))
    return Range(*sorted(Position(n, data.ConsumeIntInRange(0, len(source.lines[n]))) for n in lines))


def try_input(content):
    data = atheris.FuzzedDataProvider(content)
    settings = "".join(data.PickValueInList(SETTINGS) for _ in range(data.ConsumeIntInRange(0, 3)))
    text = (f"---\n{settings}---\n" if settings else "") + draw_text(data, 16)
    steps = [text]
    try:
        analysis = Analysis(text)
        for _ in range(data.ConsumeIntInRange(0, 3)):
            steps.append(Edit(draw_range(data, analysis.source), draw_text(data, 3)))
            analysis.edit(steps[-1])
            assert state(analysis) == state(Analysis(analysis.source.text))
        steps.append(draw_range(data, analysis.source))
        run_every_feature(analysis, steps[-1])
        through_library(analysis.source.text)
    except Exception as error:
        error.add_note(f"The text, its edits and the selection: {steps!r}")
        raise


if __name__ == "__main__":
    atheris.Setup([sys.argv[0], "-max_len=128", "-len_control=0", "-timeout=10", *sys.argv[1:]], try_input)
    atheris.Fuzz()
