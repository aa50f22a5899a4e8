"""How a mistake is reported to a program."""

from collections.abc import Sequence
from dataclasses import dataclass

from promptls.syntax.problem import Severity
from promptls.syntax.text import Range


@dataclass(frozen=True)
class Diagnostic:
    """Lines and columns count from 1, columns in code points. The end is just past the last character."""

    code: str
    severity: Severity
    message: str
    line: int
    column: int
    end_line: int
    end_column: int

    def __str__(self) -> str:
        return f"line {self.line}, column {self.column}: {self.message} [{self.code}]"


def diagnostic_at(span: Range, code: str, severity: Severity, message: str) -> Diagnostic:
    start, end = span
    return Diagnostic(code, severity, message, start.line + 1, start.column + 1, end.line + 1, end.column + 1)


class PromptError(ValueError):
    """A text has errors. `line` and `column` are those of the first of its `diagnostics`."""

    def __init__(self, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__(diagnostics)
        self.diagnostics = list(diagnostics)
        self.line, self.column = diagnostics[0].line, diagnostics[0].column

    def __str__(self) -> str:
        others = len(self.diagnostics) - 1
        return f"{self.diagnostics[0]}" + (f" (and {others} more)" if others else "")
