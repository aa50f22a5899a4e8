"""`--by COLUMN`."""

import json
import re
from pathlib import Path

import pytest

import promptls
from tests.stand_in import completion

pytestmark = pytest.mark.usefixtures("without_http")
HEADER = "cases: t.csv\nexpect: int\nanswer: '{{n}}'"


@pytest.fixture(autouse=True)
def regions(sums, write, endpoint):
    """`b` is the best in all. `a` is far better in the south, as good in the east, and lucky in the west."""

    def respond(text):
        wording, n = text[0], int(text[2:])
        is_right = n > 40 and n != 60 if wording == "a" else n <= 40 or 55 < n <= 60
        return completion(str(n if is_right else 0))

    names = ["north"] * 40 + ["south"] * 15 + [" east"] * 4 + ["", "west", "west"]
    write("t.csv", "n,Sales Region\n" + "".join(f"{n},{name}\n" for n, name in enumerate(names, 1)))
    sums("<a|b> {{n}}", HEADER)
    endpoint.respond = respond


def test_each_value_has_its_rates_and_its_best_wording(cli, endpoint):
    report = json.loads(cli("run a.prompt --by sales_region --format json")[1])
    b, a = (each["wording"] for each in report["wordings"])
    assert report["by"]["column"] == "Sales Region"
    assert [
        (
            each["value"],
            each["passed"],
            each["total"],
            *map(each["best"].get, ["wording", "lead", "lead_is_real"]),
        )
        for each in report["by"]["values"]
    ] == [
        ("north", 40, 80, b, None, False),
        ("south", 15, 30, a, 100, True),
        ("east", 8, 8, b, None, False),
        ("", 1, 2, b, None, False),
        ("west", 2, 4, a, 100, False),
    ]
    assert [each["rate"] for each in report["by"]["values"][1]["wordings"]] == [1, 0]
    assert promptls.run("a.prompt", by="Sales Region")["by"] == report["by"]
    printed = cli("report a.prompt --by SALES-REGION")[1]
    assert re.search(rf"south +50% +15/30 .* {a[:8]} +100% +15/15 +\+100 points, real", printed)
    assert re.search(r"west .* not proven", printed)
    assert len(endpoint.requests) == 124


def test_a_repeated_row_counts_under_each_of_its_values_and_leads_to_its_replies(cli, write):
    write("t.csv", "n,region\n1,<i>\n1,<i>\n1,south\n41,south\n")
    report = json.loads(cli("run a.prompt --by region --format json")[1])
    assert [(each["value"], each["total"]) for each in report["by"]["values"]] == [("<i>", 2), ("south", 4)]
    page = Path("a.report.html").read_text()
    assert "<i>" not in page and 'data-value="value-1"' in page
    sets = json.loads(re.search(r'application/json">(.*?)</script>', page)[1])["sets"]
    assert sets == {"value-0": ["region: <i>", [0, 1]], "value-1": ["region: south", [0, 1, 2, 3]]}


def test_a_search_and_several_models_are_split_too(cli):
    report = json.loads(cli("run a.prompt --by sales_region --models x,y --budget 120 --format json")[1])
    for model in report["models"]:
        assert sum(each["total"] for each in model["by"]["values"]) == model["total"] > 0


@pytest.mark.parametrize(
    ("name", "table", "header", "complaint"),
    [
        (
            "regoin",
            "n,region\n1,a",
            HEADER,
            "no column `regoin` to split the report by. Did you mean `region`?",
        ),
        ("xyz", "n,region\n1,a", HEADER, "They have n, region"),
        ("n", "n\n" + "\n".join(map(str, range(201))), HEADER, "`n` has 201 values"),
        ("n", "", "vars: {n: [1]}", "no table under `cases`"),
        ("region", "region\na", "cases: t.csv\nvars: {n: [1]}", "uses no column"),
    ],
    ids=["misspelled", "unknown", "too many", "no table", "unused table"],
)
def test_a_bad_column_is_refused_before_anything_is_sent(
    cli, sums, write, endpoint, name, table, header, complaint
):
    write("t.csv", table)
    sums("<a|b> {{n}}", header)
    code, _, errors = cli(f"run a.prompt --by {name}")
    assert code == 2 and complaint in errors
    with pytest.raises(RuntimeError, match=re.escape(complaint)):
        promptls.run("a.prompt", by=name)
    assert not endpoint.requests
