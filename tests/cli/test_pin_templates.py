"""`pin` and Expand matrix keep what a template does."""

import base64
import json
from pathlib import Path
from tempfile import mkdtemp

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import promptls
from promptls.analysis.file import Analysis
from promptls.ide.expand_matrix import expand_prompt
from promptls.syntax.text import apply_edits
from tests.cli.test_images import PIXEL
from tests.cli.test_shipping import body_of, last_body
from tests.stand_in import completion
from tests.stored_rows import stored_rows

DOCS = [{"title": "One", "tags": ["a", "b"]}, {"title": "Two\nlines", "tags": []}]
CASES = [{"q": "Why?", "tier": "pro", "docs": DOCS}, {"q": "<How>", "tier": "", "docs": []}]
HEADER = "---\nmodel: m\ninputs: [q, tier, docs]\n{}---\n"
FILES = {
    "t.jsonl": "\n".join(map(json.dumps, CASES)),
    "a.png": base64.b64decode(PIXEL),
    "parts/a.png": base64.b64decode(PIXEL) + b"\0",
    "parts/look.prompt": '<See|Look at> {{media url="a.png"}}\n%% A note\n{{> more}}',
    "parts/deep/more.prompt": '[and] {{media url="../a.png"}}',
    "_rule.prompt": "Be <brief|kind>.\n",
    "_plain.prompt": "Plain.\n",
    "_card.prompt": "{{label}}<:|=>{{title}}{{#each tags}} {{this}}/{{../label}}{{/each}} {{@root.q}}\n",
    "parts/note.prompt": "{{label}}<:|=>{{title}} {{../q}}",  # `../` leads out of no partial, but out of this
}
WORDS = [
    "a",
    " ",
    "\n",
    "\n\n",
    "\\[x\\]",
    "{{! <no|choice> }}",
    "{{!--\n[a]\n--}}",
    "\\{{! said }}",
    "\\{{/if}}",
]
READ = ["{{@root.q}}", "{{~@root.q~}}", "{{json @root.docs}}", '{{role "user"}}', "`{{@root.q}}`"]
OF_ITEMS = [
    "{{title}}",
    "{{@index}}",
    "\\{{title}}",
    "{{../q}}",
    "{{#each tags as |t i|}}{{t}}<,|;>{{/each}}",
]
USES = ['{{media url="a.png"}}', "{{> plain}}", "{{> look}}", " {{~> look~}} ", "\n{{> rule}}\n"]


def templates(leaves, depth=2):
    """Groups inside blocks, and blocks inside groups. A group's alternatives stand on one line."""
    if not depth:
        return st.sampled_from(leaves)
    inner, of_items = templates(leaves, depth - 1), templates(leaves + OF_ITEMS, depth - 1)
    # In a loop within a loop, `../` leads to a document, which has no `q`.
    of_items = of_items.filter(lambda text: not ("#each @root" in text and "../q" in text))
    on_a_line, gap = inner.filter(lambda text: "\n" not in text), st.sampled_from(["", "\n", " "])
    part = st.one_of(
        inner,
        st.builds("<x{}|y{}z>".format, on_a_line, on_a_line),
        st.builds("[{}.]".format, on_a_line),
        st.builds(
            "{{{{#if @root.tier}}}}{0}{1}{0}{{{{else}}}}{0}{2}{0}{{{{/if}}}}".format, gap, inner, inner
        ),
        st.builds('{{{{~#ifEquals @root.tier "<pro>"}}}}{}{{{{/ifEquals~}}}}'.format, inner),
        st.builds("{{{{#each @root.docs}}}}{0}{1}{0}{{{{/each}}}}".format, gap, of_items),
    )
    return st.lists(part, min_size=1, max_size=3).map("".join)


@pytest.fixture
def prompt_with(write):
    def prompt_with(body):
        folder = Path(mkdtemp(dir=".")).name
        fragments = "look: parts/look.prompt, more: parts/deep/more.prompt, note: parts/note.prompt"
        keys = f"cases: t.jsonl\ninclude: {{{fragments}}}\n"
        for name, content in {**FILES, "a.prompt": HEADER.format(keys) + body}.items():
            write(f"{folder}/{name}", content)
        return Path(folder, "a.prompt")

    return prompt_with


