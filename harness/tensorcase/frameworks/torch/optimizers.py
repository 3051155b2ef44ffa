"""A step of one of torch's optimizers, as source that takes the same step for one parameter."""

from __future__ import annotations

import inspect
import sys
from typing import Any, Iterator, Mapping, Sequence

from ..training import Optimizer, Step, Update

# Each of these treats every parameter on its own, in one pass.
SEPARABLE = ("SGD", "Adam", "AdamW", "Adagrad", "Adamax", "NAdam", "RAdam", "Adadelta", "RMSprop", "Rprop", "ASGD")
IMPLEMENTATIONS = ("foreach", "fused", "capturable")
USUAL_ELEMENTS = 1 << 14  # the size of the parameter that stands for its kind
MOST_UPDATES = 8


class TorchOptimizer(Optimizer):
    """One of torch's optimizers, or a subclass of one."""

    def __init__(self, optimizer: Any) -> None:
        super().__init__(optimizer)
        self._torch: Any = sys.modules["torch"]
        self._is_torchs = type(optimizer) is getattr(self._torch.optim, self.name, None)
        self.is_judged_whole = self._is_torchs and self.name in SEPARABLE

    def _given(self) -> Iterator[tuple[Mapping[str, Any], Any]]:
        """Yield each parameter that has a dense gradient, after its group. A loss scaler may have the step skipped."""
        if getattr(self.native, "found_inf", None) is None:
            for group in self.native.param_groups:
                yield from ((group, each) for each in group["params"] if _is_dense(each.grad))

    def moving(self) -> Iterator[tuple[Any, Any]]:
        """Another's optimizer may keep what rounding drops, and add it later."""
        return ((each, each.grad) for group, each in self._given() if self._is_torchs and float(group["lr"]) > 0)

    def updates(self) -> Sequence[Update]:
        chosen: dict[Any, tuple[Mapping[str, Any], Any]] = {}
        given = sorted(self._given(), key=lambda pair: abs(pair[1].numel().bit_length() - USUAL_ELEMENTS.bit_length()))
        for group, weight in given if self.is_judged_whole else ():
            kind = id(group), weight.dtype, weight.is_contiguous(), weight.grad.is_contiguous(), weight.device
            chosen.setdefault(kind, (group, weight))
        return [self._update(*each) for each in list(chosen.values())[:MOST_UPDATES]]

    def _update(self, group: Mapping[str, Any], weight: Any) -> Update:
        state = self.native.state.get(weight, {})
        arrays = {key: each for key, each in state.items() if self._is_like(weight, key, each)}
        before = ", ".join(f"{key}={key if key in arrays else self._source(each)}" for key, each in state.items())
        options = {key: group[key] for key, usual in _defaults(type(self.native)) if group.get(key, usual) is not usual}
        spelt = {key: self._source(each) for key, each in {"lr": group["lr"], **options}.items()}

        def finish() -> Step:
            after = self.native.state.get(weight, {})
            keys = [key for key, each in after.items() if self._is_like(weight, key, each)]
            plain = {key: each for key, each in spelt.items() if key not in IMPLEMENTATIONS}
            if weight.is_cuda and "foreach" in group:  # where it is the default
                plain["foreach"] = "False"
            source, plain_source = (self._step(each, before, keys) for each in (spelt, plain))
            return Step(source, plain_source, [weight, *(after[key] for key in keys)])

        return Update({"weight": weight, "slope": weight.grad, **arrays}, finish)

    def _step(self, options: Mapping[str, str], state: str, results: Sequence[str]) -> str:
        arguments = ", ".join(f"{key}={each}" for key, each in options.items())
        statements = [
            "parameter = torch.nn.Parameter(weight)",
            "parameter.grad = slope",
            f"optimizer = torch.optim.{self.name}([parameter], {arguments})",
            f"optimizer.state[parameter].update({state})" if state else "",
            "optimizer.step()",
            "[parameter.detach()" + "".join(f', optimizer.state[parameter]["{key}"]' for key in results) + "]",
        ]
        return "; ".join(filter(None, statements))

    def _is_like(self, weight: Any, key: str, value: Any) -> bool:
        """Whether a part of the state has an element for each of the parameter's, as a count of steps has not."""
        return isinstance(value, self._torch.Tensor) and value.shape == weight.shape and key != "step"

    def _source(self, value: Any) -> str:
        if isinstance(value, self._torch.Tensor):
            return f"torch.tensor({value.item()!r}{', device=device' if value.is_cuda else ''})"
        if isinstance(value, (tuple, list)):
            return f"({', '.join(map(self._source, value))})"
        return repr(value.item() if hasattr(value, "item") else value)


def _is_dense(gradient: Any) -> bool:
    return gradient is not None and type(gradient) is sys.modules["torch"].Tensor and not gradient.is_sparse


def _defaults(kind: type) -> list[tuple[str, Any]]:
    """Return each option of an optimizer's class, with its default."""
    return [(name, each.default) for name, each in inspect.signature(kind).parameters.items() if name != "params"]
