"""Where a file asks less of a reply than it seems to."""

from collections.abc import Iterator, Sequence

from promptls.language.config.expect import SCHEMA
from promptls.language.config.settings import Settings
from promptls.language.data import Data
from promptls.language.expansion.evaluation import Unfillable
from promptls.language.expansion.prompt import ResolvedPrompt
from promptls.replies.check_filling import filled
from promptls.runner.models.model import RunError
from promptls.syntax.problem import quote

_MOST_CASES_TRIED = 100_000


def require_sound_checks(settings: Settings) -> None:
    """Raises RunError if `checks` or `score` could not be read. Without them, any reply would do."""
    if settings.checks_fault:
        raise RunError(f"no reply can be scored until `checks` is mended: {settings.checks_fault}")
    if settings.score_fault:
        raise RunError(f"no reply can be scored until `score` is mended: {settings.score_fault}")


def idle_checks(prompts: Sequence[ResolvedPrompt]) -> Iterator[str]:
    """A warning for each check that asks nothing of any case."""
    if not prompts or sum(each.count // each.matrix_count for each in prompts) > _MOST_CASES_TRIED:
        return
    for check in prompts[0].settings.checks:
        of_each_case = (
            filled(check, prompt.criteria, prompt.evaluator(index))
            for prompt in prompts
            for index in range(0, prompt.count, prompt.matrix_count)
        )
        try:
            if all(each.asks_nothing for each in of_each_case):
                yield f"{quote(check.label, 60)} is empty in every case, so this check asks nothing"
        except (Unfillable, ValueError):
            continue  # scoring that case names the cause


class Labelling:
    """Tells which cases of one prompt have no label."""

    def __init__(self, prompt: ResolvedPrompt) -> None:
        self._prompt, settings = prompt, prompt.settings
        expect, answer = settings.expect, settings.answer
        # For calls, an empty answer says that none is right.
        self._needs_label = bool(answer) and not (expect and expect.is_call)
        # Under `one_of`, YAML's `null` is a label that is spelled so.
        has_null_label = expect and any(label in (None, "null") for label in expect.labels)
        self._takes_null = bool(expect and (expect.name in ("json", SCHEMA) or has_null_label))
        read = prompt.criteria.names_in(answer) if answer else set()
        sent = {variable.name for variable, _ in prompt.variables()}
        self._columns = [settings.variables[name] for name in read - sent if name in settings.variables]

    def lacks_label(self, index: int) -> bool:
        """Of the variant with this index: whether its answer is empty, or each cell that only it reads."""
        if not self._needs_label:
            return False
        evaluator = self._prompt.evaluator(index)
        cells = [axis.values.at(evaluator.indexes[axis.name], ()) for axis in self._columns]
        if cells and all(map(self._is_empty, cells)):
            return True
        try:
            return not (self._prompt.criteria.answer_text(evaluator) or "").strip()
        except (Unfillable, ValueError):
            return False  # scoring this case names the cause

    def _is_empty(self, cell: Data | None) -> bool:
        if cell is None:
            return True
        is_null = cell.is_null and not cell.is_untyped and not self._takes_null
        return is_null or (cell.is_scalar and not cell.text.strip())
