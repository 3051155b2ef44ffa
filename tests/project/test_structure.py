"""Rules of the package's layout that import-linter cannot state."""

import ast
import graphlib
import sys

import grimp
import pytest

from helpers import CHECKOUT
from tensorcase import frameworks

PACKAGE = CHECKOUT / "harness/tensorcase"
# These run inside the frameworks' environments.
INSIDE = ["model", "frameworks", "engine", "runtime/worker", "runtime/confinement", "recorder/agent", "recorder/copier"]
NEWER_THAN_3_7 = {"graphlib", "importlib.metadata", "multiprocessing.shared_memory", "tomllib", "zoneinfo"}


def name_of(path):
    return str(path.relative_to(PACKAGE))


def framework_names_in(source):
    """The lines with a string that is a framework's name, as a comparison or a key needs. Prose may mention one."""
    constants = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Constant)]
    words = [node for node in constants if isinstance(node.value, str)]
    return [node.lineno for node in words if node.value.strip("_-./") in frameworks.NAMES]


def foreign_imports_in(source):
    """The modules that it imports by an absolute name, but for NumPy and Python 3.7's standard library."""
    names = []
    for node in ast.walk(ast.parse(source, feature_version=(3, 7))):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and not node.level:
            names += [f"{node.module}.{alias.name}" for alias in node.names]
    allowed = {*sys.stdlib_module_names, "numpy"}
    newer = tuple(f"{name}." for name in NEWER_THAN_3_7)
    return [name for name in names if name.partition(".")[0] not in allowed or f"{name}.".startswith(newer)]


def test_nothing_outside_frameworks_compares_with_or_keys_on_a_frameworks_name():
    outside = [path for path in PACKAGE.rglob("*.py") if not path.is_relative_to(PACKAGE / "frameworks")]
    assert [f"{name_of(path)}:{line}" for path in outside for line in framework_names_in(path.read_text())] == []


@pytest.mark.parametrize("source", ['name != "k2"', '{"torch": 1}', 'env.startswith("paddle-")', '"_k2" in modules'])
def test_a_frameworks_name_is_noticed(source):
    assert framework_names_in(source) == [1]


@pytest.mark.parametrize("package", INSIDE)
def test_an_inside_package_is_python_3_7_with_only_numpy(package):
    paths = list((PACKAGE / package).rglob("*.py"))
    assert paths
    assert [f"{name_of(path)}: {name}" for path in paths for name in foreign_imports_in(path.read_text())] == []


@pytest.mark.parametrize("source", ["import msgspec", "from tensorcase import model", "from importlib import metadata"])
def test_a_foreign_import_is_noticed(source):
    assert foreign_imports_in(source)


def test_no_module_is_in_a_circle_of_imports():
    """Late imports and those for type checking count. import-linter does not see a circle through an `__init__.py`."""
    graph = grimp.build_graph("tensorcase", cache_dir=None)
    graphlib.TopologicalSorter(
        {each: graph.find_modules_directly_imported_by(each) for each in graph.modules}
    ).prepare()
