"""What makes a case the same case: within one file, and from one run to another."""

from collections.abc import Hashable, Iterable, Sequence

from promptls.language.config.settings import Settings
from promptls.language.expansion.matrix import nth_values
from promptls.language.expansion.prompt import ResolvedPrompt
from promptls.language.variables import Origin
from promptls.runner.planning.prompt_file import MAX_REQUESTS, PromptFile
from promptls.runner.planning.space import Case

ID_COLUMN = "id"


def texts_in(case: Case, settings: Settings) -> dict[str, str]:
    """Each of its values as it is printed, so a table gives the same in any format."""
    values = ((name, settings.variables[name].values.at(index)) for name, index in case)
    return {name: data.as_typed() if data else "" for name, data in values}


def id_of(case: Case, settings: Settings) -> str | None:
    """None unless the table has a column `id`, with another value in each row."""
    ids, variables = _ids(settings), settings.variables
    rows = [index for name, index in case if variables[name].origin is Origin.CASES]
    if not (ids and rows):
        return None
    others = tuple(
        (name, index) for name, index in case if variables[name].origin in (Origin.VARS, Origin.DATA)
    )
    return " ".join([ids[rows[0]], *texts_in(others, settings).values()])


def content_of(prompt: ResolvedPrompt, number: int) -> Hashable:
    """Equal for two cases of a prompt that have the same values. A text and a number may print alike."""
    indexes = nth_values(prompt.case_axes, number)
    values = (axis.values.at(indexes[axis.name]) for axis in prompt.case_axes)
    return tuple(data and (data.as_typed(), data.is_quoted) for data in values)


def distinct_cases(
    file: PromptFile, prompts: Iterable[int], cases: Sequence[int] | None
) -> Sequence[int] | None:
    """Those that repeat no earlier one, so that a copy cannot measure the winner that it helped to choose.

    As for a Space, None stands for all. Of too many to compare, none is left out.
    """
    chosen = [file.prompts[number] for number in prompts]
    count = max(prompt.case_count for prompt in chosen)
    if cases is None and count > MAX_REQUESTS:
        return None
    firsts: dict[Hashable, int] = {}
    for case in range(count) if cases is None else cases:
        firsts.setdefault(tuple(content_of(prompt, case % prompt.case_count) for prompt in chosen), case)
    return None if cases is None and len(firsts) == count else list(firsts.values())


def _ids(settings: Settings) -> Sequence[str]:
    if "case ids" not in settings.facts:
        table = settings.table
        columns = table.columns_named.get(ID_COLUMN, []) if table else []
        cells = (table.cell(row, columns[0]) for row in range(len(table.rows))) if table and columns else ()
        ids = [cell.as_typed() if cell else "" for cell in cells]
        settings.facts["case ids"] = ids if all(ids) and len(set(ids)) == len(ids) else []
    found: Sequence[str] = settings.facts["case ids"]
    return found
