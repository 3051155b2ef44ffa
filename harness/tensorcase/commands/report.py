"""`tensorcase report`."""

from collections.abc import Sequence
from pathlib import Path

from tensorcase.errors import UsageError
from tensorcase.known_bugs.index import Folders
from tensorcase.report import baseline, changes, comparison, history, markdown, out_folder, reader, site
from tensorcase.report.baseline import Baseline
from tensorcase.report.history import History
from tensorcase.report.night import Shard, merge
from tensorcase.report.results_file import SITE_DATA, is_site_data
from tensorcase.runtime.environments.recipes import matrix_named
from tensorcase.text import printable


def expected_shards(matrix: str | None, device: str) -> list[Shard]:
    return [Shard(env, device) for env in matrix_named(matrix, "--expect")] if matrix else []


def _standing(out: Path) -> tuple[Baseline, list[str]]:
    """The site that is about to be replaced, and its files."""
    if not is_site_data(out / SITE_DATA):
        return Baseline(), []
    data = reader.read(out / SITE_DATA)
    return baseline.of([data]), site.files_of(data)


def report(
    results: Sequence[Path], previous: Sequence[Path], expected: Sequence[Shard], out: Path, catalogue: Folders = ()
) -> int:
    out_folder.check(out)
    standing, its_files = _standing(out)
    is_own = all(path.resolve() in (out.resolve(), (out / SITE_DATA).resolve()) for path in previous)
    before = standing if is_own and (standing.site or not previous) else baseline.named(previous)
    files = reader.read_all(results, earlier=[each.site for each in (standing, before) if each.site])
    if not (files or expected):
        raise UsageError(f"there is no results file in {', '.join(map(str, results))}")
    night = merge(files)
    del files  # the night has what is needed of them
    repeated = before.ends_with(night)
    if before.site and not repeated and history.totals_of(night) in before.history.points[:-1]:
        print(f"The night of {printable(night.written)} is already in the history. The site stays as it is.")
        night, repeated = merge([reader.read(before.site)]), True
    others = History()
    if before is not standing:
        others = standing.history.without_last() if standing.ends_with(night) else standing.history
    past = (before.history.without_last() if repeated else before.history).extended(night).joined(others)
    if repeated and before.site:  # it says again what it said the first time
        before = before.without_last()
    against_files = bool(previous) and not before.site and not repeated
    earlier = comparison.paired(night, before.history) if against_files else before.history
    items = changes.find(night, before.last_night(), earlier, expected)
    compared = bool(before.history.points)
    site.write(out, night, past, items, compared=compared, before=before.last, replaces=its_files, catalogue=catalogue)
    print(printable(f"{markdown.headline(night, items, compared=compared)}\n{out / 'index.html'}"))
    if not night.environments or (against_files and changes.compared_nothing(night, items)):
        return 3
    return changes.exit_status(items)
