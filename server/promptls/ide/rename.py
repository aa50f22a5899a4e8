"""Rename, for variables, fields, item names, declared functions and fragments, in each file that has them.

The result is read again, and a rename that would change what any prompt says is refused.
"""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from promptls.analysis.file import Analysis
from promptls.ide.bound import bind
from promptls.ide.cursor import trees
from promptls.ide.definitions import project_of
from promptls.ide.names import Name, occurrences, occurrences_in_config
from promptls.ide.rename_fields import check_key_is_not_printed, check_not_in_a_file, fields_beside
from promptls.ide.scope import prompts_of, scope_of
from promptls.language.config.settings import Settings
from promptls.language.expansion.meaning import Renamed
from promptls.language.fragments import partial_file
from promptls.language.types.tools import TOOL_NAME_RULE
from promptls.rewriting.outcomes import Unwritable
from promptls.rewriting.promises import require_no_new_errors, require_same_meaning, tried
from promptls.syntax import grammar
from promptls.syntax.problem import quote
from promptls.syntax.sigils import Sigil
from promptls.syntax.text import Edit, apply_edits
from promptls.syntax.tree import Text
from promptls.syntax.walking import walk
from promptls.workspace.analyses import Analyses
from promptls.workspace.files import real_path

_TOML_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")
_CHANGES_MEANING = "It would change what a prompt says, or what it asks of a reply"


def check_renameable(name: Name, settings: Settings) -> None:
    """Raises Unwritable."""
    if name.kind == "item":
        if name.declared_at is None:
            raise Unwritable(f"`{name.text}` is named by a loop in another file. Rename it there")
        return
    if name.kind in ("variable", "field"):
        check_not_in_a_file(name, settings)
    if name.kind == "function" and (file := settings.file_of_tool.get(name.text)):
        raise Unwritable(f"`{name.text}` is a tool from {file.path.name}. Change its name there")
    if name.kind == "fragment" and name.text not in settings.include and settings.fragments.get(name.text):
        raise Unwritable(f"`{name.text}` has its name from the file {partial_file(name.text)}. Rename that")
    if name.text not in _declared_names(name, settings):
        raise Unwritable(f"`{name.text}` is not declared in the front matter or the project config")


def check_new_name(name: Name, new_name: str, settings: Settings) -> None:
    """Raises Unwritable."""
    is_function = name.kind == "function"
    terminal, rule = "VARIABLE_NAME", "letters, digits, `_` and `-`"
    if is_function and name.text in settings.declared and settings.declared[name.text].is_tool:
        terminal, rule = "TOOL_NAME", TOOL_NAME_RULE
    elif is_function:
        terminal, rule = "FUNCTION_NAME", "ASCII letters, digits and `_`"
    if not grammar.regex(terminal).fullmatch(new_name):
        kind = "an item" if name.kind == "item" else f"a {name.kind}"
        raise Unwritable(f"{quote(new_name)} is no name for {kind}: use {rule}, and start with a letter")
    taken = settings.functions if is_function else _declared_names(name, settings)
    if new_name != name.text and new_name in taken:
        raise Unwritable(f"There is a {name.kind} called `{new_name}` already")


def rename(analysis: Analysis, name: Name, new_name: str) -> list[Edit]:
    """For a name that no other file shares. Raises Unwritable."""
    edits = _edits_in(analysis, name, new_name)
    check_key_is_not_printed(analysis, name)
    require_same_meaning(analysis, tried(analysis, edits), _CHANGES_MEANING, _renamed(name, new_name))
    return edits


