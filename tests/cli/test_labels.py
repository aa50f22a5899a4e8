"""Precision, recall and F1, and the warning when always giving one label would do as well."""

import csv
import json
import re
import shutil
from pathlib import Path

import pytest
from pytest import approx

from tests.stand_in import completion

pytestmark = pytest.mark.usefixtures("without_http")
EXAMPLE = Path(__file__).parents[2] / "examples" / "fraud"
FAILURE = (400, {"message": "no such model"}, {})
WARNING = "Always giving “fine” would do as well"


@pytest.fixture
def run(cli, write, endpoint):
    """`reply` gives the text or a failure, for a wording's first word and a row's number."""

    def run(answers, reply, flags="--format json", expect="{one_of: [fraud, fine, spam]}", body="<a|b>"):
        def respond(text):
            wording, row = text.split()
            found = reply(wording, int(row))
            return found if found is FAILURE else completion(found)

        write("t.csv", "n,label\n" + "".join(f"{n},{answer}\n" for n, answer in enumerate(answers)))
        write(
            "a.prompt",
            f"---\ncases: t.csv\nexpect: {expect}\nanswer: '{{{{label}}}}'\n---\n{body} {{{{n}}}}\n",
        )
        endpoint.respond = respond
        printed = cli(f"run a.prompt {flags}")[1]
        return json.loads(printed) if "json" in flags else printed

    return run


def figures(wording):
    return {each["label"]: [each["precision"], each["recall"], each["f1"]] for each in wording["labels"]}


def page_data(name="a"):
    return json.loads(
        re.search(r'application/json">(.*?)</script>', Path(f"{name}.report.html").read_text())[1]
    )


def test_each_label_has_its_figures(run):
    answers = ["fraud", "Fraud", "fraud", "fine", "fine", "fine", "fine", "", "fine"]
    replies = ["It is fraud.", "fine", "Who knows", "fraud", "fine", "fine", "fine", "spam", FAILURE]
    report = run(answers, lambda _, row: replies[row], body="a")
    expected = {"fraud": approx([1 / 2, 1 / 3, 0.4]), "fine": approx([0.75] * 3), "spam": [None] * 3}
    for holder in report, report["best"], report["wordings"][0]:
        assert figures(holder) == expected
        assert holder["macro_f1"] == approx(0.575)


def test_yes_and_no_are_labels(run):
    report = run(["yes", "true", "no", "No"], lambda _, row: "Yes." if row < 3 else "No.", expect="bool")
    assert figures(report["best"]) == {True: approx([2 / 3, 1, 0.8]), False: approx([1, 0.5, 2 / 3])}


def test_a_file_without_labels_has_no_such_fields(run):
    report = run([1, 2], lambda *_: "1", expect="int")
    assert not {"labels", "macro_f1", "by"} & {*report, *report["best"]}


def test_a_wording_that_finds_nothing_is_no_winner(run, cli):
    """The other finds all fraud, and has false alarms."""
    arguments = (
        ["fraud"] * 5 + ["fine"] * 95,
        lambda wording, row: "fraud" if wording == "b" and row < 30 else "fine",
    )
    report = run(*arguments)
    assert figures(report["best"])["fraud"] == [None, 0, 0]
    assert report["decision"]["status"] == "doubtful"
    assert WARNING in report["decision"]["text"] and WARNING in report["doubt"]
    printed = run(*arguments, flags="")
    assert "Ship" not in printed and WARNING in printed.partition("To pin it all the same")[0]
    assert WARNING in Path("a.report.html").read_text().partition("To pin it all the same")[0]
    code, pinned, errors = cli("pin a.prompt")
    assert (code, pinned) == (2, "") and WARNING in errors
    assert cli(f"pin a.prompt --wording {report['wordings'][1]['wording']}")[0] == 0


