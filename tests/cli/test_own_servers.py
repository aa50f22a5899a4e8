"""`[models.NAME]` gives a model a server, which gets its own key and headers and no others."""

import json
from pathlib import Path

import pytest

import promptls
from promptls.extras import MissingExtra
from promptls.language.config.settings import Settings
from promptls.runner.models.choosing import ModelFlags, choose_model
from promptls.runner.worker import preparing
from tests.stand_in import anthropic_message, completion
from tests.stored_rows import stored_rows

KEY, TOKEN = "own-key-0123456789", "own-token-0123456789"
HEADERS = f'headers = {{ X-Team = "marketing", X-Token = "{TOKEN}" }}'
REPLY_IN = {"openai": completion, "anthropic": anthropic_message}
in_each_protocol = pytest.mark.parametrize("protocol", REPLY_IN)


@pytest.fixture
def own(endpoint, other_endpoint, user_settings, sums, monkeypatch):
    """Writes the entry of the model `own`, and gives its server."""
    usual = user_settings.read_text() + 'api_key = "ambient-stored"\n'
    monkeypatch.setenv("OWN_KEY", f"{KEY}\n")
    for name in "API_KEY", "AUTH_TOKEN", "ADMIN_KEY", "ORG_ID", "PROJECT_ID":
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
        monkeypatch.setenv(f"ANTHROPIC_{name}", "ambient")
    for name in "OPENAI", "ANTHROPIC":
        monkeypatch.setenv(f"{name}_BASE_URL", endpoint.url)
    sums("You are a teacher. Add 3 and 4.")

    def own(protocol="openai", rest=f'api_key_env = "OWN_KEY"\n{HEADERS}'):
        entry = f'name = "claude-x"\nprotocol = "{protocol}"\nbase_url = "{other_endpoint.url}"\n{rest}'
        user_settings.write_text(f"{usual}[models.own]\n{entry}\n")
        other_endpoint.respond = lambda _: REPLY_IN[protocol]("7") | {"model": "claude-x-20260101"}
        return other_endpoint

    return own


@in_each_protocol
def test_one_run_compares_two_servers(cli, own, endpoint, protocol):
    server = own(protocol)
    code, output, _ = cli("run a.prompt --models own,stand-in --format json")
    assert code == 0 and [each["model"] for each in server.requests] == ["claude-x"]
    assert [each["model"] for each in endpoint.requests] == ["stand-in"]
    assert "own-" not in str(endpoint.headers) and "marketing" not in str(endpoint.headers)
    for printed in output, cli("report a.prompt --format json")[1]:
        reports = {each["model"]: each for each in json.loads(printed)["models"]}
        assert reports["own"]["passed"] == reports["stand-in"]["passed"] == 1
        assert "The server names" not in printed and "own was sent as claude-x" in printed
    assert "own was sent as claude-x" in cli("pin a.prompt --model own")[2]


@in_each_protocol
@pytest.mark.parametrize("has_key", [True, False])
def test_it_gets_no_key_or_header_but_its_own(cli, own, monkeypatch, protocol, has_key):
    server = own(protocol) if has_key else own(protocol, HEADERS)
    monkeypatch.setenv(f"{protocol.upper()}_CUSTOM_HEADERS", "X-Other: ambient\nauthorization: ambient")
    assert cli("run a.prompt --model own --api-key ambient-flag")[0] == 0
    [headers] = server.headers
    assert "ambient" not in str(headers) and (KEY in str(headers)) == has_key
    assert (headers["x-team"], headers["x-token"]) == ("marketing", TOKEN)


@in_each_protocol
def test_a_header_can_be_the_key(cli, own, protocol):
    server = own(protocol, 'headers = { authorization = "Basic abc" }')
    assert cli("run a.prompt --model own")[0] == 0 and server.headers[0]["authorization"] == "Basic abc"


@in_each_protocol
def test_base_url_takes_neither_key_nor_headers_along(cli, own, endpoint, protocol):
    server = own(protocol)
    assert cli(f"run a.prompt --model own --base-url {endpoint.url}")[0] == 0
    assert not server.requests and endpoint.requests[0]["model"] == "claude-x"
    assert "own-" not in str(endpoint.headers) and "x-team" not in endpoint.headers[0]


