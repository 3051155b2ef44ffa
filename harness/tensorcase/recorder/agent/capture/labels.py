"""What is known of each live array: its form, and where it took its dtype and stopped being contiguous."""

from __future__ import annotations

import itertools
import weakref
from collections import deque
from types import FrameType
from typing import Any, Optional, Sequence, Tuple

import numpy as np

from ....frameworks import Emitter
from ....model.recorded_call import ArrayOrigin, CallSite
from .. import callers
from ..call_writer import describe_array

Form = Tuple[str, Tuple[int, ...], Optional[Tuple[int, ...]]]  # dtype, shape and strides
MOST_HELD = 500  # of the arrays that cannot be referred to weakly
MOST_FORMS = 10_000


def origin_at(frame: FrameType) -> ArrayOrigin | None:
    """Return the origin of an array that is made in this frame. A framework's work is put down to its caller."""
    return origin_of(callers.place_of(frame))


def origin_of(place: CallSite) -> ArrayOrigin | None:
    if place.library:
        return ArrayOrigin(place.library, place.line)
    return ArrayOrigin(place.line) if place.line else None


class Label:
    """What is known of one array: its form, and the origins of its dtype and its layout."""

    __slots__ = ("converted", "dtype", "dtype_origin", "form", "layout_origin", "shape", "strided", "uses", "version")

    def __init__(self, form: Form, strided: bool) -> None:
        self.form, self.dtype, self.shape, self.strided = form, form[0], form[1], strided
        self.dtype_origin: ArrayOrigin | None = None  # None: it cannot be told
        self.layout_origin: ArrayOrigin | None = None
        self.converted: Label | None = None  # its latest cast or rearranged copy, whose data it may be given
        self.uses: list[Any] | None = None  # the calls that it has gone into since it was hooked
        self.version: int | None = None  # of the tensor when it was hooked

    def inherit(self, inputs: Sequence[Label]) -> tuple[bool, bool]:
        """Take origins from the inputs that had its dtype, or were not contiguous either.

        Return whether its dtype is new, and whether its layout is.
        """
        alike = [each for each in inputs if each.dtype == self.dtype]
        strided = [each for each in inputs if each.strided] if self.strided else []
        if alike:
            self.dtype_origin = alike[0].dtype_origin if len(alike) == 1 else self._likeliest(alike, "dtype_origin")
        if strided:
            self.layout_origin = self._likeliest(strided, "layout_origin")
        return not alike, self.strided and not strided

    def derive(self, inputs: Sequence[Label], here: ArrayOrigin | None) -> Label:
        """Take origins from the inputs, and put what none of them had down to `here`. Return the label itself."""
        new_dtype, new_layout = self.inherit(inputs)
        if new_dtype:
            self.dtype_origin = here
        if new_layout:
            self.layout_origin = here
        return self

    def _likeliest(self, parents: list[Label], field: str) -> ArrayOrigin | None:
        """Return the origin in this field of the parents whose shapes are most like its own."""
        shape = self.shape
        likely = (
            [each for each in parents if each.shape == shape]
            or [each for each in parents if sorted(each.shape) == sorted(shape)]
            or [each for each in parents if shape == each.shape[1:] or each.shape == shape[1:]]
            or parents
        )
        return agreed([getattr(each, field) for each in likely])


def agreed(origins: Sequence[ArrayOrigin | None]) -> ArrayOrigin | None:
    """Return the origin on which equally likely ones agree. If they differ it cannot be told, and is None."""
    return origins[0] if len({each and each.line for each in origins}) == 1 else None


class Labels:
    """The label of each live array, by the array's identity."""

    def __init__(self, emitter: Emitter) -> None:
        self._emitter = emitter
        self._labels: dict[int, tuple[Any, Label]] = {}
        self._held: deque[int] = deque()
        self._strided: dict[Form, bool] = {}

    def form(self, array: Any) -> Form:
        if not self._emitter.is_tensor(array):
            return _name(array.dtype), array.shape, array.strides if isinstance(array, np.ndarray) else None
        try:
            strides = self._emitter.strides(array)
        except Exception:  # a sparse tensor, or a release without views
            strides = None
        return self._emitter.dtype(array), tuple(array.shape), strides

    def blank(self, array: Any, form: Form) -> Label:
        """Return a label without origins for an array of this form."""
        if form not in self._strided:
            if len(self._strided) > MOST_FORMS:
                self._strided.clear()
            strided = describe_array(self._emitter, array).strided
            self._strided[form] = strided
            return Label(form, strided)  # not from the table, which another thread may have cleared
        return Label(form, self._strided[form])

    def last(self, array: Any) -> Label | None:
        """Return the label that an array was last given, or None. The array may have changed its form since."""
        entry = self._labels.get(id(array))
        return entry[1] if entry and entry[0]() is array else None

    def remember(self, array: Any, label: Label) -> Label:
        """Keep a label for as long as its array lives, and return it."""
        key, labels = id(array), self._labels
        try:
            reference: Any = weakref.ref(array, lambda _: labels.pop(key, None))
        except TypeError:  # a NumPy scalar, or Jittor's Var: keep the latest few alive instead
            reference = itertools.repeat(array).__next__
            self._held.append(key)
            if len(self._held) > MOST_HELD:
                labels.pop(self._held.popleft(), None)
        labels[key] = reference, label
        return label


_NAMES: dict[Any, str] = {}


def _name(dtype: Any) -> str:
    """Return a NumPy dtype's name. NumPy works it out anew each time, which takes longer than all the rest."""
    return _NAMES.get(dtype) or _NAMES.setdefault(dtype, str(dtype))
