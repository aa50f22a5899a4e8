"""Tells a lower-case blank to fill in, `Dear [recipient],`, from an optional word, `a [short] note`."""

from promptls.syntax.lazy_regex import lazy_regex

_DETERMINERS = "a|an|the|my|your|our|his|her|its|their|this|these|those|some|all|each|every|any|no|both"
_PREPOSITIONS = "about|above|after|as|at|before|below|by|for|from|in|into|of|on|to|using|with|without"
_JOINERS = "and|or|but|if|that|who|which|when"
_AUXILIARIES = "is|are|was|were|has|have|can|will|should|must"
_ADVERBS = (
    "not|never|always|just|only|also|too|very|quite|even|still|again|once|twice|now|today|tomorrow|then|here"
    "|please|more|most|less|well|hard|fast|aloud|instead|first(?! )"
)
_SMALL_WORD = lazy_regex(rf"(?:{_DETERMINERS}|{_PREPOSITIONS}|{_JOINERS}|{_AUXILIARIES}|{_ADVERBS})\b")
_FEW_WORDS = lazy_regex(r"[^\W\d_]+(?: [^\W\d_]+){0,2}")
_ENDS_A_PHRASE = lazy_regex(
    rf"[.,;:!?)]|'s\b|[ \t]*(?:\n|\Z)| (?:{_DETERMINERS}|{_PREPOSITIONS}|{_JOINERS}|{_AUXILIARIES})\b"
    r"| (?:now|today|tomorrow|here|please)\b"
)
# Position cannot tell `The [company] makes shoes` from `The [small] cats run`. These words settle a few.
_NAMES_A_KIND = lazy_regex(
    r"\b(?:name|topic|subject|title|number|amount|date|location|city|country|language|concept|product|company"
    r"|industry|audience|role|keyword|text|content|description|url|link|type|placeholder)s?\Z"
)


def is_blank(content: str, before: str, after: str) -> bool:
    """An optional word leans on the word after it. With none there, it is the noun itself."""
    if not (content.islower() and _FEW_WORDS.fullmatch(content)) or _SMALL_WORD.match(content):
        return False
    if _NAMES_A_KIND.search(content):
        return not after[:1].isalpha()
    words = content.split()
    is_adverbial = len(words) > 2 or any(each.endswith("ly") for each in words)
    return not is_adverbial and before[-1:] in ("", " ", "(") and bool(_ENDS_A_PHRASE.match(after))
