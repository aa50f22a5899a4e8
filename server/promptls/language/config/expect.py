"""What `expect` asks a reply to hold."""

from collections.abc import Sequence
from typing import NamedTuple

from promptls.language.data import Data
from promptls.language.types.phrases import json_text
from promptls.language.types.shapes import ANY, Json, Type

CALL, ONE_OF, SCHEMA = "call", "one_of", "schema"
# With one of these, the mapping under `expect` is a schema itself.
SCHEMA_KEYWORDS = ("type", "properties", "$ref", "$schema", "anyOf", "oneOf", "allOf", "enum")


def label_text(label: Json) -> str:
    return label if isinstance(label, str) else json_text(label)


class Expect(NamedTuple):
    name: str  # of a reply's type, or ONE_OF, SCHEMA or CALL
    data: Data  # as it was written
    labels: Sequence[Json] = ()
    schema: Json = None  # also None until its file is read
    type: Type = ANY  # the schema's
    is_from_output: bool = False  # Dotprompt's key

    @property
    def is_mapping(self) -> bool:
        return not self.data.is_scalar

    @property
    def is_call(self) -> bool:
        return self.name == CALL

    @property
    def as_argument(self) -> str | dict[str, Json]:
        """As `extract` takes it."""
        if not self.is_mapping:
            return self.name
        return {ONE_OF: list(self.labels)} if self.labels else {SCHEMA: self.schema}
