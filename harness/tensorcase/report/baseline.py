"""What tonight is compared with, and the history that it joins."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path

import msgspec

from tensorcase.errors import UsageError
from tensorcase.known_bugs.cases.result import Result
from tensorcase.report import history, reader
from tensorcase.report.documents import (
    RunResults,
    SweepResults,
    Synopsis,
    SynopsisEnvironment,
    SynopsisFinding,
    SynopsisResult,
)
from tensorcase.report.history import History
from tensorcase.report.night import Night
from tensorcase.report.reader import ResultsFile

LATE = timedelta(hours=16)


@dataclass
class Baseline:
    """The earlier nights. Only what tonight needs is kept, so that two nights' files are never in memory together."""

    history: History = field(default_factory=History)  # up to and with the last night
    last: list[Synopsis] = field(default_factory=list)  # that night, in brief
    before_last: list[Synopsis] = field(default_factory=list)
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
        """Return the last night, as far as its synopses tell it."""
        if not self.last:
            return None
        night = Night()
        for synopsis in self.last:
            night.add(_as_results(synopsis))
        return night

    def without_last(self) -> "Baseline":
        """Return what the last night was itself compared with."""
        return Baseline(self.history.without_last(), self.before_last)


def of(files: Sequence[ResultsFile]) -> Baseline:
    """Keep what tonight needs of an earlier site's data, or of earlier results files."""
    night, past = history.from_previous(files)
    if night is None:
        return Baseline()
    previous = Baseline(past, _synopses(night), digests=frozenset(night.documents))
    for file in files:
        if file.site:
            return replace(previous, before_last=file.site.before, site=file.path)
    return previous


def named(paths: Sequence[Path]) -> Baseline:
    """Read what `--previous` names."""
    files = reader.read_all(paths, sites=True)
    if not files:
        raise UsageError(f"--previous: there is no report or results file in {', '.join(map(str, paths))}")
    return of(files)


def _synopses(night: Night) -> list[Synopsis]:
    """Return what the next night is compared with, beyond the history: the findings, and the cases that did not run."""
    idle = [SynopsisResult(*key, "not-run") for key, result in night.results.items() if result.verdict == "not-run"]
    synopses = [Synopsis([], results=idle)]
    for shard, swept in night.sweeps.items():
        findings, gone = (
            msgspec.convert(list(found.values()), list[SynopsisFinding], from_attributes=True)
            for found in (swept.findings, swept.gone)
        )
        synopses.append(Synopsis([SynopsisEnvironment(shard.env)], shard.device, findings=findings, gone=gone))
    return synopses


def _as_results(synopsis: Synopsis) -> RunResults | SweepResults:
    """Return a synopsis as the results file that it was cut down from."""
    if synopsis.findings is not None:
        return msgspec.convert(msgspec.to_builtins(synopsis), SweepResults)
    results = [Result(each.case, each.env, each.device, None, each.verdict) for each in synopsis.results or ()]
    return RunResults(environments=[], results=results)


def _same_night(earlier: str, later: str) -> bool:
    """Whether two times are close. Otherwise a folder that gains a file each night would stay one night for ever."""
    try:
        return datetime.fromisoformat(later) - datetime.fromisoformat(earlier) < LATE
    except (ValueError, TypeError):
        return False
