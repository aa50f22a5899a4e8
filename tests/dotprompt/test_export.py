"""What `pin --format dotprompt` writes gives, in npm's dotprompt, the request that `load` gives."""

import base64
from pathlib import Path

import pytest
from hypothesis import Phase, given, note, settings
from hypothesis import strategies as st

import promptls
from promptls.analysis.file import Analysis
from promptls.cli.main import main
from promptls.rewriting.dotprompt.export import export
from promptls.workspace.files import Files
from promptls.workspace.project_files import surroundings_of
from promptls.workspace.reader import reader_for
from tests.dotprompt.reference import trimmed
from tests.dotprompt.templates import HISTORY, INPUT, Writer

HEADER = f"""{INPUT}vars:
  tone: [calm, "{{{{loud}}}}", "a\\\\", "{{", "}}", ""]
  shots: [[{{q: one, a: 1}}, {{q: "two\\n", a: 0}}]]
include: {{rules: rules.prompt}}
"""
RULES = "%% A comment\nBe <brief|kind>, {{@root.text}}.\n"
OURS = [
    *("{{@root.tone}}", "{{> rules}}", "$$add(1,2)", "\\[x\\]", "\\<a\\|b\\>", "\n%% A comment\n"),
    *("{{ a b }}", "{{{{ - }}}}", "\\{{ - }}", "`{{@root.nobody}}`", "x{ {{~@root.text~}} }x"),
    "{{#if @root.tone}}\nToned\n{{else}} Plain {{/if}}",
    "{{#ifEquals @root.text @root.shots.[0].q}}Same{{/ifEquals}}",
    "{{#each @root.shots}}\n{{@index}} {{q}} $$add({{a}},1){{#if @root.any}} {{a}}{{/if}}\n{{/each}}",
]
PNG = b"\x89PNG\r\n\x1a\n...."


class MatrixWriter(Writer):
    """Adds what only we have, and leaves out what an export refuses."""

    is_for_export = True

    def word(self, place):
        first, second = self.printed(place), self.random.choice(["b", " ", "{{@root.tone}}"])
        groups = [f" <{first}|{second}> ", f" [Also {first}] "]
        return self.random.choice([super().word(place), *groups, *OURS])

    def partial(self, place):
        return "x" + super().partial(place)  # so that it is not indented

    def history(self):
        return self.random.choice(["{{history}}", '{{role "system"}}Before{{messages history}}'])

    def save(self, folder, source, values):
        (folder / "rules.prompt").write_text(RULES)
        return super().save(folder, source, values)


def exported(path, wording):
    analysis = Analysis(path.read_text(encoding="utf-8"), surroundings_of(reader_for(Files(), path)))
    return export(analysis, 0, wording)


@settings(max_examples=40, phases=[Phase.generate])
@given(st.randoms(use_true_random=True))
def test_an_export_gives_the_messages_of_its_wording(reference, tmp_path_factory, random):
    writer = MatrixWriter(random)
    source = f"---\n{HEADER}---\n{writer.template()}"
    values = writer.values()
    path = writer.save(tmp_path_factory.mktemp("case"), source, values)
    wordings = promptls.load(path).wordings()
    number = random.randrange(len(wordings))
    written = exported(path, number).source
    note(f"{source}\n{writer.partials}\n{values}\n{written}")
    assert reference.messages(written, values) == trimmed(wordings[number].messages(**values))


@pytest.fixture
def pin(tmp_path, monkeypatch, capsys, user_settings):
    """Exports a file with one wording, and gives the exit code, the output and the errors."""
    monkeypatch.chdir(tmp_path)
    Path("a.png").write_bytes(PNG)
    Path("_part.prompt").write_text("{{q}}\n")
    Path("t.jsonl").write_text('{"q": "Why?", "tags": ["a"], "none": null, "role": "x", "unused": 1}\n')

    def pin(header, body):
        source = f"---\n{header}\n---\n{body}\n"
        Path("a.prompt").write_text(source)
        code = main(["pin", "a.prompt", "--format", "dotprompt"])
        assert Path("a.prompt").read_text() == source
        return code, *capsys.readouterr()

    return pin


def test_the_settings_take_dotprompts_keys(pin, reference):
    schema = "{type: object, properties: {reply: {enum: ['1e3', 'no']}}}"
    header = (
        "model: openai/small\ncases: t.jsonl\nconfig: {max_tokens: 9, top_k: 2, stop: END, temperature: 0}"
    )
    code, source, errors = pin(f"{header}\nexpect: {{schema: {schema}}}", "{{q}} {{role}} {{json tags}}")
    assert (code, errors) == (0, "warning: left out, as no part of the request: `cases`\n")
    rendered = reference.render(source, {"q": "Why?", "role": "x", "tags": ["a"]})
    assert rendered["messages"] == [{"role": "user", "content": [{"text": 'Why? x ["a"]'}]}]
    properties = {"q": {"type": "string"}, "role": {"type": "string"}, "tags": {}}
    assert rendered["raw"] == {
        "model": "openai/small",
        "config": {"temperature": 0, "maxOutputTokens": 9, "topK": 2, "stopSequences": ["END"]},
        "input": {"schema": {"type": "object", "properties": properties, "required": ["q", "role", "tags"]}},
        "output": {
            "format": "json",
            "schema": {"type": "object", "properties": {"reply": {"enum": ["1e3", "no"]}}},
        },
    }


