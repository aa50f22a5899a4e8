"""Images in runs, results and reports."""

import json
from pathlib import Path

import pytest

from promptls.runner.models import local
from promptls.runner.reports import pictures
from tests.stand_in import completion

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=="
INLINE, LINKED = f"data:image/png;base64,{PIXEL}", 'https://example.com/a.png?b="><i>'


def turn(url):
    return {"role": "user", "content": [{"type": "image_url", "image_url": {"url": url}}]}


@pytest.fixture(autouse=True)
def chats(write, sums, endpoint):
    write("t.jsonl", "\n".join(json.dumps({"chat": [turn(url)]}) for url in (INLINE, LINKED)))
    sums("{{messages chat}}<What is it|Name it>?", "cases: t.jsonl\nanswer: Red")
    endpoint.respond = lambda _: completion("Red")


def rows():
    return [json.loads(line) for line in Path("a.results.jsonl").read_text().splitlines()]


def test_an_image_is_sent_whole_and_stored_once(cli, endpoint):
    assert cli("run a.prompt")[0] == cli("run a.prompt --repeat 2 --models stand-in,other")[0] == 0
    assert [each["messages"][0] for each in endpoint.requests].count(turn(INLINE)) == 8
    assert Path("a.results.jsonl").read_text().count(PIXEL) == 1
    [image] = (row for row in rows() if row["kind"] == "image")
    assert image["url"] == INLINE
    assert [row["messages"][0] for row in rows() if row["kind"] == "reply"].count(turn(image["image"])) == 8


def test_cases_that_hold_an_image_are_paired_with_a_baseline(cli):
    cli("run a.prompt")
    Path("a.results.jsonl").rename("old.jsonl")
    assert "on 2 shared cases" in cli("run a.prompt --baseline old.jsonl")[1]


def test_the_page_holds_an_image_once_and_only_links_to_another(cli, monkeypatch):
    cli("run a.prompt --models one,two")
    page = Path("a.report.html").read_text()
    assert page.count(PIXEL) == page.count("<img") == 1 and f'<img src="{INLINE}"' in page
    assert '<a href="https://example.com/a.png?b=&#34;&gt;&lt;i&gt;"' in page and "<i>" not in page
    monkeypatch.setattr(pictures, "MAX_PAGE_IMAGE_CHARACTERS", 10)
    cli("report a.prompt")
    page = Path("a.report.html").read_text()
    assert PIXEL not in page and "(only in the results)" in page


def test_a_dry_run_and_a_judge_get_its_name_and_a_training_row_the_image(cli, sums, endpoint):
    assert "[image: data:image/png;base64,…]" in cli("run a.prompt --dry-run")[1]
    first = json.loads(cli("expand a.prompt --format openai-chat")[1].splitlines()[0])
    assert first["messages"][0] == turn(INLINE) and first["messages"][-1]["content"] == "Red"
    sums("{{messages chat}}What is it?", "cases: t.jsonl\nchecks: [{judge: Is it short}]")
    endpoint.respond = lambda _: completion("Yes")
    assert cli("run a.prompt")[0] == 0
    judged = json.dumps(endpoint.requests[2:])
    assert "[image: data:image/png" in judged and PIXEL not in judged


def test_a_local_model_refuses_an_image_before_it_loads(cli, write, monkeypatch):
    monkeypatch.setattr(local, "find_spec", lambda _: True)
    write("model/config.json", "{}")
    code, _, errors = cli("run a.prompt --local --model model")
    assert code == 2 and "takes no images" in errors and "--base-url" in errors
    assert not Path("a.results.jsonl").exists()
