"""The page of a coverage run, from outcomes that are written by hand."""

import re
from html import unescape

import pytest

from promptls.language.reply import Reply
from promptls.language.requests import ToolCall
from promptls.rewriting.units import Units
from promptls.runner.coverage import page
from promptls.runner.coverage.listing import listings
from promptls.runner.coverage.outcome import (
    CaseEvidence,
    CoverageOutcome,
    CoverageTrial,
    CoveredUnit,
    NamedCase,
    PairedChange,
    TrimOutcome,
)
from promptls.runner.models.model import RunError
from promptls.runner.results.names import RequestKey, RequestName, Setup
from promptls.runner.results.rows import About, Result
from promptls.runner.results.store import Stored
from tests.projects import Project

HEADER = "---\ncases: [{question: a}, {question: b}]\ninclude: {tone: tone.md}\n---\n"
BODY = "In Oslo.\nWe are in Oslo.\nIn Bergen.\nBe kind.\n{{> tone}}\n{{question}}\n"
MARKUP = "<img src=x></div><script>alert(1)</script>&amp;"


class Run:
    def __init__(self, folder, body=BODY, tone="Be brief.\nBe calm.\n", prompt=0):
        self.analysis = Project(folder, {"a.prompt": HEADER + body, "tone.md": tone}).analysis
        self.units = [CoveredUnit(*unit, "undecided") for unit in Units(self.analysis, prompt, 0).all]
        self.stored, self.path, self._prompt = Stored({}, About()), folder / "a.coverage.html", prompt

    def trial(self, text, score, left_out=(), reason="", calls=()):
        name = RequestName(RequestKey(str(len(self.stored.results)), Setup("m", "s"), 1), 1, 1)
        self.stored.results[name.key] = Result(name, "stand-in", Reply("ok", text, tool_calls=calls))
        return CoverageTrial(name, left_out, score, reason)

    def find(self, place, finding, **fields):
        self.units[place] = self.units[place]._replace(finding=finding, **fields)

    def outcome(self, **fields):
        plain = CoverageOutcome(
            "finished", "m", self._prompt, 0, "id", "f00d", 0, 90, 80, 0, 2, 1, self.units
        )
        return plain._replace(**fields)

    def page(self, **fields):
        page.write_page(self.outcome(**fields), self.analysis, self.stored, "a.prompt", self.path)
        return self.path.read_text(encoding="utf-8")


@pytest.fixture
def run(tmp_path):
    return Run(tmp_path)


def words(html):
    spaced = re.sub(r"</(div|p|span|li|h\d)>", " ", html.partition("<body>")[2] or html)
    return " ".join(unescape(re.sub(r"<[^>]*>", "", spaced)).split())


def unit_words(html, number):
    return words(re.search(rf'id="unit-{number}">(.*?)</details>', html, re.DOTALL)[1])


def evidence(with_it, without_it, name="city"):
    return CaseEvidence(NamedCase(0, name), with_it, without_it)


def test_each_unit_leads_to_its_cases_and_says_what_else_was_left_out(run):
    needs = evidence(run.trial("Oslo", 1, [1, 2, 3, 4]), run.trial("Rome", 0, [0, 1, 2, 3, 5], "no Oslo"))
    run.find(0, "needed", needed_by=[needs], twins=[1])
    run.find(2, "harmful", breaks=[evidence(run.trial("Bergen", 0), run.trial("Oslo!", 1, [2]))])
    run.find(3, "unneeded")
    html = run.page()
    needed = unit_words(html, 1)
    assert needed.startswith("5 In Oslo. needed by 1 case, has a twin") and "twin, line 6," in needed
    assert needed.endswith(
        "city With it passed Oslo Left out only here: tone.md line 1. "
        "Without it failed no Oslo Rome Left out only here: tone.md line 2. "
        "Left out of both: line 6 to line 8."
    )
    assert unit_words(html, 3) == (
        "7 In Bergen. harmful: breaks 1 case Cases that it breaks "
        "city With it failed Bergen Without it passed Oslo! Nothing else was left out."
    )
    assert unit_words(html, 4) == "8 Be kind. unneeded No case needs it: delete it, or add a case for it."
    assert unit_words(html, 6).startswith("2 Be calm. undecided")
    assert "6 units: 1 needed, 1 harmful, 1 unneeded, 3 undecided" in words(html)
    assert set(re.findall(r'href="#(.*?)"', html)) <= set(re.findall(r' id="(.*?)"', html))
    assert '<meta name="fingerprint" content="f00d">' in html


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_rows_spell_the_source(tmp_path, line_end):
    sentences = " ".join(f"This is sentence number {number} of a line that is long." for number in range(6))
    lines = ["- A bullet", "", f"{sentences} Answer {{{{question}}}}.", "```", "code", "```", "{{> tone}}"]
    body = line_end.join(["Another prompt", "===", *lines, "===", "A third"])
    run = Run(tmp_path, body, f"\ufeffBe brief.{line_end}{line_end}Be calm.{line_end}", prompt=1)
    spelled = {}
    for path, rows in listings(run.outcome(), run.analysis).items():
        for row in rows:
            text = row.before + ("" if row.place is None else run.units[row.place].text) + row.after
            spelled[path, row.number] = spelled.get((path, row.number), "") + text
    assert "\n".join(spelled.values()).split("\n") == [*lines, "Be brief.", "", "Be calm."]
    assert [number for _, number in spelled] == [7, 8, 9, 10, 13, 1, 2, 3]
    run.find(0, "needed", twins=[2])
    assert "twin, line 9, column 51," in unit_words(run.page(), 1)


