"""The watch for the first NaN or infinity that a call makes of operands without one, forward or backward."""

from __future__ import annotations

import functools
import math
import re
import sys
import weakref
from typing import Any, Callable, Iterable, NamedTuple, Sequence

import numpy as np

from ....frameworks.training import GradientWatcher
from ....model import dtypes, masks
from ....model.events import Accident
from ....model.recorded_call import CallSite
from .. import callers
from ..recorder import Recorder
from .accidents import Warnings
from .kinds import CallKind

LOGARITHM = re.compile(r"_*log(2|10|1p|it)?_*")
# With one of these, a program replaces the elements that it expects to be NaN or infinite.
REPLACES = re.compile(
    r"_*(where|nan_to_num|masked_fill|setitem|index_put|clamp(_m..)?|clip|min(imum)?|max(imum)?|nan\w+)_*"
)
EARLY_CALLS, LATER_EVERY = 64, 17  # of a kind that has given a mask, those whose infinities are looked at
MOST_STEPS = 4  # calls through which such an element may pass before it is replaced
# The derivatives of these have poles, or overflow. Those of the others do only in float16.
HAS_POLES = re.compile(
    r"_*(r?sqrt|[ri]?pow|float_power|log\w*|xlog\w+|[ri]?(true_?)?div(ide)?|reciprocal|exp\w?|(\w+_)?(?<!layer_)(?<!batch_)"
    r"(?<!group_)norm|normalize|std\w*|[cp]?dist|pairwise_distance|cosine_\w+|a(rc)?(sin|cos|cosh|tanh|tan2)|hypot|angle"
    r"|(cum)?prod|erfinv|lgamma|digamma|svd|eigh?|cholesky|qr|(s?log)?det|p?inv(erse)?|kl_div|ctc_loss)_*"
)


class Spreading(NamedTuple):
    """A tensor that has an accident's NaN or infinity in it."""

    tensor: Callable[[], Any]  # a weak reference
    accident: Accident
    steps: int


