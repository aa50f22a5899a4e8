"""Keeps an undeclared `{{> name}}` working when `_name.prompt` or the prompt moves.

Its uses are renamed if the file stays beside the prompt. Else it is declared, unless that changes the text.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from promptls.analysis.file import Analysis
from promptls.ide.moves import Moves, Updates
from promptls.ide.written_paths import yaml_path
from promptls.language.diagnostic import PromptError
from promptls.language.expansion.variants import Variants
from promptls.language.fragments import partial_file
from promptls.rewriting.front_matter_edits import edited, set_entries
from promptls.rewriting.outcomes import Unwritable
from promptls.syntax import grammar
from promptls.syntax.document import Placement
from promptls.syntax.text import Edit, Range
from promptls.syntax.tree import FragmentUse
from promptls.syntax.walking import walk
from promptls.workspace.analyses import Analyses
from promptls.workspace.files import real_path

_MOST_COMPARED = 200


def keep_partials(analyses: Analyses, paths: Iterable[Path], moves: Moves, updates: Updates) -> None:
    """Adds to `updates`. The paths must be readable."""
    prompts = {path: analyses.of(path) for path in paths if not analyses.survey.includers_of(path)}
    uses = {path: list(_uses_reached(path, analysis)) for path, analysis in prompts.items()}
    new_names = {path: _names_after(path, analysis, moves) for path, analysis in prompts.items()}
    # A use in a fragment serves all its includers, and can be renamed only if they agree.
    wanted: dict[_PartialUse, set[str | None]] = {}
    for path in prompts:
        for use in uses[path]:
            wanted.setdefault(use, set()).add(new_names[path].get(use.name, use.name))
    kept = {use.name for use, names in wanted.items() if len(names) > 1}
    for path, analysis in prompts.items():
        renamed = {old: new for old, new in new_names[path].items() if new and old not in kept}
        for use in uses[path]:
            if use.name in renamed:
                updates.add(use.holder, Edit(use.range, renamed[use.name]))
        if others := [name for name in new_names[path] if name not in renamed]:
            _declare(path, analysis, others, moves, updates)


class _PartialUse(NamedTuple):
    holder: Path
    name: str
    range: Range


def _uses_reached(path: Path, analysis: Analysis) -> Iterator[_PartialUse]:
    fragments = [analysis.settings.fragments[name] for name in analysis.used_fragments()]
    documents = {fragment.file.path: fragment.content.document for fragment in fragments}
    for holder, document in (documents | {real_path(path): analysis.document}).items():
        for number, line in enumerate(document.lines if document else ()):
            for node in walk([line.block.root]) if line.block else ():
                if isinstance(node, FragmentUse) and line.block:
                    placement, start = Placement(number, line.block.text), node.name_start
                    yield _PartialUse(holder, node.name, placement.range(start, start + len(node.name)))


def _names_after(path: Path, analysis: Analysis, moves: Moves) -> dict[str, str | None]:
    """For each partial that its name will not find, the name that will. None if there is none."""
    settings = analysis.settings
    found: dict[str, str | None] = {}
    for name in analysis.used_fragments():
        new_path = moves.path_from(path, path.parent / partial_file(name))
        if settings.fragments[name].is_partial and new_path != partial_file(name):
            new_name = new_path.removeprefix("_").removesuffix(".prompt")
            is_usable = (
                grammar.regex("VARIABLE_NAME").fullmatch(new_name) and new_name not in settings.include
            )
            found[name] = new_name if is_usable and partial_file(new_name) == new_path else None
    return found


def _declare(path: Path, analysis: Analysis, names: list[str], moves: Moves, updates: Updates) -> None:
    entries = {}
    for name in names:
        new_path = moves.path_from(path, path.parent / partial_file(name))
        try:
            declared = edited(analysis, set_entries(analysis, "include", {name: partial_file(name)}))
            if _texts(declared) != _texts(analysis):
                raise Unwritable("that changes the spaces or line breaks around its text")
            entries[name] = yaml_path(new_path)
        except (Unwritable, PromptError) as error:
            reason = error if isinstance(error, Unwritable) else "the prompt has errors"
            updates.warnings.append(
                f"{path.name} will not find {{{{> {name}}}}}. "
                f"{new_path} was not declared under `include`: {reason}"
            )
    if entries:
        updates.add(path, set_entries(analysis, "include", entries))


def _texts(analysis: Analysis) -> list[str]:
    """Also without values, when the branches that no case takes show too. Raises PromptError."""
    filled = analysis.variants()
    settings = analysis.resolvable_settings
    unfilled = replace(settings, variables={})
    written = Variants([analysis.prompt(span, unfilled) for span in analysis.document.prompts()])
    return [text for variants in (filled, written) for text in islice(variants.texts(), _MOST_COMPARED)]
