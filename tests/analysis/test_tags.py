"""The diagnostics of tags, and their fixes."""

import pytest

from promptls.analysis import line_facts
from promptls.analysis.file import Analysis
from promptls.syntax.text import Edit, apply_edits, line_range

SCHEMA = """---
input:
  schema:
    question: string
    count: integer
    tier?(enum): [free, pro]
    docs(array): {title: string, tags(array): string}
---
"""
ROWS = "---\ncases: [{question: a, vip: false, docs: [{title: b}, {title: c, note: d}]}]\n---\n"


@pytest.mark.parametrize(
    ("header", "body", "code", "severity", "fixed"),
    [
        (
            SCHEMA,
            "{{#each docs}}{{titel}}{{/each}}",
            "undefined-variable",
            "error",
            "{{#each docs}}{{title}}{{/each}}",
        ),
        (
            ROWS,
            "{{#each docs}}{{titel}}{{/each}}",
            "undefined-variable",
            "error",
            "{{#each docs}}{{title}}{{/each}}",
        ),
        (
            ROWS,
            "{{#with docs.0}}{{#if titel}}a{{/if}}{{/with}}",
            "undefined-variable",
            "warning",
            "{{#with docs.0}}{{#if title}}a{{/if}}{{/with}}",
        ),
        (SCHEMA, "{{docs.[0].titel}}", "undefined-variable", "error", "{{docs.[0].title}}"),
        (
            SCHEMA,
            "{{#each docs}}{{question}}{{/each}}",
            "undefined-variable",
            "error",
            "{{#each docs}}{{../question}}{{/each}}",
        ),
        (
            ROWS,
            "{{#each docs}}{{question}}{{/each}}",
            "undefined-variable",
            "error",
            "{{#each docs}}{{../question}}{{/each}}",
        ),
        (
            SCHEMA,
            "{{#each docs}}{{#each tags}}{{../count}}{{/each}}{{/each}}",
            "undefined-variable",
            "error",
            "{{#each docs}}{{#each tags}}{{../../count}}{{/each}}{{/each}}",
        ),
        (SCHEMA, "{{#each question}}a{{/each}}", "bad-block", "error", "{{#each docs}}a{{/each}}"),
        (ROWS, "{{#each question}}a{{/each}}", "bad-block", "error", "{{#each docs}}a{{/each}}"),
        (
            SCHEMA,
            '{{#ifEquals tier "Pro"}}a{{/ifEquals}}',
            "never-equal",
            "warning",
            '{{#ifEquals tier "pro"}}a{{/ifEquals}}',
        ),
        (
            SCHEMA,
            '{{#ifEquals "3" count}}a{{/ifEquals}}',
            "never-equal",
            "warning",
            "{{#ifEquals 3 count}}a{{/ifEquals}}",
        ),
        (SCHEMA, "{{#if tier}}a\nb", "bad-block", "error", "{{#if tier}}a{{/if}}\nb"),
        (SCHEMA, "{{#if tier}}\na\n\nb", "bad-block", "error", "{{#if tier}}\na\n{{/if}}\n\nb"),
        (SCHEMA, "{{#if tier}}\na\n===\nb", "bad-block", "error", "{{#if tier}}\na\n{{/if}}\n===\nb"),
        (SCHEMA, "{{#if tier}}a{{/each}}", "bad-block", "error", "{{#if tier}}a{{/if}}"),
        (
            SCHEMA,
            "{{#each docs}}{{#if title}}a{{/each}}",
            "bad-block",
            "error",
            "{{#each docs}}{{#if title}}a{{/if}}{{/each}}",
        ),
        (SCHEMA, "<{{#if tier}}a|b>", "bad-block", "error", "<{{#if tier}}a{{/if}}|b>"),
        (SCHEMA, "{{#if tier}}<a{{else}}|b>{{/if}}", "bad-block", "error", "{{#if tier}}<a|b>{{/if}}"),
        (
            SCHEMA,
            "{{#if tier}}a{{else}}b{{else}}{{/if}}",
            "bad-block",
            "error",
            "{{#if tier}}a{{else}}b{{/if}}",
        ),
        ("", "a{{/if}}", "bad-block", "warning", "a"),
        ("", "a {{! b\n\nc", "bad-block", "warning", "a {{! b }}\n\nc"),
        (SCHEMA, "{{#if teir}}a{{/if}}", "undefined-variable", "warning", "{{#if tier}}a{{/if}}"),
        (
            SCHEMA,
            "{{#each doks}}{{title}}{{/each}}",
            "undefined-variable",
            "warning",
            "{{#each docs}}{{title}}{{/each}}",
        ),
        ("", "{{json x}}", "undefined-variable", "warning", "\\{{json x}}"),
        ("", "{{history}}\n\nHi", "bad-message", "warning", '{{history}}\n{{role "user"}}\n\nHi'),
        (
            "---\ncases: [{history: [{role: user, content: a}]}]\n---\n",
            "{{history}}",
            "bad-message",
            "warning",
            "{{messages history}}",
        ),
    ],
)
def test_the_first_fix_mends_it(header, body, code, severity, fixed):
    [problem] = Analysis(header + body).problems()
    assert (problem.code, problem.severity) == (code, severity)
    assert apply_edits(header + body, problem.fixes[0].edits) == header + fixed
    assert Analysis(header + fixed).problems() == []


