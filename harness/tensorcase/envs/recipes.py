"""The frameworks, recipes and matrices of recipes.toml, which explains each field."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from packaging.specifiers import SpecifierSet
from packaging.version import Version


@dataclass(frozen=True)
class Recipe:
    versions: str
    python: str
    gigabytes: float
    conda: Sequence[str] = ()
    pip: Sequence[str] = ()
    library_path: bool = False
    shim: Mapping[str, str] | None = None


@dataclass(frozen=True)
class Framework:
    name: str
    distributions: Sequence[str]
    first: str
    recipes: Sequence[Recipe]
    builds_on: Sequence[str] = ()
    platforms: Sequence[str] = ()
    ignore_variables: Sequence[str] = ()
    variables: Mapping[str, str] = field(default_factory=dict)

    def recipe(self, version: str) -> Recipe:
        base = Version(version).base_version
        return next(recipe for recipe in self.recipes if base in SpecifierSet(recipe.versions))


def _framework(name: str, table: dict[str, Any]) -> Framework:
    return Framework(name, **{**table, "recipes": [Recipe(**recipe) for recipe in table["recipes"]]})


_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
FRAMEWORKS = {name: _framework(name, table) for name, table in _DATA["frameworks"].items()}
MATRICES: dict[str, list[str]] = _DATA["matrices"]


def outermost(names: set[str]) -> set[str]:
    """Those of the frameworks that no other of them builds on: k2 wins over torch."""
    return names - {base for name in names for base in FRAMEWORKS[name].builds_on}
