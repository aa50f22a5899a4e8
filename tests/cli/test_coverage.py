"""What `coverage` finds, sends and prints."""

import json

import pytest

from tests.shop import FINDINGS, last_fact, shop_files


@pytest.fixture(autouse=True)
def shop(write, endpoint):
    def shop(*arguments, **named):
        for name, text in shop_files(*arguments, **named).items():
            write(name, text)

    endpoint.respond = last_fact
    shop()
    return shop


def test_it_finds_what_is_needed_harmful_and_unneeded(cli):
    code, out, _ = cli("coverage a.prompt --format json")
    assert (code, [unit["finding"] for unit in json.loads(out)["units"]]) == (0, FINDINGS)
