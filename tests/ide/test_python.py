"""The editor, in `file.py:name`. Importing the file would raise."""

import pytest

from promptls.ide.completion import complete
from promptls.ide.definitions import definitions, links
from promptls.ide.hover import hover
from promptls.ide.quick_fixes import quick_fixes
from promptls.syntax.text import apply_edits, line_range
from tests.cursors import MARK
from tests.features import run_every_feature

CODE = '''raise SystemExit
from near import imported

def is_polite(reply, case) -> bool:
    """Whether it says *please*."""
    def inner(reply, case): ...

def _private(reply, case): ...
def lonely(reply): ...
'''


@pytest.fixture
def made(project):
    files = {
        "checks.py": CODE,
        "bad.py": "\ndef (",
        "star.py": "from x import *",
        "more/a.py": "",
        "t.csv": "",
    }
    return lambda header: project({**files, "a.prompt": f"---\n{header}\n---\nGo"})


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("checks:\n  - python: ‸", ["bad.py", "checks.py", "more/", "star.py"]),
        ("score: {python: more/‸}", ["a.py"]),
        ("checks: [{python: checks.py:‸}]", ["is_polite"]),
        ('score:\n  python: "checks.py:is‸"', ["is_polite"]),
        ("checks:\n  - python: bad.py:‸", []),
    ],
)
def test_completion(made, header, expected):
    assert [each.label for each in complete(*made(header).at_cursor)] == expected


@pytest.mark.parametrize(
    "header", ["checks: [{python: checks.py:is_‸polite}]", "score: {python: 'ch‸ecks.py:is_polite'}"]
)
def test_hover_and_definition(made, header):
    project = made(header)
    text = hover(*project.at_cursor).page.text(True)
    assert "def is_polite(reply, case) -> bool" in text and r"\*please\*" in text
    assert definitions(*project.at_cursor) == [(project.folder / "checks.py", line_range(3, 4, 13))]
    assert [each.target.name for each in links(project.analysis)] == ["checks.py"]


@pytest.mark.parametrize(
    ("named", "cause"),
    [
        ("checks.py:is_polite", None),
        ("checks.py:imported", None),
        ("star.py:anything", None),
        ("checks.py:inner", "has no function `inner`"),
        ("checks.py:lonely", "two arguments"),
        ("bad.py:x", "line 2 is no valid Python"),
        ("gone.py:x", "no such file"),
        ("checks.py", "a file and a function"),
    ],
)
@pytest.mark.parametrize("header", ["checks: [{python: %s}]", "score: {python: %s}"])
def test_a_mistake_is_a_warning(made, header, named, cause):
    found = [(severity, cause in message) for _, severity, message in made(header % named).problems]
    assert found == ([("warning", True)] if cause else [])


@pytest.mark.parametrize("wrong", ["'checks.py:is_po‸lit'", "'che‸ck.py:is_polite'"])
def test_a_misspelling_is_mended(made, wrong):
    project = made(f"score: {{python: {wrong}}}")
    fix = next(iter(quick_fixes(project.analysis, project.span)))
    assert "{python: 'checks.py:is_polite'}" in apply_edits(project.path.read_text(), fix.edits())


def test_every_feature_works_while_it_is_typed(made):
    header = "checks:\n- python: checks.py:is_polite"
    for cut in range(10, len(header) + 1):
        project = made(header[:cut] + MARK)
        run_every_feature(project.analysis, project.span)
