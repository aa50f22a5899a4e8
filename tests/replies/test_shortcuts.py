"""Each shortcut gives what the long way gives."""

# ruff: noqa: SIM905

import re
from contextlib import ExitStack
from unittest.mock import patch

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from promptls.replies import ReplyError, extract, markers, numbers, refusals, rejected
from promptls.replies.cues import Cued, folded
from promptls.replies.reading import AnswerReader

TYPES = ["int", "float", "bool", {"one_of": ["A", "B", "I"]}, {"one_of": ["positive", "not sure", "5"]}]
VALUES = "5|12|-3|1,250|1 250|2.5|1.2.3|007|A|B|b|K|I|yes|No|positive|Mixed|seven|Zwölf|minus 4".split("|")
WORDS = (
    "Wait, that's wrong|Actually|If|I cannot tell|not|isn't equal to|never be|≠|why|Check:|Note:|So|Dr|approx"
    "|is|=|+|x|x -|pi|<|>=|\\le|\\sqrt{|sin(|}{|at least|at most|more than|step|needs|Answer:|the answer is"
    "|\\boxed{|~~|```python|```|Q:|1.|(|)|**|$|Antwort:|Sentiment:|You might think|but|no solution, since"
).split("|")
ENDINGS = (
    "{}|**{}**|{}.|{}!|The answer is {}.|The final answer is $\\boxed{{{}}}$.|So, the answer is **{}**"
    "|The answer is ({}).|Answer: {}|**Final Answer:** {}|#### {}|A: {}|The answer is ${}"
).split("|")
GAPS = st.sampled_from([" ", " ", " ", "", ". ", "\n", ", ", "? ", ":\n"])
PROSE = st.lists(st.tuples(st.sampled_from(VALUES + WORDS), GAPS).map("".join), max_size=8).map("".join)
ENDING = st.builds(str.format, st.sampled_from(ENDINGS), st.sampled_from(VALUES))
PARTS = PROSE, st.sampled_from(["", ". ", "\n"]), ENDING, st.sampled_from(["", "", "\n", " \t", " or 6"])
REPLIES = st.tuples(*PARTS).map("".join) | ENDING | PROSE

LONG_WAY = {
    "reading.plain_answer": lambda *_: None,
    "candidate.may_follow": lambda *_: True,
    "numbers.may_follow": lambda *_: True,
    "numbers._NUMBER": re.compile(numbers._NUMBER.pattern.replace(numbers._PROSE, "(?!)"), re.VERBOSE),
    "number_words._has_number_word": lambda _: True,
    "asides.holds_any": lambda *_: True,
    "cues.Cued.finditer": lambda self, text: self.pattern.finditer(text),
}


def outcome(reply, expect):
    try:
        return extract(reply, expect)
    except ReplyError as error:
        return str(error)


@seed(1)
@settings(max_examples=500)
@given(REPLIES)
def test_the_shortcuts_change_no_result(reply):
    quick = [outcome(reply, each) for each in TYPES]
    with ExitStack() as stack:
        for name, replacement in LONG_WAY.items():
            stack.enter_context(patch(f"promptls.replies.{name}", replacement))
        assert quick == [outcome(reply, each) for each in TYPES]


@pytest.mark.parametrize(
    ("reply", "expect"),
    [
        ("We had 9 and lost 2. The answer is 7.", "int"),
        ("9 - 2 = 7\n#### 7", "float"),
        ("Tin melts first.\n\n**Answer:** B", TYPES[3]),
        ("Yes.", "bool"),
    ],
)
def test_a_common_form_is_not_read_closely(reply, expect):
    with patch.object(AnswerReader, "read_closely", side_effect=AssertionError):
        extract(reply, expect)


def spans(matches):
    return [(each.span(), each.lastgroup) for each in matches]


@pytest.mark.parametrize(
    "cued", [markers.MARKERS, refusals.REFUSALS, refusals._WHY_NO_VALUE, rejected.MISTAKEN_VIEWS]
)
@seed(1)
@settings(max_examples=200)
@given(st.data())
def test_every_match_has_a_cue(cued: Cued, data):
    bare = re.compile(cued.pattern.pattern.removeprefix(markers._MAY_START), cued.pattern.flags)
    text = data.draw(st.from_regex(bare))
    assert spans(cued.finditer(text)) == spans(bare.finditer(text))


def test_folding_covers_what_ignorecase_matches():
    assert folded("İıſ\N{KELVIN SIGN}É") == "iiské"
