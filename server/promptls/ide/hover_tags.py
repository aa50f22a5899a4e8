"""Hover on a tag: what its helper does, and how many cases take its branch."""

from typing import assert_never

from promptls.analysis.situations import count_rows_reaching
from promptls.ide.bound import BoundCursor
from promptls.ide.hover_paths import add_step
from promptls.ide.hover_sections import add_fragment
from promptls.ide.markup import Page, counted, explained
from promptls.ide.path_steps import PathStep, StepRole
from promptls.language.config.settings import Settings
from promptls.syntax.tree import AnyTag, BlockClose, BlockElse, BlockOpen, FragmentUse, Helper, Note

HELPERS = {
    "if": 'Keeps its text if the value is true. Missing, null, false, 0, "" and an empty list are false.',
    "unless": 'Keeps its text if the value is false: missing, null, false, 0, "" or an empty list.',
    "each": "Repeats its text for each item of a list, or each value of an object. Inside it, a name is a "
    "field of the item, and ../ leads out.",
    "with": "Keeps its text if the value is there. Inside it, a name is a field of that value, "
    "and ../ leads out.",
    "ifEquals": 'Keeps its text if the two values are equal. Their types count, so 1 is not "1".',
    "unlessEquals": 'Keeps its text if the two values differ. Their types count, so 1 is not "1".',
    "json": "Prints the value as JSON. With indent=2 it takes several lines.",
    "media": "Puts an image into the message. Its url is an https: or data: URL, or the path of a file.",
    "section": "Names a section, as in Dotprompt. It prints nothing.",
}
NOTE = "A comment. It is not sent."
_ELSE = "Keeps its text if no branch above it was taken. In a loop, that is when there are no items."
_HISTORY = "Splices in the messages that are given as history, or none. Text after it is the assistant's."


def describe_tag(tag: AnyTag, bound: BoundCursor, settings: Settings) -> tuple[Page, tuple[int, int]]:
    """The tag is bound, and holds the cursor."""
    page, span = Page(), (tag.start, tag.end)
    match tag:
        case BlockOpen() | BlockElse():
            inside = bound.binder.inside_of[tag]
            for name, (_, reference) in zip(tag.item_names, inside[-1].item_names, strict=False):
                if name.start <= bound.cursor.offset < name.end:
                    step = PathStep(name.start, name.end, name.text, StepRole.ITEM_NAME, reference)
                    add_step(page, step, inside, settings)
                    return page, (name.start, name.end)
            title = f"#{tag.name}" if isinstance(tag, BlockOpen) else f"else {tag.name}".strip()
            page = explained(title, HELPERS.get(tag.name, _ELSE))
            if settings.table and (count := count_rows_reaching(settings, inside)) is not None:
                page.paragraph(f"Taken by {count:,} of {counted(len(settings.table.rows), 'case')}.")
        case BlockClose():
            page = explained(f"/{tag.name}", f"Ends the #{tag.name} block.")
        case Helper():
            page = explained(tag.name, HELPERS[tag.name])
        case Note():
            page.paragraph(NOTE)
        case FragmentUse():
            add_fragment(page, tag.name, settings)
        case _:
            assert_never(tag)
    return page, span


def describe_history() -> Page:
    """For Dotprompt's `{{history}}`."""
    return explained("history", _HISTORY)
