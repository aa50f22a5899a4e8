"""One mistake gives one diagnostic, on a small range, with fixes that work."""

import pytest
from hypothesis import given

import promptls
from promptls.analysis.file import Analysis
from promptls.language import functions as built_ins
from promptls.language.config.project import read_project
from promptls.syntax.quota import MAX_FAULTY_LINES
from promptls.syntax.text import apply_edits
from promptls.workspace.files import Files
from tests.strategies import prompt_texts


def front(header, body="a"):
    return f"---\n{header}\n---\n{body}"


MISTAKES = [
    ("<a|b c.", "unclosed-choice", "<", "<a|b c>."),
    ("A <math teacher|patient tutor. Go", "unclosed-choice", "<", "A <math teacher|patient tutor>. Go"),
    ("<Be brief.|Say more, please. Go", "unclosed-choice", "<", "<Be brief.|Say more, please.> Go"),
    ("Go.[ Think, then act. Now", "unclosed-optional", "[", "Go.[ Think, then act.] Now"),
    ("Tea[, if you can. Now", "unclosed-optional", "[", "Tea[, if you can]. Now"),
    ('Say "<hi|good day" to them.', "unclosed-choice", "<", 'Say "<hi|good day>" to them.'),
    ("Go (in <Thai|old Dutch) now.", "unclosed-choice", "<", "Go (in <Thai|old Dutch>) now."),
    ("Be **<brief|very long** here.", "unclosed-choice", "<", "Be **<brief|very long>** here."),
    ("Be <brief|long (a page) here.", "unclosed-choice", "<", "Be <brief|long (a page) here>."),
    ("Ask <Mr. Smith|Dr. Jones.", "unclosed-choice", "<", "Ask <Mr. Smith|Dr. Jones>."),
    ("Go. [Think it over. Reply.", "unclosed-optional", "[", "Go. [Think it over.] Reply."),
    ("Be <brief|long.\n\nIf x > 3, stop", "unclosed-choice", "<", "Be <brief|long>.\n\nIf x > 3, stop"),
    (front('vars: {x: 1, y: "C# {{x}}"} #{{x}}', "{{x}}{{y}}"), "undefined-variable", "{{x}}", None),
    ("$$add(1)", "argument-count", "(1)", "$$add(1, 1)"),
    ("@@pow_mod()", "argument-count", "()", "@@pow_mod(@int, @int, @int)"),
    ("$$sort([1])", "unknown-function", "sort", "$$ascending_sort([1])"),
    ("$$power(2,3)", "unknown-function", "power", "$$exponentiation(2,3)"),
    ("$$sub(3,2)", "unknown-function", "sub", "$$subtraction(3,2)"),
    ("$$mul(3,2)", "unknown-function", "mul", "$$multiplication(3,2)"),
    ("$$min([3,2])", "unknown-function", "min", "$$min_value([3,2])"),
    ("On {{topic}, hi", "unclosed-variable", "{{topic}", "On {{topic}}, hi"),
    ("On {topic}}", "unclosed-variable", "{topic}}", "On {{topic}}"),
    ("Dear [recipient], hi", "looks-literal", "[recipient]", "Dear \\[recipient\\], hi"),
    ("Send [whoever] a note", "looks-literal", "[whoever]", "Send \\[whoever\\] a note"),
    (
        "Label it good|bad|odd and explain.",
        "looks-literal",
        "|bad|",
        "Label it good\\|bad\\|odd and explain.",
    ),
    ("Answer yes|no.", "looks-literal", "|", "Answer yes\\|no."),
    ("---\nvars:\n  x: 1\n  ---\nHi", "front-matter", "---", "---\nvars:\n  x: 1\n---\nHi"),
    ("%% mine\n---\nexpect: int\n---\na", "front-matter", "---", front("# mine\nexpect: int")),
    ("// mine\n\n---\nexpect: int\n---\na", "front-matter", "---", front("# mine\nexpect: int")),
    (front("expect: int\n%% mine"), "front-matter", "%%", front("expect: int\n# mine")),
    (front("vars: {x: !include a.txt}\nother: !mine 1", "{{x}}"), "front-matter", "!include", None),
    (front("vars: {x: 1, y: 'a {{x}} {{z}}'}", "{{x}}{{y}}"), "undefined-variable", "{{x}}", None),
    ("<a|b\\", "unclosed-choice", "<", "<a|b\\\\>"),
    ("<a|$$add(1, 2) c", "unclosed-choice", "<", "<a|$$add(1, 2) c>"),
    ("<a|{{ x }} c", "unclosed-choice", "<", "<a|{{ x }} c>"),
    ("<a|`b c`", "unclosed-choice", "<", "<a|`b c`>"),
    ("a [b|c d", "unclosed-optional", "[", "a [b|c d]"),
    ("<a [b|c>", "unclosed-optional", "[", "<a [b]|c>"),
    ("<a|b>>", "stray-bracket", ">", "<a|b>"),
    ("a b|c|d>", "stray-bracket", ">", "a <b|c|d>"),
    ("a $$add(1, 2)|b>", "stray-bracket", ">", "a <$$add(1, 2)|b>"),
    ("[a b]|c>", "stray-bracket", ">", "<[a b]|c>"),
    ("[a|b>", "stray-bracket", ">", "[a|b]"),
    ("< a|b>", "stray-bracket", ">", "<a|b>"),
    ("< a\\ | b >", "looks-like-choice", "< a\\ | b >", "<a\\\\|b>"),
    ("[a $$add(1,2] b", "call-syntax", "]", "[a $$add(1,2)] b"),
    ("$$sum([1,2)", "call-syntax", ")", "$$sum([1,2])"),
    ("$$add(1,[a b])", "call-syntax", "b", "\\$$add(1,\\[a b\\])"),
    ("$$ADD(1,2)", "unknown-function", "ADD", "$$add(1,2)"),
    ("$$sum(1,2)", "argument-count", "2", "$$sum([1,2])"),
    ("$$sum([1,a])", "argument-type", "a", None),
    ("$$add(@int,@int)", "not-executable", "@int", "@@add(@int,@int)"),
    ("##add(1,$$division(1,<0|0.0>))", "evaluation-failed", "$$division(1,<0|0.0>)", None),
    ("##sum( [1, 2] )", "spacing", " [1, 2] ", "##sum([1,2])"),
    ("\\\\<a|a>", "duplicate-alternative", "a", "\\a"),
    ("a[|]", "duplicate-alternative", "|", "a"),
    ("\\\\[TOPIC]", "looks-literal", "[TOPIC]", "\\\\\\[TOPIC\\]"),
    ("see [[Page]]", "looks-literal", "[[Page]]", "see \\[\\[Page\\]\\]"),
    ("Dear [first name], hi", "looks-literal", "[first name]", "Dear \\[first name\\], hi"),
    ("Say <a>yes|no</a>", "looks-literal", "|", "Say <a>yes\\|no</a>"),
    ("see [this][1]", "looks-literal", "[this]", "see \\[this\\][1]"),
    (front("title: 😀\nexpekt: int"), "front-matter", "expekt", front("title: 😀\nexpect: int")),
    (front("expect: int\nanswer: 1.5"), "front-matter", "1.5", None),
    (
        front("vars: {x: 1}\nanswer: ##add({{x}},2)"),
        "front-matter",
        "##add({{x}},2)",
        front("vars: {x: 1}\nanswer: '##add({{x}},2)'"),
    ),
]


