"""Hard inputs of any size, and the ways to put one through the product. `fuzz/hard_input.py` times them."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout, suppress
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import promptls
from promptls.analysis.file import Analysis
from promptls.cli.main import main
from promptls.language.functions import BUILTINS
from promptls.syntax.text import Position, Range
from tests.features import feature_by_feature

FULL_SIZE = 1_000_000
MEMORY_CAP = 1 << 30


def repeated(piece, before="", after=""):
    return lambda size: before + piece * (size // len(piece)) + after


def numbered(piece, before="", after=""):
    return lambda size: before + "".join(piece % each for each in range(size // (len(piece) + 3))) + after


def nested(opener, closer, before="", after=""):
    """5,000 deep at full size, and always past the limit."""
    return lambda size: before + opener * (depth := max(size // 200, 250)) + "1" + closer * depth + after


def unclosed(piece):
    """50,000 at full size."""
    return lambda size: piece * (size // 20)


def axes(size):
    """600 at full size, and more variants than 64 bits count at any size that is used."""
    return min(size // 40, 600)


def many_names(section, declaration, use):
    def text(size):
        numbers = range(size // 50)
        declarations = "".join(f"  name{each}: {declaration}\n" for each in numbers)
        return f"---\n{section}:\n{declarations}---\n" + "".join(use % each for each in numbers)

    return text


def aliases(opener, closer):
    levels = (f"  a{n + 1}: &a{n + 1} {opener}{f'*a{n}, ' * 9}*a{n}{closer}\n" for n in range(30))
    text = "---\nvars:\n  a0: &a0 {k: v}\n" + "".join(levels) + "---\n{{a30}}"
    return lambda size: text


def huge_arguments(size):
    """Every function, with every mix of extreme values that its types allow."""
    digits = "9" * min(size // 250, 4000)
    integers = [digits, f"-{digits}", "9" * 12, "0"]
    numbers = [*integers, "1e308", "5e-324"]
    lists = ["[" + ",".join([each] * count) + "]" for each, count in ((digits, 3), ("1e308", size // 1000))]
    values = {"integer": integers, "list": lists, "numbers": lists, "bool": ["true"], "word": ["w" * 4000]}
    return "\n===\n".join(
        f"$${name}({','.join(arguments)})"
        for name, function in BUILTINS.items()
        if name == function.name
        for arguments in product(*(values.get(each.type.name, numbers) for each in function.parameters))
    )


def wide_merges(size):
    """5,000 merges of 2,000 keys at full size."""
    keys = ", ".join(f"k{each}: 1" for each in range(size // 500))
    return f"---\nbase: &b {{{keys}}}\nrows:\n" + "  - {<<: *b}\n" * (size // 200) + "---\na"


def slow_calls(size):
    """Each takes milliseconds for each of 1,000 values. They are `##`, which expanding does not run."""
    return f"---\nvars: {{x: {list(range(11_500, 12_500))}}}\n---\n" + "##combination({{x}},6000)\n" * (
        size // 2000
    )


def with_schema(schema, argument):
    return f"---\nfunctions: {json.dumps({'f': {'parameters': schema}})}\n---\n##f({argument})"


def multiplying_options(size):
    """Written out, they would be 2 to the 30th."""
    options = [{"anyOf": [{"required": [f"a{each}"]}, {"required": [f"b{each}"]}]} for each in range(30)]
    return with_schema({"properties": {"x": {"allOf": options}}}, "x={}")


def options_at_every_level(size):
    option = {"type": "array", "items": {"$ref": "#/$defs/a"}}
    schema = {"$defs": {"a": {"oneOf": [option, option]}}, "properties": {"x": {"$ref": "#/$defs/a"}}}
    return with_schema(schema, "[" * 150 + "1" + "]" * 150)


class WithFiles(str):
    """A prompt's text, with the files that stand beside it in the ways that save it."""

    def __new__(cls, text, files):
        self = super().__new__(cls, text)
        self.files = files
        return self


DECLARED = "---\nvars: {a: 1, docs: [[{t: x}, {t: y}]]}\n---\n"