class NonFinite:
    """One process's watch."""

    def __init__(self, recorder: Recorder, warnings: Warnings) -> None:
        self._recorder, self._hooks, self._warnings = recorder, recorder.hooks, warnings
        self.spreading: list[Spreading] = []
        self._overflows = 0  # that have been told, and not withdrawn
        self._suspect: Accident | None = None  # the first of the backward pass that is under way
        self.has_a_scaler = False  # which raises the loss until float16 gradients overflow, on purpose

    def length(self, array: Any) -> float:
        """Return an array's length, which is 0 for one that cannot hold a NaN, or cannot be read."""
        if isinstance(array, np.ndarray):
            return float(np.abs(array).max(initial=0)) if array.dtype.kind in "fc" else 0.0
        hooks = self._hooks
        is_inexact = isinstance(array, hooks.tensor_class) and hooks.emitter.dtype(array) in dtypes.INEXACT
        return hooks.length(array) if is_inexact and hooks.facts(array) else 0.0

    def examine(
        self, kind: CallKind, op: str, arrays: Sequence[Any], given: Sequence[float], result: Any, length: float
    ) -> None:
        """Warn of a result that is not finite, unless that was given or meant.

        `arrays` are the operands that the call has left as they were. `given` are its numbers, and the others' lengths.
        """
        is_spared = kind.calls > EARLY_CALLS and kind.calls % LATER_EVERY != 0  # a look at a mask's values is costly
        if math.isinf(length) and kind.may_be_infinite and is_spared:
            return
        sizes = [*given, *map(self.length, arrays)]
        had_infinity = any(map(math.isinf, sizes))
        if any(map(math.isnan, sizes)) or (had_infinity and (math.isinf(length) or self._overflows)):
            self._spread(arrays, result)
        elif math.isinf(length) and self._is_a_mask(op, arrays, given, result):
            kind.may_be_infinite = True
        else:
            place = callers.place_of(sys._getframe(), self._hooks)
            accident = self._warnings.tell(*self._worded(op, length, had_infinity, result), op=op, place=place)
            if accident:
                self._overflows += accident.kind == "infinity"
                self.spreading.append(Spreading(weakref.ref(result), accident, 0))

    def _worded(self, op: str, length: float, had_infinity: bool, result: Any) -> tuple[str, str]:
        """Return the kind of an accident in forward, and its message."""
        if math.isinf(length):
            return "infinity", f"{op} gives an infinity in {self._hooks.emitter.dtype(result)}, from finite operands"
        operands = "that have an infinity but no NaN" if had_infinity else "without one"
        return "nan", f"{op} gives NaN, from operands {operands}"

    def _is_a_mask(self, op: str, arrays: Sequence[Any], given: Sequence[float], result: Any) -> bool:
        """Whether the infinities are all negative, and come of a logarithm of 0 or a number that stands for one."""
        if (self._hooks.values(result).real == np.inf).any():
            return False
        values = (each if isinstance(each, np.ndarray) else self._hooks.values(each) for each in arrays)
        has_a_mask = any(each is not None and masks.holds_a_mask(each) for each in values)
        return bool(LOGARITHM.fullmatch(op)) or min(given, default=0) <= -masks.LEAST or has_a_mask

    def _sources(self, arrays: Sequence[Any]) -> list[Spreading]:
        self.spreading = [each for each in self.spreading if each.tensor() is not None]
        return [each for each in self.spreading if any(each.tensor() is array for array in arrays)]

    def _spread(self, arrays: Sequence[Any], result: Any) -> None:
        for source in self._sources(arrays)[:1]:
            if source.steps < MOST_STEPS:
                self.spreading.append(Spreading(weakref.ref(result), source.accident, source.steps + 1))

    def note_finite(self, op: str, arrays: Sequence[Any]) -> None:
        """Hear of a finite result. If the call has replaced an accident's elements, the program expected them."""
        for accident in {each.accident for each in self._sources(arrays)} if REPLACES.fullmatch(op) else ():
            self.spreading = [each for each in self.spreading if each.accident != accident]
            self._overflows -= accident.kind == "infinity"
            self._warnings.withdraw(accident)

    def watches_backward(self, op: str, result: Any, *, is_custom: bool) -> bool:
        """Whether a call's backward may be the first to give a NaN or an infinity."""
        is_half = self._hooks.emitter.dtype(result) == "float16"
        return is_custom or is_half or bool(HAS_POLES.fullmatch(op))

    def watch(self, op: str, watcher: GradientWatcher, results: dict[str, Any]) -> None:
        """Look at the gradients that go through a call."""
        if not self.has_a_scaler:
            place, incoming = callers.place_of(sys._getframe(), self._hooks), []
            tell = self._recorder.tell
            arrive = functools.partial(tell, lambda name, gradient: incoming.append(self.length(gradient)))
            watcher.watch(results, arrive, functools.partial(tell, self._produced, op, place, incoming))

    def _produced(self, op: str, place: CallSite, incoming: list[float], name: str, gradient: Any) -> None:
        if self._suspect or not incoming or not math.isfinite(sum(incoming)) or self._hooks.obstacle():
            return
        length = self.length(gradient)
        if not math.isfinite(length):
            kind, what = ("nan", "NaN") if math.isnan(length) else ("infinity", "an infinity")
            self._suspect = Accident(kind, op, place, f"the backward of {op} gives {what}, from a finite gradient")

    def after_backward(self, gradients: Iterable[Any]) -> None:
        """Warn of the pass's first NaN or infinity, if it has reached one of these gradients and is no forward's."""
        suspect, self._suspect = self._suspect, None
        if suspect is None or self.has_a_scaler or self._warnings.has_told("nan", "infinity"):
            return
        if not all(math.isfinite(self.length(each)) for each in gradients):
            self._warnings.tell(suspect.kind, suspect.message, op=suspect.op, place=suspect.place)
