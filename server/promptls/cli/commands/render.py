"""`promptls render`."""

from argparse import ArgumentParser, Namespace

from promptls.cli.outcome import Outcome
from promptls.cli.selection import Selection, add_selection_arguments
from promptls.cli.writers import write_texts


def add_arguments(parser: ArgumentParser) -> None:
    add_selection_arguments(parser)


def run(arguments: Namespace, outcome: Outcome) -> None:
    selection = Selection(arguments.paths, outcome, arguments.limit)
    write_texts(selection.map(lambda _, variant: variant.render()), selection.is_one_line_each)
