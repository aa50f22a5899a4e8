"""`--budget`: a race among the wordings, run on a model."""

from collections.abc import Callable, Iterable, Sequence

from promptls.runner.models.model import RunError
from promptls.runner.planning.space import Space
from promptls.runner.reports.ranking import Searched
from promptls.runner.results.names import RequestName, digest
from promptls.runner.run import Run
from promptls.runner.scoring.gaps import Labelling
from promptls.runner.scoring.scorer import Verdict
from promptls.runner.statistics.field import Outcomes, Trial
from promptls.runner.statistics.race import FEWEST_HELD_BACK, FIRST_WORDING, Race, least_budget

Send = Callable[[Sequence[RequestName], str], None]  # it gets the requests and the search's id
_METHOD = 2  # a search by another method took another path, so it has another id


class Search:
    """Replies of other runs are free. Its own count again when it resumes, so it takes the same path."""

    def __init__(self, run: Run, space: Space, budget: int, seed: int) -> None:
        self._run, self._space, self.budget, self._seed = run, space, budget, seed
        self._id = digest([budget, seed, space.count, space.case_count, _METHOD])
        self._field = _SpaceField(space)
        if all(self._field.label(case) is None for case in range(space.case_count)):
            raise RunError("a budget needs cases to score, and every case has an empty `answer`")
        self.names: dict[RequestName, None] = {}  # all that it has used, in order
        self.result: Searched | None = None

    def warnings(self, cost: int) -> list[str]:
        """Why it would tell nothing. `cost` is how much of the user's budget one of its own takes."""
        if self._field.case_count < 2 * FEWEST_HELD_BACK:
            return [
                f"with under {2 * FEWEST_HELD_BACK} cases, a search cannot hold back enough of them to "
                "measure its winner. Add cases, or run every wording"
            ]
        needed = min(least_budget(self._field, self._seed), self._space.count * self._space.case_count)
        if self.budget >= needed:
            return []
        return [
            f"this budget is too small to tell {self._space.count:,} wordings apart and measure the winner. "
            f"That takes at least --budget {needed * cost}"
        ]

    def go(self, send: Send) -> None:
        """Sends its rounds, and then has a `result`, unless no request got a verdict."""
        if self._take_over_an_ended_search(send):
            return

        def ask(trials: Sequence[Trial]) -> Outcomes:
            names = self._names_for(trials)
            self.names |= dict.fromkeys(names)
            send(names, self._id)
            return self._outcomes(dict(zip(trials, names, strict=True)))

        stored = self._stored(but_of_search=self._id)
        known = self._outcomes(stored)
        self.names = dict.fromkeys(stored[trial] for trial in known)
        race = Race(self._field, self.budget, self._seed, known)
        winner = race.winner(ask)
        if winner is None:
            return
        ask(race.final_trials(winner))
        held_back, of_first = (
            self._verdicts(self._names_for([Trial(wording, case) for case in race.held_back]))
            for wording in (winner, FIRST_WORDING)
        )
        self.result = Searched(winner, held_back, of_first)

    def _take_over_an_ended_search(self, send: Send) -> bool:
        """If the results end with this command's search by the first method, its winner stands."""
        space, (search_id, outcomes) = self._space, self._run.last_search()
        # That method counted the copies of a case too.
        case_counts = space.case_count, max(space.file.prompts[at].case_count for at in space.prompt_numbers)
        ids = [digest([self.budget, self._seed, space.count, count]) for count in case_counts]
        if search_id not in ids or not outcomes:
            return False
        if not all(self._is_as_it_was(name, outcome) for name, outcome in outcomes.items()):
            return False
        self.names = dict.fromkeys([*self._stored().values(), *outcomes])
        send(list(outcomes), search_id)  # only those that failed
        self.result = Searched(space.locate(next(iter(outcomes)))[0], self._verdicts(outcomes))
        return True

    def _is_as_it_was(self, name: RequestName, outcome: str) -> bool:
        """Whether the file still sends it from the same place, and passes or fails it alike."""
        is_in_place = (name.prompt, name.variant) in self._space.file.senders_of(name)
        is_in_space = name.prompt - 1 in self._space.prompt_numbers
        verdict = self._run.verdict(name) if is_in_place and is_in_space else None
        return verdict is not None and verdict.grade is None and verdict.has_passed == (outcome == "passed")

    def _stored(self, but_of_search: str | None = None) -> dict[Trial, RequestName]:
        space, names = self._space, {}
        case_of = space.numbers_of_cases()
        for name in self._run.stored_names(but_of_search):
            if name.prompt - 1 in space.prompt_numbers:
                wording, case, _ = space.locate(name)
                if case_of is None or case in case_of:
                    names[Trial(wording, case if case_of is None else case_of[case])] = name
        return names

    def _names_for(self, trials: Sequence[Trial]) -> list[RequestName]:
        return self._run.names_for(self._space.file.variant(self._space.place(*trial)) for trial in trials)

    def _verdicts(self, names: Iterable[RequestName]) -> list[Verdict]:
        return list(filter(None, map(self._run.verdict, dict.fromkeys(names))))

    def _outcomes(self, names: dict[Trial, RequestName]) -> Outcomes:
        verdicts = ((trial, self._run.verdict(name)) for trial, name in names.items())
        return {trial: each.score for trial, each in verdicts if each and each.is_scored}


class _SpaceField:
    """A Space as the race sees it."""

    def __init__(self, space: Space) -> None:
        self._space, self.count, self.case_count = space, space.count, space.case_count
        self.levels, self.neighbours = space.levels, space.neighbours
        self._labelling = Labelling(space.file.prompts[space.prompt_numbers[0]])

    def label(self, case: int) -> str | None:
        place = self._space.place(FIRST_WORDING, case)
        return (
            None if self._labelling.lacks_label(place.variant - 1) else self._space.file.answer(place) or ""
        )
