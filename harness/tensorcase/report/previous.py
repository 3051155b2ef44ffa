"""What tonight is compared with, and the history that it joins."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path

import msgspec

from tensorcase.errors import UsageError
from tensorcase.known_bugs.cases.result import Result
from tensorcase.report import history, reader
from tensorcase.report.documents import Brief, BriefEnvironment, BriefFinding, BriefResult, RunResults, SweepResults
from tensorcase.report.history import History
from tensorcase.report.night import Night
from tensorcase.report.reader import ResultsFile

LATE = timedelta(hours=16)


@dataclass
class Previous:
    """The earlier nights. Only what tonight needs is kept, so that two nights' files are never in memory together."""

    history: History = field(default_factory=History)  # up to and with the last night
    last: list[Brief] = field(default_factory=list)  # that night, in brief
    before_last: list[Brief] = field(default_factory=list)
    digests: frozenset[str] = frozenset()  # of the last night's results files
    site: Path | None = None  # the report.json that all this is from

    def ends_with(self, night: Night) -> bool:
        """Whether tonight is the last night again, perhaps with a shard that came late."""
        tonight = night.documents.keys()
        if not (tonight and self.digests and self.history.points):
            return False
        return tonight <= self.digests or (
            tonight > self.digests and _same_night(self.history.points[-1].written, night.written)
        )

    def last_night(self) -> Night | None:
        """Return the last night, as far as its briefs tell it."""
        if not self.last:
            return None
        night = Night()
        for brief in self.last:
            night.add(_as_results(brief))
        return night

    def without_last(self) -> "Previous":
        """Return what the last night was itself compared with."""
        return Previous(self.history.without_last(), self.before_last)


def of(files: Sequence[ResultsFile]) -> Previous:
    """Keep what tonight needs of an earlier site's data, or of earlier results files."""
    night, past = history.from_previous(files)
    if night is None:
        return Previous()
    previous = Previous(past, _briefs(night), digests=frozenset(night.documents))
    for file in files:
        if file.site:
            return replace(previous, before_last=file.site.before, site=file.path)
    return previous


def named(paths: Sequence[Path]) -> Previous:
    """Read what `--previous` names."""
    files = reader.read_all(paths, sites=True)
    if not files:
        raise UsageError(f"--previous: there is no report or results file in {', '.join(map(str, paths))}")
    return of(files)


def _briefs(night: Night) -> list[Brief]:
    """Return what the next night is compared with, beyond the history: the findings, and the cases that did not run."""
    idle = [BriefResult(*key, "not-run") for key, result in night.results.items() if result.verdict == "not-run"]
    briefs = [Brief([], results=idle)]
    for shard, swept in night.sweeps.items():
        findings, gone = (
            msgspec.convert(list(found.values()), list[BriefFinding], from_attributes=True)
            for found in (swept.findings, swept.gone)
        )
        briefs.append(Brief([BriefEnvironment(shard.env)], shard.device, findings=findings, gone=gone))
    return briefs


def _as_results(brief: Brief) -> RunResults | SweepResults:
    """Return a brief as the results file that it was cut down from."""
    if brief.findings is not None:
        return msgspec.convert(msgspec.to_builtins(brief), SweepResults)
    results = [Result(each.case, each.env, each.device, None, each.verdict) for each in brief.results or ()]
    return RunResults(environments=[], results=results)


def _same_night(earlier: str, later: str) -> bool:
    """Whether two times are close. Otherwise a folder that gains a file each night would stay one night for ever."""
    try:
        return datetime.fromisoformat(later) - datetime.fromisoformat(earlier) < LATE
    except (ValueError, TypeError):
        return False