def nested_loops(depth, inside):
    """Over 1,000 items each, at full size."""

    def text(size):
        header = (
            f"---\nvars:\n  n: [{list(range(size // 1000))}]\n  chat: [[{{role: user, content: a}}]]\n---\n"
        )
        levels = min(depth, size // 1000)
        return header + "{{#each @root.n}}" * levels + inside(size) + "{{/each}}" * levels

    return text


def partials_in_loops(body_of):
    """Each partial, of 15 at full size, has the body that is made of the next one's number."""

    def text(size):
        count = min(15, size // 1000)
        files = {f"_p{number}.prompt": body_of((number + 1) % count).encode() for number in range(count)}
        return WithFiles(nested_loops(1, lambda _: "\n  {{> p0}}\n")(size), files)

    return text


def scopes_over_a_table(size):
    """2,000 blocks that all differ, over 10,000 rows, at full size."""
    rows = (json.dumps({"tier": f"t{row}", "docs": [{"t": f"d{row}"}] * 3}) for row in range(size // 100))
    block = '{{#ifEquals tier "t%d"}}\n{{#each docs}}{{t}} {{../tier}}{{/each}}\n{{/ifEquals}}\n'
    text = "---\ncases: rows.jsonl\n---\n" + "".join(block % each for each in range(size // 500))
    return WithFiles(text, {"rows.jsonl": "\n".join(rows).encode()})


def image(bytes_a_character, body):
    return lambda size: WithFiles(
        body(size), {"a.png": b"\x89PNG\r\n\x1a\n" + bytes(size * bytes_a_character)}
    )


IMAGE_TAG = '{{media url="a.png"}}\n'
CASES = {
    "blocks-nested": nested("{{#if a}}", "{{/if}}", DECLARED),
    "blocks-nested-lines": nested("{{#each @root.docs}}\n", "\n{{/each}}", DECLARED),
    "blocks-nested-foreign": nested("{{#other a}}\n", "\n{{/other}}", DECLARED),
    "blocks-else-chain": numbered("{{else ifEquals a %d}}\nb\n", DECLARED + "{{#if a}}\n", "{{/if}}"),
    "blocks-in-a-row": repeated("{{#if a}}\nb\n{{else}}\nc\n{{/if}}\n", DECLARED),
    "blocks-unclosed": lambda size: DECLARED + unclosed("{{#if a}}\n")(size),
    "blocks-unclosed-undeclared": unclosed("{{#if a}}\n"),
    "blocks-unclosed-prompts": lambda size: DECLARED + unclosed("{{#if a}}\n===\n")(size),
    "blocks-stray-ends": lambda size: DECLARED + unclosed("{{/if}}\n")(size),
    "blocks-stray-elses": lambda size: DECLARED + unclosed("{{else}}\n")(size),
    "blocks-mismatched": lambda size: DECLARED + unclosed("{{#if a}}{{/each}}\n")(size),
    "blocks-on-a-line": repeated("{{#if a}}b{{/if}} ", DECLARED),
    "blocks-up-to-the-limit": lambda size: DECLARED + "{{#if a}}b{{/if}} " * (size // 100),
    "blocks-unclosed-on-a-line": lambda size: DECLARED + unclosed("{{#if a}}")(size),
    "blocks-stray-on-a-line": lambda size: DECLARED + unclosed("{{/if}}")(size),
    "blocks-broken-on-a-line": repeated('{{#if "a ', DECLARED),
    "blocks-over-a-table": scopes_over_a_table,
    "loops-of-text": nested_loops(2, lambda size: "a" * (size // 100)),
    "loops-of-nothing": nested_loops(30, lambda _: ""),
    "loops-of-json": nested_loops(2, lambda _: "{{json @root.n}}"),
    "loops-of-calls": nested_loops(2, lambda _: "$$add({{this}},1)"),
    "loops-of-histories": nested_loops(2, lambda _: "{{messages @root.chat}}"),
    "loops-of-roles": nested_loops(2, lambda _: '{{role "user"}}a'),
    "loops-partial-cycle": partials_in_loops(lambda to: f"{{{{#each @root.n}}}}{{{{> p{to}}}}}{{{{/each}}}}"),
    "loops-partial-fan": partials_in_loops(lambda to: f" {{{{> p{to}}}}}\n" * 9 if to else "a\n"),
    "notes-unclosed": repeated("Some <plain|short> words and {{a}}.\n", DECLARED + "{{!-- open\n"),
    "notes-unclosed-lines": unclosed("{{! a\n"),
    "notes-unclosed-on-a-line": repeated("{{!-- a }} "),
    "notes-on-a-line": repeated("{{! a }} "),
    "image-huge": image(100, lambda _: IMAGE_TAG),
    "image-inline": lambda size: '{{media url="data:image/png;base64,' + "AAAA" * 7 * size + '"}}',
    "image-repeated": image(15, lambda size: IMAGE_TAG * (size // 1000)),
    "image-in-a-loop": image(15, nested_loops(1, lambda _: IMAGE_TAG)),
    "schema-options": multiplying_options,
    "schema-recursion": options_at_every_level,
    "schema-cycle": lambda size: with_schema({"properties": {"x": {"$ref": "#/properties/x"}}}, "1"),
    "schema-enum": lambda size: with_schema({"properties": {"x": {"enum": [*range(size // 50)]}}}, '"1x"'),
    "schema-properties": lambda size: with_schema(
        {"properties": {f"p{each}": {} for each in range(size // 100)}}, "q=1,p1=2"
    ),
    "nested-objects": nested('{"a":', "}", "$$abs(", ")"),
    "line-names": numbered("n%d=1,", "$$abs(", "x=1)"),
    "line-dotted-names": numbered("##a.b%d(1) ", "---\nfunctions: {a.b: {description: x}}\n---\n"),
    "nested-choices": nested("<a|", ">"),
    "nested-tags": nested("<", ">"),
    "nested-optionals": nested("[a", "]"),
    "nested-braces": nested("{{", "}}"),
    "nested-calls": nested("$$abs(", ")"),
    "nested-lists": nested("[", "]", "$$sum(", ")"),
    "nested-parentheses": nested("(", ")", "$$abs(", ")"),
    "nested-arguments": nested("<1|", ">", "$$abs(", ")"),
    "nested-yaml": nested("[", "]", "---\nvars:\n  a: ", "\n---\n{{a}}"),
    "line-prose": repeated("Some plain words, and more. "),
    "line-word": repeated("a"),
    "line-digits": repeated("1"),
    "line-choices": repeated("the <dog|cat> "),
    "line-optionals": repeated("a [big ]dog "),
    "line-placeholders": repeated("[TOPIC] "),
    "line-alternatives": numbered("a%d|", "<", "z>"),
    "line-repeats": repeated("a|", "<", "a>"),
    "line-calls": repeated("$$add(1,2) "),
    "line-spaced-calls": repeated("##add( 1, 2) "),
    "line-open-calls": repeated("$$add("),
    "line-broken-calls": repeated("$$add(;) "),
    "line-unknown-functions": numbered("$$name%d(1) "),
    "line-list": repeated("1,", "$$sum([", "1])"),
    "line-spaced-list": repeated("1, ", "$$sum([", "1])"),
    "line-prose-list": repeated("1, ", "[", "1]"),
    "line-open-list": repeated("1,", "$$sum(["),
    "line-squares": repeated("["),
    "line-angles": repeated("<"),
    "line-closers": repeated("a|b> "),
    "line-loose-choices": repeated("< a | b > "),
    "line-bars": repeated("|"),
    "line-backslashes": repeated("\\"),
    "line-escapes": repeated("\\<"),
    "line-braces": repeated("{{"),
    "line-dollars": repeated("$$"),
    "line-spaces": repeated(" ", "<a|b>", "x"),
    "line-spaces-in-call": repeated(" ", "$$add(1,", "2)"),
    "line-quotes": repeated('"\\', "$$abs("),
    "line-code": repeated("`a` "),
    "line-variables": repeated("{{a}} ", "---\nvars: {a: [1, 2]}\n---\n"),
    "line-unknown-variables": numbered("{{name%d}} ", "---\nvars: {name: 1}\n---\n"),
    "unclosed-choices": unclosed("<a|"),
    "unclosed-optionals": unclosed("[a"),
    "unclosed-backticks": lambda size: "".join("`" * (each % 40 + 1) + " " for each in range(size // 20)),
    "unclosed-choice-lines": unclosed("<a|\n"),
    "unclosed-optional-lines": unclosed("[a\n"),
    "unclosed-call-lines": unclosed("$$add(\n"),
    "unclosed-backtick-lines": unclosed("`a\n"),
    "unclosed-fences": unclosed("```\n"),
    "comment-lines": unclosed("%% ignore: spacing\n"),
    "variants-choices": lambda size: "<a|b> " * axes(size),
    "variants-calls": lambda size: "$$sum([" + "<1|2>," * axes(size) + "0])",
    "variants-variables": lambda size: many_names("vars", "[1, 2]", "{{name%d}} ")(axes(size) * 50),
    "huge-arguments": huge_arguments,
    "yaml-aliases": aliases("[", "]"),
    "yaml-merges": aliases("{<<: [", "]}"),
    "yaml-values": numbered("  - v%d\n", "---\nvars:\n  a:\n", "---\n{{a}}"),
    "yaml-variables": many_names("vars", "1", "{{name%d}}\n"),
    "yaml-unused": many_names("vars", "1", "{{other%d}}\n"),
    "yaml-functions": many_names("functions", "(a: word) -> word", "##other%d(a)\n"),
    "yaml-keys": numbered("key%d: 1\n", "---\n", "---\na"),
    "yaml-codes": numbered("  - code%d\n", "---\nignore:\n", "---\na"),
    "yaml-answer": repeated("$$add(1,2) ", "---\nexpect: int\nanswer: '", "'\n---\na"),
    "yaml-spaces-in-answer": repeated(" ", "---\nanswer: ##add(", "1)\n---\na"),
    "yaml-spaces-in-template": repeated(" ", "---\nanswer: {{a}} ", "b\n---\na"),
    "yaml-wide-merges": wide_merges,
    "yaml-table": numbered("  - {q: a%d}\n", "---\ncases:\n", "---\n{{q}}"),
    "yaml-broken-table": numbered("  - {q: a%d}\n", "---\ncases:\n", "  - {q: \n---\n{{q}}"),
    "slow-calls": slow_calls,
    "line-roles": repeated('{{role "user"}}a '),
    "line-short-braces": repeated("{{a} "),
    "line-undeclared-fragments": numbered("{{> a%d}} `b` "),
    "unclosed-paragraphs": unclosed("[a\n\n"),
    "binary": lambda size: bytes(range(256)) * (size // 256),
    "control-characters": lambda size: bytes(range(128)) * (size // 128),
    "utf-16": lambda size: ("<a|b>\n" * (size // 12)).encode("utf-16"),
    "utf-16-unmarked": lambda size: ("<a|b>\n" * (size // 12)).encode("utf-16-le"),
}


def _as_text(content):
    return content if isinstance(content, str) else content.decode(errors="replace")


def through_library(content):
    try:
        variants = promptls.variants(_as_text(content))
    except promptls.PromptError as error:
        assert error.diagnostics
        return
    with suppress(promptls.PromptError):  # loops are refused only when they are filled
        for variant in variants.sample(1, seed=0):
            variant.render()


def through_editor(content):
    analysis = Analysis(_as_text(content))
    lines = analysis.source.lines
    line = max(range(len(lines)), key=lambda number: (len(lines[number]), -abs(number - len(lines) // 2)))
    middle = len(lines[line]) // 2
    return feature_by_feature(analysis, Range(Position(line, middle), Position(line, len(lines[line]))))


def through_command(*arguments):
    def run(content):
        with TemporaryDirectory() as folder, TemporaryFile("w", encoding="utf-8") as output:
            path = Path(folder, "hard.prompt")
            path.write_bytes(content.encode() if isinstance(content, str) else content)
            for name, beside in getattr(content, "files", {}).items():
                Path(folder, name).write_bytes(beside)
            with redirect_stdout(output), redirect_stderr(io.StringIO()) as errors:
                exit_code = main([*arguments, str(path)])
        assert exit_code in (0, 1) or "not UTF-8" in errors.getvalue(), errors.getvalue()[-300:]

    return run


WAYS = {
    "library": through_library,
    "check": through_command("check", "--fix"),
    "fmt": through_command("fmt"),
    "expand": through_command("expand", "--limit", "2"),
    "sample": through_command("expand", "--sample", "1", "--format", "jsonl"),
    "render": through_command("render", "--limit", "1"),
    "tokens": through_command("tokens", "--limit", "1"),
    "editor": through_editor,
}
