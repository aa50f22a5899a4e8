"""Which model runs. A prompt file may name one, but only the user says where requests and the key go."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from promptls.language.config.settings import Settings
from promptls.language.guidance import is_guided
from promptls.runner.models.anthropic_endpoint import ANTHROPIC_URL, AnthropicEndpoint
from promptls.runner.models.endpoint import OPENAI_URL, Endpoint, EndpointOptions
from promptls.runner.models.entries import ANTHROPIC, ModelEntry, checked_entries, heading_of
from promptls.runner.models.local import DEFAULT_MODEL, LocalModel
from promptls.runner.models.local_precision import AUTO, CPU_PRECISIONS
from promptls.runner.models.model import Model, RunError

DEFAULT_CONCURRENCY, MAX_CONCURRENCY = 4, 256
DEFAULT_TIMEOUT, DEFAULT_RETRIES = 600.0, 5
_USER_KEYS = ("model", "base_url", "api_key", "concurrency", "cpu_precision", "models", "trusted")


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
        if key == "cpu_precision" and value not in CPU_PRECISIONS:
            raise RunError(f"{path}: cpu_precision must be {' or '.join(map(repr, CPU_PRECISIONS))}")
        if key == "trusted" and not (isinstance(value, list) and all(map(_is_whole_path, value))):
            raise RunError(f'{path}: trusted must be a list of whole paths, such as ["~/work"]')
    model_entries(settings)
    return settings


def model_entries(user: Mapping[str, Any]) -> dict[str, ModelEntry]:
    """Each `[models.NAME]` of the user settings, by NAME. Raises RunError."""
    try:
        return checked_entries(user.get("models", {}))
    except ValueError as error:
        raise RunError(f"{user_settings_path()}: {error}") from None


def sent_name_of(name: str) -> str:
    """What a server is asked for, where a prompt or a flag has this name. Raises RunError."""
    entry = model_entries(read_user_settings()).get(name)
    return entry.name if entry else name


def choose_model(flags: ModelFlags, settings: Settings, folder: Path) -> Model:
    """`folder` is the prompt file's, where a model folder that it names is looked for."""
    user = read_user_settings()
    name = flags.model or (settings.models[flags.listed] if settings.models else None) or user.get("model")
    url = flags.base_url or os.environ.get("OPENAI_BASE_URL") or user.get("base_url")
    entry = model_entries(user).get(name or "")
    concurrency = flags.concurrency or user.get("concurrency", DEFAULT_CONCURRENCY)
    sent_name = entry.name if entry else name
    connection = EndpointOptions(
        url or OPENAI_URL, None, concurrency, flags.timeout, flags.retries, flags.extra_body or {}, sent_name
    )
    if name and entry and entry.has_server and not (flags.base_url or flags.local):
        return _on_its_own_server(name, entry, connection)
    model_folder = name and os.path.join("" if flags.model else folder, os.path.expanduser(name))
    is_folder = bool(model_folder and os.path.isdir(model_folder))
    if flags.local or (not url and (not name or is_folder or "/" in f"{sent_name}")):
        if flags.extra_body:
            raise RunError("--extra-body is for an endpoint, and this model is local")
        if name and sent_name != name:
            raise RunError(
                f"{heading_of(name)} names a model for a server. To run it here, ask for {sent_name}"
            )
        name = model_folder if is_folder else name
        guided_by = settings if is_guided(settings, flags.guided) else None
        return LocalModel(name or DEFAULT_MODEL, guided_by, user.get("cpu_precision", AUTO))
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
    return Endpoint(name, connection._replace(key=key))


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
    entry = model_entries(read_user_settings()).get(name)
    is_local = flags.local and ("/" in name or os.path.isdir(name)) and not (entry and entry.has_server)
    own_flags = flags._replace(model=name, local=is_local, guided=False, extra_body=None)
    return choose_model(own_flags, settings, Path()).as_judge()


def _is_whole_path(value: object) -> bool:
    """A relative one would mean whichever folder the user is in."""
    return isinstance(value, str) and "\0" not in value and os.path.isabs(os.path.expanduser(value))


def _on_its_own_server(name: str, entry: ModelEntry, usual: EndpointOptions) -> Endpoint:
    """`usual` leads where other models go. Neither its URL nor its key is used."""
    place = f"{heading_of(name)} in {user_settings_path()}"
    key = os.environ.get(entry.api_key_env, "").strip() if entry.api_key_env else None
    if key == "":
        raise RunError(f"{entry.api_key_env} is not set, and {place} takes its key from there")
    if not (entry.base_url or key or entry.headers):
        raise RunError(f"{place} needs `api_key_env`, the name of the variable with its key, or `base_url`")
    is_anthropic = entry.protocol == ANTHROPIC
    if not (entry.base_url or is_anthropic) and usual.url.rstrip("/") != OPENAI_URL:
        raise RunError(
            f"{place} needs `base_url`, since its key may be for OpenAI or for your usual endpoint"
        )
    url = entry.base_url or (ANTHROPIC_URL if is_anthropic else OPENAI_URL)
    connection = usual._replace(url=url, key=key, own_headers=entry.headers)
    try:
        return AnthropicEndpoint(name, connection) if is_anthropic else Endpoint(name, connection)
    except RunError as error:
        raise RunError(f"{place}: {error}") from None
