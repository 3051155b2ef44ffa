"""Each bug's standalone script. A finding's is kept in its line of the known findings."""

import functools
import json
from collections.abc import Iterable
from pathlib import Path

from tensorcase.known_bugs.bug import Bug
from tensorcase.known_bugs.cases import header, writer


def of(bugs: Iterable[Bug]) -> dict[str, str | None]:
    """By id."""

    @functools.cache
    def lines(path: str) -> list[str]:
        return Path(path).read_text("utf-8-sig", errors="replace").splitlines()

    return {
        bug.id: _of_finding(bug, lines(bug.path)[bug.line - 1]) if bug.line else header.read(Path(bug.path)).source
        for bug in bugs
    }


def _of_finding(bug: Bug, line: str) -> str | None:
    """The record is its script's own only if no release needed another check, and nothing else decides."""
    fields = json.loads(line)
    if not (script := fields.get("script")):
        return None
    devices = header.parse(Path(bug.path), script.encode()).texts(("tool", "tensorcase", "devices"))
    observed = {device: seen for device, seen in bug.observed.items() if device in devices}
    return writer.with_observations(script, {} if bug.varies_with or fields.get("variants") else observed)


def why_none(bug: Bug) -> str:
    if bug.varies_with:
        return f"It comes and goes with {bug.varies_with}, and no script is on record for it."
    return "No script is on record for it. Its sweep stores one, with --record."
