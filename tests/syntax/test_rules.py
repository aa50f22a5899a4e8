"""The edges of each rule of the syntax, beyond tests/cases/."""

import pytest

import promptls

TEXT = [
    *("a\u2028===\u2028b", "a\x0c%% b", " ===", "====", " %% a", "---\ntext\n---\na", "---\nno: end"),
    *("`<a|b>`", "``a`<b|c>``", "~~~\n===\n%% a\n<b|c>", "````\n```\n<a|b>\n````", "- ```\n  [a]\n  ```"),
    *(
        "<|end|>",
        "a -> b | c",
        "<a\n|b",
        "|a|b|",
        "a|b\nc",
        "a |b",
        "a|",
        "a]",
        "[-1]",
        "[true, 'a']",
        "[{ a }]",
    ),
    *(
        "[a|b](url)",
        "[\na]",
        "\\[ a \\| b \\\\[2pt] \\]",
        "$$f(a|b)[c]$$",
        "\\$$f(x)$$",
        "\\{{x}}",
        "a\\b\\\\c",
    ),
    *("a$$add(1,2)", "###add(1,2)", "$$add (1,2)", "##add(1, 2)", "{{x}}"),
]


@pytest.mark.parametrize("text", TEXT)
def test_text_comes_out_as_it_is(text):
    assert promptls.expand(text) == [text]


@pytest.mark.parametrize(
    ("text", "variants"),
    [
        ("\ufeffa\r\nb\rc\n", ["a\nb\nc"]),
        (" \n a \n\t\n=== \n\n===\n%% only\n===\nb", [" a ", "b"]),
        ("<a|\n%% note\nb>", ["a", "b"]),
        ("%% note\na|b\n\n", ["a", "b"]),
        ("\\===\n\\%% a\n\\\\%% b", ["===\n%% a\n\\%% b"]),
        ("\\\\<a|b>", ["\\a", "\\b"]),
        ("\\\\\\<a\\|b>", ["\\<a|b>"]),
        ("`a\n<b|c>`", ["`a\nb`", "`a\nc`"]),
        ("<<a|b>>", ["<a>", "<b>"]),
        ("<a [b|c>", ["a [b", "c"]),
        ("<a [b|c> d>", ["a [b d>", "c d>"]),
        ("| <a|b> | c |", ["| a | c |", "| b | c |"]),
        ("[<1|2>]", ["1", "2", ""]),
        ("[0, <1|2>]", ["[0, 1]", "[0, 2]"]),
        ("\\[ <a|b>[c] \\]", ["\\[ a[c] \\]", "\\[ b[c] \\]"]),
        ("é$$add(1,2)$$", ["é3$$"]),
        ("@@add($$add(1,2), <3|4>)", ["@@add(3, 3)", "@@add(3, 4)"]),
        ("$$reverse_string(007)", ["700"]),
        ("[a" + "\n." * 49 + "]", ["a" + "\n." * 49, ""]),
        ("[a" + "\n." * 50 + "]", ["[a" + "\n." * 50 + "]"]),
    ],
)
def test_variants(text, variants):
    assert promptls.expand(text) == variants


@pytest.mark.parametrize(
    ("header", "body", "variants"),
    [
        ("matrix: {brackets: ['{', '}']}", "{{a|b}|c} {{x}}", ["a {{x}}", "b {{x}}", "c {{x}}"]),
        ("matrix: {brackets: ['<<', '>>'], alt: ' or '}", "<<a or b>> \\<<", ["a <<", "b <<"]),
        ("matrix: {optional_brackets: ['(', ')']}", "(1, 2)[a]", ["1, 2[a]", "[a]"]),
        ("matrix: {alt: ','}", "$$add(<1,2>,3) [1,2]", ["4 [1,2]", "5 [1,2]"]),
        ("matrix: {brackets: null}", "\\<[c|d]", ["\\<c|d", "\\<"]),
        ("split: lines", "a|b\n\n%% note\nc", ["a", "b", "c"]),
        ("vars: {x: [no, 1.10, '<a|b>']}", "`{{ x }}`", ["`no`", "`1.10`", "`<a|b>`"]),
        ("vars: {x: [a\u2028b, c\x85d]} # e\u2029f", "{{x}}", ["a\u2028b", "c\x85d"]),
        ("vars: {y: [1, 2], x: [3, 4]}", "{{x}}{{y}}", ["31", "41", "32", "42"]),
        ("vars: {x: [1, 2]}\nanswer: '{{x}}'", "a", ["a", "a"]),
        ("vars: {x: [[1, 2]]}", "{{x}} $$sum({{x}}) \\{{x}}", ["[1, 2] 3 {{x}}"]),
        (
            "vars: {x: [a, b c]}",
            "##reverse_string({{x}})",
            ["##reverse_string(a)", '##reverse_string("b c")'],
        ),
    ],
)
def test_settings(header, body, variants):
    assert promptls.expand(f"---\n{header}\n---\n{body}") == variants


@pytest.mark.parametrize(
    ("opener", "closer"),
    [
        ("<a|", ">"),
        ("[a ", "]"),
        ("[", "]"),
        ("<a ", ">"),
        ("$$add(1,", ")"),
        ("##add(1,", ")"),
        ("&&add(1,", ")"),
    ],
)
def test_nesting_of_200_works_and_201_is_refused(opener, closer):
    variant = promptls.variants(opener * 200 + "1" + closer * 200)[-1]
    assert variant.id and len(variant.render().split()) <= len(variant.tokens())
    assert [each.code for each in promptls.check(opener * 201 + "1" + closer * 201)] == ["limit-exceeded"]


def test_a_deep_value_fits_inside_deep_calls():
    header = (
        "---\nfunctions: {f: '(a: list) -> list'}\nvars:\n  x: " + "[" * 198 + "1" + "]" * 198 + "\n---\n"
    )
    for body in ("##f(" * 200 + "{{x}}" + ")" * 200, "##f(" + "[" * 199 + "{{x}}" + "]" * 199 + ")"):
        [variant] = promptls.variants(header + body)
        assert variant.render() and variant.tokens() and variant.vars
