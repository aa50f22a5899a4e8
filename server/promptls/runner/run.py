"""One model's run: what it needs, what is stored already, and the sending of the rest."""

import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import chain

from promptls.language.expansion.naming import choice_as_json
from promptls.language.expansion.variants import Variant, config_number, typed_messages
from promptls.language.messages import Message
from promptls.language.protocols.openai import encoded_settings
from promptls.language.protocols.openai_messages import encoded_messages
from promptls.language.reply import Reply
from promptls.language.requests import Request
from promptls.runner.costs.spending import Spending
from promptls.runner.models.model import Model, RunError
from promptls.runner.models.sending import for_each_at_once
from promptls.runner.planning.prompt_file import PromptFile
from promptls.runner.results.images import inline_images, json_with_references
from promptls.runner.results.names import (
    RequestKey,
    RequestName,
    Setup,
    config_digest,
    digest,
    for_repeat,
    messages_digest,
    settings_digest,
)
from promptls.runner.results.rows import Result
from promptls.runner.results.store import Store, now
from promptls.runner.scoring.judging import JUDGE_CONFIG, Question
from promptls.runner.scoring.scorer import Scorer, Verdict

MAX_UNCONFIRMED, MAX_ERRORS_IN_A_ROW = 1000, 10


class Run:
    """It holds requests by name, and makes their messages only to send them, since a prompt may be long."""

    def __init__(
        self,
        file: PromptFile,
        model: Model,
        judge: Model | None,
        scorer: Scorer,
        store: Store,
        requests: Sequence[Request],
    ) -> None:
        """`requests` has one for each of the settings' `listed_configs`, with all but the messages."""
        self.model, self.judge = model, judge
        self._file, self._scorer, self._store = file, scorer, store
        self._setup_of_config = [Setup(digest(model.identity), settings_digest(each)) for each in requests]
        self._requests = dict(zip(self._setup_of_config, requests, strict=True))
        self.setups = list(self._requests)
        self.setup = self.setups[0]  # which the run goes by
        self.spending = Spending()
        self._lock = threading.Lock()
        self._errors_in_a_row: Counter[Model] = Counter()
        self._loaded: list[Model] = []
        self._verdicts: dict[RequestName, Verdict] = {}

    def names_for(self, variants: Iterable[Variant], repeats: int = 1) -> list[RequestName]:
        """All the first repeats come first. Raises RunError if a variant could not be scored."""
        firsts = []
        for variant in variants:
            self._scorer.check_criteria(variant)
            if not (messages := typed_messages(variant)):
                raise RunError(
                    f"variant {variant.variant} of prompt {variant.prompt} has only empty messages"
                )
            setup = self._setup_of_config[config_number(variant)]
            self.model.check(self._requests[setup]._replace(messages=messages))
            firsts.append((messages_digest(messages), setup, variant.prompt, variant.variant))
        return [
            RequestName(RequestKey(messages, setup, repeat), *place)
            for repeat in range(1, repeats + 1)
            for messages, setup, *place in firsts
        ]

    def missing(self, names: Iterable[RequestName]) -> list[RequestName]:
        """Variants that send the same share one reply.

        Those that failed before come last, so that they cannot stop every rerun at its start.
        """
        distinct: dict[RequestKey, RequestName] = {}
        for name in names:
            distinct.setdefault(name.key, name)
        stored = [(name, self._reply_to(key)) for key, name in distinct.items()]
        failed = [name for name, reply in stored if reply and reply.status == "error"]
        return [name for name, reply in stored if not reply] + failed

    def unjudged(self, names: Iterable[RequestName]) -> dict[RequestName, tuple[RequestName, int]]:
        """What the judge must still be asked: for each, the request and the number of the question."""
        found: dict[RequestKey, tuple[RequestName, int]] = {}
        for name in names if self.judge else ():
            for number, question in enumerate(self._questions(name)):
                if question.finding(self._opinion).holds is None:
                    found.setdefault(self._judge_key(messages_digest(question.messages)), (name, number))
        return {name._replace(key=key): (name, number) for key, (name, number) in found.items()}

    def is_done(self, names: Sequence[RequestName]) -> bool:
        has_pending = any(each.key in self._store.pending for each in names)
        return not (has_pending or self.missing(names) or self.unjudged(names) or self._probes_for(names))

    def stored_names(self, but_of_search: str | None = None) -> list[RequestName]:
        """The first repeats that the file still asks of this model, and that have a reply."""
        return [
            RequestName(name.key, *place)
            for name, _, reply, is_verdict, search, *_ in self._store.results.values()
            if isinstance(name, RequestName) and name.key.repeat == 1 and name.key.setup in self._requests
            if reply.status != "error" and not is_verdict and search != but_of_search
            for place in self._file.senders_of(name)
            if self._setup_of_config[self._file.config_number(place)] == name.key.setup
        ]

    def stored_replies(self) -> list[Reply]:
        """Of this model with these settings, whatever the prompt was then."""
        stored = chain(self._store.results.values(), self._store.about.probes.values())
        own = (each for each in stored if each.name.key.setup in self._requests)
        return [each.reply for each in own if each.reply.status != "error" and not each.is_verdict]

    def last_search(self) -> tuple[str, Mapping[RequestName, str]]:
        """The id of the search that got its last reply, and the winner's outcomes if that has ended."""
        results = reversed(self._store.results.values())
        own = (
            result.search
            for result in results
            if result.name.key.setup in self._requests and not result.is_verdict
        )
        held_back = self._store.held_back_of(self.setup)
        has_ended = all(self._store.held_back_of(setup) == held_back for setup in self.setups)
        return next(own, ""), held_back if has_ended else {}

    def request(self, name: RequestName) -> Request:
        """What is sent under that name."""
        request = self._requests[name.key.setup]._replace(messages=self._messages(name))
        return for_repeat(request, name.key.repeat)

    def _messages(self, name: RequestName) -> Sequence[Message]:
        return typed_messages(self._file.variant(name))

    def send(self, on_reply: Callable[[], object], names: Sequence[RequestName], search: str = "") -> None:
        """Each reply is judged as it arrives, so a stop leaves few without a verdict.

        The store must be open for writing.
        """
        sharing: dict[RequestKey, list[RequestName]] = defaultdict(list)
        for name in names:
            sharing[name.key].append(name)
        asked: set[RequestKey] = set()  # of the judge
        for probe in self._probes_for(names):
            self._keep(probe._replace(is_probe=False, search="" if probe.is_verdict else search))

        def keep(name: RequestName, reply: Reply) -> None:
            with self._lock:
                self._keep(Result(name, self.model.name, reply, search=search))
                on_reply()
            if not self.judge:
                self._finish(name)

        def judge(answered: Sequence[RequestName]) -> None:
            self._ask_the_judge([each for name in answered for each in sharing[name.key]], asked, on_reply)
            for name in answered if self.judge else ():
                if not self.unjudged([name]):
                    self._finish(name)

        # A search that resumes meets its old failures in a row, and must get past them.
        ask = partial(
            self._ask, self.model, request=self.request, keep=keep, stops_at_old_failures=not search
        )
        missing = self.missing(names)
        if self.judge and self.judge.batch_size > 1:  # a local judge needs this thread, and full batches
            for batch in _in_batches(missing, self.judge.batch_size):
                ask(batch)
                judge(batch)
        else:
            ask(missing, then=judge)
        self._ask_the_judge(names, asked, on_reply)
        for name in names:
            self._finish(name)

    def _keep(self, result: Result) -> None:
        if result.is_verdict:
            self._store.append(result, {"judged": result.judged, "time": now()})
        else:
            self._store.keep(result)

    def _probes_for(self, names: Sequence[RequestName]) -> list[Result]:
        """The replies and verdicts that only coverage has stored. A run makes them its own, unpaid."""
        results, probed = self._store.results, self._store.about.probed
        found: dict[RequestKey, Result] = {}
        for name in names if self._store.about.probes else ():
            questions = self._questions(name) if self.judge else ()
            for key in name.key, *(self._judge_key(messages_digest(each.messages)) for each in questions):
                result = probed(key, results)
                if result and result.is_probe and result.reply.status != "error":
                    found.setdefault(key, result._replace(name=name._replace(key=key)))
        return list(found.values())

    def _ask_the_judge(
        self, names: Sequence[RequestName], asked: set[RequestKey], on_reply: Callable[[], object]
    ) -> None:
        """`asked` gains the questions, so that no other thread asks them too."""
        judge, unjudged = self.judge, self.unjudged(names)
        if judge is None:
            return
        with self._lock:
            own = [name for name in unjudged if name.key not in asked]
            asked.update(name.key for name in own)

        def question(name: RequestName) -> Question:
            judged, number = unjudged[name]
            return self._questions(judged)[number]

        def keep(name: RequestName, reply: Reply) -> None:
            with self._lock:
                self._keep(Result(name, judge.name, reply, is_verdict=True, judged=str(unjudged[name][0])))
                on_reply()

        # A local judge holds a whole batch to one form, so rulings and grades are asked for apart.
        graded = {name for name in own if question(name).is_graded}
        for alike in [name for name in own if name not in graded], [name for name in own if name in graded]:
            self._ask(judge, alike, lambda name: question(name).request, keep)

    def _ask(
        self,
        model: Model,
        names: Sequence[RequestName],
        request: Callable[[RequestName], Request],
        keep: Callable[[RequestName, Reply], None],
        stops_at_old_failures: bool = True,
        then: Callable[[Sequence[RequestName]], None] | None = None,
    ) -> None:
        """A thread stores its replies, and passes them to `then`, before it asks for more."""

        def ask(batch: Sequence[RequestName]) -> None:
            requests = list(map(request, batch))
            with self.spending.on(model, requests) as charge:
                for index, reply in model.ask(requests):
                    charge(index, reply)
                    is_known_to_fail = self._reply_to(batch[index].key) is not None
                    keep(batch[index], reply)
                    if stops_at_old_failures or not is_known_to_fail:
                        self._stop_if_hopeless(model, reply)
            if then:
                then(batch)

        with self._lock:
            if names and model not in self._loaded:
                model.load()
                self._loaded.append(model)
        for_each_at_once(_in_batches(names, model.batch_size), ask, model.concurrency)

    def _finish(self, name: RequestName) -> None:
        """Moves a pending reply into the results, with its outcome."""
        result = self._store.pending.get(name.key)
        verdict = self.verdict(name) if result else None
        if result is None or verdict is None:
            return
        variant = self._file.variant(name)
        messages = typed_messages(variant)
        request = self._requests[name.key.setup]
        config = encoded_settings(for_repeat(request, name.key.repeat)._replace(guidance=None))
        details = {
            "outcome": verdict.outcome,
            "value": verdict.found and verdict.found.value,
            **({"checks": verdict.checks} if verdict.checks else {}),
            "id": variant.id,
            "repeat": name.key.repeat,
            "wording": variant.wording,
            "text": variant.text,
            "messages": encoded_messages(messages),
            "vars": variant.vars,
            "choices": list(map(choice_as_json, variant.choices)),
            "config": {
                key: value
                for key, value in config.items()
                if key not in (*self.model.ignored_settings, "tools")
            },
            "guided": bool(request.guidance),
            "time": now(),
        }
        if images := inline_images(messages):
            details = json_with_references(details, images)
        with self._lock:
            for reference, image in images.items():
                self._store.add_image(reference, image.url)
            self._store.append(result, details)

    def _stop_if_hopeless(self, model: Model, reply: Reply) -> None:
        with self._lock:
            self._errors_in_a_row[model] = self._errors_in_a_row[model] + 1 if reply.status == "error" else 0
            if self._errors_in_a_row[model] >= MAX_ERRORS_IN_A_ROW:
                raise RunError(
                    f"stopped after {MAX_ERRORS_IN_A_ROW} failed requests in a row: {reply.detail}"
                )

    def _reply_to(self, key: RequestKey) -> Reply | None:
        result = self._store.about.probed(key, self._store.results)
        if result and result.is_probe and result.reply.status == "error":  # no failure of this run
            result = self._store.results.get(key)
        return result.reply if result else None

    def _questions(self, name: RequestName) -> list[Question]:
        reply = self._reply_to(name.key)
        return self._scorer.questions(name, reply) if reply else []

    def _judge_key(self, messages: str) -> RequestKey:
        assert self.judge is not None
        return RequestKey(
            messages,
            Setup(digest(self.judge.identity), config_digest(JUDGE_CONFIG, None)),
            1,
        )

    def _opinion(self, messages: str) -> Reply | None:
        return self._reply_to(self._judge_key(messages))

    def verdict(self, name: RequestName) -> Verdict | None:
        """None if it has no reply. A reply is scored once, unless a later try may mend an error."""
        reply = self._reply_to(name.key)
        if reply and (name not in self._verdicts or self._verdicts[name].outcome == "error"):
            self._verdicts[name] = self._scorer.verdict(name, reply, self._opinion)
        return self._verdicts.get(name)


def _in_batches(names: Sequence[RequestName], size: int) -> list[Sequence[RequestName]]:
    """Each has one setup, since a local model takes one config for a whole batch."""
    batches: list[Sequence[RequestName]] = []
    filling: dict[Setup, list[RequestName]] = {}
    for name in names:
        batch = filling.get(name.key.setup)
        if batch is None or len(batch) == size:
            batch = filling[name.key.setup] = []
            batches.append(batch)
        batch.append(name)
    return batches
