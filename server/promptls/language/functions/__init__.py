"""The built-in functions and their bounded evaluation."""

from typing import TYPE_CHECKING

from promptls.language.functions.errors import EvaluationError
from promptls.syntax.limits import MAX_DIGITS

if TYPE_CHECKING:
    from promptls.language.functions.evaluation import apply
    from promptls.language.functions.table import BUILTINS
else:

    def __getattr__(name: str) -> object:
        """Loads them on first use, so that a prompt without calls need not wait for them."""
        if name not in ("apply", "BUILTINS"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from promptls.language.functions.evaluation import apply
        from promptls.language.functions.table import BUILTINS

        globals().update(apply=apply, BUILTINS=BUILTINS)
        return globals()[name]


__all__ = ["BUILTINS", "MAX_DIGITS", "EvaluationError", "apply"]
