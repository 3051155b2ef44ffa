"""Extra packages, in a layer of their own on top of a built environment, whose versions stay pinned."""

import importlib.metadata
import json
import shutil
from collections.abc import Sequence
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tensorcase.runtime.environments import alias
from tensorcase.runtime.environments.build import make_venv, site_packages
from tensorcase.runtime.environments.environment import write_launcher
from tensorcase.runtime.environments.recipes import FRAMEWORKS
from tensorcase.runtime.environments.tools import Tools


def _installed(base: Path) -> dict[str, str]:
    found = importlib.metadata.distributions(path=[str(site_packages(base))])
    return {canonicalize_name(each.name): each.version for each in found}


def _pins(base: Path) -> list[str]:
    """No index knows the version of a build that was installed by its address."""
    pins = []
    for each in importlib.metadata.distributions(path=[str(site_packages(base))]):
        origin = each.read_text("direct_url.json")
        pins.append(f"{each.name} @ {json.loads(origin)['url']}" if origin else f"{each.name}=={each.version}")
    return pins


def unsatisfied(base: Path, extras: Sequence[str]) -> list[str]:
    installed = _installed(base) if extras else {}

    def satisfied(requirement: Requirement) -> bool:
        version = installed.get(canonicalize_name(requirement.name))
        plain = not requirement.extras and not requirement.url
        return version is not None and plain and requirement.specifier.contains(version, prereleases=True)

    return sorted({str(requirement) for requirement in map(Requirement, extras) if not satisfied(requirement)})


def build(framework: str, version: str, base: Path, layer: Path, extras: Sequence[str], edition: str = "") -> None:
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
    options: list[str | Path] = [
        "--python",
        python,
        "--constraints",
        pins,
        "--excludes",
        twins,
        "--no-header",
        "--no-annotate",
    ]
    resolved = tools.uv("pip", "compile", listing("wanted.txt", extras), *options).splitlines()
    lines = [line for line in resolved if line and not line.startswith(("#", "-"))]
    new = [line for line in lines if canonicalize_name(Requirement(line).name) not in installed]
    tools.uv("pip", "install", "--python", python, "--no-deps", "--compile-bytecode", "-r", listing("new.txt", new))
    underneath = alias.as_seen(framework, base) / site_packages(base).relative_to(base)
    (site_packages(layer) / "base.pth").write_text(f"import site; site.addsitedir({str(underneath)!a})\n")
    write_launcher(framework, version, site_packages(base).parent.name.removeprefix("python"), base, layer, edition)
    shutil.rmtree(work)
