"""Generates templates, and values for them. It leaves out the differences that docs/dotprompt.md lists.

Every record has the same fields, so the generator knows what each path reads: it prints only scalars,
and loops only over collections.
"""

import json
from typing import NamedTuple

SCALAR, DEEPEST = -1, 2  # the kinds of context. Any other is a record, with that many levels of records below
TEXTS = ["", "a", "0", "false", " b ", "one\ntwo", "end\n", "<&\"'>", "{{text}}", "é😀", "[x|y]"]
SCALARS = [*TEXTS, 0, 1, -2, 1.5, True, False]
ANY_VALUES = [*SCALARS, None, [], [0], {}, {"k": [None, {}]}]
SPACES = ["\n", "\n", "\n", " ", "  ", "\n  ", "\n\t", "\n\n", " \n"]
WORDS = ["a", "Word.", "é", "- b", "{ c }", "d\\ e", "<&>", '"', "f }} g"]
LITERALS = ['"a"', "'0'", '""', "0", "1", "1.5", "-2", "true", "false", "null"]
NOTES = ["! note ", "!", "!-- }} {{text}} --", "! two\n  lines ", "!--\n{{#if text}}\n\n--"]
HISTORY = [{"role": "user", "content": "Earlier?"}, {"role": "assistant", "content": "Yes."}]
NAMES = ["text", "scalar", "any", "url", "scalars", "mapping", "records", "record"]
MATRIX_OFF = "matrix: {brackets: null, optional_brackets: null}\n"
INPUT = "input:\n  schema:\n" + "".join(f"    {name}: any\n" for name in NAMES) + "    absent?: any\n"


def record(random, depth=DEEPEST):
    def several(make):
        return [make() for _ in range(random.choice([2, 0, 1]))]

    return {
        "text": random.choice(TEXTS),
        "scalar": random.choice(SCALARS),
        "any": random.choice(ANY_VALUES),
        "url": random.choice(["https://example.com/a.png", "data:image/png;base64,AAAA"]),
        "scalars": [random.choice(SCALARS), *several(lambda: random.choice(SCALARS))],
        # No key is an integer, since JavaScript would put it first.
        "mapping": dict(zip(["z", "a b"], several(lambda: random.choice(SCALARS)), strict=False)),
        "records": several(lambda: record(random, depth - 1)) if depth else [],
        "record": record(random, depth - 1) if depth else None,
    }


class Place(NamedTuple):
    """What a path can reach. Each holder is the start of a path, and the kind of what it reads."""

    kind: int = DEEPEST
    outer: tuple = ()  # the kinds that `../` reaches, innermost first
    named: tuple = ()  # holders that `as |item|` made
    scalars: tuple = ()  # a partial's options, and the second name of `as |item i|`
    loops: int = 0
    nesting: int = 0
    is_outermost: bool = True  # in its file, so that `../` leads nowhere

    @property
    def holders(self):
        climbed = [("../" * steps + "this", kind) for steps, kind in enumerate(self.outer, 1)]
        return [("this", self.kind), ("this", self.kind), *climbed, *self.named, ("@root", DEEPEST)]


