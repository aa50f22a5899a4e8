"""Nothing passes because a check or a label is missing."""

import json
from pathlib import Path

import pytest

import promptls
from tests.stand_in import completion

pytestmark = pytest.mark.usefixtures("without_http")


@pytest.mark.parametrize(
    ("checks", "cause"),
    [
        ("checks: [{lacks: a}, {contain: b}]", "Did you mean `contains`?"),
        ("checks: [{lacks: {a: b}}]", "a text or a list"),
        ("checks: {contains: b}", "must be a list"),
        ("check: [{lacks: a}]", "Did you mean `checks`?"),
    ],
)
def test_a_bad_check_stops_all_scoring(cli, sums, endpoint, checks, cause):
    sums("Go", "checks: [{lacks: a}]")
    cli("run a.prompt")
    sums("Go", checks)
    for command in "run a.prompt --fail-under 100", "report a.prompt", "pin a.prompt":
        code, output, errors = cli(command)
        assert (code, output) == (2, "") and cause in errors.splitlines()[-1]
    with pytest.raises(RuntimeError, match="`checks` is mended"):
        promptls.run("a.prompt")
    assert len(endpoint.requests) == 1
    assert cli("check a.prompt")[0] == cli("expand a.prompt")[0] == 0
    assert promptls.load("a.prompt").request()["messages"] == [{"role": "user", "content": "Go"}]


@pytest.mark.parametrize(
    ("own", "code"), [("expect: int", 2), ("checks: null", 0), ("checks: [{lacks: z}]", 0)]
)
def test_a_bad_check_of_the_project(cli, sums, write, own, code):
    write("promptls.toml", "checks = [{max_word = 5}]")
    sums("Go", own)
    found, _, errors = cli("run a.prompt")
    assert found == code and ("promptls.toml, `max_word` is none" in errors) == bool(code)


@pytest.mark.parametrize("kind", ["contains", "lacks", "regex", "judge"])
def test_a_check_that_asks_nothing_is_warned_of(cli, sums, write, kind):
    sums("{{city}}", f"cases: t.csv\nchecks: [{{{kind}: '{{{{word}}}}'}}]")
    write("t.csv", "city,word\nOslo,\nLima,\n")
    assert "asks nothing" in cli("run a.prompt")[2] and "asks nothing" in cli("report a.prompt")[1]
    write("t.csv", "city,word\nOslo,\nLima,warm\n")
    assert "asks nothing" not in "".join(cli("run a.prompt")[1:])


@pytest.mark.parametrize(
    ("header", "reply"),
    [
        ("expect: int\nanswer: '{{n}}'", "7"),
        ("answer: '{{n}}'", "7"),
        ("expect: {one_of: [7, 8]}\nanswer: '{{n}}'", "7"),
        ("answer: {n: '{{n}}'}", '{"n": 7}'),
    ],
)
@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("t.csv", "q,n\na,7\nb,\nc, \n"),
        ("t.jsonl", '{"q": "a", "n": 7}\n{"q": "b", "n": ""}\n{"q": "c", "n": null}\n'),
    ],
)
def test_an_unlabelled_case_counts_apart(cli, sums, write, endpoint, header, reply, name, table):
    write(name, table)
    sums("{{q}}", f"cases: {name}\n{header}")
    endpoint.respond = lambda text: completion(reply, "length" if text == "c" else "stop")
    for command in "run", "run", "report":
        code, output, _ = cli(f"{command} a.prompt --format json --fail-under 100")
        found = json.loads(output)
        assert (code, found["total"], found["outcomes"]) == (0, 1, {"passed": 1, "unlabelled": 2})
    junit = cli("report a.prompt --format junit")[1]
    assert len(endpoint.requests) == 3 and junit.count("<skipped") == 2 and "<failure" not in junit


def test_no_gate_passes_without_a_label(cli, sums, write, endpoint):
    write("t.csv", "q,n\na,\n")
    sums("{{q}}", "cases: t.csv\nanswer: '{{n}}'\nchecks: [{judge: Is it kind}]")
    assert [cli(f"run a.prompt{gate}")[0] for gate in ("", " --fail-under 50")] == [0, 2]
    assert len(endpoint.requests) == 1


def test_a_column_holds_placeholders_and_an_empty_cell_wants_no_call(cli, sums, write, endpoint):
    write("t.csv", 'q,call\na,@@f(@word)\nb,@@f(@word)\nc,\nd,"@@f(@word)"\n')
    sums("{{q}}", 'cases: t.csv\nfunctions: {f: "(x: word) -> word"}\nexpect: call\nanswer: "{{call}}"')
    replies = {"a": 'f("Oslo")', "b": "f(3)", "c": "No need.", "d": "f(@word)"}
    endpoint.respond = lambda text: completion(replies[text])
    assert json.loads(cli("run a.prompt --format json")[1])["outcomes"] == {"passed": 2, "wrong": 2}


@pytest.mark.parametrize("forms", [("caf\u00e9", "cafe\u0301"), ("cafe\u0301", "caf\u00e9")])
@pytest.mark.parametrize(
    ("header", "reply"),
    [
        ("answer: X", "X"),
        ("expect: {one_of: [cafe, X]}\nanswer: X", "It is X."),
        ("expect: {one_of: [X, tea]}\nanswer: X", "X"),
        ("expect: list[str]\nanswer: [X]", '["X"]'),
        ("answer: {X: X}", '{"X": "X"}'),
        ("checks: [{fields: {X: X}}]", '{"X": "X"}'),
        ('functions: {f: "(x: word) -> word"}\nexpect: call\nanswer: f("X")', 'f("X")'),
    ],
)
def test_an_accent_is_the_same_in_both_forms(cli, sums, endpoint, forms, header, reply):
    sums("Go", header.replace("X", forms[0]))
    endpoint.respond = lambda _: completion(reply.replace("X", forms[1]))
    assert json.loads(cli("run a.prompt --format json")[1])["outcomes"] == {"passed": 1}


def test_contains_names_all_that_is_missing(cli, sums):
    sums("Go", "checks: [{contains: [Oslo, It, Lima]}]")
    cli("run a.prompt")
    assert "it lacks `Oslo`, `Lima`" in Path("a.report.html").read_text()


def test_a_search_is_not_misled_by_unlabelled_cases(cli, sums, write):
    write("t.csv", "q,n\n" + "".join(f"q{row},{7 if row % 2 else ''}\n" for row in range(60)))
    sums("You are a <pirate|clown|teacher|cook>. {{q}}", "cases: t.csv\nexpect: int\nanswer: '{{n}}'")
    code, output, _ = cli("run a.prompt --budget 120 --format json")
    best = json.loads(output)["best"]
    assert (code, best["rate"]) == (0, 1) and "teacher" in best["text"]
