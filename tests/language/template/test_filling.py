"""Filling a template with an application's values: its messages, its errors and its limits."""

from enum import Enum

import pytest

import promptls
from promptls.analysis.file import Analysis
from promptls.language.expansion.evaluation import Unfillable
from promptls.language.files import BadFile
from promptls.language.messages import Image
from promptls.language.template import images
from promptls.language.template import template as template_module
from promptls.language.template.columns import text_of_rounds
from promptls.language.template.filling import Filling
from promptls.language.template.pieces import prompt_text
from promptls.language.template.template import Template
from promptls.language.template.values import MISSING
from promptls.syntax.tree import Call, Variable
from tests.tools import with_tools

HEADER = "---\ninput: {schema: {x: any, xs: any, 'maybe?': any}}\n---\n"
URL, TURN = "data:image/png;base64," + "A" * 18, {"role": "user", "content": "Hello"}
PICTURE = {"role": "user", "content": [{"type": "image_url", "image_url": {"url": URL}}]}
UNDEFINED, LIMIT = "undefined-variable", "limit-exceeded"
CYCLE = []
CYCLE.append(CYCLE)
Number = Enum("Number", "ONE")


@pytest.fixture
def fill(project):
    """The text, or else an error's code, the text of its node and its reason."""

    def fill(body, given, header=HEADER, **limits):
        files = {"a.prompt": header + body, "_lines.prompt": "a\n{{x}}", "_sum.prompt": "a\n$$add({{x}},1)"}
        analysis = project(files).analysis if "{{>" in body else Analysis(header + body)
        template = Template(analysis.prompts()[0].nodes, {}, analysis.settings, is_for_application=True)
        values = Filling(given)
        vars(values).update(limits)
        try:
            return prompt_text(template.fill(values))
        except Unfillable as error:
            return (
                error.code,
                error.node.name if isinstance(error.node, Call) else error.node.text,
                error.reason,
            )

    return fill


@pytest.mark.parametrize(
    ("body", "given", "text"),
    [
        (
            "{{x}} {{xs.a}} {{xs.b.c}} {{xs.d}}",
            {"x": 1, "xs": {"a": "A", "b": {"c": 2}, "d": 1.5}},
            "1 A 2 1.5",
        ),
        ("{{x.first_name}} $$add({{x.item_count}},1)", {"x": {"First name": "A", "Item count": 2}}, "A 3"),
        ("$$add({{x}},1) {{#with 2}}$$add({{this}},1){{/with}}", {"x": Number.ONE}, "2 3"),
        ("{{maybe}}{{json maybe}}{{messages maybe}}{{media url=maybe}}.", {}, "."),
        ("{{maybe}}{{json maybe}}{{messages maybe}}{{media url=maybe}}.", {"maybe": None}, "null."),
        ("{{messages maybe}}", {"maybe": [TURN]}, '{{role "user"}}\nHello'),
        ("{{media url=maybe}}{{x}}", {"maybe": "", "x": None}, "null"),
        ("`{{other}}` `{{other.a}}`", {}, "`{{other}}` `{{other.a}}`"),
        ("{{json x indent=xs}}", {"x": [1], "xs": 1}, "[\n 1\n]"),
        ("{{#each xs}}{{json this}}{{this}}{{/each}}", {"xs": [[1, 2], [3]]}, "[1,2][1, 2][3][3]"),
        (
            "{{#each xs}}{{this}}{{../x}}{{@index}} {{/each}}",
            {"xs": list("abcd"), "x": 7},
            "a70 b71 c72 d73 ",
        ),
        ("{{#each xs}}{{this}}{{else}}none{{/each}}", {"xs": list("abcd")}, "abcd"),
        ("{{history}}", {"history": 'Said "a"'}, 'Said "a"'),
        ("a{{history}}b", {}, "a{{history}}b"),
        ("a{{history}}b", {"history": [TURN]}, 'a{{role "user"}}\nHello\n{{role "assistant"}}b'),
        ("  {{> lines}}\nz", {"x": "b\nc\n"}, "  a\n  b\n  c\nz"),
        ("  {{> lines}}\nz", {"x": "b\n\n"}, "  a\n  b\n  \nz"),
        ("  {{> lines}}\nz", {"x": ""}, "  a\nz"),
        ("  {{> sum}}\nz", {"x": 1}, "  a\n  2z"),
    ],
)
def test_values_give_their_text(fill, body, given, text):
    assert fill(body, given) == text


