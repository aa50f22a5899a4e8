"""Reading `[models.NAME]` of the user settings."""

import tomllib

import pytest

from promptls.runner.models.choosing import model_entries
from promptls.runner.models.entries import ModelEntry, StatedPrice
from promptls.runner.models.model import RunError


def test_every_key_is_read():
    text = """[models.claude]
    name = "claude-sonnet-4-5"
    protocol = "anthropic"
    base_url = "http://localhost:1"
    api_key_env = "KEY"
    headers = { X-Team = "search" }
    price = { input = 3, output = 15.5 }"""
    entry = ModelEntry(
        "claude-sonnet-4-5", "anthropic", "http://localhost:1", "KEY", {"X-Team": "search"}, (3, 15.5)
    )
    assert model_entries(tomllib.loads(text)) == {"claude": entry}


def test_a_price_alone_gives_no_server():
    entry = model_entries(tomllib.loads('[models."gpt-4.1"]\nprice = {input = 0, output = 1}'))["gpt-4.1"]
    assert (entry.name, entry.price, entry.has_server) == ("gpt-4.1", StatedPrice(0, 1), False)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('models = ["a"]', "models must be tables"),
        ('[models]\na = "b"', "[models.a]: it must be a table"),
        ('[models.gpt-4.1]\nname = "a"', 'needs quotes: [models."gpt-4.1"]'),
        ('[models.a]\napi_key = "sk-secret"', "[models.a]: unknown key 'api_key'"),
        ('[models.a]\napi_key_env = "sk-secret"', "not the key itself"),
        ('[models.a]\nprotocol = "gemini"', "openai or anthropic"),
        ('[models.a]\nbase_url = ""', "base_url must be a string"),
        ('[models.a]\nheaders = {A = "sk-secret\\n"}', "the header A must be"),
        ('[models.a]\nheaders = {"A: sk-secret" = ""}', "a header's name"),
        ("[models.a]\nprice = 3", "price must be"),
        ("[models.a]\nprice = {input = 3}", "price must be"),
        ("[models.a]\nprice = {input = -1, output = 1}", "price must be"),
        ("[models.a]\nprice = {input = nan, output = true}", "price must be"),
    ],
)
def test_a_mistake_is_named_without_its_secret(text, cause):
    with pytest.raises(RunError) as raised:
        model_entries(tomllib.loads(text))
    assert cause in str(raised.value)
    assert "settings.toml" in str(raised.value)
    assert "sk-secret" not in str(raised.value)
