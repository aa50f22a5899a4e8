"""A project whose config declares many fragments, of which each prompt uses one."""

import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.client import Editor, started
from benchmarks.keystrokes import Keystroke
from benchmarks.processes import ENVIRONMENT, OUR_SERVER, PROMPTLS
from benchmarks.table import Row
from benchmarks.timing import Plan, medians, milliseconds

_FEW, _MANY = 100, 1000


def fragments(plan: Plan) -> Iterator[Row]:
    """Ten times the files may cost ten times the time, and one edit only its dependents."""
    sizes, peer = f"{_MANY:,} fragments and as many prompts", f"{_FEW} of each"
    with TemporaryDirectory() as few, TemporaryDirectory() as many:
        folders = [_written(Path(many), _MANY), _written(Path(few), _FEW)]
        rounds = plan.rounds(4)
        ours, theirs = medians([partial(_checking, folder) for folder in folders], rounds)
        yield Row("`check` of a project", sizes, ours, theirs, peer, 10)
        scans = [[_scans(folder) for folder in folders] for _ in range(rounds)]
    first, first_of_few = (min(pair[size][0] for pair in scans) for size in (0, 1))
    yield Row("First scan of a project", sizes, first, first_of_few, peer, 10)
    again = min(pair[0][1] for pair in scans)
    yield Row("Scan after an edit of a fragment", sizes, again, first, "the first scan", 0.5)


def _written(folder: Path, count: int) -> Path:
    declared = (f'part{number} = "_part{number}.prompt"\n' for number in range(count))
    (folder / "promptls.toml").write_text("[include]\n" + "".join(declared))
    for number in range(count):
        (folder / f"_part{number}.prompt").write_text(f"Be <brief|kind>, number {number}.\n")
        (folder / f"user{number}.prompt").write_text(f"{{{{> part{number}}}}}\nWhat is $$add({number},1)?\n")
    return folder


def _checking(folder: Path) -> float:
    command = [*PROMPTLS, "check", str(folder)]
    return milliseconds(partial(subprocess.run, command, check=True, capture_output=True, env=ENVIRONMENT))


def _scans(folder: Path) -> tuple[float, float]:
    """The first, and the one after an edit, which must report that fragment and its user alone."""
    with started(OUR_SERVER, folder) as client:
        client.notify("initialized", {})
        known: list[dict[str, str]] = []
        changed: list[str] = []

        def scan() -> None:
            items = client.request("workspace/diagnostic", {"previousResultIds": known})["items"]
            known[:] = [{"uri": item["uri"], "value": item["resultId"]} for item in items]
            changed[:] = [item["uri"] for item in items if item["kind"] == "full"]

        first = milliseconds(scan)
        path = folder / "_part0.prompt"
        editor = Editor(client, path.as_uri(), "prompt", path.read_text().split("\n"))
        editor.open()
        editor.press(Keystroke(0, 0, "x"))
        again = milliseconds(scan)
    if len(changed) != 2:
        raise RuntimeError(f"an edit of one fragment changed the diagnostics of {len(changed)} files")
    return first, again
