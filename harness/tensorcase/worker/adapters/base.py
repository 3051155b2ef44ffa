"""What the worker needs from a framework."""

from __future__ import annotations

import importlib
import signal
from abc import ABC, abstractmethod
from typing import Any

from .dialect import Dialect

FATAL_SIGNALS = (signal.SIGSEGV, signal.SIGBUS, signal.SIGFPE, signal.SIGILL, signal.SIGABRT)


class Adapter(ABC):
    name: str  # the module to import
    dialect_class: type[Dialect]

    def __init__(self, device: str) -> None:
        self.device = device
        self.module: Any = None

    @property
    def forkable(self) -> bool:
        """Whether a child can use the framework that its parent imported."""
        return True

    def configure(self) -> None:  # noqa: B027
        """Set the environment variables that must precede the import."""

    def load(self) -> None:
        """Import the framework. This may run in the parent, so it must start no threads and no device."""
        if self.module is None:
            self.module = importlib.import_module(self.name)
            # Frameworks' own handlers hang, or turn the signal into another ending.
            for number in FATAL_SIGNALS:
                signal.signal(number, signal.SIG_DFL)
            self.after_import()

    def after_import(self) -> None:  # noqa: B027
        """Choose the device."""

    def prepare_for_sweep(self) -> None:  # noqa: B027
        """Import, in the parent, what each child's first backward pass otherwise would."""

    def dialect(self) -> Dialect:
        return self.dialect_class(self.module)

    def version(self) -> str:
        return str(self.module.__version__)

    def synchronize(self) -> None:  # noqa: B027
        """Finish deferred work, so that its errors are raised now."""

    def reason(self, text: str, output: str) -> str:
        """The real reason for a failure, from the exception's text and the native output."""
        return text

    @abstractmethod
    def has_cuda(self) -> bool: ...

    @abstractmethod
    def product_and_gradient(self, x: Any, w: Any) -> tuple[Any, Any]:
        """`x @ w`, and the gradient of its squared sum with respect to `w`; NumPy arrays in and out."""

    def own_health_comparisons(self) -> list[tuple[str, Any, Any]]:
        """(what, got, wanted) for whatever a matrix product does not exercise."""
        return []
