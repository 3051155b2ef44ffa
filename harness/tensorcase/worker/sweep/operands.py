"""From an operand's description to its values. They are made by a NumPy expression, which a script can repeat."""

from __future__ import annotations

import functools
import re
from typing import Any, NamedTuple

import numpy as np

from . import arrays, dtypes, layouts

NAMESPACE = {"np": np, **{helper.__name__: helper for helper in arrays.HELPERS}}
MARKER = 99
EXTREME = ("large", "edges", "nonfinite")

# U stands for distinct numbers between 0 and 1, and M for how many integers it takes to keep them distinct.
# The floats avoid 0 and the multiples of a half, where functions have their kinks.
DOMAINS = {
    "real": ("8 * U - 4", "np.floor(M * U - M / 2) + (U > 0.5)"),
    "positive": ("4 * U", "np.floor(M * U) + 1"),
}


class Operand(NamedTuple):
    values: Any
    source: str  # an expression for the values
    dtype: str
    layout: str = layouts.CONTIGUOUS
    grad: bool = False
    usual: str | None = None  # the usual dtype of an index or mask. None: it is data
    raw: bool = False  # it is handed over as a NumPy array

    @property
    def placement(self) -> layouts.Placement | None:
        if self.layout == layouts.CONTIGUOUS or (self.layout == "conjugate" and self.dtype not in dtypes.COMPLEX):
            return None
        return layouts.place(self.layout, self.values.shape)

    @property
    def marker(self) -> int:
        return 0 if self.usual else MARKER  # a stray index should give a wrong answer, which repeats, not a wild read

    def storage(self) -> Any:
        assert self.placement is not None
        storage = arrays.laid_out(self.values.astype(dtypes.in_numpy(self.dtype)), *self.placement, self.marker)
        return storage.conj() if self.layout == "conjugate" else storage


def make(description: dict[str, Any], seed: int) -> Operand:
    shape, dtype = tuple(description["shape"]), description["dtype"]
    layout = description.get("layout", layouts.CONTIGUOUS)
    source = _source(shape, dtype, description.get("domain", "real"), description.get("values", "distinct"), seed)
    placement = layouts.place(layout, shape) if layouts.family(layout) == "repeated" else None
    if placement:  # elements that share a place share a value
        strides, offset, size = placement
        source = f"laid_out({source}, {strides}, {offset}, {size}, 0)[positions({shape}, {strides}, {offset})]"
    flags = {key: description[key] for key in ("grad", "usual", "raw") if key in description}
    return Operand(evaluate(source), source, dtype, layout, **flags)


@functools.lru_cache(maxsize=512)
def evaluate(source: str) -> Any:
    values = np.array(eval(source, NAMESPACE), order="C")
    values.flags.writeable = False
    return values


@functools.lru_cache(maxsize=1024)
def _source(shape: tuple[int, ...], dtype: str, domain: str, kind: str, seed: int) -> str:
    carrier = dtypes.in_numpy(dtype)
    if 0 in shape:
        return f'np.zeros({shape}, "{carrier}")'
    formula = _formula(dtype, domain, kind) if domain in DOMAINS else domain
    if dtype in dtypes.COMPLEX and domain in DOMAINS:
        formula = f"{formula} + 1j * ({re.sub('U', 'W', formula)})"
    slots = min(128, max(16, 1 << (int(np.prod(shape)) - 1).bit_length()))
    parts = {name: f"spread({shape}, {seed + shift})" for name, shift in (("U", 0), ("V", 21), ("W", 35))}
    formula = re.sub(r"\b[UVWM]\b", lambda found: parts.get(found.group(), str(slots)), formula)
    return f"to_bfloat16({formula})" if dtype == "bfloat16" else f'np.array({formula}).astype("{carrier}")'


def _formula(dtype: str, domain: str, kind: str) -> str:
    if dtype in ("bool", "python-bool"):
        return "U > 0.4"
    integer = dtypes.rank(dtype) == 1
    if dtype.startswith("uint"):
        domain = "positive"
    distinct = DOMAINS[domain][integer]
    if kind == "negative" and domain == "real":
        return f"-({DOMAINS['positive'][integer]})"
    if kind == "zeros":  # with ties and whole numbers too
        return f"np.where(V > 0.3, np.round({DOMAINS[domain][0]}) + 0, 0)"
    if kind not in EXTREME:
        return distinct
    if dtype in dtypes.SCALARS:
        return f"2**17 * ({distinct})"  # beyond float16, and the narrow integers
    if integer:
        low, high = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
        if kind == "large":
            return f'np.array({distinct}).astype("{dtype}") * np.{dtype}({high // 130 | 1})'
        return _one_of([low, -1, high, 1, low + 1, high - 1] if low else [high, 1, high - 1, high // 2 + 1], dtype)
    info = np.finfo(dtypes.in_numpy(dtype))
    top, tiny, eps = float(info.max), float(info.tiny), float(info.eps)
    if kind == "large":
        return f"({distinct}) * 2.0**{info.maxexp - 3}"
    if kind == "edges":
        return _one_of([top, -top, tiny, -tiny, 1 + eps, -1.0], "float64")
    return f"np.where(V > 0.5, {distinct}, {_one_of(['nan', 'inf', '-inf'], 'float64')})"


def _one_of(table: list[Any], dtype: str) -> str:
    return f'np.array({table}, "{dtype}")[np.array(U * {len(table)}, "int64")]'
