"""Check, expand and tokenize prompts. `__all__` is the whole public surface."""

from promptls.language.categories import Token
from promptls.language.diagnostic import Diagnostic, PromptError
from promptls.language.variants import Choice, Variant, Variants
from promptls.library import check, choice, expand, iterexpand, render, tokenize, variants
from promptls.version import __version__

__all__ = [
    "Choice",
    "Diagnostic",
    "PromptError",
    "Token",
    "Variant",
    "Variants",
    "__version__",
    "check",
    "choice",
    "expand",
    "iterexpand",
    "render",
    "tokenize",
    "variants",
]
