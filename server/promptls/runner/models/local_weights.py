"""Loads a `transformers` model. A prompt file may name it, so none of its code or pickles load."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from promptls.language.reply import brief
from promptls.runner.models.local_precision import precision_on_cpu
from promptls.runner.models.model import RunError

_MODEL_SUFFIXES = (".safetensors", ".json", ".jinja", ".model")


class Loaded(NamedTuple):
    model: Any
    tokenizer: Any
    end_tokens: list[int]
    context: int  # in tokens


class Weights:
    """`version` tells them from others that had the same name."""

    def __init__(self, name: str, cpu_precision: str) -> None:
        self._name = name
        with self._loading():
            self._revision, self.version, config = _version(name)
        self.precision_on_cpu = precision_on_cpu(config, cpu_precision)

    @contextmanager
    def _loading(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # these libraries have no common base for what a bad model raises
            raise RunError(f"cannot load the model {self._name}: {brief(str(error))}") from error

    @cached_property
    def loaded(self) -> Loaded:
        import transformers

        transformers.logging.set_verbosity_error()
        if not sys.stderr.isatty():
            transformers.logging.disable_progress_bar()
        device = best_device()
        dtype = {"cuda": "auto", "cpu": self.precision_on_cpu}.get(device, "float32")
        options = {"revision": self._revision, "trust_remote_code": False}
        with self._loading():
            tokenizer = transformers.AutoTokenizer.from_pretrained(self._name, **options)
            model = transformers.AutoModelForCausalLM.from_pretrained(
                self._name, use_safetensors=True, dtype=dtype, **options
            ).to(device)
            # A base model's end token is often not the one that its chat template ends a turn with.
            listed = model.generation_config.eos_token_id
            ends = [*(listed if isinstance(listed, list) else [listed]), tokenizer.eos_token_id]
            ends = list(dict.fromkeys(each for each in ends if each is not None))
            if not ends:
                raise ValueError("it has no end token")
            # `generate` would inherit the model's own sampling, such as a repetition penalty.
            model.generation_config = transformers.GenerationConfig(eos_token_id=ends, pad_token_id=ends[0])
            context = getattr(model.config.get_text_config(), "max_position_embeddings", None)
        return Loaded(model, tokenizer, ends, context or sys.maxsize)


def best_device() -> str:
    import torch

    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"


def _version(name: str) -> tuple[str | None, object, Path]:
    """The hub's commit to load, the version, and the model's config."""
    if (folder := Path(name)).is_dir():
        files = (each for each in sorted(folder.iterdir()) if each.suffix in _MODEL_SUFFIXES)
        stamps = [(each.name, each.stat().st_size, each.stat().st_mtime_ns) for each in files]
        return None, [str(folder.resolve()), stamps], folder / "config.json"
    from huggingface_hub import hf_hub_download

    config = Path(hf_hub_download(name, "config.json"))
    commit = config.parent.name
    return commit, [name, commit], config
