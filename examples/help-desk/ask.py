"""Answers a question with the wording that won: `python ask.py MODEL "Can I return a bell?"`.

The `openai` client takes its endpoint and key from OPENAI_BASE_URL and OPENAI_API_KEY.
"""

import sys
from dataclasses import dataclass
from pathlib import Path

from openai import OpenAI

import promptls


@dataclass
class Document:
    title: str
    text: str


# A real application would search for these.
docs = [
    Document("Shipping", "Standard shipping costs 6 euros."),
    Document("Returns", "You can return an unused item within 45 days."),
]
model, question = sys.argv[1:]
prompt = promptls.load(Path(__file__).with_name("pinned.prompt"))
response = OpenAI().chat.completions.create(model=model, **prompt.request(question=question, docs=docs))
answer = prompt.parse(response.choices[0].message)
print(answer["reply"], f"(source: document {answer['source']})")
