"""The framework of a check: the one that the caller has imported, and whose tensors are among the arguments."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from tensorcase import frameworks
from tensorcase.frameworks.check_support import CheckSupport


@dataclass(frozen=True)
class CallersFramework:
    """A framework that supports `check`, as the caller's own process has imported it."""

    name: str
    support: CheckSupport

    @property
    def adapter(self) -> frameworks.Adapter:
        adapter = frameworks.create(self.name, "cpu")
        adapter.module = sys.modules[self.name]
        return adapter

    def evaluate(self, source: str, **names: Any) -> Any:
        """Return the value of an expression in the emitter's names and these."""
        return self.adapter.emitter().evaluate(source, **names)

    def is_layer(self, value: Any) -> bool:
        return isinstance(value, self.evaluate(self.adapter.emitter_class.layer))


def of(values: Iterable[Any]) -> CallersFramework | None:
    """Return the framework of the first tensor, among those that support `check` and that the caller has imported."""
    imported = [
        CallersFramework(each.name, each.check_support)
        for each in frameworks.adapter_classes()
        if each.check_support and sys.modules.get(each.name)
    ]
    emitters = [(each, each.adapter.emitter()) for each in imported]
    return next((each for value in values for each, emitter in emitters if emitter.is_tensor(value)), None)


def supported() -> str:
    """Return the frameworks that support `check`, in words, as in "torch, Paddle or Jittor"."""
    *others, last = (each.title for each in frameworks.adapter_classes() if each.check_support)
    return f"{', '.join(others)} or {last}"


def kernel_cache_variables() -> list[str]:
    """Return the variables that say where kernels are kept, of every framework, since a function may use several."""
    return [name for each in frameworks.adapter_classes() for name in each.kernel_cache_variables]