@pytest.mark.parametrize(("text", "code", "shown", "mended"), MISTAKES)
def test_a_mistake(text, code, shown, mended):
    analysis = Analysis(text)
    [placed] = analysis.problems()
    assert (placed.code, analysis.source.slice(placed.range)) == (code, shown)
    results = [apply_edits(text, fix.edits) for fix in placed.fixes]
    assert results[:1] == ([mended] if mended else [])
    for result in results:
        assert code not in [each.code for each in promptls.check(result)]


@pytest.mark.parametrize(
    "text", ["$$foo([a],<1|2>)", "##foo(##bar([1,2]))", "$$add(1 2|3)", "$$add('\\[a', `|`", "[ TOPIC: a ]"]
)
def test_an_escape_keeps_the_text(text):
    escape = Analysis(text).problems()[0].fixes[-1]
    assert promptls.expand(apply_edits(text, escape.edits)) == [text]


@pytest.mark.parametrize(
    "text",
    [
        *("The [small] cat[s][ please]", "[Please ]go. [Think step by step.]", "[[very ]big ]dog", "[a][b]"),
        *(
            "Answer [briefly].",
            "I like tea|I like coffee",
            "Say hi.|Say bye.",
            "green tea|black coffee|water",
        ),
        *("\\frac{{a}+b}{c}", '{"a": {b}}', "{{x}^2}", "`{{x}`"),
        *("Explain this [step by step]", "Greet them [by name]", "Be [very] concise"),
        "%% ignore: spacing, looks-literal\n%% note\n[TOPIC] ##add(1 ,2)",
        *(
            front("expect: int\nanswer: 007"),
            front("expect: float\nanswer: 3/4"),
            front("name: a\ninput: {}"),
        ),
    ],
)
def test_no_diagnostic(text):
    assert promptls.check(text) == []


def test_an_error_cannot_be_silenced():
    assert promptls.check(front("ignore: unclosed-choice", "%% ignore: unclosed-choice\n<a|b"))


