"""The Python files of a prompt as they are now. Nothing here runs them."""

from pathlib import Path

from promptls.language.config.python_functions import PythonFunction
from promptls.language.config.settings import Settings
from promptls.language.files import BadFile, File
from promptls.runner.models.model import RunError
from promptls.runner.results.computed import source_digest
from promptls.syntax.problem import quote
from promptls.workspace.disk import TooLarge
from promptls.workspace.files import real_path
from promptls.workspace.reader import ProjectReader


def source_of(function: PythonFunction, settings: Settings) -> File:
    """Raises RunError if it is missing, or breaks the rules for files."""
    try:
        return settings.reader.read(function.path.text, function.folder)
    except BadFile as reason:
        raise RunError(f"cannot use {quote(function.path.text, 80)}: {reason}") from None


def current_digest(path: Path, reader: ProjectReader) -> str | None:
    """None if it is gone. Stored results name the path, so nothing outside the project is looked at."""
    try:
        if not path.is_relative_to(reader.root):
            return None
        return source_digest(reader.dependencies.files.read(real_path(path)).content)
    except (OSError, ValueError, TooLarge):
        return None
