"""Costs and latencies in reports, the cheapest near the best, estimates, and `--max-cost`."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import promptls
from promptls.language.reply import Reply
from promptls.runner.costs.listed import listed_price, listing_of
from promptls.runner.costs.prices import dollars_text
from promptls.runner.costs.tokens import Tokens, counted_tokens
from promptls.runner.results.record import PriceListing
from tests.stand_in import completion

pytestmark = pytest.mark.usefixtures("endpoint")
HEADER = "cases: t.csv\nexpect: int\nanswer: '{{n}}'"
BODY = "<Carefully|Briefly|Badly> say {{n}}"
PROMPT_TOKENS = {"Carefully": 300, "Briefly": 100, "Badly": 10}


def counted(text, prompt, reply=10):
    return completion(text) | {"usage": {"prompt_tokens": prompt, "completion_tokens": reply}}


@pytest.fixture
def price(user_settings, endpoint):
    def price(name="stand-in", dollars=1):
        entry = f"[models.{name}]\nprice = {{ input = {dollars}, output = {10 * dollars} }}\n"
        user_settings.write_text(user_settings.read_text() + entry)

    return price


@pytest.fixture
def numbers(sums, write, endpoint):
    """`wrong` has the cases that each wording fails."""

    def numbers(count=40, body=BODY, header=HEADER, **wrong):
        def respond(text):
            if text.startswith("You judge"):
                return counted('{"reason": "r", "verdict": "yes"}', 900)
            word, n = text.split()[0], int(re.search(r"\d+", text)[0])
            fails = n in wrong.get(word, range(100) if word == "Badly" else ())
            return counted(str(0 if fails else n), PROMPT_TOKENS[word])

        write("t.csv", "n\n" + "\n".join(map(str, range(1, count + 1))))
        sums(body, header)
        endpoint.respond = respond

    return numbers


def report(cli, command="run a.prompt"):
    return json.loads(cli(f"{command} --format json")[1])


def stored_rows():
    return list(map(json.loads, Path("a.results.jsonl").read_text().splitlines()))


def test_each_wording_has_its_cost_and_median_latency(cli, numbers, price):
    numbers(3)
    unpriced = report(cli)
    assert [each["cost"] for each in unpriced["wordings"]] == [None] * 3 and unpriced["cheapest"] is None
    assert "No price is known for stand-in" in cli("report a.prompt")[1]
    rows, latencies = stored_rows(), iter([0.2, 9, 0.4])
    for row in (row for row in rows if row.get("text", "").startswith("Carefully")):
        row["latency"] = next(latencies)
    Path("a.results.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    price()
    found = report(cli, "report a.prompt")
    assert [each["cost"] for each in found["wordings"]] == [0.4, 0.2, 0.11]
    assert found["best"]["latency"] == 0.4 and not found["best"]["cost_estimated"]
    assert re.search(r"\$0\.40 +400 ms +Carefully", cli("report a.prompt")[1])
    assert re.search(r"\$0\.40</span>\s*<span[^>]*>400 ms", Path("a.report.html").read_text())


def test_a_cost_without_counted_tokens_is_marked(cli, sums, price):
    sums("x" * 400)
    price()
    assert "Cost for 1,000 requests: about $0.12." in cli("run a.prompt")[1]
    assert report(cli)["best"]["cost_estimated"]


def test_broken_settings_do_not_stop_a_report(cli, sums, user_settings):
    cli("run a.prompt")
    user_settings.write_text("[")
    code, output, _ = cli("report a.prompt")
    assert code == 0 and "cannot read" in output


def test_the_cheapest_comes_with_its_gap(cli, numbers, price):
    numbers(Briefly=[1])
    price()
    found = report(cli)
    cheapest = found["cheapest"]
    assert (cheapest["wording"], cheapest["cost"]) == (found["wordings"][1]["wording"], 0.2)
    assert (cheapest["gap"], cheapest["cases"], cheapest["is_best"]) == (-2.5, 40, False)
    assert cheapest["gap_interval"][0] < -5 < 0 < cheapest["gap_interval"][1]
    assert "50% less" in cheapest["text"] and "too wide to call it as good" in cheapest["text"]
    assert "is “Briefly” on stand-in: $0.20" in Path("a.report.html").read_text()
    assert "The cheapest that cannot be told from the best is wording" in cli("report a.prompt")[1]


def test_enough_cases_need_no_caution(cli, numbers, price):
    numbers(70, "<Carefully|Briefly> say {{n}}")
    price()
    cheapest = report(cli)["cheapest"]
    assert cheapest["gap"] == 0 and "too wide" not in cheapest["text"]


@pytest.mark.parametrize(("count", "wrong"), [(40, range(15)), (1, ()), (2, range(3))])
def test_what_is_worse_or_untested_is_not_the_cheapest(cli, numbers, price, count, wrong):
    numbers(count, Briefly=wrong)
    price()
    assert report(cli)["cheapest"]["is_best"]


def test_failed_requests_make_nothing_the_cheapest(cli, numbers, price, endpoint):
    numbers(20, "<Carefully|Briefly> say {{n}}")
    price()
    answer, failure = endpoint.respond, (400, {"message": "no"}, {})
    endpoint.respond = lambda text: failure if re.fullmatch(r"Briefly.*[13579]", text) else answer(text)
    assert report(cli, "run a.prompt --concurrency 1")["cheapest"]["is_best"]


def test_the_cheapest_may_be_another_model(cli, numbers, price):
    numbers(10, "Briefly say {{n}}")
    price("big", 10)
    price("small", 1)
    found = report(cli, "run a.prompt --models big,small,other")
    assert (found["decision"]["model"], found["cheapest"]["model"]) == ("big", "small")
    assert "90% less" in found["cheapest"]["text"] and "other (no price)" in found["cheapest"]["text"]


@pytest.mark.parametrize(
    ("url", "provider"),
    [
        ("https://api.openai.com/v1", "openai"),
        ("https://user:secret@API.openai.com:443/v1", "openai"),
        ("https://api.anthropic.com", "anthropic"),
        ("https://api.moonshot.ai/v1", "moonshotai"),
        ("http://localhost:8000/v1", None),
        ("https://llm.example.com/v1", None),
        ("https://api.openai.com.example.com/v1", None),
        ("https://api.moonshot.example.com/v1", None),
        ("https://me--vllm.modal.run/v1", None),
    ],
)
def test_only_the_address_tells_the_provider(url, provider):
    assert listing_of(url, "gpt-4o") == (provider and PriceListing(provider, "gpt-4o"))


def test_listed_prices():
    assert listed_price(PriceListing("openai", "gpt-4o-mini")).dollars(Tokens(1000, 1000)) == 0.00075
    assert listed_price(PriceListing("openai", "unheard-of")) is None
    assert listed_price(PriceListing("unheard-of", "gpt-4o-mini")) is None


def test_a_report_finds_the_provider_in_the_record(cli, numbers, monkeypatch):
    numbers(2, "Briefly say {{n}}")
    assert report(cli, "run a.prompt --model gpt-4o-mini")["best"]["cost"] is None
    monkeypatch.setattr(
        "promptls.runner.costs.prices.listing_of", lambda url, name: PriceListing("openai", name)
    )
    cli("run a.prompt --model gpt-4o-mini")
    monkeypatch.setattr("promptls.runner.costs.prices.listing_of", None)
    found = report(cli, "report a.prompt --model gpt-4o-mini")
    assert found["best"]["cost"] == 0.021 and "OpenAI's price for gpt-4o-mini" in found["price_source"]


def test_a_run_on_an_own_server_does_not_load_the_prices(sums):
    program = "from promptls import run; import sys; run('a.prompt'); print('genai_prices' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"


def test_reasoning_that_is_only_in_the_total_is_output():
    usage = {"prompt_tokens": 5, "completion_tokens": 2, "total_tokens": 100}
    assert counted_tokens(Reply("ok", usage=usage)) == Tokens(5, 95)


def test_a_small_sum_is_not_shown_as_nothing():
    assert list(map(dollars_text, [0, 0.00042, 0.5, 1234.5])) == ["$0.00", "$0.00042", "$0.50", "$1,234.50"]


def test_a_dry_run_estimates(cli, sums, price, endpoint):
    sums("x" * 400)
    assert "The cost is unknown: there is no price for stand-in." in cli("run a.prompt --dry-run")[1]
    assert report(cli, "run a.prompt --dry-run")["cost"] is None
    price()
    assert "It would cost about $0.0021, if a reply has 200 tokens." in cli("run a.prompt --dry-run")[1]
    endpoint.respond = lambda text: counted("7", 100, 1000)
    cli("run a.prompt")
    assert report(cli, "run a.prompt --dry-run")["cost"] == 0
    assert report(cli, "run a.prompt --dry-run --repeat 3")["cost"] == pytest.approx(2 * 0.0101)


def test_a_dry_run_at_a_provider_has_its_price(cli, sums, user_settings):
    user_settings.write_text("")
    sums("x" * 4000, "config: {max_tokens: 10}")
    assert report(cli, "run a.prompt --dry-run --model gpt-4o-mini")["cost"] == pytest.approx(0.000156)


def test_an_estimate_counts_the_judge(cli, sums, price):
    sums("x" * 400, "checks: [judge: Is it kind?]")
    price()
    command = "run a.prompt --dry-run --judge-model judge"
    assert "That leaves out judge, whose price is unknown." in cli(command)[1]
    price("judge")
    assert report(cli, command)["cost"] == pytest.approx(0.0021 + 0.0009)


def test_the_question_has_the_estimate(cli, sums, price, endpoint):
    sums("x" * 400)
    price()
    errors = cli("run a.prompt --repeat 2000", "n\n", is_terminal=True)[2]
    assert "about $4.20" in errors and "Send 2,000 requests?" in errors and not endpoint.requests


@pytest.mark.parametrize("concurrency", [1, 8])
def test_max_cost_stops_and_resumes(cli, numbers, price, endpoint, concurrency):
    numbers(12, "Briefly say {{n}}")
    price(dollars=1000)  # a request costs $0.20
    command = f"run a.prompt --max-cost 1.5 --concurrency {concurrency}"
    code, output, errors = cli(command)
    assert (code, len(endpoint.requests)) == (2, 7) and "7/7 passed" in output
    assert "stopped at --max-cost 1.5: $1.40 is spent" in errors
    assert stored_rows()[-1]["models"][0]["ended"] == "stopped"
    assert cli(command)[0] == 0 and len(endpoint.requests) == 12
    assert stored_rows()[-1]["models"][0]["ended"] == "finished"


def test_a_search_that_was_stopped_ends_as_one_that_was_not(cli, numbers, price):
    numbers(Briefly=[1, 2, 3])
    price(dollars=1000)
    whole = report(cli, "run a.prompt --budget 50 --results whole.jsonl")
    assert cli("run a.prompt --budget 50 --max-cost 3")[0] == 2
    resumed = report(cli, "run a.prompt --budget 50 --max-cost 100")
    assert (resumed["best"]["wording"], resumed["total"]) == (whole["best"]["wording"], whole["total"])


def test_max_cost_counts_the_judge(cli, numbers, price, endpoint):
    numbers(6, "Briefly say {{n}}", "cases: t.csv\nchecks: [judge: Is it kind?]")
    price(dollars=1000)  # and a verdict costs $1
    assert cli("run a.prompt --max-cost 3 --concurrency 1")[0] == 2
    assert [text.split()[0] for text in endpoint.texts] == ["Briefly", "You", "Briefly", "You", "Briefly"]
    assert report(cli, "run a.prompt --max-cost 9")["passed"] == 6 and len(endpoint.requests) == 12


def test_max_cost_is_for_a_whole_folder(cli, numbers, price, endpoint, write):
    numbers(4, "Briefly say {{n}}")
    write("b.prompt", Path("a.prompt").read_text())
    price(dollars=1000)
    assert cli("run . --max-cost 1.1")[0] == 2 and len(endpoint.requests) == 5


@pytest.mark.parametrize("flags", ["--models stand-in,other", "--judge-model other"])
def test_max_cost_refuses_a_model_without_a_price(cli, sums, price, endpoint, flags):
    sums(header="checks: [judge: Is it kind?]")
    price()
    code, _, errors = cli(f"run a.prompt --max-cost 5 {flags}")
    assert code == 2 and "needs a price for other" in errors and "[models.other]" in errors
    assert not endpoint.requests and not Path("a.results.jsonl").exists()


def test_max_cost_from_python(numbers, price, endpoint):
    numbers(4, "Briefly say {{n}}")
    price(dollars=1000)
    with pytest.raises(ValueError, match="max_cost"):
        promptls.run("a.prompt", max_cost=float("nan"))
    with pytest.raises(RuntimeError, match="stopped at"):
        promptls.run("a.prompt", max_cost=0)
    assert not endpoint.requests
    assert promptls.run("a.prompt", max_cost=0.8)["passed"] == 4
