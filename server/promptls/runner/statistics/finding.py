"""What coverage can say of a unit. It stands apart from the method, so that the server loads no numpy."""

from typing import Literal, TypeAlias

Finding: TypeAlias = Literal["needed", "harmful", "unneeded", "undecided"]
