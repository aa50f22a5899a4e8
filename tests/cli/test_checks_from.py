"""Checks that differ by case."""

import json
from pathlib import Path

import pytest

from tests.stand_in import completion

pytestmark = pytest.mark.usefixtures("endpoint")


@pytest.fixture
def cases(sums, write, endpoint):
    """The model repeats the column `q`, and the judge says no."""

    def cases(name, table):
        write(name, table)
        sums("{{q}}", f"cases: {name}\nchecks: [{{from: '{{{{c}}}}'}}]")
        endpoint.respond = lambda text: completion("no" if text.startswith("You judge") else text)

    return cases


def outcomes():
    rows = map(json.loads, Path("a.results.jsonl").read_text().splitlines())
    return {row["text"]: row["outcome"] for row in rows if "outcome" in row}


def test_each_row_of_json_has_its_own(cli, cases, endpoint):
    rows = [
        {"q": "a b", "c": [{"contains": "a"}, {"max_words": 2}]},
        {"q": "a b c", "c": [{"contains": "a"}, {"max_words": 2}]},
        {"q": "lacking"},
        {"q": "null", "c": None},
        {"q": "none", "c": []},
        {"q": "{{q}} $$abs(-1)", "c": {"equals_any": ["{{q}} $$abs(-1)"]}},
        {"q": "judged", "c": [{"judge": "Is it kind"}, {"judge": "Is it short"}]},
    ]
    cases("t.jsonl", "\n".join(map(json.dumps, rows)))
    assert cli("check a.prompt")[0] == 0 and cli("run a.prompt")[0] == 0
    failed = {text for text, outcome in outcomes().items() if outcome != "passed"}
    assert failed == {"a b c", "judged"} and len(endpoint.requests) == len(rows) + 2
    assert "failed `max_words: 2`: it has 3 words" in Path("a.report.html").read_text()
    assert "5/7 passed" in cli("report a.prompt")[1]


def test_a_cell_spells_them_in_json_or_yaml(cli, cases):
    cases("t.csv", 'q,c\na,"[{""lacks"": ""a""}]"\nb,regex: ^.$\nc,"[{contains_any: [x, y]}]"\nd,\n')
    cli("run a.prompt")
    assert outcomes() == {"a": "wrong", "b": "passed", "c": "wrong", "d": "passed"}


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("python: checks.py:name", "cannot name Python"),
        ("from: x", "`from` is none of"),
        ("contians: x", "Did you mean `contains`"),
        ("be polite", "must be a list"),
        ("# contains: x", "as a comment"),
        ("[{contains: x}", "neither JSON nor YAML"),
        ("regex: (", "no pattern"),
    ],
)
def test_a_bad_cell_is_named_and_nothing_is_sent(cli, cases, endpoint, cell, cause):
    cases("t.csv", f"q,c\na,lacks: z\nb,{cell}\n")
    assert cause in (checked := cli("check a.prompt")[1]) and "row" in checked
    code, _, errors = cli("run a.prompt")
    assert code == 2 and cause in errors and not endpoint.requests


def test_an_unreadable_verdict_on_a_cell_is_an_error(cli, cases, endpoint):
    cases("t.csv", "q,c\na,judge: Is it kind\n")
    endpoint.respond = lambda _: completion("Hard to say")
    assert cli("run a.prompt")[0] == 2 and outcomes() == {"a": "error"}


def test_a_column_without_any_is_warned_of(cli, cases):
    cases("t.csv", "q,c\na,\n")
    assert "asks nothing" in cli("run a.prompt")[2]
