"""How Paddle's calls reach the recorder."""

from __future__ import annotations

import re
from typing import Any

from ..adapter import Adapter, exported
from ..hooks import MOST_READ, Hooks, Interception, Receiver, corner, element_count
from ..torch.hooks import CONSTRUCTORS

MOST_COPIED = 8 * MOST_READ  # a corner could only be had by slicing, which has had its own bugs
OPTIMIZER_STEPS = re.compile(r"(merged_)?(\w?ada(m|g|d)\w*|momentum|rmsprop|lamb)_")


class PaddleHooks(Hooks):
    """The hooks for Paddle, which wrap its functions."""

    constructors = CONSTRUCTORS  # newer releases offer torch's
    over_lists = "merged_"
    label_parameter = "name"
    loader_failure = "reader raises an exception"
    passed_on = "(External)"

    def __init__(self, adapter: Adapter, interception: Interception) -> None:
        super().__init__(adapter, interception)
        paddle = self.module
        self.tensor_class, self.layer_class = paddle.Tensor, paddle.nn.Layer
        self.option_classes = (type(paddle.float32),)

    def _install_unobtrusively(self, receiver: Receiver) -> None:
        super()._install_unobtrusively(receiver)
        paddle = self.module
        places = [
            exported(paddle.fft, "paddle.fft"),
            exported(paddle.signal, "paddle.signal"),
            exported(paddle.vision.ops, "paddle.vision.ops"),
        ]
        self._wrap_operators(places, receiver.on_call)
        self._wrap_custom(paddle.autograd.PyLayer, receiver)

    def _backward_functions(self) -> list[tuple[Any, str]]:
        return [(self.module.Tensor, "backward"), (self.module.autograd, "backward"), (self.module, "grad")]

    def _loaders(self) -> list[Any]:
        return [self.module.io.DataLoader]

    def obstacle(self) -> str:
        return "" if self.module.in_dynamic_mode() else "code in static mode or under to_static"

    def records_graph(self) -> bool:
        return bool(self.module.is_grad_enabled())

    def facts(self, tensor: Any) -> tuple[Any, ...] | None:
        if not (tensor.is_dense() and self.emitter.is_concrete(tensor)):
            return None
        strides, offset = (tuple(tensor.strides), tensor.offset > 0) if hasattr(tensor, "offset") else ((), False)
        return tuple(tensor.shape), strides, offset, int(tensor.dtype), tensor.stop_gradient

    def values(self, tensor: Any, *, partly: bool) -> Any:
        dtype = self.emitter.dtype(tensor)
        if dtype not in self.emitter.dtypes or element_count(tensor.shape) > (MOST_COPIED if partly else MOST_READ):
            return None
        values = tensor.numpy()[corner(tensor.shape)]
        if dtype != "bfloat16":
            return values.copy()
        bits = values.astype("uint32")  # NumPy is given them as uint16
        bits[...] = bits << 16
        return bits.view("float32")

    def is_blank(self, array: Any) -> bool:
        return isinstance(array, self.tensor_class) and array.is_dense() and not array._is_initialized()

    def version_of(self, tensor: Any) -> int:
        return int(tensor.inplace_version)

    def declared_parameters(self, name: str, count: int) -> list[str]:
        if name == "sgd_":
            return ["param", "learning_rate", "grad"]
        return ["param", "grad"] if OPTIMIZER_STEPS.fullmatch(name) else []


HOOKS = PaddleHooks
