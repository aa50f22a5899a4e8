"""Checks a group: repeated alternatives, and matrix syntax that was probably meant as text."""

import re

from promptls.analysis.bare_bars import as_inner_choice, cuts_a_sentence
from promptls.analysis.blanks import is_blank
from promptls.analysis.labels import label_reason
from promptls.syntax.fixing import backslashes_before
from promptls.syntax.lazy_regex import lazy_regex
from promptls.syntax.problem import Fix, Problem, escape_at, quote, replace_with
from promptls.syntax.quota import MAX_PROBLEMS
from promptls.syntax.tree import BrokenCall, Call, Group, RoleMarker, Tag, Text, Variable

_CONTEXT = 60  # characters looked at on either side of a group
_LONGEST_CONTENT = 400
_ASKS_FOR_INPUT = lazy_regex(r"\s*(?:insert|your|enter|paste|describe|list|specify)\b", re.IGNORECASE)
_PLACEHOLDER_MARKS = lazy_regex(r"[/:_\"…=#*$%^]|\.\.\.|\b(?:e\.g|i\.e|etc)\b|\w, ?\w.*, ?\w| \| |\bhere\s*$")
_SENTENCE = lazy_regex(r"\s*[^\Wa-z\d_].*[a-z].*(?<!\.)[.!?]\s*|\s.*[.!?]", re.DOTALL)
_REFERENCE = lazy_regex(r"\[\d+\]")
_TWO_ITEMS = lazy_regex(r"\w, ?\w")
_RANGE = lazy_regex(r"\w\s?[-–]\s?\d|^\w-\w")
_LABEL = lazy_regex(r"(?:[:：][*_]*[ \t]+|^[ \t]*(?:[-*+•]|\d+[.)]|#+)[ \t]+)\Z", re.MULTILINE)
_LINE_END = lazy_regex(r"[ \t]*(?:\n|\Z)")
_NEEDS_AN_OBJECT = lazy_regex(
    r"\b(?:a|an|the|my|your|our|about|as|at|by|for|from|in|into|is|of|on|to|with|and|or|vs\.?) \Z",
    re.IGNORECASE,
)
_NO_NOUN_FOLLOWS = lazy_regex(
    r"[.,;:!?)\"”]|[ \t]*(?:\n|\Z)"
    r"| (?:and|or|vs|for|in|to|with|that|who|which|is|are|on|at|from|by|using|but)\b"
)
_TAG_PAIR = lazy_regex(r"<(\w+)>[^<>]*\|[^<>|]*</\1>")
_SUFFIX = lazy_regex(r"(?:'?s|es|e?d|ing|ly|e?r|e?st|ish|ness|ful|less|e?n|e|t|ies)(?:\|.*)?")
_WORD_END = lazy_regex(r"[A-Za-z0-9_)]\Z")
_INDEX = lazy_regex(r"[A-Za-z_][\w.,+\- |]*")
_QUOTED = ("\"'“‘", "\"'”’")
_IN_PARENTHESES = lazy_regex(r"\w[({][^(){}]*\Z")
_CLOSES_PARENTHESES = lazy_regex(r"[^(){}]*[)}]")
_TYPE_NAME = lazy_regex(r"(?:\b[A-Z]\w*|\b(?:list|vector|set|map|array|optional))\Z")
_TYPE_UNION = lazy_regex(
    r"\b(?:string|number|boolean|null|undefined|void|any|int|str|None)\b|^[A-Z]\w*\s*\|\s*[A-Z]"
)


def doubled(group: Group) -> Group | None:
    """The inner optional of `[[name]]`, as wikis and template engines write it."""
    inner = group.children[0].children
    if group.is_optional and len(group.written) == len(inner) == 1 and isinstance(inner[0], Group):
        return inner[0] if inner[0].is_optional else None
    return None


def check_group(group: Group, in_call: bool, is_doubled: bool = False) -> list[Problem]:
    if len(group.written) == 1 and not group.children[0].children:
        return []  # an empty pair of custom brackets
    literal = None if in_call else _looks_literal(group, is_doubled)
    return [literal] if literal else _duplicates(group)


