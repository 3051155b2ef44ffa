"""The runner of a notebook's cells, as the `__main__` of a watched program."""

from __future__ import annotations

import builtins
import linecache
import os
import sys
from types import ModuleType
from typing import Any

from .request import RunRequest


def main(folder: str) -> None:
    request = RunRequest.load(folder)
    path, source = os.path.abspath(request.words[0]), str(request.cells)
    sys.argv = list(request.words)
    sys.path.insert(0, os.path.dirname(os.path.realpath(path)))
    linecache.cache[path] = len(source), None, source.splitlines(True), path  # the file's own lines are JSON
    vars(builtins)["display"] = _display
    module = sys.modules["__main__"] = ModuleType("__main__")
    module.__file__ = path
    exec(compile(source, path, "exec", dont_inherit=True), vars(module))


def _display(*values: Any, **options: Any) -> None:
    for value in values:
        sys.displayhook(value)
