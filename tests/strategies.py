"""Hypothesis strategies for prompt-like text and for edits to it."""

from hypothesis import strategies as st

from promptls.syntax.text import Edit, Position, Range, Source

PROSE = [
    "a",
    "dog",
    "Cat",
    "TOPIC",
    " ",
    " ",
    " ",
    "\t",
    ".",
    ",",
    ":",
    '"',
    "'",
    "1",
    "2.5",
    "é",
    "😀",
    "\u2028",
]
MATRIX = [
    *(
        "<",
        ">",
        "|",
        "[",
        "]",
        "<a|b>",
        "<a|a>",
        "<|b>",
        "[ c]",
        "[s]",
        "[a|b]",
        "<a|<b|c>>",
        "<tag>",
        "<|end|>",
    ),
    *(" -> ", " < ", " > ", " | ", "[1, 2]", "[x]", "](u)", "\\", "\\\\", "\\[ ", " \\]", "{", "}", "(", ")"),
]
CALLS = [
    *("$$", "##", "$$add(", "##sum(", "@@avg(", "&&gcd(", "$$f(", "@list", "$$add(1,2)", "##add(<1|2>, 3)"),
    *(
        "@@avg(@list)",
        "&&sum([1, 2])",
        "$$division(1,<1|0>)",
        "##division(1,0)",
        "$$add({{x}},1)",
        "##find(a)",
    ),
]
VARIABLES = [
    *("{{x}}", "{{ y }}", "{{row.a}}", "{{nope}}", "{{", "}}"),
    *("{{x.0}}", "{{x[0]}}", '##find("{{x}}")', "{{messages h}}", "{{> f}}", '{{role "system"}}'),
]
TAGS = [
    *(
        "{{#if x}}",
        "{{#each x}}",
        "{{#with row as |r|}}",
        "{{#if nope}}",
        '{{#ifEquals y "a"}}',
        "{{#own a}}",
    ),
    *("{{else}}", "{{else if y}}", "{{/if}}", "{{/each}}", "{{/with}}", "{{~/ifEquals~}}", "{{/own}}"),
    *("{{#if x}}a{{/if}}", "{{#each h}}{{role}}{{@index}}{{/each}}", "{{this}}", "{{../x}}", "{{a}}"),
    *("{{! c }}", "{{!", "{{!--", "--}}", "{{json x}}", "{{history}}", '{{media url="https://a.example/b"}}'),
]
LINE_ENDS = ["\n", "\n", "\n", "\n\n", "\r\n", "\r"]
LINES = [
    *("\n===\n", "\n---\n", "\n```\n", "\n~~~\n", "`", "\n%% note\n", "\n%% ignore: looks-literal\n"),
    *("\n  ---\n", "\n| a | b |\n", "===", "%%", "---"),
]
SETTINGS = [
    "vars: {x: [1, 2], y: 😀}\n",
    "vars:\n  x: 007\n  y: [a, a]\n  row:\n    - {a: 1}\n    - {a: '<b|c>'}\n",
    'vars: {x: [[1, 2]], y: "\\n"}\n',
    "cases: [{x: 1, h: [{role: user, content: a}]}, {x: 2, h: []}]\n",
    "inputs: [x, h]\n",
    "split: lines\n",
    "input:\n  schema: {x(array): {a: string}, 'y?': string}\n",
    "matrix: {optional_brackets: null}\n",
    'matrix: {brackets: ["{", "}"], alt: ","}\n',
    'functions: {find: "(query: word) -> list", f: "(x: integer) -> integer"}\n',
    "expect: int\n",
    "answer: $$add({{x}},1)\n",
    "ignore: [spacing]\n",
    "title: other\n",
]
BAD_SETTINGS = [
    "cases: t.csv\n",
    "include: {f: _f.prompt}\n",
    "data: {x: x.txt}\n",
    "vars: [\n",
    "vars: {x: []}\n",
    "expekt: int\n",
    "expect:int\n",
    "answer: {{x}}\n",
    "text\n",
]


def fragments(most=12):
    kinds = (PROSE, MATRIX, MATRIX, CALLS, VARIABLES, TAGS, LINE_ENDS, LINES)
    return st.lists(st.sampled_from([each for kind in kinds for each in kind]), max_size=most).map("".join)


def front_matters():
    keys = st.lists(
        st.sampled_from(SETTINGS * 4 + BAD_SETTINGS),
        max_size=3,
        unique_by=lambda each: each.partition(":")[0],
    )
    return keys.map(lambda lines: "---\n" + "".join(lines) + "---\n")


def prompt_texts(most=14):
    """Whole files, sound and broken, of at most `most` fragments after their front matter."""
    mark = st.sampled_from([""] * 9 + ["\ufeff"])
    return st.tuples(
        mark, st.sampled_from(["", "", "", "\n"]), st.just("") | front_matters(), fragments(most)
    ).map("".join)


@st.composite
def edits(draw, source: Source):
    """An edit to the text as it is now. Most are small, as in typing."""
    first = draw(st.integers(0, len(source.lines) - 1))
    last = min(first + draw(st.sampled_from([0, 0, 0, 1, 1, 3])), len(source.lines) - 1)
    ends = []
    for line in (first, last):
        length = len(source.lines[line])
        ends.append(Position(line, draw(st.sampled_from([0, length]) | st.integers(0, length))))
    text = draw(fragments(3) | st.sampled_from([*SETTINGS, *BAD_SETTINGS, "---\n", "\n", "\ufeff"]))
    return Edit(Range(*sorted(ends)), text)
