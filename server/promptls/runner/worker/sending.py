"""What a run and a coverage run share in the editor: their questions, and their progress."""

from collections.abc import Sequence
from itertools import count

from promptls.runner.costs.estimate import estimate_of
from promptls.runner.models.choosing import user_settings_path
from promptls.runner.models.local import LocalModel
from promptls.runner.models.model import Model
from promptls.runner.planning.prompt_file import PromptFile
from promptls.runner.python.trust import is_trusted, python_files
from promptls.runner.run import MAX_UNCONFIRMED
from promptls.runner.study import Listener, Study
from promptls.runner.worker.channel import Channel

SEND, _TRUST = "Send", "Trust and run"


def send(study: Study, models: Sequence[Model], channel: Channel) -> None:
    """After this, nothing can be asked. Raises RunError."""
    if study.warnings:
        channel.tell(warning=". ".join(study.warnings))
    total = _request_count(study)
    if total and any(isinstance(each, LocalModel) for each in models):
        channel.tell(status=f"Loading {_names(models)}")
    channel.end_with_the_server()
    channel.tell(status=f"Asking {_names(models)}", is_sending=True)
    study.send(_ProgressEvents(channel, total))


def ask_for_trust(file: PromptFile, channel: Channel) -> bool:
    """A yes holds for this run. After any other answer, this process is killed."""
    if is_trusted(file):
        return True
    question = (
        f"Run the Python in {python_files(file)}? It can do all that you can. "
        f"To be asked no more, add its folder to `trusted` in {user_settings_path()}."
    )
    # VS Code would make a link, even to a command, of a file named `[text](target)`.
    return channel.ask(question.replace("](", "] ("), [_TRUST]) == _TRUST


def question_if_large(study: Study, models: Sequence[Model]) -> str | None:
    if (total := _request_count(study)) <= MAX_UNCONFIRMED:
        return None
    places = ", ".join(dict.fromkeys(each.place for each in models))
    return f"Send {total:,} requests to {_names(models)} on {places}? {estimate_of(study)}"


def _names(models: Sequence[Model]) -> str:
    return ", ".join(dict.fromkeys(each.name for each in models))


def _request_count(study: Study) -> int:
    return sum(each.to_send + each.to_judge for each in study.workloads())


class _ProgressEvents(Listener):
    def __init__(self, channel: Channel, total: int) -> None:
        self._channel, self._total, self._done = channel, max(total, 1), count(1)

    def waiting(self) -> None:
        self._channel.tell(status="Waiting for another run")

    def replied(self) -> None:
        self._channel.tell(done=min(next(self._done), self._total), total=self._total)
