"""What one model's replies say: the best wording, the effects, and the rates."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

from promptls.language.config.expect import CALL, ONE_OF, SCHEMA
from promptls.language.expansion.naming import choice_as_json
from promptls.rewriting.measured import Measured
from promptls.runner.planning.cautions import of_guidance, of_ignored_guidance
from promptls.runner.planning.space import Level, Space
from promptls.runner.reports.cells import Cells
from promptls.runner.reports.confusion import classification_of
from promptls.runner.reports.copies import without_copies
from promptls.runner.reports.costs import Costs
from promptls.runner.reports.effects import Effects
from promptls.runner.reports.gain import Gain, gain_as_json, gain_of
from promptls.runner.reports.one_label import OneLabelWarning, one_label_warning
from promptls.runner.reports.ranking import Ranked, Searched, count_beaten, mean_tokens, ranked_wordings
from promptls.runner.reports.tables import EffectRow, tables_of
from promptls.runner.results.record import PriceListing
from promptls.runner.scoring.gaps import idle_checks
from promptls.runner.scoring.scorer import Verdict
from promptls.runner.statistics.rates import Rate, percent

_HOLDS = {None: "is complete", ONE_OF: "names a label", SCHEMA: "fits the schema", CALL: "makes valid calls"}


class Report:
    """A request that got no reply counts in no rate, since it says nothing about the wording."""

    def __init__(
        self,
        space: Space,
        model: str,
        verdicts: Sequence[Verdict],
        notes: Iterable[str],
        searched: Searched | None = None,
        is_guided: bool = False,
        unsent: Sequence[str] = (),
        judge_name: str | None = None,
        listing: PriceListing | None = None,
    ) -> None:
        """`unsent` names the file's settings that the requests did not have."""
        self.space, self.file, self._searched = space, space.file, searched
        self.model_name, self.is_guided, self._unsent = model, is_guided, unsent
        self.judge_name = judge_name  # of the model whose verdicts count
        self.covered = len({(each.name.prompt, each.name.variant) for each in verdicts})  # variants
        self.verdicts_with_copies = verdicts
        distinct, copies = without_copies(verdicts, self.file)
        self.verdicts = sorted(distinct, key=lambda v: (v.name.prompt, v.name.variant, v.name.key.repeat))
        self.ignored_guidance = sum(each.reply.ignored_guidance for each in self.verdicts)  # replies
        self._was_held = is_guided and not self.ignored_guidance
        self.model = f"{model}, guided" if self._was_held else model  # as it is shown
        self.outcomes = Counter(each.outcome for each in self.verdicts)
        self.cells = cells = Cells(space, self.verdicts)
        self.overall = cells.rates_by(0 * cells.wording, 1)[0]
        self.tables = tables_of(space, cells)
        self.interactions = list(Effects(self.tables, cells).interactions())
        self.wordings = ranked_wordings(
            space, cells, self._cells_for_ranking(), self.tables, searched.wording if searched else None
        )
        scored = (each for each in self.wordings if each.rate.total)
        self.best = next(scored, None) if self.file.settings.can_fail else None
        self.classification = classification_of(self.file.settings, self.verdicts, cells)
        self.label_warning = self._label_warning()
        self.costs = Costs(self.file, model, listing, self.verdicts, cells)
        self.checks = list(self._check_rates())
        self.notes = [
            *notes,
            *of_ignored_guidance(self.ignored_guidance, len(self.verdicts) - self.outcomes["error"]),
            *of_guidance(self.file.settings.sent_to(self.file.as_listed(model)), is_guided),
            *self._of_coverage(),
            *([f"Cases that repeat an earlier one count once. Left out: {copies:,}."] if copies else []),
            *self._cautions(),
        ]
        self.caveats = list(self._caveats())
        # These depend on the record of the run as well, so `Evaluation` sets them.
        self.doubt: str | None = None  # why the best wording cannot be shipped unseen
        self.is_whole = True  # whether it has the wanted model's replies to all that the file now asks
        self.lacks_replies = False  # whether the last run's command has more to send

    def _cells_for_ranking(self) -> Cells:
        """In these an error is a failure, so that no wording wins by the replies that it lost."""
        if not self.outcomes["error"]:
            return self.cells
        failed = (
            verdict._replace(outcome="wrong") if verdict.outcome == "error" else verdict
            for verdict in self.verdicts
        )
        return Cells(self.space, list(failed))

    def _label_warning(self) -> OneLabelWarning | None:
        if not (self.classification and self.best):
            return None
        replies = (self.cells.wording_of_verdict == self.best.index).nonzero()[0].tolist()
        if self._searched and self.is_held_back:
            names = {each.name for each in self._searched.held_back}
            replies = [index for index in replies if self.verdicts[index].name in names]
        is_whole = self.covered == self.space.variant_count and not self.outcomes["error"]
        return one_label_warning(self.classification, self.cells, replies, is_whole)

    @property
    def doubt_of_the_labels(self) -> str | None:
        """The warning, if the best wording is no better than always giving one label."""
        return self.label_warning.text if self.label_warning and self.label_warning.is_doubt else None

    def _check_rates(self) -> Iterator[Rate]:
        is_checked = [bool(each.checks) for each in self.verdicts] if self.file.settings.checks else []
        for index, check in enumerate(self.file.settings.checks):
            rate = self.cells.rate_of(
                is_checked, [bool(each.checks and each.checks[index]) for each in self.verdicts]
            )
            rate.label = check.label
            yield rate

    @cached_property
    def row_of(self) -> dict[Level, EffectRow]:
        return {(table.factor, row.level): row for table in self.tables for row in table.rows}

    @cached_property
    def widest_effect(self) -> float:
        """The scale of a plot."""
        effects = [row.effect for row in self.row_of.values() if row.effect]
        return max([0.05, *(abs(end) for each in effects for end in each.interval or [each.value])])

    def label_of(self, wording: Ranked) -> str:
        rows = (self.row_of.get(each) for each in self.space.levels(wording.number))
        return " · ".join(each.tiny_label for each in rows if each) or "The prompt"

    @property
    def measured(self) -> Measured:
        """How its requests were sent."""
        measured = Measured.of(self.is_guided, [verdict.reply for verdict in self.verdicts])
        return measured._replace(left_out=[*self._unsent, *measured.left_out])

    @property
    def measure(self) -> str:
        """What its figures are called."""
        return "score" if self.cells.is_graded else "rate"

    @property
    def is_search(self) -> bool:
        return self._searched is not None

    @property
    def held_back_cases(self) -> int:
        """How many measured a search's winner."""
        return self.best_rate.total if self.is_held_back else 0

    @property
    def is_held_back(self) -> bool:
        """Whether the best wording's rate comes from cases that did not choose it."""
        return bool(self._searched and any(each.is_scored for each in self._searched.held_back))

    @cached_property
    def best_rate(self) -> Rate:
        if not (self._searched and self.is_held_back):
            return self.best.rate if self.best else Rate("")
        names = {each.name for each in self._searched.held_back}
        return self.cells.rate_among([each.name in names for each in self.verdicts])

    @cached_property
    def gain(self) -> Gain | None:
        """Of a search's winner over the file's first wording."""
        return gain_of(self._searched, self.verdicts, self.cells) if self._searched else None

    @cached_property
    def best_tokens(self) -> dict[str, int | bool]:
        assert self.best is not None
        is_own = (self.cells.wording_of_verdict == self.best.index) & self.cells.is_scored
        return mean_tokens(self.space, [self.verdicts[each] for each in is_own.nonzero()[0]])

    @cached_property
    def _beaten(self) -> int:
        return count_beaten(self.best, self.cells) if self.best else 0

    @property
    def sureness(self) -> list[str]:
        """Sentences on the best wording."""
        rate, others = self.best_rate, sum(bool(each.rate.total) for each in self.wordings) - 1
        where = " on cases that did not choose it" if self.is_held_back else ""
        sentences = [f"It {rate.described(where)}.", *self._of_listed_settings()]
        if self.gain and self.space.count > 1:
            sentences.append(str(self.gain))
        if others and self.cells.case_count < 2:
            sentences.append("One case cannot tell whether it beats the others.")
        elif others and self._beaten == others:
            beaten = "the other wording" if others == 1 else f"all {others:,} other wordings"
            sentences.append(f"It beats {beaten} on the same cases.")
        elif others:
            sentences.append(
                f"Of the others that were tried, {others - self._beaten:,} of {others:,} could be as good."
            )
        if self._beaten < others and not self.is_held_back and self.cells.case_count > 1:
            sentences.append(f"It was chosen on these cases, so its {self.measure} may be too high.")
        tokens = self.best_tokens
        about = "about " if tokens["estimated"] else ""
        return [
            *sentences,
            f"Tokens: {about}{tokens['prompt']:,} in a request, and {tokens['reply']:,} in a reply.",
        ]

    @property
    def common_config(self) -> dict[str, object]:
        """The settings that this model got with every wording."""
        settings = self.file.settings
        model = self.file.as_listed(self.model_name)
        varying = settings.config_lists.keys() - settings.model_configs.get(model or "", {}).keys()
        return {name: value for name, value in settings.sent_to(model).config.items() if name not in varying}

    def _of_listed_settings(self) -> Iterator[str]:
        """The best wording's text does not show them."""
        settings = self.file.settings
        if self.best and settings.config_lists:
            _, wording = self.space.chosen(self.best.number)
            sent = settings.sent_to(self.file.as_listed(self.model_name), wording.config_number).config
            if listed := [f"`{name}: {sent[name]}`" for name in settings.config_lists if name in sent]:
                yield f"It has {', '.join(listed)}."

    @property
    def summary(self) -> str:
        share, count, interval = self.overall.cells
        others = [f"{number} {name}" for name, number in self.outcomes.most_common() if name != "passed"]
        share = f"mean score {share}" if self.cells.is_graded else share
        passed = (
            f"{count} passed, {share} (95% interval {interval})" if self.overall.total else "Nothing scored"
        )
        return "; ".join([passed, ", ".join(others)] if others else [passed])

    def _of_coverage(self) -> Iterator[str]:
        total, covered = self.space.variant_count, self.covered
        if covered < total:
            share = f"{percent(covered / total)} of them" if covered * 100 >= total else "under 1% of them"
            yield f"This is a sample. The results cover only {covered:,} of the file's variants, {share}."

    def _caveats(self) -> Iterator[str]:
        """What the comparison cannot tell."""
        if self.label_warning:
            yield self.label_warning.text
        settings = self.file.settings
        own = settings.model_configs.get(self.file.as_listed(self.model_name), {})
        for name in (name for name in settings.config_lists if name in own):
            yield (
                f"{self.model_name} has its own `{name}: {own[name]}`, so every row of `config.{name}` "
                "was sent with that, whatever its label says."
            )
        tables = (each for each in self.tables if any(row.is_first for row in each.rows))
        compared = [row for table in tables for row in table.rows if row.rate.total and not row.is_first]
        if compared and self.cells.case_count == 1:
            yield "With one case nothing wins, since another could go the other way. Add `cases` to compare."
        elif any(not (each.effect and each.effect.interval) for each in compared):
            yield "Some alternatives share too few cases to be compared. `--cases N` gives all the same ones."
        if self._searched:
            yield "A search drops the wordings that start badly, so their rates and the effects are rough."

    def _cautions(self) -> Iterator[str]:
        settings = self.file.settings
        if error := next((each for each in self.verdicts if each.outcome == "error"), None):
            has_arrived = settings.python_functions and error.reply.status == "ok"
            lost = "Replies that could not be scored" if has_arrived else "Requests that failed"
            yield f"{lost} count in no rate. The first: {error.reason}"
            if self.is_guided and "response_format" in error.reason:
                yield "If the server cannot guide a reply, pass --no-guided, or set `guided: false`."
        if unlabelled := self.outcomes["unlabelled"]:
            yield f"Replies that count in no rate, as their case has an empty `answer`: {unlabelled:,}."
        yield from (
            f"{warning}."
            for warning in idle_checks([self.file.prompts[n] for n in self.space.prompt_numbers])
        )
        if self.outcomes["truncated"]:
            yield "A truncated reply fails. Raise max_tokens under config, or ask for a shorter reply."
        if settings.expect and settings.expect.is_call:
            reasons = (each.reason.partition(":")[0] for each in self.verdicts if each.outcome == "wrong")
            faults = Counter(each for each in reasons if not each.startswith("failed"))
            listed = ", ".join(f"{count} {fault}" for fault, count in faults.most_common())
            yield from [f"Of the wrong replies: {listed}."] if faults else ()
        if not (settings.answer or settings.checks):
            name = settings.expect and settings.expect.name
            holds = _HOLDS.get(name, f"holds a value of type {name}")
            yield f"The file has no answer to compare with, so a reply passes if it {holds}."
        texts = defaultdict(set)
        for verdict in self.verdicts if len(self.cells.case) < self.overall.total else ():
            if verdict.outcome != "error":
                texts[verdict.name.prompt, verdict.name.variant].add(
                    (verdict.reply.text, *verdict.reply.tool_calls)
                )
        if texts and all(len(each) == 1 for each in texts.values()):
            yield "Every repeat gave the same reply, so repeats tell nothing more. Set a temperature."

    def wording_as_json(self, wording: Ranked, rate: Rate) -> dict[str, Any]:
        """An item of `wordings`."""
        space, number = self.space, wording.number
        choices = list(map(choice_as_json, space.choices(number)))
        named = {"wording": space.id_of(number), "prompt": space.in_its_prompt(number)[0] + 1}
        named |= self.costs.of(wording.index).as_json()
        unknown = {} if rate.total else {"rate": None}
        labels = self.classification.of_wording(wording.index).as_json() if self.classification else {}
        return {
            **named,
            "choices": choices,
            "vars": space.vars_of(number),
            **rate.as_json(),
            **unknown,
            **labels,
        }

    def as_json(self) -> dict[str, Any]:
        best = self.best and {
            **self.wording_as_json(self.best, self.best_rate),
            "text": self.space.text_of(self.best.number),
            "held_back": self.is_held_back,
            **gain_as_json(self.gain),
            "beats": self._beaten,
            "tokens": self.best_tokens,
        }
        return {
            "model": self.model,
            "guided": self._was_held,
            "ignored_guidance": self.ignored_guidance,
            **self.overall.as_json(),
            "outcomes": dict(self.outcomes),
            **(self.classification.overall.as_json() if self.classification else {}),
            "doubt": self.doubt or self.doubt_of_the_labels,
            "price_source": self.costs.price and self.costs.price.source,
            "best": best,
            "wordings": [self.wording_as_json(each, each.rate) for each in self.wordings],
            "tables": [each.as_json() for each in self.tables],
            "interactions": self.interactions,
            "checks": [{"label": each.label, **each.as_json()} for each in self.checks],
            "caveats": self.caveats,
            "notes": self.notes,
        }
