"""A model's reasoning holds guesses, so no search may see it."""

import re
from collections.abc import Iterator

from promptls.syntax.lazy_regex import lazy_regex

_NAME = r"(?:think(?:ing)?|thoughts?|reasoning|reflection|scratch_?pad|inner_monologue|seed:think)"
_OPENER = rf"""
    <{_NAME}> | \[think\] | ◁think▷ | <\|(?:begin_of_thought|start_thinking)\|> | <\|channel>thought
  | <\|channel\|>analysis(?:<\|message\|>)?
"""
_CLOSER = rf"""
    </{_NAME}> | \[/think\] | ◁/think▷ | <\|(?:end_of_thought|end_thinking)\|> | <channel\|>
  | (?:<\|start\|>assistant)?<\|channel\|>final(?:<\|message\|>)?
  | assistantfinal  # the same header, from a server that drops special tokens
"""
_FLAGS = re.IGNORECASE | re.VERBOSE
_ANY_TAG = lazy_regex(rf"(?=[<\[◁a])(?:{_OPENER}|{_CLOSER})", _FLAGS)
# A tag in a JSON string or in inline code is only talked about.
_TAG_OR_QUOTE = lazy_regex(
    rf"""
    (?P<opener>{_OPENER}) | (?P<closer>{_CLOSER})
  | (?:":|[\[{{,])\s{{0,40}}"(?:[^"\\\n]|\\.){{0,2000}}+(?="\s{{0,40}}[,:\]}}])
  | `[<\[][^`\s]{{1,30}}`
    """,
    _FLAGS,
)
_ANY_CLOSER = lazy_regex(rf"{_CLOSER} | <\|end\|>", _FLAGS)
_CALLED_A_TAG = lazy_regex(r"""["'”*]{0,2} (?:tag|token|marker)s?\b""")
# A model opens its reasoning at the start of a line or a sentence, or with no space before it.
_IN_MID_SENTENCE = lazy_regex(r"""(?<=[^\W\d] )|(?<=, )|(?<= ["'“(])""")
_OPENER_AT_START = lazy_regex(rf"\s*+(?:{_OPENER})", _FLAGS)
_TAG_AT_END = lazy_regex(rf"(<{_NAME}> | \[think\] | ◁think▷) (\s*+) \Z", _FLAGS)
_NOT_A_LETTER = lazy_regex(r"[\W_]")


def without_reasoning(text: str) -> str:
    """Reasoning becomes line ends of the same length, so offsets stay true."""
    if not _ANY_TAG.search(text):
        return text
    dropped: list[tuple[int, int]] = []
    for start, end in _reasoning_in(text):
        if not start:
            dropped.clear()
        dropped.append((start, end))
    return blanked(text, dropped)


def opens_reasoning(text: str) -> bool:
    """Whether it starts with a tag that does."""
    return bool(_OPENER_AT_START.match(text))


def closer_at_end(text: str) -> str:
    """What closes the reasoning that its last tag opens, spaced as that tag is. Empty if it ends in none."""
    found = _TAG_AT_END.search(text)
    return f"{found[1][0]}/{found[1][1:]}{found[2]}" if found else ""


def blanked(text: str, spans: list[tuple[int, int]]) -> str:
    """`spans` are in order and do not overlap."""
    if not spans:
        return text
    pieces: list[str] = []
    done = 0
    for start, end in spans:
        pieces += text[done:start], "\n" * (end - start)
        done = end
    return "".join(pieces) + text[done:]


def _end_of_block(text: str, opener: re.Match[str]) -> int | None:
    """None if it is never closed. A `<reflection>` inside a `<think>` does not end it."""
    name = _NOT_A_LETTER.sub("", opener[0].lower())[:4]
    for closer in _ANY_CLOSER.finditer(text, opener.end()):
        if not closer[0].startswith("</") or closer[0].lower().replace(":", "").startswith(f"</{name}"):
            return closer.end()
    return None


def _reasoning_in(text: str) -> Iterator[tuple[int, int]]:
    done = 0
    unclosed: set[str] = set()  # so that the rest is searched once for each kind of tag
    while found := _TAG_OR_QUOTE.search(text, done):
        done = found.end()
        is_in_sentence = _IN_MID_SENTENCE.match(text, found.start())
        if not found.lastgroup or (is_in_sentence and _CALLED_A_TAG.match(text, done)):
            continue
        if found["closer"]:
            yield 0, done  # with no opener, the chat template held it
        elif found[0].lower() not in unclosed and (end := _end_of_block(text, found)):
            yield found.start(), end
            done = end
        elif is_in_sentence:
            unclosed.add(found[0].lower())
        else:
            yield found.start(), len(text)
            return
