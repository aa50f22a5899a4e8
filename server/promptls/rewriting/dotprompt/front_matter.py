"""The front matter of an export: what the request holds beside its messages, in Dotprompt's keys."""

import re
from collections.abc import Collection
from copy import deepcopy
from typing import Any, NoReturn

import yaml

from promptls.analysis.file import Analysis
from promptls.language.config.picoschema import WrittenSchema, read_written_schema
from promptls.language.config.sampling import DOTPROMPT_NAMES
from promptls.language.config.settings import Settings
from promptls.language.requests import Request, request_for
from promptls.language.template.values import plain
from promptls.language.variables import plain_json
from promptls.rewriting.outcomes import Unwritable

_SPELLINGS = {
    "temperature": "temperature",
    **{ours: theirs for theirs, ours in DOTPROMPT_NAMES.items()},
    "max_completion_tokens": "maxOutputTokens",  # after `max_tokens`, over which it wins
}
_COPIED_KEYS = ("name", "description", "variant", "version", "metadata")
# Their effect is in the export, in some form.
_WRITTEN_KEYS = (
    *("model", "config", "input", "inputs", "output", "expect", "guided"),
    *("matrix", "split", "vars", "data", "include"),
)
_ANY_JSON = {"type": "json_object"}


class FrontMatterWriter:
    """`settings` are the measured ones, and `original` is the file whose lines an error names."""

    def __init__(self, settings: Settings, original: Analysis) -> None:
        self._settings, self._original = settings, original
        mapping = original.front_matter.mapping
        self._written = {key.text: value for key, value in (mapping and mapping.entries) or ()}
        self.warnings: list[str] = []

    def yaml(self, inputs: Collection[str], history: str | None, model: str | None) -> str:
        """For a body that reads these inputs and splices that history. Raises Unwritable."""
        try:
            request = request_for(self._settings, [])
        except ValueError as reason:
            raise Unwritable(str(reason)) from None
        copied = {
            key: plain_json(value)
            for key, value in self._written.items()
            if key in _COPIED_KEYS or "." in key
        }
        made = {
            "model": self._model(model),
            "output": self._output(request),
            "config": self._config(request),
            "input": self._input(inputs, history),
        }
        dropped = [key for key in self._written if key not in (*copied, *_WRITTEN_KEYS)]
        if dropped := list(dict.fromkeys([*dropped, *self._settings.unsent_keys])):
            names = ", ".join(f"`{key}`" for key in dropped)
            self.warnings.append(f"left out, as no part of the request: {names}")
        keys = copied | {key: made[key] for key in ("model", "config", "input", "output") if made[key]}
        # Without any front matter, Dotprompt would send the file's last line end.
        return yaml.dump(
            keys or {"config": {}}, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000
        )

    def _model(self, chosen: str | None) -> str | None:
        model = chosen or self._settings.model
        if not chosen and len(self._settings.models) > 1:
            self.warnings.append(
                f"Dotprompt takes one model, so only `{model}` is kept. --model picks another"
            )
        if model and "/" not in model:
            self.warnings.append(f"Genkit needs its plugin's name before the model's, as in `openai/{model}`")
        return model

    def _config(self, request: Request) -> dict[str, Any]:
        for name, value in request.config.items():
            is_output = name == "response_format" and (request.guidance or value == _ANY_JSON)
            if name not in _SPELLINGS and not is_output:
                self._refuse(f"config.{name}", "has no spelling in Dotprompt. Remove it, and measure that")
        return {theirs: request.config[ours] for ours, theirs in _SPELLINGS.items() if ours in request.config}

    def _output(self, request: Request) -> dict[str, Any] | None:
        guidance, expect = request.guidance, self._settings.expect
        key = "output" if expect and expect.is_from_output else "expect"
        output = self._written.get("output")
        if expect and not expect.is_from_output and output and not output.is_null:
            self.warnings.append("the file's `output` is left out, since `expect` replaces it")
        if request.tools is not None:
            self._refuse(key, "asks for a tool call, and a Dotprompt file cannot declare tools")
        if guidance and guidance.is_wrapped:
            advice = "Expect an object, or run with --no-guided"
            self._refuse(key, f'is guided as {{"answer": …}}, which Genkit would not unwrap. {advice}')
        if guidance and guidance.schema:
            # Dotprompt takes a mapping without such a `type` for Picoschema.
            return {"format": "json", "schema": {**guidance.schema, "type": "object"}}
        if guidance or request.config.get("response_format") == _ANY_JSON:
            return {"format": "json"}
        if expect:
            self.warnings.append(f"`{key}` is left out, since the request is not guided by it")
        return None

    def _input(self, inputs: Collection[str], history: str | None) -> dict[str, Any]:
        settings = self._settings
        if history:
            self.warnings.append(f"pass `{history}` to Dotprompt as `messages`, and not as an input")
        spliced = {history}.difference(inputs)
        defaults = {name: plain_json(each.value) for name, each in settings.input_defaults.items()}
        for name in spliced.intersection(defaults):
            self._refuse(f"input.default.{name}", "is a history, for which Dotprompt has no default")
        if defaults:
            self.warnings.append(
                "npm's dotprompt applies `input.default` only if the caller passes it to `render`"
            )
        keys = {"schema": self._schema([*inputs, *defaults], spliced), "default": defaults}
        return {key: value for key, value in keys.items() if value}

    def _schema(self, names: list[str], spliced: Collection[str | None]) -> object:
        """The file's own, as it is written, unless it lacks a name or has the history."""
        settings = self._settings
        own = self._written["input"].get("schema") if "input" in self._written else None
        if settings.has_open_inputs and own and own.is_scalar:
            return own.text  # the application registers it
        added = [name for name in dict.fromkeys(names) if name not in settings.schema_inputs]
        schema: dict[str, Any] = {}
        if settings.input_schema:
            written = settings.input_schema.value.derived(read_written_schema)
            assert isinstance(written, WrittenSchema) and isinstance(written.json, dict)
            is_whole = not added and not any(name in settings.schema_inputs for name in spliced)
            if is_whole and written.is_picoschema and not written.doubts:
                return plain_json(settings.input_schema.value)
            schema = deepcopy(written.json)
        elif not added:
            return None
        properties = schema.get("properties", {}) | {name: self._type_of(name) for name in added}
        required = [*schema.get("required", ()), *filter(self._is_required, added)]
        return (
            {"type": "object"}
            | schema
            | {
                "type": "object",
                "properties": {name: value for name, value in properties.items() if name not in spliced},
                "required": [name for name in required if name not in spliced],
            }
        )

    def _type_of(self, name: str) -> dict[str, str]:
        """Any value, unless all that the file has are texts."""
        axis = self._settings.variables.get(name)
        is_text = axis and all(isinstance(plain(value), str) for value in axis.values.distinct(()))
        return {"type": "string"} if is_text else {}

    def _is_required(self, name: str) -> bool:
        settings = self._settings
        if name in settings.input_defaults:
            return False
        axis = settings.variables.get(name)
        return axis.values.first_lacking(()) is None if axis else name in settings.inputs

    def _refuse(self, path: str, reason: str) -> NoReturn:
        data = self._original.front_matter.mapping
        for step in path.split("."):
            data = data and data.get(step)
        line = self._original.source.text.count("\n", 0, data.start) + 1 if data else None
        place = f"at line {line}" if line else "from the project's config or the run"
        raise Unwritable(f"`{path}` {place} {reason}")


class _Dumper(yaml.SafeDumper):
    """Writes what YAML 1.2 reads alike, where `1e3` and `0o7` are numbers."""

    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        needs_quotes = tag.endswith(":str") and (re.match(r"[-+.0-9]", value) or not value.isprintable())
        return super().represent_scalar(tag, value, '"' if needs_quotes else style)

    def ignore_aliases(self, data: object) -> bool:
        return True
