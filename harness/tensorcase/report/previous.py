"""What tonight is compared with, and the history that it joins."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

from tensorcase.errors import UsageError
from tensorcase.report import history, reader
from tensorcase.report import night as nights
from tensorcase.report.history import History
from tensorcase.report.night import Night
from tensorcase.report.reader import Document

LATE = timedelta(hours=16)
FINDING_KEYS = ("id", "op", "env", "property", "outcome", "message", "status")


@dataclass
class Previous:
    """Only what tonight needs is kept, so that two nights' files are never in memory together."""

    history: History = field(default_factory=History)  # up to and with the last night
    last: list[Document] = field(default_factory=list)  # that night, in brief
    before_last: list[Document] = field(default_factory=list)
    digests: frozenset[str] = frozenset()  # of the last night's results files
    site: Path | None = None

    def ends_with(self, night: Night) -> bool:
        """Whether tonight is the last night again, perhaps with a shard that came late."""
        tonight = night.digests
        if not (tonight and self.digests and self.history.points):
            return False
        return tonight <= self.digests or (
            tonight > self.digests and _same_night(self.history.points[-1].written, night.written)
        )

    def last_night(self) -> Night | None:
        return nights.merge(self.last) if self.last else None

    def without_last(self) -> "Previous":
        return Previous(self.history.without_last(), self.before_last)


def read(documents: Sequence[Document]) -> Previous:
    night, past = history.from_previous(documents)
    if night is None:
        return Previous()
    site = next((each for each in documents if each.get("command") == "report"), {})
    return Previous(past, brief(night), site.get("before", []), night.digests, Path(site["path"]) if site else None)


def named(paths: Sequence[Path]) -> Previous:
    documents = reader.read_all(paths, sites=True)
    if not documents:
        raise UsageError(f"--previous: there is no report or results file in {', '.join(map(str, paths))}")
    return read(documents)


def brief(night: Night) -> list[Document]:
    """What the next night is compared with, beyond the history: the findings, and the cases that could not run."""
    idle = [key for key, result in night.results.items() if result.verdict == "not-run"]
    results = [{"case": case, "env": env, "device": device, "verdict": "not-run"} for case, env, device in idle]
    documents: list[Document] = [{"environments": [], "results": results}]
    for shard, swept in night.sweeps.items():
        lists = {
            name: [{key: each[key] for key in FINDING_KEYS if key in each} for each in found.values()]
            for name, found in (("findings", swept.findings), ("gone", swept.gone))
        }
        documents.append({"environments": [{"name": shard.env}], "device": shard.device, **lists})
    return documents


def _same_night(earlier: str, later: str) -> bool:
    """Otherwise a folder that gains a file each night would stay one night for ever."""
    try:
        return datetime.fromisoformat(later) - datetime.fromisoformat(earlier) < LATE
    except (ValueError, TypeError):
        return False
