"""Calls that the framework gets right, but that are seldom what the program meant."""

from __future__ import annotations

import math
import re
from typing import Any, Callable, Hashable, Sequence

import numpy as np

from ....frameworks.hooks import Hooks, element_count
from ....frameworks.training import Optimizer
from ....frameworks.wrappers import Keywords
from ....model.events import Accident, Withdrawn
from ....model.recorded_call import CallSite
from ....model.thinning import thinned
from ..journal import Journal
from ..processes import own_name

MOST_READ = 1 << 20  # elements of a tensor
MOST_TOLD = 8  # accidents of one kind
HALVES = ("float16", "bfloat16")
DIVISION = re.compile(r"_*i?(true_?|floor_?)?div(ide)?_*")
CAST = re.compile(r"to|type|type_as|astype|cast_?|long|int|short|char|byte|u?int\d+|as_tensor|tensor|to_tensor")
ASSIGNMENT = ("copy_", "__setitem__")
LEAST_DISTINCT = 3
LEAST_DISTINCT_FLOORED = 48  # `//` is the usual way to take a few indices apart, and then 0 is a usual answer
NARROWS = re.compile(r"to|type|type_as|astype|cast_?|half|bfloat16|float|as_tensor|to_tensor|copy_|__setitem__")
ARITHMETIC = re.compile(r"_*[ri]?(add|sub(tract)?|mul(tiply)?|(true_?)?div(ide)?|matmul|outer|einsum|b?mm|linear)_*")
DIGITS = {"bfloat16": 8, "float16": 11, "float32": 24}  # binary ones
SPARSEST_POSITIONS = 4  # whole numbers are taken for positions if they fill one part in so many of their range
MOST_UNMOVED = 0.5  # of the weights that have a gradient
MOST_WEIGHTS = 64  # parameters that are looked at


