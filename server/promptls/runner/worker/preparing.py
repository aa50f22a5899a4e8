"""Finds the file and the models of a run, and the packages that they lack. It needs none of those."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from promptls.analysis.file import Analysis
from promptls.extras import MissingExtra, needing_extra
from promptls.language.diagnostic import PromptError
from promptls.runner.models.choosing import ModelFlags, choose_model, read_user_settings, user_settings_path
from promptls.runner.models.endpoint import Endpoint
from promptls.runner.models.local import DEFAULT_MODEL
from promptls.runner.models.model import Model
from promptls.runner.planning.prompt_file import PromptFile


def prompt_file_of(path: Path, analysis: Analysis) -> PromptFile:
    """Raises PromptError, as a file that it reads may have changed since the server checked."""
    if errors := analysis.errors():
        raise PromptError([each.diagnostic for each in errors])
    return PromptFile(path, analysis.settings, analysis.prompts())


def named_models(file: PromptFile) -> list[str]:
    """By the file and its project, or else by the user."""
    if file.settings.models:
        return list(dict.fromkeys(file.settings.models))
    return list(filter(None, [read_user_settings().get("model")]))


def models_to_run(file: PromptFile) -> list[Model]:
    """Raises RunError or MissingExtra."""
    flags = (ModelFlags(listed=index) for index in range(max(len(file.settings.models), 1)))
    try:
        return [choose_model(each, file.settings, file.path.parent) for each in flags]
    except MissingExtra as error:
        if named_models(file):
            raise
        # Its packages are large, and the user may have meant another model.
        raise MissingExtra(
            error.extra,
            f"No model is set. Set `model:` in the front matter, or `model` in {user_settings_path()}. "
            f"The default, {DEFAULT_MODEL}, runs on this machine and needs {error.name}",
        ) from error


def require_packages(models: Sequence[Model]) -> None:
    """So that the user is asked to install them before any other question."""
    clients = list(dict.fromkeys(each.package for each in models if isinstance(each, Endpoint)))
    for package in *clients, "filelock", "numpy":
        extra = package if package in clients else next(iter(clients), "local")
        with needing_extra(extra, "A run"):
            if not find_spec(package):
                raise ModuleNotFoundError(name=package)
