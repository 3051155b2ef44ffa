"""Which release to try next, and where a verdict changes. Releases are positions in a list, oldest first."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass

DECISIVE = ("reproduced", "ok")
# These come in runs, unlike a build that fails or a flaky result. A release between two is not worth building.
IN_RUNS = ("unsupported", "changed")


@dataclass(frozen=True)
class Boundary:
    """The positions of two releases between which the verdict changes."""

    before: int
    after: int


def boundaries(verdicts: Mapping[int, str]) -> list[Boundary]:
    decided = sorted(position for position, verdict in verdicts.items() if verdict in DECISIVE)
    return [Boundary(a, b) for a, b in itertools.pairwise(decided) if verdicts[a] != verdicts[b]]


def most_probes(count: int) -> int:
    return math.ceil(math.log2(max(count, 1))) + 3


def next_probe(verdicts: Mapping[int, str], count: int) -> int | None:
    """While no release is known to reproduce: the newest, the oldest, then the middle of the widest gap."""
    for end in count - 1, 0:
        if end not in verdicts:
            return end
    gaps = [(a, b) for a, b in itertools.pairwise(sorted(verdicts)) if b - a > 1 and not _in_one_run(verdicts, a, b)]
    return max((b - a, (a + b) // 2) for a, b in gaps)[1] if gaps else None


def next_step(verdicts: Mapping[int, str], count: int) -> int | None:
    """Once one is: narrow each boundary, then look beyond each end at which the bug is still there."""
    decided = sorted(position for position, verdict in verdicts.items() if verdict in DECISIVE)
    for boundary in reversed(boundaries(verdicts)):
        if inside := _untried(verdicts, boundary.before, boundary.after):
            return inside[len(inside) // 2]
    for last, end in (decided[-1], count), (decided[0], -1):
        if verdicts[last] == "reproduced":
            step = 1 if end > last else -1
            wall = next((each for each in range(last, end, step) if verdicts.get(each) in IN_RUNS), end)
            if beyond := [each for each in range(last, wall, step) if each not in verdicts]:
                return beyond[-1] if wall == end else beyond[len(beyond) // 2]
    return None


def _in_one_run(verdicts: Mapping[int, str], a: int, b: int) -> bool:
    return verdicts[a] == verdicts[b] and verdicts[a] in IN_RUNS


def _untried(verdicts: Mapping[int, str], low: int, high: int) -> list[int]:
    tried = sorted(position for position in verdicts if low <= position <= high)
    gaps = [(a, b) for a, b in itertools.pairwise(tried) if not _in_one_run(verdicts, a, b)]
    return [position for a, b in gaps for position in range(a + 1, b)]
