"""How to build each framework's releases, as its `frameworks/NAME/recipe.toml` says, and the matrices of releases.

Each record here is one table of that file. They are plain dataclasses, since `triage` reads them as it starts.
"""

import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from packaging.version import Version

from tensorcase import frameworks
from tensorcase.errors import UsageError

LISTED_MATRICES = ("founding", "latest", "full")  # those that a recipe may put releases in


@dataclass(frozen=True)
class Shim:
    """A line that is appended to an installed file."""

    file: str  # within site-packages
    line: str
    why: str  # shown in the results


@dataclass(frozen=True)
class Recipe:
    """One of `[[recipes]]`: what a range of releases needs. The first whose `versions` match is used.

    Its fields are hashed into each built environment's fingerprint, so a new field would rebuild them all.
    """

    versions: str  # a specifier, as in "<2.3"; "" for any
    python: str  # the oldest Python to consider; the oldest with a build of the release is used
    gigabytes: float  # the disk needed, where the size of a download cannot be learnt
    conda: Sequence[str] = ()  # packages beyond Python
    pip: Sequence[str] = ()  # packages beyond the release. The bounds matter on an index without upload dates
    library_path: bool = False  # put conda's libraries on LD_LIBRARY_PATH
    shim: Shim | None = None


@dataclass(frozen=True)
class Edition:
    """One of `[editions]`: builds other than the plain releases.

    They are cpu; cuda, where the plain release has none; nightly; and nightly.cuda.
    """

    label: str = ""  # its key, which is also the local part of its folders' versions
    distributions: Sequence[str] = ()  # if they differ from the framework's
    index: str | None = None  # the framework's own index, which TENSORCASE_NAME_EDITION_INDEX replaces
    links: str | None = None  # a page of links, in place of an index
    local: str = ""  # how the local part of its wheels' versions starts, where the page has other editions too
    variables: Mapping[str, str] = field(default_factory=dict)  # set for every process
    symlinks: Mapping[str, str] = field(default_factory=dict)  # made in the conda prefix

    def index_for(self, framework: str) -> str | None:
        """Return the address of its index, or None where it is on the package index."""
        variable = f"TENSORCASE_{framework}_{self.label}_INDEX".upper().replace(".", "_")
        return (self.label and os.environ.get(variable)) or FRAMEWORKS[framework].address(self.index, self.label)


@dataclass(frozen=True)
class CudaBuild:
    """One of `cuda`: a build for GPUs. The first that suits the release, the GPU and the driver is used."""

    versions: str  # the releases that have it
    toolkit: str | None = None  # its CUDA
    gpus: Sequence[int] = (0, 999)  # the oldest and the newest architecture, as 86 for sm_86; 999 where that is open
    edition: str = ""  # where it is published; with none, it is the plain release
    conda: Sequence[str] = ()  # the CUDA libraries that its wheel expects on the machine


@dataclass(frozen=True)
class CompilerRule:
    """One of `[compiles]`'s `rules`: how to speed up some of the compiler's commands. The first to match is used."""

    commands: str  # a shell pattern
    flags: str = ""  # those of such a command. With them, it gets the precompiled headers
    add: str = ""  # appended to it


@dataclass(frozen=True)
class Compilation:
    """`[compiles]`: the framework compiles itself at first import, with conda's g++."""

    headers: Sequence[str]  # standard headers to precompile
    rules: Sequence[CompilerRule]


@dataclass(frozen=True)
class Posted:
    """`[posted]`: how to complete the code that people post for a framework."""

    seed: str = ""  # the statement that seeds its generator, once it is imported under its own name
    imports: Mapping[str, str] = field(default_factory=dict)  # by a name that people use without importing it
    on_cpu: Mapping[str, str] = field(default_factory=dict)  # by a pattern that asks for a GPU, what replaces it
    floats: Sequence[str] = ()  # the ways to make up a tensor, with {} for its shape and dtype
    integers: Sequence[str] = ()
    leaf: str = "{}"  # a tensor that needs a gradient, of one that does not


