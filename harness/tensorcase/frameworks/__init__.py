"""The registry of frameworks. Each has a folder of its name, and importing that does not import the framework."""

from __future__ import annotations

import importlib

from .adapter import Adapter
from .emitter import Emitter

__all__ = ["NAMES", "Adapter", "Emitter", "create"]

NAMES = (
    "torch",
    "paddle",
    "jittor",
    "k2",
)


def create(framework: str, device: str) -> Adapter:
    adapter: Adapter = importlib.import_module(f"{__name__}.{framework}.adapter").ADAPTER(device)
    return adapter
