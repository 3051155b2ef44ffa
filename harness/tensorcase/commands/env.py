"""`tensorcase env`."""

import math
from collections.abc import Sequence
from contextlib import closing
from datetime import datetime

from packaging.version import Version

from tensorcase.commands.choice import Choice, progress
from tensorcase.errors import Broken, NotRun, UsageError
from tensorcase.files import disk_usage, readable_size
from tensorcase.report import terminal
from tensorcase.runtime.environments import cache, gpus, targets
from tensorcase.runtime.environments.home import cache_folder
from tensorcase.runtime.environments.names import MOVING, split_name
from tensorcase.runtime.environments.recipes import matrix_named
from tensorcase.runtime.session import Session
from tensorcase.text import excerpt


def show() -> None:
    roots = sorted(
        cache.entries(), key=lambda root: (root.name.partition("-")[0], Version(root.name.partition("-")[2]))
    )
    sizes = [disk_usage(root) for root in roots]
    used = [
        f"{datetime.fromtimestamp(cache.last_used(root)):%Y-%m-%d %H:%M}" if cache.marker(root) else "unfinished"
        for root in roots
    ]
    if roots:
        columns = [["environment", *(root.name for root in roots)], ["size", *map(readable_size, sizes)]]
        print("\n".join(terminal.grid([*columns, ["last used", *used]])), end="\n\n")
    limit = "no cap" if cache.cap() == math.inf else f"the cap is {readable_size(cache.cap())}"
    print(f"{readable_size(sum(sizes)) if roots else 'No environments'} in {cache_folder('envs')}; {limit}.")


def build(choice: Choice) -> int:
    if not (choice.envs or choice.matrix):
        raise UsageError("name the environments to build, as in torch-2.4.1, or give --matrix")
    plan = choice.plan()
    ready = broken = 0
    for target in plan.targets:
        elsewhere = plan.device == "cuda" and gpus.named() and not gpus.visible()
        with closing(Session(target, "cpu" if elsewhere else plan.device, progress)) as session:
            try:
                session.start()
            except (Broken, NotRun) as error:
                broken += isinstance(error, Broken)
                verdict = "broken" if isinstance(error, Broken) else "not-run"
                print("\n".join([f"{target.name}: {verdict}", *excerpt(str(error), 40)]))
                if plan.device == "cuda" and not gpus.to_build_for():
                    print("    To build it for another machine's GPU, set TENSORCASE_GPU, as in sm_80.")
            else:
                ready += 1
                facts = session.facts
                state = "built, and checked on the CPU alone" if elsewhere else "ready"
                print(f"{target.name}: {state}, {facts.version} on Python {facts.python}\n    {facts.executable}")
    return 3 if broken or not ready else 0


def remove(names: Sequence[str], matrix: str | None) -> int:
    if not (names or matrix):
        raise UsageError("name the environments to remove; `tensorcase env list` shows them")
    found = {name: _cached(name) for name in [*names, *(matrix_named(matrix) if matrix else ())]}
    if absent := [name for name in names if not found[name]]:
        raise UsageError(f"not in the cache: {', '.join(absent)}. Nothing was removed; see `tensorcase env list`.")
    status = 0
    for name in dict.fromkeys(filter(None, found.values())):
        root = cache_folder("envs") / name
        size = disk_usage(root)
        if cache.remove(root):
            print(f"{name}: removed, {readable_size(size)} freed")
        else:
            progress(f"error: {name} is in use by a run, and was kept")
            status = 2
    return status


def _cached(name: str) -> str | None:
    if name in (root.name for root in cache.entries()):
        return name
    framework, version = split_name(name)
    edition = "nightly" if version == "nightly" else ""
    number = targets.last_latest(framework, edition) if version in MOVING else version
    return targets.cached_name(framework, number, edition) if number else None