@pytest.mark.parametrize(
    "body",
    [
        "{{upper question}}",
        "{{#list docs}}a{{/list}}",
        "{{#if (eq a b)}}a{{/if}}",
        "{{#if}}a{{/if}}",
        "{{x | upper}}",
        "{% if x %}",
    ],
)
def test_what_we_do_not_run_is_warned_of_once_outside_code(body):
    assert [problem.code for problem in Analysis(body).problems()] == ["foreign-syntax"]
    assert Analysis(f"`{body}`").problems() == []


def test_only_the_outermost_branch_that_no_case_reaches_gets_a_hint():
    body = "{{#if vip}}\n{{#if question}}a{{/if}}\n{{else}}\n"
    body += "{{#each docs}}{{#if note}}{{note}}{{/if}}\n{{else}}b{{/each}}\n{{/if}}"
    found = [(problem.code, problem.range.start.line) for problem in Analysis(ROWS + body).problems()]
    assert found == [("unreached-branch", 3), ("unreached-branch", 7)]


def test_a_branch_that_only_a_late_row_reaches_gets_no_hint():
    rows = "- {vip: false}\n" * 300 + "- {vip: true}\n"
    assert Analysis(f"---\ncases:\n{rows}---\n{{{{#if vip}}}}a{{{{/if}}}}").problems() == []


def test_a_call_in_a_loop_is_checked_with_the_items():
    [problem] = Analysis(ROWS + "{{#each docs}}$$add({{title}},1){{/each}}").problems()
    assert problem.code == "argument-type" and "item 1 in row 1" in problem.message


def test_a_keystroke_in_a_long_block_checks_one_line_and_an_edit_of_its_tag_all(monkeypatch):
    analysis = Analysis(SCHEMA + "{{#each docs}}\n" + "{{title}}\n" * 300 + "{{/each}}")
    checked, check_block = [], line_facts.check_block
    monkeypatch.setattr(line_facts, "check_block", lambda *given: checked.append(1) or check_block(*given))
    analysis.edit(Edit(line_range(200, 0, 0), "x"))
    assert len(checked) == 1
    analysis.edit(Edit(line_range(8, 8, 12), "docs.0.tags"))
    assert len(analysis.errors()) == 300


def test_a_column_of_histories_is_warned_of_though_it_starts_empty(project):
    rows = '{"history": []}\n{"history": [{"role": "user", "content": "a"}]}\n'
    files = {"a.prompt": "---\ncases: t.jsonl\n---\n{{ history }}", "t.jsonl": rows}
    [(code, _, message)] = project(files).problems
    assert code == "bad-message" and "a run does not test what it sends" in message


def test_a_loop_over_a_bad_cell_is_not_offered_its_own_name():
    [problem] = Analysis("---\ncases: [{x: [1]}, {x: a}]\n---\n{{#each x}}b{{/each}}").problems()
    assert problem.code == "bad-block" and not problem.fixes


def test_a_printed_path_that_climbs_out_of_a_condition_is_mended():
    text = SCHEMA + "{{#if tier}}{{ ../question }}{{/if}}"
    [problem] = Analysis(text).problems()
    assert problem.severity == "warning" and "means nothing here" in problem.message
    assert apply_edits(text, problem.fixes[0].edits) == text.replace("../", "")


@pytest.mark.parametrize("body", ["{{#if tier}}`{{@index}}` \\{{@index}}{{/if}}"])
def test_such_a_path_is_plain_text_elsewhere(body):
    assert Analysis(SCHEMA + body).problems() == []


def test_printing_all_inputs_needs_some_to_be_declared():
    [problem] = Analysis("---\ncases: [{a: 1}]\n---\n{{a}} {{json @root}}").problems()
    assert "declares none" in problem.message
