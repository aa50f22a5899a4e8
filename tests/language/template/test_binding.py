"""What each name reads inside blocks and fragments."""

import pytest

from promptls.analysis.file import Analysis
from promptls.ide.bound import bound_at
from promptls.language.template.scope import Clause, Reference, Standing
from promptls.syntax.text import Position
from promptls.syntax.tree import Variable

VALUES = "vars:\n  xs: [[a, b]]\n  o: {k: 1, p: {k: 2}}\n  n: 3\n  no: false\n"
FRAGMENTS = {
    "_k.prompt": "{{k}}",
    "_up.prompt": "{{../n}}",
    "_item.prompt": "{{x}}",
    "_both.prompt": "{{k}}{{j}}",
    "_more.prompt": "{{> both j=5}}",
    "_deep.prompt": "{{v.p.k}}{{#with v}}{{../v.k}}{{/with}}",
    "_pick.prompt": "<1|2>",
}


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (
            "{{#with o}}{{#with p}}{{k}}{{../k}}{{../../n}}{{this.k}}{{@root.o.p.k}}{{/with}}{{/with}}",
            "21322",
        ),
        ("{{#with o}}{{#with this}}{{../n}}{{/with}}{{/with}}", "3"),  # the same context is no level
        ("{{#with o as |v|}}{{#each ../xs}}{{v.p.k}}{{/each}}{{/with}}", "22"),
        ("{{#each o as |v key|}}{{key}}{{@first}}{{/each}}", "ktruepfalse"),
        (
            "{{#each xs}}{{#if this}}{{../n}}{{@index}}{{@../index}}{{/if}}{{/each}}",
            "30{{@../index}}31{{@../index}}",
        ),
        ("{{#each xs}}{{#with ../o}}{{@index}}{{../this}}{{/with}}{{/each}}", "0a1b"),
        ("{{#each xs}}{{@index}}{{/each}}{{#each xs}}{{this}}{{/each}}", "01ab"),
        ("{{#if no}}{{else each xs}}{{this}}{{@index}}{{../n}}{{/if}}", "a03b13"),
        ("{{#if no}}{{else with o}}{{k}}{{/if}}", "1"),
        ("{{#with no as |n|}}{{else if n}}{{n}}{{/with}}", "3"),
        ("{{#with o}}{{#with absent}}{{else}}{{k}}{{/with}}{{/with}}", "1"),
        ("{{#with o}}{{#ifEquals ../../n null}}a{{else}}b{{/ifEquals}}{{/with}}", "b"),
        ('{{#with "é"}}{{this}}{{length}}{{/with}}{{json "é"}}', 'é1"é"'),
        (
            '{{#with o}}$$add({{k}},$$add({{p.k}},1)) ##is_palindrome("{{k}}"){{/with}}',
            '4 ##is_palindrome("1")',
        ),
        (
            "\\{{n}} \\\\{{n}} \\\\\\{{n}} \\{{other}} \\{{history}}",
            "{{n}} \\3 \\{{n}} \\{{other}} {{history}}",
        ),
        (r"a\\\{{json n}} b\\\\{{json n}}", r"a\{{json n}} b\\3"),
        ("`{{json n}}` `{{json other}}`", "`3` `{{json other}}`"),
        ("{{> k o}}{{> k k=7}}{{> k o k=8}}{{#with o}}{{> k}}{{> k p}}{{/with}}", "17812"),
        ("{{> more k=4}}{{> more o j=0}}{{> deep v=o}}", "4515" + "21"),
        ("{{#with o}}{{> up}}{{> declared}}{{/with}}", "{{../n}}3"),
        ("{{#with o as |k|}}{{> k}}{{/with}}", "1"),  # a fragment does not see the names under `as`
        ("a \n {{~> own~}} \n b {{> own}} c", "a3b 3 c"),
    ],
)
def test_what_a_name_reads(project, body, text):
    header = f"---\n{VALUES}include: {{declared: _up.prompt, own: _n.prompt}}\n---\n"
    used = {name: content for name, content in FRAGMENTS.items() if ">" in body}
    assert project(
        {"a.prompt": header + body, "_up.prompt": "{{../n}}", "_n.prompt": "{{n}}", **used}
    ).texts == [text]


def test_a_call_in_a_loop_takes_the_wordings_choice(project):
    body = "{{#each xs}}$$add({{@index}},<10|{{../n}}>) {{/each}}"
    assert project({"a.prompt": f"---\n{VALUES}---\n{body}"}).texts == ["10 11 ", "3 4 "]


def test_each_use_of_a_fragment_chooses_anew(project):
    assert project({"a.prompt": "{{> pick}}{{> pick}}", **FRAGMENTS}).texts == ["11", "12", "21", "22"]


@pytest.mark.parametrize(
    ("header", "body", "text"),
    [
        ("vars: {this: {a: 1}, o: {a: 2}}", "{{this.a}}{{#with o}}{{this.a}}{{/with}}", "12"),
        ("vars: {a: 1}", "{{this}} {{this.a}} {{#if this}}b{{/if}}", "{{this}} 1 {{#if this}}b{{/if}}"),
        ("inputs: [a]\nvars: {a: 1}", "{{json this}} \\{{json @root}}", '{"a":1} {{json @root}}'),
        ("inputs: [a, b]\nvars: {a: 1}", "{{json @root}}", "{{json @root}}"),
        ("input: {schema: {a: integer, 'b?': string}}\nvars: {a: 1}", "{{json @root}}", '{"a":1}'),
    ],
)
def test_outside_blocks_this_is_a_name_or_else_all_the_inputs(header, body, text):
    assert list(Analysis(f"---\n{header}\n---\n{body}").variants().texts()) == [text]


def bound(body):
    """The binder, after one line."""
    text = f"---\n{VALUES}---\n{body}"
    return bound_at(Analysis(text), Position(text.count("\n"), 0)).binder


def test_a_scope_knows_the_branch_and_those_above_it():
    binder = bound("{{#if no}}{{else each xs as |x i|}}{{x.a}}{{i}}{{@last}}{{else}}{{n}}{{/if}}")
    reads = {
        node.text: (node.source, scope)
        for node, scope in binder.scope_of.items()
        if isinstance(node, Variable)
    }
    assert [source for source, _ in reads.values()] == [("xs", None, "a"), ("@key",), ("@last",), ()]
    first, second = (
        Clause("if", (Reference("no", (), ("no",)),)),
        Clause("each", (Reference("xs", (), ("xs",)),), "#0"),
    )
    [in_loop], [after] = reads["{{i}}"][1], reads["{{n}}"][1]
    assert in_loop[:4] == ("if", Standing.DECLARED, second, (first,))
    assert after[:6] == ("if", Standing.DECLARED, None, (first, second), None, ())
    assert list(binder.inside_of.values())[1:] == [(in_loop,), (after,)]
    assert [binder.scope_of[tag] for tag in binder.inside_of] == [()] * 3


def test_a_broken_call_still_has_its_names_bound():
    binder = bound("{{#each xs}}$$add({{this}},,{{/each}}")
    assert [node.source for node in binder.scope_of if isinstance(node, Variable)] == [("xs", None)]


def test_the_positions_of_a_loop_without_a_value_stay_as_they_are_written():
    body = "{{#each docs}}{{@index}}{{this}}{{/each}}"
    assert list(Analysis("---\ninputs: [docs]\n---\n" + body).variants().texts()) == [body]
