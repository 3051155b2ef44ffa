"""How Paddle's calls reach the recorder."""

from __future__ import annotations

import re
from typing import Any, Iterator

from ..adapter import Adapter, exported
from ..hooks import Hooks, Interception, Receiver
from ..torch.hooks import CONSTRUCTORS
from ..training import Optimizer

OPTIMIZER_STEPS = re.compile(r"(merged_)?(\w?ada(m|g|d)\w*|momentum|rmsprop|lamb)_")


class PaddleOptimizer(Optimizer):
    """One of Paddle's optimizers. Each of its native calls is a whole step for one parameter, and is judged as such."""

    def moving(self) -> Iterator[tuple[Any, Any]]:
        optimizer = self.native
        if getattr(optimizer, "_multi_precision", False) or not optimizer.get_lr() > 0:
            return
        for given in optimizer._parameter_list or ():
            for each in given["params"] if isinstance(given, dict) else [given]:
                if each.grad is not None and each.grad.is_dense():
                    yield each, each.grad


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
        self._has_base = hasattr(paddle, "base")  # from 2.6

    def _install_unobtrusively(self, receiver: Receiver) -> None:
        super()._install_unobtrusively(receiver)
        paddle = self.module
        places = [
            exported(paddle.fft, "paddle.fft"),
            exported(paddle.signal, "paddle.signal"),
            exported(paddle.vision.ops, "paddle.vision.ops"),
        ]
        self.wrap_operators(places, receiver.on_call)
        self._wrap_custom(paddle.autograd.PyLayer, receiver)
        self.wrap_steps(paddle.optimizer.Optimizer, receiver)
        self.wrap_steps(paddle.optimizer.AdamW, receiver)  # it does not initialise its base

    def optimizer(self, optimizer: Any) -> Optimizer:
        return PaddleOptimizer(optimizer)

    def _backward_functions(self) -> list[tuple[Any, str]]:
        return [(self.module.Tensor, "backward"), (self.module.autograd, "backward"), (self.module, "grad")]

    def _loaders(self) -> list[Any]:
        return [self.module.io.DataLoader]

    def obstacle(self) -> str:
        return "" if self.module.in_dynamic_mode() else "code in static mode or under to_static"

    def records_graph(self) -> bool:
        return bool(self.module.is_grad_enabled())

    def autocast(self) -> str:
        tracer = self.module.base.framework._dygraph_tracer() if self._has_base else None
        level = tracer and tracer._amp_level.name
        if not tracer or level == "O0":
            return ""
        return f'paddle.amp.auto_cast(level="{level}", dtype="{tracer._amp_dtype}")'

    def facts(self, tensor: Any) -> tuple[Any, ...] | None:
        if not (tensor.is_dense() and self.emitter.is_concrete(tensor)):
            return None
        strides, offset = (tuple(tensor.strides), tensor.offset > 0) if hasattr(tensor, "offset") else ((), False)
        return tuple(tensor.shape), strides, offset, int(tensor.dtype), tensor.stop_gradient

    def values(self, tensor: Any) -> Any:
        dtype = self.emitter.dtype(tensor)
        if dtype not in self.emitter.dtypes:
            return None
        values = tensor.numpy().reshape(tensor.shape)
        if dtype != "bfloat16":
            return values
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
