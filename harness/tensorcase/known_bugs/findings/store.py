"""A file of known findings: JSON lines, each with a finding and the releases that it was seen on."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec
from filelock import FileLock
from packaging.version import Version

from tensorcase import frameworks
from tensorcase.errors import UsageError
from tensorcase.files import write_whole
from tensorcase.known_bugs.cases import corpus, writer
from tensorcase.known_bugs.cases.case import expectation
from tensorcase.known_bugs.findings import ids, migration, moves
from tensorcase.known_bugs.findings.lines import NOTES, Notes, StoredFinding
from tensorcase.known_bugs.findings.migration import ProseFinding
from tensorcase.model.finding import Finding
from tensorcase.runtime.environments.home import cache_folder

SCHEMA = 2
READABLE = ({"schema": 1}, {"schema": SCHEMA})
MOST_VARIANTS = 3


@dataclass(frozen=True)
class Known:
    """A recorded finding, with its history and its script."""

    finding: Finding
    observed: dict[str, dict[str, str]]  # device, release, and "reproduced", "ok" or "unsupported"
    variants: Sequence[Finding] = ()  # the same bug, on a release where the first one's check passes
    script: str | None = None  # a case that shows it, less its observations
    report: str | None = None  # the upstream link
    searched: str | None = None  # the day on which a search of the tracker found no report
    others: Mapping[str, str] = field(default_factory=dict)  # as a finding has them, with one release of each framework

    @property
    def sound_script(self) -> str | None:
        """Its script, or None if it has none or an outdated one."""
        return None if self.script and migration.is_outdated(self.script, self.finding) else self.script

    def expected(self, version: str, device: str) -> str | None:
        """The verdict that the record implies for a release; None if it implies none."""
        return expectation({Version(each): verdict for each, verdict in self.observed.get(device, {}).items()}, version)

    def claim(self, finding: Finding) -> Finding:
        """Another finding of this bug, under the id and the group that are stored."""
        return finding._replace(id=self.finding.id, group=self.finding.group)


def path_for(framework: str, operators_file: str | None) -> Path:
    """The file of a user's operators, or else that of the framework's built-in ones."""
    if operators_file:
        return Path(operators_file).with_suffix(".findings.jsonl")
    return corpus.ROOT / "findings" / f"{framework}.jsonl"


def load(path: Path) -> list[Known]:
    """A file's findings. A file that does not exist has none."""
    return list(by_line(path).values())


