"""Whether a project's Python may run. Only the user can say so, and no file of the project."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from promptls.runner.models.choosing import read_user_settings, user_settings_path
from promptls.runner.models.model import RunError
from promptls.runner.planning.prompt_file import PromptFile
from promptls.runner.python.functions import Keep
from promptls.runner.python.sources import source_of
from promptls.runner.results.store import Stored, keep_computed
from promptls.workspace.bounds import real_path

TRUST_HELP = "let the Python that `checks` and `score` name run"


def is_trusted(file: PromptFile, has_said_yes: bool = False) -> bool:
    """The user's settings must cover each Python file. True if there is none. Raises RunError."""
    functions = file.settings.python_functions
    if has_said_yes or not functions:
        return True
    folders = [real_path(Path(each).expanduser()) for each in read_user_settings().get("trusted", ())]
    paths = (source_of(function, file.settings).path for function in functions)
    return all(any(map(path.is_relative_to, folders)) for path in paths)


def require_trust(file: PromptFile, has_said_yes: bool) -> None:
    """Raises RunError."""
    if not is_trusted(file, has_said_yes):
        raise RunError(
            f"it would run the Python in {python_files(file)}, which can do all that you can. To allow that, "
            f"pass --trust (in Python, trust=True), or add its folder to `trusted` in {user_settings_path()}"
        )


def keeper(file: PromptFile, has_said_yes: bool, paths: Sequence[Path], stored: Stored) -> Keep | None:
    """For what scores stored replies: None without trust. A batch's output, or several files, gain no row."""
    if not is_trusted(file, has_said_yes):
        return None
    is_own = len(paths) == 1 and all(result.source != "batch" for result in stored.results.values())
    return partial(keep_computed, paths[0]) if is_own else lambda _: None


def python_files(file: PromptFile) -> str:
    """For a message. Raises RunError."""
    paths = (source_of(function, file.settings).path for function in file.settings.python_functions)
    return ", ".join(dict.fromkeys(map(file.settings.reader.shown, paths)))
