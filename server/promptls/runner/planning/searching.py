"""`--budget`: a race among the wordings, run on a model."""

from collections.abc import Callable, Sequence

from promptls.runner.planning.space import Space
from promptls.runner.reports.ranking import Searched
from promptls.runner.results.names import RequestName, digest
from promptls.runner.run import Run
from promptls.runner.statistics.race import Outcomes, Race, Trial


class Search:
    """Replies of other runs are free. Its own count again when it resumes, so it takes the same path."""

    def __init__(self, run: Run, space: Space, budget: int, seed: int) -> None:
        self._run, self._space, self.budget, self._seed = run, space, budget, seed
        self._id = digest([budget, seed, space.count, space.case_count])
        self.names: dict[RequestName, None] = {}  # all that it has used, in order
        self.result: Searched | None = None

    def go(self, send: Callable[[Sequence[RequestName], str], None]) -> None:
        """`send` gets the requests and this search's id."""

        def ask(trials: Sequence[Trial]) -> Outcomes:
            names = self._run.names_for(self._space.file.variant(self._space.place(*each)) for each in trials)
            self.names |= dict.fromkeys(names)
            send(names, self._id)
            return self._outcomes(dict(zip(trials, names, strict=True)))

        race = Race(self._space, self.budget, self._seed, self._stored())
        winner = race.winner(ask)
        if winner is None:
            return
        trials = [Trial(winner, case) for case in race.held_back]
        ask(trials)
        places = {self._space.place(*each) for each in trials}
        held_back = [each for each in self.names if (each.prompt, each.variant) in places]
        self.result = Searched(winner, list(filter(None, map(self._run.verdict, held_back))))

    def _stored(self) -> Outcomes:
        space, names = self._space, {}
        case_of = space.numbers_of_cases()
        for name in self._run.stored_names(but_of_search=self._id):
            if name.prompt - 1 in space.prompt_numbers:
                wording, case, _ = space.locate(name)
                if case_of is None or case in case_of:
                    names[Trial(wording, case if case_of is None else case_of[case])] = name
        outcomes = self._outcomes(names)
        self.names = dict.fromkeys(names[each] for each in outcomes)
        return outcomes

    def _outcomes(self, names: dict[Trial, RequestName]) -> Outcomes:
        verdicts = ((trial, self._run.verdict(name)) for trial, name in names.items())
        return {trial: float(each.outcome == "passed") for trial, each in verdicts if each and each.is_scored}
