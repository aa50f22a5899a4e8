"""What a unit is, and the source that is left without it."""

import pytest

from promptls.analysis.file import Analysis
from promptls.rewriting.outcomes import Unwritable
from promptls.rewriting.sentences import sentences
from promptls.rewriting.units import MAX_UNITS, Units, as_optional, deletion
from promptls.syntax.text import apply_edits
from tests.projects import Project

HEAD = "---\ncases: [{q: a, docs: [x], h: [{role: user, content: hi}]}, {q: b, docs: [], h: []}]\n---\n"
FULL = "This line is as wide as its author lets one be, so it has to"
LONG = "This sentence is here to make its line a long one, so it goes on" + ", and on" * 5 + "."


def units_of(text, wording=0):
    return Units(Analysis(text), 0, wording)


def texts(units):
    return [unit.text for unit in units.all]


def without(units, *gone):
    return units.without([texts(units).index(text) for text in gone])


def sent(analysis):
    return [[message["content"] for message in variant.messages] for variant in analysis.variants()]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("One. Two.\n\n  Three", ["One. Two.", "Three"]),
        ("- a\n  b\n  - c\n1. d\ne", ["- a\n  b", "- c", "1. d", "e"]),
        ("- a\n  {{q}}\n- b", ["- b"]),
        ("a\n```\nb\n\n%% c\n```\nd", ["a", "```\nb\n\n%% c\n```", "d"]),
        ("a\n~~~\n{{q}}\nb\n~~~", ["a"]),
        ("a\n```\nopen\n", ["a", "```\nopen"]),
        ("a\nx | y\n--|--\n1 | 2\nb", ["a", "x | y\n--|--\n1 | 2", "b"]),
        ("| x |\n|---|\n| {{q}} |\nb", ["b"]),
        (f"{FULL}\nstop. Then\nb", [f"{FULL}\nstop. Then", "b"]),
        (f"{FULL}\nstop. {FULL}\ngo.\nb", [f"{FULL}\nstop.", f"{FULL}\ngo.", "b"]),
        (f"{FULL}\nStop\n{FULL}\nnote: a\n{FULL}.\nb", [FULL, "Stop", FULL, "note: a", f"{FULL}.", "b"]),
        (f"- {LONG} Then\n  stop.", [f"- {LONG} Then\n  stop."]),
        ("请回答" * 10 + "。" + "不要说" * 10 + "。", ["请回答" * 10 + "。", "不要说" * 10 + "。"]),
        ('<rules>\na\n<shot id="1"><b>\n</rules>\n<tone>warm</tone>', ["a", "<tone>warm</tone>"]),
        ('a\n{\n  "b": {\n    "c": 1\n  }\n}\nd {\ne', ["a", '{\n  "b": {\n    "c": 1\n  }\n}', "d {", "e"]),
        ("Title\n---\na\n\n---", ["Title\n---", "a", "---"]),
        ('{{role "system"}}a\n%% b\n{{! c\nd }} e\n{{role "user"}}Say {{q}}', ["a", "e"]),
        ("{{#each docs}}\nNext:\n- {{this}}\nAt {{@index}}\n{{else}}None{{/each}}", ["Next:", "None"]),
        ('a {{messages h}}\nb {{media url="https://example.com/a.png"}}\n{{json q}} c\nd', ["d"]),
        ("a{{#if q}}\nb\n{{/if}}c\nd", ["a", "b", "d"]),
        ("Be <kind|curt>.\n[a\nb]\n<c\nd|e\nf>", ["Be <kind|curt>.", "a", "b", "c", "d"]),
        ('[{{role "user"}}1+1?{{role "assistant"}}2]', ["1+1?", "2"]),
        ("Be <kind|{{q}}>.\n{{q}}\nSay $$add(1,2)", ["Say $$add(1,2)"]),
        (f"- {LONG} Answer {{{{q}}}}. Then stop.", [LONG, "Then stop."]),
        (f"{LONG} Say <yes. No|no. Yes> now.\nb", [LONG, "Say <yes. No|no. Yes> now.", "b"]),
        (f'{LONG} Use ##len("A. B") here.', [LONG, 'Use ##len("A. B") here.']),
    ],
)
def test_the_units(body, expected):
    analysis = Analysis(HEAD + body)
    units = Units(analysis, 0, 0)
    assert texts(units) == expected
    assert [analysis.source.slice(unit.range) for unit in units.all] == expected


def test_what_a_wording_does_not_send_is_no_unit():
    assert texts(units_of("x\n[a]\n<b\nc|d>", wording=3)) == ["x", "d"]


