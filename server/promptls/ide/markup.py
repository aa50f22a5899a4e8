"""Text for hovers and completions, as Markdown or plain. An author's text never becomes markup."""

import math
import re
from typing import Self

from promptls.language.types.phrases import bounds_text, json_text, listed_values
from promptls.language.types.shapes import Type
from promptls.language.types.signature import Function

_MARKDOWN = re.compile(r"[\\`*_\[\]<>#&~|!$]")
_LONGEST_VERBATIM = 120
_LONGEST_EXCERPT, _MOST_EXCERPT_LINES = 2000, 20
_LONGEST_SIGNATURE_LINE, _MOST_VALUES = 80, 20


class Verbatim(str):
    """Shown as code."""


def count_text(count: int) -> str:
    """Exact up to a trillion. A count can have more digits than a screen has room for."""
    if count < 10**12:
        return f"{count:,}"
    exponent, fraction = divmod(math.log10(count), 1)
    return f"about {int(10**fraction * 10) / 10}e{int(exponent)}"


def counted(count: int, noun: str) -> str:
    return f"{count_text(count)} {noun}{'' if count == 1 else 's'}"


def variants_text(wordings: int, cases: int) -> str:
    if cases == 1:
        return counted(wordings, "variant")
    return f"{counted(wordings, 'wording')} × {counted(cases, 'case')}"


def shortened(text: str, limit: int = _LONGEST_VERBATIM) -> str:
    """On one line."""
    text = text if len(text) <= limit else text[: limit - 1] + "…"
    return re.sub(r"[\r\n]", "↵", text)


class Page:
    def __init__(self) -> None:
        self._markdown: list[str] = []
        self._plain: list[str] = []

    def __bool__(self) -> bool:
        return bool(self._plain)

    def text(self, as_markdown: bool) -> str:
        return "\n\n".join(self._markdown if as_markdown else self._plain)

    def paragraph(self, *parts: str) -> Self:
        return self._add("", [parts])

    def bullets(self, items: list[tuple[str, ...]]) -> Self:
        return self._add("- ", items)

    def rule(self) -> Self:
        if self._markdown and self._markdown[-1] != "---":
            self._markdown.append("---")
        return self

    def extend(self, other: "Page") -> Self:
        self._markdown += other._markdown
        self._plain += other._plain
        return self

    def signature(self, name: str, function: Function) -> Self:
        text = name + function.signature
        if function.is_tool and len(text) > _LONGEST_SIGNATURE_LINE:
            text = "".join([f"{name}(\n", *(f"  {each.label},\n" for each in function.parameters), ")"])
        return self.excerpt(text)

    def excerpt(self, text: str) -> Self:
        """An author's lines, as they are."""
        lines = text[:_LONGEST_EXCERPT].split("\n")[:_MOST_EXCERPT_LINES]
        shown = "\n".join(lines) + ("\n…" if sum(map(len, lines)) + len(lines) <= len(text) else "")
        fence = "`" * max([3, *(len(each) + 1 for each in re.findall("`+", shown))])
        self._markdown.append(f"{fence}text\n{shown}\n{fence}")
        self._plain.append(shown)
        return self

    def describe(self, name: str, function: Function) -> Self:
        if function.is_tool:
            return self.description(function.description)
        if not function.code:
            return self.paragraph("Declared under ", Verbatim("functions"), ", without code.")
        return self.paragraph(function.description).paragraph(
            "Example: ", Verbatim(f"$${name}({function.example})")
        )

    def description(self, text: str) -> Self:
        """An author's prose. Each line is set flush, since an indent would make it code."""
        for part in filter(None, re.split(r"\n\s*\n", text[:_LONGEST_EXCERPT].strip())):
            self.paragraph(" ".join(part.split()))
        return self

    def about(self, wanted: Type) -> Self:
        """What a schema says of one value."""
        self.description(wanted.description)
        for bounds in dict.fromkeys(filter(None, map(bounds_text, wanted.shapes[:_MOST_VALUES]))):
            self.paragraph(f"{bounds.capitalize()}.")
        values = [Verbatim(json_text(each)) for each in listed_values(wanted)]
        if values:
            listed = [part for each in values[:_MOST_VALUES] for part in (", ", each)][1:]
            self.paragraph("Values: ", *listed, ", …" if len(values) > _MOST_VALUES else "")
        for default in wanted.defaults:
            self.paragraph("Default: ", Verbatim(json_text(default)))
        return self

    def _add(self, prefix: str, lines: list[tuple[str, ...]]) -> Self:
        plain = [[shortened(part) if isinstance(part, Verbatim) else part for part in line] for line in lines]
        self._plain.append("\n".join(prefix + "".join(line) for line in plain))
        self._markdown.append("\n".join(prefix + "".join(map(_markdown, line)) for line in lines))
        return self


def explained(name: str, explanation: str) -> Page:
    """A word of the language, with our own text about it."""
    return Page().paragraph(Verbatim(name)).paragraph(explanation.replace("`", ""))


def _code_span(text: str) -> str:
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if text.strip(" ") and (text[0] in " `" or text[-1] in " `") else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"


def _markdown(part: str) -> str:
    if isinstance(part, Verbatim):
        return _code_span(shortened(part)) if part else "(empty)"
    return _MARKDOWN.sub(r"\\\g<0>", part)
