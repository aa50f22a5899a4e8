"""The long texts of a page: wordings, and the messages that were sent. Most of their lines repeat."""

from promptls.language.expansion.variants import typed_messages
from promptls.language.messages import content_with_calls
from promptls.runner.planning.prompt_file import Spot
from promptls.runner.reports.labels import without_image_data
from promptls.runner.reports.report import Report

MAX_TEXT_CHARACTERS = 20_000_000
_CHARACTERS_IN_A_NUMBER = 5
Text = list[int]  # the places of its lines in `Texts.lines`


class Texts:
    """It holds each line once. A text for which there is no more room is None."""

    def __init__(self, report: Report) -> None:
        self._places: dict[str, int] = {}
        self._room = MAX_TEXT_CHARACTERS
        space = report.space
        # By their indexes in the Cells. The best take their room first.
        self.wordings = {
            wording.index: self._text(without_image_data(space.text_of(wording.number)))
            if self._room > 0
            else None
            for wording in report.wordings
        }
        variants = [Spot(each.name.prompt, each.name.variant) for each in report.verdicts]
        numbers = {variant: number for number, variant in enumerate(dict.fromkeys(variants))}
        self.request_of_verdict = [numbers[each] for each in variants]
        self.requests = [self._request(report, each) for each in numbers]

    @property
    def lines(self) -> list[str]:
        """Every distinct line."""
        return list(self._places)

    def _request(self, report: Report, variant: Spot) -> list[tuple[str, Text]] | None:
        if self._room <= 0:
            return None
        messages = typed_messages(report.file.variant(variant))
        return [(each.role, self._text(without_image_data(content_with_calls(each)))) for each in messages]

    def _text(self, text: str) -> Text:
        places = []
        for line in text.split("\n"):
            self._room -= _CHARACTERS_IN_A_NUMBER + (0 if line in self._places else len(line))
            places.append(self._places.setdefault(line, len(self._places)))
        return places
