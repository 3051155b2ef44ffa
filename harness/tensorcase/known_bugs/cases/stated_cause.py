"""The `cause` in a case's header: the stage that fails, and the conditions that it needs."""

from collections.abc import Iterator
from dataclasses import dataclass

from tensorcase.known_bugs.cases.header import Field, Header
from tensorcase.model import dtypes, layouts
from tensorcase.model.cause import Cause, Condition, of_dtype, of_form, of_layout

STAGES = ("forward", "backward")
FAMILIES = tuple(dict.fromkeys(layouts.FAMILIES.values()))
DTYPES = tuple(dict.fromkeys([*map(dtypes.group, dtypes.ALL), *dtypes.ALL]))
FORMS = ("in-place", "out", "operator", "foreach", "fused")
# The kinds of condition that are written with the names of operands or parameters, and those that are written `true`.
NAMING = ("shared", "index-dtype", "parameter", "invalid")
FLAGS = (
    "mixed", "scalar", "wider-out", "resized-out", "zeros", "values", "scale", "nonfinite", "no-gradient", "empty",
    "long", "shape", "rank", "number",
)  # fmt: skip
FIELDS = ("stage", "layout", "dtype", "form", *NAMING, *FLAGS)


@dataclass(frozen=True)
class StatedCause:
    """A cause as a case's author gives it. Unlike a finding's, it may name one dtype and not its whole group."""

    stage: str
    conditions: Cause


def read(header: Header, field: Field) -> StatedCause | None:
    """The cause in that field, or None if there is no such field. A malformed one is refused."""
    if header.get(field) is None:
        return None
    header.table(field, FIELDS)
    stage = header.text((*field, "stage"), STAGES)
    if stage is None:
        raise header.error((*field, "stage"), f"is missing, and should be one of {', '.join(STAGES)}")
    return StatedCause(stage, frozenset(_conditions(header, field)))


def _conditions(header: Header, field: Field) -> Iterator[Condition]:
    layout = (*field, "layout")
    if isinstance(family := header.get(layout), str):
        raise header.error(layout, f'should say whose layout it is, as in layout.x = "{family}"')
    for operand in header.table(layout):
        yield from (of_layout(operand, each) for each in header.texts((*layout, operand), FAMILIES))
    if dtype := header.text((*field, "dtype"), DTYPES):
        yield of_dtype(dtype)
    if form := header.text((*field, "form"), FORMS):
        yield of_form(form)
    for kind in NAMING:
        yield from (Condition(kind, name) for name in header.texts((*field, kind)))
    yield from (Condition(kind) for kind in FLAGS if header.flag((*field, kind)))
