"""Tells brackets that cite or label, as in `Source [{{id}}]:` and `[doc1.pdf]`, from an optional."""

from promptls.syntax.lazy_regex import lazy_regex

_SOURCES = "source|doc|document|ref|reference|citation|passage|chunk|page|file|item|footnote|id"
_VALUE = r"\{\{~? *(?P<path>[@\w./-]+) *~?\}\}"
# One value, perhaps after a word that says what it is, or a few with only marks between them.
_OF_VALUES = lazy_regex(rf"(?:(?P<noun>(?i:{_SOURCES})):? ?)?(?:[#^:/, -]{{0,3}}{_VALUE})+")
_IDENTIFIES = lazy_regex(
    r"(?:\b|_)(?:id|i|n|no|num|number|idx|index|key|rank|ref|source|file|filename|page|time|timestamp)\Z"
    r"|[a-z]I[dD]\Z"
)
_ENDS_WITH_A_SOURCE = lazy_regex(rf"(?i:\b(?:{_SOURCES})) ?\Z")
_FILE_NAME = lazy_regex(
    r"[\w-]+(?:\.[\w-]+)*\.[A-Za-z][A-Za-z0-9]{1,4}(?:,? (?:p|pp|page)\.? ?\d+)?"
    r"|[\w .-]+\.(?:pdf|docx?|xlsx?|pptx?|txt|csv|md|png|jpe?g)"
)
_CITATION = lazy_regex(rf"(?:{_SOURCES}|pp?\.)[ -]?\d+|[a-z]+(?:19|20)\d\d[a-z]?")


def label_reason(content: str, before: str, after: str) -> str | None:
    """Why an optional reads like a label or a citation."""
    if _FILE_NAME.fullmatch(content) and content == content.strip():
        return "it reads like a file's name"
    if _CITATION.fullmatch(content):
        return "it reads like a citation"
    values = _OF_VALUES.fullmatch(content) if content[:1] not in " ," else None
    if values and (
        values["noun"]
        or after.startswith((":", "："))
        or _IDENTIFIES.search(values["path"])
        or _ENDS_WITH_A_SOURCE.search(before)
    ):
        return "it reads like a label or a citation"
    return None
