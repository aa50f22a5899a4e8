"""The images that a page shows: each one once, however many requests sent it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from promptls.language.expansion.variants import typed_messages
from promptls.language.messages import Image, images_in
from promptls.runner.reports.report import Report

MAX_PAGE_IMAGE_CHARACTERS = 50_000_000
_SHOWN_INLINE = re.compile(r"data:image/(?:png|jpeg|gif|webp)[;,]", re.IGNORECASE)


class Picture(NamedTuple):
    """With neither `source` nor `link`, the page only names it."""

    label: str
    source: str = ""  # a `data:` URL
    link: str = ""  # an `https:` URL, which is never loaded


class Pictures:
    """`numbers[report]` has, by the index of each reply whose request had images, their places in `shown`."""

    def __init__(self, reports: Iterable[Report]) -> None:
        self.shown: list[Picture] = []
        self._number_of_url: dict[str, int] = {}
        self._room = MAX_PAGE_IMAGE_CHARACTERS
        self.numbers = {report: self._numbers_in(report) for report in reports}

    def _numbers_in(self, report: Report) -> dict[int, list[int]]:
        file, found = report.file, {}
        for index, verdict in enumerate(report.verdicts):
            if file.prompts[verdict.name.prompt - 1].may_have_images:
                images = images_in(typed_messages(file.variant(verdict.name)))
                if numbers := list(map(self._number_of, images)):
                    found[index] = numbers
        return found

    def _number_of(self, image: Image) -> int:
        if image.url not in self._number_of_url:
            self._number_of_url[image.url] = len(self.shown)
            self.shown.append(self._picture_of(image))
        return self._number_of_url[image.url]

    def _picture_of(self, image: Image) -> Picture:
        if image.url[:6].lower() == "https:":
            return Picture(image.label, link=image.url)
        if not _SHOWN_INLINE.match(image.url) or len(image.url) > self._room:
            return Picture(f"{image.label} (only in the results)")
        self._room -= len(image.url)
        return Picture(image.label, source=image.url)
