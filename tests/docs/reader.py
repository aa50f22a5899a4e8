"""Does what a page's blocks say. `test_pages.py` has the conventions."""

import doctest
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

from promptls.ide.completion import complete
from promptls.ide.hover import hover
from tests.cursors import MARK, with_cursor
from tests.docs.continuous import ROOT, check_set_up, is_set_up
from tests.docs.models import usual_reply
from tests.stand_in import PATIENCE, completion
from tests.warm import run_promptls

_LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
_URL = re.compile(r"https?://[^\s\"']+")
_NEEDS_NO_SHELL = re.compile(r"promptls [\w ./,:=-]+(?: #.*)?")
_LEFT_BY_RUNS = shutil.ignore_patterns("*.results.jsonl*", "*.html", "best.prompt", "__pycache__")


class Newcomer:
    def __init__(self, folder, monkeypatch, endpoint, user_settings, rule):
        self._monkeypatch, self._endpoint, self._rule = monkeypatch, endpoint, rule
        self._shell_state = folder / "shell-state"
        self._names, self._unguided_reply = {}, "It is 7."
        self._last_prompt = ""
        shutil.copytree(ROOT / "examples", folder / "clone/examples", ignore=_LEFT_BY_RUNS)
        monkeypatch.chdir(folder / "clone")
        (folder / ".config").symlink_to(user_settings.parents[1])
        # One request at a time, so that the last one is the one to answer.
        self._settings = user_settings
        user_settings.write_text("concurrency = 1\n" + user_settings.read_text())
        endpoint.respond = self._respond
        variables = {
            "HOME": str(folder),
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "OPENAI_BASE_URL": endpoint.url,
            "OPENAI_API_KEY": "key",
            "ANTHROPIC_BASE_URL": endpoint.url,
            "ANTHROPIC_API_KEY": "key",
            "HF_HUB_OFFLINE": "1",
        }
        for name, value in variables.items():
            monkeypatch.setenv(name, value)

    def follow(self, block):
        self._unguided_reply = block.notes.get("reply", self._unguided_reply)
        if "from" in block.notes:
            held = Path(block.notes["from"]).read_text(encoding="utf-8")
            assert _fits(f"... {block.text} ...", f" {held} "), f"the file does not hold:\n{block.text}"
        elif block.notes.keys() & {"hover", "completion"}:
            self._ask_the_editor(block)
        elif block.language == "prompt":
            self._check_prompt(block)
        elif block.title:
            self._save(block)
        elif block.language == "sh":
            self._run_all([(command, None) for command in _commands(block.text)], block.notes)
        elif block.language == "console":
            self._run_all(_session(block.text), block.notes)
        elif block.language == "pycon":
            self._run_doctest(block)
        elif block.language == "python":
            exec(block.text, self._names)
        else:
            raise AssertionError(f"a block of no known kind: {block.language!r}")

    def _respond(self, _):
        request = self._endpoint.requests[-1]
        by_rule = self._rule and self._rule(request)
        return completion(by_rule or usual_reply(request, self._unguided_reply))

    def _save(self, block):
        path = Path(block.title).expanduser()
        assert path.resolve().is_relative_to(Path.home().resolve()), f"{path} is outside the test's folder"
        path.parent.mkdir(parents=True, exist_ok=True)
        text = _URL.sub(self._endpoint.url, block.text) if block.language == "toml" else block.text
        if path.resolve() == self._settings.resolve():
            text = "concurrency = 1\n" + re.sub(r"(?m)^concurrency.*", "", text)
        path.write_text(text, encoding="utf-8")
        if block.title.startswith(".github/workflows/"):
            jobs = yaml.safe_load(text)["jobs"].values()
            script = "\n".join(step.get("run", "") for job in jobs for step in job["steps"])
            self._run_all([(command, None) for command in _commands(script)], block.notes)

    def _check_prompt(self, block):
        self._last_prompt, source = block.text, block.text.replace(MARK, "")
        if block.title:
            self._save(block)
        _, printed = run_promptls(
            ["check", "--format", "json", block.title or "-"], "" if block.title else source
        )
        codes = [diagnostic["code"] for diagnostic in json.loads(printed)]
        assert codes == block.notes.get("diagnostics", "").split(), f"other diagnostics: {printed}"

    def _ask_the_editor(self, block):
        analysis, cursor = with_cursor(self._last_prompt)
        if "hover" in block.notes:
            answer = hover(analysis, cursor).page.text(False)
        else:
            answer = "\n".join(item.label for item in complete(analysis, cursor))
        assert _fits(block.text, answer), f"the editor shows:\n{answer}"

    def _run_all(self, session, notes):
        for number, (command, shown) in enumerate(session, 1):
            if is_set_up(command):
                check_set_up(command)
                continue
            status, printed = self._run(command)
            expected = int(notes.get("exit", 0)) if number == len(session) else 0
            assert status == expected, f"`{command}` exited with {status}:\n{printed}"
            if shown is not None and "model" not in notes:
                assert _fits(shown, printed), f"`{command}` printed:\n{printed}"

    def _run(self, command):
        """Its exit code and output. Its folder and variables become this process's."""
        command = _URL.sub(self._endpoint.url, command)
        if _NEEDS_NO_SHELL.fullmatch(command):
            return run_promptls(shlex.split(command, comments=True)[1:], stderr=subprocess.STDOUT)
        save_state = f"trap 'env -0 > \"{self._shell_state}\"' EXIT"
        script = f"{save_state}\n{command}"
        finished = subprocess.run(
            ["bash", "-o", "pipefail", "-c", script],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=5 * PATIENCE,
        )
        variables = dict(pair.split("=", 1) for pair in self._shell_state.read_text().split("\0")[:-1])
        for name, value in variables.items():
            self._monkeypatch.setenv(name, value)
        self._monkeypatch.chdir(variables["PWD"])
        return finished.returncode, finished.stdout

    def _run_doctest(self, block):
        test = doctest.DocTestParser().get_doctest(block.text, self._names, "page", None, block.line)
        assert test.examples, "a session without `>>>`"
        complaints = []
        runner = doctest.DocTestRunner(verbose=False, optionflags=_LOOSELY)
        runner.run(test, out=complaints.append, clear_globs=False)
        assert not complaints, "".join(complaints)
        self._names = test.globs


def _commands(script):
    lines = script.replace("\\\n", " ").splitlines()
    return [line for line in lines if line.strip() and not line.startswith("#")]


def _session(text):
    """Each command, with the output that is shown for it."""
    before, *parts = re.split(r"(?m)^\$ ((?:.*\\\n)*.*)\n", text)
    assert parts and not before, "a session starts with `$ `"
    return list(zip(parts[::2], parts[1::2], strict=True))


def _fits(shown, printed):
    pieces = [re.escape(" ".join(piece.split())) for piece in shown.split("...")]
    return re.fullmatch(".*?".join(pieces), " ".join(printed.split())) is not None
