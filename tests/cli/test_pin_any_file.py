"""A file that runs can be pinned, and the pinned file sends that wording's messages in every case."""

import base64
import csv
import io
import json
from pathlib import Path
from tempfile import mkdtemp

import pytest
import yaml
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

import promptls
from promptls.rewriting.outcomes import Unwritable
from promptls.rewriting.pinning import pinned_source
from tests.cli.test_images import PIXEL
from tests.projects import Project

CASES = [{"q": "Why?", "n": 1}, {"q": "<How>", "n": 2}]
TOOL = {"parameters": {"type": "object", "properties": {"s": {"type": "string"}, "i": {"type": "integer"}}}}
KEYS = f"cases: t.jsonl\nfunctions: {json.dumps({'f': TOOL})}\n"
KEYS += "include: {part: parts/part.prompt, end: parts/end.md}\n"
FILES = {
    "t.jsonl": "\n".join(map(json.dumps, CASES)),
    "a.png": base64.b64decode(PIXEL),
    "parts/a.png": base64.b64decode(PIXEL) + b"\0",
    "parts/end.md": "[sic]",
    "parts/part.prompt": '<See|Look> {{media url="a.png"}} {{p.style}}',
    "_rule.prompt": "Be <brief|kind>,\n\n{{#if @root.q}}\nsay {{@root.q}}\n{{/if}}\n",
    "_row.prompt": "{{p}} {{p.style}}",
    "_plain.prompt": "{{label}} is {{k}}\n",
    "_sum.prompt": '<Sum|Add> $$add({{k}},<1|2>) ##f(s={{label}}) ##f(s="a {{label}}") {{> plain}}',
}
CELLS = [
    "a",
    "Ada King",
    "12",
    "007",
    "1.10",
    "true",
    "null",
    "~",
    "",
    "a, b",
    "x: y",
    "a #b",
    "- c",
    "*",
    "é",
]
CELLS += [
    '"q"',
    "it's",
    "[1, 2]",
    '["a&b"]',
    '{"k": "v"}',
    "[",
    "two\nlines",
    "{{q}}",
    "<a|b>",
    "a\\",
    "\x85",
]
cells = st.sampled_from(CELLS)
values = st.recursive(
    cells | st.sampled_from([12, 1.5, True, None]),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["k", "A b"]), inner, max_size=2)
    ),
    max_leaves=3,
)
PARTS = [
    *(
        "a",
        "<b|c>",
        "[d]",
        "\\<",
        "{{q}}",
        "$$add({{n}},<1|2>)",
        '{{role "user"}}',
        "{{> end}}",
        "{{> part}}",
    ),
    *("{{v}}", "{{json v}}", "{{#if v}}y{{else}}n{{/if}}", "{{#each v}}{{@key}}={{this}};{{/each}}"),
    *("{{w}}", "{{json w}}", "{{w.length}}", "##f(s={{w}})", '{{#ifEquals w "12"}}twelve{{/ifEquals}}'),
    *("{{p}}", "{{p.style}}", "{{json p.style}}", "{{#unless p.style}}none{{/unless}}", "{{json p}}"),
    *("{{#with p}}{{style}}{{/with}}", "{{#each p.style}}{{this}}{{../p.price_usd}}{{/each}}", "{{> row}}"),
    *(
        "##f(s={{p.price_usd}})",
        "##f(i={{p.price_usd}})",
        "$$add({{p.price_usd}},1)",
        '##f(s="{{p.style}}!")',
    ),
    *("{{media url=p.image}}", "{{p.image}}", "\n  {{> rule}}\n", "\n{{> rule}}\n", "\n===\nOr"),
    *('{{> sum label="Doc" k=3}}', "{{> sum label=q k=n}}", "{{> sum label=p.style k=p.price_usd}}"),
]


