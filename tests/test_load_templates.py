"""`load` with tags: the application's values, in its own types."""

from collections import deque
from dataclasses import dataclass
from enum import Enum

import pydantic
import pytest

import promptls
from tests.language.test_templates import PNG, PNG_URL

HEADER = """---
input:
  schema:
    question: string
    tier?(enum): [free, pro]
    docs(array): {title: string, 'page?': integer}
    unused?: string
---
"""
BODY = '{{#ifEquals tier "pro"}}!{{/ifEquals}}{{#each docs}}{{title}}{{page}};{{/each}}{{question}}'


@dataclass
class Plain:
    title: str
    page: int | None = None


class Checked(pydantic.BaseModel):
    title: str


class Tier(Enum):
    PRO = "pro"


@pytest.fixture
def loaded(project):
    return lambda text, **files: promptls.load(project({"a.prompt": text, **files}).path)


def content(prompt, **values):
    [message] = prompt.messages(**values)
    return message["content"]


def test_a_loop_takes_dicts_dataclasses_and_models(loaded):
    docs = ({"title": "a", "page": 1}, Plain("b"), Checked(title="c"))
    assert content(loaded(HEADER + BODY), question="?", tier=Tier.PRO, docs=docs, unused="x") == "!a1;b;c;?"


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        ({"question": "?"}, "`docs` has no value"),
        ({"question": "?", "docs": [{"title": 1}]}, r"`docs\[0\].title` must be a string"),
        ({"question": "?", "docs": [], "teir": "pro"}, "does not use `teir`. Did you mean `tier`"),
    ],
)
def test_values_are_checked(loaded, values, complaint):
    with pytest.raises(ValueError, match=complaint):
        loaded(HEADER + BODY).messages(**values)


def test_without_a_schema_an_absent_name_is_false_but_cannot_be_printed(loaded):
    prompt = loaded("{{#if note}}{{note}}{{/if}}{{#each docs}}{{title}}{{/each}}.")
    assert content(prompt) == "."
    assert content(prompt, note=0, docs=[{"title": None}]) == "null."
    with pytest.raises(ValueError, match="an item of `docs` has no `title`"):
        prompt.messages(docs=[{}])
    with pytest.raises(ValueError, match="needs a list or an object"):
        prompt.messages(docs="text")


def test_no_attribute_but_a_field_can_be_read(loaded):
    with pytest.raises(ValueError, match=r"has no `doc\.__class__`"):
        loaded("{{doc.__class__}}").messages(doc=Plain("a"))


def test_a_block_in_code_works_once_its_name_is_given(loaded):
    text = "```\n{{#each rows}}\n{{this}}\n{{/each}}\n```"
    prompt = loaded(text)
    assert [content(prompt), content(prompt, rows=[1, 2]), content(prompt)] == [text, "```\n1\n2\n```", text]


def test_an_open_block_on_an_undeclared_name_is_text_and_hides_no_name(loaded):
    assert content(loaded("{{#each docs}} {{name}}"), name="a") == "{{#each docs}} a"


def test_a_call_in_a_loop_is_checked_with_each_item(loaded):
    prompt = loaded("{{#each items}}$$add({{price}},{{@index}}) {{/each}}")
    assert content(prompt, items=[{"price": 1}, {"price": 5}]) == "1 6 "
    with pytest.raises(ValueError, match="`x` of `add` must be a number"):
        prompt.messages(items=[{"price": "a"}])


def test_all_inputs_can_be_printed_at_once(loaded):
    assert (
        content(loaded("{{json @root}}"), a=1.0, b=[Plain("c")]) == '{"a":1,"b":[{"title":"c","page":null}]}'
    )


def test_all_inputs_keep_the_order_of_the_file(loaded):
    row = dict.fromkeys("hgfedcba", 1)
    header = f"inputs: [{', '.join(row)}]\ninput: {{default: {{z: 1}}}}\ncases: [{row}]"
    prompt = loaded(f"---\n{header}\n---\n" + "{{#each @root}}{{@key}}{{/each}}")
    assert prompt.variants()[0].text == content(prompt, **dict(sorted(row.items()))) == "zhgfedcba"