def test_a_search_warns_too(run):
    answers = ["fraud" if row % 10 == 0 else "fine" for row in range(200)]
    report = run(
        answers, lambda wording, _: "fine" if wording == "a" else "fraud", "--budget 200 --format json"
    )
    assert report["best"]["held_back"] and WARNING in report["decision"]["doubt"]


@pytest.mark.parametrize(
    ("frauds", "found", "warning"),
    [(20, 18, None), (2, 2, None), (5, 1, "could do as well"), (0, 0, "since every case has that answer")],
)
def test_a_lead_over_one_label_that_is_not_proven_stands_beside_the_decision(
    run, cli, frauds, found, warning
):
    answers = ["fraud"] * frauds + ["fine"] * (100 - frauds)
    report = run(answers, lambda wording, row: "fraud" if wording == "b" or row < found else "fine")
    code, _, errors = cli("pin a.prompt")
    assert (report["decision"]["status"], code) == ("proven", 0)
    for text in report["decision"]["text"], " ".join(report["caveats"]), errors:
        assert warning in text if warning else "Always" not in text


def test_a_model_that_gives_one_label_can_be_beaten(run, endpoint):
    def reply(_, row):
        return "fraud" if row < 15 and endpoint.requests[-1]["model"] == "good" else "fine"

    flags = "--models lazy,good --concurrency 1 --format json"
    report = run(["fraud"] * 15 + ["fine"] * 25, reply, flags, body="a")
    assert (report["decision"]["model"], report["decision"]["status"]) == ("good", "proven")
    assert WARNING in report["models"][0]["caveats"][0]


def test_each_count_of_the_matrix_leads_to_its_replies(run):
    replies = {"a": ["<b>", "<b>", "fine", "fine"], "b": ["fine", "?", "fine", "<b>"]}
    answers = ["<b>", "<b>", "<b>", "fine"]
    run(answers, lambda wording, row: replies[wording][row], expect="{one_of: ['<b>', fine]}")
    page, data = Path("a.report.html").read_text(), page_data()
    assert "<bdi>&lt;b&gt;</bdi>" in page
    led_to = []
    for name, wording, count in re.findall(r'data-value="(labels-.*?)" data-wording="(\d)">(\d+)<', page):
        label, indexes = data["sets"][name]
        texts = [
            "".join(data["replies"][each][5:]) for each in indexes if data["replies"][each][0] == int(wording)
        ]
        assert len(texts) == int(count)
        led_to.append((label, texts))
    assert led_to == [
        ("Wanted <b>, gave <b>", ["<b>", "<b>"]),
        ("Wanted <b>, gave fine", ["fine"]),
        ("Wanted fine, gave fine", ["fine"]),
        ("Wanted <b>, gave fine", ["fine", "fine"]),
        ("Wanted <b>, gave no label", ["?"]),
        ("Wanted fine, gave <b>", ["<b>"]),
    ]


def test_the_example_shows_its_f1(cli, endpoint):
    shutil.copytree(EXAMPLE, ".", dirs_exist_ok=True)
    labels = [row["label"] for row in csv.DictReader(Path("messages.csv").read_text().splitlines())]
    assert (labels.count("fraud"), len(labels)) == (4, 80)

    def respond(system):
        message = endpoint.requests[-1]["messages"][1]["content"]
        is_alarmed = "asks for a code" in system and re.search("code|password|account", message)
        return completion("fraud" if is_alarmed else "genuine")

    endpoint.respond = respond
    code, printed, _ = cli("run screen.prompt --by channel --concurrency 1")
    assert code == 0 and printed.startswith("No winner yet")
    assert "Always giving “genuine” would do as well" in printed
    assert re.search(r"fraud +– +0\.00 +0\.00 +4 +0\n", printed) and "Macro F1: 0.49" in printed
    assert re.search(r"0\.82 +0\.67 +0\.97 +It is fraud", printed)
    assert re.search(r"By channel.*\n  sms.*\n  email.*\n  chat", printed)
