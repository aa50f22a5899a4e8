"""After any history of edits, undos, runs and stops, every verdict agrees with a plain oracle."""

import json
import re
import shutil
import zlib
from pathlib import Path
from statistics import fmean

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from promptls.analysis.file import Analysis
from promptls.runner.planning.prompt_file import PromptFile
from promptls.runner.worker import findings
from promptls.workspace.files import Files
from promptls.workspace.project_files import surroundings_of
from promptls.workspace.reader import reader_for
from tests.stand_in import completion

pytestmark = pytest.mark.usefixtures("without_http")
SKILLS = {"one": {"ann": 9, "bob": 5, "cyd": 2}, "two": {"ann": 3, "bob": 6, "cyd": 8}}
QUESTION = "Is it kind?"
WORDS = st.lists(st.sampled_from(["ann", "bob", "cyd"]), min_size=1, unique=True)
ROWS = st.sampled_from([[1, 2, 3, 4, 5, 6], [7, 8, 1, 2, 3, 4, 5, 6], [6, 5, 4, 3], [5, 6, 7, 8, 9, 5, 5]])
MODELS = st.lists(st.sampled_from(list(SKILLS)), min_size=1, unique=True)
JUDGES = st.sampled_from([None, "one", "two"])


def is_right(model, word, n):
    return zlib.crc32(f"{model} {word} {n}".encode()) % 10 < SKILLS[model][word]


def is_liked(judge, model, word, n):
    return zlib.crc32(f"{judge} {model} {word} {n}".encode()) % 10 < SKILLS[judge][word]