def by_line(path: Path) -> dict[int, Known]:
    """A file's findings by the numbers of their lines. A malformed line is refused with its number."""
    found = {}
    lines = path.read_text("utf-8-sig", errors="replace").splitlines() if path.exists() else []
    for number, line in enumerate(lines, 1):
        try:
            if number == 1 and json.loads(line) not in READABLE:
                raise ValueError(f'the first line should be {{"schema": {SCHEMA}}}')
            if number > 1 and line.strip():
                found[number] = _parse(line, path.stem)
        except (msgspec.ValidationError, ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
            raise UsageError(f"{path}:{number}: not a known finding: {error}") from None
    return found


def _parse(line: str, owner: str) -> Known:
    """One line. `owner` is a framework for its built-in operators, or else the stem of a user's file."""
    fields = json.loads(line)  # a parameter may be Infinity, which msgspec's own parser refuses
    notes = msgspec.convert(fields, Notes)
    for seen in notes.observed.values():
        for release in seen:
            Version(release)  # it raises for a malformed one
    for name in notes.others:
        Version(name.partition(" ")[2])
    # Each line is told by its own keys, since a merge may put an older line into a newer file.
    schema: type[ProseFinding | StoredFinding] = ProseFinding if "message" in fields else StoredFinding
    own = {key: value for key, value in fields.items() if key not in (*NOTES, "variants")}
    finding = msgspec.convert(own, schema).finding()
    finding = ids.assigned(finding._replace(id=notes.id or "", group=notes.group or ""))
    variants = [msgspec.convert(each, schema).finding() for each in fields.get("variants", ())]
    if schema is ProseFinding and owner in frameworks.NAMES:
        finding, *variants = (moves.upgraded(each, owner) for each in (finding, *variants))
    known = Known(finding, notes.observed, (), notes.script, notes.report, notes.searched, notes.others)
    return replace(known, variants=tuple(map(known.claim, variants))) if variants else known


def record(path: Path, seen: Iterable[tuple[Finding, str, str | None]], version: str, device: str) -> bool:
    """Note each finding's verdict on one release, and its script if it has no sound one. Returns whether it wrote.

    A published release does not change. So where one has lost a finding, it is the machine that differs.
    """
    has_own_code = not path.is_relative_to(corpus.ROOT)
    path.parent.mkdir(exist_ok=True)
    with FileLock(cache_folder("locks") / "record"):
        before = load(path)
        entries = {each.finding.id: each for each in before}
        stored_ids = {ids.derived(each.finding): each.finding.id for each in before}  # --fresh knows none of them
        for finding, verdict, script in seen:
            identity = finding.id if finding.id in entries else stored_ids.get(finding.id, finding.id)
            old = entries.get(identity, Known(finding, {}))
            if verdict == "ok" and old.observed.get(device, {}).get(version) == "reproduced" and not has_own_code:
                entries[identity] = replace(old, finding=old.finding._replace(by_machine=True))
            else:
                observed = _with(old.observed, device, {version: verdict})
                entries[identity] = replace(_seen_again(old, old.claim(finding), script), observed=observed)
        after = [each for each in entries.values() if _was_seen(each.observed)]
        if after == before:
            return False
        write(path, after)
        return True


def _seen_again(old: Known, finding: Finding, script: str | None) -> Known:
    """The record with what another sighting adds: its control or its check, and a script if that was lacking."""
    others = _newest(old.others, finding.others if _same_check(old.finding, finding) else {})
    finding = finding._replace(others={})
    first = old.finding._replace(stray=old.finding.stray or finding.stray, others={})
    variants = tuple(old.variants)
    if _same_check(first, finding):
        first = first._replace(control=finding.control, workaround=finding.workaround)
    elif not any(_same_check(each, finding) for each in variants):
        variants = (*variants, finding)[-MOST_VARIANTS:]
    script = old.sound_script or (script and writer.with_observations(script, {})) or old.script
    return replace(old, finding=first, variants=variants, script=script, others=others)


def _newest(earlier: Mapping[str, str], later: Mapping[str, str]) -> dict[str, str]:
    """The verdict of each other framework's newest release. The keys are such as "torch 2.0.1"."""
    merged = {**earlier, **later}
    names = {name.split()[0]: name for name in sorted(merged, key=lambda name: Version(name.split()[-1]))}
    return {name: merged[name] for name in sorted(names.values())}


def observe(path: Path, identity: str, device: str, verdicts: Mapping[str, str]) -> None:
    """Note what one finding's script did, by release."""
    with FileLock(cache_folder("locks") / "record"):
        entries = [
            replace(each, observed=_with(each.observed, device, verdicts)) if each.finding.id == identity else each
            for each in load(path)
        ]
        write(path, entries)


def _with(observed: dict[str, dict[str, str]], device: str, verdicts: Mapping[str, str]) -> dict[str, dict[str, str]]:
    releases = {**observed.get(device, {}), **verdicts}
    return {**observed, device: {each: releases[each] for each in sorted(releases, key=Version)}}


def _same_check(one: Finding, other: Finding) -> bool:
    """Whether they have the same check, as it is stored: a file has lists for tuples."""
    return json.dumps(one.check.to_json(), sort_keys=True) == json.dumps(other.check.to_json(), sort_keys=True)


def _was_seen(observed: Mapping[str, Mapping[str, str]]) -> bool:
    return any("reproduced" in releases.values() for releases in observed.values())


def write(path: Path, entries: Iterable[Known]) -> None:
    """Replace the file with these findings, in the current schema and in a fixed order."""
    ordered = sorted(entries, key=lambda each: (each.finding.op, each.finding.id))
    lines = [_compact({"schema": SCHEMA}), *map(_line, ordered)]
    write_whole(path, "".join(f"{line}\n" for line in lines).encode())


def _line(known: Known) -> str:
    variants = [{key: value for key, value in each.to_json().items() if key not in NOTES} for each in known.variants]
    optional = {"variants": variants, "script": known.script, "report": known.report, "searched": known.searched}
    given = {key: value for key, value in {**optional, "others": known.others}.items() if value}
    return _compact({**known.finding.to_json(), "observed": known.observed, **given})


def _compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))
