"""What a plain script holds that `python` alone would not run. The controller asks too, to know if it needs pytest."""

from __future__ import annotations

import ast
import os
import pkgutil
import re
from typing import NamedTuple

from .... import frameworks
from .idleness import why_idle
from .syntax import FUNCTIONS, FunctionNode, guarded_name, is_generator, last_name, required_parameters, top_level

PAIR = ("control", "trigger")
FIXTURES = {"tmp_path", "tmpdir", "monkeypatch", "capsys", "capfd", "caplog", "recwarn", "request"}


class Outline(NamedTuple):
    """The tests and the entry points that a script's source shows."""

    test_functions: list[str]
    defined: list[str]
    has_tests: bool
    needs_pytest: bool
    has_main: bool  # an `if __name__ == "__main__"`
    pair: list[str]  # those of control and trigger that are left for us to call
    idle: str | None  # why running it tests nothing, unless it has one of those


def of(tree: ast.Module, path: str) -> Outline:
    """Return the outline of the script at `path`."""
    script = top_level(tree)
    unused = script.unused()
    idle = None if _is_test_of_imports(tree) else why_idle(script)
    imports_pytest = _imports(tree, "pytest")

    # A training script's `def test(model, loader)` is no test.
    is_test_file = bool(imports_pytest or idle or re.match(r"test_|.*_test\.py$", os.path.basename(path)))

    def is_test(function: FunctionNode) -> bool:
        required = required_parameters(function)
        if not (function.name.startswith("test") and (is_test_file or FIXTURES.issuperset(required))):
            return False
        return function.name != "test" or imports_pytest or bool(idle and not required)

    functions = [each for each in unused.values() if isinstance(each, FUNCTIONS) and is_test(each)]
    classes = [each for each in script.defined.values() if isinstance(each, ast.ClassDef)]
    cases = [each for each in classes if _has_test_base(each) or (each.name in unused and _has_test_method(each))]
    has_tests = bool(functions or cases)

    neighbours = [os.path.join(os.path.dirname(path), name) for name in ("conftest.py", "__init__.py")]
    beyond_unittest = [
        any(required_parameters(each) or is_generator(each) for each in functions),
        any(each.name.startswith("Test") and not _has_test_base(each) for each in cases),
        any(re.fullmatch(r"(setup|teardown)(_module|_function)?", name) for name in unused),
        any(map(os.path.exists, neighbours)),
    ]
    return Outline(
        test_functions=[each.name for each in functions],
        defined=list(script.defined),
        has_tests=has_tests,
        needs_pytest=imports_pytest or (has_tests and any(beyond_unittest)),
        has_main=any(guarded_name(each) == "__main__" for each in tree.body),
        pair=[name for name in PAIR if isinstance(unused.get(name), FUNCTIONS) and "trigger" in unused],
        idle=idle,
    )


def _is_test_of_imports(tree: ast.Module) -> bool:
    """Whether a script is nothing but imports, of more than the health check has already imported."""
    if not all(isinstance(each, (ast.Import, ast.ImportFrom)) for each in tree.body):
        return False
    checked = {"numpy", *(each.name for each in pkgutil.iter_modules(frameworks.__path__))}
    return any(alias.name not in checked for each in tree.body for alias in getattr(each, "names", ()))


def _imports(tree: ast.Module, module: str) -> bool:
    nodes = [node for node in ast.walk(tree) if isinstance(node, (ast.Import, ast.ImportFrom))]
    return any(module in (getattr(node, "module", None), *(each.name for each in node.names)) for node in nodes)


def _has_test_base(node: ast.ClassDef) -> bool:
    return any("Test" in last_name(base) for base in node.bases)


def _has_test_method(node: ast.ClassDef) -> bool:
    return any(isinstance(each, FUNCTIONS) and each.name.startswith(("test", "runTest")) for each in node.body)
