"""How `compare` steers a program of torch."""

from __future__ import annotations

import functools
import importlib
from contextlib import suppress
from typing import Any, Callable, ContextManager, Sequence

import numpy as np

from ..adapter import Operators
from ..hooks import Hooks
from ..steering import LayerReceiver, Steering
from ..training import Optimizer
from ..wrappers import Callee
from .hooks import TorchHooks
from .optimizers import IMPLEMENTATIONS

TRANSFORMS = ("vmap", "grad", "grad_and_value", "jacrev", "jacfwd", "hessian")


class TorchSteering(Steering):
    """The steering of torch, each of whose layers makes one call."""

    hooks: TorchHooks

    def __init__(self, hooks: Hooks) -> None:
        super().__init__(hooks)
        torch = self.module
        self.optimizer_class = torch.optim.Optimizer
        self._plain, self._strided = (torch.Tensor, torch.nn.Parameter), torch.strided
        self._has_lazy_signs = hasattr(torch.Tensor, "is_neg")

    def listen(self, receiver: LayerReceiver, *, is_port: bool) -> None:
        self.hooks.keeps_fast_paths = not is_port  # a whole transformer layer is one call there
        super().listen(receiver, is_port=is_port)
        for owner in filter(None, [self.module, getattr(self.module, "func", None)]):
            for name in TRANSFORMS:
                if hasattr(owner, name):
                    setattr(owner, name, self._transforming(getattr(owner, name), name, receiver))

    def _transforming(self, transform: Callable[..., Any], name: str, receiver: LayerReceiver) -> Callable[..., Any]:
        """Wrap a transform such as `vmap`. No tensor inside what it makes can be read, so that is one call."""
        hooks = self.hooks

        @functools.wraps(transform)
        def wrapped(*given: Any, **options: Any) -> Any:
            function = transform(*given, **options)

            @functools.wraps(function)
            def call(*arguments: Any, **keywords: Any) -> Any:
                if hooks.is_being_compiled() or hooks.thread.busy:
                    return function(*arguments, **keywords)
                return receiver.on_layer(Callee(function, "torch.func", name, function), function, arguments, keywords)

            return function if hooks.is_being_compiled() else call

        return wrapped

    def _batch_makers(self) -> list[Operators]:
        loaders = importlib.import_module("torch.utils.data.dataloader")
        return [Operators(loaders._BaseDataLoaderIter, "", ["__next__"])]

    def _checkpointers(self) -> list[tuple[Any, str]]:
        return [(importlib.import_module("torch.utils.checkpoint"), "checkpoint")]

    def memory(self, tensor: Any) -> Any:
        if type(tensor) not in self._plain or tensor.is_cuda or tensor.layout != self._strided:
            return None
        if self._has_lazy_signs and (tensor.is_conj() or tensor.is_neg() or getattr(tensor, "is_nested", False)):
            return None
        try:
            return self._array_at(tensor, None if tensor.is_contiguous() else tensor.stride())
        except RuntimeError:  # it has no storage
            return None

    def _overwrite_slowly(self, tensor: Any, values: Any) -> None:
        if 0 in tensor.stride():  # a copy into it would be refused
            tensor.data = tensor.data.contiguous()
        tensor.data.copy_(self.module.from_numpy(values))

    def made_like(self, tensor: Any, values: Any, dtype: str) -> Any:
        return self.module.from_numpy(values.copy()).to(tensor.device, getattr(self.module, dtype))

    def is_on_gpu(self, tensor: Any) -> bool:
        return bool(tensor.is_cuda)

    def is_parameter(self, tensor: Any) -> bool:
        return isinstance(tensor, self._plain[1])

    def is_weight(self, tensor: Any) -> bool:
        return self.is_parameter(tensor) or (tensor.requires_grad and not self.flows(tensor) and _is_leaf(tensor))

    def flows(self, tensor: Any) -> bool:
        try:
            return tensor.grad_fn is not None
        except RuntimeError:  # a view that was made without gradients will not say
            return False

    def recording_graph(self) -> ContextManager[Any]:
        return self.module.enable_grad()  # type: ignore[no-any-return]

    def as_leaf(self, tensor: Any) -> Any:
        return tensor.requires_grad_()

    def gradients(self, results: Sequence[Any], incoming: Sequence[Any], leaves: Sequence[Any]) -> Sequence[Any]:
        return list(self.module.autograd.grad(results, leaves, incoming, allow_unused=True))

    def takes_one_step(self, optimizer: Optimizer) -> bool:
        return optimizer.is_judged_whole

    def weights_of(self, optimizer: Optimizer) -> list[Any]:
        return [weight for group in optimizer.native.param_groups for weight in group["params"]]

    def settings_of(self, optimizer: Optimizer) -> list[dict[str, Any]]:
        left_out = "params", "param_names", "initial_lr", *IMPLEMENTATIONS
        return [
            {name: group[name] for name in group if name not in left_out} for group in optimizer.native.param_groups
        ]

    def as_with_dropout(self, attention: Callable[..., Any]) -> Callable[..., Any]:
        """On the CPU, only the plainest kernel has dropout."""
        kernels = getattr(self.module.backends, "cuda", None)  # whose switches hold for the CPU too
        if not hasattr(kernels, "enable_flash_sdp") or self.hooks.uses_cuda():
            return attention
        return functools.partial(_without_flash, kernels, attention)

    def random_state(self) -> bytes | None:
        return bytes(self.hooks.random_state())

    def set_random_state(self, state: bytes) -> None:
        torch = self.module
        with suppress(RuntimeError):
            tensor = torch.from_numpy(np.frombuffer(state, "uint8").copy())
            (torch.cuda if self.hooks.uses_cuda() else torch).set_rng_state(tensor)


def _without_flash(kernels: Any, attention: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    was_enabled = kernels.flash_sdp_enabled()
    kernels.enable_flash_sdp(False)
    try:
        return attention(*arguments, **keywords)
    finally:
        kernels.enable_flash_sdp(was_enabled)


def _is_leaf(tensor: Any) -> bool:
    """Whether a tensor without history owns its memory, as a view of a weight under `no_grad` does not."""
    return tensor._base is None or not tensor._base.requires_grad


STEERING = TorchSteering
