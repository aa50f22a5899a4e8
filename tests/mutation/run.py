"""Runs mutmut on each area, lists the mutants that live, and fails if too few die."""

import argparse
import contextlib
import json
import os
import resource
import subprocess
import sys
from collections import Counter
from pathlib import Path
from random import Random

from tests.mutation.areas import AREAS

ROOT = Path(__file__).absolute().parents[2]
LEAST_SHARE = 0.9
_MOST_MEMORY = 4 << 30  # a mutant may fill a list for ever
_ENVIRONMENT = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_PYTEST_SETTINGS = """[tool.pytest.ini_options]
addopts = "--import-mode=importlib --tb=line --assert=plain -p no:cacheprovider -p tests.mutation.plugin"
"""


def main():
    parser = argparse.ArgumentParser(prog="make mutate", description=__doc__)
    parser.add_argument("areas", nargs="*", metavar="AREA", help=f"{', '.join(AREAS)}. By default, all")
    parser.add_argument("--sample", type=int, help="try only so many mutants of each area")
    parser.add_argument("--seed", type=int, default=0, help="of the sample")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    if unknown := set(options.areas) - set(AREAS):
        parser.error(f"there is no area {unknown.pop()}. Choose from {', '.join(AREAS)}")
    if min(options.jobs, 1 if options.sample is None else options.sample) < 1:
        parser.error("the sample and the jobs must be 1 or more")

    summaries, is_enough = [], True
    for name in options.areas or AREAS:
        with contextlib.chdir(_staged(name)):
            mutants = _generated(options.jobs)
            chosen = Random(options.seed).sample(mutants, min(options.sample or len(mutants), len(mutants)))
            fates = _tried(sorted(chosen), options.jobs)
            _list_living(fates)
        summaries.append(summary(name, fates, len(mutants)))
        is_enough &= share_killed(fates) >= LEAST_SHARE
    print(*summaries, sep="\n")
    return 0 if is_enough else f"In some area, less than {LEAST_SHARE:.0%} of the mutants were killed."


def share_killed(fates):
    """Only a failed test kills. A timeout does not, since a busy machine causes those too."""
    return Counter(fates.values())["killed"] / len(fates)


def summary(name, fates, total):
    counts = ", ".join(f"{count:,} {fate}" for fate, count in Counter(fates.values()).most_common())
    return f"{name}: {share_killed(fates):.1%} killed, of {len(fates):,} tried among {total:,} ({counts})"


def _staged(name):
    """A project for mutmut, which finds a package only under `src`, and reads its settings from there."""
    area, stage = AREAS[name], ROOT / "build/mutation" / name
    stage.mkdir(parents=True, exist_ok=True)
    _clear(stage / "mutants", area.folder)
    beside = ["benchmarks", "grammar", "tests"]
    for link, target in ("src", "server"), *zip(beside, beside, strict=True):
        (stage / link).unlink(missing_ok=True)
        (stage / link).symlink_to(ROOT / target)
    settings = {
        "source_paths": ["src"],
        "only_mutate": [f"src/promptls/{area.folder}/*"],
        "also_copy": beside,
        "pytest_add_cli_args_test_selection": area.tests,
        "timeout_constant": 2,
        "timeout_multiplier": 4,
        "track_dependencies": False,
        "use_git_change_detection": False,
    }
    lines = [f"{key} = {json.dumps(value)}\n" for key, value in settings.items()]
    (stage / "pyproject.toml").write_text("".join(["[tool.mutmut]\n", *lines, _PYTEST_SETTINGS]))
    return stage


def _clear(mutants, folder):
    """Only the mutated files stay. They are slow to make, and mutmut renews those whose source is newer."""
    mutated = mutants / "src/promptls" / folder
    sources = {path.stem for path in (ROOT / "server/promptls" / folder).glob("*.py")}
    for path in list(mutants.rglob("*")):
        if path.is_file() and not (path.parent == mutated and path.name.partition(".")[0] in sources):
            path.unlink()


def _generated(jobs):
    """The mutants' names. The command line of mutmut cannot list them without running them."""
    from mutmut.__main__ import copy_src_dir, create_mutants
    from mutmut.configuration import reset_config

    reset_config()
    with open(os.devnull, "w") as nowhere, contextlib.redirect_stdout(nowhere):
        copy_src_dir()
        create_mutants(jobs)
    return sorted(_fates())


def _tried(mutants, jobs):
    def limit_memory():
        with contextlib.suppress(ValueError):  # macOS has no such limit
            resource.setrlimit(resource.RLIMIT_AS, (_MOST_MEMORY, _MOST_MEMORY))

    log = Path("mutmut.log").absolute()
    print(f"Trying {len(mutants):,} mutants. The progress is in {log}", flush=True)
    command = [Path(sys.executable).with_name("mutmut"), "run", f"--max-children={jobs}", *mutants]
    with log.open("w") as output:
        finished = subprocess.run(
            command, env=os.environ | _ENVIRONMENT, stdout=output, stderr=output, preexec_fn=limit_memory
        )
    if finished.returncode:
        sys.exit(f"mutmut stopped. A test may fail without any mutant: see {log}")
    fates = _fates()
    return {mutant: fates[mutant] for mutant in mutants}


def _fates():
    from mutmut.stats import status_by_exit_code

    return {
        mutant: status_by_exit_code[code]
        for path in Path("mutants").rglob("*.meta")
        for mutant, code in json.loads(path.read_text())["exit_code_by_key"].items()
    }


def _list_living(fates):
    from mutmut.mutation.diff_apply import get_diff_for_mutant

    for mutant, fate in fates.items():
        if fate != "killed":
            path = Path("src", *mutant.split(".")[:-1]).with_suffix(".py")
            _, _, *lines = get_diff_for_mutant(mutant, path=path).splitlines()
            changes = [f"  {line[0]} {line[1:].strip()}" for line in lines if line.startswith(("-", "+"))]
            print(f"{fate}: {mutant}", *changes, sep="\n")


if __name__ == "__main__":
    sys.exit(main())
