"""`promptls expand`."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from pathlib import Path

from promptls.cli.exit_status import ExitStatus
from promptls.cli.selection import (
    GUIDED_HELP,
    Sample,
    Selection,
    Shard,
    add_selection_arguments,
    positive_number,
    whole_number,
)
from promptls.cli.streams import tell
from promptls.cli.terminal import harmless
from promptls.cli.writers import json_text, write_csv, write_json_lines, write_texts
from promptls.language.expansion.naming import choice_as_json
from promptls.language.expansion.variants import Variant

_COLUMNS = ("id", "prompt", "variant", "text", "choices", "vars")
_BATCH, _CHAT = "openai-batch", "openai-chat"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--format", choices=["text", "jsonl", "csv", _BATCH, _CHAT], default="text", help="default: text"
    )
    parser.add_argument("--count", action="store_true", help="print only how many variants there are")
    add_selection_arguments(parser)
    parser.add_argument("--sample", type=whole_number, metavar="N", help="draw N at random, without repeats")
    parser.add_argument(
        "--cases", type=positive_number, metavar="N", help="the same N cases for every wording"
    )
    parser.add_argument("--seed", type=whole_number, metavar="S", help="draw the same sample on every run")
    parser.add_argument("--shard", type=_shard, metavar="I/N", help="print only the Ith of N equal parts")
    batch = parser.add_argument_group(f"for {_BATCH}")
    batch.add_argument("--model", metavar="NAME", help="default: the file's `model`, or the user's")
    batch.add_argument("--repeat", type=positive_number, metavar="N", help="N requests for each variant")
    batch.add_argument("--guided", action=BooleanOptionalAction, help=GUIDED_HELP)


def run(arguments: Namespace, status: ExitStatus) -> None:
    if complaint := _usage_error(arguments):
        status.cannot("promptls expand", complaint)
        return
    sample = None if arguments.sample is None else Sample(arguments.sample, arguments.seed)
    cases = Sample(arguments.cases, arguments.seed) if arguments.cases else None
    selection = Selection(arguments, status, sample, arguments.shard, cases)
    if status.exit_code and not selection.total:
        return  # a count of 0, or a header alone, would pass for a result

    def record(path: str, variant: Variant) -> dict[str, object]:
        return _fields(variant) | ({"path": path} if selection.shows_paths else {})

    if arguments.count:
        print(selection.count * (arguments.repeat or 1))
    elif arguments.format == _BATCH:
        _write_batch(selection, arguments, status)
    elif arguments.format == _CHAT:
        _write_chats(selection, status)
    elif arguments.format == "text":
        write_texts(selection.texts(), selection.is_one_line_each)
    elif arguments.format == "jsonl":
        write_json_lines(selection.map(record))
    else:
        write_csv((*_COLUMNS, "path") if selection.shows_paths else _COLUMNS, selection.map(record))


def _shard(text: str) -> Shard:
    number, _, of = text.partition("/")
    if not (number.isdecimal() and of.isdecimal() and 1 <= int(number) <= int(of)):
        raise ArgumentTypeError(f"expected I/N with I from 1 to N, such as 1/4, not {text!r}")
    return Shard(int(number), int(of))


def _usage_error(arguments: Namespace) -> str | None:
    if arguments.seed is not None and arguments.sample is None and not arguments.cases:
        return "--seed needs --sample or --cases"
    if arguments.shard and arguments.sample is not None and arguments.seed is None:
        return "--shard with --sample needs --seed, so that all shards split one sample"
    if (arguments.model or arguments.repeat) and arguments.format != _BATCH:
        return f"--model and --repeat need --format {_BATCH}"
    if arguments.guided is not None and arguments.format != _BATCH:
        return f"--guided and --no-guided need --format {_BATCH}"
    return None


def _write_batch(selection: Selection, arguments: Namespace, status: ExitStatus) -> None:
    from promptls.runner.models import choosing, model  # other formats need not wait for these
    from promptls.runner.planning import cautions
    from promptls.runner.results import batch
    from promptls.runner.results.names import checked_requests

    try:
        if len(selection.analyses) != 1:
            raise model.RunError("a batch is made from one prompt file")
        [analysis] = selection.analyses
        settings = analysis.settings
        if len(settings.models) > 1 and not arguments.model:
            raise model.RunError("a batch is for one model, and the file has several: pass --model")
        if not (name := arguments.model or settings.model or choosing.read_user_settings().get("model")):
            raise model.RunError("a batch needs a model: pass --model, or set `model` in the front matter")
        sent_name = choosing.sent_name_of(name)
        requests = checked_requests(settings, arguments.guided, name)
        for caution in cautions.before_sending(analysis.prompts()):
            tell(harmless(f"warning: {caution}"))
    except model.RunError as error:
        status.cannot("promptls expand", str(error))
        return
    repeats = arguments.repeat or 1
    if selection.count * repeats > batch.MAX_BATCH_REQUESTS:
        tell(f"warning: OpenAI takes {batch.MAX_BATCH_REQUESTS:,} requests in one file at most; see --shard")
    size = 0
    for row in batch.input_rows(
        selection.map(lambda _, variant: variant), requests, name, sent_name, repeats
    ):
        print(line := json_text(row))
        size += len(line.encode(errors="replace")) + 1
    if size > batch.MAX_BATCH_BYTES:
        parts = size // batch.MAX_BATCH_BYTES + 1
        tell(
            f"warning: this is {size / 1e6:,.0f} MB, and OpenAI takes {batch.MAX_BATCH_BYTES / 1e6:,.0f} MB "
            f"in one file at most. Split it into {parts} or more with --shard"
        )


def _write_chats(selection: Selection, status: ExitStatus) -> None:
    from promptls.runner import training
    from promptls.runner.models import model
    from promptls.runner.planning import cautions, prompt_file

    writers = {}
    try:
        for path, analysis in zip(selection.paths, selection.analyses, strict=True):
            prompts = analysis.prompts()
            for caution in cautions.of_text(prompts):
                tell(harmless(f"warning: {caution}"))
            writers[path] = training.TrainingRows(
                prompt_file.PromptFile(Path(path), analysis.settings, prompts)
            )
        write_json_lines(selection.map(lambda path, variant: writers[path].row(variant)))
    except model.RunError as error:
        status.cannot("promptls expand", str(error))
    for path, writer in writers.items():
        for flaw, (first, count) in writer.flaws.items():
            more = f", and {count - 1:,} more like it" if count > 1 else ""
            tell(harmless(f"{path}: warning: variant {first.variant} of prompt {first.prompt}{more}: {flaw}"))


def _fields(variant: Variant) -> dict[str, object]:
    return {
        "id": variant.id,
        "prompt": variant.prompt,
        "variant": variant.variant,
        "text": variant.text,
        "choices": list(map(choice_as_json, variant.choices)),
        "vars": variant.vars,
        "messages": variant.messages,
        "wording": variant.wording,
    }
