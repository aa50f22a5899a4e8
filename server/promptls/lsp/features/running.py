"""Runs a prompt or measures its coverage, with progress and a way to stop."""

import json
import uuid

from lsprotocol import types

from promptls.ide.preview import nearest_prompt
from promptls.lsp.environment import Environment
from promptls.lsp.features import installing, stored_results
from promptls.lsp.features.preview import scratch_path
from promptls.lsp.features.questions import ask
from promptls.lsp.features.run_message import Outcome, tell_outcome
from promptls.lsp.features.views import refresh_views
from promptls.lsp.lane import Steps
from promptls.lsp.open_file import OpenFile
from promptls.lsp.progress import Progress
from promptls.lsp.session import Session
from promptls.lsp.worker_process import Job, start_worker
from promptls.runner.worker.order import Order, Task

_VIEWS = ("workspace.codeLens", "workspace.inlayHint")


def start(session: Session, file: OpenFile, line: int, task: Task) -> None:
    span = nearest_prompt(file.analysis, line)
    refusal = "a run of this file is under way" if file.uri in session.runs else None
    if refusal := refusal or stored_results.refusal_of(file) or (None if span else "the file has no prompt"):
        session.show_message(f"promptls cannot run this: {refusal}")
        return
    assert span
    file.run_path = file.path or scratch_path(session, file.uri).with_suffix("")
    run = _RunRequest(session, file, stored_results.order_for(session, file, task, span.first))
    session.runs[file.uri] = run.job
    session.lane(file.uri).submit(run.follow)


def stop(session: Session, uri: str) -> None:
    if job := session.runs.get(uri):
        job.stop()


def cancel_progress(session: Session, parameters: types.WorkDoneProgressCancelParams) -> None:
    for job in list(session.runs.values()):
        if job.progress_token == parameters.token:
            job.stop()


class _RunRequest:
    def __init__(self, session: Session, file: OpenFile, order: Order) -> None:
        self._session, self._file, self._order = session, file, order
        self._snapshot, self.job = file.snapshot, Job()
        self._progress = Progress(session)

    def follow(self) -> Steps[None]:
        try:
            yield from self._show_as_running()
            outcome = yield from self._send()
            if self.job.is_stopped:
                outcome = {**(yield from self._report_what_came(outcome)), "is_stopped": True}
        except (installing.InstallError, OSError) as error:
            outcome = {"error": str(error)}
        finally:
            self._show_as_idle()
        if "findings" in outcome:
            stored_results.take_findings(self._session, self._file, self._snapshot, outcome["findings"])
        tell_outcome(self._session, self._file, self._snapshot, outcome)
        refresh_views(self._session, _VIEWS)

    def _show_as_running(self) -> Steps[None]:
        self._session.runs[self._file.uri] = self.job
        self.job.progress_token = str(uuid.uuid4())  # a token serves once
        self._progress = Progress(self._session, own_token=self.job.progress_token)
        title = "Measuring coverage" if self._order.task == "coverage" else "Running the prompt"
        yield from self._progress.begin(title, is_cancellable=True)
        refresh_views(self._session, _VIEWS)

    def _show_as_idle(self) -> None:
        if self._session.runs.get(self._file.uri) is self.job:
            self._progress.end()
            del self._session.runs[self._file.uri]

    def _send(self) -> Steps[Outcome]:
        """It starts again after each installation. A list of models may need two."""
        environment, offered = self._session.environment, set()
        while True:
            outcome = yield from self._work(self._order)
            extra = outcome.get("missing")
            if not (extra and environment) or extra in offered:
                return outcome
            offered.add(extra)
            yield from self._offer_to_install(environment, extra, outcome["need"])
            if self.job.is_stopped:
                return {}

    def _offer_to_install(self, environment: Environment, extra: str, need: str) -> Steps[None]:
        """Nothing runs while the question waits, so another run may start meanwhile."""
        session, file = self._session, self._file
        self._show_as_idle()
        refresh_views(session, _VIEWS)
        if not (yield from ask(session, self.job, installing.question_on(extra, need), ["Install"])):
            return
        if file.uri in session.runs or session.files.get(file.uri) is not file:
            raise installing.InstallError("Nothing was installed: the file is running or was closed")
        yield from self._show_as_running()
        yield from installing.install(self.job, self._progress, environment, extra)

    def _report_what_came(self, outcome: Outcome) -> Steps[Outcome]:
        """The worker was killed, so another one writes the page. Half a coverage run has none."""
        if not outcome.get("is_sending"):
            return {}
        if self._order.task == "coverage":
            return {"summary": "the replies are stored, and Coverage will go on from them."}
        self.job.is_stopped = False
        self._progress.say("Writing the report")
        return (yield from self._work(self._order._replace(task="report")))

    def _work(self, order: Order) -> Steps[Outcome]:
        worker = self.job.own(start_worker(order, self._session.environment))
        outcome: Outcome = {}
        while line := (yield from worker.next_line()):
            outcome |= (event := json.loads(line))
            if "status" in event:
                self._progress.say(event["status"])
            elif "done" in event:
                self._progress.report(event["done"], event["total"])
            elif "warning" in event:
                self._session.show_message(f"promptls: {event['warning']}.")
            elif "question" in event:
                choice = yield from ask(self._session, self.job, event["question"], event["choices"])
                worker.send(choice)  # without one, it is dead by now
        return outcome
