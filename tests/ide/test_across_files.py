"""Editor features for tables, fragments, roles and inputs."""

import pytest

from promptls.ide.completion import complete
from promptls.ide.definitions import definitions, links
from promptls.ide.expand_matrix import expand_actions
from promptls.ide.folding import folds
from promptls.ide.hover import hover
from promptls.ide.names import name_at
from promptls.ide.preview import preview
from promptls.ide.quick_fixes import quick_fixes
from promptls.ide.refactorings import refactorings
from promptls.ide.rename import rename_everywhere
from promptls.ide.symbols import symbols
from promptls.rewriting.outcomes import Unwritable
from promptls.syntax.text import Edit, Position, Range, Source, apply_edits
from tests.features import run_every_feature

HEADER = "---\ncases: t.csv\ndata: {row: rows.jsonl}\ninclude: {shots: _shots.prompt}\ninputs: [extra]\n---\n"
FILES = {
    "t.csv": 'Title,\n"A, B",Expected Answer\nx,1\ny,2\n',
    "rows.jsonl": '{"a": {"b": 1}, "options": ["p", "q"]}',
    "_shots.prompt": "<one|two> ```\n",
    "more/pets.txt": "dog",
    ".env": "",
}


@pytest.fixture
def with_body(project):
    return lambda body: project({**FILES, "a.prompt": HEADER + body})


def labels(made):
    return [each.label for each in complete(*made.at_cursor) if each.kind != "helper"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Say {{‸", ["row.options", "row.a.b", "a_b", "expected_answer", "extra", "> shots"]),
        ("$$add({{‸", ["row.a.b", "expected_answer", "extra"]),
        ("{{>‸", ["shots"]),
        ('{{role "‸', ["system", "developer", "user", "assistant", "tool"]),
        ("{{messages ‸", ["extra"]),
        ('`{{role "‸`', []),
        ("a >‸", []),
        ("The end.‸", []),
    ],
)
def test_what_is_offered(with_body, body, expected):
    assert labels(with_body(body)) == expected


@pytest.mark.parametrize(
    ("body", "label", "result"),
    [
        ("{{‸", 'role "system"', '{{role "system"}}'),
        ("a {{ro‸}}", 'role "user"', 'a {{role "user"}}'),
        ("{{role 'us‸r'}} a", "user", "{{role 'user'}} a"),
        ("{{role ‸", "tool", '{{role "tool"}}'),
        ("[{{>‸]", "shots", "[{{> shots}}]"),
        ("{{row.options.‸", "row.options.1", "{{row.options.1}}"),
        ('##is_palindrome("a {{ex‸}}")', "extra", '##is_palindrome("a {{extra}}")'),
    ],
)
def test_what_is_inserted(with_body, body, label, result):
    analysis, position = with_body(body).at_cursor
    [item] = [each for each in complete(analysis, position) if each.label == label]
    assert apply_edits(analysis.source.text, [Edit(item.range, item.text)]) == HEADER + result


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("cases: ‸", ["more/", "rows.jsonl", "t.csv"]),
        ("data: {pet: more/p‸}", ["pets.txt"]),
        ('include:\n  x: "‸', ["_shots.prompt", "more/", "rows.jsonl", "t.csv"]),
        ("include: ‸", []),
        ("cases: ../‸", []),
        ("cases:\n  - a: ‸", []),
    ],
)
def test_paths_complete(project, entry, expected):
    assert labels(project({**FILES, "a.prompt": f"---\n{entry}\n---\n"})) == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("{{expected_a‸nswer}}", "Column `Expected Answer` of `t.csv`: 2 rows\n\n- `1`\n- `2`"),
        ("{{> sh‸ots}}", "Fragment `_shots.prompt`: 2 variants\n\n````text\n<one|two> ```\n````"),
        ('{{role "mo‸del"}}', "the role `assistant`"),
        ("$$add({{ex‸tra}},1)", "Input `extra`"),
    ],
)
def test_hover(with_body, body, expected):
    assert expected in hover(*with_body(body).at_cursor).page.text(as_markdown=True)


def defined_at(made):
    """Each place as its file's name and the text there."""
    paths = [(each.path or made.path, each.range) for each in definitions(*made.at_cursor)]
    return [(path.name, Source(path.read_text()).slice(span)) for path, span in paths]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("{{expected_a‸nswer}}", ("t.csv", "Expected Answer")),
        ("{{a_‸b}}", ("t.csv", '"A, B"')),
        ("{{row.opti‸ons}}", ("rows.jsonl", '"options"')),
        ("{{r‸ow.options}}", ("a.prompt", "row")),
        ("{{> sh‸ots}}", ("_shots.prompt", "")),
        ("{{messages ex‸tra}}", ("a.prompt", "extra")),
    ],
)
def test_definition(with_body, body, expected):
    assert defined_at(with_body(body)) == [expected]


