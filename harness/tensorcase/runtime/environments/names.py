"""The names of environments. It is apart from targets.py, whose imports would slow `list`."""

import re

from packaging.version import InvalidVersion, Version

from tensorcase.errors import UsageError
from tensorcase.runtime.environments.recipes import FRAMEWORKS

MOVING = ("latest", "nightly")


def split_name(name: str) -> tuple[str, str]:
    """Return the framework and the release in a name such as torch-2.4.1. Raises UsageError for any other text."""
    framework, _, version = name.partition("-")
    if framework in FRAMEWORKS and _is_release(version):
        return framework, version
    if meant := _meant(name):
        raise UsageError(f"{name!r} is not an environment. Did you mean {meant}?")
    if framework not in FRAMEWORKS:
        examples = ", ".join(f"{each.name}-{each.first}" for each in FRAMEWORKS.values())
        raise UsageError(f"{name!r} is not an environment. Name a framework and a release, as in {examples}.")
    raise UsageError(
        f"{name!r} is not an environment: after {framework}- comes a release number, 'latest' or 'nightly'. "
        "For any other build, install it in a venv and use --python."
    )


def _is_release(text: str) -> bool:
    try:
        return text in MOVING or not Version(text).local
    except InvalidVersion:
        return False


def _meant(name: str) -> str | None:
    """Return the environment for a name as pip, conda or prose would spell it."""
    for framework in FRAMEWORKS.values():
        if found := re.fullmatch(rf"(?:{framework.called})[-_=@:/ ]*v?([\w.]*)", name.strip().lower()):
            version = found[1] or "latest"
            return f"{framework.name}-{version}" if _is_release(version) else None
    return None
