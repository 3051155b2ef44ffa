"""How `compare` steers a program of Jittor. Each result is computed at once, so kernels fuse only within a call."""

from __future__ import annotations

import importlib
import math
from typing import Any, ContextManager, Mapping, Sequence

import numpy as np

from ..adapter import Operators
from ..hooks import Hooks
from ..steering import LayerForm, LayerReceiver, Steering, Tap
from ..training import Optimizer

CONVOLUTION = "stride padding dilation groups"
POOL = "kernel_size stride padding ceil_mode"
LAYERS = {
    "Conv": LayerForm("conv2d", "weight bias", CONVOLUTION),
    "Conv1d": LayerForm("conv1d", "weight bias"),
    "Conv3d": LayerForm("conv3d", "weight bias", CONVOLUTION),
    "ConvTranspose": LayerForm("conv_transpose2d", "weight bias", f"{CONVOLUTION} output_padding"),
    "Linear": LayerForm("linear", "weight bias"),
    "Embedding": LayerForm("embedding", "weight"),
    "BatchNorm": LayerForm("batch_norm", "running_mean running_var weight bias", "training=is_train momentum eps"),
    "LayerNorm": LayerForm("layer_norm", "normalized_shape weight bias", "eps"),
    "GroupNorm": LayerForm("group_norm", "num_groups weight bias", "eps"),
    "Pool": LayerForm("max_pool2d", "", POOL),
    "AdaptiveAvgPool2d": LayerForm("adaptive_avg_pool2d", "", "output_size"),
    "Dropout": LayerForm("dropout", "", "p is_train"),
    "Dropout2d": LayerForm("dropout2d", "", "p is_train"),
}
AVERAGE_POOL = LayerForm("avg_pool2d", "", f"{POOL} count_include_pad")
# Its functions that have no method, and so are not among the adapter's.
FUNCTIONS = """
    arange array64 bernoulli bmm cat einsum empty full full_like linspace multinomial normal ones ones_like rand
    rand_like randint randint_like randn randn_like random randperm zeros zeros_like
"""
SETTINGS = ("lr", "momentum", "weight_decay", "dampening", "nesterov", "eps", "betas")


class JittorSteering(Steering):
    """The steering of Jittor. It has no class of parameters, so a weight is what a layer or an optimizer was given."""

    functional_prefix = "nn"
    layer_method = "execute"

    def __init__(self, hooks: Hooks) -> None:
        super().__init__(hooks)
        self.functional, self.optimizer_class = self.module.nn, self.module.optim.Optimizer
        self._weights: dict[int, Any] = {}
        self._tapped = _tapping_function(self.module)

    def listen(self, receiver: LayerReceiver, *, is_port: bool) -> None:
        super().listen(receiver, is_port=is_port)
        jt = self.module
        functions = [name for name in FUNCTIONS.split() if hasattr(jt, name)]
        self.hooks.wrap_operators([Operators(jt, "jt", functions)], receiver.on_call)
        self.hooks.wrap_steps(self.optimizer_class, receiver)

    def _batch_makers(self) -> list[Operators]:
        return [Operators(importlib.import_module("jittor.dataset").Dataset, "", ["to_jittor"])]

    def _layers(self) -> Mapping[type, LayerForm]:
        return {getattr(self.functional, name): form for name, form in LAYERS.items()}

    def _form_of(self, layer: Any, usual: LayerForm) -> LayerForm:
        self._note_weights([getattr(layer, name) for name in usual.tensors.split()])
        return AVERAGE_POOL if getattr(layer, "op", None) == "mean" else usual

    def on_optimizer(self, optimizer: Any) -> None:
        super().on_optimizer(optimizer)
        self._note_weights([each for each in self.weights_of(Optimizer(optimizer)) if not each.is_stop_grad()])

    def _note_weights(self, values: Sequence[Any]) -> None:
        self._weights.update((id(each), each) for each in values if isinstance(each, self.module.Var))

    def dtype(self, tensor: Any) -> str:
        return str(tensor.dtype)

    def memory(self, tensor: Any) -> Any:
        return tensor.data if self.dtype(tensor) in self.emitter.dtypes and tensor.numel() else None

    def values(self, tensor: Any) -> Any:
        return self.memory(tensor)

    def _overwrite_slowly(self, tensor: Any, values: Any) -> None:
        """Do nothing, since only a Var without values has no memory."""

    def copied(self, tensor: Any) -> Any:
        return tensor.copy()  # a clone shares its memory

    def made_like(self, tensor: Any, values: Any, dtype: str) -> Any:
        return self.module.array64(np.array(values, dtype, order="C")).stop_grad()

    def version(self, tensor: Any) -> int:
        return int(tensor.id)

    def is_on_gpu(self, tensor: Any) -> bool:
        return bool(self.module.flags.use_cuda)

    def is_parameter(self, tensor: Any) -> bool:
        return id(tensor) in self._weights

    def flows(self, tensor: Any) -> bool:
        return not (tensor.is_stop_grad() or self.module.flags.no_grad) and "float" in self.dtype(tensor)

    def tap(self, tensor: Any, tap: Tap) -> None:
        tensor.swap(self._tapped(tap)(tensor))

    def tap_weight(self, weight: Any, tap: Tap) -> None:
        """Do nothing, since its backward passes store no gradient."""

    def recording_graph(self) -> ContextManager[Any]:
        return self.module.enable_grad()  # type: ignore[no-any-return]

    def as_leaf(self, tensor: Any) -> Any:
        return tensor.start_grad()

    def gradients(self, results: Sequence[Any], incoming: Sequence[Any], leaves: Sequence[Any]) -> Sequence[Any]:
        loss = sum((result * sent).sum() for result, sent in zip(results, incoming))
        return list(self.module.core.grad(loss, list(leaves), True))

    def weights_of(self, optimizer: Optimizer) -> list[Any]:
        return [weight for group in optimizer.native.param_groups for weight in group["params"]]

    def settings_of(self, optimizer: Optimizer) -> list[dict[str, Any]]:
        groups = [{**vars(optimizer.native), **each} for each in optimizer.native.param_groups]
        return [{name: group[name] for name in SETTINGS if name in group} for group in groups]

    def least_gradient(self, optimizer: Optimizer) -> float:
        """Its Adam adds `eps` before the correction of bias, which makes that larger."""
        native = optimizer.native
        return float(native.eps / math.sqrt(1 - native.betas[1])) if optimizer.name == "Adam" else 0.0


def _tapping_function(jt: Any) -> Any:
    """Return a class of functions that do nothing forward, and pass the gradient through a tap."""

    def start(function: Any, tap: Tap) -> None:
        function.tap = tap

    def backward(function: Any, gradient: Any) -> Any:
        other = None if gradient is None else function.tap(gradient)
        return gradient if other is None else other

    return type("Tapped", (jt.Function,), {"__init__": start, "execute": lambda function, x: x, "grad": backward})


STEERING = JittorSteering
