"""How Jittor's calls reach the recorder. No hook marks the steps of its backward pass, so only forward is followed."""

from __future__ import annotations

import functools
import importlib
from typing import Any, Iterable, Sequence

from ..adapter import Adapter
from ..hooks import Hooks, Interception, Receiver
from ..wrappers import Callee


class JittorHooks(Hooks):
    """The hooks for Jittor, whose results are computed lazily."""

    helper_packages = ("jittor_utils",)
    is_readable = False  # reading a Var changes how kernels are fused

    def __init__(self, adapter: Adapter, interception: Interception) -> None:
        super().__init__(adapter, interception)
        self.tensor_class, self.layer_class = self.module.Var, self.module.Module
        self.option_classes = (self.module.NanoString,)

    def _install_unobtrusively(self, receiver: Receiver) -> None:
        super()._install_unobtrusively(receiver)
        callee = Callee(self.module.grad, "jt", "grad")

        @functools.wraps(callee.function)
        def grad(loss: Any, targets: Any, *more: Any, **keywords: Any) -> Any:
            gradients = receiver.on_backward(callee, (loss, targets, *more), keywords)
            receiver.on_unseen("the values of Jittor's gradients")
            return gradients

        self.module.grad = grad

    def _loaders(self) -> list[Any]:
        return [importlib.import_module("jittor.dataset").Dataset]

    def facts(self, tensor: Any) -> tuple[Any, ...] | None:
        return tuple(tensor.uncertain_shape), (), False, str(tensor.dtype)

    def values(self, tensor: Any) -> Any:
        return tensor.numpy()

    def is_hookable(self, tensor: Any) -> bool:
        return False

    def finish(self, result: Any) -> None:
        for each in result if isinstance(result, (tuple, list)) else [result]:
            if isinstance(each, self.tensor_class):
                each.sync()

    def returned_gradients(self, arguments: Sequence[Any], result: Any) -> Iterable[tuple[Any, Any]]:
        targets = arguments[1]
        return zip(targets, result) if isinstance(targets, (list, tuple)) else [(targets, result)]


HOOKS = JittorHooks
