"""Code that imports a user's file of operators as a module, into the name `operators`."""

import ast
import sys
from collections.abc import Mapping
from pathlib import Path

from tensorcase.known_bugs.cases import header, reader
from tensorcase.runtime.environments.recipes import FRAMEWORKS

IMPORTS = "import importlib.util\nimport pathlib\nimport sys\n"


def in_place(path: Path, at_hand: Mapping[str, str]) -> str:
    """From where the file is. `at_hand` has the import of each name that it may use without importing it."""
    return f"{IMPORTS}\nfolder = pathlib.Path({str(_root(path))!a})\n{_import(path, at_hand)}"


def _root(path: Path) -> Path:
    """The folder that Python needs on its path: above the file's package, if it is in one."""
    return next(folder for folder in path.parents if not (folder / "__init__.py").exists())


def _import(path: Path, at_hand: Mapping[str, str]) -> str:
    nodes = list(ast.walk(reader.parse_python(header.read(path))))
    imported = {node.asname or node.name.partition(".")[0] for node in nodes if isinstance(node, ast.alias)}
    names = [node for node in nodes if isinstance(node, ast.Name) and node.id in at_hand.keys() - imported]
    lent = {node.id for node in names} - {node.id for node in names if not isinstance(node.ctx, ast.Load)}
    lending = [line for name in sorted(lent) for line in (at_hand[name], f"operators.{name} = {name}")]
    relative = path.relative_to(_root(path))
    lines = ["sys.path.insert(0, str(folder))"]
    if len(relative.parts) > 1:
        dotted = ".".join(relative.with_suffix("").parts).removesuffix(".__init__")
        lines += [f"sys.path.append(str(folder / {str(relative.parent)!r}))"]
        return "\n".join([*lines, f"operators = importlib.import_module({dotted!r})", *lending])
    name = path.stem.replace(".", "_")
    if name in (*sys.stdlib_module_names, *FRAMEWORKS, "numpy", "__main__"):
        name += "_operators"
    lines += [
        f"spec = importlib.util.spec_from_file_location({name!r}, str(folder / {path.name!r}))",
        "operators = sys.modules[spec.name] = importlib.util.module_from_spec(spec)",
        *lending,
        "spec.loader.exec_module(operators)",
    ]
    return "\n".join(lines)
