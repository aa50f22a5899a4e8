"""The variants of all inputs as one stream, which `--limit`, `--sample` and `--shard` narrow."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, islice
from typing import NamedTuple, TypeVar

from promptls.analysis.file import Analysis
from promptls.cli.exit_status import ERRORS_IN_INPUT, ExitStatus
from promptls.cli.given import add_set_argument, complaint_of_unused, given_values
from promptls.cli.inputs import PATHS_HELP, InputReader, is_folder
from promptls.cli.notices import Notice
from promptls.cli.streams import tell
from promptls.language.diagnostic import PromptError
from promptls.language.expansion.variants import Variant, Variants, VariantsOfCases, sample_indexes

Item = TypeVar("Item")

GUIDED_HELP = "whether the model may write only what `expect` asks for (default: the file's `guided`)"
STORED_GUIDED_HELP = "go by the guided replies, or by the others (default: those of the last run)"


class Sample(NamedTuple):
    size: int
    seed: int | None


class Shard(NamedTuple):
    number: int  # from 1
    of: int


class _SelectedFile:
    def __init__(self, path: str, analysis: Analysis, cases: Sample | None) -> None:
        self.path, self.lines = path, analysis.source.lines
        self.prompts = analysis.prompts()
        self.variants = (
            VariantsOfCases(self.prompts, cases.size, cases.seed or 0) if cases else Variants(self.prompts)
        )


def whole_number(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"expected a whole number, 0 or more, not {text!r}")
    return int(text)


def positive_number(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f"expected a whole number, 1 or more, not {text!r}")
    return int(text)


def add_selection_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help=PATHS_HELP)
    parser.add_argument("--limit", type=whole_number, metavar="N", help="stop after N variants in all")
    add_set_argument(parser)


class Selection:
    """Errors and warnings go to standard error, and a file with errors has no variants."""

    def __init__(
        self,
        arguments: Namespace,
        status: ExitStatus,
        sample: Sample | None = None,
        shard: Shard | None = None,
        cases: Sample | None = None,
    ) -> None:
        paths, limit, given = arguments.paths, arguments.limit, given_values(arguments)
        self._status, self._limit, self._sample, self._shard = status, limit, sample, shard
        inputs = list(InputReader(status, tell_unless_hint, given=given).read(paths))
        if complaint := complaint_of_unused(given, [each.analysis for each in inputs]):
            status.cannot("promptls", complaint)
            inputs = []
        self._files = [
            _SelectedFile(source.path, source.analysis, cases) for source in inputs if not source.has_errors
        ]
        self._firsts = list(accumulate((file.variants.count for file in self._files), initial=0))
        self.total = self._firsts[-1]
        size = min(each for each in (self.total, limit, sample and sample.size) if each is not None)
        self.count = (size + shard.of - shard.number) // shard.of if shard else size
        self._places = range(shard.number - 1, size, shard.of) if shard else range(size)
        self.analyses = [each.analysis for each in inputs if not each.has_errors]
        self.paths = [each.path for each in self._files]
        self.shows_paths = len(paths) > 1 or any(map(is_folder, paths))
        # Counts and variant numbers have any length. Until now the limit guarded the reading of input.
        sys.set_int_max_str_digits(0)

    @property
    def is_one_line_each(self) -> bool:
        return all(prompt.is_one_line for file in self._files for prompt in file.prompts)

    def texts(self) -> Iterator[str]:
        if self._sample or self._shard:
            return self.map(lambda _, variant: variant.text)
        return self._stream((file, file.variants.texts()) for file in self._files)

    def map(self, convert: Callable[[str, Variant], Item]) -> Iterator[Item]:
        """`convert` gets each variant with its file's path, and may raise PromptError."""

        def converted(file: _SelectedFile, indexes: Iterable[int]) -> Iterator[Item]:
            return (convert(file.path, file.variants[index]) for index in indexes)

        return self._stream((file, converted(file, indexes)) for file, indexes in self._indexes())

    def _indexes(self) -> Iterator[tuple[_SelectedFile, Iterable[int]]]:
        if not (self._sample or self._shard):
            yield from ((file, range(file.variants.count)) for file in self._files)
            return
        indexes: Iterable[int] = self._places
        if self._sample:
            drawn = sample_indexes(self.total, self._places.stop, self._sample.seed)
            indexes = (index for place, index in enumerate(drawn) if place in self._places)
        for index in indexes:
            number = bisect_right(self._firsts, index) - 1
            yield self._files[number], [index - self._firsts[number]]

    def _stream(self, runs: Iterable[tuple[_SelectedFile, Iterator[Item]]]) -> Iterator[Item]:
        items = self._until_each_file_fails(runs)
        return items if self._limit is None else islice(items, min(self._limit, sys.maxsize))

    def _until_each_file_fails(self, runs: Iterable[tuple[_SelectedFile, Iterator[Item]]]) -> Iterator[Item]:
        failed: set[_SelectedFile] = set()
        for file, items in runs:
            if file in failed:
                continue
            try:
                yield from items
            except PromptError as error:
                failed.add(file)
                self._status.raise_to(ERRORS_IN_INPUT)
                sys.stdout.flush()  # so that the error follows the variants before it
                for diagnostic in error.diagnostics:
                    tell(Notice(file.path, diagnostic, file.lines).as_text())
                if len(failed) == len(self._files):
                    return


def tell_unless_hint(notice: Notice) -> None:
    if notice.diagnostic.severity != "hint":
        tell(notice.as_text())