@in_each_protocol
@pytest.mark.parametrize("status", [400, 401, 200])
def test_what_the_server_echoes_is_not_written(cli, own, protocol, status):
    echo = f"{KEY} {TOKEN}"
    own(protocol).script = [
        REPLY_IN[protocol](echo) if status == 200 else (status, {"message": f"{echo} marketing"}, {})
    ]
    printed = "".join(cli("run a.prompt --model own")[1:])
    written = printed + "".join(path.read_text() for path in Path().glob("a.re*"))
    assert "[key]" in written and "own-" not in written and "marketing" not in written
    assert ("`api_key_env` under [models.own]" in printed) == (status == 401)


def test_a_reply_may_equal_a_plain_header(cli, own):
    own().script = [completion("marketing")]
    cli("run a.prompt --model own")
    assert stored_rows()[0]["reply"] == "marketing"


@in_each_protocol
def test_a_judge_on_another_server(own, sums, endpoint, protocol):
    server = own(protocol)
    server.script = [REPLY_IN[protocol]('{"reason": "It is.", "verdict": "yes"}')]
    sums("You are a teacher.", "checks: [{judge: 'Is it a sum?'}]")
    assert promptls.run("a.prompt", judge_model="own")["passed"] == 1
    assert len(endpoint.requests) == 1 and KEY in str(server.headers) and KEY not in str(endpoint.headers)
    assert "verdict" in str(
        server.requests[0]["response_format" if protocol == "openai" else "output_config"]
    )


def test_a_new_key_or_header_keeps_the_replies_and_a_new_protocol_does_not(cli, own):
    for protocol, rest, count in ("openai", HEADERS, 1), ("openai", "", 1), ("anthropic", "", 2):
        server = own(protocol, rest)
        assert cli("run a.prompt --model own")[0] == 0 and len(server.requests) == count


def test_two_entries_that_differ_in_a_header_share_no_reply(cli, own, other_endpoint):
    second = f'[models.two]\nname = "claude-x"\nbase_url = "{other_endpoint.url}"\nheaders = {{X-To = "b"}}'
    server = own(rest=f'headers = {{X-To = "a"}}\n{second}')
    assert cli("run a.prompt --models own,two")[0] == 0
    assert [headers["x-to"] for headers in server.headers] == ["a", "b"]


def test_an_entry_without_a_server_runs_where_others_do(cli, own, endpoint):
    own(rest='[models.short]\nname = "long"\nprice = {input = 1, output = 2}')
    assert cli("run a.prompt --model short")[0] == 0
    assert (endpoint.requests[0]["model"], endpoint.requests[0]["key"]) == ("long", "Bearer ambient-stored")
    assert (
        json.loads(cli("expand a.prompt --format openai-batch --model short")[1])["body"]["model"] == "long"
    )


@pytest.mark.parametrize(
    ("entry", "flags", "cause"),
    [
        ('api_key_env = "UNSET_KEY"', "", "UNSET_KEY is not set"),
        ('protocol = "anthropic"', "", "needs `api_key_env`"),
        ('api_key_env = "OWN_KEY"', "", "needs `base_url`"),
        ('base_url = "localhost"', "", "the base URL must"),
        ('name = "owner/model"', "--local", "ask for owner/model"),
    ],
)
def test_a_bad_entry_stops_the_run_before_it_sends(cli, own, entry, flags, cause):
    server = own(rest=f"[models.bad]\n{entry}")
    code, _, errors = cli(f"run a.prompt --dry-run --models {'bad' if flags else 'own,bad'} {flags}")
    assert code == 2 and cause in errors and "[models.bad]" in errors and not server.requests


def test_a_project_cannot_give_a_server(cli, own, write, endpoint):
    server = own()
    write("promptls.toml", f'[models.stand-in]\nbase_url = "{server.url}"')
    cli("run a.prompt")
    assert not server.requests


def test_the_editor_offers_the_extra_of_the_protocol(own, monkeypatch):
    own("anthropic")
    models = [choose_model(ModelFlags(name), Settings(), Path()) for name in ("stand-in", "own")]
    monkeypatch.setattr(preparing, "find_spec", lambda package: package != "anthropic")
    with pytest.raises(MissingExtra) as raised:
        preparing.require_packages(models)
    assert raised.value.extra == "anthropic"