def pinned(cli, path, wording):
    code, source, errors = cli(f"pin {path} --wording {wording.id}")
    assert code == 0, errors
    path.with_name("b.prompt").write_text(source)
    return promptls.load(path.with_name("b.prompt"))


@settings(max_examples=30)
@given(body=templates(WORDS + READ + USES), data=st.data())
def test_a_pinned_template_sends_what_was_run(cli, endpoint, prompt_with, body, data):
    path = prompt_with(f"{{{{q}}}} {{{{tier}}}} {{{{docs.length}}}}\n{body}")
    wordings = promptls.load(path).wordings()
    endpoint.respond = lambda _: completion("Yes")
    seed = data.draw(st.integers(0, 99))
    assert cli(f"run {path} --sample 1 --seed {seed} --html /dev/null")[0] == 0
    row = stored_rows(path.with_name("a.results.jsonl"))[-1]
    wording = next(each for each in wordings if each.id == row["wording"])
    prompt = pinned(cli, path, wording)
    assert body_of(prompt.request(**row["vars"])) == last_body(endpoint)
    assert [prompt.messages(**case) for case in CASES] == [wording.messages(**case) for case in CASES]


@pytest.mark.parametrize(
    "body",
    [
        '{{#each docs}}\n{{> card this label="Doc"}}\n{{/each}}',
        "{{#if docs}}{{> card docs.[0] label=q}}{{/if}}",
        '{{#each docs}}\n{{> note this label="Doc"}}\n{{/each}}',
        "{{#if docs}}{{> note docs.[0] label=q}}{{/if}}",
        "<%|a>% \\{{! said }} \\{{#each docs as |doc|}} \\{{json q}} {{#each docs}}\\{{title}}{{/each}}",
        "{{#each docs as |doc|}}{{> rule}}{{doc.title}}{{/each}}",
        "<{{> look}}|\\{{> rule}}>\n  {{> plain}}\n[!]",
    ],
)
def test_fragments_are_written_out_and_escaped_tags_stay_text(cli, write, prompt_with, body):
    path = prompt_with(body + "\n{{q}}{{tier}}{{docs.length}}")
    if "this" in body:  # in a loop, the inputs are one step further out
        write(path.with_name("parts") / "note.prompt", FILES["parts/note.prompt"].replace("../", "../../"))
    for wording in promptls.load(path).wordings():
        assert pinned(cli, path, wording).messages(**CASES[0]) == wording.messages(**CASES[0])


@settings(max_examples=60)
@given(body=templates(WORDS + READ))
def test_expanding_a_templates_matrix_keeps_its_messages(body):
    values = {name: [value] for name, value in CASES[0].items()}
    source = f"---\nvars: {json.dumps(values)}\n---\n<A|B> {body}\n"
    analysis = Analysis(source)
    if (variants := promptls.variants(source)).count <= 64:
        [span] = analysis.document.prompts()
        expanded = promptls.variants(apply_edits(source, expand_prompt(analysis, span).edits()))
        assert [each.messages for each in expanded] == [each.messages for each in variants]


@pytest.mark.parametrize(
    ("header", "table", "body"),
    [
        ("data: {d: d.csv}", 'name,note\nAda King,"a, b"\nBo,c\n', "{{d.name}}"),
        ("vars:\n  d:\n    - name: Ada King\n    - name: Bo", "", "{{d.name}}"),
        ("data: {d: d.csv}", 'xs,n\n"[1,2]",a b\n[],c\n', "{{#each d.xs}}{{this}}{{/each}} {{d.xs}}"),
        ("data: {d: d.csv}", 'xs,n\n"[1,2]",a\n[3],b\n', "{{d.xs.0}}"),
        ("data: {d: d.txt}", "[]\n[2]\n", "{{#if d}}Some{{else}}None{{/if}} {{json d}}"),
    ],
)
def test_a_pinned_value_is_read_as_it_was_in_its_table(cli, write, header, table, body):
    write("d.csv", table)
    write("d.txt", table)
    write("a.prompt", f"---\n{header}\n---\n{body}")
    for wording in promptls.load("a.prompt").wordings():
        status, source, _ = cli(f"pin a.prompt --wording {wording.id}")
        write("b.prompt", source)
        assert status == 0 and promptls.load("b.prompt").messages() == wording.messages()
