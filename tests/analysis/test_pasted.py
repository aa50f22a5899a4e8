"""What would change a pasted prompt, or misread its table, is told."""

import pytest

import promptls
from promptls.analysis.file import Analysis
from promptls.syntax.text import apply_edits


@pytest.mark.parametrize(
    "text",
    [
        "Source [{{id}}]: text",
        "[{{speaker}}]: hello",
        "[{{doc.id}}] The text",
        "As [Source {{k}}] says",
        "See document [{{name}}] below",
        "Cite it so [doc1.pdf]",
        "It rained [annual report.docx].",
        "It rained [doc2] and snowed",
        "It rained [smith2020] and snowed",
        "Instructions\n===\nAnswer in French.",
        "Output format\n===\n- one\n- two",
        "You help.\n\nRules of the House\n===\nBe kind.",
        "How to use the tool\n===\n\nCall it once.",
    ],
)
def test_the_escape_keeps_the_text(text):
    [problem] = Analysis(text).problems()
    assert (problem.code, problem.severity) == ("looks-literal", "warning")
    escaped = apply_edits(text, problem.fixes[0].edits)
    assert promptls.check(escaped) == []
    assert promptls.expand(escaped) == [text]


@pytest.mark.parametrize(
    "text",
    [
        "Solve it. [{{hint}}]",
        "Answer[ in {{language}}]:",
        "Answer [in {{language}}]: now",
        "[Context: {{context}}] Go",
        "Build it[ with Node.js] now",
        "Hello\n===\nGoodbye",
        "Baseline\n===\nBe <brief|kind>.",
        "Write a poem\n===\nCompose a verse.",
        "What is 1+1?\n===\nAdd one and one.",
        "Instructions\n\n===\n\nAnswer in French.",
        "Solve this.\n\nAnswer\n===\nDo this.\n\nAnswer",
        "---\nignore: [looks-literal]\n---\nInstructions\n===\nAnswer in French.",
    ],
)
def test_what_is_meant_gets_no_warning(text):
    assert promptls.check(text) == []


def test_a_separator_under_a_title_can_be_kept():
    text = "Instructions\n===\nAnswer in French."
    kept = apply_edits(text, Analysis(text).problems()[0].fixes[1].edits)
    assert promptls.check(kept) == []
    assert promptls.expand(kept) == promptls.expand(text)


@pytest.mark.parametrize("rows", ['{"q": 1}\n{"q": 2}\n', '\ufeff\r\n{"q": 1}\r\n\r\n{"q": 2}'])
def test_json_lines_under_the_wrong_suffix(project, rows):
    [(code, _, message)] = project({"t.json": rows, "a.prompt": "---\ncases: t.json\n---\n{{q}}"}).problems
    assert code == "bad-file" and "JSON Lines" in message and ".jsonl" in message
    assert project({"t.jsonl": rows, "a.prompt": "---\ncases: t.jsonl\n---\n{{q}}"}).texts == ["1", "2"]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [('```\n{"q": 1}\n```', "code fence"), ('// a\n{"q": 1}', "no comments"), ('{"q": 1} 2', "more follows")],
)
def test_what_is_no_json_is_named(project, rows, cause):
    [(_, _, message)] = project({"t.jsonl": rows, "a.prompt": "---\ncases: t.jsonl\n---\n{{q}}"}).problems
    assert cause in message


@pytest.mark.parametrize(
    ("rows", "body", "count"),
    [
        ("What is 2+2?,4\nAnd 3+3?,6\n", "{{question}} {{answer}}", 1),
        ("France,Paris\nPeru,Lima\n", "{{country}}", 1),
        ("question,answer\na,b\n", "{{question}} {{topic}}", 0),
        ("question,answer\na,b\n", "{{questoin}}", 0),
    ],
)
def test_a_table_without_a_header(project, rows, body, count):
    problems = project({"t.csv": rows, "a.prompt": f"---\ncases: t.csv\n---\n{body}"}).problems
    assert problems
    assert sum("has no header" in message for _, _, message in problems) == count


def test_a_table_under_data_names_the_row_that_it_took_for_a_header(project):
    made = project(
        {"t.csv": "France,Paris\nPeru,Lima\n", "a.prompt": "---\ndata: {r: t.csv}\n---\n{{r.city}}"}
    )
    assert made.problems[0][2].endswith("taken as the header, so the columns are `France`, `Paris`")


@pytest.mark.parametrize("call", ["$$gcd({{n}},1)", "##gcd({{n}},$$add({{this}},{{@index}}))"])
def test_a_call_in_a_loop_over_an_undeclared_list_stays_with_its_block(call):
    text = "{{#each xs}}" + call + "{{/each}}"
    [warning] = promptls.check(text)
    assert warning.message.startswith("`xs` is not declared")
    assert [each.text for each in promptls.variants(text)] == [text]
    assert "error" in [each.severity for each in promptls.check(text + call)]


@pytest.mark.parametrize("path", ["@index", "@last", "../x", "~ ../../x ~"])
def test_a_path_of_a_loop_outside_any(path):
    body = "{{x}} {{" + path + "}}"
    text = "---\ninput: {schema: {x: string}}\n---\n" + body
    [problem] = Analysis(text).problems()
    assert (problem.code, problem.severity) == ("undefined-variable", "warning")
    assert [promptls.check(apply_edits(text, fix.edits)) for fix in problem.fixes] == [[]] * ("/" in path)
    assert promptls.check(body) == []
