"""The built-in functions and their bounded evaluation."""

from promptls.language.functions.errors import MAX_DIGITS, EvaluationError
from promptls.language.functions.evaluation import apply
from promptls.language.functions.table import BUILTINS

__all__ = ["BUILTINS", "MAX_DIGITS", "EvaluationError", "apply"]
