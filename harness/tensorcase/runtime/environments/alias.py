"""A second name for an environment whose framework puts paths into shell commands without quoting them."""

import hashlib
import os
import re
import shlex
from pathlib import Path

from tensorcase.runtime.environments.recipes import FRAMEWORKS


def as_seen(framework: str, base: Path) -> Path:
    """Return the path by which the framework knows its environment: the folder itself, or else an alias.

    The alias never changes, since compiled kernels are keyed by it.
    """
    if not FRAMEWORKS[framework].plain_paths or re.fullmatch(r"[\w./+-]+", str(base), re.ASCII):
        return base
    return Path(f"/tmp/tensorcase-{os.getuid()}", hashlib.sha256(os.fsencode(base)).hexdigest()[:12])


def linking_lines(base: Path, alias: Path) -> list[str]:
    """Return the launcher's shell lines that make the alias, since /tmp is emptied at a restart.

    They check who owns its folder, so that another user cannot redirect the link.
    """
    folder, target = alias.parent, shlex.quote(str(base))
    return [
        f"mkdir -p -m 700 {folder}",
        f"[ -O {folder} ] && [ ! -L {folder} ] || {{ echo '{folder} is not a folder of yours' >&2; exit 1; }}",
        f"[ {alias} -ef {target} ] || ln -sfn {target} {alias}",
    ]


def redirect_python_config(base: Path, alias: Path, python: str) -> None:
    """Make `python-config` print the alias. It would otherwise follow the link, and give the real path unquoted."""
    script = base / f"conda/bin/python{python}-config"
    script.write_bytes(re.sub(rb"(?m)^prefix_real=.*", f"prefix_real={alias}/conda".encode(), script.read_bytes()))