@pytest.mark.parametrize(
    "marked",
    [
        "Use fruit, e.g. Apples or i.e. Pears.¦ Pay 3.50 at https://a.example/b.c?d=E.¦ Why?¦ Go!",
        'Say "Hello. How are you?" first.¦ Say "Bye."¦ Use `a. B` (see A. Or B) too.',
        "Steps: 1. Read it.¦ 2. Answer it.¦ It costs 30.¦ Ask Dr. Lee or J. Doe in the U.S. Army.",
        "Don't say 'No. Never' to them.¦ It's rude.¦ See No. 5 etc. and so on... and on.",
        "answer briefly.¦ never guess approx. values",
        "Nenne ggf. Preise inkl. MwSt. und Versand.¦ Am 3. Oktober ist zu.¦ Отвечай, т.е. Кратко.¦ Это так.",
        "请回答。¦不要说「好。行」这样的话！¦谢谢",
        "Write this. ```py is no start. %% Nor this. === Nor this.",
    ],
)
def test_sentences(marked):
    line = marked.replace("¦", "")
    found = [line[start:end] for start, end in sentences(line, lambda _: True)]
    assert found == [part.strip() for part in marked.split("¦")]


@pytest.mark.parametrize(
    ("body", "gone", "left"),
    [
        ("a\nb\nc\n", "b", "a\nc\n"),
        ("a\nb", "b", "a"),
        ("a\n\nb\n\nc\n", "b", "a\n\nc\n"),
        ("a\n\nb\n\nc\n", "a", "b\n\nc\n"),
        ("a\n\nb\n\nc\n", "c", "a\n\nb\n"),
        ("a\n\n%% why\nb\n\nc\n%% end", "b", "a\n\n%% why\nc\n%% end"),
        ("a\n\nb\nc\n", "b", "a\n\nc\n"),
        ('{{role "system"}} a\nb\n', "a", '{{role "system"}}\nb\n'),
        (f"1. {LONG} Then you must stop.\n", LONG, "1. Then you must stop.\n"),
        (f"Begin. {FULL}\nstop. {LONG}\n", f"{FULL}\nstop.", f"Begin. {LONG}\n"),
        (f"Begin here, please. {LONG} Stop.\n", LONG, "Begin here, please. Stop.\n"),
    ],
)
@pytest.mark.parametrize(("mark", "head", "newline"), [("", "", "\n"), ("\ufeff", HEAD, "\r\n")])
def test_a_deletion_keeps_every_other_byte(body, gone, left, mark, head, newline):
    text, expected = (mark + (head + each).replace("\n", newline) for each in (body, left))
    units = units_of(text)
    assert units.without(()).source.text == text
    assert without(units, gone).source.text == expected
    unit = units.all[texts(units).index(gone)]
    assert apply_edits(text, [deletion(Analysis(text).source, unit.range)]) == expected


def test_a_bullet_goes_with_its_last_sentence():
    units = units_of(f"a\n\n- {LONG} Then you must stop.\n\nb\n\nc\n")
    assert without(units, LONG, "Then you must stop.", "b").source.text == "a\n\nc\n"


@pytest.mark.parametrize(
    ("text", "gone", "left"),
    [
        ("first\nyes|no", ["first"], "yes|no"),
        ("first\n\n---\nmodel: x\n---\nb", ["first"], "---\nmodel: x\n---\nb"),
        ("first\n# Title\n\n---\nmodel: x\n---\nb", ["first"], "# Title\n\n---\nmodel: x\n---\nb"),
        ("a [b\n```\nc\n```\nd] e", ["```\nc\n```"], "a [b\nd] e"),
        ("a\n%% why\nb\n", ["a", "b"], ""),
    ],
)
def test_the_rest_reads_as_it_did(text, gone, left):
    after = without(units_of(text), *gone)
    assert sent(after) == sent(Analysis(after.source.text)) == [[left]]


def test_an_emptied_message_is_dropped():
    units = units_of(HEAD + '{{role "system"}}\nBe kind.\n{{role "user"}}\n{{q}}')
    assert sent(units.without([0])) == [["a"], ["b"]]


def test_a_call_that_a_tool_answers_stays():
    head = "---\nfunctions: {f: {parameters: {type: object}}}\n---\n"
    assert texts(units_of(head + 'a{{role "assistant"}}##f(){{role "tool"}}b')) == ["a", "b"]


