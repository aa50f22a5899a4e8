"""`coverage --trim`: the file that it prints, and what it says of that."""

import json
import re
from contextlib import redirect_stdout
from pathlib import Path

import pytest

from tests.shop import HEADER, LINES, ONE_OF_EACH, last_fact, with_luck

pytestmark = pytest.mark.usefixtures("without_http", "shop")


def bodies(endpoint):
    sent = [json.dumps({**request, "at": None}, sort_keys=True) for request in endpoint.requests]
    endpoint.requests.clear()
    return sent


def test_the_harmful_and_unneeded_go_and_their_effects_are_told_apart(cli, shop):
    shop(LINES, questions=ONE_OF_EACH)
    code, out, errors = cli("coverage a.prompt --trim")
    kept = [LINES[place] for place in (1, 2, 3, 5, 6)]
    assert (code, out) == (0, "\n".join(["---", HEADER, "---", *kept, "{{question}}\n"]))
    assert re.search(r"It saves about \d+ of \d+ tokens", errors) and "none breaks" in errors
    assert re.search(r"same cases: \+25 points.*\n.*harmful units: \+25.*\n.*the rest: 0 ", errors)


SHAPES = {
    "plain": (LINES[:3], HEADER, ""),
    "roles": (['{{role "system"}}', *LINES[:3], '{{role "user"}}'], f"{HEADER}\nconfig: {{seed: 3}}", ""),
    "fragment": (["{{> facts}}", "Be \\<brief\\>."], HEADER, ""),
    "matrix": (["<Hi|Hello>.", "returns: <14|45>.", LINES[2]], f"{HEADER}\nconfig: {{top_p: [0.5, 1]}}", ""),
    "models": (LINES[:3], f"{HEADER}\nmodel: [a, b]", "--model b"),
    "variable": (
        ["Be {{mood}}.", "returns: {{days}}.", LINES[2]],
        f"{HEADER}\nvars: {{mood: x, days: 1}}",
        "--set days=45",
    ),
}


@pytest.mark.parametrize(("lines", "header", "flags"), SHAPES.values(), ids=SHAPES)
@pytest.mark.parametrize("is_from_windows", [False, True])
def test_the_printed_file_sends_exactly_what_was_tested(
    cli, shop, write, endpoint, lines, header, flags, is_from_windows
):
    write("_facts.prompt", "\n".join(LINES[:3]))
    shop(lines, header)
    if is_from_windows:
        write("a.prompt", "\ufeff" + Path("a.prompt").read_text().replace("\n", "\r\n"))
    flags += " --concurrency 1"
    endpoint.respond = lambda _: last_fact(
        "\n".join(each["content"] for each in endpoint.requests[-1]["messages"])
    )
    cli(f"run a.prompt {flags}")
    whole = bodies(endpoint)
    code, out, errors = cli(f"coverage a.prompt --trim {flags}")
    tested = bodies(endpoint)
    write("trimmed.prompt", out)
    assert code == 0 and "2/2 passed" in cli(f"run trimmed.prompt {flags}")[1]
    sent = bodies(endpoint)
    assert len(sent) == 2 and set(sent) <= set(tested) - set(whole)
    assert not any(re.search("friendly|brief|Hi|Hello|Be x", body) for body in sent)
    assert ("\r\n" in out) == is_from_windows
    assert ("tested with the values of --set" in errors) == ("--set" in flags)


def test_the_tokens_are_the_servers_if_it_counts_them(cli, endpoint):
    endpoint.respond = lambda text: (
        last_fact(text) | {"usage": {"prompt_tokens": 100 * len(text.splitlines()), "completion_tokens": 1}}
    )
    assert "It saves 100 of 400 tokens of input a request (25%)" in cli("coverage a.prompt --trim")[2]


def test_a_case_that_still_breaks_is_named_and_fails_the_command(cli, shop, endpoint):
    """No unit is put back for a case that passes by chance: here, if an even number of lines is left out."""
    shop([*LINES[:3], "We care.", "Smile."], questions=[*ONE_OF_EACH[:2], ("And luck?", "good")])

    endpoint.respond = with_luck(is_good_if_odd=False)
    code, out, errors = cli("coverage a.prompt --trim --budget 80")
    assert code == 1 and out.endswith("---\nreturns: 45.\nshipping: 7.\n{{question}}\n")
    assert "still break:\n  fact: good (wrong: failed `contains" in errors and "none breaks" not in errors


def test_nothing_is_printed_that_was_not_tested_on_every_case(cli, endpoint):
    endpoint.respond = lambda text: (400, {"message": "no"}, {}) if "of returns" in text else last_fact(text)
    code, out, errors = cli("coverage a.prompt --trim")
    assert (code, out) == (2, "") and "Nothing is trimmed" in errors


def test_a_file_that_the_shell_emptied_for_the_output_is_told_so(cli):
    with Path("a.prompt").open("w") as output, redirect_stdout(output):
        code, _, errors = cli("coverage a.prompt --trim")
    assert code == 2 and "the shell emptied it" in errors
    assert "there is no prompt to run" in cli("coverage a.prompt --trim")[2]