@pytest.mark.parametrize(
    ("body", "node"),
    [
        ("{{x}}", "{{x}}"),
        ("`{{x}}`", "{{x}}"),
        ("{{json x}}", "x"),
        ("{{messages x}}", "{{messages x}}"),
        ("{{media url=x}}", "x"),
        ("$$add({{x}},{{xs}})", "{{x}}"),
    ],
)
def test_a_name_without_a_value_is_an_error_at_its_place(fill, body, node):
    assert fill(body, {}) == (UNDEFINED, node, "`x` has no value")
    assert fill(body, {"x": MISSING}) == (UNDEFINED, node, "this case has no `x`")


@pytest.mark.parametrize(
    ("body", "given", "code", "node", "reason"),
    [
        ("{{other}}", {}, UNDEFINED, "{{other}}", "`other` has no value"),
        ("`{{other.a}}`", {"other": {}}, UNDEFINED, "{{other.a}}", "the value of `other` has no `other.a`"),
        (
            "{{#each xs}}`{{a}}`{{/each}}",
            {"xs": [{"A": 1}]},
            UNDEFINED,
            "{{a}}",
            "an item of `xs` has no `a`",
        ),
        ("{{#with 1}}{{a}}{{/with}}", {}, UNDEFINED, "{{a}}", "this place has no `a`"),
        (
            "{{#each x}}{{/each}}",
            {"x": 1},
            "bad-block",
            "x",
            "`#each` needs a list or an object, and `x` is neither",
        ),
        (
            "{{messages x}}",
            {"x": 1},
            "bad-message",
            "{{messages x}}",
            "`x` must be a list of messages, but it",
        ),
        (
            "{{media url=x}}",
            {"x": "ftp://a"},
            "bad-file",
            "x",
            "Cannot use `ftp://a` as an image: a URL must",
        ),
        ("{{x}}", {"x": CYCLE}, "evaluation-failed", "{{x}}", "in the value of `x`: Nesting"),
        (
            "$$add({{other}},1)",
            {"other": CYCLE},
            "evaluation-failed",
            "{{other}}",
            "in the value of `other`: Nest",
        ),
    ],
)
def test_an_error_has_its_code_its_place_and_its_reason(fill, body, given, code, node, reason):
    found = fill(body, given)
    assert found[:2] == (code, node) and found[2].startswith(reason)


CHARACTERS = "Loops make more than the limit of 32,000,000 characters"
IMAGES = "The images add up to more than the limit of 100 MiB"


@pytest.mark.parametrize(
    ("body", "x", "limit", "needed", "node", "reason"),
    [
        (
            "a{{this}}",
            0,
            "steps_left",
            2 * 3,
            "{{#each xs}}",
            "Loops make more than the limit of 2,000,000 pieces",
        ),
        ("$$add(1,1)", 0, "calls_left", 2, "add", "Loops make more than the limit of 20,000 calls"),
        ("{{> sum x=1}}.", 0, "calls_left", 2, "add", "Loops make more than the limit of 20,000 calls"),
        (
            "{{#if this}}$$add(1,1){{/if}}",
            0,
            "calls_left",
            2,
            "add",
            "Loops make more than the limit of 20,000 calls",
        ),
        ("{{json ../x}}", [1], "characters_left", 2 * 3, "../x", CHARACTERS),
        ("{{../x}}", ["a" * 200], "characters_left", 2 * 204, "{{../x}}", CHARACTERS),
        ("{{messages ../x}}", [TURN] * 2, "characters_left", 4 * 205, "{{messages ../x}}", CHARACTERS),
        ("{{media url=../x}}", URL, "image_bytes_left", 2 * 30, "../x", IMAGES),
        ("{{messages ../x}}", [PICTURE], "image_bytes_left", 2 * 30, "{{messages ../x}}", IMAGES),
        (
            "\n  {{> lines x=../x}}\n",
            "b\nc",
            "characters_left",
            2 * (5 + 2 * 2),
            "{{> lines x=../x}}",
            "Indented fragments make more than the limit of 32,000,000 characters",
        ),
    ],
)
def test_two_rounds_of_a_loop_use_up_so_much_of_a_limit(fill, body, x, limit, needed, node, reason):
    loop, given = "{{#each xs}}" + body + "{{/each}}", {"xs": [1, 2], "x": x}
    assert fill(loop, given, **{limit: needed}) == fill(loop, given)
    assert fill(loop, given, **{limit: needed - 1}) == (LIMIT, node, reason)


