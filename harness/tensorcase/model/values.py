"""An operand's values, generated or stored. Their recipe is a NumPy expression, which a script can repeat."""

from __future__ import annotations

import functools
import re
from typing import Any, Mapping, NamedTuple

import numpy as np

from . import arrays, dtypes, views
from .program import Operand, Program, Stored
from .value_kinds import ACROSS_THE_RANGE, EXTREME, SOME_NONFINITE

NAMESPACE = {"np": np, **{helper.__name__: helper for helper in arrays.HELPERS}}
MOST_KEPT = 100_000  # elements of an array that is kept for the next program

# U stands for distinct numbers between 0 and 1, and M for how many integers it takes to keep them distinct.
# The floats avoid 0 and the multiples of a half, where functions have their kinks.
DOMAINS = {
    "real": ("8 * U - 4", "np.floor(M * U - M / 2) + (U > 0.5)"),
    "positive": ("4 * U", "np.floor(M * U) + 1"),
}
# Kinds that are the usual values times a factor. float32 cannot hold fine ones. Coarse ones are their control.
FACTORS = {"fine": "(1 + 2.0**-27)", "coarse": "(1 + 2.0**-12)"}
# Kinds that are a function of the usual floats: in float16, in bfloat16 and in a wider dtype.
RESHAPED = {
    "halves": ("np.floor({}) + 0.5",) * 3,
    "equal": ("0 * ({}) + np.float32(1.3)",) * 3,  # whose sums are rounded
    "tiny": ("({}) * 2.0**-6", "({}) * 2.0**-20", "({}) * 2.0**-20"),
    "hundreds": ("({}) * 4", "({}) * 64", "({}) * 64"),  # whose exponentials leave the dtype's range
    "shifted": ("({}) + 32", "({}) + 32", "({}) + 1024"),
}


class Values(NamedTuple):
    """An array, with the NumPy expression that makes it."""

    array: Any
    recipe: str

    def cast(self, dtype: str) -> Values:
        """Return a copy, in the NumPy dtype that carries this one."""
        carrier = dtypes.in_numpy(dtype)
        recipe = self.recipe if self.array.dtype == carrier else f'{self.recipe}.astype("{carrier}")'
        return Values(self.array.astype(carrier), recipe)


def of(operand: Operand, seed: int) -> Values:
    """Return an operand's values. The same operand and seed always give the same ones."""
    operand = operand.like or operand
    shape, placement = operand.shape, operand.placement
    if operand.stored:
        recipe = _loaded(operand.stored, shape, operand.dtype, seed)
        if views.count(shape) > MOST_KEPT and _is_as_stored(operand):
            held = np.load(operand.stored.path, mmap_mode="r")
            if operand.dtype == "bfloat16":
                return Values(arrays.to_bfloat16(held), recipe)
            return Values(held.astype(dtypes.in_numpy(operand.dtype), copy=False), recipe)
    else:
        recipe = _generated(shape, operand.dtype, operand.domain, operand.values, seed)
    if operand.storage:
        recipe = _generated((operand.storage.length,), operand.dtype, operand.domain, operand.values, seed)
        recipe += f"[positions({shape}, {operand.where.strides}, {operand.where.offset})]"
        if operand.layout == "conjugate":
            recipe += ".conj()"
    elif placement and "repeated" in operand.families:  # elements that share a place share a value
        where = f"{placement.strides}, {placement.offset}"
        size = views.flat_size(shape, placement)
        recipe = f"laid_out({recipe}, {where}, {size}, 0)[positions({shape}, {where})]"
    evaluate = _evaluate_once if views.count(shape) <= MOST_KEPT else _evaluate
    return Values(evaluate(recipe), recipe)


def _is_as_stored(operand: Operand) -> bool:
    """Whether an operand holds just what its file does, which then need not be copied."""
    stored = operand.stored
    shares_places = operand.storage or "repeated" in operand.families
    return bool(stored and operand.shape == tuple(stored.shape) and not (stored.jittered or shares_places))


def seeds(program: Program, operands: Mapping[str, Operand]) -> dict[str, int]:
    """Return the seed of each of a program's operands. Views of one storage have that of its owner."""
    own = {name: 7 * program.seed + number for number, name in enumerate(operands)}
    storages = {name: (each.like or each).storage for name, each in operands.items()}
    return {name: own[storage.owner if storage else name] for name, storage in storages.items()}


def finer(made: Values, kind: str, dtype: str) -> Values:
    """Return these values as one of the kinds that have a factor, in a dtype that holds them."""
    recipe = f'np.array({made.recipe}.astype("{dtype}") * {FACTORS[kind]})'
    return Values(_evaluate(recipe), recipe)


