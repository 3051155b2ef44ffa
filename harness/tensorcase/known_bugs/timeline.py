"""Where a bug came and went, as far as its record tells."""

import itertools
from collections.abc import Mapping

from tensorcase.known_bugs.bug import Bug, as_version

WORDS = {
    (False, "reproduced"): "It began",
    (False, "ok"): "It was fixed",
    (True, "reproduced"): "It became refused",
    (True, "ok"): "It became accepted",
}


def told(bug: Bug) -> list[str]:
    """In sentences, oldest first."""
    if not bug.observed:
        return ["It has not been run on any release."]
    return [
        sentence.removesuffix(".") + (" (on CUDA)." if device == "cuda" else ".")
        for device in bug.affected_devices
        for sentence in _on_one_device(bug, bug.observed[device])
    ]


def _on_one_device(bug: Bug, seen: Mapping[str, str]) -> list[str]:
    decided = sorted((each for each in seen if seen[each] in ("ok", "reproduced")), key=as_version)
    failing = [each for each in decided if seen[each] == "reproduced"]
    if not failing:
        return ["It has not reproduced on any release that was run."]
    sentences = [
        f"{WORDS[bug.misuse, seen[after]]} after {bug.framework} {before}, and by {after}."
        for before, after in itertools.pairwise(decided)
        if seen[before] != seen[after]
    ]
    if len(decided) == 1:
        return [f"It is recorded only on {bug.framework} {decided[0]}, so when it began is not known."]
    if failing[0] == decided[0]:
        sentences.insert(0, f"It is already in {bug.framework} {failing[0]}, the oldest release with a verdict on it.")
    if failing[-1] == decided[-1]:
        sentences.append(f"It is still in {bug.framework} {failing[-1]}, the newest that was run.")
    return sentences


def last_seen(bug: Bug) -> tuple[str, str] | None:
    """The newest release that it reproduced on, and the device."""
    seen = [
        (v, device) for device, own in bug.observed.items() for v, verdict in own.items() if verdict == "reproduced"
    ]
    return max(seen, key=lambda pair: as_version(pair[0]), default=None)


def is_fixed(observed: Mapping[str, Mapping[str, str]]) -> bool:
    """On each device that it has reproduced on."""
    affected = [seen for seen in observed.values() if "reproduced" in seen.values()]
    newest = (seen[max((each for each in seen if seen[each] != "unsupported"), key=as_version)] for seen in affected)
    return bool(affected) and "reproduced" not in newest
