"""`tensorcase report`."""

from collections.abc import Sequence
from pathlib import Path

from tensorcase.envs.recipes import matrix_named
from tensorcase.errors import UsageError
from tensorcase.report import changes, history, markdown, reading, site
from tensorcase.report import night as nights
from tensorcase.report.history import History
from tensorcase.report.night import Night, Shard, Swept
from tensorcase.report.terminal import printable


def expected_shards(matrix: str | None, device: str) -> list[Shard]:
    return [Shard(env, device) for env in matrix_named(matrix, "--expect")] if matrix else []


def _before(previous: Sequence[Path]) -> tuple[Night | None, History]:
    """Only what tonight is compared with is kept, so that two nights' files are never in memory together."""
    earlier = reading.read_all(previous, sites=True)
    if previous and not earlier:
        raise UsageError(f"--previous: there is no report or results file in {', '.join(map(str, previous))}")
    night, past = history.from_previous(earlier)
    if night is None:
        return None, past
    sweeps = {shard: Swept(swept.findings, swept.gone) for shard, swept in night.sweeps.items()}
    return Night(results=night.results, sweeps=sweeps), past


def report(results: Sequence[Path], previous: Sequence[Path], expected: Sequence[Shard], out: Path) -> int:
    site.check_out(out)
    last_night, past = _before(previous)
    documents = reading.read_all(results)
    if not (documents or expected):
        raise UsageError(f"there is no results file in {', '.join(map(str, results))}")
    night = nights.merge(documents)
    items = changes.find(night, last_night, past, expected)
    site.write(out, night, past.extended(night), items, compared=bool(previous))
    print(printable(f"{markdown.headline(night, items, compared=bool(previous))}\n{out / 'index.html'}"))
    return changes.exit_status(items) if night.environments else 3
