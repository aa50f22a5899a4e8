"""What a coverage run is of: one wording of one prompt. Importing this loads no numpy."""

from typing import NamedTuple

from promptls.runner.models.model import RunError
from promptls.runner.planning.prompt_file import PromptFile
from promptls.runner.planning.space import Space
from promptls.runner.reports.fingerprint import fingerprint_of
from promptls.runner.study import Options


class Subject(NamedTuple):
    prompt: int  # from 0
    wording: int  # in that prompt, from 0
    doubt: str | None = None  # why another wording may yet be the best


def best_wording(file: PromptFile, options: Options, named: str | None = None) -> Subject:
    """Of the prompt `options.only`, or else of the file. `named` starts an id. Raises RunError."""
    from promptls.runner.chosen_wording import Consulted, best_in, stored_comparison, wording_named

    require_measurable(file, options)
    space, flags = Space(file, options.only), options.flags
    trust = options.trust and not options.dry_run
    consulted = Consulted(options.results, trust, flags.model, flags.guided, options.only)
    if named:
        return Subject(*space.in_its_prompt(wording_named(named, space, consulted)))
    if space.count == 1:
        return Subject(*space.in_its_prompt(0))
    try:
        report = stored_comparison(space, consulted).ranked[0]
        return Subject(*space.in_its_prompt(best_in(report)), report.doubt)
    except RunError as reason:
        prompts = len(space.prompt_numbers)
        several = (
            f"the file has {prompts:,} prompts" if prompts > 1 else f"there are {space.count:,} wordings"
        )
        hint = "" if "--wording" in str(reason) else ". Run the file first, or pass --wording ID"
        raise RunError(f"{several}, and coverage takes the best one, but {reason}{hint}") from None


def require_measurable(file: PromptFile, options: Options) -> None:
    """Raises RunError."""
    if not file.prompts:
        raise RunError("there is no prompt to run")
    if not file.settings.can_fail:
        raise RunError(
            "coverage needs `expect`, `answer`, `checks` or `score`, to tell whether a case still passes"
        )
    if len(options.models or ([options.flags.model] if options.flags.model else file.settings.models)) > 1:
        raise RunError("there are several models, and each needs other lines: pass --model, or list one")


def coverage_fingerprint(file: PromptFile, prompt: int) -> str:
    """Of the prompt's text, cases, checks, model and settings. `prompt` counts from 0."""
    return fingerprint_of(Space(file, prompt))