class History(RuleBasedStateMachine):
    """The oracle knows what the server answered, and what each run was asked. It reads no results."""

    def __init__(self, cli, endpoint):
        super().__init__()
        self.cli, self.endpoint = cli, endpoint
        endpoint.respond = self.respond
        for path in Path().glob("[ab].*"):
            path.unlink()
        self.replied, self.judged, self.until_stop = set(), set(), None
        self.judges, self.last_models, self.winners = {}, [], {}
        self.finished, self.baseline = {}, {}  # each model's outcomes, by word and row
        self.versions = []
        self.save(words=["ann", "bob"], rows=[1, 2, 3, 4, 5, 6], is_judged=False)

    def respond(self, text):
        if self.until_stop is not None:
            self.until_stop -= 1
            if self.until_stop < 0:
                return 401, {}, {}
        request = self.endpoint.requests[-1]
        sent, model = json.dumps(request["messages"]), request["model"]
        if QUESTION in sent:
            author, word, n = re.search(r"by (\w+) for (\w+) on (x+)", sent).groups()
            self.judged.add(about := (model, author, word, len(n)))
            return completion("Yes." if is_liked(*about) else "No.")
        word, n = text.split()[0], int(text.split()[1])
        self.replied.add((model, word, n))
        return completion(f"{n if is_right(model, word, n) else 0} by {model} for {word} on {'x' * n}")

    def save(self, **changes):
        self.versions.append((self.versions[-1] if self.versions else {}) | changes)
        self.write()

    def write(self):
        self.words, self.rows, self.is_judged = self.versions[-1].values()
        wanted = f"checks: [{{judge: '{QUESTION}'}}]" if self.is_judged else "answer: '{{n}}'"
        body = f"<{'|'.join(self.words)}>" if len(self.words) > 1 else self.words[0]
        Path("a.prompt").write_text(f"---\ncases: a.csv\nexpect: int\n{wanted}\n---\n{body} {{{{n}}}}\n")
        Path("a.csv").write_text("\n".join(["n", *map(str, self.rows)]))

    def outcomes(self, model):
        """Those that are known, of what the file asks now."""
        asked = [(word, n) for word in self.words for n in self.rows if (model, word, n) in self.replied]
        if not self.is_judged:
            return {each: is_right(model, *each) for each in asked}
        answering = {judge for judge, *_ in self.judged}
        judge = next((each for each in reversed(self.judges.get(model, [])) if each in answering), None)
        return {each: is_liked(judge, model, *each) for each in asked if (judge, model, *each) in self.judged}

    def rates(self, model):
        """Empty unless all is known."""
        known, rows = self.outcomes(model), set(self.rows)
        if len(known) < len(self.words) * len(rows):
            return {}
        return {word: fmean(known[word, n] for n in rows) for word in self.words}

    @initialize(words=WORDS)
    def try_an_edit(self, words):
        """So that even a short history has replies which a guess from the results would go wrong by."""
        self.run(["one"], None)
        self.save(words=words)
        self.run(["one"], None)

    @rule(words=WORDS)
    def edit_the_wordings(self, words):
        self.save(words=words)

    @rule(rows=ROWS)
    def edit_the_table(self, rows):
        self.save(rows=rows)

    @rule()
    def score_another_way(self):
        self.save(is_judged=not self.is_judged)

    @precondition(lambda self: len(self.versions) > 1)
    @rule()
    def undo(self):
        self.versions.pop()
        self.write()

    def start(self, models, judge, flags=""):
        flags += f" --judge-model {judge}" if judge else ""
        code, output, errors = self.cli(
            f"run a.prompt --models {','.join(models)} --concurrency 1 --format json {flags}"
        )
        self.last_models = models
        for model in models:
            self.winners.pop(model, None)
            if self.is_judged:
                self.judges.setdefault(model, []).append(judge or model)
        return code, output and json.loads(output), errors

    @rule(models=MODELS, judge=JUDGES)
    def run(self, models, judge):
        assert self.start(models, judge)[0] == 0
        self.finished |= {model: self.outcomes(model) for model in models}

    @rule(
        model=st.sampled_from(list(SKILLS)),
        judge=JUDGES,
        requests=st.integers(0, 10),
        is_search=st.booleans(),
    )
    def run_and_stop(self, model, judge, requests, is_search):
        self.until_stop = requests
        if is_search:
            self.search(model, judge)
        elif self.start([model], judge)[0] == 0:
            self.finished[model] = self.outcomes(model)
        self.until_stop = None

    @rule(model=st.sampled_from(list(SKILLS)), judge=JUDGES)
    def search(self, model, judge):
        replies = len(self.words) * len(set(self.rows)) - 1
        code, found, _ = self.start([model], judge, f"--budget {replies * (1 + self.is_judged)}")
        if code == 0:
            winner = found["best"]["text"].split()[0]
            self.winners[model] = winner, self.versions[-1]
            self.finished[model] = None  # which of the winner's cases it asked for is the search's own matter

    @precondition(lambda self: self.finished)
    @rule(model=st.sampled_from(list(SKILLS)), words=WORDS, has_new_baseline=st.booleans())
    def edit_and_gate(self, model, words, has_new_baseline):
        if has_new_baseline or not self.baseline:
            shutil.copy("a.results.jsonl", "b.jsonl")
            self.baseline = dict(self.finished)
        self.save(words=words)
        then = self.baseline.get(model, next(iter(self.baseline.values())))
        code, found, errors = self.start([model], None, "--baseline b.jsonl")
        self.finished[model] = now = self.outcomes(model)
        if then is None:
            return
        rows = {n for _, n in then} & set(self.rows)
        if 2 * len(rows) < len(set(self.rows)):
            assert code == 2 and "baseline" in errors
            return
        old, new = {word for word, _ in then}, set(self.words)
        sides = [(old, new), *([(old & new, old & new)] if old != new and old & new else [])]
        passing = [
            [
                sum(fmean(outcomes[word, n] for word in words) for n in rows)
                for outcomes, words in zip((then, now), side, strict=True)
            ]
            for side in sides
        ]
        compared = found["baseline"]["comparisons"]
        changes = sorted(100 * (after - before) / len(rows) for before, after in passing)
        assert sorted(each["change"] for each in compared) == pytest.approx(changes, abs=0.1)
        has_halved = any(before and after <= before / 2 + 1e-9 for before, after in passing)
        assert code == (has_halved or any(each["interval"][1] < 0 for each in compared))

    @precondition(lambda self: self.last_models)
    @invariant()
    def the_report_counts_what_is_known(self):
        output = self.cli("report a.prompt --format json")[1]
        found = json.loads(output) if output else {"models": []}
        reports = {each["model"]: each for each in found.get("models", [found])}
        for model in self.last_models:
            known = self.outcomes(model)
            if known:
                assert (reports[model]["passed"], reports[model]["total"]) == (
                    sum(known.values()),
                    len(known),
                )

    @precondition(lambda self: self.last_models and len(self.words) > 1)
    @invariant()
    def pin_takes_no_wrong_winner(self):
        for model in self.last_models:
            code, output, _ = self.cli(f"pin a.prompt --model {model}")
            pinned = output.splitlines()[-1].split()[0] if code == 0 else None
            winner, version = self.winners.get(model, (None, None))
            if version == self.versions[-1]:
                assert pinned == winner
            elif pinned and pinned == winner:
                continue  # an edit has left the search's winner and its measure as they were
            elif rates := self.rates(model):
                assert rates[pinned] == max(rates.values())
            elif pinned:
                known, rows = self.outcomes(model), set(self.rows)
                least = sum(known.get((pinned, n), False) for n in rows)
                assert all(
                    least >= sum(known.get((word, n), True) for n in rows)
                    for word in self.words
                    if word != pinned
                )

    @precondition(lambda self: len(self.last_models) > 1 and len(self.words) > 1)
    @invariant()
    def a_plain_pin_takes_the_best_model(self):
        rates = [self.rates(model) for model in self.last_models]
        if all(rates):
            pinned = self.cli("pin a.prompt")[1].splitlines()[-1].split()[0]
            assert max(each[pinned] for each in rates) == max(max(each.values()) for each in rates)

    @precondition(lambda self: self.last_models and len(self.words) > 1)
    @invariant()
    def the_hints_are_the_last_models(self):
        if rates := self.rates(self.last_models[-1]):
            path = Path("a.prompt").resolve()
            analysis = Analysis(path.read_text(), surroundings_of(reader_for(Files(), path)))
            [(_, hints)] = findings.of_file(
                PromptFile(path, analysis.settings, analysis.prompts()), analysis
            )["effects"]
            shown = [int(hint["points"].replace("−", "-")) for hint in hints[1:]]
            wanted = [100 * (rates[word] - rates[self.words[0]]) for word in self.words[1:]]
            assert shown == pytest.approx(wanted, abs=0.51)


def test_every_verdict_agrees_with_the_oracle(cli, endpoint, user_settings):
    user_settings.write_text(f'base_url = "{endpoint.url}"\n')
    quick = settings(phases=["generate"], max_examples=12, stateful_step_count=14)
    run_state_machine_as_test(lambda: History(cli, endpoint), settings=quick)
