from __future__ import annotations

from typing import Any

import numpy as np

from ..adapter import Adapter, operator_names
from ..hooks import MOST_READ, Listener, State, Tap, corner

STATIC = State(False, obstacle="code in static mode or under to_static")
MOST_COPIED = 8 * MOST_READ  # a corner could only be had by slicing, which has had its own bugs


class PaddleTap(Tap):
    def __init__(self, adapter: Adapter) -> None:
        super().__init__(adapter)
        paddle = self.module
        self.tensor_class, self.layer_class = paddle.Tensor, paddle.nn.Layer
        self.option_classes = (type(paddle.float32),)
        self._is_dynamic, self._records = paddle.in_dynamic_mode, paddle.is_grad_enabled

    def install(self, listener: Listener) -> None:
        paddle = self.module
        more = [(paddle.fft, "paddle.fft"), (paddle.signal, "paddle.signal"), (paddle.vision.ops, "paddle.vision.ops")]
        places = [(owner, prefix, [n for n in operator_names(owner) if n in owner.__all__]) for owner, prefix in more]
        self._wrap_operators([*self.adapter.operators_to_watch(), *places], listener.call)
        self._wrap_custom(paddle.autograd.PyLayer, listener.call)
        self._wrap_backward(listener)

    def state(self) -> State:
        return State(self._records()) if self._is_dynamic() else STATIC

    def facts(self, tensor: Any) -> tuple[Any, ...] | None:
        if not (tensor.is_dense() and self.emitter.is_concrete(tensor)):
            return None
        strides, offset = (tuple(tensor.strides), tensor.offset > 0) if hasattr(tensor, "offset") else ((), False)
        return tuple(tensor.shape), strides, offset, int(tensor.dtype), tensor.stop_gradient

    def is_blank(self, array: Any) -> bool:
        return isinstance(array, self.tensor_class) and array.is_dense() and not array._is_initialized()

    def _copy(self, tensor: Any, partly: bool) -> Any:
        dtype = self.emitter.dtype(tensor)
        if dtype not in self.emitter.dtypes or np.prod(tensor.shape) > (MOST_COPIED if partly else MOST_READ):
            return None
        values = np.array(tensor.numpy()[corner(tensor.shape)])
        return np.array(values.astype("uint32") << 16, "uint32").view("float32") if dtype == "bfloat16" else values


TAP = PaddleTap
