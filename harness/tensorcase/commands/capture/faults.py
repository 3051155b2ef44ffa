"""What may be at fault in a call that fails, each with the call that has it repaired."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from tensorcase.model import dtypes, real_layouts
from tensorcase.search.calls import GRADIENT, NamedCall

USUAL_DTYPES = ("float32", "int64", "bool")
IDENTITY = "np.broadcast_to(np.eye({shape}[-1]), {shape})"


@dataclass(frozen=True)
class Fault:
    """One aspect of one operand. It is the cause if the control passes."""

    operand: str
    aspect: Literal["layout", "dtype", "shape", "values"]
    remedy: str
    control: NamedCall
    filling: str = ""  # the formula of the operand's values in the control, if not the usual one


@dataclass(frozen=True)
class OddValue:
    """An operand's least or greatest value, which may be what the call refuses."""

    operand: str
    real: str  # its source. This is only tried, and never written into a case
    stand_ins: list[str]  # round numbers of its kind
    words: str


def odd_values(call: NamedCall) -> Iterator[OddValue]:
    """Yield the extremes of each operand whose values were read."""
    for name, operand in call.operands.items():
        extremes = [operand.summary.high, operand.summary.low] if operand.summary else []
        for real, value in {str(each): each for each in extremes}.items():
            if math.isnan(value):
                yield OddValue(name, "np.nan", ["np.nan"], "NaN")
            elif math.isinf(value):
                source = real.replace("inf", "np.inf")
                yield OddValue(name, source, [source], "an infinity")
            elif value == 0:
                yield OddValue(name, "0", ["0"], "a zero")
            else:
                size = 10 ** max(0, math.ceil(math.log10(abs(value))))
                if value < 0:
                    yield OddValue(name, real, ["-1", str(-size)], "a negative value")
                else:
                    yield OddValue(name, real, ["2", str(size)], "a value that is too large")


def of_a_value(call: NamedCall, odd: OddValue) -> Fault:
    return Fault(odd.operand, "values", f"Mend the values of {odd.operand}: it holds {odd.words}.", call)


def candidates(call: NamedCall) -> Iterator[Fault]:
    """Yield the faults that a call may have, the likeliest first."""
    yield from _layouts(call)
    yield from _dtypes(call)
    yield from _shared_dtypes(call)
    yield from _shapes(call)
    yield from _matrices(call)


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


def _matrices(call: NamedCall) -> Iterator[Fault]:
    """Yield the identity in place of each square matrix, which may be singular or not positive definite."""
    for name, operand in call.operands.items():
        is_square = len(operand.shape) > 1 and operand.shape[-1] == operand.shape[-2]
        if is_square and operand.dtype in dtypes.INEXACT and name != GRADIENT:
            yield Fault(
                name, "values", f"Mend the values of {name}: the call takes an identity matrix.", call, IDENTITY
            )
