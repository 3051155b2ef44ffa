"""Build a release from its recipe: Python and native libraries from conda-forge, wheels through uv."""

import os
import shutil
import sys
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

import msgspec

from tensorcase.errors import Broken
from tensorcase.files import disk_usage, readable_size
from tensorcase.runtime.environments import alias, compiler, lock_file, requirements, space
from tensorcase.runtime.environments.environment import write_launcher
from tensorcase.runtime.environments.recipes import FRAMEWORKS
from tensorcase.runtime.environments.releases import Release
from tensorcase.runtime.environments.tools import HEARTBEAT_SECONDS, Tools
from tensorcase.streams import Detail, Progress, heartbeat_line

# Workers write no bytecode. The packages' own tests are a fifth of their source, and some is not even valid.
NOT_COMPILED = "site-packages/.*/(tests?|examples)/"
# The standard library's bytecode is stale once it has been unpacked. No framework imports these parts of it.
NOT_COMPILED += "|/conda/lib/python[^/]*/(site-packages|test|idlelib|lib2to3|tkinter|turtledemo|pydoc_data)/"
COMPILE_BYTECODE = (
    "import compileall, multiprocessing, re, sys;"
    "multiprocessing.set_start_method('spawn');"  # a fork server needs a socket, whose path here may be too long
    f"[compileall.compile_dir(each, 99, rx=re.compile({NOT_COMPILED!r}), quiet=2, workers=0) for each in sys.argv[1:]]"
)


class Resolution(NamedTuple):
    """How uv will install a release."""

    arguments: list[str | Path]  # of `uv pip install`
    downloads: dict[str, lock_file.Download]  # by package


def build(release: Release, root: Path, progress: Progress) -> None:
    """Fill `root`, in place: a venv cannot be moved. The caller holds the lock and writes the marker."""
    assert release.python is not None
    framework = FRAMEWORKS[release.framework]
    recipe = framework.recipe(release.version, release.edition)
    for name in "home", "work":
        (root / name).mkdir(parents=True)
    # Which build it is has been settled, whatever uv has been told to prefer.
    backends = [each.backend_variable for each in FRAMEWORKS.values() if each.backend_variable]
    settled = [variable for variable in backends if release.edition or os.environ.get(variable) == "cpu"]
    tools = Tools(root / "work", [*framework.ignore_variables, *settled])
    specs = [f"python={release.python}", *recipe.conda]

    progress(Detail(f"{release.name}: not built yet; working out what it needs"))
    resolution = _resolve(release, tools, progress)
    packages = msgspec.json.decode(tools.conda("plan", root / "conda", *specs), type=dict[str, int])
    space.reserve(release, packages, resolution.downloads, root, progress)

    def heartbeat(seconds: float) -> None:
        line = f"{release.name}:   {readable_size(disk_usage(root))} on disk after {seconds:.0f} s of this step"
        progress(heartbeat_line(line, seconds, HEARTBEAT_SECONDS))

    tools = replace(tools, heartbeat=heartbeat)
    progress(Detail(f"{release.name}: installing Python {release.python} and native libraries"))
    seen = alias.as_seen(framework.name, root)
    ahead = ["--python", sys.executable, "--python-version", release.python, "--only-binary", ":all:"]
    with tools.uv_meanwhile("pip", "install", "--target", tools.folder / "ahead", *ahead, *resolution.arguments):
        tools.conda("install", root / "conda", f"--as={seen}/conda", *specs)
    progress(Detail(f"{release.name}: installing {release.distribution} {release.version} and its dependencies"))
    python = make_venv(tools, root, root)
    tools.uv("pip", "install", "--python", python, *resolution.arguments)
    if recipe.shim:
        with (site_packages(root) / recipe.shim.file).open("a", encoding="utf-8") as file:
            file.write(f"\n{recipe.shim.line}  # {recipe.shim.why}\n")
    standard_library = root / "conda/lib" / f"python{release.python}"
    tools.run("Python", [python, "-Ic", COMPILE_BYTECODE, standard_library, site_packages(root)])
    for link, to in framework.edition(release.edition).symlinks.items():
        (root / "conda" / link).symlink_to(to)
    if framework.compiles:
        compiler.speed_up(framework.compiles, root / "conda", tools)
    if seen != root:
        alias.redirect_python_config(root, seen, release.python)
    write_launcher(framework.name, release.version, release.python, root, root, release.edition)
    shutil.rmtree(tools.folder)


def make_venv(tools: Tools, base: Path, layer: Path) -> Path:
    """Make a venv in `layer` from the Python in `base`, and return its interpreter."""
    tools.uv("venv", "--no-project", "--python", base / "conda/bin/python", layer / "venv")
    return layer / "venv/bin/python"


def site_packages(layer: Path) -> Path:
    return next(layer.glob("venv/lib/python*/site-packages"))


def _resolve(release: Release, tools: Tools, progress: Progress) -> Resolution:
    """Resolve the release's dependencies as they were on the day that it came out, if the index has dates."""
    wanted = tools.folder / "requirements.txt"
    wanted.write_text("\n".join(requirements.of(release, progress)), "utf-8")
    # Only a nightly build needs what the package index may not have yet.
    index = FRAMEWORKS[release.framework].edition(release.edition).index_for(release.framework)
    own = ["--index", index] if index and not release.edition.startswith("cu1") else []

    def attempt(*options: str) -> Resolution:
        target = ["--python", sys.executable, "--python-version", str(release.python)]
        lock = tools.uv("pip", "compile", wanted, "--format", "pylock.toml", *target, *options, *own)
        return Resolution(["--requirements", wanted, *options, *own], lock_file.downloads(lock))

    if release.uploaded:
        day_after = (release.uploaded + timedelta(days=1)).isoformat()
        try:
            # The release itself is exempt, so that an undated CPU-only build of it can still be chosen.
            return attempt("--exclude-newer", day_after, "--exclude-newer-package", f"{release.distribution}=false")
        except Broken:
            pass  # an index without dates serves some dependency; the recipe's bounds have to do
    return attempt()
