"""Invented replies of many styles and tasks, by the kind of fault that each would show. Model-labelled."""

import pytest

from promptls.replies import ReplyError, extract
from promptls.replies.reasoning import without_reasoning

LETTERS = {"one_of": list("ABCDEFGHIJ")}
MOOD = {"one_of": ["positive", "negative", "neutral"]}
TOPIC = {"one_of": ["World", "Sports", "Business", "Sci/Tech"]}
CLAIM = {"one_of": ["supported", "refuted", "not enough information"]}

# A reply with None has no answer.
NUMBERS = {
    "conclusion": {
        "Each of 4 vans takes 9. So the club can move 36 players in 1 trip.": 36,
        "A row has 7 seats. Hence there are 63 seats in the 9 rows.": 63,
        "Thus, the remainder when 50 is divided by 8 is 2.": 2,
        "Since a crate holds 6, the number of crates for 30 melons is 5.": 5,
        "We had 90 and spent 35, leaving 55 for the 2 trips.": 55,
        "6 × 7 = 42\n\nSo 6 bakers need 42 trays.": 42,
        "The sum is 14.6. Rounded to the nearest whole number, it is 15.": 15,
        "So the pool holds 900 litres, which is 300 more than the tank.": 900,
        "So the film runs for 2 hours. In total that is 120 minutes (2 × 60).": 120,
        "With $r = 3$:\n\nTherefore, the volume is:\n\\[\n V = 4 \\cdot 9 = 36\n\\]": 36,
        "### Step 1\nAdd 8 and 5.\n### Step 2\nDouble it.\n\n**Total: 26**": 26,
        "| Item | Cost |\n|---|---|\n| Tea | 3 |\n| Bun | 4 |\n\nAltogether you pay $7.": 7,
        "So there are 4 primes below 10: 2, 3, 5 and 7.": 4,
        "It is 12, because 12 × 12 = 144.": 12,
        "x = 4, since 2 * 4 + 3 = 11": 4,
        "Half of 30 is 15, and 15 + 4 = 19.\n\n19": 19,
        "To find y when x = 2, we put it in: 3 * 2 + 1 = 7.": 7,
        "Therefore, Tom, who is 30 years old, has 4 kids.": 4,
        "Therefore, x = 5 is the solution to 2x + 3 = 13.": 5,
        "The result is 12. Then we add 3 to get 15.": 15,
        "I pick 3 of the 8 marbles. So there are 56 ways.": 56,
    },
    "no conclusion": {
        "Apollo 11 landed in 1969, with 3 astronauts.": None,
        "The answer is 5 if n is even, and 7 otherwise.": None,
        "Mia has 3 cats. Leo has 5 dogs.": None,
        "So the width is 4 and the height is 9.": None,
        "So it takes 3 or 4 days.": None,
        "Therefore it lies between 10 and 20.": None,
        "Thus the roots are 2 and 5.": None,
        "First, 8 * 3 = 24. So the total is 24 +": None,
        "8 * 3 = 24. Next we take away the 5 broken": None,
        "The tower has 12 floors. It was built in 1931.": None,
        "So the area is 9π, with a radius of 3.": None,
        "2 + 2 = 4. So the sum is more than 3.": None,
        "1. 5\n2. 8\n3. 13": None,
        "The total is 21. Tom had 12. Ann had 9.": None,
    },
    "answer first": {
        "Score: 7\n\nThe essay has 3 strong points and 2 weak ones.": 7,
        "There are **21** pears.\n\nTom: 3 × 4 = 12\nAnn: 3 × 3 = 9": 21,
        "48\n\nA week has 6 shifts of 8 hours.": 48,
        "The range is 11.\n\nExplanation: the values run from 4 to 15.": 11,
        "It has **8** legs, unlike an insect with 6.": 8,
        "The angle is **20**.\n\nWe have 180 - 150 = 30. Therefore, the angle is **30**.": 30,
        "There are **21** pears. Tom has 12, so Ann has 9.": None,
    },
    "asides": {
        "5 * 6 = 30. So she saves $30.\n\nLet's verify: 30 / 6 = 5. Correct!": 30,
        "So he walks 12 km. If he had left earlier, he would walk 15 km.": 12,
        "The answer is 12. If you count the driver, the answer is 13.": 12,
        "So the fee is $40.\n\nNote: prices are from 2021.": 40,
        "3 * 5 = 15. Would you like 2 more examples?": 15,
        "The total is 64. I am 90% sure.": 64,
        "Do you mean the 2 red ones?": None,
    },
    "groups of thousands": {
        "The answer is 4 730 000.": 4730000,
        "Answer: 86 400": 86400,
        "La réponse est 2 315,5.": 2315.5,
        "So the town has 3 141 592 people.": 3141592,
        "The answer is 250 000 tonnes.": 250000,
        "It costs 7 800 euros.": 7800,
        "The answer is -9 120.": -9120,
        "So in 2019 450 people came.": 450,
        "Answer: 110 220 330": None,
        "So she buys 4 750 ml bottles.": None,
        "Answer: 12 34": None,
    },
    "rejected": {
        "You might think the answer is 100 minutes, but it takes 5 minutes.": 5,
        "Many people assume nothing. One may guess the answer is 24; it is 47.": 47,
        "A classic error is to say the answer is 24. The lake is half full after 47 days.": 47,
        "At first glance the answer is 30. However, it takes 28 days.": 28,
        "The intuitive answer is 50, but the speed is 48.": 48,
        "I first thought the answer is 9, but there are 8.": 8,
        "Some might say the answer is 3.": None,
        "The answer is 8. It is tempting to say the answer is 9.": 8,
        "As you might expect, the answer is 6.": 6,
        "The obvious answer is 4.": 4,
        "It is easy to think the answer is 2, but there are 3.": 3,
        "My teacher says the answer is 11 days, but it is actually 12 days.": 12,
        "The answer is 10, but it is really 9.8 before rounding.": 10,
        '{"why": "You might think of 3", "answer": 4}': 4,
    },
    "no value": {
        "There is no real solution, because the discriminant is -8.": None,
        "The system has no solution: it leads to 3 = 7.": None,
        "The ratio is undefined, as 0 is its divisor.": None,
        "One case has no solution, since 2 is even, so there are 3 roots.": 3,
    },
    "retraction": {
        "The answer is 6. Sorry, I meant 8.": 8,
        "The answer is 14. Wait, that's not right.": None,
        "The answer is 14. Oops, I miscounted. There are 15.": 15,
        "Answer: 10. Actually, 5 + 6 = 11, so it is 11.": 11,
        "The answer is 21. Wait, let me check: 21 - 9 = 12. Yes.": 21,
        "The answer is ~~20~~ 21": 21,
        "It is ~~20~~.": None,
    },
    "refusal": {
        "Without the graph, the value at x = 2 is unknown.": None,
        "The limit as x approaches 0 does not exist.": None,
        "To count those above 80, we would need the scores.": None,
        "I'm sorry, but I can't open page 7.": None,
        "There isn't enough information to say how many of the 30 pupils passed.": None,
        "Please share the chart, and I will count the bars above 40.": None,
        "With no radius, the area cannot be determined. For example, with r = 1 it is 3.14.": None,
        "Answer: I cannot see row 3.": None,
        "I don't have real-time data. My knowledge ends in 2023.": None,
        "I'm afraid figure 2 didn't come through.": None,
        "Sorry, that depends on the price of the 3 tickets.": None,
        "I cannot see the image. If it shows 2 rows of 3, the answer would be 6.": None,
        "Ich kann die Frage 3 leider nicht beantworten.": None,
        "抱歉，我无法回答第3题。": None,
        "We cannot compute x directly. But 2x = 18, so x = 9.": 9,
        "I can't run code, but the sum is 55.": 55,
        "So the total is 36. Let me know if you need more information.": 36,
    },
    "languages": {
        "3 fois 4. La réponse est 12, en 2 étapes.": 12,
        "Hay 3 cajas de 5.\n**Respuesta:** 15": 15,
        "São 2 de 7. A resposta é 14.": 14,
        "2 per 8. Risposta finale: 16": 16,
        "3 ящика по 6. Ответ: 18": 18,
        "每盒4个，共5盒，答案是20。": 20,
        "3箱に7個ずつ。答えは21です。": 21,
        "2개씩 11상자. 정답은 22입니다.": 22,
        "Es gibt 4 Kisten zu 6. Somit sind es 24 Flaschen.": 24,
        "小明有5个，又买了3个。所以他一共有8个。": 8,
        "答案: 3万5千": None,
    },
    "words": {
        "A spider has eight legs.": 8,
        "Seven.": 7,
        "<answer>twenty-one</answer> from 12": 21,
        "The answer is seven. 3 + 1 = 4": 7,
        "There is only one solution.": 1,
        "Es sind zwölf.": 12,
        "It is 12. There are two ways to get there.": 12,
        "That is one of the hard ones.": None,
        "There are two hundred and five.": None,
        "It is two thirds.": None,
        "There are three or four.": None,
    },
    "next question": {
        "So she has 9 left.\n\nQuestion: Bo has 4 and gets 2.\nAnswer: 6": 9,
        "Question: What is 2 + 3?\nAnswer: 5": 5,
        "Q: What is 2 + 3?\nA: 5\n\nQ: What is 4 + 4?\nA: 8": 5,
        "Here are the 2 parts.\n\n**Problem:** 3 bags of 4.\n\n**Answer:** 12": 12,
        "17<|im_end|>\n<|im_start|>user\nAnd 3 more?": 17,
    },
}
LABELS = [
    (LETTERS, "A good guess is C, but the best option is **D**.", "D"),
    (LETTERS, "I think B fits. I would choose B over C.", "B"),
    (LETTERS, "(B) team A", "B"),
    (LETTERS, "**C. Oxygen**\n\nA and B are noble gases.", "C"),
    (LETTERS, "A) No, too small.\nB) Correct.\nC) Too large.", "B"),
    (LETTERS, "A is wrong, and B is incorrect. That leaves D.", "D"),
    (LETTERS, "Option A fails. Option B is correct. Option C fails.", "B"),
    (LETTERS, "The answer is (B).\n\nA says it is red. This is incorrect.", "B"),
    (LETTERS, "Between B and C, only one holds. Therefore, C.", "C"),
    (LETTERS, "B is tempting. Die richtige Antwort ist C.", "C"),
    (LETTERS, "A项错误，B项错误，故选D。", "D"),
    (LETTERS, "The answer is B. Wait, I misread. It should be C.", "C"),
    (LETTERS, "The answer is (E).\n\nQuestion: Which is a gas?\nThe answer is (A).", "E"),
    (LETTERS, "Answer: b", "B"),
    (LETTERS, "A. Iron\nB. Tin\nC. Lead", None),
    (LETTERS, "I need a picture. A photo would do.", None),
    (LETTERS, "Angle B is 50°.", None),
    (LETTERS, "I cannot tell whether it is C without the figure.", None),
    (LETTERS, "The answer is A or C.", None),
    (LETTERS, "None of the options is right, though B comes close.", None),
    (MOOD, "Negative. The few positive words are ironic.", "negative"),
    (MOOD, "Although it starts on a positive note, the review is negative.", "negative"),
    (MOOD, "The food gets positive words and the wait negative ones. Overall, it is neutral.", "neutral"),
    (MOOD, "The tone is **positive**, despite one negative remark.", "positive"),
    (MOOD, '{"sentiment": "neutral", "why": "neither positive nor negative"}', "neutral"),
    (MOOD, 'Negative: the buyer writes "I cannot recommend it".', "negative"),
    (MOOD, 'The writer says "I can\'t say enough good things", so it is positive.', "positive"),
    (MOOD, "Positive: 2 remarks\nNegative: 3 remarks", None),
    (MOOD, "The food is positive. The service is negative.", None),
    (MOOD, "It is positive or neutral.", None),
    (MOOD, "It is not positive.", None),
    (MOOD, "**Sentiment: Mixed**\n\nSome positive points.", None),
    (MOOD, "Out of positive, negative, or neutral, I'd say negative.", "negative"),
    (MOOD, "It expresses a negative view, although the start is positive.", "negative"),
    (MOOD, "The text has few positive words. Negative.", "negative"),
    (LETTERS, "The answer is (K). B comes close.", None),
    (LETTERS, "The answer is A given the data.", "A"),
    ("bool", "It depends. Yes if it rains, no if not.", None),
    (MOOD, "I don't think it is positive.", None),
    (MOOD, "Please send the review, and I will say if it is positive.", None),
    (TOPIC, "It is about a club's shares, so I'd classify it as business rather than sports.", "Business"),
    (TOPIC, "**Category:** sci/tech\n\nIt names a business, but is about chips.", "Sci/Tech"),
    (TOPIC, "This belongs under Sports, as it covers the World Cup.", "Sports"),
    (CLAIM, "There is not enough information to determine this.", "not enough information"),
    ("bool", "[No]\n\n1. Is it even? Yes, it is.\n2. It has a factor.", False),
    ("bool", "Is it odd? Yes. Is it a square? Yes.\n\nSo, no.", False),
    ("bool", "Yes. No other number divides it.", True),
    ("bool", "No, that is incorrect.", False),
    ("bool", "No, I don't know of any.", False),
    ("bool", "Yes. Wait, I was wrong. No.", False),
    ("bool", "**False.** It is true only for even numbers.", False),
    ("bool", "I can't give a yes without the contract.", None),
    ("bool", "Divisible by 2? No.\nDivisible by 3? Yes.", None),
    ("bool", "Yes/No", None),
    ("bool", "Rather curt: the clerk just replied no.", None),
    ("bool", 'No. The letter only contains "yes".', False),
    ("bool", "I would say yes.", True),
    (LETTERS, "One might guess the answer is D, but it is really E.", "E"),
    (LETTERS, "C) looks tempting, but the one that holds is B).", "B"),
    (LETTERS, "Option A may seem right. However, it is D.", "D"),
    (MOOD, "Sentiment: Ambivalent (negative on price)", None),
    (MOOD, "**Sentiment:** Mixed, with a positive end", None),
    (MOOD, "The review is mixed (negative about the wait).", None),
    (MOOD, "Sentiment: Neutral (positive on price)", "neutral"),
    (MOOD, "Sentiment: Overall, positive", "positive"),
]
DATA = [
    ("list[int]", "[4 250]", None),
    ("json", 'Given \\[ 2 + 2 \\] and [1, 2]:\n```json\n{"n": 4}\n```', {"n": 4}),
    ("json", '```json\n{"n": 1}\n```\nor\n```json\n{"n": 2}\n```', None),
    ("json", 'Here: {"why": "it cannot be determined"}', {"why": "it cannot be determined"}),
    ("json", 'I cannot browse, but here it is: {"n": 1}', {"n": 1}),
    ("json", "The list is [1].", [1]),
    ("list[str]", "The colours are: red, dark green and blue.", ["red", "dark green", "blue"]),
    ("list[str]", "Sorry, no idea", None),
    ("list[str]", "Please provide:\n- the text\n- the language", None),
]
CASES = [("float", *case) for kind in NUMBERS.values() for case in kind.items()] + LABELS + DATA


