"""A callback for the moment at which a module has been imported."""

from __future__ import annotations

import importlib.util
import sys
from types import ModuleType
from typing import Any, Callable


def after_import(name: str, then: Callable[[ModuleType], None]) -> None:
    """Call `then` with a module once it has been imported.

    The import is left to the program, since it may set variables or a path beforehand.
    """
    if name in sys.modules:
        then(sys.modules[name])
    else:
        sys.meta_path.insert(0, _Finder(name, then))


class _Finder:
    """An entry of `sys.meta_path` that finds one module as usual, and has its loader call back afterwards."""

    def __init__(self, name: str, then: Callable[[ModuleType], None]) -> None:
        self._name, self._then = name, then
        self._is_waiting = True

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name != self._name or not self._is_waiting:
            return None
        self._is_waiting = False
        try:
            spec: Any = importlib.util.find_spec(name)
        finally:
            self._is_waiting = True  # this may be no import, but a library asking whether it is installed
        if spec is None or not spec.origin:
            return spec
        execute = spec.loader.exec_module

        def execute_and_tell(module: ModuleType) -> None:
            execute(module)
            if self._is_waiting and module.__name__ == name:  # one loader may serve many modules
                self._is_waiting = False
                self._then(module)

        spec.loader.exec_module = execute_and_tell
        return spec
