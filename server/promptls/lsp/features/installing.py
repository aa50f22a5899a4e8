"""Installs what a run lacks."""

import subprocess
import sys

from promptls.extras import requirements_of
from promptls.lsp.environment import Environment
from promptls.lsp.lane import Steps
from promptls.lsp.progress import Progress
from promptls.lsp.worker_process import Job, Process

_LONGEST_STATUS = 60


class InstallError(Exception):
    """The message starts with the installer's own."""


def question_on(extra: str, need: str) -> str:
    """What the user is asked before `install`."""
    size = " They take up to several GB." if extra == "local" else ""
    packages = ", ".join(requirements_of(extra))
    return f"{need}. Install {packages} with pip, in a folder that only promptls uses?{size}"


def install(job: Job, progress: Progress, environment: Environment, extra: str) -> Steps[None]:
    """Unless the job is stopped afterwards, the extra is installed. Raises InstallError."""
    progress.say("Installing")
    environment.folder.mkdir(parents=True, exist_ok=True)
    for command in environment.commands_to_install(extra):
        process = job.own(Process(command, cwd=environment.folder, stderr=subprocess.STDOUT))
        yield from _follow(process, job, progress)
        if job.is_stopped:
            return


def _follow(process: Process, job: Job, progress: Progress) -> Steps[None]:
    lines = []
    while output := (yield from process.next_line()):
        if line := output.decode(errors="replace").strip():
            lines.append(line)
            print(line, file=sys.stderr)
            if line.startswith(("Collecting", "Downloading", "Installing")):
                progress.say(line[:_LONGEST_STATUS])
    if not (process.has_succeeded or job.is_stopped):
        errors = [each.removeprefix("ERROR: ") for each in lines if each.startswith("ERROR: ")]
        cause = (errors or lines or ["The installer ended"])[-1].rstrip(".")
        raise InstallError(f"{cause}. The packages are not installed; the server's log has the details")
