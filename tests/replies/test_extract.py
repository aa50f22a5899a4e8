import json
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from promptls.replies import ReplyError, extract
from promptls.replies.registry import BUILT_IN_TYPES

LINES = (Path(__file__).parents[1] / "cases/replies.jsonl").read_text(encoding="utf-8").split("\n")
CASES = [json.loads(line) for line in LINES if line]


@pytest.mark.parametrize("case", CASES, ids=[ascii(case["reply"][:50]) for case in CASES])
def test_definition(case):
    if "error" in case:
        with pytest.raises(ReplyError):
            extract(case["reply"], case["expect"])
    else:
        assert json.dumps(extract(case["reply"], case["expect"]).value) == json.dumps(case["value"])


FOUND = {
    "int": {
        "+5": 5,
        "\ufeff42\r\n": 42,
        "1e3": 1000,
        "12.0": 12,
        "1,234,567 people": 1234567,
        "1.234.567": 1234567,
        "It is 1 000 000.": 1000000,
        "2.5 million": 2500000,
        "$3.2k": 3200,
        "-$40": -40,
        "$-40": -40,
        "It weighs 70kg.": 70,
        "４２": 42,
        "٤٢": 42,
        "123456789012345678901234567890": 123456789012345678901234567890,
        "The 3 cats, all 3 of them": 3,
        "H2O boils at 100 degrees": 100,
        "Maybe 15.</think>It is 18": 18,
        "It is 18<think>or 19": 18,
        "<think>Answer: 3</think>4": 4,
        "12 * 3 = 36": 36,
        "12 times 3 is:\n\\[ 12 \\times 3 = 36 \\]": 36,
        "\\boxed{1{,}000}": 1000,
        "\\boxed{\\text{12}} from 3 and 4": 12,
        "**Answer:** 7 (3 + 4)": 7,
        "**Final Answer**\n\n7, from step 2": 7,
        "3 and 4\n#### 7": 7,
        "3 and 4\r\nA: 7\r\n": 7,
        "The answer is 3 + 4 = 7.": 7,
        "The answer is -3, as 4 - 7 shows.": -3,
        "Answer: 5. I hope the answer is clear.": 5,
        "Answer: 6\n\nTo see why, note that 2 * 2 = 4": 6,
        'She has 3. {"answer": 9}': 9,
        "Of 3 and 4, <answer>7</answer>": 7,
    },
    "float": {
        ".5": 0.5,
        "It is -.5 now": -0.5,
        "6.02e23": 6.02e23,
        "3 × 10^8 m/s": 3e8,
        "1.040,50 €": 1040.5,
        "0,125": 0.125,
        "1 1/2 cups": 1.5,
        "½": 0.5,
        "\\boxed{\\frac{3}{4}}": 0.75,
        "It is 35%.": 35.0,
        "7": 7.0,
    },
    "bool": {
        "FALSE": False,
        "No.": False,
        "**No**, 9 is not prime.": False,
        "Yes, there is no doubt.": True,
        "Yes or no? The answer is no.": False,
        "The statement is false.": False,
    },
    "list[int]": {
        "1, 2, 3": [1, 2, 3],
        "The primes are 2, 3 and 5.": [2, 3, 5],
        "- 4\n- 5": [4, 5],
        "```python\n[1,\n 2,\n]\n```": [1, 2],
        "Sorting [3,1] gives this. Answer: [1,3]": [1, 3],
        "[100,200]": [100, 200],
    },
    "list[float]": {"[1, 2.5, -3e2]": [1.0, 2.5, -300.0]},
    "list[str]": {
        "['a', \"b's\", 'c, d']": ["a", "b's", "c, d"],
        "[]": [],
        "1) x\r\n2) y\r\n": ["x", "y"],
        "1. Fruit\n   - apple\n2. Nuts": ["Fruit", "Nuts"],
        "1. a\n\n2. b\n\n3. c": ["a", "b", "c"],
        "* one\n  more\n* two": ["one more", "two"],
    },
    "json": {
        "null": None,
        '"x"': "x",
        'Here: {"a": {"b": "}"}} Enjoy!': {"a": {"b": "}"}},
        '<think>{"a": 1}</think>{"a": 2}': {"a": 2},
        '{"note": "<think> stays"}': {"note": "<think> stays"},
        'Look: {"answer": 3, "why": [1]}': {"answer": 3, "why": [1]},
    },
}
NOT_FOUND = {
    "int": [
        *("", "none", "3.5", "7/2", "5-6", "10:30", "2026-12-26", "1.2.3", "2^10", "√16", "more than 5"),
        *("The answer is 5 or 6.", "The answer is not 5.", "The answer is 3.5, so 4", "Answer: 3 + 4"),
        *("I have 3.\nAnswer: unknown", "3 + 4 = 7, and then she buys 2", "1e999999999", "9" * 5000, "1/0"),
        *("x = 3 or x = 4", "Step 1: think."),
    ],
    "float": ["nan", "inf", "1e999", "between 1.5 and 2.5"],
    "bool": [
        "Maybe",
        "Yes and no.",
        "That is not true.",
        "I have no idea.",
        "Nobody knows.",
        "A true friend",
    ],
    "list[int]": ["[1, 2.5]", "[1, 2", "[1, 2, ...]", "[[1], [2]]", "[1] or [2]", "[1, x]"],
    "list[str]": ["just prose", "['a', 'b"],
    "json": ['{"a": [1, 2]', '{"a": 1} {"a": 2}', "NaN", "{'a': [1]}", "[" * 5000 + "]" * 5000],
}


