"""Only the user says where requests go, and the key is written nowhere."""

from pathlib import Path

import pytest

from promptls.language.config.settings import Settings
from promptls.runner.models import choosing
from tests.stand_in import completion

pytestmark = pytest.mark.usefixtures("endpoint", "sums")
KEY = "test-key-0123456789"


def test_a_file_or_its_project_cannot_set_the_endpoint_or_key(cli, sums, write, endpoint, user_settings):
    user_settings.unlink()
    write("promptls.toml", f'base_url = "{endpoint.url}"\napi_key = "k"')
    sums(header=f"model: m\nbase_url: {endpoint.url}\nconfig: {{base_url: '{endpoint.url}', api_key: k}}")
    code, _, errors = cli("run a.prompt")
    assert code == 2 and "has nowhere to run" in errors and not endpoint.requests


def test_flags_then_the_environment_and_a_stored_key_only_for_its_url(
    cli, sums, endpoint, user_settings, monkeypatch
):
    def sent(flags=""):
        Path("a.results.jsonl").unlink(missing_ok=True)
        assert cli(f"run a.prompt {flags}")[0] == 0
        return endpoint.requests[-1]["model"], endpoint.requests[-1]["key"].removeprefix("Bearer ")

    user_settings.write_text(f'\ufeffbase_url = "{endpoint.url}"\r\napi_key = "stored"\r\nmodel = "user"')
    assert sent() == ("user", "stored")
    sums(header="model: file")
    assert sent(f"--base-url {endpoint.url}/other") == ("file", "none")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{endpoint.url}/other")
    monkeypatch.setenv("OPENAI_API_KEY", "environment\n")
    assert sent() == ("file", "environment")
    assert sent("--model flag --api-key flag") == ("flag", "flag")


@pytest.mark.parametrize("echo", [(401, {"message": KEY}, {}), (400, "x" * 280 + KEY, {}), completion(KEY)])
def test_a_key_that_the_server_echoes_is_not_written(cli, endpoint, echo):
    endpoint.script = [None, echo]
    printed = cli(f"run a.prompt --concurrency 1 --api-key {KEY}")[1:]
    written = "".join([*printed, Path("a.results.jsonl").read_text(), Path("a.report.html").read_text()])
    assert "[key]" in written and KEY[:8] not in written


@pytest.mark.parametrize(
    ("settings", "flags", "message"),
    [
        ("model = ", "", "cannot read"),
        ('key = "x"', "", "unknown key 'key'"),
        ("concurrency = 0", "", "concurrency must be"),
        ('cpu_precision = "float16"', "", "cpu_precision must be 'auto' or 'float32'"),
        ('model = "m"\nbase_url = "localhost:1"', "", "must look like"),
        ('base_url = "{url}"', "", "needs a model's name"),
        ('model = "m"\nbase_url = "{url}"', "--api-key é", "not printable ASCII"),
    ],
)
def test_bad_settings_are_named(cli, endpoint, user_settings, settings, flags, message):
    user_settings.write_text(settings.format(url=endpoint.url))
    code, _, errors = cli(f"run a.prompt {flags}")
    assert code == 2 and message in errors


def test_with_no_endpoint_the_model_is_local(user_settings, monkeypatch, tmp_path):
    user_settings.unlink()
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setattr(choosing, "LocalModel", lambda name, *_: name)
    (tmp_path / "prompts/tuned").mkdir(parents=True)

    def chosen(name):
        return choosing.choose_model(
            choosing.ModelFlags(), Settings(models=(name,) if name else ()), tmp_path / "prompts"
        )

    assert [chosen(None), chosen("owner/name")] == [choosing.DEFAULT_MODEL, "owner/name"]
    assert chosen("tuned") == str(tmp_path / "prompts/tuned")
    assert chosen("bare-name").place == "api.openai.com"