@pytest.mark.parametrize("text", ["{{json @root}}", "{{#ifEquals a 1}}b{{/ifEquals}}"])
def test_a_value_that_holds_itself_is_a_value_error(loaded, text):
    cycle = []
    cycle.append(cycle)
    with pytest.raises(ValueError, match="Nesting is deeper"):
        loaded(text).messages(a=cycle)


def test_an_enum_prints_the_value_that_the_schema_checked(loaded):
    header = "---\ninput: {schema: {tier(enum): [pro], tiers(array): string}}\n---\n"
    prompt = loaded(header + "{{tier}} {{tiers}} {{#each tiers}}{{this}}{{/each}} {{other}}")
    assert content(prompt, tier=Tier.PRO, tiers=[Tier.PRO], other=Tier.PRO) == 'pro ["pro"] pro Tier.PRO'


@pytest.mark.parametrize("empty", [(), set(), deque(), range(0), {}.values()])
def test_what_a_loop_finds_empty_is_false(loaded, empty):
    assert content(loaded("{{#if docs}}Documents{{else}}None{{/if}}"), docs=empty) == "None"


def test_dotprompts_history_is_spliced_unless_it_is_text(loaded):
    prompt = loaded('{{role "system"}}a{{history}}{{role "user"}}b')
    turn = {"role": "assistant", "content": "c"}
    assert [message["content"] for message in prompt.messages(history=[turn])] == ["a", "c", "b"]
    assert [message["content"] for message in prompt.messages()] == ["a", "b"]
    assert [message["content"] for message in prompt.messages(history="c")] == ["ac", "b"]


@pytest.mark.parametrize(
    ("text", "given"),
    [
        ("{{media url=x}}", lambda url: url),
        ("---\ninput: {default: {x: a.png}}\n---\n{{media url=x}}", lambda url: url),
        ("{{#each x}}{{#with photo}}{{media url=this}}{{/with}}{{/each}}", lambda url: [{"photo": url}]),
        ("{{> photo src=x}}", lambda url: url),
        ("{{#each @root}}{{media url=this}}{{/each}}", lambda url: url),
        (
            "{{messages x}}",
            lambda url: [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": url}}]}],
        ),
    ],
)
def test_a_given_value_never_names_a_file(loaded, text, given):
    prompt = loaded(text, **{"a.png": PNG, "_photo.prompt": "{{media url=src}}"})
    assert content(prompt, x=given(PNG_URL)) == [{"type": "image_url", "image_url": {"url": PNG_URL}}]
    with pytest.raises(ValueError, match="cannot name a file"):
        prompt.messages(x=given("a.png"))


def test_the_file_itself_may_name_an_image(loaded):
    prompt = loaded("---\ninput: {default: {x: a.png}}\n---\n{{media url=x}}", **{"a.png": PNG})
    assert content(prompt) == [{"type": "image_url", "image_url": {"url": PNG_URL}}]


@pytest.mark.parametrize("decoy", [{}, {"t/a.png": b"GIF89a"}])
def test_a_default_image_lies_beside_the_prompt_and_not_beside_the_table(loaded, decoy):
    text = "---\ncases: t/c.csv\ninput: {default: {x: a.png}}\n---\n{{media url=x}}"
    prompt = loaded(text, **{"a.png": PNG, "t/b.png": PNG, "t/c.csv": "x,y\n,1\nb.png,2\n", **decoy})
    assert [variant.messages for variant in prompt.variants()] == [prompt.messages()] * 2


def test_a_default_image_of_the_project_lies_beside_its_config(project):
    files = {"promptls.toml": 'input.default.x = "a.png"', "a.png": PNG, "s/a.prompt": "{{media url=x}}"}
    prompt = promptls.load(project(files).folder / "s/a.prompt")
    assert content(prompt) == [{"type": "image_url", "image_url": {"url": PNG_URL}}]


def test_several_wordings_are_explained_by_the_first_group(loaded):
    with pytest.raises(ValueError, match="several wordings") as raised:
        loaded("Hi.\nSee [the docs] or <a|b>").request()
    assert "`[the docs]` at line 2, column 5" in str(raised.value) and "`\\[the docs\\]`" in str(raised.value)