@dataclass(frozen=True)
class Framework:
    """A whole recipe.toml: where a framework is published, how its releases are built, and what people call it."""

    name: str  # its folder, and the module that a script imports
    distributions: Sequence[str]  # its names on the package index; the first that has a build of the release is used
    first: str  # the oldest release that the recipes are known to build
    recipes: Sequence[Recipe]
    called: str  # a pattern for its names in prose, for triage
    signs: str  # a pattern for its marks in a traceback or a log, for triage
    matrices: Mapping[str, Sequence[str]] = field(default_factory=dict)  # its releases in each of LISTED_MATRICES
    builds_on: Sequence[str] = ()  # frameworks that its own scripts import too
    platforms: Sequence[str] = ()  # where the wheels really work, if their tags claim more
    backend_variable: str = ""  # the uv setting that chooses among its builds. If it is "cpu", that edition is used
    ignore_variables: Sequence[str] = ()  # uv settings that cannot apply to it
    # Set for every process. {prefix} is the conda prefix, and {python} its version.
    variables: Mapping[str, str] = field(default_factory=dict)
    settings: str = ""  # a pattern for its variables that change results. A user is told when theirs do not reach it
    editions: Mapping[str, Edition] = field(default_factory=dict)
    plain_paths: bool = False  # it cannot work under a path with spaces, so it is reached through a link that has none
    compiles: Compilation | None = None
    site: str = ""  # where the project publishes other builds: {site} in an address. TENSORCASE_NAME_SITE replaces it
    later_links: str | None = None  # a page of links to the releases that came after its last on the package index
    cuda_index: str | None = None  # the index of each edition cuNNN, which is {label}
    cuda_links: str | None = None  # or one page of links for them all
    cuda: Sequence[CudaBuild] = ()
    tracker: str = ""  # where its bugs are reported
    # Those of its tracker's form, for a description, a script and versions.
    headings: Sequence[str] = ("Describe the bug", "Steps to reproduce", "Environment")
    posted: Posted = Posted()

    def address(self, template: str | None, label: str = "") -> str | None:
        """Return one of its addresses, with {site} and {label} filled in."""
        site = os.environ.get(f"TENSORCASE_{self.name.upper()}_SITE") or self.site
        return template and template.format(site=site.rstrip("/"), label=label)

    def edition(self, label: str) -> Edition:
        """Return the edition of this label, with all its fields settled. "" is the plain releases."""
        if toolkit := re.fullmatch(r"cu(\d+)(\d)", label):
            local = f"cuda{toolkit[1]}.{toolkit[2]}." if self.cuda_links else ""
            distributions = self.editions.get("cuda", Edition()).distributions
            edition = Edition(label, distributions, self.cuda_index, self.cuda_links, local)
        else:
            edition = self.editions[label] if label else Edition()
        return replace(edition, distributions=edition.distributions or self.distributions)

    def recipe(self, version: str, edition: str = "") -> Recipe:
        """Return the recipe of a release, with the CUDA libraries that this edition needs."""
        recipe = next(recipe for recipe in self.recipes if _is_among(version, recipe.versions))
        libraries = next((each.conda for each in self.cuda_builds(version) if each.edition == edition), ())
        return replace(recipe, conda=[*recipe.conda, *libraries], library_path=True) if libraries else recipe

    def cuda_builds(self, version: str) -> list[CudaBuild]:
        return [each for each in self.cuda if _is_among(version, each.versions)]


def _is_among(version: str, versions: str) -> bool:
    from packaging.specifiers import SpecifierSet  # late, for `triage`

    return Version(version).base_version in SpecifierSet(versions)


def _read(name: str) -> Framework:
    """Read a framework's recipe.toml. A field that is unknown or missing raises TypeError."""
    table = tomllib.loads(Path(frameworks.__file__).with_name(name).joinpath("recipe.toml").read_text("utf-8"))
    for recipe in table["recipes"]:
        if "shim" in recipe:
            recipe["shim"] = Shim(**recipe["shim"])
    table["recipes"] = [Recipe(**recipe) for recipe in table["recipes"]]
    table["editions"] = {label: Edition(label, **fields) for label, fields in table.get("editions", {}).items()}
    table["cuda"] = [CudaBuild(**build) for build in table.get("cuda", ())]
    if compiles := table.get("compiles"):
        table["compiles"] = Compilation(compiles["headers"], [CompilerRule(**rule) for rule in compiles["rules"]])
    table["posted"] = Posted(**table.get("posted", {}))
    return Framework(name, **table)


FRAMEWORKS = {name: _read(name) for name in frameworks.NAMES}
MATRICES = {
    matrix: [f"{name}-{release}" for name, each in FRAMEWORKS.items() for release in each.matrices.get(matrix, ())]
    for matrix in LISTED_MATRICES
}
_NIGHTLY_BUILDS = [f"{name}-nightly" for name, framework in FRAMEWORKS.items() if "nightly" in framework.editions]
MATRICES["nightly"] = list(dict.fromkeys([*MATRICES["full"], *MATRICES["latest"], *_NIGHTLY_BUILDS]))


def matrix_named(name: str, option: str = "--matrix") -> list[str]:
    """Return the environments of a matrix that the user has named with this option."""
    if name not in MATRICES:
        raise UsageError(f"{option} is {name!r}, but should be one of {', '.join(MATRICES)}")
    return MATRICES[name]


def check_framework(name: str | None) -> None:
    """Refuse a `--framework` that is not in the registry."""
    if name not in (None, *FRAMEWORKS):
        raise UsageError(f"--framework is {name!r}, but should be one of {', '.join(FRAMEWORKS)}")


def outermost(names: set[str]) -> set[str]:
    """Return those of the frameworks that no other of them builds on: k2 wins over torch."""
    return names - {base for name in names for base in FRAMEWORKS[name].builds_on}
