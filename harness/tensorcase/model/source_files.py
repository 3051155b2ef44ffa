"""Whose a source file is: ours, an installed package's, or the user's."""

import os

ROOT = os.path.dirname(os.path.dirname(__file__))
# The packages that run inside an environment. They keep to Python 3.7, NumPy and relative imports.
INSIDE = ("model", "frameworks", "engine", "runtime/worker", "runtime/confinement", "recorder/agent", "recorder/copier")
OUR_FOLDERS = tuple(os.path.join(ROOT, package, "") for package in INSIDE)
ENTRY = os.path.join(ROOT, "runtime", "worker", "main.py")  # the script that starts any of them
STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep


def is_ours(file: str) -> bool:
    """Whether a file is one of ours that runs inside an environment."""
    return file.startswith(OUR_FOLDERS)


def is_installed(file: str) -> bool:
    return "-packages" + os.sep in file or file.startswith(STANDARD_LIBRARY)
