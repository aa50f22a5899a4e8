"""Without some units, a prompt sends what it did less just their texts, in the same cases."""

import re
from itertools import count
from pathlib import Path
from tempfile import mkdtemp

from hypothesis import assume, given, reject, settings
from hypothesis import strategies as st

from promptls.analysis.file import Analysis
from promptls.rewriting.outcomes import Unwritable
from promptls.rewriting.pinning import pinned
from promptls.rewriting.units import Units, as_optional
from promptls.syntax.text import apply_edits
from tests.projects import Project

HEAD = """---
cases: [{q: Q1, docs: [D1, D2], on: true}, {q: Q2, docs: [], on: false}]
vars: {tone: TONES}
include: {rules: parts/rules.prompt, notes: notes.md}
---
"""
# Each § becomes a word of its own, which shows whether its unit was sent.
FILLER = "goes on for long enough that its line is cut into sentences"
TEXT = [
    *("§", "§ a|b", "- §\n  §", "1. §", "§\n---", "---", "# §", "model: §", "<§>", "§ `[a b]`", "", "", ""),
    *("```\n§\n\n%% §\n```", "| § | a |\n|---|---|\n| b | § |", "§ [a", "b] §", "§ \\[a b]", "%% §"),
    f"A § {FILLER}\nand §. B § {FILLER}\nand §.",
    '<rules>\n{\n  "§": 1\n}\n</rules>',
    f"- A § {FILLER}. B §, e.g. this. C § {FILLER}.",
    f"§ {FILLER}。§ {FILLER}。§。",
]
SOURCE = [
    *('{{role "system"}}', '{{role "user"}}§', "§ {{q}}", "§ {{tone}}", "§ $$add(1,2)", "{{! § }} §"),
    *(
        "{{#if on}}\n§\n{{else}}§\n{{/if}}",
        "§ {{#if on}}\n§{{/if}}",
        "{{#each docs}}\n§\n{{this}}\n{{/each}}",
    ),
    f"A § {FILLER}. B {{{{q}}}} §. C § {FILLER}.",
]
MATRIX = ["§ <a|b>", "[§]", "[§\n§]", "<§\n§|§>", '[{{role "assistant"}}§]']
INNER_USES = ["{{> part}}", "  {{> part}}", "§ {{> part}} §", "{{> notes}}", "§ {{> notes}}"]
USES = [*INNER_USES, "{{> rules}}", "{{> rules}} §", '{{role "user"}}{{> rules}}']
WORD = re.compile(r"w[0-9]+w")
SYNTAX = re.compile(r"[\\$\[\]]|\{\{|a\|b")  # which is not sent as it is written


@st.composite
def projects(draw):
    numbers, has_matrix = count(), draw(st.booleans())

    def text(parts, most):
        lines = draw(st.lists(st.sampled_from(parts), min_size=1, max_size=most))
        return re.sub(
            "§", lambda _: f"w{next(numbers)}w", "\n".join(lines) + draw(st.sampled_from(["", "\n"]))
        )

    source = TEXT + SOURCE + MATRIX * has_matrix
    files = {
        "parts/rules.prompt": text(source + INNER_USES, 4),
        "_part.prompt": text(source, 3),
        "notes.md": text([*TEXT, "§ {{q}}", "§ <a|b>", "===", '§ {{role "user"}}'], 3),
        "a.prompt": text(TEXT, 6),
    }
    if draw(st.integers(0, 4)):
        head = HEAD.replace("TONES", "[calm, wild]" if has_matrix else "calm")
        files["a.prompt"] = head + text(source + USES * 2, 7) + "\n{{q}}"
    mark, newline = draw(st.sampled_from([("", "\n"), ("\ufeff", "\r\n")]))
    return {name: mark + content.replace("\n", newline) for name, content in files.items()}


def sound_analysis(files):
    analysis = Project(Path(mkdtemp()), files).analysis
    assume(not analysis.errors() and analysis.prompts())
    return analysis


def units_of(analysis, wording=0):
    """Only what `pin` refuses may be refused."""
    if analysis.prompts()[0].wording_count > 1:
        try:
            pinned(analysis, 0, wording, None)
        except Unwritable:
            reject()
    return Units(analysis, 0, wording)


def messages(analysis, wording=0):
    [prompt], variants = analysis.prompts(), analysis.variants()
    return [variants[prompt.index_of(case, wording)].messages for case in range(prompt.case_count)]


def words(cases, gone=()):
    """With each one's role."""
    return [
        [(each["role"], word) for each in case for word in WORD.findall(each["content"]) if word not in gone]
        for case in cases
    ]


def squeezed(case):
    """Less the whitespace and the bullets, which go with a unit."""
    return re.sub(r"\s|-", "", "".join(each["content"] for each in case))


@settings(max_examples=150)
@given(projects(), st.data())
def test_only_the_units_go(files, data):
    analysis = sound_analysis(files)
    wording = data.draw(st.integers(0, analysis.prompts()[0].wording_count - 1))
    before, units = messages(analysis, wording), units_of(analysis, wording)
    assert messages(units.without(())) == before
    assume(units.all)
    some = data.draw(st.sets(st.integers(0, len(units.all) - 1)))
    for left_out in some, set(range(len(units.all))) - some:
        after = units.without(left_out)
        gone = [units.all[number].text for number in left_out]
        assert after.prompts()[0].wording_count == 1
        assert messages(after) == messages(Analysis(after.source.text, analysis.surroundings))
        assert words(messages(after)) == words(before, WORD.findall(" ".join(gone))) or _uses_a_phrase(gone)
        if all(WORD.search(text) and not SYNTAX.search(text) for text in gone):
            expected = list(map(squeezed, before))
            for text in gone:
                expected = [case.replace(squeezed([{"content": text}]), "") for case in expected]
            assert list(map(squeezed, messages(after))) == expected
        unused = [each for each in after.problems() if each.code == "unused-variable"]
        assert len(unused) <= sum(each.code == "unused-variable" for each in units.without(()).problems())


def _uses_a_phrase(texts):
    return any("{{>" in text for text in texts)


@settings(max_examples=50)
@given(projects())
def test_optional_units_that_are_present_send_the_same(files):
    analysis = sound_analysis(files)
    ranges = [unit.range for unit in units_of(analysis).all if unit.path is None]
    after = Analysis(apply_edits(analysis.source.text, as_optional(analysis, ranges)), analysis.surroundings)
    assert messages(after) == messages(analysis)


@settings(max_examples=100)
@given(projects(), st.data())
def test_an_optional_unit_gives_the_wordings_with_and_without_it(files, data):
    analysis = sound_analysis(files)
    units = units_of(analysis)
    own = [number for number, unit in enumerate(units.all) if unit.path is None]
    assume(own and analysis.prompts()[0].wording_count == 1)
    number = data.draw(st.sampled_from(own))
    assume(edits := as_optional(analysis, [units.all[number].range]))
    after = Analysis(apply_edits(analysis.source.text, edits), analysis.surroundings)
    assert after.prompts()[0].wording_count == 2
    assert messages(after, 0) == messages(analysis)
    # No group can hold the blank line beside a paragraph.
    absent, deleted = messages(after, 1), messages(units.without([number]))
    assert list(map(squeezed, absent)) == list(map(squeezed, deleted))