def rename_everywhere(analyses: Analyses, start: Path, name: Name, new_name: str) -> dict[Path, list[Edit]]:
    """Raises Unwritable."""
    scope = scope_of(analyses, start, name)
    edits: dict[Path, list[Edit]] = {}
    for path, analysis in scope.files.items():
        with _naming(path, start):
            edits[path] = _edits_in(analysis, name, new_name)
    affected = {path: each for path, each in scope.files.items() if not each.surroundings.includers}
    for path, project in scope.projects.items():
        found = occurrences_in_config(project, name)
        if not _TOML_BARE_KEY.fullmatch(new_name):
            raise Unwritable("A bare key in TOML must be ASCII")
        edits[path] = [Edit(each.range, new_name) for each in found]
        affected |= prompts_of(analyses, project)
    edits = {path: each for path, each in edits.items() if each}
    files = analyses.files
    texts = {
        path: apply_edits(files.editor_text(files.read(real_path(path))), file_edits)
        for path, file_edits in edits.items()
    }
    after = analyses.with_texts(texts)
    for path, analysis in affected.items():
        with _naming(path, start):
            if project_of(after.of(path)).has_errors and not project_of(analysis).has_errors:
                raise Unwritable("It would break the project config")
            require_no_new_errors(analysis, after.of(path))
            if path in scope.files:
                check_key_is_not_printed(analysis, name)
            renamed = _renamed(name, new_name) if path in scope.files else {}
            require_same_meaning(analysis, after.of(path), _CHANGES_MEANING, renamed)
    return edits


def _declared_names(name: Name, settings: Settings) -> Collection[str]:
    """Those of its kind, beside it."""
    match name.kind:
        case "variable":
            return settings.dialect.variables
        case "field":
            return fields_beside(name, settings)
        case "item":
            return ()  # it may hide any other, as long as that changes nothing
        case "function":
            return settings.declared
        case "fragment":
            return settings.include


def _written(kind: str, name: str) -> re.Pattern[str]:
    if kind == "function":
        return re.compile(rf"{re.escape(Sigil.EAGER)}{re.escape(name)}\(")
    return re.compile(rf"\{{\{{{'>' if kind == 'fragment' else ''}[ \t]*{re.escape(name)}(?![\w-])")


def _renamed(name: Name, new_name: str) -> Renamed:
    return {(name.kind, name.path if name.kind == "field" else name.text): new_name}


@contextmanager
def _naming(path: Path, start: Path) -> Iterator[None]:
    try:
        yield
    except Unwritable as reason:
        raise Unwritable(reason if path == start else f"In {path.name}: {reason}") from None


def _edits_in(analysis: Analysis, name: Name, new_name: str) -> list[Edit]:
    check_renameable(name, analysis.settings)
    check_new_name(name, new_name, analysis.settings)
    if new_name == name.text:
        return []
    old, new = _written(name.kind, name.text), _written(name.kind, new_name)
    edits = [Edit(each.range, new_name) for each in occurrences(analysis, name)]
    if name.kind in ("field", "item"):
        return edits
    for use in occurrences(analysis, name._replace(text=new_name)) if name.kind == "variable" else ():
        line = use.range.start.line + 1
        raise Unwritable(f"`{new_name}` on line {line} would become a use of this variable")
    # With a table in another file, a backslash escapes any name. So it does for a file beside the prompt.
    is_beside = name.kind == "fragment" and analysis.surroundings.reader.exists(partial_file(name.text))
    loses_escapes = (name.kind == "fragment" and not is_beside) or (
        name.kind == "variable" and not analysis.settings.dialect.declares_every_name
    )
    for tree in trees(analysis):
        for captured in new.finditer(tree.text):
            if name.kind == "variable" and captured.start() in bind(analysis, tree).syntax_by_start():
                continue  # a field of that name
            line = tree.placement.position(captured.start()).line + 1
            raise Unwritable(f"{quote(captured[0])} on line {line} would become a use of this {name.kind}")
        if loses_escapes and old.search(tree.text):
            # Once the old name is undeclared, a backslash before it escapes nothing and would show.
            for node in walk([tree.root]):
                if (
                    isinstance(node, Text)
                    and 0 < len(node.value) < node.end - node.start
                    and old.search(node.value)
                ):
                    edits.append(Edit(tree.placement.range(node.start, node.end), node.value))
    return edits
