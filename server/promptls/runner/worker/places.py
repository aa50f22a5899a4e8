"""Where a prompt's results and pages are. The server needs this, so it loads nothing of the reports."""

import os
import re
from pathlib import Path

from promptls.language.files import PROMPT_SUFFIX, is_prompt_file
from promptls.workspace.bounds import is_within_bounds

RESULTS_SUFFIX, PAGE_SUFFIX, COVERAGE_SUFFIX = ".results.jsonl", ".report.html", ".coverage.html"


def results_path(path: Path) -> Path:
    return _beside(path, RESULTS_SUFFIX)


def page_path(path: Path, only: int | None = None, suffix: str = PAGE_SUFFIX) -> Path:
    """Of the whole file, or of one of its several prompts, from 0."""
    return _beside(path, suffix if only is None else f".{only + 1}{suffix}")


def pages_beside(path: Path, suffix: str = PAGE_SUFFIX) -> dict[int | None, Path]:
    """Those that exist, by their `only`. A file may have many prompts, so it takes one listing."""
    pattern = re.compile(rf"{re.escape(_stem(path))}(?:\.([1-9][0-9]*))?{re.escape(suffix)}")
    try:
        matches = filter(None, map(pattern.fullmatch, os.listdir(path.parent)))
    except (OSError, ValueError):
        return {}
    pages = {int(each[1]) - 1 if each[1] else None: path.with_name(each[0]) for each in matches}
    return {only: page for only, page in pages.items() if os.path.isfile(page) and is_within_bounds(page)}


def _stem(path: Path) -> str:
    return path.name[: -len(PROMPT_SUFFIX)] if is_prompt_file(path) else path.name


def _beside(path: Path, suffix: str) -> Path:
    return path.parent / (_stem(path) + suffix)
