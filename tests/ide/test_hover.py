import re

import pytest

import promptls
from promptls.ide.hover import hover
from promptls.syntax.text import Position
from tests.cursors import with_cursor


def hover_text(marked, as_markdown=False):
    analysis, position = with_cursor(marked)
    found = hover(analysis, position)
    return found and (analysis.source.slice(found.range), found.page.text(as_markdown))


def categories(text):
    return " ".join(re.findall(r"(?m)^- \w*[cC]ategory: (.*)$", text))


@pytest.mark.parametrize(
    ("marked", "token", "expected"),
    [
        ("add‸ing 3", "adding", "word default none"),
        ("It is ‸5.", "5", "integer default none"),
        ("It is 5‸.", ".", "word default none"),
        ("It is 2.5‸", "2.5", "float default none"),
        ("😀 <B‸OS> x", "<BOS>", "special word none"),
        ("‸<|im_end|>", "<|im_end|>", "special word none"),
        ("Sort [1, ‸2]", "[1, 2]", "list default none"),
        ("Sort ‸[1, <2|3>]", "[1, <2|3>]", "list default none"),
        ("Sort \\[1,‸2\\]", "\\[1,2\\]", "list default none"),
        ("```\nTr‸ue\n```", "True", "bool default none"),
        ("$$a‸dd(3,4)", "$$add(3,4)", "integer return_value none"),
        ("$$a‸dd(<3|1.5>,4)", "$$add(<3|1.5>,4)", "integer or float return_value none"),
        ("##su‸m([1])", "##sum([1])", "function float execute"),
        ("##sum([‸1])", "[1]", "list default param_last"),
        ("##add(‸3,4)", "3", "integer default param_one"),
        ("##add(<3|‸1.5>,4)", "1.5", "float default param_one"),
        ("##add(1,##len‸gth([1]))", "##length([1])", "function integer param_last"),
        ("@@avg(@li‸st)", "@list", "list placeholder param_last"),
        ("&&a‸vg([1])", "&&avg([1])", "function list represent"),
        ("&&avg(‸[1])", "[1]", "list placeholder param_last"),
        ("---\nvars: {x: [1, a]}\n---\n{{‸x}}", "{{x}}", "integer or word default none"),
        ("---\nvars: {x: 1}\n---\n##add({{‸x}},1)", "{{x}}", "integer default param_one"),
        ("##g‸cd(4.5,2)", "##gcd(4.5,2)", "function integer execute"),
        ("##gcd(‸4.5,2)", "4.5", "float default param_one"),
        ("##g‸cd(4,", "##gcd(", "function integer execute"),
        ("##gcd(‸4,", "4", "integer default param_one"),
        ("$$divi‸sion(1,0)", "$$division(1,0)", "float return_value none"),
    ],
)
def test_a_token_shows_its_categories(marked, token, expected):
    source, text = hover_text(marked)
    assert (source, categories(text)) == (token, expected)


def test_hover_agrees_with_tokenize():
    source = "Is <BOS> 3.5, true [1, 2] ##add(##length([1]),2) &&gcd(4,6) (x)?"
    analysis, _ = with_cursor("‸" + source)
    found = (hover(analysis, Position(0, column)) for column in range(len(source)))
    shown = {each.range: categories(each.page.text(False)) for each in found if each}
    in_prefix_order = [shown[span] for span in sorted(shown)]
    assert in_prefix_order == [" ".join(token[1:]) for token in promptls.tokenize(source)]


def test_a_function_shows_its_signature_description_example_and_value():
    _, text = hover_text("##a‸vg([1,2])")
    function = promptls.language.functions.BUILTINS["avg"]
    assert text.split("\n\n")[:4] == [
        "avg(values: numbers) -> float",
        "Value: 1.5",
        function.description,
        f"Example: $$avg({function.example})",
    ]


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("$$a‸dd(<1|2>,3)", "- add(1, 3) = 4\n- add(2, 3) = 5"),
        ("$$divi‸sion(1,0)", "fails: division by zero"),
        ("@@a‸vg(@list)", "In the reply: avg(@list)"),
        ("‸<<small|large> dog|cat>", "Choice: 3 variants\n\n- <small|large> dog (2 variants)\n- cat"),
        ("[sm‸all]", "Optional: 2 variants\n\n- small\n- (nothing)"),
        ("dog‸|cat", "Choice: 2 variants"),
        ("‸<" + "<a|b>" * 600 + "|c>", "Choice: about 4.1e180 variants"),
        ("---\nvars: {x: [a, b]}\n---\n{{‸x}}", "Variable x: 2 values\n\n- a\n- b"),
        ("---\nfunctions: {f: '(q: word) -> list'}\n---\n##‸f(a)", "f(q: word) -> list"),
    ],
)
def test_what_a_hover_adds(marked, expected):
    assert expected in hover_text(marked)[1]


@pytest.mark.parametrize("marked", ["a ‸ b", "‸", "%% a no‸te", "a\n=‸==\nb"])
def test_no_token_no_hover(marked):
    assert hover_text(marked) is None


def test_an_authors_text_is_not_markdown():
    _, text = hover_text("‸<![x](http://a/b)|``c`d``|<img src=x>\n# e>", as_markdown=True)
    assert text.split("\n")[2:] == ["- `![x](http://a/b)`", "- ``` ``c`d`` ```", "- `<img src=x>↵# e`"]