def test_paths_are_links_if_they_may_be_read(project):
    analysis = project(
        {**FILES, "a.prompt": '---\ninclude: {a: "t.csv", b: .env, c: none.md}\n---\n'}
    ).analysis
    assert [(analysis.source.slice(each.range), each.target.name) for each in links(analysis)] == [
        ("t.csv", "t.csv")
    ]


TWO_INCLUDERS = {
    "a.prompt": "---\nvars: {x: [1, 2]}\ninclude: {f: _f.prompt}\n---\n{{x}} {{> f}}",
    "b.prompt": "---\nvars: {y: [1, 2, 3], x: 5}\ninclude: {g: _f.prompt}\n---\n{{> g}}{{y}}",
    "alone.prompt": "---\nvars: {x: 1}\n---\n{{x}}",
    "_f.prompt": "$$add({{x}},1)",
}


def test_an_open_fragment_knows_the_variables_of_its_includers(project):
    made = project({**TWO_INCLUDERS, "_f.prompt": "$$add({{‸x}},{{y}})"})
    assert made.problems == [] and labels(made) == ["y", "x"] and len(made.texts) == 6
    assert defined_at(made) == [("a.prompt", "x"), ("b.prompt", "x")]


def test_a_mistake_that_only_a_later_includer_causes_is_shown_in_the_fragment(project):
    made = project(
        {
            **TWO_INCLUDERS,
            "b.prompt": TWO_INCLUDERS["b.prompt"].replace("5", "five"),
            "_f.prompt": "‸$$add({{x}},1)",
        }
    )
    [(code, _, message)] = made.problems
    assert code == "argument-type" and message.startswith("For b.prompt: ")


def renamed(made, new_name):
    edits = rename_everywhere(made.analyses, made.path, name_at(*made.at_cursor).name, new_name)
    return {path.name: apply_edits(path.read_text(), each) for path, each in edits.items()}


def test_rename_follows_a_name_through_fragments(project):
    made = project({**TWO_INCLUDERS, "a.prompt": TWO_INCLUDERS["a.prompt"].replace("{{x", "{{‸x")})
    assert renamed(made, "z") == {
        name: text.replace("x", "z") for name, text in TWO_INCLUDERS.items() if name != "alone.prompt"
    }
    with pytest.raises(Unwritable, match=r"In .*: There is a variable called `y`"):
        renamed(made, "y")
    made.write("b.prompt", "---\ncases: [{x: 1}]\ninclude: {g: _f.prompt}\n---\n{{> g}}")
    assert "cases: [{z: 1}]" in renamed(made, "z")["b.prompt"]
    made.write("t.csv", "x\n1")
    made.write("b.prompt", "---\ncases: t.csv\ninclude: {g: _f.prompt}\n---\n{{> g}}")
    with pytest.raises(Unwritable, match=r"In b\.prompt: `x` is a column"):
        renamed(made, "z")


def test_a_fragment_is_renamed_and_its_file_stays(project):
    made = project(
        {
            "a.prompt": "---\ninclude: {f: _f.prompt, g: _g.prompt}\n---\n{{> ‸f}}{{> g}} \\{{> f}}",
            "_f.prompt": "a",
            "_g.prompt": "{{>f}}",
        }
    )
    assert renamed(made, "h") == {
        "a.prompt": "---\ninclude: {h: _f.prompt, g: _g.prompt}\n---\n{{> h}}{{> g}} \\{{> f}}",
        "_g.prompt": "{{>h}}",
    }


def applied(made, title, offer=refactorings):
    analysis = made.analysis
    [action] = [each for each in offer(analysis, made.span) if each.title.startswith(title)]
    new_files = action.new_files() if action.new_files else []
    made.path.write_text(apply_edits(analysis.source.text, action.edits()))
    for path, text in new_files:
        path.write_text(text)
    return made.path.read_text(), next(((path.name, text) for path, text in new_files), None)


def test_no_file_is_created_through_a_link(project):
    made = project({"a.prompt": "---\ncases:‸\n  - {q: a}\n---\n{{q}}"})
    for name in ("a-cases.csv", "_be_brief.prompt"):
        (made.folder / name).symlink_to("missing.txt")
    assert applied(made, "Move")[1][0] == "a-cases-2.csv"
    made = project({"a.prompt": "‸Be <brief|kind>.‸ Hi"})
    assert applied(made, "Extract the selection")[1][0] == "_be_brief2.prompt"
    assert not (made.folder / "missing.txt").exists()


def test_extract_to_a_fragment(project):
    made = project({"a.prompt": '‸Be <brief|kind>.\n\n{{role "user"}}\n‸Hi', "_be_brief.prompt": "taken"})
    before = made.texts
    assert applied(made, "Extract the selection") == (
        "---\ninclude:\n  be_brief2: _be_brief2.prompt\n---\n{{> be_brief2}}\nHi",
        ("_be_brief2.prompt", 'Be <brief|kind>.\n\n{{role "user"}}\n'),
    )
    assert made.texts == before


