"""Turns the paths on a command line into analysed files."""

import errno
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from promptls.analysis.file import Analysis
from promptls.analysis.placed import PlacedProblem
from promptls.cli.exit_status import ERRORS_IN_INPUT, ExitStatus
from promptls.cli.notices import Notice
from promptls.cli.streams import is_standard_output, tell
from promptls.cli.terminal import harmless
from promptls.language.data import Data
from promptls.language.diagnostic import Diagnostic
from promptls.language.files import PROMPT_SUFFIX, NotText
from promptls.workspace import disk
from promptls.workspace.files import Files, real_path
from promptls.workspace.project_files import ProjectFiles, surroundings_of
from promptls.workspace.reader import ProjectReader, reader_for, unreadable_paths

PATHS_HELP = "a file, a folder to search for .prompt files, or - for standard input"
STANDARD_INPUT = "-"
_EMPTIED = (
    "the output goes to this very file, so the shell emptied it before it could be read. "
    "Restore it from your editor or version control, and send the output to another file"
)
Rewrite = Callable[[str, Analysis], Analysis | None]


class InputFile(NamedTuple):
    path: str
    analysis: Analysis
    has_errors: bool  # its own, or its config's


class InputReader:
    """Hands each diagnostic, of the files and of their configs, to `report`.

    `rewrite` may change a file first, and returns the analysis to go on with, or None to be done with it.
    With `checks_fragments`, a fragment that a folder's search finds is checked as the editor checks it.
    """

    def __init__(
        self,
        status: ExitStatus,
        report: Callable[[Notice], None],
        rewrite: Rewrite | None = None,
        given: Mapping[str, Data] | None = None,
        checks_fragments: bool = False,
    ) -> None:
        self._status, self._report, self._rewrite, self._given = status, report, rewrite, given or {}
        self._files = Files()
        self._reported: set[tuple[str, Diagnostic]] = set()  # many files may share a config or a fragment
        self._configs: set[str] = set()
        self._checks_fragments = checks_fragments
        self._searched: set[Path] = set()  # the files that have their own turn to be checked
        self.file_count = 0

    def read(self, paths: Sequence[str]) -> Iterator[InputFile]:
        """A file that is named twice is read once."""
        seen: set[tuple[str, bool]] = set()
        for path, includers in self._file_paths(paths):
            identity = path if path == STANDARD_INPUT else os.path.abspath(path)
            if (identity, bool(includers)) in seen:
                continue
            seen.add((identity, bool(includers)))
            if includers:
                self._visit_fragment(path, includers)
            elif file := self._analyse(path):
                yield file

    def _file_paths(self, paths: Sequence[str]) -> Iterator[tuple[str, list[Path]]]:
        """Each with its includers, if a folder's search found it to be a fragment."""
        listed = {
            path: list(disk.prompt_files(Path(path), self._cannot_list)) for path in paths if is_folder(path)
        }
        survey = ProjectFiles(self._files).survey(chain.from_iterable(listed.values()))
        if self._checks_fragments:
            self._searched = set(map(real_path, survey.projects))
        for path in paths:
            if path not in listed:
                yield path, []
            elif not listed[path]:
                tell(harmless(f"{path}: no {PROMPT_SUFFIX} files in this folder"))
            found = [(str(each), survey.includers_of(each)) for each in listed.get(path, ())]
            # Fragments come first, so that their includers are checked with what was rewritten.
            yield from sorted(found, key=lambda each: not each[1])

    def _cannot_list(self, error: OSError) -> None:
        self._status.cannot(str(error.filename), error.strerror or str(error))

    def _visit_fragment(self, path: str, includers: list[Path]) -> None:
        if not (self._rewrite or self._checks_fragments) or (text := self._text_of(path)) is None:
            return
        analysis = Analysis(text, surroundings_of(reader_for(self._files, Path(path)), includers))
        rewritten = self._rewrite(path, analysis) if self._rewrite else analysis
        if rewritten and self._checks_fragments:
            self._report_all(_notices_in(path, rewritten))

    def _text_of(self, path: str) -> str | None:
        name = shown_name(path)
        try:
            return read_text(path)
        except OSError as error:
            self._status.cannot(name, error.strerror or str(error))
        except NotText as error:
            self._status.cannot(f"{name}:{error.line}:{error.column}", str(error))
        except disk.TooLarge as error:
            self.file_count += 1
            self._report_all([Notice(name, error.diagnostic)])
        return None

    def _analyse(self, path: str) -> InputFile | None:
        text = self._text_of(path)
        if text is None:
            return None
        if not text and is_standard_output(path):
            self._status.cannot(path, _EMPTIED)
            return None
        self.file_count += 1
        reader = self.reader_at(Path(path))  # for `-`, in the current folder
        analysis = Analysis(text, surroundings_of(reader)._replace(given=self._given))
        if self._rewrite:
            if (rewritten := self._rewrite(path, analysis)) is None:
                return None
            analysis = rewritten
        elsewhere = analysis.problems_elsewhere()
        unchecked = [each for each in elsewhere if each.file and each.file.path not in self._searched]
        self._report_once(_notices_elsewhere(unchecked))
        name = shown_name(path)
        notices = _notices_in(name, analysis)
        self._report_all(notices)
        has_errors = any(each.diagnostic.severity == "error" for each in notices)
        return InputFile(name, analysis, has_errors or reader.project.has_errors)

    def reader_at(self, path: Path) -> ProjectReader:
        """What is wrong with its config is reported."""
        reader = reader_for(self._files, path)
        project = reader.project
        lines = project.text.split("\n") if project.text else []
        if project.path not in self._configs:
            self._configs.add(project.path)
            named = project.settings.paths if self._checks_fragments else project.settings.include.values()
            found = *project.diagnostics, *unreadable_paths(project, named, self._files)
            self._report_once([Notice(_from_current_folder(project.path), each, lines) for each in found])
        return reader

    def _report_once(self, notices: Sequence[Notice]) -> None:
        self._report_all([each for each in notices if each[:2] not in self._reported])
        self._reported.update(each[:2] for each in notices)

    def _report_all(self, notices: Sequence[Notice]) -> None:
        # The exit code comes first, so that it holds even if the pipe closes on the first line.
        if any(each.diagnostic.severity == "error" for each in notices):
            self._status.raise_to(ERRORS_IN_INPUT)
        for notice in notices:
            self._report(notice)


