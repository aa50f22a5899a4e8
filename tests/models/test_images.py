"""Images, on a real vision model behind `transformers serve`."""

import sys
from pathlib import Path

import openai
import PIL.Image
import pytest

import promptls
from tests.models.serving import serving

VISION_MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
COLOURS = ["red", "green", "blue"]
PROMPT = """---
cases: colours.csv
expect: {one_of: [red, green, blue]}
answer: "{{colour}}"
config: {max_tokens: 12, temperature: 0}
---
{{media url=picture}}
What colour is this image? Answer with one word.
"""


@pytest.fixture(scope="module")
def served():
    with serving(Path(sys.executable).with_name("transformers"), "serve", VISION_MODEL) as url:
        yield url


def test_the_model_sees_each_cases_image(run, served, tmp_path):
    """The files' names never reach it, and the text is the same for all."""
    for colour in COLOURS:
        PIL.Image.new("RGB", (256, 32), colour).save(tmp_path / f"{colour}.png")
    table = ["picture,colour", *(f"{colour}.png,{colour}" for colour in COLOURS)]
    (tmp_path / "colours.csv").write_text("\n".join(table))
    rows = run(PROMPT, "--model", VISION_MODEL, "--base-url", served, "--concurrency", 1)
    replies = [row for row in rows if row["kind"] == "reply"]
    assert [row["value"] for row in replies] == COLOURS

    [red, *_] = (row["url"] for row in rows if row["kind"] == "image")
    prompt, client = promptls.load(tmp_path / "a.prompt"), openai.OpenAI(base_url=served, api_key="none")
    response = client.chat.completions.create(model=VISION_MODEL, **prompt.request(picture=red))
    assert prompt.parse(response.choices[0].message) == "red"
