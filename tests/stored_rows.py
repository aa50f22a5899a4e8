"""Reads a results file as another program would."""

import json
from pathlib import Path


def stored_rows(path="a.results.jsonl"):
    """Without the records of its runs."""
    return [row for row in map(json.loads, Path(path).read_text().splitlines()) if row["kind"] != "record"]
