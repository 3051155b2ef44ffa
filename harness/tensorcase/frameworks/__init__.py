"""The registry of frameworks. Each has a folder of its name, and importing that does not import the framework."""

from __future__ import annotations

import importlib
from types import ModuleType

from .adapter import Adapter
from .emitter import Emitter

__all__ = ["NAMES", "Adapter", "Emitter", "adapter_class", "adapter_classes", "create", "optional_part"]

# Each is the module that a script imports. Matrices, tables and messages list them in this order.
NAMES = (
    "torch",
    "paddle",
    "k2",
    "jittor",
)


def adapter_class(framework: str) -> type[Adapter]:
    """Return a framework's adapter class, whose attributes can be read without the framework being installed."""
    found: type[Adapter] = importlib.import_module(f"{__name__}.{framework}.adapter").ADAPTER
    return found


def adapter_classes() -> list[type[Adapter]]:
    """Return every framework's adapter class, in the registry's order."""
    return [adapter_class(name) for name in NAMES]


def create(framework: str, device: str) -> Adapter:
    """Return an adapter for a framework on a device. The framework is imported only by `Adapter.load`."""
    return adapter_class(framework)(device)


def optional_part(framework: str, part: str) -> ModuleType | None:
    """Return a module of a framework's folder, such as `advice`, or None if the framework does without it."""
    name = f"{__name__}.{framework}.{part}"
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if error.name != name:
            raise
        return None
