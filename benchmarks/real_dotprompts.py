"""How many real Dotprompt files give the messages that npm's dotprompt gives.

Usage: python benchmarks/real_dotprompts.py FILES.jsonl. Each line has a `source`, its `files` by name with
the prompt as a.prompt, and `runs`: `values` with the reference's `messages`, trimmed.
"""

import json
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import promptls
from promptls.analysis.file import Analysis
from promptls.workspace.files import Files
from promptls.workspace.project_files import surroundings_of
from promptls.workspace.reader import reader_for

SAME, WARNED, SILENT, REFUSED = OUTCOMES = (
    "The reference's messages",
    "Different, with a warning",
    "Different, unwarned",
    "Refused with an error",
)
MATRIX_OFF = "[matrix]\nbrackets = false\noptional_brackets = false\n"


def main(path: Path) -> None:
    with path.open(encoding="utf-8") as lines:
        samples = list(map(json.loads, lines))
    off, on = ([outcome(sample, config) for sample in samples] for config in (MATRIX_OFF, ""))
    counts = [Counter(name for name, _ in column) for column in (off, on)]
    print(f"| Of {len(samples)} files | Matrix off | Matrix on |\n|---|---|---|")
    for name in OUTCOMES:
        print(f"| {name} | {counts[0][name]} | {counts[1][name]} |")
    for matrix, column in ("off", off), ("on", on):
        for sample, (name, reason) in zip(samples, column, strict=True):
            if name != SAME:
                print(f"\nMatrix {matrix}, {sample['source']}\n  {name}: {reason}")


def outcome(sample: dict[str, Any], project_config: str) -> tuple[str, str]:
    """With its reason."""
    with TemporaryDirectory() as folder:
        for name, text in {**sample["files"], "promptls.toml": project_config}.items():
            Path(folder, name).write_text(text, encoding="utf-8", newline="")
        path = Path(folder, "a.prompt")
        try:
            prompt = promptls.load(path)
            if all(prompt.messages(**run["values"]) == run["messages"] for run in sample["runs"]):
                return SAME, ""
        except ValueError as error:
            reason = str(error).replace(str(path), path.name)
            return REFUSED, f"{reason} (`check` warns of: {warnings_in(path) or 'nothing'})"
        warnings = warnings_in(path)
        return WARNED if warnings else SILENT, warnings


def warnings_in(path: Path) -> str:
    """Their codes."""
    analysis = Analysis(path.read_text(encoding="utf-8"), surroundings_of(reader_for(Files(), path)))
    found = [placed.diagnostic for placed in analysis.problems()]
    return ", ".join(sorted({each.code for each in found if each.severity == "warning"}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
