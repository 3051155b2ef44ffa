"""Which plain scripts cannot tell a fork from a new interpreter."""

import ast
import re

from tensorcase.known_bugs.cases import reader
from tensorcase.known_bugs.cases.case import Case
from tensorcase.runtime.environments.recipes import FRAMEWORKS

INERT = {"__future__", "collections", "contextlib", "copy", "dataclasses", "functools", "itertools", "math", "numpy"}
INERT |= {"operator", "random", "sys", "typing", *FRAMEWORKS}
# Ways to reach the process, its threads or its imports through those modules, or to leave something for the next run.
REACHES = re.compile(
    r"\bsys\b(?!\.(exit|stderr|stdout)\b)|\b(os|eval|exec|open)\b|__(import|builtins|dict|globals)__"
    r"|process|thread|worker|fork|spawn|distributed|compile|jit|cuda|ctypes|signal|profil|save|dump|file|memmap",
    re.IGNORECASE,
)


def is_harmless(case: Case) -> bool:
    if not case.plain or "pytest" in case.extras:  # which would bring a conftest.py
        return False
    try:
        code = ast.unparse(ast.parse(case.source))  # without its comments
    except (SyntaxError, ValueError, RecursionError):
        return False
    return reader.imports(code) <= INERT and not REACHES.search(code.replace("import sys\n", ""))