def _evaluate(recipe: str) -> Any:
    values = np.array(eval(recipe, NAMESPACE), order="C")
    values.flags.writeable = False
    return values


_evaluate_once = functools.lru_cache(maxsize=512)(_evaluate)


def _loaded(stored: Stored, shape: tuple[int, ...], dtype: str, seed: int) -> str:
    """Return the recipe of stored values."""
    if 0 in shape:
        return _empty(shape, dtype)
    source = stored.source
    if shape != tuple(stored.shape):
        source += f"[{', '.join(f':{size}' for size in shape)}]"
    if stored.jittered:
        source += f" * (1 - spread({shape}, {seed}) / 16)"
    return _converted(source, dtype)


@functools.lru_cache(maxsize=1024)
def _generated(shape: tuple[int, ...], dtype: str, domain: str, kind: str, seed: int) -> str:
    """Return the recipe of values of this domain and kind."""
    if 0 in shape:
        return _empty(shape, dtype)
    formula = _formula(dtype, domain, kind) if domain in DOMAINS else _changed(domain, shape, kind)
    if kind in FACTORS:
        formula = f"({formula}) * {FACTORS[kind]}"
    if dtype in dtypes.COMPLEX and domain in DOMAINS:
        formula = _complex(formula, kind)
    slots = min(128, max(16, 1 << (int(np.prod(shape)) - 1).bit_length()))
    parts = {name: f"spread({shape}, {seed + shift})" for name, shift in (("U", 0), ("V", 21), ("W", 35))}
    formula = re.sub(r"\b[UVWM]\b", lambda found: parts.get(found.group(), str(slots)), formula)
    return _converted(formula, dtype)


def _changed(formula: str, shape: tuple[int, ...], kind: str) -> str:
    """Return an operator's own formula, for one kind of values.

    A rotation is a unitary similarity, so a matrix stays Hermitian, definite or triangular, and keeps its rank.
    """
    if kind == "rotated" and len(shape) > 1:
        return f"({formula}) * np.exp(1j * np.subtract.outer(np.arange({shape[-2]}), np.arange({shape[-1]})))"
    return _some_nonfinite(formula, kind) if kind in SOME_NONFINITE else formula


def _complex(real: str, kind: str) -> str:
    """Return the formula of complex values, from that of real ones."""
    if kind == "axes":
        return f"({real}) * np.where(W > 0.5, 1, 1j)"
    if kind in ACROSS_THE_RANGE:  # on either axis, or between them
        return f"({real}) * np.array([1, 1j, 0.5 + 0.75j, 0.75 - 0.5j])[np.array(W * 4, int)]"
    return f"({real}) + 0j" if kind == "infinite" else f"{real} + 1j * ({re.sub('U', 'W', real)})"


def _empty(shape: tuple[int, ...], dtype: str) -> str:
    return f'np.zeros({shape}, "{dtypes.in_numpy(dtype)}")'


def _converted(source: str, dtype: str) -> str:
    if dtype == "bfloat16":
        return f"to_bfloat16({source})"
    return f'np.array({source}).astype("{dtypes.in_numpy(dtype)}")'


def _formula(dtype: str, domain: str, kind: str) -> str:
    """Return the expression, in U, V and M, of one kind of values in a domain."""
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
    if kind in RESHAPED:
        return RESHAPED[kind][{"float16": 0, "bfloat16": 1}.get(dtype, 2)].format(distinct)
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
    if kind == "magnitudes":
        return f"({distinct}) * 2.0 ** np.floor({info.minexp + 6} + V * {info.maxexp - info.minexp - 8})"
    if kind == "brink":
        return f"np.copysign({np.log(top):.0f} + 8 * V - 3, {distinct})"
    if kind in SOME_NONFINITE:
        return _some_nonfinite(distinct, kind)
    return f"np.where(V > 0.5, {distinct}, {_one_of(['nan', 'inf', '-inf'], 'float64')})"


def _some_nonfinite(usual: str, kind: str) -> str:
    """Return the formula of values of which some are not finite, or may have no finite answer."""
    if kind == "outside":
        return "np.where(V > 0.5, 8 * U - 4, np.round(4 * U - 2) + 0)"
    return f"np.where(V > 0.25, {usual}, {'np.nan' if kind == 'nan' else f'np.copysign(np.inf, {usual})'})"


def _one_of(table: list[Any], dtype: str) -> str:
    """Return an expression that picks each element from the table."""
    return f'np.array({table}, "{dtype}")[np.array(U * {len(table)}, "int64")]'
