"""`tensorcase report`."""

from collections.abc import Sequence
from pathlib import Path

from tensorcase.envs.recipes import matrix_named
from tensorcase.errors import UsageError
from tensorcase.report import changes, history, markdown, reading, site
from tensorcase.report import night as nights
from tensorcase.report.night import Shard
from tensorcase.report.terminal import printable


def expected_shards(matrix: str | None, device: str) -> list[Shard]:
    return [Shard(env, device) for env in matrix_named(matrix, "--expect")] if matrix else []


def report(results: Sequence[Path], previous: Sequence[Path], expected: Sequence[Shard], out: Path) -> int:
    site.check_out(out)
    documents = reading.read_all(results)
    if not (documents or expected):
        raise UsageError(f"there is no results file in {', '.join(map(str, results))}")
    earlier = reading.read_all(previous, sites=True)
    if previous and not earlier:
        raise UsageError(f"--previous: there is no report or results file in {', '.join(map(str, previous))}")
    night, (last_night, past) = nights.merge(documents), history.from_previous(earlier)
    items = changes.find(night, last_night, past, expected)
    site.write(out, night, past.extended(night), items, compared=bool(earlier))
    print(printable(f"{markdown.headline(night, items, compared=bool(earlier))}\n{out / 'index.html'}"))
    return changes.exit_status(items) if night.environments else 3
