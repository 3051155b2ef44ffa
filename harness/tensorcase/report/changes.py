"""What a maintainer needs to see first: what changed overnight, what is broken, and what is missing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from tensorcase.known_bugs.cases.result import SILENT, Result
from tensorcase.report import comparison, reach
from tensorcase.report.history import History
from tensorcase.report.night import MergedSweep, Night, Shard, worst_first
from tensorcase.runtime.environments.versions import staleness
from tensorcase.search.sweep.records import FindingEntry

# group: (its heading, the exit status that it gives). Bad news comes first.
GROUPS = {
    "regression": ("Regressions", 1),
    "new": ("New findings", 1),
    "broken": ("Broken", 3),
    "missing": ("Missing", 3),
    "stale": ("Nightly builds that have stopped", 1),
    "fix": ("Upstream fixes", 1),
    "gone": ("Vanished findings", 1),
    "other": ("Other changed verdicts", 1),
    "standing": ("Not a change, but unlike the record", 1),
    "behind": ("Perhaps not the newest release", 0),
    "uncompared": ("Not compared", 0),
    "partial": ("Gaps in the sweeps", 0),
    "unmet": ("Findings not met again, and not recorded for replay", 0),
}


@dataclass(frozen=True)
class Item:
    """One piece of news in a nightly report."""

    group: str
    subject: str  # a case's id, an operator, or nothing where it is the whole shard
    shard: Shard
    text: str
    detail: str = ""
    finding: str | None = None


def find(night: Night, previous: Night | None, history: History, expected: Sequence[Shard]) -> list[Item]:
    items = [*_verdicts(night, previous, history), *_broken(night), *_missing(night, expected), *_outdated(night)]
    if history.points:
        alone = comparison.uncompared(night, previous, history)
        items += [Item("uncompared", "", shard, reason) for shard, reason in alone.items()]
    for shard, swept in night.sweeps.items():
        items += _findings(shard, swept, previous.sweeps.get(shard) if previous else None)
        items += _shortfalls(shard, swept)
    return sorted(items, key=lambda item: list(GROUPS).index(item.group))


def compared_nothing(night: Night, items: Sequence[Item]) -> bool:
    """Whether there are earlier results, but none for anything that was tested."""
    alone = {item.shard for item in items if item.group == "uncompared"}
    return bool(alone) and alone == comparison.tested(night)


def exit_status(items: Sequence[Item]) -> int:
    return max((GROUPS[item.group][1] for item in items), default=0)


def _verdicts(night: Night, previous: Night | None, history: History) -> Iterator[Item]:
    for key, result in sorted(night.results.items()):
        shard, before = Shard(result.env, result.device), history.last_verdict(key)
        last_night = previous.results.get(key) if previous else None
        still_idle = last_night and last_night.verdict == result.verdict == "not-run"
        if result.verdict == "broken":
            continue
        if before and before.verdict != result.verdict and not still_idle:
            moved = before.version and result.version and before.version != result.version
            was, now = (f" on {version}" if moved else "" for version in (before.version, result.version))
            news = replace(result, expected=before.verdict, kind="misuse" if result.kind == "misuse" else "bug").news
            group = {("ok", "reproduced"): "regression", ("reproduced", "ok"): "fix"}.get(
                (before.verdict, result.verdict), "other"
            )
            text = f"{before.verdict}{was} → {result.verdict}{now}" + f" ({news})" * (
                result.kind == "misuse" and group != "other"
            )
            yield Item(group, result.case, shard, text, result.message)
        elif result.red:
            text = f"{result.verdict}, but {result.expected} is expected" if result.news else result.verdict
            yield Item("standing", result.case, shard, text, result.message)


def _broken(night: Night) -> Iterator[Item]:
    """An environment's failure is told once, not for each of its cases."""
    alike: dict[tuple[Shard, str], list[Result]] = defaultdict(list)
    for result in night.results.values():
        if result.verdict == "broken":
            alike[Shard(result.env, result.device), result.message].append(result)
    for (shard, message), (first, *rest) in sorted(alike.items(), key=lambda pair: pair[0]):
        yield Item(
            "broken",
            "" if rest else first.case,
            shard,
            f"broken for {len(rest) + 1} cases" if rest else "broken",
            message,
        )
    for shard, swept in night.sweeps.items():
        if reason := swept.environment.broken:
            yield Item("broken", "", shard, "broken", reason)