def test_only_loops_are_limited(fill, monkeypatch):
    assert fill("{{#if x}}$$add(1,1){{json x}}{{/if}}", {"x": 1}, calls_left=0, characters_left=0) == "21"
    assert fill("{{#each xs}}{{/each}}$$add(1,1)", {"xs": [1]}, calls_left=0) == "2"
    monkeypatch.setattr(template_module, "MAX_FILLED_IN", 4)
    loops = "{{#each xs}}{{this}}{{/each}}{{#each x}}{{/each}}"
    assert (fill("{{x}}", {"x": "abcde"}), fill(loops, {"xs": ["ab", "cd"]})) == ("abcde", "abcd")
    assert fill(loops, {"xs": ["ab", "cde"]}) == (
        LIMIT,
        "{{#each xs}}",
        "Loops make more than the limit of 4 characters",
    )


def test_a_loop_shares_the_long_text_of_one_value():
    analysis = Analysis(HEADER + "{{#each xs}}{{this}}{{/each}}")
    template = Template(analysis.prompts()[0].nodes, {}, analysis.settings, is_for_application=True)
    first, again, other = template.fill(Filling(xs=[long := ["a" * 96], long, ["b" * 96]]))
    assert first is again and (len(first), other[2]) == (100, "b")


def test_rounds_are_joined_at_once_while_they_hold_texts_and_integers_and_fit():
    def joined(item, room=100):
        values = Filling(x=7)
        values.characters_to_join = room
        body = [
            "- ",
            *(Variable(0, 0, "", name, fields) for name, fields in [("#0", ("a",)), ("x", ()), ("i", ())]),
        ]
        text = text_of_rounds(body, 2, {"#0": [{"a": "one"}, item], "i": range(2)}, values)
        return text, values.characters_to_join

    assert [joined({"a": "two"}, room) for room in (15, 14, 13)] == [
        ("- one70- two71", 1),
        ("- one70- two71", 0),
        (None, 13),
    ]
    assert {joined(item) for item in ({"a": 2}, {}, "a")} == {(None, 100)}


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"\xff\xd8\xff", "jpeg;base64,/9j/"),
        (b"GIF89a", "gif;base64,R0lGODlh"),
        (b"RIFF\n\n\n\nWEBP", "webp;base64,"),
    ],
)
def test_an_image_is_known_by_its_first_bytes(project, monkeypatch, content, kind):
    monkeypatch.setattr(images, "MAX_IMAGE_BYTES", len(content))
    reader = project({"a.prompt": "", "a.png": content, "b.png": content + b" "}).analysis.settings.reader
    assert images.image_at("a.png", reader).url.startswith(f"data:image/{kind}")
    for path, reason in ("b.png", "it is larger than the limit"), ("", "it is empty$"):
        with pytest.raises(BadFile, match=f"Cannot use `{path}` as an image: {reason}"):
            images.image_at(path, reader)


def test_a_url_is_taken_as_it_is_up_to_the_limit(monkeypatch):
    monkeypatch.setattr(images, "MAX_IMAGE_BYTES", 28)  # which base64 pads to 30, in 40 letters
    for url in "data:image/png;base64," + "A" * 39 + ",", "HTTPS://a.example/b":
        assert images.image_at(url, None) == Image(url)
    with pytest.raises(BadFile, match="larger than the limit"):
        images.image_at("data:image/png;base64," + "A" * 41 + ",", None)


def test_a_call_of_a_declared_tool_becomes_a_tool_call():
    [variant] = promptls.variants(with_tools('Go $$add(1,1){{role "assistant"}}##timer(5)'))
    asked, answered = variant.messages
    assert asked["content"] == "Go 2"
    assert answered["tool_calls"][0]["function"] == {"name": "timer", "arguments": '{"minutes": 5}'}


def test_a_call_in_a_list_gives_no_token_of_its_own():
    tokens = promptls.tokenize("$$add(1,1) [1, $$add(1,2)] $$add(2,2)")
    assert [token.value for token in tokens] == [2, [1, 3], 4]


def test_what_follows_dotprompts_history_is_the_assistants(project):
    prompt = promptls.load(project({"a.prompt": "{{history}}Hi"}).path)
    assert prompt.messages(history=[TURN]) == [TURN, {"role": "assistant", "content": "Hi"}]


def test_messages_on_a_variable_that_holds_none_is_text_unless_an_application_gives_some(project):
    prompt = promptls.load(project({"a.prompt": "---\nvars: {x: word}\n---\n{{messages x}}"}).path)
    assert prompt.messages() == [{"role": "user", "content": "{{messages x}}"}]
    assert prompt.messages(x=[TURN]) == [TURN]
