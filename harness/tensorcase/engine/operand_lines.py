"""The lines that make an operand, or several that share a storage."""

from __future__ import annotations

from typing import Any, Mapping, NamedTuple

from ..frameworks import Emitter
from ..frameworks.emitter import NUMPY
from ..model import arrays, dtypes, views
from ..model.program import Operand
from ..model.values import Values
from . import faults
from .transcript import HOLE, Transcript, literal

MARKER = 99
UNWRITTEN = "np.full_like(U, 77)"  # what `out` holds before the call
CLEARED = "np.zeros_like(U)"  # or this, with the storage around it, where a bool answer is True as both of those are


class Placed(NamedTuple):
    """An operand that has been made."""

    variable: str
    base: str | None = None  # the variable of the tensor that it is a view of
    contents: Any = None  # what that base was given
    arrived: bool = False  # it has the layout that was asked for


def place(script: Transcript, emitter: Emitter, variable: str, operand: Operand, values: Values, device: str) -> Placed:
    """Write and run the lines that make one operand in its layout."""
    values, placement = values.cast(operand.dtype), operand.placement
    if operand.dtype in dtypes.SCALARS:
        script.add(f"{variable} = {literal(values.array.item())}")
        return Placed(variable)
    emitter = NUMPY if operand.raw else emitter
    if placement is None:
        script.add(f"{variable} = {emitter.tensor(HOLE, operand.dtype, operand.shape, device)}", values)
        return Placed(variable)
    viewer, base = emitter if emitter.has_views else NUMPY, f"{variable}_base"
    dtype = values.array.dtype.newbyteorder().str if operand.layout == "byte-swapped" else operand.dtype

    def make_base(shape: tuple[int, ...]) -> Any:
        contents = _storage(operand, values, shape)
        script.add(f"{base} = {viewer.tensor(HOLE, dtype, shape, device)}", contents)
        return contents.array

    plan, written, arrived = views.plan(operand.shape, placement), len(script.lines), False
    idiom = plan and viewer.view(base, plan, operand.shape)
    if plan and idiom:
        contents = make_base(plan.base)
        arrived = _arrives(script, viewer, variable, operand, idiom, base)
    if not arrived:
        del script.lines[written:]
        contents = make_base((views.flat_size(operand.shape, placement),))
        arrived = _as_strided(script, viewer, variable, operand, base)
    if not emitter.has_views:
        script.add(f"{variable} = {emitter.from_numpy(variable, operand.dtype)}")
    return Placed(variable, None if viewer is NUMPY else base, contents, arrived)


def share(
    script: Transcript, emitter: Emitter, group: Mapping[str, Operand], values: Values, device: str
) -> dict[str, Placed]:
    """Write and run the lines that make views of one storage. Where one is all of it, the others are made from that."""
    whole = [n for n, each in group.items() if not each.placement and views.count(each.shape) == values.array.size]
    first, placed = (whole or list(group))[0], {}
    owner = group[first]
    base, shape = (first, owner.shape) if whole else (f"{first}_base", values.array.shape)
    values = Values(values.array.reshape(shape), values.recipe + (f".reshape({shape})" if len(shape) != 1 else ""))
    place(script, emitter, base, Operand(shape, owner.dtype), values, device)
    apart = ".detach()" if any(each.grad for each in group.values()) else ""  # each gets a gradient of its own
    for variable, operand in group.items():
        plan, idioms = views.plan(operand.shape, operand.where), []
        if variable != first and operand.shape == owner.shape and "conjugate" not in (operand.layout, owner.layout):
            idioms.append(first + apart)
        if plan:
            idioms += filter(None, [emitter.view(*views.within(plan, base + apart, shape), operand.shape)])
        arrived = variable == base or any(_arrives(script, emitter, variable, operand, each, base) for each in idioms)
        arrived = arrived or _as_strided(script, emitter, variable, operand, base + apart)
        placed[variable] = Placed(variable, base, values.array, arrived)
    return placed


def _view(script: Transcript, variable: str, operand: Operand, source: str) -> Any:
    script.add(f"{variable} = {source}{'.conj()' if operand.layout == 'conjugate' else ''}")
    return script.names[variable]


def _arrives(script: Transcript, emitter: Emitter, variable: str, operand: Operand, idiom: str, base: str) -> bool:
    """Make a view by an idiom such as `[::2]`, and return whether it has the right strides.

    The line is taken back where this release copies there, or gives an axis of size 1 another stride.
    """
    try:
        view = _view(script, variable, operand, idiom)
        if (emitter.strides(view), emitter.offset(view, script.names[base])) == operand.where:
            return True
    except Exception as error:
        if faults.is_ours(error):
            raise
    script.lines.pop()
    return False


def _as_strided(script: Transcript, emitter: Emitter, variable: str, operand: Operand, base: str) -> bool:
    view = _view(script, variable, operand, emitter.as_strided(base, operand.dtype, operand.shape, operand.where))
    return emitter is NUMPY or emitter.strides(view) == operand.where.strides


def after_writing(placed: Placed, operand: Operand, values: Any) -> Any:
    """What the base should hold once its view holds these values."""
    values, before = values.conj() if operand.layout == "conjugate" else values, placed.contents
    return arrays.laid_out(values.astype(before.dtype), *operand.where, before.size, before.ravel()).reshape(
        before.shape
    )


def _storage(operand: Operand, values: Values, shape: tuple[int, ...]) -> Values:
    """What the base of a view holds. A stray index should give a wrong answer, which repeats, and not a wild read."""
    arguments = (*operand.where, views.count(shape), 0 if operand.usual or operand.domain == CLEARED else MARKER)
    array = arrays.laid_out(values.array, *arguments).reshape(shape)
    recipe = f"laid_out({values.recipe}, {', '.join(map(str, arguments))})"
    recipe += f".reshape{shape}" if len(shape) > 1 else ""
    return Values(array.conj(), f"{recipe}.conj()") if operand.layout == "conjugate" else Values(array, recipe)
