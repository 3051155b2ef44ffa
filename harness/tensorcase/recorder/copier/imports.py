"""The imports of a copy, and where a script can import an object from."""

from __future__ import annotations

import ast
import builtins
import os
import sys
from types import ModuleType
from typing import Any, Callable, Collection, Mapping, NamedTuple

from ... import frameworks
from ...frameworks import Adapter
from ...model.code_copy import Import, Uncopyable
from ...model.source_files import is_installed
from .definitions import Found

MAIN = ("__main__", "__mp_main__")
MISSING = object()


class Global(NamedTuple):
    """A global variable that holds an object: its module's globals, and its name there."""

    scope: Mapping[str, Any]
    name: str

    @property
    def module(self) -> str:
        return str(self.scope.get("__name__"))


def is_the_users(module: str) -> bool:
    """Whether a module is the user's own source, and not an installed one or an extension."""
    file = _globals_of(module).get("__file__")
    is_source = isinstance(file, str) and file.endswith(".py") and not is_installed(file)
    return module in MAIN or (is_source and module.partition(".")[0] not in frameworks.NAMES)


class Imports:
    """The import statements that a copy needs, as they are gathered."""

    def __init__(self, adapter: Adapter, is_local: Callable[[str], bool], unimportable: Collection[str]) -> None:
        self._is_local, self._unimportable = is_local, {*unimportable, *MAIN}
        self._usual_lines = {"np": "import numpy as np", **adapter.emitter_class.imports}
        self.at_hand: dict[str, Any] = {}  # the modules that every script has, by their names there
        exec("\n".join(self._usual_lines.values()), {}, self.at_hand)
        self.found: dict[str, Import] = {}

    def offers(self, module: str, attribute: str, value: Any) -> bool:
        """Whether a script can import it from there."""
        scope = _globals_of(module)
        is_importable = module not in self._unimportable and all(map(str.isidentifier, module.split(".")))
        return is_importable and scope.get("__spec__") is not None and scope.get(attribute, MISSING) is value

    def place_of(self, value: Any, origin: Global | None) -> tuple[str, str] | None:
        """Return a module that is not local and the name by which it offers this object, or None."""
        own = getattr(value, "__name__", None) if callable(value) else None
        modules = [each.__name__ for each in self.at_hand.values()] + [getattr(value, "__module__", None)]
        places = [(str(module), str(own)) for module in modules] + [("os", "environ")]
        if origin:
            places += [("typing", origin.name), (origin.module, origin.name)]
        return next((each for each in places if self.offers(*each, value) and not self._is_local(each[0])), None)

    def add(self, name: str, module: str, attribute: str | None = None) -> None:
        """Bind this name to a module, or to an attribute of it."""
        if module in self._unimportable:
            raise Uncopyable(f"it uses the module {module}, which cannot be imported again")
        if not attribute and self.at_hand.get(name) is sys.modules.get(module, MISSING):
            line = self._usual_lines[name]
        else:
            line = f"from {module} import {attribute}" if attribute else f"import {module}"
            if name != (attribute or module):
                line += f" as {name}"
        self.found[line] = Import(name, line, _folder_of(module))

    def add_implied(self, definition: Found) -> None:
        """Add the imports that a definition needs and that none of its free names shows.

        Those are the folder of each module that it imports as it runs, and each submodule that it reaches as an
        attribute.
        """
        for node in definition.nodes:
            if isinstance(node, ast.ImportFrom) and node.level:
                raise Uncopyable("it has a relative import")
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                module = getattr(node, "module", None) or node.names[0].name
                self.found[module] = Import(module.partition(".")[0], "", _folder_of(module))
            elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
                owner = definition.scope.get(node.value.id)
                module = f"{owner.__name__}.{node.attr}" if isinstance(owner, ModuleType) else ""
                imports_its_own = module.partition(".")[0] in ("os", "numpy", *frameworks.NAMES)
                if module in sys.modules and not (imports_its_own or self._is_local(module)):
                    self.found[module] = Import(node.value.id, f"__import__({module!r})", _folder_of(module))


def _globals_of(module: str) -> Mapping[str, Any]:
    return vars(sys.modules.get(module) or builtins)


def _folder_of(module: str) -> str | None:
    """Return the folder that must be on the path to import a module, or None if it is installed."""
    file = _globals_of(module).get("__file__")
    if not isinstance(file, str) or is_installed(file) or module.partition(".")[0] in frameworks.NAMES:
        return None
    folder = os.path.abspath(file)
    if os.path.basename(file).startswith("__init__."):
        folder = os.path.dirname(folder)
    for _ in module.split("."):
        folder = os.path.dirname(folder)
    return folder
