"""Made-up values for an operand: of the sign and scale that the program's had, and valid as indices at any size."""

import math
from collections.abc import Mapping, Sequence

from tensorcase.model import dtypes
from tensorcase.model.recorded_call import RecordedArray, ValueSummary
from tensorcase.operators.signature import Impossible

USUAL_TOP = 4  # of the engine's own values
LEAST_TOP = 7
IGNORED = (-1, -100)  # the usual marks for "no index"
# For numbers and for indices, if their real range is refused: it may hold a divisor of 0, or lead up to a label of 255.
MODEST = ("np.floor(3 * U) + 1", "np.floor(2 * U)")
UNKNOWN = ValueSummary()


def of(argument: RecordedArray, shape: Sequence[int], sizes: Mapping[int, int], *, catalogued: bool) -> str:
    """Return the formula of an operand's values, in the engine's language, where U is between 0 and 1.

    `sizes` maps each real size to the one that is tried. Raises Impossible if a table has lost some of its columns.
    """
    summary, is_float = argument.summary, dtypes.rank(argument.dtype) > 1
    if argument.dtype == "bool":
        return "U > 0.4"
    if summary is None and is_float:
        return f"{2 * USUAL_TOP} * U - {USUAL_TOP}"
    summary = summary or UNKNOWN
    columns = summary.columns
    is_mixed = len({each.whole for each in columns}) > 1  # as where a box's first column is its image's number
    may_be_whole = not (is_float and (argument.grad or (catalogued and not is_mixed)))

    def column(each: ValueSummary) -> str:
        is_whole = not is_float or (may_be_whole and each.whole and (is_mixed or each.low < each.high))
        return _integers(each, sizes) if is_whole else _floats(each)

    formulas = [column(each) for each in columns]
    if not may_be_whole or len(set(formulas)) < 2:
        return column(summary)
    if shape[-1] != len(columns):
        raise Impossible
    parts = (each.replace("U", f"U[:, {n}]").replace("V", f"V[:, {n}]") for n, each in enumerate(formulas))
    return f"np.stack([{', '.join(parts)}], -1)"


def numbers(argument: RecordedArray) -> str:
    """Return the formula of integers that index nothing. Even a few must differ, so the range is never narrow."""
    summary = argument.summary or UNKNOWN
    top = max(LEAST_TOP, _highest(int(max(summary.high, -summary.low)), {}))
    low = -top if summary.low < 0 else min(1, summary.low)
    return _between(low, top)


def _between(low: float, high: int) -> str:
    """Return the formula of integers from `low` to `high`."""
    spread = f"np.floor({high - low + 1} * U)"
    return f"{spread} + {low}" if low else spread


def without_repeats(argument: RecordedArray, shape: Sequence[int], sizes: Mapping[int, int], axis: int | None) -> str:
    """Return the formula of places to write to, none of them twice: along one axis, or at all."""
    if argument.dtype == "bool":  # as many as there are values to write
        count = argument.summary and tuple(shape) == tuple(argument.shape) and argument.summary.true_count
        return f"np.argsort(U, None).reshape({tuple(shape)}) < {count}" if count else "U > 0.4"
    places = _highest(max(0, int((argument.summary or UNKNOWN).high)), sizes, rounded=False) + 1
    needed = shape[axis] if axis is not None and len(shape) > 1 else math.prod(shape)
    if needed > places:
        raise Impossible
    if axis is not None and len(shape) > 1:
        return f"np.indices({tuple(shape)}).sum(0) % {needed}"
    return f"np.argsort(U, None).reshape({tuple(shape)})"


def _floats(summary: ValueSummary) -> str:
    """Return the formula of floats.

    They keep clear of 0 and 1 where the real ones stayed on one side, since functions have their poles there.
    """
    low, high = summary.low, summary.high
    peak = max(-low, high)
    if peak <= 1:
        if low >= 0:
            return "0.125 + 0.75 * U"
        return "-0.125 - 0.75 * U" if high <= 0 else "1.75 * U - 0.875"
    top = max(USUAL_TOP, 2 ** math.floor(math.log2(max(1, min(2 * summary.typical, peak)))))
    if high <= 0:
        return f"-(0.25 + {top - 0.25} * U)"
    if low >= 0:
        return f"(0.25 + {top - 0.25} * U)"
    return f"{2 * top} * U - {top}"


def _integers(summary: ValueSummary, sizes: Mapping[int, int]) -> str:
    """Return the formula of integers that are valid as indices wherever the real ones were."""
    low, high = int(summary.low), _highest(int(summary.high), sizes)
    if low in IGNORED and high > 1:
        return f"np.where(V > 0.2, np.floor({high + 1} * U), {low})"
    low = min(low, 1, high) if low >= 0 else min(high, -_highest(-low, sizes))
    return f"np.round(np.linspace({low}, {high}, len(U)))" if summary.sorted else _between(low, high)


def _highest(real: int, sizes: Mapping[int, int], *, rounded: bool = True) -> int:
    """Return the highest index to try in place of a real one.

    It may index any axis that it fitted, or be a length along one. Otherwise only its magnitude is kept.
    """
    if real < 0:
        return -1
    bounds = [tried - 1 if size > real else tried for size, tried in sizes.items() if size >= real]
    is_a_size = real in sizes or real + 1 in sizes
    magnitude = real if is_a_size or not rounded or real < 3 else 2 ** int(math.log2(real + 1)) - 1
    return min(magnitude, *bounds, 2**31 - 1)
