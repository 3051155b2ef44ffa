"""Where a gradient took its dtype and layout. Native code makes it, so the forward pass has to explain it."""

from __future__ import annotations

from collections import deque
from contextlib import suppress
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from ....frameworks import Emitter
from ....model.recorded_call import ArrayOrigin
from .labels import Form, Label, Labels, agreed


class Use(NamedTuple):
    """A forward call that a tensor went into. Its backward turns the `incoming` gradients into that tensor's."""

    origin: ArrayOrigin | None
    incoming: list[Label]


class Gradients:
    """The origins of the gradients that a program's backward passes make.

    A gradient is known by its address, since it may be another Python object each time that it is seen.
    """

    def __init__(self, emitter: Emitter, labels: Labels) -> None:
        self._emitter, self._labels = emitter, labels
        self._leaves: WeakValueDictionary[int, Any] = WeakValueDictionary()  # by id
        self._owners: WeakValueDictionary[int | None, Any] | None = None  # the same, by their gradients' addresses
        self._flowing: deque[tuple[int | None, Label]] = deque(maxlen=8)

    def meet(self, tensor: Any) -> None:
        """Remember a tensor if it is a parameter, so that its gradient can be traced to it."""
        with suppress(RuntimeError):  # a view that was made without gradients will not say whether it is a leaf
            if self._emitter.has_views and self._emitter.needs_grad(tensor) and tensor.is_leaf:
                self._leaves[id(tensor)] = tensor

    def arrive(self, gradient: Any, dtype_origin: ArrayOrigin | None, uses: list[Use]) -> Label:
        """Label the gradient of a tensor that had those `uses`, just before it enters that tensor's own backward."""
        form = self._labels.form(gradient)
        label = self._labels.last(gradient)
        if not (label and label.form == form):
            label = self._labels.blank(gradient, form)
            if label.strided:
                ways = [Label(form, True).derive(use.incoming, use.origin) for use in uses if use.incoming]
                label.layout_origin = agreed([each.layout_origin for each in ways])
            label.dtype_origin = dtype_origin
        self._flowing.append((_address(gradient), label))
        return label

    def settle(self) -> None:
        """Forget the gradients of a backward pass that has ended."""
        self._flowing.clear()
        self._owners = None

    def flowing(self, tensor: Any, form: Form) -> Label | None:
        """Return a tensor's label if it is one of the latest gradients to arrive, or None."""
        address = _address(tensor) if self._flowing else None
        found = (label for at, label in reversed(tuple(self._flowing)) if at == address and label.form == form)
        return next(found, None) if address else None

    def owner(self, tensor: Any) -> Any:
        """Return the parameter whose gradient this is, and from which it has its dtype and layout; or None."""
        if self._owners is None:
            leaves = [each() for each in self._leaves.valuerefs()]  # a snapshot, since another thread may add one
            self._owners = WeakValueDictionary({_address(_grad(each)): each for each in leaves if each is not None})
        address = _address(tensor)
        leaf = self._owners.get(address) if address else None
        return leaf if leaf is not None and _address(_grad(leaf)) == address else None


def _grad(leaf: Any) -> Any:
    return leaf.grad if leaf.is_leaf else None


def _address(tensor: Any) -> int | None:
    try:
        return int(tensor.data_ptr())
    except (AttributeError, RuntimeError, ValueError):  # there is none, or it has no memory of its own
        return None
