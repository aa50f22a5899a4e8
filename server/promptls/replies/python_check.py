"""A `python` check or score of one case. Only a run can call its function."""

from dataclasses import dataclass
from typing import Self

from promptls.language.config.python_functions import PythonFunction
from promptls.language.expansion.criteria import Criteria
from promptls.language.expansion.evaluation import Evaluator
from promptls.language.expansion.prompt import is_of_case
from promptls.language.variables import Json, Origin, json_value
from promptls.replies.examining import Attempt, Finding


@dataclass(frozen=True)
class InPython:
    """A function of the project decides."""

    function: PythonFunction
    case: dict[str, Json]
    is_graded: bool
    asks_nothing = False

    @classmethod
    def of_case(
        cls, function: PythonFunction, criteria: Criteria, evaluator: Evaluator, is_graded: bool
    ) -> Self:
        """The case is the row by its headers, with its other variables. A cell without a type is text."""
        settings, indexes = evaluator.settings, evaluator.indexes
        axes = [settings.variables[name] for name in indexes if name in settings.variables]
        axes = [axis for axis in axes if is_of_case(axis, criteria.names)]
        row = next((indexes[axis.name] for axis in axes if axis.origin is Origin.CASES), None)
        cells = settings.table.cells_of(row) if settings.table and row is not None else ()
        values = {header.strip(): cell for header, cell in cells}
        values |= {axis.name: axis.values.at(indexes[axis.name]) for axis in axes}
        case = {
            name: data.text if data.is_untyped else json_value(data) for name, data in values.items() if data
        }
        return cls(function, case, is_graded)

    def examine(self, attempt: Attempt) -> Finding:
        return attempt.computed(self.function, self.case, self.is_graded)
