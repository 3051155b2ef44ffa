"""What may be at fault in a call that fails, each with the call that has it repaired."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from tensorcase.search import real_layouts
from tensorcase.search.calls import GRADIENT, NamedCall

USUAL_DTYPES = ("float32", "int64", "bool")


@dataclass(frozen=True)
class Fault:
    """One aspect of one operand. It is the cause if the control passes."""

    operand: str
    aspect: Literal["layout", "dtype", "shape"]
    remedy: str
    control: NamedCall


def candidates(call: NamedCall) -> Iterator[Fault]:
    """Yield the faults that a call may have, the likeliest first."""
    yield from _layouts(call)
    yield from _dtypes(call)
    yield from _shared_dtypes(call)
    yield from _shapes(call)


def _layouts(call: NamedCall) -> Iterator[Fault]:
    for name, operand in call.operands.items():
        # An incoming gradient takes the nearest named layout, and so loses an odd stride on an axis of size 1.
        if operand.strided if name == GRADIENT else real_layouts.has_own_layout(operand):
            copied = call.changed(name, operand._replace(strided=False, strides=None))
            what = "the incoming gradient" if name == GRADIENT else name
            yield Fault(name, "layout", f"Use a contiguous copy of {what}.", copied)


def _dtypes(call: NamedCall) -> Iterator[Fault]:
    """Yield casts of one operand. Those to the usual dtypes come first, which tell the odd one from its neighbours."""
    present = [each.dtype for each in call.operands.values()]
    if call.has_float:  # a Python float asks for a float operand
        present.insert(0, "float32")
    usual = sorted(USUAL_DTYPES, key=lambda each: each not in present)
    narrower = ["int32"] if "int64" in present else []  # some operators take no other indices
    for dtype in dict.fromkeys([*usual, *present, *narrower]):
        for name, operand in sorted(call.operands.items(), key=lambda pair: pair[1].dtype in USUAL_DTYPES):
            if operand.dtype != dtype and name != GRADIENT:
                cast = call.changed(name, operand._replace(dtype=dtype))
                yield Fault(name, "dtype", f"Cast {name} to {dtype}.", cast)


def _shared_dtypes(call: NamedCall) -> Iterator[Fault]:
    """Yield casts of several operands: a layer's weight and bias, or all the operands, may be wrong together."""
    operands = call.operands
    for dtype in dict.fromkeys(each.dtype for each in operands.values()):
        alike = [name for name, each in operands.items() if each.dtype == dtype]
        if len(alike) > 1 and dtype != "float32":
            cast = {name: each._replace(dtype="float32") if name in alike else each for name, each in operands.items()}
            yield Fault(alike[0], "dtype", f"Cast {' and '.join(alike)} to float32.", replace(call, operands=cast))


def _shapes(call: NamedCall) -> Iterator[Fault]:
    """Yield changes of one axis, to a size that another has."""
    sizes = sorted({size for each in call.operands.values() for size in each.shape})
    for name, operand in call.operands.items():
        for axis, old in enumerate(operand.shape if name != GRADIENT else ()):
            for size in (each for each in sizes if each != old):
                shape = [*operand.shape[:axis], size, *operand.shape[axis + 1 :]]
                is_laid_out = real_layouts.has_own_layout(operand)
                strides = real_layouts.placement_like(operand, shape).strides if is_laid_out else None
                resized = call.changed(name, operand._replace(shape=shape, strides=strides))
                yield Fault(name, "shape", f"Make axis {axis} of {name} match.", resized)