def test_a_variable_of_the_cases_stays_and_one_of_the_wording_may_go():
    units = units_of(
        "---\nvars:\n  n: [1, 2]\n  tone: [calm, wild]\nanswer: '{{n}}'\n---\nBe {{tone}}.\n{{n}}?", 1
    )
    assert texts(units) == ["Be {{tone}}."]
    assert sent(units.without(())) == [["Be wild.\n1?"], ["Be wild.\n2?"]]
    assert units.without([0]).source.text == "---\nvars:\n  n: [1, 2]\nanswer: '{{n}}'\n---\n{{n}}?\n"


def test_one_prompt_of_several():
    assert Units(Analysis("a\n===\nb\nc\n"), 1, 0).without([0]).source.text == "c\n"


def test_a_wording_that_reads_no_case_is_refused():
    with pytest.raises(Unwritable, match="does not read the cases"):
        units_of(HEAD + "Say <{{q}}|nothing>", wording=1)


def test_the_limit():
    assert len(units_of("a\n" * MAX_UNITS).all) == MAX_UNITS
    with pytest.raises(Unwritable, match="501 units, and the limit is 500"):
        units_of("a\n" * (MAX_UNITS + 1))


def test_a_fragment_is_written_out_only_when_it_loses_a_unit(tmp_path):
    files = {
        "a.prompt": "---\ninclude:\n  r: parts/r.prompt\n  t: t.md\n---\n{{> r}}\n\n{{> t}}\n\n{{> r}}\n",
        "parts/r.prompt": "%% rules\nr1\n{{> p}}\nr2\n",
        "_p.prompt": "p1\np2\n",
        "t.md": "\ufeff\r\nt1\r\n[t2] `[t]`\r\n",
    }
    units = Units(Project(tmp_path, files).analysis, 0, 0)
    assert [(unit.path, unit.range.start.line, unit.text) for unit in units.all] == [
        ("parts/r.prompt", 1, "r1"),
        ("_p.prompt", 0, "p1"),
        ("_p.prompt", 1, "p2"),
        ("parts/r.prompt", 3, "r2"),
        ("t.md", 1, "t1"),
        ("t.md", 2, "[t2] `[t]`"),
    ]
    with_r = "---\ninclude:\n  r: parts/r.prompt\n---\n{{> r}}\n\n"
    assert without(units, "t1").source.text == with_r + "\\[t2] `[t]`\n\n{{> r}}\n"
    assert without(units, "t1", "[t2] `[t]`").source.text == with_r + "{{> r}}\n"
    with_t = "---\ninclude:\n  t: t.md\n---\n"
    assert without(units, "p1").source.text == with_t + "r1\np2\nr2\n\n{{> t}}\n\nr1\np2\nr2\n"


def test_a_fragment_in_a_sentence_is_part_of_it(tmp_path):
    body = "Be {{> tone}} now.\nAnswer {{> question}}\nb"
    files = {"a.prompt": HEAD + body, "_tone.prompt": "calm", "_question.prompt": "{{q}}"}
    assert texts(Units(Project(tmp_path, files).analysis, 0, 0)) == ["Be {{> tone}} now.", "b"]


def test_a_fragment_that_cannot_be_written_out_has_no_units(tmp_path):
    files = {"a.prompt": "---\ninclude: {t: t.md}\n---\na\n{{> t}}", "t.md": "b\nDear {{name}}"}
    units = Units(Project(tmp_path, files).analysis, 0, 0)
    assert texts(units) == ["a"]
    assert "`{{name}}` would be read as a variable" in units.kept_whole["t.md"]


@pytest.mark.parametrize(
    ("text", "chosen", "expected"),
    [
        ("a\n- b\n- c\nd\n", [1, 2, 3], "a\n[- b\n][- c\n][d]\n"),
        ("a\n%% why\nb", [0], "[a]\n%% why\nb"),
        (f"{LONG} Then stop. Say bye.", [0, 1], f"[{LONG} ][Then stop. ]Say bye."),
        (f"{LONG} Then stop. Say bye.", [1, 2], f"{LONG}[ Then stop.][ Say bye.]"),
        ("```\na\n```\nb|c\nd\n3", [0, 1, 3], "```\na\n```\nb|c\nd\n<3|>"),
        ("---\nmatrix: {optional_brackets: null}\n---\na\nb", [1], "a\n<b|>"),
        ("---\nmatrix: {optional_brackets: ['((', '))']}\n---\na\nb", [0], "((a\n))b"),
    ],
)
def test_making_units_optional(text, chosen, expected):
    units = units_of(text)
    after = apply_edits(text, as_optional(Analysis(text), [units.all[number].range for number in chosen]))
    assert after.split("\n---\n")[-1] == expected
    assert sent(Analysis(after))[0] == sent(Analysis(text))[0]
