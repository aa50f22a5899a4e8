import json
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from promptls.replies import ReplyError, extract
from promptls.replies.registry import BUILT_IN_TYPES

FILES = sorted((Path(__file__).parents[1] / "cases").glob("*replies.jsonl"))
CASES = [json.loads(line) for file in FILES for line in file.read_text(encoding="utf-8").split("\n") if line]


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
        "Of 3 and 4, <answer> 7 </answer> and 8": 7,
        "The answer is 7, because x + 3 = 10": 7,
        "The answer is **4**, because **4 × 4 = 16**.": 4,
        "The answer is 4 due to 4*4 = 16": 4,
        "The answer is 21, and 21 - 9 = 12 confirms it.": 21,
        "The answer is 3 boxes * 4 = 12": 12,
        "**Answer:** There are 21 apples.\n\nCheck: 21 - 9 = 12": 21,
        "## ✅ Final Answer\nShe makes **$18** a day.\n\nThat is 18 / 2 = 9 each": 18,
        "Answer: She starts with 16.\n\nThen 16 - 3 = 13": 13,
        "The answer is indeed C) <b>21</b>. 21-9 = 12": 21,
        "#### 1. Setup\n12 + 9 = 21": 21,
        "Final answer: 21\n\nA common wrong answer: 20": 21,
        "12 + 9 = 21\n\nTo check: 21 - 9 = 12 ✓": 21,
        "It is 12, because 3 * 4 = 12": 12,
        "12+9 &= \\mathbf{21}": 21,
        "The answer is\n> 21": 21,
        "The answer is $10,\\!000$": 10000,
        "\\boxed{- 5}": -5,
        "\u20115": -5,
        "答案是负5": -5,
        "\\boxed{45^\\circ}": 45,
        "\\boxed{24 \\text{ cm}^2}": 24,
        "The answer is **2** million": 2000000,
        "\\boxed{2 \\text{ million}}": 2000000,
        "2\u00a0millions": 2000000,
        "$5 bn": 5000000000,
        "5萬": 50000,
        "Answer: She has 21.\n\n**Explanation:** 3 × 4 = 12": 21,
        "Answer: **4** *(4 × 4 = 16)*": 4,
        "Correct answer: 21\nYour answer: 20": 21,
        "He had 10. It grows because 10 + 2 = 12": 12,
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
        "The answer is $2\\frac{1}{2}$": 2.5,
        "\\boxed{\\frac 34}": 0.75,
        "6.022 × 10²³": 6.022e23,
        "The answer is 3 / 4": 0.75,
    },
    "bool": {
        "FALSE": False,
        "No.": False,
        "**No**, 9 is not prime.": False,
        "Yes, there is no doubt.": True,
        "Yes or no? The answer is no.": False,
        "The statement is false.": False,
        "The statement is true for all integers.": True,
        "Answer: False given the data": False,
        "It is not prime so the answer is no": False,
    },
    "list[int]": {
        "1, 2, 3": [1, 2, 3],
        "The primes are 2, 3 and 5.": [2, 3, 5],
        "- 4\n- 5": [4, 5],
        "```python\n[1,\n 2,\n]\n```": [1, 2],
        "Sorting [3,1] gives this. Answer: [1,3]": [1, 3],
        "[100,200]": [100, 200],
        "[1,200, 3,400]": [1200, 3400],
        "1, 2, 3,\n4, 5, 6": [1, 2, 3, 4, 5, 6],
        "\\boxed{2, 3, 5}": [2, 3, 5],
    },
    "list[float]": {"[1, 2.5, -3e2]": [1.0, 2.5, -300.0]},
    "list[str]": {
        "['a', \"b's\", 'c, d']": ["a", "b's", "c, d"],
        "[]": [],
        "**1. Apple**\n**2. Pear**": ["Apple", "Pear"],
        "- Apple\n- Pear\n\n* * *\nDone": ["Apple", "Pear"],
        "1. Apple 2. Pear 3. Fig": ["Apple", "Pear", "Fig"],
        "### 1. Apple\nred\n### 2. Pear\ngreen": ["Apple", "Pear"],
        "1.Apple\n2.Pear": ["Apple", "Pear"],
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
        *("x = 3 or x = 4", "x = 2 and x = 3.", "Step 1: think."),
        *("Answer: undefined, since you can't divide by 0.", '{"answer": null, "confidence": 0}'),
        *("2 Millionen", "3 millones", "5 тысяч", "答案: 3万5千"),
        *("\\boxed{x+1}", "\\boxed{2x}", "\\boxed{5!}", "x = ±3", "x > 5", "-**5**"),
        *("The answer is - 5", "The answer is 2n", "It is at least 5", "The answer is 10 squared"),
    ],
    "float": [
        "nan",
        "inf",
        "1e999",
        "between 1.5 and 2.5",
        *("\\boxed{\\frac{\\pi}{4}}", "The answer is π/4", "\\boxed{\\frac{1}{e}}", "\\boxed{\\ln 2}"),
        *("\\boxed{e^{-2}}", "The answer is 2√3", "The answer is 2 and a half hours"),
    ],
    "bool": [
        "Maybe",
        "Yes and no.",
        "That is not true.",
        "I have no idea.",
        "Nobody knows.",
        "A true friend",
        *("That's not entirely true.", "I cannot tell whether this is true.", "la période de Noël"),
    ],
    "list[int]": [
        "[1, 2.5]",
        "[1, 2",
        "[1, 2, ...]",
        "[[1], [2]]",
        "[1] or [2]",
        "[1, x]",
        "The answer is 1,234",
        "Sorting [3, 1, 2] gives 1, 2, 3.",
    ],
    "list[str]": ["just prose", "['a', 'b", "Apple, Pear, Fig [1]"],
    "json": [
        '{"a": [1, 2]',
        '{"a": 1} {"a": 2}',
        "NaN",
        *('{\n // c\n "a": [1,2]\n}', "{“a”: [1,2]}", '{\\"a\\": [1,2]}', 'Use data["key"].'),
        "{'a': [1]}",
        "[" * 5000 + "]" * 5000,
    ],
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


@pytest.mark.parametrize(
    ("reply", "value"),
    [
        ("So she pays for **12** apples, and the box is 3 feet long.", 12),
        ("So after **4** days she has 12 apples.", 4),
        ("So after 4 days she has 12 apples.", 12),
    ],
)
def test_among_the_numbers_of_a_conclusion_bold_counts_most(reply, value):
    found = extract(f"She starts with 5 boxes. {reply}", "int")
    assert (found.value, found.rule) == (value, "conclusion")
