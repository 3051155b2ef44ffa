"""Tell which frameworks an interpreter has, without importing any."""

from __future__ import annotations

import importlib.util
import json


def main(*names: str) -> None:
    specs = {name: importlib.util.find_spec(name) for name in names}
    # A bare folder called `k2` on the path is a namespace package, not k2.
    print(json.dumps([name for name, spec in specs.items() if spec and spec.has_location]))