def table(rows, suffix):
    if suffix == "yaml":
        return yaml.safe_dump(rows)
    if suffix == "jsonl":
        return "\n".join(map(json.dumps, rows))
    writer = csv.DictWriter(text := io.StringIO(), list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


@st.composite
def projects(draw):
    suffix, folder = (
        draw(st.sampled_from(["csv", "csv", "jsonl", "yaml"])),
        draw(st.sampled_from(["", "parts/"])),
    )
    style, price = draw(
        st.sampled_from([("Style", "Price (USD)"), ("style", "price_usd"), ("STYLE", "Price USD")])
    )
    styles = cells if suffix == "csv" else values
    rows = [{style: draw(styles), price: number, "image": "a.png"} for number in (12, 3)]
    files = {f"{folder}p.{suffix}": table(rows, suffix)}
    keys = {"data": {"p": f"{folder}p.{suffix}"}, "vars": {"v": [draw(values), draw(values)]}}
    words, place = [draw(cells), "z"], draw(st.sampled_from(["vars", "config", "txt", "json"]))
    if place == "vars":
        keys["vars"]["w"] = words
    elif place == "config":
        files["promptls.toml"] = f"vars.w = {json.dumps(words)}"
    else:
        keys["data"]["w"] = f"w.{place}"
        files[f"w.{place}"] = json.dumps(words) if place == "json" else "\n".join(words)
    if draw(st.booleans()):
        keys["other"] = keys["vars"]["v"]  # which YAML writes with an anchor
    flow = draw(st.sampled_from([False, None]))
    header = yaml.safe_dump(keys, default_flow_style=flow, sort_keys=False) + KEYS
    body = " ".join(draw(st.lists(st.sampled_from(PARTS), min_size=1, max_size=4)))
    return files | {"a.prompt": f"---\n{header}---\nSay {body}\n"}


def sent(prompt, wording):
    variants = promptls.Variants([prompt])
    return {
        json.dumps(variants[prompt.index_of(case, wording)].messages) for case in range(prompt.case_count)
    }


def check_pinning(project, wordings_of=lambda prompt: range(prompt.wording_count)):
    analysis = project.analysis
    for number, prompt in enumerate(analysis.prompts()):
        for wording in wordings_of(prompt):
            project.write("a.prompt", source := pinned_source(analysis, number, wording))
            [pinned] = project.analysis.prompts()
            assert not project.analysis.errors() and pinned.wording_count == 1
            assert sent(pinned, 0) == sent(prompt, wording)
    return source


def made(files):
    return Project(Path(mkdtemp(dir=".")).absolute(), FILES | files)


def runs(analysis):
    try:
        return all(variant.messages for variant in analysis.variants())
    except promptls.PromptError:
        return False


@settings(max_examples=60, suppress_health_check=list(HealthCheck))
@given(files=projects(), number=st.integers(0, 999))
def test_a_file_that_runs_can_be_pinned(files, number):
    project = made(files)
    assume(runs(project.analysis))
    check_pinning(project, lambda prompt: [number % prompt.wording_count])


@pytest.mark.parametrize(
    ("header", "body", "part_of_last"),
    [
        ("data: {p: p.csv}", "{{p.style}}", "style: Bo"),
        ("data: {p: p.csv}", "{{p}}", "Style: Bo"),
        ("data: {p: p.csv}", "{{p}} {{#with p}}{{style}}{{/with}}", "{{p_text}}"),
        ("data: {p: p.csv}", "{{> row}}", "{{p_style_text}}"),
        ("data: {p: p.csv}", "##f(s={{p.N}})", 'N: "3"'),
        ("data: {p: p.csv}", "##f(s={{p.N}}, i={{p.N}})", "i={{p_N_argument}}"),
        ("data: {p: parts/p.csv}", "{{media url=p.image}} {{p.image}}", "parts/a.png"),
        ("vars:\n  v:\n    - - a b\n      - c, d\n    - - e f\n      - g, h", "{{v}}", "- g, h"),
        ("vars: {v: &both [a, b], w: *both}", "{{v}} {{w}}", "w: b"),
        ("", "Rules:\n  {{> rule}}\nEnd", "  Be kind,"),
        (
            "",
            '{{> sum label="Doc" k=3}}',
            '$$add(3,2) ##f(s=Doc) ##f(s="a Doc") {{> plain label="Doc" k=3}}',
        ),
    ],
)
def test_values_and_fragments_that_need_another_spelling(header, body, part_of_last):
    rows = 'Style,N,image\n"King, Ada",12,a.png\nBo,3,a.png\n'
    project = made({"p.csv": rows, "parts/p.csv": rows, "a.prompt": f"---\n{header}\n{KEYS}---\n{body}"})
    assert part_of_last in check_pinning(project)


def test_an_indent_that_reaches_into_a_value_is_refused_by_name():
    rows = '{"q": "One"}\n{"q": "Two\\nlines"}'
    project = made({"t.jsonl": rows, "a.prompt": f"---\n{KEYS}---\nRules:\n  {{{{> rule}}}}\n"})
    with pytest.raises(Unwritable, match="indented partial"):
        pinned_source(project.analysis, 0, 0)


def test_a_cell_that_a_block_reads_in_two_ways_is_refused_by_name():
    body = "{{#with p}}##f(s={{N}}, i={{N}}){{/with}}"
    project = made({"p.csv": "N,M\n1,2\n3,4", "a.prompt": f"---\ndata: {{p: p.csv}}\n{KEYS}---\n{body}"})
    with pytest.raises(Unwritable, match=r"`p\.N`"):
        pinned_source(project.analysis, 0, 0)
