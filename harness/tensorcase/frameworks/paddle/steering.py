"""How `compare` steers a program of Paddle."""

from __future__ import annotations

import importlib
from typing import Any, ContextManager, Mapping, Sequence

from ..adapter import Operators, operator_names
from ..hooks import Hooks
from ..steering import LayerForm, LayerReceiver, Steering
from ..training import Optimizer

CONVOLUTION = "stride=_stride padding=_padding dilation=_dilation groups=_groups data_format=_data_format"
BATCH_NORM = LayerForm("batch_norm", "_mean _variance weight bias", "training momentum=_momentum epsilon=_epsilon")
SETTINGS = {"momentum": "_momentum", "nesterov": "_use_nesterov", "eps": "_epsilon", "rho": "_rho", "alpha": "_rho"}


class PaddleSteering(Steering):
    """The steering of Paddle."""

    linear_takes_inputs_first = True

    def __init__(self, hooks: Hooks) -> None:
        super().__init__(hooks)
        self.functional, self.optimizer_class = self.module.nn.functional, self.module.optimizer.Optimizer
        self._has_strides = hasattr(self.module.Tensor, "offset")

    def listen(self, receiver: LayerReceiver, *, is_port: bool) -> None:
        super().listen(receiver, is_port=is_port)
        inner = importlib.import_module("paddle.tensor")  # its layers call the native functions by their names here
        names = [name for name in operator_names(inner) if hasattr(self.module, name)]
        self.hooks.wrap_operators([Operators(inner, "paddle", names)], receiver.on_call)

    def _batch_makers(self) -> list[Operators]:
        loaders = importlib.import_module(
            self.module.io.get_worker_info.__module__.replace("worker", "dataloader_iter")
        )
        return [Operators(each, "", ["__next__"]) for each in loaders._DataLoaderIterBase.__subclasses__()]

    def _checkpointers(self) -> list[tuple[Any, str]]:
        fleet = importlib.import_module("paddle.distributed.fleet")
        return [(each, "recompute") for each in (fleet, fleet.utils)]

    def _layers(self) -> Mapping[type, LayerForm]:
        layers = self.module.nn
        convolutions = {f"Conv{rank}D": LayerForm(f"conv{rank}d", "weight bias", CONVOLUTION) for rank in (1, 2, 3)}
        return {getattr(layers, name): form for name, form in {**convolutions, "BatchNorm": BATCH_NORM}.items()}

    def memory(self, tensor: Any) -> Any:
        if not (tensor.is_dense() and tensor._is_initialized() and tensor.place.is_cpu_place()):
            return None
        return self._array_at(tensor, tensor.strides if self._has_strides and not tensor.is_contiguous() else None)

    def _overwrite_slowly(self, tensor: Any, values: Any) -> None:
        if values.size:
            source = self.made_like(tensor, values, self.dtype(tensor))
            tensor.detach().get_tensor()._copy_from(source.get_tensor(), tensor.place)

    def made_like(self, tensor: Any, values: Any, dtype: str) -> Any:
        return self.module.to_tensor(values.copy(), place=tensor.place).astype(dtype)

    def is_on_gpu(self, tensor: Any) -> bool:
        return bool(tensor._is_initialized() and tensor.place.is_gpu_place())

    def is_parameter(self, tensor: Any) -> bool:
        return hasattr(tensor, "trainable")

    def is_weight(self, tensor: Any) -> bool:
        return self.is_parameter(tensor) or (not tensor.stop_gradient and tensor.is_leaf)

    def recording_graph(self) -> ContextManager[Any]:
        return self.module.set_grad_enabled(True)  # type: ignore[no-any-return]

    def as_leaf(self, tensor: Any) -> Any:
        tensor.stop_gradient = False
        return tensor

    def gradients(self, results: Sequence[Any], incoming: Sequence[Any], leaves: Sequence[Any]) -> Sequence[Any]:
        return list(self.module.grad(list(results), list(leaves), list(incoming), allow_unused=True))

    def weights_of(self, optimizer: Optimizer) -> list[Any]:
        groups = optimizer.native._parameter_list or ()
        return [each for given in groups for each in (given["params"] if isinstance(given, dict) else [given])]

    def settings_of(self, optimizer: Optimizer) -> list[dict[str, Any]]:
        native = optimizer.native
        settings = {name: getattr(native, own, None) for name, own in SETTINGS.items()}
        if hasattr(native, "_beta1"):
            settings["betas"] = native._beta1, native._beta2
        decay = getattr(native, "_weight_decay", None) if optimizer.name == "AdamW" else native.regularization
        decay = getattr(decay, "_coeff", decay) or getattr(native, "_regularization_coeff", 0)
        decays = [each.get("weight_decay", decay) for each in native._param_groups if isinstance(each, dict)] or [decay]
        decays += [0] if getattr(native, "_apply_decay_param_fun", None) else []
        return [{"lr": native.get_lr(), "weight_decay": getattr(each, "_coeff", each), **settings} for each in decays]


STEERING = PaddleSteering
