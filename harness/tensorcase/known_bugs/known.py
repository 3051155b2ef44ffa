"""The known findings of a framework: a file of JSON lines, each with its check and the releases that it was seen on."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from filelock import FileLock
from packaging.version import Version

from tensorcase.errors import UsageError
from tensorcase.files import write_whole
from tensorcase.known_bugs.cases import corpus, writer
from tensorcase.known_bugs.cases.case import expectation
from tensorcase.runtime.environments import cache
from tensorcase.search.findings import Finding, key

SCHEMA = 1
MOST_VARIANTS = 3
TEXTS = "script", "report", "searched"
ANY_ERROR = "with np.testing.assert_raises(Exception):"  # how earlier versions of tensorcase expected a refusal


@dataclass(frozen=True)
class Known:
    finding: Finding
    observed: dict[str, dict[str, str]]  # device, release, and "reproduced", "ok" or "unsupported"
    variants: Sequence[Finding] = ()  # the same bug, on a release where the first one's check passes
    script: str | None = None  # a case that shows it, less its observations
    report: str | None = None  # the upstream link
    searched: str | None = None  # the day on which a search of the tracker found no report

    @property
    def sound_script(self) -> str | None:
        """Its script, unless that takes any error for a refusal, and so passes where the function is missing."""
        is_outdated = self.finding.failure.rule == "mode-refuses" and ANY_ERROR in (self.script or "")
        return None if is_outdated else self.script

    def to_json(self) -> dict[str, Any]:
        optional = {"variants": [each.to_json() for each in self.variants], **{k: getattr(self, k) for k in TEXTS}}
        return {**self.finding.to_json(), "observed": self.observed, **{k: v for k, v in optional.items() if v}}

    def expected(self, version: str, device: str) -> str | None:
        return expectation({Version(each): verdict for each, verdict in self.observed.get(device, {}).items()}, version)


def path_for(framework: str, operators_file: str | None) -> Path:
    if operators_file:
        return Path(operators_file).with_suffix(".findings.jsonl")
    return corpus.ROOT / "findings" / f"{framework}.jsonl"


def load(path: Path) -> list[Known]:
    return list(by_line(path).values())


def by_line(path: Path) -> dict[int, Known]:
    found = {}
    lines = path.read_text("utf-8-sig", errors="replace").splitlines() if path.exists() else []
    for number, line in enumerate(lines, 1):
        try:
            if number == 1 and json.loads(line) != {"schema": SCHEMA}:
                raise ValueError(f'the first line should be {{"schema": {SCHEMA}}}')
            if number > 1 and line.strip():
                found[number] = _from_json(json.loads(line))
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise UsageError(f"{path}:{number}: not a known finding: {error}") from None
    return found


def _from_json(fields: dict[str, Any]) -> Known:
    observed, variants = fields.pop("observed"), tuple(map(Finding.from_json, fields.pop("variants", ())))
    texts = {name: fields.pop(name, None) for name in TEXTS}
    if wrong := [name for name, text in texts.items() if not isinstance(text, str | None)]:
        raise TypeError(f"its {wrong[0]} should be a string")
    known = Known(Finding.from_json(fields), observed, variants, **texts)
    key(known.finding), [known.expected("0", device) for device in observed]  # each raises for a malformed line
    return known


def record(path: Path, seen: Iterable[tuple[Finding, str, str | None]], version: str, device: str) -> bool:
    """Note each finding's verdict on one release, and its script if it has no sound one. Returns whether it wrote.

    A published release does not change. So where one has lost a finding, it is the machine that differs.
    """
    has_own_code = not path.is_relative_to(corpus.ROOT)
    path.parent.mkdir(exist_ok=True)
    with FileLock(cache.folder("locks") / "record"):
        before = load(path)
        entries = {key(each.finding): each for each in before}
        for finding, verdict, script in seen:
            old = entries.get(key(finding), Known(finding, {}))
            if verdict == "ok" and old.observed.get(device, {}).get(version) == "reproduced" and not has_own_code:
                entries[key(finding)] = replace(old, finding=replace(old.finding, by_machine=True))
                continue
            first, variants = replace(old.finding, stray=old.finding.stray or finding.stray), tuple(old.variants)
            if _same(first, finding):
                first = replace(first, control=finding.control, workaround=finding.workaround)
            elif not any(_same(each, finding) for each in variants):
                variants = (*variants, finding)[-MOST_VARIANTS:]
            script = old.sound_script or (script and writer.with_observations(script, {})) or old.script
            observed = _with(old.observed, device, {version: verdict})
            entries[key(finding)] = replace(old, finding=first, observed=observed, variants=variants, script=script)
        after = [each for each in entries.values() if _was_seen(each.observed)]
        if after == before:
            return False
        write_whole(path, _text(after).encode())
        return True


def observe(path: Path, identity: str, device: str, verdicts: Mapping[str, str]) -> None:
    """Note what one finding's script did, by release."""
    with FileLock(cache.folder("locks") / "record"):
        entries = [
            replace(each, observed=_with(each.observed, device, verdicts)) if key(each.finding) == identity else each
            for each in load(path)
        ]
        write_whole(path, _text(entries).encode())


def _with(observed: dict[str, dict[str, str]], device: str, verdicts: Mapping[str, str]) -> dict[str, dict[str, str]]:
    releases = {**observed.get(device, {}), **verdicts}
    return {**observed, device: {each: releases[each] for each in sorted(releases, key=Version)}}


def _same(one: Finding, other: Finding) -> bool:
    return json.dumps(one.check.to_json(), sort_keys=True) == json.dumps(other.check.to_json(), sort_keys=True)


def _was_seen(observed: Mapping[str, Mapping[str, str]]) -> bool:
    return any("reproduced" in releases.values() for releases in observed.values())


def _text(entries: Sequence[Known]) -> str:
    ordered = sorted(entries, key=lambda each: (each.finding.op, key(each.finding)))
    lines = [{"schema": SCHEMA}, *(each.to_json() for each in ordered)]
    return "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)
