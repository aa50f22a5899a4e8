"""Reads `config` and `model`: the settings that are sent, lists of them, and those of one model only."""

from math import prod

from promptls.language.config.sampling import (
    DOTPROMPT_NAMES,
    SAMPLING_KEYS,
    TOOL_CHOICE,
    SamplingKey,
    our_name_for,
    tools_named_by,
)
from promptls.language.config.settings import Settings
from promptls.language.config.values_reader import ValuesReader, near_miss
from promptls.language.data import Data
from promptls.language.spelling import did_you_mean, renamings
from promptls.language.variables import Json
from promptls.syntax.problem import quote

NAME, CONFIG = "name", "config"
MAX_CONFIGS = 1000
_MODEL_SHAPE = "`model` must be a model's name, or a list of them. Each may be `{name: …, config: {…}}`"


def read_config(reader: ValuesReader, data: Data) -> None:
    """It merges with the project's, name by name."""
    config, lists = dict(reader.settings.config), dict(reader.settings.config_lists)
    for key, value in reader.entries(CONFIG, data, "temperature: 0"):
        name = DOTPROMPT_NAMES.get(key.text, key.text)
        known = SAMPLING_KEYS.get(name)
        if known is None:
            _note_unsent(reader, key)
        elif name != key.text and data.get(name):
            reader.report(key, f"`{key.text}` is ignored, since `{name}` is given too", severity="warning")
        elif value.is_null:
            config.pop(name, None)
            lists.pop(name, None)
        elif values := _values_of(reader, key, value, known):
            config[name] = values[0]
            lists.pop(name, None)
            if len(values) > 1:
                lists[name] = values
            if name != key.text:
                reader.set(respelled_config=reader.settings.respelled_config | {name})
    if prod(map(len, lists.values())) > MAX_CONFIGS:
        reader.report(data, f"These lists give more than the limit of {MAX_CONFIGS:,} combinations")
        lists = {}
    reader.set(config=config, config_lists=lists)
    if choice := data.get(TOOL_CHOICE):
        reader.set(chosen_tools=tuple(tools_named_by(choice)))


def read_model(reader: ValuesReader, data: Data) -> None:
    """It replaces the project's models, and their settings."""
    configs: dict[str, dict[str, Json]] = {}
    for item in data.items or [data]:
        name = item if item.is_scalar else item.get(NAME)
        is_named = (
            name and name.is_scalar and (name is data or name.text) and (name is item or not name.is_null)
        )
        if not (name and is_named):
            reader.report(item, _MODEL_SHAPE)
            return
        own = _config_of_model(reader, item)
        if configs.setdefault(name.text, own) != own:
            advice = "To compare the values of a setting, list them under `config`"
            reader.report(name, f"{quote(name.text)} is given twice, with other settings. {advice}")
    reader.set(models=tuple(configs), model_configs={name: own for name, own in configs.items() if own})


def warn_of_overridden_lists(reader: ValuesReader, mapping: Data) -> None:
    """Once both keys are read. Either may be the project's."""
    settings, place = reader.settings, mapping.get("model") or mapping.get(CONFIG)
    for model, own in settings.model_configs.items():
        for name in (name for name in settings.config_lists if name in own):
            message = (
                f"{quote(model)} has its own `{name}`, so the list under `config` does not vary it there"
            )
            if place:
                reader.report(place, message, severity="warning")


def _values_of(reader: ValuesReader, key: Data, data: Data, known: SamplingKey) -> tuple[Json, ...]:
    """One, or those of a list. None if any is bad."""
    is_list = known.takes_a_list and bool(data.items)
    values: dict[str | float, Json] = {}
    for item in data.children if is_list else [data]:
        value = None if item.is_null else known.convert(item)
        if value is None:
            if known.is_checked_strictly and key.text in SAMPLING_KEYS:
                reader.report(item, f"`{key.text}` must be {known.wanted}")
            else:
                reader.ignore_key(key.text, item, known.wanted)
            return ()
        identity = value if isinstance(value, int | float) else str(value)
        if identity in values:
            reader.report(item, f"{quote(item.text)} is given twice, and counts once", severity="warning")
        values.setdefault(identity, value)
    return tuple(values.values())


def _config_of_model(reader: ValuesReader, item: Data) -> dict[str, Json]:
    """None stands for a setting that this model is not sent."""
    for key, _ in reader.entries("model", item, "") if item.entries else ():
        if key.text not in (NAME, CONFIG):
            names = near_miss(key.text, (NAME, CONFIG))
            message = f"Unknown key {quote(key.text)}. A model takes `name`, and its settings under `config`"
            reader.report(key, message, *renamings(names, key.start, key.end))
    data = item.get(CONFIG)
    if data is None or data.is_null:
        return {}
    inner = ValuesReader(Settings(), reader.config_file, ())
    read_config(inner, data)
    reader.problems += inner.problems
    reader.set(unsent_keys=(*reader.settings.unsent_keys, *inner.settings.unsent_keys))
    for tool in inner.settings.chosen_tools:
        reader.report(tool, "A tool is chosen for all models. Name it under the top-level `config`")
    removed: dict[str, Json] = {}
    for key, value in data.entries or ():
        name = DOTPROMPT_NAMES.get(key.text, key.text)
        if name in inner.settings.config_lists:
            reader.report(
                value, "A model's own setting takes one value. Lists go under the top-level `config`"
            )
        elif name in SAMPLING_KEYS and value.is_null:
            removed[name] = None
    return removed | dict(inner.settings.config)


def _note_unsent(reader: ValuesReader, key: Data) -> None:
    names = [ours] if (ours := our_name_for(key.text)) else near_miss(key.text, SAMPLING_KEYS)
    if names:
        message = f"Unknown key {quote(key.text)}{did_you_mean(names)}"
        reader.report(key, message, *renamings(names, key.start, key.end), severity="warning")
    reader.set(unsent_keys=(*reader.settings.unsent_keys, f"config.{key.text}"))