class Warnings:
    """The accidents that one process has told of. Each is told once for its operator and line."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._seen: set[Hashable] = set()
        self._standing: list[Accident] = []
        self.passes = self.steps = 0  # backward passes and optimizers' steps that have ended
        self.has_an_optimizer = False

    @property
    def step(self) -> int:
        """The step of training that is under way, from 0."""
        return self.steps if self.has_an_optimizer else self.passes

    def tell(self, kind: str, message: str | None, *, op: str, place: CallSite) -> Accident | None:
        """Write an accident and return it, if there is one and it is new."""
        key = kind, op.strip("_"), place.line, place.library
        if not message or key in self._seen or sum(each.kind == kind for each in self._standing) >= MOST_TOLD:
            return None
        accident = Accident(kind, op.strip("_"), place._replace(process=own_name()), message, self.step)
        self._seen.add(key)
        self._standing.append(accident)
        self._journal.write(accident)
        return accident

    def withdraw(self, accident: Accident) -> None:
        self._standing.remove(accident)
        self._seen.discard((accident.kind, accident.op, accident.place.line, accident.place.library))
        self._journal.write(Withdrawn(accident))

    def has_told(self, *kinds: str) -> bool:
        """Whether an accident of one of these kinds stands in this step."""
        return any(each.kind in kinds and each.step == self.step for each in self._standing)


def values_of(hooks: Hooks, array: Any) -> Any:
    """Return a NumPy copy of an array or a plain tensor, or None if it is neither or is large."""
    is_plain = isinstance(array, np.ndarray) or (isinstance(array, hooks.tensor_class) and hooks.facts(array))
    if not is_plain or element_count(tuple(array.shape)) > MOST_READ:
        return None
    return np.array(array) if isinstance(array, np.ndarray) else hooks.values(array)


def source_of(hooks: Hooks, name: str, arguments: Sequence[Any]) -> Any:
    """Return a copy of the values that a call may wipe out, or None. It is taken before the call is made."""
    if name in ASSIGNMENT and len(arguments) > 1 and _is_integer(hooks, arguments[0]):
        source = arguments[-1 if name == "__setitem__" else 1]
        return None if _is_integer(hooks, source) else values_of(hooks, source)
    if arguments and DIVISION.fullmatch(name) and _is_integer(hooks, arguments[0]):
        return values_of(hooks, arguments[0])
    return None


def wiped_out(
    hooks: Hooks, name: str, arguments: Sequence[Any], keywords: Keywords, source: Any, result: Any
) -> str | None:
    """Return a warning if a cast, division or assignment to integers has turned all but the largest values into 0."""
    if name in ASSIGNMENT:
        result = arguments[0]
        after = None if source is None else np.trunc(source.real + 0.0)
    elif not (arguments and _is_integer(hooks, result)):
        return None
    elif CAST.fullmatch(name) and not _is_integer(hooks, arguments[0]):
        source, after = values_of(hooks, arguments[0]), values_of(hooks, result)
    else:
        after = None if source is None else values_of(hooks, result)
    if source is None or after is None or source.shape != after.shape or source.dtype.kind not in "iuf":
        return None
    sizes = np.abs(source.astype("float64"))
    below = (sizes > 0) & (sizes < sizes.max(initial=0))  # 255 / 255 leaves a 1
    floors = "floor" in name or keywords.get("rounding_mode")
    least = LEAST_DISTINCT_FLOORED if floors else LEAST_DISTINCT
    if after[below].any() or len(np.unique(source[below])) < least:
        return None
    what = "division" if DIVISION.fullmatch(name) else "cast"
    share = f"{below.sum() / np.count_nonzero(sizes):.0%}"
    return f"this {what} gives {hooks.emitter.dtype(result)}, which turns {share} of the non-zero values into 0"


def _is_integer(hooks: Hooks, value: Any) -> bool:
    return isinstance(value, hooks.tensor_class) and "int" in hooks.emitter.dtype(value)


def gradient_dtype(hooks: Hooks, parameter: Any, gradient: Any) -> str | None:
    """Return a warning if a gradient's dtype is not its parameter's."""
    if not isinstance(gradient, hooks.tensor_class):
        return None
    wanted, got = hooks.emitter.dtype(parameter), hooks.emitter.dtype(gradient)
    if got == wanted:
        return None
    return f"the gradient of a {wanted} parameter of shape {tuple(parameter.shape)} is {got}"


def merged_positions(hooks: Hooks, name: str, arrays: Sequence[Any], result: Any) -> str | None:
    """Return a warning if a cast, a promotion or autocast has made one number of distinct positions or indices."""
    dtype = hooks.emitter.dtype(result) if isinstance(result, hooks.tensor_class) else ""
    if dtype not in DIGITS:
        return None
    if name == "arange" and dtype in HALVES:
        made = values_of(hooks, result)
        return None if made is None else _merging(f"this range is {dtype}", made.size, len(np.unique(made)))
    is_cast = bool(NARROWS.fullmatch(name))
    for array in arrays if is_cast or ARITHMETIC.fullmatch(name) else ():
        own = str(array.dtype) if isinstance(array, np.ndarray) else hooks.emitter.dtype(array)
        is_wider = "int" in own or DIGITS.get(own, 64) > DIGITS[dtype]
        positions = _positions(values_of(hooks, array)) if is_wider and own != "bool" else None
        if positions is not None:
            fraction, exponent = np.frexp(positions)
            rounded = np.ldexp(np.round(fraction * 2 ** DIGITS[dtype]), exponent - DIGITS[dtype])
            how = f"this cast gives {dtype}" if is_cast else f"{name.strip('_')} computes in {dtype}"
            message = _merging(how, len(positions), len(np.unique(rounded)))
            if message:
                return message
    return None


def _positions(values: Any) -> Any:
    """Return the distinct values of an array that holds positions or indices, or None for another."""
    if values is None or values.dtype.kind not in "iuf" or not values.size or (thinned(values) % 1 != 0).any():
        return None
    distinct = np.unique(values).astype("float64")
    return distinct if SPARSEST_POSITIONS * len(distinct) >= distinct[-1] - distinct[0] else None


def _merging(how: str, before: int, after: int) -> str | None:
    return f"{how}, which leaves {after:,} of {before:,} distinct whole numbers" if after < before else None


def widened_model(hooks: Hooks, name: str, arrays: Sequence[Any], result: Any) -> str | None:
    """Return a warning if a float64 operand has made float64 of a float32 one that needs a gradient."""
    emitter = hooks.emitter
    if not isinstance(result, hooks.tensor_class) or emitter.dtype(result) != "float64" or NARROWS.fullmatch(name):
        return None
    tensors = [each for each in arrays if isinstance(each, hooks.tensor_class)]
    is_of_a_model = any(emitter.dtype(each) == "float32" and emitter.needs_grad(each) for each in tensors)
    if not (is_of_a_model and any(str(each.dtype).endswith("float64") for each in arrays)):
        return None
    return f"{name.strip('_')} mixes a float64 operand into float32 values that need a gradient, and gives float64"


def lost_updates(hooks: Hooks, optimizer: Optimizer) -> Callable[[], str | None]:
    """Return what gives a warning, once a step has been taken, if it has left most half-precision weights unmoved."""
    halves = [(each, gradient) for each, gradient in optimizer.moving() if hooks.emitter.dtype(each) in HALVES]
    watched = []
    for weight, gradient in halves[:: len(halves) // MOST_WEIGHTS + 1]:
        before, slope = values_of(hooks, weight), values_of(hooks, gradient)
        if before is not None and slope is not None:
            watched.append((weight, thinned(before), thinned(slope) != 0))

    def warning() -> str | None:
        unmoved = sum(((thinned(hooks.values(weight)) == before) & pushed).sum() for weight, before, pushed in watched)
        share = unmoved / max(1, sum(pushed.sum() for _, _, pushed in watched))
        if share <= MOST_UNMOVED:
            return None
        dtype = hooks.emitter.dtype(watched[0][0])
        return (
            f"{optimizer.name}'s update rounds away in {dtype}: {share:.0%} of the weights with a gradient did not move"
        )

    return warning


def spoilt_weights(hooks: Hooks, optimizer: Optimizer) -> Callable[[], str | None]:
    """Return what gives a warning, once a step has been taken, if it has made a finite weight NaN or infinite."""
    halves = [(each, gradient) for each, gradient in optimizer.moving() if hooks.emitter.dtype(each) in HALVES]
    sound = [each for each, gradient in halves if math.isfinite(hooks.length(each) + hooks.length(gradient))]

    def warning() -> str | None:
        spoilt = next((each for each in sound if not math.isfinite(hooks.length(each))), None)
        if spoilt is None:
            return None
        return f"{optimizer.name} makes a {hooks.emitter.dtype(spoilt)} weight NaN or infinite, from a finite gradient"

    return warning
