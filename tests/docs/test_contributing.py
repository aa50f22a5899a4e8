import re
import subprocess

from tests.docs.continuous import ROOT

NAMED = re.findall(r"`([^`\n]+)`", (ROOT / "CONTRIBUTING.md").read_text(encoding="utf-8"))


def test_the_files_of_the_recipes_exist():
    paths = [name for name in NAMED if re.fullmatch(r"\w[\w/]*/[\w.]+\.\w+", name)]
    assert paths
    package = ROOT / "server/promptls"
    assert [path for path in paths if not ((ROOT / path).exists() or (package / path).exists())] == []


def test_the_make_targets_exist():
    targets = [name.removeprefix("make ") for name in NAMED if name.startswith("make ")]
    assert targets
    finished = subprocess.run(["make", "--dry-run", *targets], cwd=ROOT, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr
