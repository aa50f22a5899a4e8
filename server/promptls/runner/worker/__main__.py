"""Carries out one order, and tells the server of it in events.

On the way: `status`, `done` with `total`, `warning`, `question` with `choices`, and `findings`.
At the end, at most one of: `summary` with `page`, `decision` and `winner`; `error`;
`missing`, which names an extra, with `error`.
"""

import traceback
from pathlib import Path

from promptls.analysis.file import Analysis
from promptls.extras import MissingExtra, needing_extra
from promptls.language.config.linking import Surroundings
from promptls.language.diagnostic import PromptError
from promptls.runner.models.model import RunError
from promptls.runner.planning.prompt_file import PromptFile
from promptls.runner.worker.channel import Channel
from promptls.runner.worker.order import Order
from promptls.runner.worker.preparing import models_to_run, prompt_file_of, require_packages
from promptls.workspace.files import Files
from promptls.workspace.project_files import surroundings_of
from promptls.workspace.reader import reader_for


def main() -> None:
    channel = Channel()
    try:
        _carry_out(channel.order(), channel)
    except MissingExtra as error:
        channel.tell(missing=error.extra, need=error.need, error=str(error))
    except (RunError, PromptError, OSError) as error:
        channel.tell(error=str(error))
    except Exception as error:
        traceback.print_exc()
        channel.tell(error=f"{type(error).__name__}: {error}. The server's log has the details")


def _carry_out(order: Order, channel: Channel) -> None:
    """The reports are imported late, so that a Python without numpy can still say what it lacks."""
    path = Path(order.path)
    buffers = {Path(each): text for each, text in order.buffers.items()}
    if order.includers:
        with needing_extra("openai", "A report"):
            from promptls.runner.worker import covered
        channel.end_with_the_server()
        files = Files().with_texts(buffers | {path: order.text})
        channel.tell(findings={"coverage": covered.of_fragment(path, map(Path, order.includers), files)})
        return
    reader = reader_for(Files().with_texts(buffers), path) if order.is_saved else None
    analysis = Analysis(order.text, surroundings_of(reader) if reader else Surroundings())
    file = prompt_file_of(path, analysis)
    if order.task == "read":
        with needing_extra("openai", "A report"):
            from promptls.runner.worker import findings
        channel.end_with_the_server()
        channel.tell(findings=findings.of_opened_file(file, analysis))
    else:
        _work_on_a_prompt(order, file, analysis, channel)


def _work_on_a_prompt(order: Order, file: PromptFile, analysis: Analysis, channel: Channel) -> None:
    models = models_to_run(file)
    require_packages(models)
    from promptls.runner.worker.covering import measure_coverage
    from promptls.runner.worker.running import EditorRun

    number = next(index for index, each in enumerate(file.prompts) if each.span.first == order.line)
    if order.task == "coverage":
        measure_coverage(file, analysis, number, models, channel)
    elif order.task == "run":
        EditorRun(file, analysis, number, models, channel).send_and_report()
    else:
        channel.end_with_the_server()
        EditorRun(file, analysis, number, models, channel).report()


if __name__ == "__main__":
    main()