def is_folder(path: str) -> bool:
    return path != STANDARD_INPUT and os.path.isdir(path)


def shown_name(path: str) -> str:
    return "<stdin>" if path == STANDARD_INPUT else path


def read_text(path: str) -> str:
    if not path:  # pathlib would take it for the current folder
        raise OSError(errno.ENOENT, "the path is empty")
    if path != STANDARD_INPUT:
        return disk.read_file(Path(path))
    if sys.stdin is None:
        raise OSError(errno.EBADF, "standard input is closed")
    return disk.read_stream(sys.stdin.buffer)


def _notices_in(name: str, analysis: Analysis) -> list[Notice]:
    lines = analysis.source.lines
    return [Notice(name, each.diagnostic, lines, each.fixes) for each in analysis.problems()]


def _notices_elsewhere(problems: Sequence[PlacedProblem]) -> list[Notice]:
    lines = {file: file.text.split("\n") for file in {each.file for each in problems} if file}
    return [
        Notice(
            _from_current_folder(str(problem.file.path)),
            problem.diagnostic,
            lines[problem.file],
            problem.fixes,
        )
        for problem in problems
        if problem.file
    ]


def _from_current_folder(path: str) -> str:
    try:
        return str(Path(path).relative_to(Path.cwd()))
    except (ValueError, OSError):
        return path