def _missing(night: Night, expected: Sequence[Shard]) -> Iterator[Item]:
    results = night.results.values()
    tested = {Shard(result.env, result.device) for result in results if result.verdict not in SILENT}
    for shard, swept in night.sweeps.items():
        has_run = not swept.coverage or any(each.ran for each in swept.coverage.values())
        if has_run and not swept.environment.not_run:
            tested.add(shard)
    for shard in dict.fromkeys([*expected, *sorted(night.environments)]):
        if shard not in night.environments:
            yield Item("missing", "", shard, "missing: no results arrived")
        elif shard in night.cut_short:
            yield Item("missing", "", shard, "cut short: some results are missing")
        elif shard not in tested and (shard in expected or not tested):
            reasons = (each.message for each in results if (each.env, each.device) == shard[:2])
            not_run = night.sweeps[shard].environment.not_run if shard in night.sweeps else None
            yield Item("missing", "", shard, "nothing was tested", not_run or next(reasons, ""))


def _outdated(night: Night) -> Iterator[Item]:
    """Once for an environment, though both its cases and its sweep ran there."""
    for (env, device), described in {shard[:2]: each for shard, each in sorted(night.environments.items())}.items():
        shard = Shard(env, device)
        version = described.version or ""
        if env.endswith("-nightly") and (told := staleness(version, night.day)):
            yield Item("stale", "", shard, told, version)
        if described.notice:
            text, _, detail = described.notice.partition("\n")
            yield Item("behind", "", shard, text, detail)


def _shortfalls(shard: Shard, swept: MergedSweep) -> Iterator[Item]:
    """Yield what a sweep left open, and the operators and modes that it did not reach."""
    for title, failures in reach.unresolved(swept.environment).items():
        yield Item("broken", "", shard, title.lower(), ", ".join(failures))
    reached = reach.of(swept.coverage)
    if 0 < reached.tested < len(swept.coverage):
        detail = f"The budget ended before {', '.join(reached.unreached)}" if reached.unreached else ""
        yield Item("missing" if reached.under_half else "partial", "", shard, f"it tested {reached}", detail)
    for mode in reached.thin_modes:
        tested = f"{reached.modes[mode].tested:,} of {reached.modes[mode].offered:,}"
        yield Item("missing", "", shard, f"in the mode {mode} it tested {tested} operators")
    if reached.never_ran:
        detail = "\n".join(f"{name}: {why}" for name, why in reached.never_ran.items())
        yield Item("partial", "", shard, "references or forms that never ran", detail)
    if count := swept.environment.unreplayed:
        yield Item("partial", "", shard, f"no time was left to replay {count} of the known findings")


def _findings(shard: Shard, swept: MergedSweep, before: MergedSweep | None) -> Iterator[Item]:
    """Yield the findings that are new, that have gone, or that were not met again."""

    def item(group: str, finding: FindingEntry, remark: str = "") -> Item:
        text = f"{finding.property}, {finding.outcome}{remark}"
        return Item(group, finding.op, shard, text, finding.message, finding.id)

    for finding in worst_first(swept.findings):
        was_there = before is not None and finding.id in before.findings
        if finding.status == "new":
            yield item("standing" if was_there else "new", finding)
        elif before and not was_there and not finding.status:
            yield item("new", finding)
    for finding in worst_first(swept.gone):
        yield item("standing" if before and finding.id in before.gone else "gone", finding, ", gone")
    for finding in worst_first(before.findings) if before else ():
        if finding.op in swept.operators and finding.id not in swept.findings and finding.id not in swept.gone:
            yield item("unmet" if swept.replays else "gone", finding)
