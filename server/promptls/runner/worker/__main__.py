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
from promptls.runner.worker.preparing import models_to_run, require_packages
from promptls.workspace.files import Files
from promptls.workspace.project_files import surroundings_of
from promptls.workspace.reader import reader_for


def _prompt_file(order: Order) -> PromptFile:
    path = Path(order.path)
    files = Files().with_texts({Path(each): text for each, text in order.buffers.items()})
    surroundings = surroundings_of(reader_for(files, path)) if order.is_saved else Surroundings()
    analysis = Analysis(order.text, surroundings)
    if errors := analysis.errors():  # a file that it reads has changed since the server checked
        raise PromptError([each.diagnostic for each in errors])
    return PromptFile(path, analysis.settings, analysis.prompts())


def _carry_out(order: Order, channel: Channel) -> None:
    """The reports are imported late, so that a Python without numpy can still say what it lacks."""
    file = _prompt_file(order)
    if order.task == "read":
        with needing_extra("openai", "A report"):
            from promptls.runner.worker import findings
        channel.end_with_the_server()
        if findings.is_safe_to_score(file):
            channel.tell(findings=findings.of_file(file))
        return
    models = models_to_run(file)
    require_packages(models)
    from promptls.runner.worker.running import EditorRun

    run = EditorRun(file, order.line, models, channel)
    if order.task == "run":
        run.send_and_report()
    else:
        channel.end_with_the_server()
        run.report()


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


if __name__ == "__main__":
    main()