@pytest.mark.parametrize(("expect", "reply"), [(key, each) for key in FOUND for each in FOUND[key]])
def test_found(expect, reply):
    assert json.dumps(extract(reply, expect).value) == json.dumps(FOUND[expect][reply])


@pytest.mark.parametrize(
    ("expect", "reply"),
    [(key, each) for key in NOT_FOUND for each in NOT_FOUND[key]],
    ids=lambda text: text[:40],
)
def test_an_error_is_better_than_a_wrong_value(expect, reply):
    with pytest.raises(ReplyError):
        extract(reply, expect)


@pytest.mark.parametrize(
    ("reply", "pick", "spelling", "rule"),
    [
        (" 12\n", None, "12", "whole"),
        ("😀 <think>1</think> 2, so the answer is **1,200**", None, "1,200", "marked"),
        ("3 + 4 = 7", None, "7", "equation"),
        ("About 2 million.", None, "2 million", "single"),
        ("5 or 6", "first", "5", "first"),
        ("5 or 6", "last", "6", "last"),
        ("5, but the answer is 6", "first", "6", "marked"),
    ],
)
def test_span_and_rule(reply, pick, spelling, rule):
    found = extract(reply, "int", pick)
    assert (reply[slice(*found.span)], found.rule) == (spelling, rule)


def test_ambiguity_lists_the_candidates():
    with pytest.raises(ValueError, match="ambiguous: `5`, `6`"):
        extract("Either 5 or 6.", "int")


def test_bad_arguments():
    with pytest.raises(LookupError, match="unknown reply type 'integer'; the types are int"):
        extract("1", "integer")
    with pytest.raises(ValueError, match="pick must be"):
        extract("1", "int", "middle")


PIECES = [
    "Answer:",
    "\\boxed{",
    "<think>",
    "</think>",
    "yes",
    " or ",
    "1",
    "0",
    "25",
    *"[]{}'\",./-=e \n*$½٣",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join) | st.text(), st.sampled_from([None, "first", "last"]))
def test_any_reply_gives_a_value_in_its_text_or_a_reply_error(reply, pick):
    for expect in BUILT_IN_TYPES:
        try:
            found = extract(reply, expect, pick)
        except ReplyError:
            continue
        assert 0 <= found.span[0] < found.span[1] <= len(reply)
        json.dumps(found.value, allow_nan=False)


@given(st.integers(-(10**15), 10**15), st.integers(0, 99), st.sampled_from(["{}", "It costs **{}** euros."]))
def test_a_written_number_reads_back(whole, cents, frame):
    assert extract(frame.format(f"{whole:,}"), "int").value == whole
    assert extract(frame.format(f"{whole:,}.{cents:02}"), "float").value == float(
        Fraction(f"{whole}.{cents:02}")
    )
