"""The folders whose mutants must die, each with the quick tests that are run against them."""

from typing import NamedTuple


class Area(NamedTuple):
    folder: str  # under server/promptls
    tests: list[str]


AREAS = {
    "statistics": Area("runner/statistics", ["tests/runner/statistics"]),
    "gate": Area("runner/gates", ["tests/runner/gates"]),
    "scoring": Area("runner/scoring", ["tests/runner/scoring"]),
    "template": Area(
        "language/template",
        [
            "tests/analysis/test_tags.py",
            "tests/language/template",
            "tests/language/test_loop_columns.py",
            "tests/language/test_templates.py",
            "tests/test_cases.py::test_templates",
            "tests/test_load_templates.py",
        ],
    ),
}
