"""The matcher's API."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from promptls.guide import Index, Vocabulary

DEFINITION = """
start: "def" NAME "(" "):" "pass"
NAME: /[a-z]+/
%ignore " "
"""
LISTS = """
start: value
?value: "[" (value ("," value)*)? "]" | "(" value ")" | /[0-9]+/
"""


def allowed_after(grammar, tokens, text):
    matcher = Index(grammar, Vocabulary(tokens)).matcher()
    matcher.advance_text(text)
    return {tokens[token_id] for token_id in matcher.allowed()}


def test_the_example_of_the_paper():
    tokens = ["d", "ef", " f", "oo(", "):", " ", "pass"]
    matcher = Index(DEFINITION, Vocabulary(tokens)).matcher()
    for token in ["d", "ef", " f"]:
        matcher.advance(tokens.index(token))
    assert {tokens[token_id] for token_id in matcher.allowed()} == {"d", "ef", "pass", " ", "oo("}
    for token in ["oo(", "):", " ", "pass"]:
        assert not matcher.is_complete()
        matcher.advance(tokens.index(token))
    assert matcher.is_complete()


def test_a_token_that_spans_terminals_depends_on_the_deep_stack():
    tokens = ["]),", "]]", "])"]
    assert allowed_after(LISTS, tokens, "[([1") == {"]),", "])"}
    assert allowed_after(LISTS, tokens, "(([1") == {"])"}
    assert allowed_after(LISTS, tokens, "[[1") == {"]]"}


@pytest.mark.parametrize("token_id", [1, 2, 3, -1])
def test_a_refused_token_changes_nothing(token_id):
    matcher = Index(LISTS, Vocabulary(["[", "[)", ""])).matcher()
    with pytest.raises(ValueError, match="token"):
        matcher.advance(token_id)
    assert matcher.allowed() == [0]
    matcher.advance_text("1")
    assert matcher.is_complete()


@pytest.mark.parametrize("text", ["a\n", "\ud800", "\ud83d\ude00"])
def test_refused_text_changes_nothing(text):
    matcher = Index.from_regex(".", Vocabulary([])).matcher()
    with pytest.raises(ValueError, match="not allowed"):
        matcher.advance_text(text)
    matcher.advance_text("😀")
    assert matcher.is_complete()


def test_a_copy_goes_its_own_way():
    original = Index(LISTS, Vocabulary([])).matcher()
    original.advance_text("[1")
    copy = original.copy()
    copy.advance_text("]")
    assert copy.is_complete()
    assert not original.is_complete()


def test_deep_nesting():
    matcher = Index(LISTS, Vocabulary(["]", ")"])).matcher()
    matcher.advance_text("[(" * 5000 + "1")
    assert matcher.allowed() == [1]
    matcher.advance_text(")]" * 5000)
    assert matcher.is_complete()


def test_part_of_a_character_may_continue_a_terminal_or_begin_the_next():
    tokens = [b"\xe2", b"\x86", b"\x92", b"\x92b", b"\x80", b"\x93", b"\xff", b"b"]
    matcher = Index(r'start: /\w+/ "→" "b"', Vocabulary(tokens)).matcher()
    matcher.advance_text("a")
    assert matcher.allowed() == [0, 7]
    matcher.advance(0)
    matcher.advance(1)
    assert matcher.allowed() == [1, 2, 3, 4]  # The arrow, or the numerals ↆ and ↀ.
    matcher.advance(3)
    assert matcher.is_complete()


def test_another_start_rule():
    assert Index('start: "a" other\nother: "b"', Vocabulary(["a", "b"]), "other").matcher().allowed() == [1]


def test_threads_and_a_tiny_memo_change_no_answer():
    vocabulary = Vocabulary(["[", "(", "[[", "]", ")", "]),", ",", "1", "1]", ")]"])

    def walk(index, seed):
        chooser, matcher, answers = random.Random(seed), index.matcher(), []
        while len(answers) < 100 and (allowed := matcher.allowed()):
            answers.append(allowed)
            matcher.advance(chooser.choice(allowed))
        return answers

    roomy, tiny = Index(LISTS, vocabulary), Index(LISTS, vocabulary, memo_bytes=10_000)
    with ThreadPoolExecutor(4) as pool:
        shared = list(pool.map(lambda seed: walk(tiny, seed), range(20)))
    assert shared == [walk(roomy, seed) for seed in range(20)]
