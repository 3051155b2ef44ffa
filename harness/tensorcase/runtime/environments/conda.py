"""The installer of conda-forge packages. Run as a module, it takes `CACHE plan|install PREFIX SPEC...`.

A first SPEC of `--as=PATH` has the installed files know their prefix by that path.
It is a process of its own so that it can be killed mid-download, which a native call in the controller could not be.
"""

import asyncio
import json
import os
import sys
from pathlib import Path

import rattler


async def solve_and_install(cache: Path, action: str, prefix: str, specs: list[str]) -> None:
    """Print the size of each package that the specs need, after installing them if `action` is "install"."""
    known_as = specs.pop(0).removeprefix("--as=") if specs[0].startswith("--as=") else None
    records = await rattler.solve(
        [os.environ.get("TENSORCASE_CONDA_CHANNEL") or "conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=cache / "repodata"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    if action == "install":
        await rattler.install(
            records, prefix, cache_dir=cache / "packages", show_progress=False, alternative_target_prefix=known_as
        )
    print(json.dumps({record.name.normalized: record.size or 0 for record in records}), flush=True)


def main(cache: str, action: str, prefix: str, *specs: str) -> int:
    try:
        asyncio.run(solve_and_install(Path(cache), action, prefix, list(specs)))
    except Exception as error:  # py-rattler's errors share no base class
        print(f"{type(error).__name__}: {error}", file=sys.stderr, flush=True)
        return 1
    return 0


if __name__ == "__main__":
    os._exit(main(*sys.argv[1:]))  # rattler's threads can crash a normal interpreter exit
