"""Updates every path to and from the files that move."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from promptls.ide.image_paths import image_paths
from promptls.ide.move_partials import keep_partials
from promptls.ide.moves import Moves, Updates, entry_path
from promptls.ide.written_paths import WrittenPath, declared_paths
from promptls.language.config.front_matter import read_front_matter
from promptls.language.config.keys import TABLE_SUFFIXES
from promptls.language.files import PROMPT_SUFFIX, BadFile
from promptls.rewriting.outcomes import Unwritable
from promptls.syntax.tag_parser import fragment_names_in
from promptls.workspace.analyses import Analyses
from promptls.workspace.files import real_path
from promptls.workspace.project_files import UNREADABLE
from promptls.workspace.reader import reader_for

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
# Moving any other file cannot touch a path in a body, so no prompt is analysed for it.
_REACHED_FROM_BODIES = (PROMPT_SUFFIX, *TABLE_SUFFIXES, *IMAGE_SUFFIXES, ".txt", ".toml")


def updates_for(analyses: Analyses, moves: Moves) -> Updates:
    """It must be asked before the files move."""
    texts: dict[Path, str] = {}
    for path in analyses.survey.projects:
        with suppress(*UNREADABLE):
            texts[path] = analyses.files.read(real_path(path)).text
    updates, written = Updates(), set(_declared(analyses, texts))
    if any(old.is_dir() or old.suffix.lower() in _REACHED_FROM_BODIES for old in moves.new_paths):
        with_tags = [path for path, text in texts.items() if "media" in text or fragment_names_in(text)]
        written |= image_paths(analyses, with_tags)
        keep_partials(analyses, with_tags, moves, updates)
    for place in sorted(written):
        try:
            _update(analyses, place, moves, updates)
        except (Unwritable, BadFile) as reason:
            updates.warnings.append(f"{place.holder.name} will not find {place.text}: {reason}")
    updates.warnings += _lost_configs(analyses, moves)
    return updates


def _declared(analyses: Analyses, texts: dict[Path, str]) -> Iterator[WrittenPath]:
    projects = analyses.survey.projects
    for project in {project.path: project for project in projects.values()}.values():
        yield from declared_paths(Path(project.path), project.text, project.settings.paths)
    for path, text in texts.items():
        front_matter = read_front_matter(text.split("\n"), projects[path].settings)
        own = [named for named in front_matter.settings.paths if not named.config]
        yield from declared_paths(path, front_matter.text, own)


def _update(analyses: Analyses, written: WrittenPath, moves: Moves, updates: Updates) -> None:
    """Raises Unwritable, or BadFile after an edit to a path that may not be read."""
    holder, name = written.holder, written.text.replace("\\", "/")
    if not reader_for(analyses.files, holder).exists(name):
        return  # it was broken before, and the move may be what mends it
    target, new_holder = holder.parent / name, moves.after(holder)
    if entry_path(new_holder.parent / name) == moves.after(target):
        return
    path = moves.after(target).as_posix() if os.path.isabs(name) else moves.path_from(holder, target)
    if name.startswith("./") and not path.startswith("../"):
        path = f"./{path}"
    updates.add(holder, written.replaced_by(path))
    reader_for(analyses.files, new_holder).locate(path)


def _lost_configs(analyses: Analyses, moves: Moves) -> Iterator[str]:
    for path, project in analyses.survey.projects.items():
        if not project.path or analyses.survey.includers_of(path):
            continue
        config = Path(project.path)
        new_config = moves.after(config)
        if new_config.name != config.name or not moves.after(path).is_relative_to(new_config.parent):
            yield f"{path.name} will no longer have the settings of {config.name}"
