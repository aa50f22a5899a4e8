"""Says how an export reaches a value, and whether Dotprompt would print it as we do."""

from collections.abc import Iterator
from contextlib import contextmanager

from promptls.language.config.settings import Settings
from promptls.language.data import Data
from promptls.language.template.schema_paths import typed_at
from promptls.language.template.scope import ALL_INPUTS, EACH_ITEM, ROOT, Reference, Source, slot_of
from promptls.language.types.shapes import ANY, Kind
from promptls.language.variables import cell_as_json, field_of
from promptls.rewriting.dotprompt.handlebars import ITEM, path_source

ROOT_NAME = ITEM + "0"


class Contexts:
    """The blocks that are open in the export, which has none for a fragment or a constant.

    No path climbs with `../`, since Handlebars skips a level that equals the one inside it.
    """

    def __init__(self) -> None:
        self._this = ROOT
        self._slots: list[str] = []
        self.named_slots: set[str] = set()  # of the open loops whose item is read by its name
        self.is_root_named = False

    @contextmanager
    def inside(self, this: Reference, slot: str = "") -> Iterator[None]:
        """For a `#with`, or for the loop that has this slot."""
        outer = self._this, self._slots
        self._this, self._slots = this, [*self._slots, slot] if slot else self._slots
        self.named_slots.discard(slot)
        yield
        self._this, self._slots = outer

    def item_name(self, slot: str) -> str:
        """Of an open loop."""
        return f"{ITEM}{self._slots.index(slot) + 1}"

    def path_to(self, reference: Reference) -> str:
        """From the innermost block."""
        name, fields, this = reference.name, reference.fields, self._this
        if name == this.name and fields[: len(this.fields)] == this.fields:
            return path_source("this", fields[len(this.fields) :])
        if not reference.is_local:
            steps = () if name == ALL_INPUTS else (name, *fields)
            if this != ROOT and fields[-1:] == ("length",):  # `@root` finds none in an empty text
                self.is_root_named = True
                return path_source(ROOT_NAME, steps)
            return path_source("this" if this == ROOT else ALL_INPUTS, steps)
        slot = slot_of(name)
        if slot == name:
            self.named_slots.add(slot)
            return path_source(self.item_name(slot), fields)
        climbed = self._slots[::-1].index(slot)
        return path_source("@" + "../" * climbed + name.partition("@")[2], fields)


def unprintable(source: Source, settings: Settings) -> str | None:
    """What the schema or the cases say that it can be, if Dotprompt prints that in another way."""
    typed = typed_at(settings.input_type, source)
    kinds = set() if typed.type is ANY or typed.unknown_step is not None else typed.type.kinds
    values = known_values(source, settings)
    if Kind.LIST in kinds or any(value.items is not None for value in values):
        return "a list"
    if source == () or Kind.OBJECT in kinds or any(value.entries is not None for value in values):
        return "an object"
    may_be_null = Kind.NULL in kinds or any(value.is_null for value in values)
    return "null" if may_be_null and not typed.is_optional else None


def is_text(source: Source, settings: Settings) -> bool:
    """Whether the schema says so."""
    typed = typed_at(settings.input_type, source)
    return typed.unknown_step is None and typed.type.kinds <= {Kind.WORD, Kind.NULL}


def known_values(source: Source, settings: Settings) -> list[Data]:
    """Those that the file and its tables have there."""
    axis = settings.variables.get(str(source[0])) if source else None
    values = list(axis.values.distinct(())) if axis else []
    for step in source[1:]:
        if step is EACH_ITEM:
            values = [item for value in values for item in _items_of(cell_as_json(value))]
        else:
            values = [field for value in values if (field := field_of(value, [step]))]
    return values


def _items_of(collection: Data) -> list[Data]:
    return collection.items or [value for _, value in collection.entries or ()]
