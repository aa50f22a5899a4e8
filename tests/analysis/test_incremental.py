"""An edited analysis equals a fresh one, and an edit costs only the lines near it."""

from dataclasses import fields, is_dataclass
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from promptls.analysis import file, line_facts
from promptls.analysis.file import Analysis
from promptls.rewriting.promises import tried
from promptls.syntax import scanner
from promptls.syntax.limits import MAX_GROUP_LINES
from promptls.syntax.text import Edit, Source, line_range
from tests.strategies import edits, fragments, front_matters, prompt_texts


def plain(value):
    """Nodes compare by identity, so trees are compared as tuples."""
    if is_dataclass(value):
        return type(value), *(plain(getattr(value, each.name)) for each in fields(value))
    return tuple(map(plain, value)) if isinstance(value, list | tuple) else value


def state(analysis):
    problems = [(each.diagnostic, each.fixes) for each in analysis.problems()]
    document = analysis.document
    return analysis.source.lines, plain(document.lines), list(document.prompts()), problems


def assert_edits_keep_it_fresh(text, data):
    analysis = Analysis(text)
    for _ in range(data.draw(st.integers(1, 5))):
        analysis.edit(data.draw(edits(analysis.source)))
        assert state(analysis) == state(Analysis(analysis.source.text))


@given(prompt_texts(), st.data())
def test_edits_equal_a_fresh_parse(text, data):
    assert_edits_keep_it_fresh(text, data)


@given(front_matters(), fragments(6), st.data())
def test_front_matter_edits_equal_a_fresh_parse(header, body, data):
    assert_edits_keep_it_fresh(header + "<\\{{x}} $$f(1)$$|\n{{y}} ##find(a)> " + body, data)


@given(front_matters(), front_matters(), prompt_texts(), st.booleans(), st.data())
def test_a_reading_that_takes_over_lines_equals_a_fresh_one(header, other_header, body, is_same, data):
    body = "\\{{x}} $$f(1)$$ <a|b>\n" + body + "\n" + body
    before, source = Analysis(header + body), Source((header if is_same else other_header) + body)
    source.replace(data.draw(edits(source)))
    after = Analysis(source.text, parsed=before.document.parsed_lines())
    assert state(after) == state(Analysis(source.text))
    blocks = [id(line.block) for line in after.document.lines if line.block]
    assert len(set(blocks)) == len(blocks)


def test_trying_an_edit_parses_only_the_changed_line():
    analysis = Analysis("<a|b>\n" * 200)
    with mock.patch.object(scanner, "parse_line", wraps=scanner.parse_line) as parse_line:
        after = tried(analysis, [Edit(line_range(100, 1, 2), "c|d")])
    assert [each.args[0] for each in parse_line.call_args_list] == ["<c|d|b>"]
    assert after.variants().count == 3 * 2**199


@st.composite
def long_groups(draw):
    lines = ["text"] * (2 * MAX_GROUP_LINES + 6)
    places = [
        each + shift for each in (0, MAX_GROUP_LINES - 1, 2 * MAX_GROUP_LINES - 2) for shift in range(4)
    ]
    marks = ["<a|", "[a", "b>", "b]", "> [", "] <a|", "< a |", "\\[ a", "a \\]", "%% note", ""]
    for place in draw(st.lists(st.sampled_from(places), min_size=2, max_size=6)):
        lines[place] = draw(st.sampled_from(marks))
    return "\n".join(lines)


@given(long_groups(), st.data())
@settings(max_examples=settings().max_examples // 2)
def test_edits_near_the_limit_of_a_group_equal_a_fresh_parse(text, data):
    assert_edits_keep_it_fresh(text, data)


@given(prompt_texts() | long_groups(), st.data())
def test_edits_between_steps_equal_a_fresh_parse(text, data):
    with mock.patch.object(file, "STEP_LINES", 1):
        analysis = Analysis(text, lazily=True)
        for _ in range(data.draw(st.integers(1, 5))):
            for _ in range(data.draw(st.sampled_from([0, 1, 2, 5, 60, 200]))):
                analysis.advance()
            analysis.edit(data.draw(edits(analysis.source)))
            if data.draw(st.booleans()):
                analysis.look_ahead(data.draw(st.integers(0, analysis.source.end.line)))
        while analysis.advance():
            pass
    assert analysis.is_settled
    assert state(analysis) == state(Analysis(analysis.source.text))


@pytest.mark.parametrize("above", ["", "```\n", "```\n```\n", "~~~~\n~~~\n"])
def test_looking_ahead_reads_a_far_line_as_the_settled_file_does(above):
    text = above + "text\n" * 500 + "<a|\nb> $$add(1,2)\n" + "text\n" * 500
    analysis, near = Analysis(text, lazily=True), slice(495, 510)
    analysis.look_ahead(502)
    assert not analysis.is_settled
    assert plain(analysis.document.lines[near]) == plain(Analysis(text).document.lines[near])


@pytest.mark.parametrize(
    ("line", "typed", "most"),
    [(1000, "x", 2), (1000, "\n", 3), (1000, "\n===\n", 4), (1000, "<a|", MAX_GROUP_LINES + 2), (1, "m", 0)],
)
def test_an_edit_reparses_and_rechecks_only_nearby_lines(monkeypatch, line, typed, most):
    analysis = Analysis("---\ntitle: long\n---\n" + "The <dog|cat> is $$add(1,2).\n" * 2000)
    parsed, checked = [], []
    parse_line, check_block = scanner.parse_line, line_facts.check_block
    monkeypatch.setattr(scanner, "parse_line", lambda *given: parsed.append(1) or parse_line(*given))
    monkeypatch.setattr(line_facts, "check_block", lambda *given: checked.append(1) or check_block(*given))
    analysis.edit(Edit(line_range(line, 0, 0), typed))
    assert len(parsed) <= most and len(checked) <= most
