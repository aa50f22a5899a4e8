"""Tags that do not pair: what is said, where, and how each fix mends it."""

import pytest

import promptls
from promptls.analysis.file import Analysis
from promptls.syntax.limits import MAX_BLOCK_NESTING, MAX_BRANCHES
from promptls.syntax.text import apply_edits

HEADER = "---\nvars: {x: true, xs: [[1]]}\n---\n"
NO_OVERLAP = "A block and a group may hold each other, but not overlap"
OUTSIDE = f"This is inside a group, and its `#if` is not. {NO_OVERLAP}"
CLOSE, REMOVE = "Close it with `{{/if}}`", "Remove the tag"


def found_in(marked, code="bad-block"):
    """The first problem, which must be on the tag between « and »."""
    start, body = marked.index("«"), marked.replace("«", "").replace("»", "")
    problem = next(problem for problem in Analysis(HEADER + body).problems() if problem.code == code)
    assert (problem.range.start[1], problem.range.end[1]) == (start, marked.index("»") - 1)
    fixes = {fix.title: apply_edits(HEADER + body, fix.edits).removeprefix(HEADER) for fix in problem.fixes}
    return problem.message, problem.severity, fixes


@pytest.mark.parametrize(
    ("body", "message", "fixes"),
    [
        ("«{{#if x}}»a", "This `#if` has no `{{/if}}`", None),
        (
            "{{#if x}}a«{{/each}}»",
            "`{{/each}}` cannot close a `#if`",
            {"Change to `if`": "{{#if x}}a{{/if}}"},
        ),
        (
            "{{#each xs}}{{#if this}}a«{{/each}}»",
            "The `#if` inside this block is still open",
            {CLOSE: "{{#each xs}}{{#if this}}a{{/if}}{{/each}}"},
        ),
        (
            "<«{{#if x}}»a|b>",
            f"This `#if` is not closed in its alternative. {NO_OVERLAP}",
            {CLOSE: "<{{#if x}}a{{/if}}|b>"},
        ),
        ("{{#if x}}<a«{{else}}»|b>{{/if}}", OUTSIDE, {REMOVE: "{{#if x}}<a|b>{{/if}}"}),
        ("{{#if x}}<a«{{/if}}»|b>{{/if}}", OUTSIDE, {REMOVE: "{{#if x}}<a|b>{{/if}}"}),
        (
            "{{#if x}}{{else}}a«{{else}}»{{/if}}",
            "This `#if` already has an `else`, which must be its last branch",
            {REMOVE: "{{#if x}}{{else}}a{{/if}}"},
        ),
    ],
)
def test_a_mistake_is_an_error_only_on_a_declared_name(body, message, fixes):
    said, severity, offered = found_in(body)
    assert (said, severity) == (message, "error") and fixes in (None, offered)
    assert found_in(body.replace(" x}", " y}").replace(" xs}", " ys}"))[:2] == (message, "warning")


@pytest.mark.parametrize("tag", ["{{/if}}", "{{else}}"])
def test_a_tag_outside_any_block_can_be_removed_or_escaped(tag):
    assert found_in(f"a«{tag}»") == (
        f"No block is open here for `{tag}`, so it stays text",
        "warning",
        {REMOVE: "a", "Escape it, to keep it as text": f"a\\{tag}"},
    )
    assert found_in(f"a\\\\«{tag}»")[1] == "warning"


def test_each_block_that_an_end_leaves_open_is_named():
    problems = promptls.check(HEADER + "{{#each xs}}{{#if this}}{{#with this}}{{/each}}")
    named = [problem.message.split()[1] for problem in problems if problem.code == "bad-block"]
    assert sorted(named) == ["`#if`", "`#with`"]


def test_the_limits_on_nesting_and_on_branches():
    deep = "{{#if x}}" * MAX_BLOCK_NESTING + "«{{#if x}}»"
    assert found_in(deep, "limit-exceeded") == ("Blocks nest deeper than the limit of 32 levels", "error", {})
    for name, severity in ("x", "error"), ("y", "warning"):
        wide = f"{{{{#if {name}}}}}" + "{{else if x}}" * MAX_BRANCHES + "«{{else}}»{{/if}}"
        assert found_in(wide, "limit-exceeded") == (
            "This block has more than the limit of 200 branches",
            severity,
            {},
        )


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("`{{/if}}` `{{else}}` {{/own}}", None),
        ("{{#own x}}a{{/other}}{{else}}{{else}}", None),
        ("{{#if x}}a`{{/each}}`{{/if}}", "a`{{/each}}`"),
        ("{{#if x}}a\\{{/if}}\\{{else}}b{{/if}}", "a{{/if}}{{else}}b"),
        ("{{#if x}}a\\{{/each}}{{/if}}", "a{{/each}}"),
        ("{{#if x}}a\\\\{{else}}b{{/if}}", "a\\"),
        ("{{#if x}}a\\\\{{/if}}{{#if x}}b{{else}}c{{/if}}", "a\\b"),
        ("{{#if x}}a{{else}}b\\{{else}}{{/if}}", "a"),
        ("{{#if x}}`{{#if y}}`{{else}}b{{/if}}", "`{{#if y}}`"),
        ("{{#if x}}`{{#if y}}a{{else}}b{{/if}}`{{/if}}", "`{{#if y}}a{{else}}b{{/if}}`"),
        ("{{#if x}}\\{{#own x}}{{/if}}", "\\{{#own x}}"),
        ("{{#if x}}\\\\{{#own x}}{{else}}{{/own}}{{/if}}", "\\\\{{#own x}}{{else}}{{/own}}"),
        ("{{#if x}}<{{#if x}}a{{/if}}|b>{{/if}}", "a"),
    ],
)
def test_what_is_only_mentioned_or_escaped_pairs_with_nothing(body, text):
    assert "bad-block" not in [problem.code for problem in promptls.check(HEADER + body)]
    assert promptls.expand(HEADER + body)[0] == (text or body)


@pytest.mark.parametrize("body", ["{{#if y}}a{{else}}b", "{{#each y}}a{{/if}}", "{{#with y}}a{{else}}"])
def test_tags_that_do_not_pair_on_an_undeclared_name_stay_text(project, body):
    prompt = promptls.load(project({"a.prompt": body + "{{n}}"}).path)
    assert prompt.messages(n=1)[0]["content"] == body + "1"