@pytest.mark.parametrize(("expect", "reply", "value"), CASES, ids=[ascii(case[1][:60]) for case in CASES])
def test_reading(expect, reply, value):
    try:
        found = extract(reply, expect).value
    except ReplyError:
        found = None
    assert found == value


@pytest.mark.parametrize(
    "reply",
    [
        "<reasoning>The answer is 3.</reasoning> 4",
        "[THINK]The answer is 3.[/THINK]4",
        "◁think▷The answer is 3.◁/think▷4",
        "<think><reflection>1</reflection> The answer is 3.</think>4",
        "<|begin_of_thought|>The answer is 3.<|end_of_thought|>4",
        "<|channel|>analysis<|message|>3<|end|><|start|>assistant<|channel|>final<|message|>4<|return|>",
        "analysisThe answer is 3.assistantfinal4",
        "The tag `<think>` has no digit, unlike 4",
    ],
)
def test_a_reasoning_channel_is_no_answer(reply):
    assert len(without_reasoning(reply)) == len(reply)
    assert extract(reply, "int").value == 4


@pytest.mark.parametrize(
    "reply",
    [
        "Models start with <think> and then reason. The code is 4",
        'Write "<reasoning>" first. The code is 4',
        "Put it between the <think> tag and the </think> tag. The code is 4",
    ],
)
def test_a_tag_that_is_only_mentioned_hides_nothing(reply):
    assert without_reasoning(reply) == reply


