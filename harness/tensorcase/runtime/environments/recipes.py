"""The frameworks, recipes and matrices of recipes.toml, which explains each field."""

import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from packaging.version import Version

from tensorcase.errors import UsageError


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
class Edition:
    """Builds of a framework other than its plain releases. The label is the local part of their folders' versions."""

    label: str = ""
    distributions: Sequence[str] = ()
    index: str | None = None
    links: str | None = None  # a page of links, in place of an index
    local: str = ""  # how the local part of its wheels' versions starts, where the page has other editions too
    variables: Mapping[str, str] = field(default_factory=dict)
    symlinks: Mapping[str, str] = field(default_factory=dict)

    def index_for(self, framework: str) -> str | None:
        variable = f"TENSORCASE_{framework}_{self.label}_INDEX".upper().replace(".", "_")
        return (self.label and os.environ.get(variable)) or FRAMEWORKS[framework].address(self.index, self.label)


@dataclass(frozen=True)
class CudaBuild:
    versions: str
    toolkit: str | None = None
    gpus: Sequence[int] = (0, 999)  # the oldest and the newest architecture, as 86 for sm_86
    edition: str = ""
    conda: Sequence[str] = ()


@dataclass(frozen=True)
class Compilation:
    headers: Sequence[str]
    rules: Sequence[Mapping[str, str]]


@dataclass(frozen=True)
class Framework:
    name: str
    distributions: Sequence[str]
    first: str
    recipes: Sequence[Recipe]
    called: str
    signs: str
    builds_on: Sequence[str] = ()
    platforms: Sequence[str] = ()
    ignore_variables: Sequence[str] = ()
    variables: Mapping[str, str] = field(default_factory=dict)
    editions: Mapping[str, Edition] = field(default_factory=dict)
    plain_paths: bool = False
    compiles: Compilation | None = None
    site: str = ""
    later_links: str | None = None
    cuda_index: str | None = None
    cuda_links: str | None = None
    cuda: Sequence[CudaBuild] = ()
    tracker: str = ""
    headings: Sequence[str] = ("Describe the bug", "Steps to reproduce", "Environment")

    def address(self, template: str | None, label: str = "") -> str | None:
        site = os.environ.get(f"TENSORCASE_{self.name.upper()}_SITE") or self.site
        return template and template.format(site=site.rstrip("/"), label=label)

    def edition(self, label: str) -> Edition:
        if toolkit := re.fullmatch(r"cu(\d+)(\d)", label):
            local = f"cuda{toolkit[1]}.{toolkit[2]}." if self.cuda_links else ""
            distributions = self.editions.get("cuda", Edition()).distributions
            edition = Edition(label, distributions, self.cuda_index, self.cuda_links, local)
        else:
            edition = self.editions[label] if label else Edition()
        return replace(edition, distributions=edition.distributions or self.distributions)

    def recipe(self, version: str, edition: str = "") -> Recipe:
        recipe = next(recipe for recipe in self.recipes if _is_among(version, recipe.versions))
        libraries = next((each.conda for each in self.cuda_builds(version) if each.edition == edition), ())
        return replace(recipe, conda=[*recipe.conda, *libraries], library_path=True) if libraries else recipe

    def cuda_builds(self, version: str) -> list[CudaBuild]:
        return [each for each in self.cuda if _is_among(version, each.versions)]


def _is_among(version: str, versions: str) -> bool:
    from packaging.specifiers import SpecifierSet  # late, for `triage`

    return Version(version).base_version in SpecifierSet(versions)


def _framework(name: str, table: dict[str, Any]) -> Framework:
    recipes = [Recipe(**recipe) for recipe in table["recipes"]]
    editions = {label: Edition(label, **fields) for label, fields in table.get("editions", {}).items()}
    compiles = Compilation(**table["compiles"]) if "compiles" in table else None
    cuda = [CudaBuild(**build) for build in table.get("cuda", ())]
    return Framework(name, **{**table, "recipes": recipes, "editions": editions, "compiles": compiles, "cuda": cuda})


_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
FRAMEWORKS = {name: _framework(name, table) for name, table in _DATA["frameworks"].items()}
MATRICES: dict[str, list[str]] = _DATA["matrices"]
_NIGHTLY_BUILDS = [f"{name}-nightly" for name, framework in FRAMEWORKS.items() if "nightly" in framework.editions]
MATRICES["nightly"] = list(dict.fromkeys([*MATRICES["full"], *MATRICES["latest"], *_NIGHTLY_BUILDS]))


def matrix_named(name: str, option: str = "--matrix") -> list[str]:
    if name not in MATRICES:
        raise UsageError(f"{option} is {name!r}, but should be one of {', '.join(MATRICES)}")
    return MATRICES[name]


def check_framework(name: str | None) -> None:
    if name not in (None, *FRAMEWORKS):
        raise UsageError(f"--framework is {name!r}, but should be one of {', '.join(FRAMEWORKS)}")


def outermost(names: set[str]) -> set[str]:
    """Those of the frameworks that no other of them builds on: k2 wins over torch."""
    return names - {base for name in names for base in FRAMEWORKS[name].builds_on}
