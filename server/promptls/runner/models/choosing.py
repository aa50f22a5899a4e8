"""Which model runs. A prompt file may name one, but only the user says where requests and the key go."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from promptls.language.config.settings import Settings
from promptls.language.guidance import is_guided
from promptls.runner.models.endpoint import OPENAI_URL, Connection, Endpoint
from promptls.runner.models.entries import ModelEntry, checked_entries
from promptls.runner.models.local import DEFAULT_MODEL, LocalModel
from promptls.runner.models.model import Model, RunError

DEFAULT_CONCURRENCY, MAX_CONCURRENCY = 4, 256
DEFAULT_TIMEOUT, DEFAULT_RETRIES = 600.0, 5
_USER_KEYS = ("model", "base_url", "api_key", "concurrency", "models", "trusted")


class ModelFlags(NamedTuple):
    model: str | None = None
    base_url: str | None = None
    api_key: str | None = None
    local: bool = False
    guided: bool | None = None  # None leaves it to the file
    concurrency: int | None = None
    timeout: float = DEFAULT_TIMEOUT
    retries: int = DEFAULT_RETRIES
    extra_body: Mapping[str, Any] | None = None
    listed: int = 0  # which of the file's models, if `model` names none


def user_settings_path() -> Path:
    folder = Path(os.environ.get("XDG_CONFIG_HOME", ""))
    return (folder if folder.is_absolute() else Path.home() / ".config") / "promptls" / "settings.toml"


def read_user_settings() -> dict[str, Any]:
    path = user_settings_path()
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
    except (OSError, ValueError) as error:
        raise RunError(f"cannot read {path}: {error}") from None
    for key, value in settings.items():
        if key not in _USER_KEYS:
            raise RunError(f"{path}: unknown key {key!r}; the keys are {', '.join(_USER_KEYS)}")
        if key == "concurrency" and not (type(value) is int and 1 <= value <= MAX_CONCURRENCY):
            raise RunError(f"{path}: concurrency must be an integer from 1 to {MAX_CONCURRENCY}")
        if key in ("model", "base_url", "api_key") and not isinstance(value, str):
            raise RunError(f"{path}: {key} must be a string")
        if key == "trusted" and not (isinstance(value, list) and all(map(_is_whole_path, value))):
            raise RunError(f'{path}: trusted must be a list of whole paths, such as ["~/work"]')
    model_entries(settings)
    return settings


def _is_whole_path(value: object) -> bool:
    """A relative one would mean whichever folder the user is in."""
    return isinstance(value, str) and "\0" not in value and os.path.isabs(os.path.expanduser(value))


def model_entries(user: Mapping[str, Any]) -> dict[str, ModelEntry]:
    """Each `[models.NAME]` of the user settings, by NAME. Raises RunError."""
    try:
        return checked_entries(user.get("models", {}))
    except ValueError as error:
        raise RunError(f"{user_settings_path()}: {error}") from None


def choose_model(flags: ModelFlags, settings: Settings, folder: Path) -> Model:
    """`folder` is the prompt file's, where a model folder that it names is looked for."""
    user = read_user_settings()
    name = flags.model or (settings.models[flags.listed] if settings.models else None) or user.get("model")
    url = flags.base_url or os.environ.get("OPENAI_BASE_URL") or user.get("base_url")
    model_folder = name and os.path.join("" if flags.model else folder, os.path.expanduser(name))
    is_folder = bool(model_folder and os.path.isdir(model_folder))
    if flags.local or (not url and (not name or is_folder or "/" in name)):
        if flags.extra_body:
            raise RunError("--extra-body is for an endpoint, and this model is local")
        name = model_folder if is_folder else name
        return LocalModel(name or DEFAULT_MODEL, settings if is_guided(settings, flags.guided) else None)
    if not name:
        raise RunError(
            "an endpoint needs a model's name: set `model:` in the front matter, "
            f"or `model` in {user_settings_path()}"
        )
    # The stored key goes only to the URL that is stored with it.
    is_stored_url = (url or OPENAI_URL).rstrip("/") == user.get("base_url", OPENAI_URL).rstrip("/")
    keys = flags.api_key, is_stored_url and user.get("api_key"), os.environ.get("OPENAI_API_KEY")
    key = next((each.strip() for each in keys if each), None)
    if not url and not key:
        raise RunError(
            f"the model {name} has nowhere to run. Set OPENAI_API_KEY for OpenAI, or OPENAI_BASE_URL for "
            f"another endpoint (or api_key and base_url in {user_settings_path()}). "
            "A local model's name is owner/name"
        )
    concurrency = flags.concurrency or user.get("concurrency", DEFAULT_CONCURRENCY)
    connection = Connection(
        url or OPENAI_URL, key, concurrency, flags.timeout, flags.retries, flags.extra_body or {}
    )
    return Endpoint(name, connection)


def choose_judge(
    name: str | None, tested: Model, flags: ModelFlags, settings: Settings, folder: Path
) -> Model | None:
    """None if no check needs one. `name` wins over the file's `judge_model`, which may be in its `folder`."""
    if not settings.judge_count:
        return None
    if name is None and settings.judge_model:
        beside = folder / os.path.expanduser(settings.judge_model)
        name = str(beside) if os.path.isdir(beside) else settings.judge_model
    if name is None or name == tested.name:
        return tested.as_judge()
    # `--local` is about the model under test, and a name without an owner is no local model's.
    is_local = flags.local and ("/" in name or os.path.isdir(name))
    own_flags = flags._replace(model=name, local=is_local, guided=False, extra_body=None)
    return choose_model(own_flags, settings, Path()).as_judge()