class Writer:
    """Writes one template. Its partials gather in `partials`."""

    is_for_export = False

    def __init__(self, random):
        self.random, self.partials, self.has_history = random, {}, False

    def template(self):
        body = self.body(Place()).lstrip()  # the reference trims it, and so a first partial's indent
        if self.random.random() > 0.8:
            self.has_history = True
            body += self.history() + self.body(Place())
        return body + self.random.choice(["End", "\nEnd\n", "\n"]) if body.strip() else "Empty"

    def history(self):
        return self.tag("history")

    def body(self, place):
        count = self.random.randint(0, 3) + (0 if place.nesting else 2)
        return "".join(self.space() + self.item(place) for _ in range(count)) + self.space()

    def space(self):
        return self.random.choice(["", "", "", *SPACES])

    def tag(self, content):
        before, after = (self.random.choice(["", "", "", "", "", "~"]) for _ in range(2))
        return "{{" + before + content + after + "}}"

    def item(self, place):
        makers = [self.word, self.printed, self.printed, self.helper, self.note, self.escape]
        nested = [self.block, self.block, self.block, self.partial] if place.nesting < 3 else []
        return self.random.choice(makers + nested)(place)

    def word(self, place):
        return self.random.choice(WORDS)

    def note(self, place):
        return self.tag(self.random.choice(NOTES))

    def escape(self, place):
        tag = self.random.choice(["{{@root.text}}", "{{json @root.any}}"])
        return "x" + self.random.choice(["\\", "\\\\"]) + tag + "x"

    def printed(self, place):
        path = self.scalar(place)
        tag = self.random.choice([self.tag(path), self.tag(f" {path} "), "{{{" + path + "}}}"])
        # With no text beside them, the reference adds two numbers up.
        return tag if self.is_for_export else self.random.choice([tag + ".", "=" + tag])

    def helper(self, place):
        choice = self.random.choice
        indent = choice(["", " indent=2", " indent=0", ' indent="--"'])
        options = [
            f"json {self.field(place, ['any', 'text', 'scalars', 'mapping'])}{indent}",
            f"json {self.scalar(place)}",
            f'role "{choice(["user", "system", "model"])}"',
            f"media url={self.field(place, ['url'])}",
            'media url="https://example.com/b.png" contentType="image/png"',
        ]
        # The reference drops whitespace that stands alone between a section and another marker.
        return choice([*map(self.tag, options), "x" + self.tag('section "notes"') + "x"])

    def field(self, place, names, least=0):
        """A path to one of these fields, of a record with at least that many levels below."""
        return self.field_and_kind(place, names, least)[0]

    def field_and_kind(self, place, names, least=0):
        holder, kind = self.random.choice([each for each in place.holders if each[1] >= least])
        name = self.random.choice(names)
        if holder.endswith("this"):
            ways = ["", "", "this.", "./"] if holder == "this" else [holder.removesuffix("this")]
            return self.random.choice(ways) + name, kind
        return f"{holder}.{name}", kind

    def scalar(self, place):
        own = [holder for holder, kind in place.holders if kind == SCALAR]
        positions = ["@index", "@key", "@first", "@last"] if place.loops else []
        positions += ["@../index", "@../last"] if place.loops > 1 else []
        fields = ["text", "scalar", "scalars.length", "scalars.[0]", "records.length", "text.length"]
        paths = [self.field(place, fields), self.field(place, ["record.text", "record.scalar"], least=1)]
        # Through `@root`, the reference finds no length in an empty text.
        paths = [path for path in paths if path != "@root.text.length" or self.is_for_export]
        return self.random.choice([*paths, *paths, *own, *own, *positions, *place.scalars])

    def tested(self, place):
        fields = ["any", "any", "absent", "absent.deeper", "records", "mapping", "record", "scalars.[2]"]
        paths = [self.field(place, fields), self.field(place, fields), self.scalar(place)]
        too_far = ["../text"] if place.is_outermost else []
        return self.random.choice([*paths, *paths, *too_far])

    def block(self, place):
        place = place._replace(nesting=place.nesting + 1)
        opener, inside = self.branch(place)
        text = self.tag("#" + opener) + self.body(inside)
        for _ in range(self.random.choice([0, 0, 0, 1, 2, 3])):
            chained, inside = self.branch(place)
            text += self.tag("else " + chained) + self.body(inside)
        if self.random.random() > 0.5:
            text += self.tag("else") + self.body(place)
        return text + self.tag("/" + opener.split()[0])

    def branch(self, place):
        """What its tag holds, and the place inside it."""
        helper = self.random.choice(["if", "unless", "each", "each", "with", "ifEquals", "unlessEquals"])
        if helper in ("if", "unless"):
            return f"{helper} {self.tested(place)}", place
        if helper.endswith("Equals"):
            other = self.random.choice([self.scalar(place), self.random.choice(LITERALS)])
            return f"{helper} {self.tested(place)} {other}", place
        of_records, of_scalars = (
            ("records", ["scalars", "mapping"]) if helper == "each" else ("record", ["scalar"])
        )
        if self.random.random() > 0.5:
            path, kind = self.field_and_kind(place, [of_records], least=1)
            kind -= 1
        else:
            path, kind = self.field(place, of_scalars), SCALAR
        # The reference's `../` skips a level that equals the one inside it, which only a field cannot.
        is_own_field = not path.startswith(("@", "../", "item"))
        inside = place._replace(
            kind=kind,
            is_outermost=False,
            outer=(place.kind, *place.outer) if is_own_field else (),
            scalars=tuple(name for name in place.scalars if name != "option"),
            loops=place.loops + (helper == "each"),
        )
        if self.random.random() < 0.7:
            return f"{helper} {path}", inside
        item, keys = f"item{place.nesting}", [f"key{place.nesting}"] * (helper == "each")
        inside = inside._replace(named=(*inside.named, (item, kind)), scalars=(*inside.scalars, *keys))
        return f"{helper} {path} as |{' '.join([item, *keys])}|", inside

    def partial(self, place):
        inside = Place(place.kind, loops=place.loops, nesting=place.nesting + 1)
        arguments = ""
        if self.random.random() > 0.6:
            path, kind = self.field_and_kind(place, ["record"], least=1)
            arguments, inside = f" {path}", inside._replace(kind=kind - 1)
        if inside.kind != SCALAR and self.random.random() > 0.5:
            arguments += f" option={self.random.choice([self.scalar(place), *LITERALS[:5]])}"
            inside = inside._replace(scalars=("option",))
        body = self.body(inside)
        name = f"part{len(self.partials)}"
        self.partials[name] = body
        return self.tag(f"> {name}{arguments}")

    def values(self):
        return record(self.random) | (
            {"history": self.random.choice([HISTORY, []])} if self.has_history else {}
        )

    def save(self, folder, source, values):
        """The prompt's path. Its partials lie beside it, and `cases.jsonl` holds the values."""
        files = {f"_{name}.prompt": text for name, text in self.partials.items()}
        for name, text in {**files, "a.prompt": source, "cases.jsonl": json.dumps(values) + "\n"}.items():
            (folder / name).write_text(text, encoding="utf-8")
        return folder / "a.prompt"
