"""The entry point inside an environment. It is started by path, so nothing of ours is installed there."""

import importlib
import importlib.util
import os
import sys
from types import ModuleType

PACKAGE = "tensorcase_worker"
HERE = os.path.dirname(os.path.abspath(__file__))
ROOT = os.path.dirname(os.path.dirname(HERE))


def load(name: str) -> ModuleType:
    """Import one of our modules, under a package name that no installed tensorcase has, and leave the path alone."""
    spec = importlib.util.spec_from_file_location(PACKAGE, os.path.join(ROOT, "__init__.py"))
    assert spec is not None
    sys.modules[PACKAGE] = importlib.util.module_from_spec(spec)
    return import_own(PACKAGE, f".{name}")


def import_own(package: str, name: str) -> ModuleType:
    """Import a module of ours, and save its bytecode. A worker saves no other, or a user's folders would fill."""
    before = sys.dont_write_bytecode
    sys.dont_write_bytecode = False
    try:
        return importlib.import_module(name, package)
    finally:
        sys.dont_write_bytecode = before


if __name__ == "__main__":
    # Neither our modules nor the controller's site-packages may shadow the environment's.
    sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) != os.path.realpath(HERE)]
    load(sys.argv[1]).main(*sys.argv[2:])