def test_messages_are_trimmed_and_a_history_keeps_the_role(pin, reference):
    body = (
        '{{role "system"}}\nBe kind.\n{{role "user"}}\n{{messages history}}\n{{media url="a.png"}}\n{{q}}\n'
    )
    _, source, errors = pin("input: {schema: {q: string, history: any}}", body)
    rendered = reference.render(source, {"q": "Why?", "history": HISTORY})
    image = {"media": {"url": "data:image/png;base64," + base64.b64encode(PNG).decode()}}
    assert rendered["messages"][0] == {"role": "system", "content": [{"text": "Be kind."}]}
    assert rendered["messages"][3:] == [{"role": "user", "content": [image, {"text": "Why?"}]}]
    assert rendered["raw"]["input"]["schema"]["required"] == ["q"]
    assert "pass `history` to Dotprompt as `messages`" in errors


def test_an_optional_input_without_a_value_gives_nothing(pin, reference):
    _, source, _ = pin("input: {schema: {'a?': any, 'b?': string}}", "See {{json a}} and {{media url=b}} so")
    assert reference.messages(source, {}) == promptls.load("a.prompt").messages()


@pytest.mark.parametrize(
    "body",
    [
        "{{a}}{{b}}",
        "{{#if b}}{{a}}{{/if}}{{#if a}}{{b}}{{/if}}",
        "{{#each list}}{{@root.text.length}}{{/each}}",
        "{{#each list}}{{#each @root.list}}{{../this}}.{{/each}}{{/each}}",
    ],
)
def test_an_export_avoids_the_quirks_of_handlebars(pin, reference, body):
    values = {"a": 1, "b": 2, "text": "", "list": [1, 1]}
    _, source, _ = pin("input: {schema: {a: any, b: any, text: any, list: any}}", body)
    assert reference.messages(source, values) == promptls.load("a.prompt").messages(**values)


def test_an_unguided_expect_is_dropped_with_a_warning(pin):
    code, source, errors = pin("expect: int\noutput: null", "Add 3 and 4.")
    assert (code, source) == (0, "---\nconfig: {}\n---\nAdd 3 and 4.\n")
    assert "`expect` is left out" in errors and "`output`" not in errors


@pytest.mark.parametrize("expect", ["", "expect: int", "expect: {schema: {type: object}}"])
def test_an_output_that_expect_replaces_is_dropped_with_a_warning(pin, expect):
    code, source, errors = pin(f"output: {{schema: {{total: integer}}}}\n{expect}", "Add 3 and 4.")
    assert code == 0
    assert ("total" not in source) == ("`output` is left out" in errors) == bool(expect)


@pytest.mark.parametrize(
    ("header", "body", "message"),
    [
        (
            "inputs: [n]",
            "Is $$add({{n}},1)",
            "`$$add({{n}},1)` at line 4, column 4 is a call on the input `n`",
        ),
        ("cases: t.jsonl", "{{tags}}", "`{{tags}}` at line 4, column 1 can be a list"),
        ("cases: t.jsonl", "{{none}}", "can be null"),
        ("input: {schema: {o: {a: string}}}", "{{o}}", "can be an object"),
        ("model: a/b\nconfig: {seed: 1}", "Hi", "`config.seed` at line 3 has no spelling"),
        ("expect: int\nguided: true", "Hi", "`expect` at line 2 is guided as"),
        ("expect: call\nfunctions: {f: {parameters: {type: object}}}", "Hi", "asks for a tool call"),
        ("inputs: [q]", '{{role "developer"}}{{q}}', "starts a `developer` message"),
        ("inputs: [q]", "A\n  {{> part}}", "`{{> part}}` at line 5, column 3 indents"),
        ("inputs: [q, h]", "{{#if q}}{{messages h}}{{/if}}", "stands in a block"),
        ("inputs: [g, h]", "{{messages g}}{{messages h}}", "a second history"),
        ("input: {default: {u: a.png}}", "{{media url=u}}", "has a file as its default"),
        ("inputs: [q]", "{{q}} <<<dotprompt:history>>>", "no way to write the text"),
    ],
)
def test_what_cannot_be_written_is_named(pin, header, body, message):
    code, source, errors = pin(header, body)
    assert code != 0 and not source
    assert message in errors
