"""`promptls expand`."""

from argparse import ArgumentParser, Namespace

from promptls.cli.outcome import Outcome
from promptls.cli.selection import Sample, Selection, add_selection_arguments, whole_number
from promptls.cli.writers import write_csv, write_json_lines, write_texts
from promptls.language.variants import Variant

_COLUMNS = ("id", "prompt", "variant", "text", "choices", "vars")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--format", choices=["text", "jsonl", "csv"], default="text", help="default: text")
    parser.add_argument("--count", action="store_true", help="print only how many variants there are")
    add_selection_arguments(parser)
    parser.add_argument("--sample", type=whole_number, metavar="N", help="draw N at random, without repeats")
    parser.add_argument("--seed", type=whole_number, metavar="S", help="draw the same sample on every run")


def run(arguments: Namespace, outcome: Outcome) -> None:
    if arguments.seed is not None and arguments.sample is None:
        outcome.cannot("promptls expand", "--seed needs --sample")
        return
    sample = None if arguments.sample is None else Sample(arguments.sample, arguments.seed)
    selection = Selection(arguments.paths, outcome, arguments.limit, sample)
    if outcome.exit_code and not selection.total:
        return  # a count of 0, or a header alone, would pass for a result

    def record(path: str, variant: Variant) -> dict[str, object]:
        return _fields(variant) | ({"path": path} if selection.shows_paths else {})

    if arguments.count:
        print(selection.count)
    elif arguments.format == "text":
        write_texts(selection.texts(), selection.is_one_line_each)
    elif arguments.format == "jsonl":
        write_json_lines(selection.map(record))
    else:
        write_csv((*_COLUMNS, "path") if selection.shows_paths else _COLUMNS, selection.map(record))


def _fields(variant: Variant) -> dict[str, object]:
    return {
        "id": variant.id,
        "prompt": variant.prompt,
        "variant": variant.variant,
        "text": variant.text,
        "choices": [vars(choice) for choice in variant.choices],
        "vars": variant.vars,
    }
