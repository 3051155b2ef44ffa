"""Environment variables that a case or a run sets for the framework. No others reach it."""

import os
import re
from collections.abc import Mapping, Sequence

from tensorcase.errors import UsageError
from tensorcase.runtime.environments.recipes import FRAMEWORKS
from tensorcase.runtime.worker.exceptions import WITHHELD

RESERVED = {"HOME", "TMPDIR", "TENSORCASE_DEVICE", *(name for each in FRAMEWORKS.values() for name in each.variables)}
FRAMEWORK_SETTINGS = [each.settings for each in FRAMEWORKS.values() if each.settings]
CHANGE_RESULTS = re.compile("|".join(["NVIDIA_TF32_OVERRIDE", "CUBLAS_WORKSPACE_CONFIG", *FRAMEWORK_SETTINGS]))
# TF32 rounds float32 operands to 10 bits, and cuDNN uses it unless told not to.
WITHOUT_TF32 = {"NVIDIA_TF32_OVERRIDE": "0"}
SHORTEST_CREDENTIAL = 6
CREDENTIAL_NAME = re.compile(r"(?i)(TOKEN|SECRET|PASSWORD|(^|_)(PASS|PASSWD|KEY|APIKEY|AUTH|CREDENTIALS?|COOKIE|DSN))$")
CREDENTIAL_VALUE = re.compile(r"://[^/\s]*@|(?=[A-Za-z]*\d)[A-Za-z\d]{20}")  # in an address, or as long as a key


def problem(name: str, value: str) -> str | None:
    """Say why a variable cannot be set to this value, if it cannot."""
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        return f"{name!r} is not a variable's name"
    if name in RESERVED:
        return f"{name} is set by tensorcase itself, and cannot be changed"
    if len(value) > 10_000 or not value.isprintable():
        return f"the value of {name} should be one line of at most 10,000 printable characters"
    return None


def from_options(settings: Sequence[str]) -> dict[str, str]:
    """Return the variables that `--variable NAME=VALUE` options set."""
    found = {}
    for name, equals, value in (setting.partition("=") for setting in settings):
        if why := (problem(name, value) if equals else f"{name!r} should be NAME=VALUE"):
            raise UsageError(f"--variable: {why}")
        found[name] = value
    return found


def credentials(variables: Mapping[str, str]) -> dict[str, str]:
    """Return the variables that look like credentials. The framework gets them, but nothing that we write does."""
    found = {name: value for name, value in variables.items() if len(value) >= SHORTEST_CREDENTIAL}
    return {name: each for name, each in found.items() if CREDENTIAL_NAME.search(name) or CREDENTIAL_VALUE.search(each)}


def shown(variables: Mapping[str, str]) -> dict[str, str]:
    """Return the variables with the value of each credential withheld."""
    return {**variables, **dict.fromkeys(credentials(variables), WITHHELD)}


def left_behind(given: Mapping[str, str]) -> list[str]:
    """Return the names of the user's own settings that change results, and do not reach the framework."""
    return sorted(name for name in os.environ if CHANGE_RESULTS.fullmatch(name) and name not in given)


def as_options(variables: Mapping[str, str]) -> list[str]:
    return [word for name, value in shown(variables).items() for word in ("--variable", f"{name}={value}")]
