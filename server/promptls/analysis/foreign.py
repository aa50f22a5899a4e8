"""Warns of another template engine's syntax, which would go to the model as it is written."""

import re
from collections.abc import Iterator
from itertools import islice

from promptls.language.spelling import did_you_mean, nearest, renamings
from promptls.syntax.lazy_regex import lazy_regex
from promptls.syntax.problem import Problem, quote
from promptls.syntax.quota import MAX_PROBLEMS
from promptls.syntax.tag_parser import BLOCK_HELPERS
from promptls.syntax.tree import Block, BlockOpen, Text
from promptls.syntax.walking import path_to

_OPERAND = r"""(?:[\w-]++=)?(?:[\w@./-]++|"[^"\n]*+"|'[^'\n]*+'|\([^{}\n]{0,200}\))"""
_FOREIGN = lazy_regex(
    r"\{\{~?[#^][*>]?[ \t]*+(?P<block>[\w-]++)[^{}\n]{0,200}+(?:\}\})?"
    rf"|\{{\{{~?[ \t]*+(?P<helper>[a-z][\w-]*+)(?:[ \t]++{_OPERAND}){{1,20}}[ \t]*+~?\}}\}}"
    r"|\{\{~?>[^{}\n(]{0,200}+(?P<partial>\()[^{}\n]{0,200}+\}\}"
    r"|\{\{[ \t]*+[\w.]++[ \t]*+\|[ \t]*+\w[^{}\n]{0,200}+\}\}"
    r"|\{%[-+]?[ \t]*+(?:if|for|include|set|extends|block|macro|raw)\b[^{}\n]{0,200}+\}?"
)
_SHAPES = {
    "if": "{{#if name}}",
    "unless": "{{#unless name}}",
    "each": "{{#each name}}",
    "with": "{{#with name}}",
    "ifEquals": '{{#ifEquals name "value"}}',
    "unlessEquals": '{{#unlessEquals name "value"}}',
    "else": "{{else if name}}",
    "json": "{{json name indent=2}}",
    "media": "{{media url=name}}",
    "section": '{{section "name"}}',
    "role": '{{role "user"}}',
    "messages": "{{messages name}}",
}


def foreign_syntax(block: Block) -> Iterator[Problem]:
    """Outside code, and unless a backslash shows that it is meant as text."""
    for match in islice(_FOREIGN.finditer(block.text), MAX_PROBLEMS):
        node = path_to(block.root, match.start())[-1]
        is_text = type(node) is Text or (isinstance(node, BlockOpen) and not node.arguments)
        if (
            is_text
            and not getattr(node, "is_code", False)
            and not block.text.endswith("\\", 0, match.start())
        ):
            yield _problem(match)


def _problem(match: re.Match[str]) -> Problem:
    name = match["block"] or match["helper"]
    meant = nearest(name, BLOCK_HELPERS, cutoff=0.7)[:1] if match["block"] and name not in _SHAPES else []
    if match["partial"] or (name and "(" in match[0]):
        reason = "there are no subexpressions"
    elif name in _SHAPES:
        reason = f"this tag is written `{_SHAPES[name]}`, in the prompt itself"
    elif name:
        reason = f"there is no helper {quote(name)}"
    else:
        reason = "promptls runs no Jinja"
    message = f"{quote(match[0])} stays text: {reason}{did_you_mean(meant)}"
    fixes = renamings(meant, *match.span("block"))
    return Problem("foreign-syntax", message, *match.span(), fixes)
