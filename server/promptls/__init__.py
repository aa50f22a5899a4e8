"""Load, check, expand, tokenize and run prompts. `__all__` is the whole public surface."""

from typing import TYPE_CHECKING

from promptls.version import __version__

if TYPE_CHECKING:
    from promptls.language.diagnostic import Diagnostic, PromptError
    from promptls.language.expansion.categories import Token
    from promptls.language.expansion.variants import Choice, Variant, Variants
    from promptls.library import check, choice, expand, iterexpand, render, tokenize, variants
    from promptls.loading.loaded import Prompt, Wording, Wordings, load
    from promptls.runner.api import coverage, run
else:

    def __getattr__(name: str) -> object:
        """Loads the library on first use, so that the server and `--help` start without it."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        if name in ("run", "coverage"):  # an application that only loads prompts need not wait for numpy
            from promptls.runner import api

            return getattr(api, name)
        from promptls import library
        from promptls.loading import loaded

        value = globals()[name] = getattr(library, name, None) or getattr(loaded, name)
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__all__ = [
    "Choice",
    "Diagnostic",
    "Prompt",
    "PromptError",
    "Token",
    "Variant",
    "Variants",
    "Wording",
    "Wordings",
    "__version__",
    "check",
    "choice",
    "coverage",
    "expand",
    "iterexpand",
    "load",
    "render",
    "run",
    "tokenize",
    "variants",
]
