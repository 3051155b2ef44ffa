"""A comparison as a line of a script."""

from __future__ import annotations

from typing import Any

import numpy as np

from .tolerance import Comparison, Tolerance
from .transcript import MOST_LITERAL_ELEMENTS, literal

IN_FLOAT32 = Tolerance("float32").relative


def assertion(got: str, answer: Any, want: Any, comparison: Comparison) -> str:
    """The line that holds the expression `got`, which gave `answer`, to the right answer.

    The right answer is written out, so that a control is held to it too.
    """
    if comparison.shapes:
        return f"assert np.shape({got}) == {want.shape}, np.shape({got})"
    if not want.size:
        return f"assert np.size({got}) == 0"
    if comparison.uniform and want.size <= MOST_LITERAL_ELEMENTS:
        return _equal(got, answer.dtype, want.reshape(answer.shape), comparison.rtol, comparison.atol)
    flat = got if answer.ndim == 1 else f"np.ravel({got})"
    element = np.asarray(want.flat[comparison.element])
    return _equal(f"{flat}[{comparison.element}]", answer.dtype, element, comparison.rtol, comparison.element_atol)


def _equal(got: str, dtype: Any, want: Any, rtol: float, atol: float) -> str:
    if dtype.kind == "b" and np.isin(want, (0, 1)).all():
        return f"np.testing.assert_array_equal({got}, {literal(want != 0)})"
    if dtype.kind in "iu" and atol < 0.01 and (want.real % 1 == 0).all() and not want.imag.any():
        return f"np.testing.assert_array_equal({got}, {literal(np.vectorize(int, [object])(want.real))})"
    if not (rtol or atol):
        return f"np.testing.assert_array_equal({got}, {literal(want)})"
    with np.errstate(all="ignore"):
        if dtype.kind in "iu" and (abs(want - np.round(want)) > 2 * IN_FLOAT32 * abs(want) + atol).any():
            rtol = IN_FLOAT32  # the answer was an integer, and a mended one will not be
        short = want.astype("complex64" if want.dtype.kind == "c" else "float32")
        if rtol and np.allclose(short, want, rtol / 50, 0, equal_nan=True) and rtol > 4e-6:
            want = short  # seven digits are enough
    if dtype.kind in "iu":  # rounded up, an allowance of just under 1 would let a wrong integer pass
        return f"np.testing.assert_allclose({got}, {literal(want)}, rtol={_short(rtol)}, atol={atol:.6g})"
    if atol < 1e-30 and np.all(np.abs(want) > 1e-20):
        atol = 0.0  # it only allows for a flush to zero
    return f"np.testing.assert_allclose({got}, {literal(want)}, rtol={_short(rtol)}, atol={_short(atol)})"


def _short(tolerance: float) -> str:
    """A tolerance as source, in two digits, and never less than it is."""
    return f"{tolerance * 1.05:.2g}" if tolerance < 100 else literal(float(f"{tolerance * 1.05:.2g}"))