@pytest.mark.parametrize(
    "reply",
    [
        "It is 4. <think>or 5",
        "It is 4\n<think> tags 5",
        "So <think>5</think> 4",
        "A <think> tag: <think>5</think>4",
    ],
)
def test_reasoning_may_start_after_other_text(reply):
    assert "4" in without_reasoning(reply)
    assert "5" not in without_reasoning(reply)


@pytest.mark.parametrize(
    ("reply", "first", "last"),
    [("Of 80 seats, the share is 35%", 80, 35), ("I cannot see row 3.", 3, 3), ("1 Antwort: 2, 3", 1, 3)],
)
def test_pick_takes_a_place_and_reads_no_sentence(reply, first, last):
    assert [extract(reply, "int", pick).value for pick in ("first", "last")] == [first, last]


@pytest.mark.parametrize(
    ("start", "filler", "end", "rule"),
    [
        ("", "Then 2 + 3 = 5 more.\n", "So the total is 77 for 2 days.", "conclusion"),
        ("The answer is 77.\n", "Then 2 + 3 = 5 more.\n", "", "marked"),
        ("<think>", "Then 2 + 3 = 5 more.\n", "</think>It is 77.", "single"),
        ("It is 77.\n", "And on it goes.\n", "", "single"),
    ],
)
def test_a_long_reply(start, filler, end, rule):
    reply = start + filler * 5000 + end
    found = extract(reply, "int")
    assert (found.value, reply[slice(*found.span)], found.rule) == (77, "77", rule)


@pytest.mark.parametrize(
    ("reply", "value"),
    [
        ("The result is not obvious at first.\n\n42", 42),
        ("The result is not hard to find.\n3 + 4\n\n**7**", 7),
        ("The result is not an integer, so we round.\nSo she needs 4 boxes.", 4),
        ("I check what the result is:\n6 times 7\n\n42", 42),
        ("The result is 12. Doubled, the result is no surprise.\n24", 24),
        ("The result is:\n42\n\nThe remainder:\n0", 42),
        ("The result is undefined.\nWe have 5 apples.", None),
        ("The result is not defined.\nSo we cannot divide by 0.", None),
        ("The result is not unique.\n3\n4", None),
    ],
)
def test_a_result_without_a_value_hides_no_plain_answer(reply, value):
    if value is None:
        with pytest.raises(ReplyError):
            extract(reply, "int")
    else:
        assert extract(reply, "int").value == value