@pytest.mark.parametrize(
    "text", ["<a|‸b> c‸", "<‸a|b‸>", "`‸a‸`", "$$add(‸1‸,2)", "Say ‸a|b‸ twice\nnow", "a‸$$add(1,2)‸"]
)
def test_an_extraction_that_would_change_the_prompt_is_withheld(project, text):
    with pytest.raises(Unwritable):
        applied(project({"a.prompt": text}), "Extract the selection")


@pytest.mark.parametrize(
    ("table", "body", "header", "new_file"),
    [
        (
            "cases:‸\n  - {q: 'a, b', n: 007}\n  - {q: c, n: 2}",
            "{{q}}{{n}}",
            "cases: a-cases.csv",
            'q,n\n"a, b",007\nc,2\n',
        ),
        ("cases: ‸[{q: '1', n: ' 2'}]", "{{q}}{{n}}", "cases: a-cases.jsonl", '{"q": "1", "n": " 2"}\n'),
        ("cases: ‸[{q: a, n: ' b'}]", "{{q}}", "cases: a-cases.jsonl", '{"q": "a", "n": " b"}\n'),
        ("cases: ‸[{q: =A1}]", "{{q}}", "cases: a-cases.jsonl", '{"q": "=A1"}\n'),
        ("cases:‸\n  - q: [a, b]\n  - q: 1.10", "{{q}}", "cases: a-cases.yaml", "- q: [a, b]\n- q: 1.10\n"),
        (
            "vars:\n  case:‸\n    - {q: a}\n    - {q: b}",
            "{{case.q}}",
            "data:\n  case: a-case.csv",
            "q\na\nb\n",
        ),
    ],
)
def test_move_a_table_to_a_file(project, table, body, header, new_file):
    made = project({"a.prompt": f"---\n{table}\n---\n{body}"})
    before = made.texts
    text, (_, content) = applied(made, "Move the table")
    assert (text, content, made.texts) == (f"---\n{header}\n---\n{body}", new_file, before)


def test_expanding_keeps_markers_and_fragments(with_body):
    made = with_body('‸<{{role "system"}}|{{> shots}}> {{a_b}}')
    text, _ = applied(made, "Expand matrix", lambda analysis, span: expand_actions(analysis, span.start))
    assert text == HEADER + '{{role "system"}} {{a_b}}\n===\n{{> shots}} {{a_b}}'


def test_messages_are_symbols_and_fold(project):
    analysis = project(
        {"a.prompt": '{{role "system"}}\nBe kind.\n\n[{{role "user"}}\nHi]\n{{role "model"}}Yes'}
    ).analysis
    [prompt] = symbols(analysis)
    assert prompt.name == "Be kind."
    assert [(each.name, each.range) for each in prompt.children] == [
        ("system", ((0, 0), (1, 8))),
        ("user", ((3, 1), (4, 3))),
        ("assistant", ((5, 0), (5, 19))),
    ]
    assert {each[:2] for each in folds(analysis)} == {(0, 5), (0, 1), (3, 4)}


def test_the_preview_shows_one_cases_wordings_before_the_next(project):
    text = '---\nvars: {tone: [a, b], n: [1, 2]}\nanswer: "{{n}}"\n---\n'
    text += '{{role "system"}}{{tone}}{{role "user"}}{{n}}'
    paragraphs = list(preview(project({"a.prompt": text}).analysis, "a", 4, 3, []))
    assert paragraphs[:4] == [
        "a, line 5: 2 wordings × 2 cases",
        "── case 1, wording 1 · tone = a · n = 1\n▸ system\na\n▸ user\n1",
        "── case 1, wording 2 · tone = b · n = 1\n▸ system\nb\n▸ user\n1",
        "── case 2, wording 1 · tone = a · n = 2\n▸ system\na\n▸ user\n2",
    ]


def test_every_feature_copes_at_every_key(with_body):
    body = '{{role "user"}}[{{> shots}}]\n{{messages extra}} '
    body += '$$add({{row.a.b}},{{extra}}) ##is_palindrome("{{a_b}}")'
    made = with_body("")
    analysis = made.analysis
    analysis.edit(Edit((Position(0, 0), analysis.source.end), ""))
    for character in HEADER + body:
        end = analysis.source.end
        analysis.edit(Edit((end, end), character))
        run_every_feature(analysis, Range(analysis.source.end, analysis.source.end))
    assert [each.diagnostic for each in analysis.problems()] == [
        each.diagnostic for each in with_body(body).analysis.problems()
    ]


@pytest.mark.parametrize(
    ("text", "variants"),
    [
        ("Hi.‸[ First\n\nSecond]", ["Hi. First\n\nSecond", "Hi."]),
        ("<One\n\ntwo|Three‸>", ["One\n\ntwo", "Three"]),
        ("‸<a|One\n\ntwo|Three\n\nfour>!", ["a!", "One\n\ntwo!", "Three\n\nfour!"]),
    ],
)
def test_a_group_over_a_blank_line_is_offered_fragments(project, text, variants):
    made = project({"a.prompt": text})
    applied(made, "Move the paragraphs", quick_fixes)
    assert made.problems == [] and made.texts == variants
