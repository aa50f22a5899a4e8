"""The record of one run: what it asked, of whom, how it ended, and each wording's outcome on each case.

Replies are a cache, which edits and undos leave in any order. Only a record says what the experiment was.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Self, TypeAlias, get_args

from promptls.runner.results.names import RequestName, Setup

# A run that is killed leaves the record that it began with.
Ending: TypeAlias = Literal["started", "stopped", "finished"]
PASSED, FAILED, UNKNOWN, UNLABELLED = "pfeu"
SCORE_SIGN = "="


class Asked(NamedTuple):
    """The options that chose the requests and scored them."""

    cases: int | None = None
    sample: int | None = None
    budget: int | None = None
    seed: int = 0
    repeat: int = 1
    tolerance: float | None = None
    only: int | None = None  # one prompt of the file, from 0


class Judge(NamedTuple):
    name: str
    identity: str  # the digest that the names of its requests hold


class PriceListing(NamedTuple):
    """Where a model's public price is found."""

    provider: str  # its id in genai-prices
    model: str  # the name that was sent


class RecordedSearch(NamedTuple):
    winner: int  # its number among the file's wordings then
    held_back: Mapping[RequestName, str]  # the outcomes that measure it


class RecordedWording(NamedTuple):
    id: str
    text: str  # a digest. A wording keeps that when it is pinned, and loses its id
    config: Mapping[str, Any] = {}  # its value of each list under `config`


class RecordedCase(NamedTuple):
    values: Mapping[str, str]  # a digest of each value that the prompt uses
    id: str | None = None


class ModelRun(NamedTuple):
    """One model's part of a run.

    `outcomes` has a text for each wording's place in the record: the place of each case, and a letter for
    each of its repeats, as in `0pp 1pf`. With a `score`, each case's mean follows, as in `0pp=0.75`.
    """

    name: str
    setup: Setup
    judge: Judge | None = None
    ended: Ending = "started"
    is_search: bool = False
    search: RecordedSearch | None = None  # once it has a winner
    ignored_settings: Sequence[str] = ()
    outcomes: Mapping[int, str] = {}
    winner: int | None = None  # the search's, by its place in the record
    other_setups: Sequence[Setup] = ()  # those after the first, where `config` has lists
    listing: PriceListing | None = None  # if a public provider ran it

    @property
    def has_unknown_outcomes(self) -> bool:
        return any(UNKNOWN in text for text in self.outcomes.values())

    @property
    def is_graded(self) -> bool:
        return any(SCORE_SIGN in text for text in self.outcomes.values())

    def cells(self) -> Iterator[tuple[int, int, str, float | None]]:
        """Each wording's and case's place, with its letters and any mean score."""
        for wording, text in self.outcomes.items():
            for cell in text.split():
                outcomes, _, score = cell.partition(SCORE_SIGN)
                case = outcomes.rstrip(PASSED + FAILED + UNKNOWN + UNLABELLED)
                yield wording, int(case), outcomes[len(case) :], float(score) if score else None


class Record(NamedTuple):
    asked: Asked
    matrix: str  # a digest that any edit of a wording changes
    models: Sequence[ModelRun]
    wordings: Sequence[RecordedWording] = ()
    cases: Sequence[RecordedCase] = ()
    config: Mapping[str, Any] = {}  # the settings that could be lists, and are not

    def as_json(self) -> dict[str, Any]:
        """The fields of its row."""
        return {
            "asked": self.asked._asdict(),
            "matrix": self.matrix,
            "models": list(map(_run_as_json, self.models)),
            "wordings": [wording._asdict() for wording in self.wordings],
            "cases": [case._asdict() for case in self.cases],
            "config": dict(self.config),
        }

    @classmethod
    def from_json(cls, row: Mapping[str, Any]) -> Self:
        """Fields that a later release adds are passed over. Raises ValueError."""
        try:
            return cls(
                Asked(**{name: row["asked"][name] for name in Asked._fields}),
                str(row["matrix"]),
                list(map(_run_from_json, row["models"])),
                [
                    RecordedWording(str(wording["id"]), str(wording["text"]), dict(wording.get("config", {})))
                    for wording in row["wordings"]
                ],
                [RecordedCase(dict(each["values"]), each["id"]) for each in row["cases"]],
                dict(row.get("config", {})),
            )
        except (AttributeError, LookupError, TypeError, ValueError):
            raise ValueError("this record of a run is damaged") from None


def _run_as_json(run: ModelRun) -> dict[str, Any]:
    search = run.search and {
        "winner": run.search.winner,
        "held_back": {str(name): outcome for name, outcome in run.search.held_back.items()},
    }
    return run._asdict() | {
        "setup": list(run.setup),
        "other_setups": list(map(list, run.other_setups)),
        "judge": run.judge and run.judge._asdict(),
        "search": search,
        "listing": run.listing and run.listing._asdict(),
        "ignored_settings": list(run.ignored_settings),
        "outcomes": {str(wording): text for wording, text in run.outcomes.items()},
    }


def _run_from_json(row: Mapping[str, Any]) -> ModelRun:
    judge, search, listing = row["judge"], row["search"], row.get("listing")
    if row["ended"] not in get_args(Ending):
        raise ValueError
    return ModelRun(
        str(row["name"]),
        Setup(*map(str, row["setup"])),
        judge and Judge(str(judge["name"]), str(judge["identity"])),
        row["ended"],
        bool(row["is_search"]),
        search
        and RecordedSearch(
            int(search["winner"]),
            {RequestName.parse(name): str(outcome) for name, outcome in search["held_back"].items()},
        ),
        list(map(str, row["ignored_settings"])),
        {int(wording): str(text) for wording, text in row["outcomes"].items()},
        row["winner"],
        other_setups=[Setup(*map(str, each)) for each in row.get("other_setups", ())],
        listing=listing and PriceListing(str(listing["provider"]), str(listing["model"])),
    )
