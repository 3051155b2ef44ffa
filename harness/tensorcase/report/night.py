"""Any number of results files, from runs and sweeps on different machines, as one night."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

from tensorcase.known_bugs.cases.case import FAILURES
from tensorcase.known_bugs.cases.result import Result
from tensorcase.report.reach import UNRESOLVED
from tensorcase.report.reader import Document
from tensorcase.runtime.environments.versions import built_on

RESULT_FIELDS = {each.name for each in fields(Result)}


class Shard(NamedTuple):
    env: str
    device: str
    kind: str = "run"  # or "sweep"; as in "vmap-sweep" for one mode's part of it, if that is missing

    @property
    def framework(self) -> str:
        return self.env.partition("-")[0]

    def __str__(self) -> str:
        return f"{f'the {self.kind} of ' * (self.kind != 'run')}{self.env} ({self.device})"


@dataclass
class Swept:
    findings: dict[str, dict[str, Any]] = field(default_factory=dict)
    gone: dict[str, dict[str, Any]] = field(default_factory=dict)
    coverage: dict[str, dict[str, Any]] = field(default_factory=dict)
    operators: set[str] = field(default_factory=set)
    replays: bool = False  # whether its file tells a finding that has gone from one that was not met
    runs: list[tuple[str, str, str]] = field(default_factory=list)  # each file's seed, budget and modes, in words


@dataclass
class Night:
    documents: list[Document] = field(default_factory=list)
    written: str = ""
    environments: dict[Shard, dict[str, Any]] = field(default_factory=dict)
    results: dict[tuple[str, str, str], Result] = field(default_factory=dict)  # by case, environment and device
    cases: dict[str, dict[str, Any]] = field(default_factory=dict)
    sweeps: dict[Shard, Swept] = field(default_factory=dict)
    cut_short: set[Shard] = field(default_factory=set)
    digests: frozenset[str] = frozenset()  # of the documents, of which no two are equal

    def version(self, shard: Shard) -> str | None:
        return self.environments.get(shard, {}).get("version")

    def built(self, shard: Shard) -> date | None:
        """The date of a nightly build."""
        return built_on(self.version(shard) or "")

    @property
    def day(self) -> date | None:
        with suppress(ValueError):
            return datetime.fromisoformat(self.written).date()
        return None


def merge(documents: Sequence[Document]) -> Night:
    parts = [part for each in documents for part in (each["documents"] if each.get("command") == "report" else [each])]
    bare = ({key: value for key, value in part.items() if key != "path"} for part in parts)
    distinct = {hashlib.sha256(json.dumps(part, sort_keys=True).encode()).hexdigest(): part for part in bare}
    parts = list(distinct.values())
    night = Night(parts, digests=frozenset(distinct))
    night.written = max((part.get("written", "") for part in parts), default="") or datetime.now(UTC).isoformat(
        timespec="seconds"
    )
    for part in parts:
        described = {each["name"]: each for each in part["environments"]}
        shards = _add_results(night, part, described) if "results" in part else _add_sweep(night, part, described)
        for shard in shards:
            entry = described.get(shard.env, {"name": shard.env})
            night.environments[shard] = (
                _both(night.environments[shard], entry) if shard in night.environments else entry
            )
        if not part.get("complete", True):
            night.cut_short |= shards
    return night


def _both(one: dict[str, Any], other: dict[str, Any]) -> dict[str, Any]:
    """Two files describe the same shard. What either fell short in stands, whichever came first."""
    merged = dict(one if one.get("python") else other)
    for key in "broken", "not_run", "notice":
        merged[key] = one.get(key) or other.get(key)
    for key in UNRESOLVED:
        merged[key] = sorted({str(op) for each in (one, other) for op in each.get(key, ())})
    merged["unreplayed"] = max(one.get("unreplayed", 0), other.get("unreplayed", 0))
    return merged


def _add_results(night: Night, part: Document, described: dict[str, Any]) -> set[Shard]:
    night.cases |= {case["id"]: case for case in part.get("cases", ())}
    for entry in part["results"]:
        given = {key: value for key, value in entry.items() if key in RESULT_FIELDS and value is not None}
        result = Result(**{"outcome": None, "version": described.get(entry["env"], {}).get("version"), **given})
        key = result.case, result.env, result.device
        night.results[key] = _reconciled(night.results[key], result) if key in night.results else result
    unfinished = described if "device" in part and not part.get("complete", True) else ()
    shards = {Shard(entry["env"], entry["device"]) for entry in part["results"]}
    return shards | {Shard(name, part["device"]) for name in unfinished}


def _reconciled(one: Result, other: Result) -> Result:
    """Two files give the same case on the same environment. Neither order may hide a failure."""
    if one.verdict == other.verdict:
        return other if other.red and not one.red else one
    if one.verdict == "broken" or other.verdict == "not-run":
        return one
    if other.verdict == "broken" or one.verdict == "not-run":
        return other
    told = "\n".join(f"{each.verdict} on {each.version}: {each.message}".removesuffix(": ") for each in (one, other))
    return replace(one, verdict="flaky", message=f"two results files disagree\n{told}")


def _add_sweep(night: Night, part: Document, described: dict[str, Any]) -> set[Shard]:
    names = {*described, *(entry["env"] for key in ("findings", "gone", "coverage") for entry in part.get(key, ()))}
    shards = {name: Shard(name, part.get("device", "cpu"), "sweep") for name in names}
    for shard in shards.values():
        swept = night.sweeps.setdefault(shard, Swept())
        run = _settings(part, shard.env)
        swept.runs += [] if run in swept.runs else [run]
        swept.replays |= "gone" in part
        swept.operators |= set(map(str, part["operators"])) if isinstance(part.get("operators"), list) else set()
    for key in "findings", "gone":
        for entry in part.get(key, ()):
            identity = entry.get("id") or " ".join(entry[name] for name in ("op", "property", "outcome"))
            found = getattr(night.sweeps[shards[entry["env"]]], key)
            if found.get(identity, {}).get("status") != "new":
                found[identity] = {**entry, "id": identity}
    for entry in part.get("coverage", ()):
        coverage = night.sweeps[shards[entry["env"]]].coverage
        coverage[entry["op"]] = _summed(coverage[entry["op"]], entry) if entry["op"] in coverage else entry
    return set(shards.values())


def _settings(part: Document, env: str) -> tuple[str, str, str]:
    modes = dict.fromkeys(
        mode for each in part.get("coverage", ()) if each["env"] == env for mode in each.get("modes", ())
    )
    budget = part.get("budget")
    seconds = f"{budget:g} s" if isinstance(budget, float) else "not recorded" if budget is None else f"{budget} s"
    return str(part.get("seed", "not recorded")), seconds, ", ".join(modes) or "eager"


def _summed(one: dict[str, Any], other: dict[str, Any]) -> dict[str, Any]:
    """Two sweeps' coverage of one operator."""
    total = {**one, **other, **{key: one[key] + other[key] for key in ("ran", "refused")}}
    for key in "dtypes", "layouts", "modes":
        ours, theirs = one.get(key, {}), other.get(key, {})
        total[key] = {name: Counter(ours.get(name)) + Counter(theirs.get(name)) for name in {**ours, **theirs}}
    total["checks"] = one.get("checks") or other.get("checks")
    total["never_ran"] = {**one.get("never_ran", {}), **other.get("never_ran", {})}
    return total


def worst_first(findings: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
    def rank(finding: dict[str, Any]) -> tuple[bool, int, str]:
        return bool(finding.get("slight")), (*FAILURES, finding["outcome"]).index(finding["outcome"]), finding["op"]

    return sorted(findings.values(), key=rank)
