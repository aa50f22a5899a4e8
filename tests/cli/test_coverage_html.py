"""Where `coverage` writes its page, and that the page has the run's replies."""

import re
from pathlib import Path

import pytest

import promptls
from tests.shop import FINDINGS, LINES, ONE_OF_EACH

pytestmark = pytest.mark.usefixtures("without_http", "shop")


def test_the_page_has_the_findings_and_the_replies(cli, shop):
    shop(LINES, questions=ONE_OF_EACH)
    code, _, errors = cli("coverage a.prompt --trim")
    page = Path("a.coverage.html").read_text()
    assert code == 0 and "replies are in a.coverage.html" in errors
    assert re.findall(r'<details class="unit (\w+)', page) == FINDINGS
    harmful = page.partition('class="unit harmful')[2].partition("</details>")[0]
    assert re.findall(r'reply" dir="auto">(.*?)<', harmful) == ["14", "45"]
    assert page.count("has a twin") == 2 and "It breaks no case." in page and "no longer hold" not in page


def test_the_library_writes_the_same_page_only_when_asked(cli):
    promptls.coverage("a.prompt")
    assert not list(Path().glob("*.html"))
    promptls.coverage("a.prompt", html="library.html")
    assert cli("coverage a.prompt --html pages/cli.html")[0] == 0 and not Path("a.coverage.html").exists()
    assert Path("pages/cli.html").read_text() == Path("library.html").read_text()


def test_another_file_is_not_replaced_and_nothing_is_sent(cli, write):
    write("a.coverage.html", "mine")
    code, _, errors = cli("coverage a.prompt")
    assert code == 2 and "is not replaced" in errors
    with pytest.raises(RuntimeError, match="is not replaced"):
        promptls.coverage("a.prompt", html="a.coverage.html")
    assert Path("a.coverage.html").read_text() == "mine" and not Path("a.results.jsonl").exists()


def test_a_page_that_cannot_be_written_does_not_lose_the_findings(cli):
    code, out, errors = cli("coverage a.prompt --html questions.csv/a.html")
    assert code == 2 and "cannot write the page" in errors and "2 needed" in out
