"""Extra packages, in a layer of their own on top of a built environment, whose versions stay pinned."""

import importlib.metadata
import shutil
from collections.abc import Sequence
from pathlib import Path

import msgspec
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tensorcase.runtime.environments import alias
from tensorcase.runtime.environments.build import make_venv, site_packages
from tensorcase.runtime.environments.environment import write_launcher
from tensorcase.runtime.environments.recipes import FRAMEWORKS
from tensorcase.runtime.environments.tools import Tools


class DirectUrl(msgspec.Struct):
    """A package's direct_url.json, which it has if it was installed by its address."""

    url: str


def _installed(base: Path) -> dict[str, str]:
    found = importlib.metadata.distributions(path=[str(site_packages(base))])
    return {canonicalize_name(each.name): each.version for each in found}


def _pins(base: Path) -> list[str]:
    """Return a requirement for exactly each package that is installed."""
    pins = []
    for each in importlib.metadata.distributions(path=[str(site_packages(base))]):
        if origin := each.read_text("direct_url.json"):  # no index knows its version
            pins.append(f"{each.name} @ {msgspec.json.decode(origin, type=DirectUrl).url}")
        else:
            pins.append(f"{each.name}=={each.version}")
    return pins


def unsatisfied(base: Path, extras: Sequence[str]) -> list[str]:
    """Return those of the extra requirements that the base environment does not meet already."""
    installed = _installed(base) if extras else {}

    def satisfied(requirement: Requirement) -> bool:
        version = installed.get(canonicalize_name(requirement.name))
        plain = not requirement.extras and not requirement.url
        return version is not None and plain and requirement.specifier.contains(version, prereleases=True)

    return sorted({str(requirement) for requirement in map(Requirement, extras) if not satisfied(requirement)})


def build(framework: str, version: str, base: Path, layer: Path, extras: Sequence[str], edition: str = "") -> None:
    """Fill `layer` with a venv that holds the extra packages, and finds all others in the base."""
    work = layer / "work"
    work.mkdir(parents=True)
    tools = Tools(work, FRAMEWORKS[framework].ignore_variables)
    installed = _installed(base)
    python = make_venv(tools, base, layer)

    def listing(name: str, lines: Sequence[str]) -> Path:
        (work / name).write_text("\n".join(lines), "utf-8")
        return work / name

    pins = listing("pins.txt", _pins(base))
    # A package that asks for paddlepaddle must not put one in front of the base's paddlepaddle-gpu.
    twins = listing("twins.txt", [name for name in FRAMEWORKS[framework].distributions if name not in installed])
    wanted = listing("wanted.txt", extras)
    options: list[str | Path] = ["--python", python, "--constraints", pins, "--excludes", twins]
    resolved = tools.uv("pip", "compile", wanted, *options, "--no-header", "--no-annotate").splitlines()
    lines = [line for line in resolved if line and not line.startswith(("#", "-"))]
    new = [line for line in lines if canonicalize_name(Requirement(line).name) not in installed]
    tools.uv("pip", "install", "--python", python, "--no-deps", "--compile-bytecode", "-r", listing("new.txt", new))
    underneath = alias.as_seen(framework, base) / site_packages(base).relative_to(base)
    (site_packages(layer) / "base.pth").write_text(f"import site; site.addsitedir({str(underneath)!a})\n")
    python_version = site_packages(base).parent.name.removeprefix("python")
    write_launcher(framework, version, python_version, base, layer, edition)
    shutil.rmtree(work)
