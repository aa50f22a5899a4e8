"""Follows the README, the tutorial and each guide from top to bottom, as a reader would.

The reader stands in a temporary folder with a copy of `examples/`. `cd` and `export` last for the page.
Every fenced block is acted on, and one of no known kind fails:

| Block | What is done |
|---|---|
| `sh` | Each command is run, and must exit with 0 |
| `console` | The same for each `$ ` line, and the lines under it must be its stdout and stderr |
| `prompt` | It is checked, and must have no diagnostic, not even a hint |
| `pycon` | It is a doctest. Names last for the page |
| `python` | It is run, with the same names |
| Any, with `title="a.csv"` after its language | It is saved as that file. A `prompt` is also checked |
| `yaml`, with a title in `.github/workflows/` | Also, each `run:` step is run as an `sh` block |

In shown output, `...` stands for any text or lines, and all runs of whitespace are alike.
Comments right above a block, such as `<!-- test: exit 1 -->`, say more:

| After `test:` | Meaning |
|---|---|
| `exit 1` | The block's last command exits with 1 |
| `diagnostics code-a code-b` | The prompt has just these diagnostics, in this order |
| `model` | A real model gave the output, so the commands run but only their exit codes are compared |
| `from tickets.csv` | The block quotes that file. `...` on a line of its own skips lines |
| `hover`, `completion` | The block is what the editor shows at the `‸` in the last prompt |
| `reply It is 7.` | From here on, the stand-in replies so to an unguided request |

All models are the stand-in server, and so is every URL in a command or a TOML file. A page whose
model must follow a rule adds one to `RULES` in `models.py`.

`make`, `pip install` and `python3 -m venv` are not run. A make target must be one that `.ci/run`
builds, and an extra must be one that it installs.
"""

import pytest

from tests.docs.blocks import blocks_in
from tests.docs.continuous import ROOT
from tests.docs.models import RULES
from tests.docs.reader import Newcomer

PAGES = [ROOT / "README.md", ROOT / "docs/tutorial.md", *sorted((ROOT / "docs/guides").glob("*.md"))]


@pytest.fixture
def follow(tmp_path, monkeypatch, endpoint, user_settings):
    def follow(markdown, rule=None):
        newcomer = Newcomer(tmp_path, monkeypatch, endpoint, user_settings, rule)
        for block in blocks_in(markdown):
            try:
                newcomer.follow(block)
            except Exception as error:
                error.add_note(f"in the block at line {block.line}")
                raise

    return follow


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_page_works_as_written(page, follow):
    markdown = page.read_text(encoding="utf-8")
    assert blocks_in(markdown)
    follow(markdown, RULES.get(page.stem))


@pytest.mark.parametrize(
    ("markdown", "complaint"),
    [
        ("```\nanything\n```", "no known kind"),
        ("- item\n\n  ~~~ruby\n  puts 1\n  ~~~", "no known kind"),
        ("Text.\n\n    indented code", "no known kind"),
        ("<!-- test: skip -->\n```sh\ntrue\n```", "unknown note"),
        ("<!-- test: exit 1 -->\n\nText.\n\n```sh\ntrue\n```", "above no block"),
        ("```sh\nfalse | cat\n```", "exited with 1"),
        ("<!-- test: exit 1 -->\n```sh\ntrue\n```", "exited with 0"),
        ("```console\n$ echo one\ntwo\n```", "printed"),
        ("```console\n$ echo one\n```", "printed"),
        ("```prompt\nThe <dog|cat\n```", "diagnostics"),
        ("```prompt\n$$a‸dd(1,2)\n```\n<!-- test: hover -->\n```text\n... Value: 4 ...\n```", "shows"),
        ("```pycon\n>>> 1 + 1\n3\n```", "Expected"),
        ("<!-- test: from examples/tone.prompt -->\n```prompt\nOther words\n```", "does not hold"),
        ("```sh\nmake coffee\n```", "does not build"),
        ("```sh\npip install '.[coffee]'\n```", "does not install"),
    ],
)
def test_a_wrong_page_fails(markdown, complaint, follow):
    with pytest.raises(AssertionError, match=complaint):
        follow(markdown)
