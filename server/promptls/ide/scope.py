"""The files in which a name means one thing. References and rename cover these.

A prompt shares its names with the fragments that it uses, so a fragment that two prompts use ties their names
together. A name from the project config is shared by every prompt that does not declare its own, and by
every prompt that takes the config's `answer`, `checks` or `tool_choice`, if those use it.
"""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from promptls.analysis.file import Analysis
from promptls.ide.definitions import project_of
from promptls.ide.names import Name, declaration_of, occurrences, occurrences_in_config
from promptls.language.config.project import Project
from promptls.workspace.analyses import Analyses
from promptls.workspace.project_files import UNREADABLE


class Scope(NamedTuple):
    files: dict[Path, Analysis]
    projects: dict[Path, Project]


def shares_with_config(analysis: Analysis, name: Name) -> bool:
    found = occurrences_in_config(project_of(analysis), name)
    if any(each.is_declaration for each in found) and not declaration_of(analysis, name):
        return True
    settings, defaults = analysis.settings, analysis.defaults
    inherits_a_use = not set(settings.criteria).isdisjoint(defaults.criteria)
    if settings.chosen_tools and name.text in settings.declared:
        inherits_a_use |= settings.chosen_tools == defaults.chosen_tools
    return inherits_a_use and any(not each.is_declaration for each in found)


def may_reach_other_files(analysis: Analysis, name: Name) -> bool:
    if name.kind == "item":
        return False
    has_fragments = analysis.surroundings.includers or analysis.settings.include or analysis.used_fragments()
    return bool(has_fragments) or shares_with_config(analysis, name)


def scope_of(analyses: Analyses, start: Path, name: Name) -> Scope:
    scope, pending = Scope({}, {}), [analyses.known_as(start)]
    seen = set(pending)
    for path in pending:
        with suppress(*UNREADABLE):
            analysis = scope.files[path] = analyses.of(path)
            if analysis.surroundings.includers:
                reached = _users_of(analyses, path)
            else:
                reached = [
                    fragment
                    for fragment in fragments_used(analyses, path)
                    if occurrences(analyses.of(fragment), name)
                ]
                project = project_of(analysis)
                if shares_with_config(analysis, name) and Path(project.path) not in scope.projects:
                    scope.projects[Path(project.path)] = project
                    others = prompts_of(analyses, project).items()
                    reached += [each for each, other in others if shares_with_config(other, name)]
            pending += [each for each in dict.fromkeys(reached) if each not in seen]
            seen.update(reached)
    return scope


def fragments_used(analyses: Analyses, path: Path) -> list[Path]:
    """Those that are source."""
    analysis = analyses.of(path)
    fragments = (analysis.settings.fragments[name] for name in analysis.used_fragments())
    return [analyses.known_as(each.file.path) for each in fragments if each.content.document]


def prompts_of(analyses: Analyses, project: Project) -> dict[Path, Analysis]:
    """The whole prompts that take their defaults from this config."""
    found = {}
    for path, its_project in analyses.survey.projects.items():
        if its_project.path == project.path and not analyses.survey.includers_of(path):
            with suppress(*UNREADABLE):
                found[path] = analyses.of(path)
    return found


def _users_of(analyses: Analyses, fragment: Path) -> list[Path]:
    includers = analyses.survey.includers_of(fragment)
    return [each for each in includers if fragment in fragments_used(analyses, each)] or includers
