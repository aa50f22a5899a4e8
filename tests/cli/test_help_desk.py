"""The example with documents in a loop, from its run to the request that its application sends."""

import json
import shutil
from pathlib import Path

import promptls

EXAMPLE = Path(__file__).parents[2] / "examples" / "help-desk"


def test_the_pinned_file_sends_what_the_run_sent(cli, endpoint):
    shutil.copytree(EXAMPLE, ".", dirs_exist_ok=True)
    code, printed, _ = cli("run answer.prompt")
    assert code == 0
    effects = printed.partition("Effects in points")[2]
    assert (
        '{{#ifEquals tier "pro"}}' in effects and "{{#each docs}}" in effects and "{{json text}}" in effects
    )
    first = promptls.load("answer.prompt").wordings()[0].id
    assert cli(f"pin answer.prompt --wording {first}")[1] == Path("pinned.prompt").read_text()
    prompt = promptls.load("pinned.prompt")
    bodies = [{key: sent[key] for key in sent.keys() - {"key", "at", "path"}} for sent in endpoint.requests]
    for row in map(json.loads, Path("questions.jsonl").read_text().splitlines()):
        assert {"model": "stand-in", **prompt.request(**row)} in bodies