def _placeholder_reason(content: str, before: str, after: str) -> str | None:
    """Why an optional reads like a placeholder or an index."""
    words = [word for word in content.replace("|", " ").split() if word[0].isalpha()]
    is_padded = content != content.strip() or content[:1] in ",;"  # the idiom that leaves no double space
    if _REFERENCE.match(after) and not is_padded:
        return "it reads like a link"
    if _ASKS_FOR_INPUT.match(content) and not (is_padded and _SENTENCE.fullmatch(content)):
        return "it asks for input"
    if content.isupper() and (len(content.strip()) > 1 or not is_padded):
        return "it is in capitals"
    if is_padded and _SENTENCE.fullmatch(content):
        return None
    if _PLACEHOLDER_MARKS.search(content):
        return "it reads like a placeholder"
    if is_padded:
        return None
    if (
        _LABEL.search(before)
        and _LINE_END.match(after)
        and not (_SENTENCE.fullmatch(content) and ":" not in before)
    ):
        return "it is a whole field"
    if _SENTENCE.fullmatch(content):
        return None
    if len(words) > 1 and "|" not in content and not before.strip() and _LINE_END.match(after):
        return "it is a whole line but no sentence, like a stage direction"
    if words and words[0][0].isupper() and not _is_opening_word(content, before, after):
        return "it is capitalised like a name"
    if _WORD_END.search(before) and _INDEX.fullmatch(content) and not _is_word_part(content, before, after):
        return "it indexes a word"
    if is_blank(content, before, after):
        return "it stands where a noun would, like a blank to fill in"
    is_quoted = before[-1:] in _QUOTED[0] and after[:1] in _QUOTED[1] and before and after
    stands_for_a_noun = (
        _NEEDS_AN_OBJECT.search(before) and _NO_NOUN_FOLLOWS.match(after) and "|" not in content
    )
    if is_quoted or stands_for_a_noun or _TWO_ITEMS.search(content) or _RANGE.search(content):
        return "it reads like a placeholder"
    return None


def _is_opening_word(content: str, before: str, after: str) -> bool:
    """`[Un]lock`, or `[Very|Quite] good` at the start of a line."""
    return after[:1].islower() or (
        "|" in content and not before.strip() and after[:1] == " " and after[1:2].islower()
    )


def _is_word_part(content: str, before: str, after: str) -> bool:
    """`cat[s]`, `colo[u]r`."""
    return (
        bool(_SUFFIX.fullmatch(content) and before[-2:].isalpha() and len(before) > 1) or after[:1].isalpha()
    )


def _notation_reason(group: Group, content: str, before: str, after: str) -> str | None:
    """Why a choice reads like mathematics, code or markup."""
    is_bare = group.start == group.children[0].start
    if "||" in content and any(each.start == each.end for each in group.children[1:-1]):
        return "it holds `||`"
    if is_bare:
        bars = [start for start, _ in group.delimiters[:20]]
        source = group.source
        if _TAG_PAIR.search(source, max(bars[0] - _CONTEXT, 0), bars[0] + _CONTEXT):
            return "its `|` stands between two tags"
        is_inside = any(
            _is_in_parentheses(source[max(at - _CONTEXT, 0) : at], source[at : at + _CONTEXT]) for at in bars
        )
        if is_inside:
            return "its `|` stands inside parentheses"
        return "it cuts one sentence into parts" if cuts_a_sentence(group) else None
    if _WORD_END.search(before) and after[:1].isalnum() and _is_in_parentheses(before, after):
        return "it reads like two comparisons"
    if _TYPE_NAME.search(before) and _TYPE_UNION.search(content):
        return "it reads like a type"
    if (
        content.startswith(("!--", "=", "e.g."))
        or content.endswith(("--", "=="))
        or re.match(r'\w+ [\w-]+="', content)
    ):
        return "it reads like markup"
    if "\n" in content and content.endswith("\n") and re.match(r" *\w", after):
        return "its `>` starts a quotation"
    if content[:1].isdigit() and after[:1] in tuple("0123456789$€£"):
        return "it reads like two comparisons"
    return None


