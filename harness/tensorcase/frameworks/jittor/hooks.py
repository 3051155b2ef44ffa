"""Jittor is lazy, and reading a Var changes how its kernels are fused. So floats are read only where they are cast."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from ..adapter import Adapter
from ..hooks import MOST_READ, Listener, State, Tap

FORWARD_ONLY = State(False)


class JittorTap(Tap):
    def __init__(self, adapter: Adapter) -> None:
        super().__init__(adapter)
        self.tensor_class, self.layer_class = self.module.Var, self.module.Module
        self.option_classes = (self.module.NanoString,)

    def install(self, listener: Listener) -> None:
        self._wrap_operators(self.adapter.operators_to_watch(), listener.call)
        original = self.module.grad

        @functools.wraps(original)
        def grad(loss: Any, targets: Any, *more: Any, **keywords: Any) -> Any:
            gradients = original(loss, targets, *more, **keywords)
            listener.unseen("the values of Jittor's gradients")
            listener.backward(zip(targets, gradients) if isinstance(targets, (list, tuple)) else [(targets, gradients)])
            return gradients

        self.module.grad = grad

    def state(self) -> State:
        return FORWARD_ONLY

    def facts(self, tensor: Any) -> tuple[Any, ...] | None:
        return tuple(tensor.uncertain_shape), (), False, str(tensor.dtype)

    def _copy(self, tensor: Any, partly: bool) -> Any:
        is_float = "float" in self.emitter.dtype(tensor)
        return None if (is_float and partly) or np.prod(tuple(tensor.shape)) > MOST_READ else tensor.numpy()


TAP = JittorTap
