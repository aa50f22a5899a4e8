"""The public functions, and their agreement with prompt-matrix."""

import subprocess
import sys

import prompt_matrix
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import promptls


def longer(runs):
    choices = st.lists(runs, min_size=2, max_size=3).map(lambda each: "<" + "|".join(each) + ">")
    optionals = st.lists(runs, min_size=1, max_size=2).map(lambda each: "[" + "|".join(each) + "]")
    return st.tuples(runs, choices | optionals, st.just("") | runs).map("".join)


MATRICES = st.recursive(st.sampled_from(["a", "dog", "b c", "😀"]), longer, max_leaves=8)


@given(st.lists(MATRICES, min_size=1, max_size=2).map("|".join), st.sampled_from(["<>|[]", "{}/()"]))
def test_the_variants_are_those_of_prompt_matrix(text, marks):
    text = text.translate(str.maketrans("<>|[]", marks))
    assume("{{" not in text)
    arguments = (text, tuple(marks[:2]), marks[2], tuple(marks[3:]))
    assert sorted(promptls.expand(*arguments)) == sorted(prompt_matrix.expand(*arguments))
    assert promptls.choice(*arguments) in promptls.iterexpand(*arguments)


@pytest.mark.parametrize(
    ("text", "ours", "theirs"),
    [
        ("<a|b><c|d>", ["ac", "ad", "bc", "bd"], ["ac", "bc", "ad", "bd"]),
        ("<tag>", ["<tag>"], ["tag"]),
        ("[1, 2]", ["[1, 2]"], ["1, 2", ""]),
        ("a | b", ["a | b"], ["a ", " b"]),
        ("\na\n", ["a"], ["\na\n"]),
        ("", [], [""]),
    ],
)
def test_where_we_differ(text, ours, theirs):
    assert (promptls.expand(text), prompt_matrix.expand(text)) == (ours, theirs)


def test_an_error_is_a_value_error_with_a_position():
    with pytest.raises(ValueError, match="line 2, column 3") as caught:
        promptls.iterexpand("a\n😀 <b|c")
    assert (caught.value.line, caught.value.column) == (2, 3)


@pytest.mark.parametrize("options", [{"brackets": ("<",)}, {"alt": "<"}, {"alt": "\n"}])
def test_bad_delimiters(options):
    with pytest.raises(ValueError):
        promptls.expand("a", **options)


def test_an_empty_text():
    assert (promptls.choice(""), promptls.render(""), promptls.tokenize("")) == ("", "", [])


@pytest.mark.parametrize("function", [promptls.render, promptls.tokenize])
def test_several_variants_are_refused(function):
    with pytest.raises(ValueError, match="more than one variant"):
        function("<a|b>")


@pytest.mark.parametrize(
    ("text", "reply"),
    [
        ("##add(1,##add(2,3))", "6"),
        ("@@add(##add(1,2),$$add(3,4))", "add(add(1, 2), 7)"),
        ("&&avg([1, 2])", "avg([1,2])"),
        ("---\nfunctions: {add: '() -> list'}\n---\n##sum(##add())", "sum(add())"),
    ],
)
def test_render(text, reply):
    assert promptls.render(text) == reply


def test_the_import_loads_no_server():
    code = "import sys, promptls; sys.exit('pygls' in sys.modules or 'lsprotocol' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