@given(prompt_texts())
def test_ranges_lie_in_the_text_and_every_mend_changes_it(text):
    analysis = Analysis(text)
    for placed in analysis.problems():
        start, end = placed.range
        assert analysis.source.clamp(start) == start <= end == analysis.source.clamp(end)
        for fix in placed.fixes:
            mended = apply_edits(text, fix.edits)
            assert mended != text
            promptls.check(mended)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("$$sum([1,[2]])", "must be a list of numbers, but item 2 is a list"),
        (front("vars: {x: [[1, a]]}", "$$sum({{x}})"), "but item 2 of the value `[1, a]` is a word"),
        ("$$sort([1])", "`ascending_sort` or `descending_sort`"),
        ("[First\n\nsecond]", "The `]` on line 3 lies past a blank line"),
        ("<a|First\n\nsecond\n>", "The `>` on line 4 lies past a blank line"),
        ("<First\n\nsecond|Other>", "The `>` on line 3 lies past a blank line"),
        ("<a|b\n\n> A quotation", "has no closing `>`"),
        ("<a|b\n\nx > 3, so x -> y", "has no closing `>`"),
        ("A [small cat\n\nIn (0, 1].", "has no closing `]`"),
        ("$$sort(", "`ascending_sort` or `descending_sort`"),
        ("$$power(2,", "`exponentiation`"),
    ],
)
def test_a_message_names_the_cause(text, message):
    assert message in promptls.check(text)[0].message


@pytest.mark.parametrize(
    "narrowed",
    [
        "Label it <good|bad|odd> and explain.",
        "Label it (<good|bad>) now.",
        'Reply with "<yes|no>" only.',
        "Reply with **<yes|no>**.",
        'Pick <"a"|"b"> now.',
        "Answer with <True|False>",
        "Reply with <YES|NO>",
    ],
)
def test_bare_bars_can_be_narrowed_to_their_words(narrowed):
    text = narrowed.replace("<", "").replace(">", "")
    assert apply_edits(text, Analysis(text).problems()[0].fixes[1].edits) == narrowed


@pytest.mark.parametrize(
    "text",
    [
        *("Dear [recipient]\n\nThanks.", "Send [recipient] my regards.", "Dear [récipient], hi"),
        *("Our [product] helps you.", "Hi [first name] welcome", "Write about [animal] today."),
    ],
)
def test_a_blank_to_fill_in_is_warned_of(text):
    assert [each.code for each in promptls.check(text)] == ["looks-literal"]


@pytest.mark.parametrize(
    "text",
    [
        *("You are [not] a robot.", "Give [just] the number.", "Make it short [and sweet]."),
        *("Explain [very briefly].", "Summarize the text [above].", "Think [hard] about it."),
        *("Hello there|Hi!", "Write a poem|write a story", "The Big Apple|London|Paris"),
        *("Tell me a joke|Tell me a story.", 'Return:\n{"name": "x",\n "age": {age}}'),
    ],
)
def test_what_was_meant_is_not_warned_of(text):
    assert promptls.check(text) == []


def test_a_variable_inside_a_value_of_the_config_is_warned_of(tmp_path):
    config = tmp_path / "promptls.toml"
    config.write_text('[vars]\nx = [1, 2]\ny = "Hi {{x}}" # {{x}}\n')
    [found] = read_project(Files().read(config)).diagnostics
    assert (found.code, found.line) == ("undefined-variable", 3)


def test_a_near_name_is_found_among_thousands():
    declared = "".join(f'  tool_{number}_lookup: "() -> word"\n' for number in range(3000))
    found = promptls.check(front(f"functions:\n{declared}", "##tol_1234_lookup() ##tool_77_lokup()"))
    assert [each.message.split("`")[3] for each in found] == ["tool_1234_lookup", "tool_77_lookup"]


def test_faulty_lines_are_bounded_and_warnings_hide_no_error():
    found = promptls.check("On [TOPIC]\n" * (MAX_FAULTY_LINES + 5) + "$$nope(1)")
    assert len(found) == MAX_FAULTY_LINES + 1 and found[-1].code == "unknown-function"
    assert "the limit is 1,000 faulty lines" in found[-2].message


def test_a_files_evaluation_is_bounded_and_the_rest_runs_on_expansion(monkeypatch):
    runs, apply = [], built_ins.apply
    monkeypatch.setattr(built_ins, "apply", lambda *given: runs.append(1) or apply(*given))
    values = list(range(11_000, 12_000))
    text = front(f"vars: {{x: {values}}}", "$$combination({{x}},6000)\n" * 5 + "$$division(1,0)")
    variants = promptls.variants(text)
    assert len(runs) < 500
    with pytest.raises(promptls.PromptError, match="division by zero"):
        variants[0]


def test_the_start_of_a_word_finds_a_function_that_is_about_it():
    assert "`exponentiation`" in promptls.check("$$pow(2,3)")[0].message
    assert promptls.check('$$len("a")')[0].message.endswith("Did you mean `length`?")
