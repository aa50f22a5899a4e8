"""A shop's prompt, and a stand-in model that knows only what its prompt says."""

import json
import re

from tests.stand_in import completion

FACTS = {"returns": "45", "shipping": "7", "city": "Utrecht", "wrapping": "3"}
HEADER = 'cases: questions.csv\nchecks: [{contains: "{{fact}}"}]'
LINES = [
    "Be friendly.",
    "returns: 45.",
    "shipping: 7.",
    "city: Utrecht.",
    "We care.",
    "wrapping: 3.",
    "Again, city: Utrecht.",
    "Once, returns: 14.",
    "Avoid slang.",
]
FINDINGS = ["unneeded", "needed", "needed", "needed", "unneeded", "needed", "needed", "harmful", "unneeded"]
QUESTIONS = [(f"{way} {topic}?", fact) for topic, fact in FACTS.items() for way in ("What of", "And", "So")]
ONE_OF_EACH = QUESTIONS[::3]
FEW_QUESTIONS = ONE_OF_EACH[:2]  # of what the first three lines say


def shop_files(lines=LINES, header=HEADER, questions=QUESTIONS):
    body = "\n".join([*lines, "{{question}}"])
    rows = "".join(f"{question},{fact}\n" for question, fact in questions)
    return {"a.prompt": f"---\n{header}\n---\n{body}\n", "questions.csv": f"question,fact\n{rows}"}


def last_fact(text):
    topic = re.search(r"(\w+)\?$", text)[1]
    return completion([*["No idea"], *re.findall(rf"{topic}: (\w+)", text)][-1])


def covered(cli, flags=""):
    return json.loads(cli(f"coverage a.prompt --format json {flags}")[1])


def findings(outcome):
    return [unit["finding"] for unit in outcome["units"]]


def with_luck(is_good_if_odd):
    """Like `last_fact`, but the answer on luck turns on the number of lines, and so on no one of them."""

    def respond(text):
        if not text.endswith("luck?"):
            return last_fact(text)
        return completion("good" if len(text.splitlines()) % 2 == is_good_if_odd else "bad")

    return respond
