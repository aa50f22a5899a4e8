"""Anthropic's protocol on llama.cpp's server, in a run and in an application."""

import anthropic

import promptls
from tests.models.serving import MODEL
from tests.models.test_llama_server import url  # noqa: F401


def test_a_run_and_an_application(run, url, user_settings, tmp_path):  # noqa: F811
    user_settings.write_text(f'[models."{MODEL}"]\nprotocol = "anthropic"\nbase_url = "{url}"')
    header = f"model: {MODEL}\nconfig: {{temperature: 0, max_tokens: LIMIT}}"
    body = '{{role "system"}}You are a helpful assistant.\n{{role "user"}}What is the capital of France?'

    [row] = run(f"---\n{header.replace('LIMIT', '2')}\n---\n{body}")
    assert row["status"] == "truncated" and row["usage"]["completion_tokens"] == 2

    header = header.replace("LIMIT", "60")
    [row] = run(f"---\n{header}\nchecks: [{{contains: Paris}}]\n---\n{body}")
    assert row["outcome"] == "passed" and row["usage"]["prompt_tokens"] > 20 and row["served_model"] == MODEL
    prompt = promptls.load(tmp_path / "a.prompt")
    client = anthropic.Anthropic(api_key="none", base_url=url.removesuffix("/v1"))
    assert "Paris" in prompt.parse(client.messages.create(**prompt.request_for("anthropic")))

    # Not every release takes `output_config`. Unguided, this model answers in a sentence.
    [row] = run(f"---\n{header}\nexpect: {{one_of: [Paris, Rome]}}\nguided: true\n---\n{body}")
    assert (row["reply"] in ("Paris", "Rome")) != row.get("ignored_guidance", False)