def _is_in_parentheses(before: str, after: str) -> bool:
    return bool(_IN_PARENTHESES.search(before) and _CLOSES_PARENTHESES.match(after))


def _looks_literal(group: Group, is_doubled: bool) -> Problem | None:
    source, written = group.source, group.written
    start, end = written[0].start, written[-1].end
    opener = source[group.start : start]
    if opener != ("[" if group.is_optional else "<") and not (opener == "" and source[written[0].end] == "|"):
        return None  # custom delimiters were chosen because they do not occur in the text
    content = source[start : min(end, start + _LONGEST_CONTENT)]
    before = source[max(group.start - _CONTEXT, 0) : group.start].rpartition("\n")[2]
    after = source[group.end : group.end + _CONTEXT]
    if not group.is_optional:
        reason = _notation_reason(group, content, before, after)
    elif is_doubled:
        reason = None  # the pair around it is reported
    elif doubled(group):
        reason = "its brackets are doubled"
    else:
        reason = None if _holds_syntax(group) else _placeholder_reason(content, before, after)
        reason = reason or label_reason(content, before, after)
    if reason is None:
        return None
    delimiters = group.delimiters
    span = (group.start, group.end) if opener else (delimiters[0][0], delimiters[-1][1])
    subject = (
        f"{quote(source[group.start : min(group.end, group.start + 50)])} is" if opener else "This `|` makes"
    )
    message = (
        f"{subject} {'an optional' if group.is_optional else 'a choice'}, but it looks like text: {reason}"
    )
    has_plain_words = all(isinstance(node, Text) for each in written for node in each.children)
    narrowing = [as_inner_choice(group)] if not opener and has_plain_words and cuts_a_sentence(group) else []
    return Problem("looks-literal", message, *span, (_escape(group), *narrowing))


def _holds_syntax(group: Group) -> bool:
    """An optional around a choice, a call or double braces was written by someone who knows the matrix."""
    nodes = (node for alternative in group.written for node in alternative.children)
    return any(
        isinstance(node, Call | BrokenCall | Variable | Tag | RoleMarker)
        or (isinstance(node, Text) and node.value.startswith("{{") and not node.is_code)
        or (isinstance(node, Group) and not node.is_optional)
        for node in nodes
    )


def _escape(group: Group) -> Fix:
    offsets = [start for start, _ in group.delimiters]
    content = group.source[group.written[0].start : group.written[-1].end]
    if group.is_optional and content[:1].isspace() and content[-1:].isspace():
        offsets.pop()  # with both brackets escaped it would be LaTeX, which keeps its backslashes
    inner = doubled(group)
    while inner:
        offsets += [start for start, _ in inner.delimiters]
        inner = doubled(inner)
    offsets.sort()
    return escape_at("Escape it, to keep it as text", *offsets)


def _duplicates(group: Group) -> list[Problem]:
    if len({each.end - each.start for each in group.children}) == len(group.children):
        return []
    problems, seen = [], {""} if group.is_optional else set()
    written = group.written
    for index, alternative in enumerate(written):
        text = group.text_of(alternative)
        if text in seen:
            start, end = (
                (written[index - 1].end, alternative.end) if index else (alternative.start, written[1].start)
            )
            message = f"{quote(text) if text else 'Nothing'} is already an alternative of this group"
            fix = replace_with("Remove the repeat", start, end, "")
            if len(written) == 2 and not (group.is_optional and any(map(group.text_of, written))):
                fix = _unwrapped(group, text)
            span = (alternative.start, alternative.end) if text else (start, end)
            problems.append(Problem("duplicate-alternative", message, *span, (fix,)))
            if len(problems) > MAX_PROBLEMS:
                break
        seen.add(text)
    return problems[-1:] if len(written) == 2 else problems


def _unwrapped(group: Group, text: str) -> Fix:
    """Backslashes that were doubled before a bracket are single again without it."""
    before = backslashes_before(group.source, group.start) // 2
    inside = backslashes_before(text, len(text)) // 2 if group.start < group.children[0].start else 0
    return replace_with("Remove the repeat", group.start - before, group.end, text[: len(text) - inside])
