"""The entry point inside an environment. It is started by path, so nothing of ours is installed there."""

import importlib
import importlib.util
import os
import sys

PACKAGE = "tensorcase_worker"


def main() -> None:
    here = os.path.dirname(os.path.abspath(__file__))
    # Neither our modules nor the controller's site-packages may shadow the environment's.
    sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) != os.path.realpath(here)]
    spec = importlib.util.spec_from_file_location(PACKAGE, os.path.join(here, "__init__.py"))
    assert spec is not None
    sys.modules[PACKAGE] = importlib.util.module_from_spec(spec)
    importlib.import_module(f"{PACKAGE}.{sys.argv[1]}").main(*sys.argv[2:])


if __name__ == "__main__":
    main()
