"""Where several models, their own settings, labels and a limit on cost meet."""

import json

import pytest

from tests.stand_in import completion

LABELS = "cases: t.csv\nexpect: {one_of: [odd, even]}\nanswer: '{{label}}'"
BODY = "<careless|careful> {{n}}"


@pytest.fixture(autouse=True)
def models(endpoint, user_settings, write, sums):
    def respond(text):
        manner, n = text.split()
        label = "odd" if int(n) % 2 or manner == "careless" else "even"
        return completion(label) | {"usage": {"prompt_tokens": 1, "completion_tokens": 1}}

    endpoint.respond = respond
    # A request to `a` is free, and one to `b` costs a dollar.
    prices = {"a": 0, "b": 1_000_000}
    entries = (f"[models.{name}]\nprice = {{input = {each}, output = 0}}" for name, each in prices.items())
    user_settings.write_text("\n".join([user_settings.read_text(), *entries]))
    write("t.csv", "\n".join(["n,label", *(f"{n},{'odd' if n % 2 else 'even'}" for n in range(1, 25))]))
    sums(BODY, f"{LABELS}\nmodel: [a, b]")


@pytest.mark.parametrize("dollars", [0, 5])
def test_no_model_wins_while_a_stop_kept_another_from_its_turn(cli, dollars):
    command = "run a.prompt --concurrency 1 --format json"
    code, output, _ = cli(f"{command} --max-cost {dollars}")
    decision = json.loads(output)["decision"]
    assert (code, decision["status"]) == (2, "doubtful") and "not sent to b" in decision["doubt"]
    assert json.loads(cli(command)[1])["decision"]["status"] == "ahead"


def test_a_list_that_a_model_overrides_is_not_told_as_measured(cli, sums):
    own = "model: [a, {name: b, config: {temperature: 1}}]\nconfig: {temperature: [0, 0.7]}"
    sums(BODY, f"{LABELS}\n{own}")
    of_a, of_b = json.loads(cli("run a.prompt --cases 2 --format json")[1])["models"]
    assert "has its own" not in str(of_a["caveats"])
    assert "b has its own `temperature: 1`" in str(of_b["caveats"])


def test_the_model_whose_settings_changed_is_named(cli, sums):
    cli("run a.prompt --cases 2")
    sums(BODY, f"{LABELS}\nmodel: [a, {{name: b, config: {{top_p: 0.5}}}}]")
    assert "every result of b is for another" in cli("report a.prompt")[2]


def test_what_holds_for_the_scored_cases_is_not_said_of_the_table(cli, endpoint, sums):
    sums(BODY, f"{LABELS}\nmodel: a")
    failure = (400, {"message": "No."}, {})
    endpoint.respond = lambda text: completion("odd") if int(text.split()[1]) % 2 else failure
    output = cli("run a.prompt --concurrency 1")[1]
    assert "since every case that was scored has that answer" in output