def test_the_trim_and_the_cases_that_tell_nothing(run):
    broken = evidence(run.trial("Oslo", 1), run.trial("Rome", 0, [2, 3]))
    changes = PairedChange(12.5, (-1, 26), 24), PairedChange(16, (2, 30), 24), PairedChange(-4, None, 1)
    trim = TrimOutcome("In Oslo.", [2, 3], [4], [broken], 120, 90, False, *changes, False, ["tone.md"])
    cases = {"unstable": [NamedCase(0, "moody")], "never_passing": [NamedCase(1, "hopeless")]}
    shown = words(run.page(trim=trim, ended="stopped", notes=["A note."], **cases))
    for expected in (
        "It leaves out 2 units: line 7; line 8. Put back, since a case broke: tone.md line 1.",
        "It saves 30 tokens of the 120 in a mean request, as guessed",
        "Against the original: +12 points on 24 cases (95% interval −1 to +26)",
        "From the harmful units: +16 points",
        "From the rest: −4 points on 1 case These fragments",
        "Cases that still break: 1 city The original passed Oslo Trimmed failed Rome Nothing else",
        "A note.",
    ):
        assert expected in shown
    assert re.search("Unstable cases: 1 .* moody Cases that never pass: 1 .* hopeless", shown)
    assert not re.search("Unstable|never pass|trimmed|stopped", words(run.page()))


@pytest.mark.parametrize(("left_out", "is_said"), [([2, 3], True), ([3], False)])
def test_a_gain_that_may_hide_a_loss_is_said(run, left_out, is_said):
    run.find(2, "harmful")
    trim = TrimOutcome("", left_out, [], [], 9, 8, True, PairedChange(0, None, 1), None, None, False, [])
    assert ("not measured apart" in run.page(trim=trim)) == is_said


def test_what_an_author_or_a_model_wrote_stays_text(tmp_path):
    run = Run(tmp_path, tone=f"{MARKUP}\nBe calm.")
    pair = evidence(run.trial(MARKUP, 1), run.trial("", 0, [4], MARKUP, [ToolCall("f", MARKUP)]), MARKUP)
    run.find(5, "needed", needed_by=[pair], twins=[4])
    trim = TrimOutcome(MARKUP, [], [], [], 1, 1, True, None, None, None, True, [MARKUP])
    html = run.page(model=MARKUP, notes=[MARKUP], unstable=[pair.case], trim=trim)
    assert "<img" not in html and html.count("<script") == 1 and words(html).count(MARKUP) == 11


def test_replies_that_are_missing_long_or_too_many(run, monkeypatch):
    monkeypatch.setattr(page, "MAX_PAIRS", 0)
    lost = run.trial("gone", 1)
    pairs = [evidence(run.trial("x" * 30_000, 1), run.trial("", 0, [0]), f"c{number}") for number in range(6)]
    del run.stored.results[lost.request.key]
    run.find(0, "needed", needed_by=[evidence(lost, CoverageTrial(None, [0], 0, "")), *pairs])
    shown = unit_words(run.page(), 1)
    assert "no longer hold this reply" in shown and "No message was left" in shown
    assert shown.count("20,000 characters are only in the results") == shown.count("reply is empty") == 4
    assert shown.endswith("The replies to these are only in the results: c4 c5")


def test_only_a_page_is_replaced(run):
    assert run.page() == run.page()
    run.path.write_text("mine")
    with pytest.raises(RunError, match="is not replaced"):
        run.page()
    assert run.path.read_text() == "mine"


def test_a_fragment_of_a_fragment_is_shown_once(tmp_path):
    (tmp_path / "_rules.prompt").write_text("Be <fair|just>.\n{{> tone}}\n")
    run = Run(tmp_path, "{{#if question}}\n{{> rules}}\n{{/if}}\n{{> tone}}\n{{question}}")
    html = run.page()
    assert re.findall("<h3><bdi>(.*?)<", html) == ["_rules.prompt", "tone.md"]
    assert html.count('<details class="unit') == len(run.units) == 3 and "wording <code>id<" in html
