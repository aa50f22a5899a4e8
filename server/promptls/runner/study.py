"""What all work that sends a file's requests shares: its options, its models, and the stored replies."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from promptls.language.config.settings import Settings
from promptls.language.requests import Request
from promptls.runner.costs.spending import Spending
from promptls.runner.models.choosing import ModelFlags, choose_judge, choose_model
from promptls.runner.planning import cautions
from promptls.runner.planning.prompt_file import PromptFile
from promptls.runner.python.functions import PythonFunctions
from promptls.runner.python.trust import require_trust
from promptls.runner.results import rows
from promptls.runner.results.names import RequestName, checked_requests
from promptls.runner.results.store import Store
from promptls.runner.run import Run
from promptls.runner.scoring.scorer import Scorer


class Options(NamedTuple):
    flags: ModelFlags = ModelFlags()
    models: Sequence[str] = ()
    judge_model: str | None = None
    sample: int | None = None
    cases: int | None = None
    budget: int | None = None
    seed: int = 0  # fixed by default, or a rerun could not finish a sample
    repeat: int = 1
    tolerance: float | None = None
    results: Path | None = None
    only: int | None = None  # one prompt of the file, from 0
    trust: bool = False  # the user has allowed the project's Python
    dry_run: bool = False  # nothing will be sent, so no Python runs


class Listener:
    """Hears how the sending goes."""

    def waiting(self) -> None:
        """For another run on the same results."""

    def replied(self) -> None:
        """It is called from several threads, one at a time."""


class Workload(NamedTuple):
    run: Run
    to_send: int  # with a budget, at most
    stored: int
    to_judge: int


class Study(ABC):
    """An `Experiment` or a `Coverage`. Making one sends nothing, and raises RunError if it cannot be run."""

    def __init__(self, file: PromptFile, options: Options, run_type: type[Run] = Run) -> None:
        self._file, self._options = file, options
        self.results_path = options.results or file.beside(rows.SUFFIX)
        self._judged = file.settings.judge_count
        asked = [each for number, each in enumerate(file.prompts) if options.only in (None, number)]
        self.warnings = cautions.before_sending(asked)
        require_trust(file, options.trust or options.dry_run)
        self._store = Store(self.results_path)
        keep = None if options.dry_run else self._store.add_computed
        self._python = PythonFunctions(file, self._store.about.computed, keep)
        self._scorer = Scorer(file, self._python, options.tolerance)
        self._runs = [self._run_of(flags, run_type) for flags in self._flags_of_each_model()]
        self.warnings += [
            caution for run in self._runs for caution in cautions.of_model(run.model, self._sent_by(run))
        ]

    @property
    def model_names(self) -> list[str]:
        return [run.model.name for run in self._runs]

    def spend_from(self, spending: Spending) -> None:
        """Its models and judges then keep to that limit. Raises RunError if one has no price."""
        for run in self._runs:
            spending.admit(filter(None, [run.model, run.judge]))
            run.spending = spending

    @abstractmethod
    def workloads(self) -> Iterator[Workload]:
        """One for each model."""

    @abstractmethod
    def upcoming(self, run: Run) -> list[RequestName]:
        """The names of the `requests`."""

    def requests(self, run: Run) -> Iterator[Request]:
        """What would be sent now. Of a search, that is the next round."""
        return map(run.request, self.upcoming(run))

    def send(self, listener: Listener) -> None:
        """After a RunError or an interruption too, it leaves a record, and has what came."""
        with closing(self._python):
            self._send(listener)

    @abstractmethod
    def _send(self, listener: Listener) -> None: ...

    def _flags_of_each_model(self) -> list[ModelFlags]:
        flags = self._options.flags
        if self._options.models:
            return [flags._replace(model=each) for each in dict.fromkeys(self._options.models)]
        if flags.model:
            return [flags]
        return [flags._replace(listed=index) for index in range(max(len(self._file.settings.models), 1))]

    def _run_of(self, flags: ModelFlags, run_type: type[Run]) -> Run:
        settings = self._file.settings
        listed = flags.model or (settings.models[flags.listed] if settings.models else None)
        listed = listed and self._file.as_listed(listed)
        requests = checked_requests(settings, flags.guided, listed)
        model = choose_model(flags, settings.sent_to(listed), self._file.path.parent)
        judge = choose_judge(
            self._options.judge_model, model, flags, self._file.settings, self._file.path.parent
        )
        return run_type(self._file, model, judge, self._scorer, self._store, requests)

    def _sent_by(self, run: Run) -> Settings:
        return self._file.settings.sent_to(self._file.as_listed(run.model.name))
