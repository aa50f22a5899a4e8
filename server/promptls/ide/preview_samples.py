"""Readable values for the inputs that have a type and no value, so that the preview can fill them."""

from promptls.analysis.file import Analysis
from promptls.ide.input_uses import HISTORY, Uses, uses_in
from promptls.language.template.scope import EACH_ITEM
from promptls.language.types.fitting import misfit_of
from promptls.language.types.samples import sample_of
from promptls.language.types.shapes import ANY, Json, Kind, Shape, Type
from promptls.syntax.document import PromptSpan

_ITEMS, _DEEPEST, _MOST_VALUES = 2, 6, 2000


def samples_for(analysis: Analysis, span: PromptSpan) -> dict[str, Json]:
    """For those that the prompt reads. With cases, an optional input that they lack stays absent."""
    settings = analysis.settings
    absent = settings.optional_inputs if settings.table else frozenset()
    wanting = [name for name in settings.input_types if name not in settings.variables and name not in absent]
    if not wanting:
        return {}
    uses = uses_in(analysis, [span])
    return {
        name: _Sampler().sample(name, settings.input_types[name], uses.at((name,)), ())
        for name in wanting
        if name in uses.inner or uses.ways
    }


class _Sampler:
    """A type may hold itself, so both the depth and the size of a sample are bounded."""

    def __init__(self) -> None:
        self._values_left, self._depth = _MOST_VALUES, 0

    def sample(self, name: str, wanted: Type, uses: Uses, items: tuple[int, ...]) -> Json:
        """`items` has its number in each list around it, from 1."""
        self._values_left -= 1
        shape = _shape_for(wanted, uses)
        if shape is None or wanted.defaults or self._values_left < 0 or self._depth > _DEEPEST:
            return sample_of(wanted)
        self._depth += 1
        value = self._of_shape(name, shape, uses, items)
        self._depth -= 1
        return sample_of(wanted) if misfit_of(value, wanted) else value

    def _of_shape(self, name: str, shape: Shape, uses: Uses, items: tuple[int, ...]) -> Json:
        number = items[-1] if items else 1
        label = f"{name} {'.'.join(map(str, items))}".strip()
        if shape.values:
            return shape.values[(number - 1) % len(shape.values)]
        if shape.kind is Kind.LIST and HISTORY in uses.ways:
            return [{"role": role, "content": f"«{label}: {role}»"} for role in ("user", "assistant")]
        if shape.kind is Kind.LIST:
            inner = uses.at((EACH_ITEM,))
            return [self.sample(name, shape.inner(at), inner, (*items, at + 1)) for at in range(_ITEMS)]
        if shape.kind is Kind.OBJECT:
            unnamed = uses.fields if (shape.others or ANY).shapes else {}
            if not (shape.properties or unnamed):
                inner = uses.at((EACH_ITEM,))
                keys = {f"key{at}": (*items, at) for at in range(1, _ITEMS + 1)}
                return {key: self.sample(name, shape.inner(key), inner, at) for key, at in keys.items()}
            names = dict.fromkeys([*shape.properties, *unnamed])
            either = uses.inner.get(EACH_ITEM) or Uses()
            return {
                key: self.sample(key, shape.inner(key), uses.inner.get(key, either), items) for key in names
            }
        if shape.kind is Kind.WORD:
            return (
                f"https://example.com/{label.replace(' ', '-')}.png" if "media" in uses.ways else f"«{label}»"
            )
        return {Kind.INTEGER: number, Kind.FLOAT: number + 0.5, Kind.BOOL: True}.get(shape.kind)


def _shape_for(wanted: Type, uses: Uses) -> Shape | None:
    """Where the type allows several, the one that the prompt treats it as."""
    treated_as = Kind.LIST if uses.is_list else Kind.OBJECT if uses.fields else Kind.WORD
    shapes = sorted(wanted.shapes, key=lambda shape: (shape.kind is not treated_as, shape.kind is Kind.NULL))
    return shapes[0] if shapes else None
