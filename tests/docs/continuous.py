"""Holds a page's set-up commands, which are too slow to run here, to what CI runs."""

import re
import shlex
import subprocess
import tomllib
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[2]
_NEW_ENVIRONMENT = "python3 -m venv .venv && . .venv/bin/activate"


def is_set_up(command):
    return command.startswith(("make ", "pip install ", "python3 -m venv "))


def check_set_up(command):
    match shlex.split(command, comments=True):
        case ["make", target]:
            assert f"'{target}'" in _plan_of_ci(), f"CI does not build {target}"
        case ["pip", "install", requirement]:
            found = re.fullmatch(r"(?:\.|promptls)(?:\[(.+)\])?(?: @ .+)?", requirement)
            assert found, f"CI does not install {requirement}"
            extras = set(found[1].split(",") if found[1] else [])
            assert extras <= _extras_of_ci(), f"CI does not install {requirement}"
        case words:
            assert words == shlex.split(_NEW_ENVIRONMENT), f"CI does not run {command}"


@cache
def _plan_of_ci():
    """The targets and commands of `.ci/run` in a fresh clone, as make traces them."""
    targets = re.findall(r"^(?:\w+=\S+ )*make (\S+)$", (ROOT / ".ci/run").read_text(), re.MULTILINE)
    command = ["make", "--dry-run", "--always-make", "--debug=basic", *targets]
    trace = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    return trace.replace("`", "'")


def _extras_of_ci():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    installed, waiting = set(), re.findall(r"--editable '\.\[(\w+)\]'", _plan_of_ci())
    while waiting:
        installed.add(extra := waiting.pop())
        for included in re.findall(r"promptls\[(.+?)\]", " ".join(declared[extra])):
            waiting += included.split(",")
    return installed
