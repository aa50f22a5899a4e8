"""The built-in functions and their bounded evaluation."""

from promptls.language.functions.errors import EvaluationError
from promptls.language.functions.evaluation import apply
from promptls.language.functions.table import BUILTINS
from promptls.syntax.limits import MAX_DIGITS

__all__ = ["BUILTINS", "MAX_DIGITS", "EvaluationError", "apply"]
