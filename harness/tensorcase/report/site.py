"""The static site. It opens from disk and loads nothing from elsewhere."""

import itertools
import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

import jinja2
import msgspec
from packaging.version import Version

from tensorcase.known_bugs import differences, index, query, timeline
from tensorcase.known_bugs.bug import Bug, elsewhere, why_no_script
from tensorcase.known_bugs.cases.case import FAILURES
from tensorcase.known_bugs.cases.result import VERDICTS, Result
from tensorcase.known_bugs.index import Folders
from tensorcase.report import addresses, charts, command_lines, markdown, out_folder, porting, reach
from tensorcase.report.changes import GROUPS, Item
from tensorcase.report.documents import EnvironmentEntry, SiteData, Synopsis
from tensorcase.report.history import MOST_NIGHTS, History
from tensorcase.report.night import Night, Shard, merge
from tensorcase.report.reader import ResultsFile
from tensorcase.report.results_file import SITE_DATA
from tensorcase.report.sightings import Listed, Sightings
from tensorcase.report.terminal import settings
from tensorcase.text import counted, printable

HERE = Path(__file__).parent
MARKS = {"reproduced": "●", "ok": "✓", "changed": "≠", "flaky": "≈", "unsupported": "∅", "not-run": "·", "broken": "✗"}
MEANINGS = {
    "reproduced": "the bug is there",
    "ok": "the bug is not there",
    "changed": "it fails, but not as the case says",
    "flaky": "its repeats disagree",
    "unsupported": "the release lacks the API",
    "not-run": "the machine lacks the device",
    "broken": "the environment or the control failed, so nothing is known",
}


def write(
    out: Path,
    night: Night,
    history: History,
    items: Sequence[Item],
    *,
    compared: bool,
    before: Sequence[Synopsis] = (),
    replaces: Collection[str] = (),
    catalogue: Folders = (),
) -> None:
    """Write the site of a night into `out`.

    `before` is the night that this one was compared with, in brief. `replaces` are the earlier site's files.
    """
    static = [(f"static/{file.name}", file.read_text("utf-8")) for file in (HERE / "static").iterdir()]
    pages = Pages(night, history, items, compared=compared, bugs=index.load(catalogue))
    with out_folder.replacing(out, replaces) as new:
        files = []
        for folder in "cases", "groups", "releases", "sweeps", "static":
            (new / folder).mkdir()
        for path, text in itertools.chain(static, pages.render()):
            (new / path).write_text(text, "utf-8", errors="replace")
            files.append(path)
        data = SiteData(documents=[], history=history.stored(), before=list(before), files=sorted(files))
        _write_data(new / SITE_DATA, data, night.documents.values())


def _write_data(path: Path, data: SiteData, documents: Iterable[str]) -> None:
    """Write report.json. The night's documents are JSON already, and are copied into its empty list one by one."""
    start, key, end = json.dumps(msgspec.to_builtins(data)).partition('"documents": [')
    with path.open("w", encoding="ascii") as file:
        file.write(start + key)
        for number, text in enumerate(documents):
            file.write(f", {text}" if number else text)
        file.write(end)


def files_of(data: ResultsFile) -> list[str]:
    """Return the files that a site's report wrote. The first release kept no list, so they follow from its results."""
    if data.site and data.site.files is not None:
        return data.site.files
    night = merge([data])
    return [*{addresses.of_case(name) for name, _, _ in night.results}, *map(addresses.of_sweep, night.sweeps)]


def _release_order(shard: Shard) -> tuple[str, str, int, Version | str]:
    """Sort by framework and device, with numbered releases before named ones."""
    label = shard.env.partition("-")[2]
    try:
        return shard.framework, shard.device, 0, Version(label)
    except ValueError:
        return shard.framework, shard.device, 1, label


class Pages:
    """The pages of a night's site."""

    def __init__(
        self, night: Night, history: History, items: Sequence[Item], *, compared: bool, bugs: Sequence[Bug] = ()
    ) -> None:
        self._night = night
        self._history = history
        self._items = items
        self._compared = compared
        self._bugs = Sightings(night, bugs)
        self._missing = {item.shard for item in items if item.group == "missing"}
        self._shards = sorted({*night.environments, *self._missing}, key=_release_order)
        self._groups: dict[str, list[Listed]] = defaultdict(list)
        for each in self._bugs.listed:
            if each.bug.kind == "finding":
                self._groups[addresses.of_group(each.bug)].append(each)
        self._templates = jinja2.Environment(
            loader=jinja2.FileSystemLoader(HERE / "templates"),
            autoescape=True,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._templates.filters.update(
            slug=addresses.slug, printable=printable, settings=settings, when=_when, counted=counted
        )
        self._templates.globals.update(
            addresses=addresses,
            timeline=timeline,
            reach=reach,
            query=query,
            why_no_script=why_no_script,
            elsewhere=elsewhere,
            porting=porting,
            command_lines=command_lines,
        )
        self._templates.globals.update(night=night, bugs=self._bugs, groups=self._groups)
        self._templates.globals.update(marks=MARKS, meanings=MEANINGS, verdicts=VERDICTS, outcomes=FAILURES)
        self._templates.globals.update(flagged={(item.finding or item.subject, item.shard) for item in items})

    def render(self) -> Iterator[tuple[str, str]]:
        """Yield the address and the text of each page."""
        yield "summary.md", markdown.nightly(self._night, self._items, compared=self._compared)
        yield "index.html", self._front()
        yield "porting.html", self._porting()
        packages = {shard: _packages(described) for shard, described in self._night.environments.items()}
        for name, listed in self._bugs.cases.items():
            yield addresses.of_case(name), self._case(listed, packages)
        for address, members in self._groups.items():
            yield address, self._page("group", members=members)
        for release in self._bugs.releases:
            rows = [each for each in self._bugs.listed if release.name in each.on]
            own = [each.bug for each in self._bugs.listed if each.bug.framework == release.framework]
            unknown = sum(
                not release.version or bug.expected(str(release.version)) is None for bug in own if bug.observed
            )
            yield addresses.of_release(release.name), self._page("release", release=release, rows=rows, unknown=unknown)
        for shard, swept in self._night.sweeps.items():
            rows = [each for each in self._bugs.listed if shard in each.tonight]
            rows.sort(key=lambda each: (not each.tonight[shard].is_new, each.tonight[shard].verdict != "ok"))
            maps = [charts.heat_map(swept, "dtypes"), charts.heat_map(swept, "layouts")]
            yield addresses.of_sweep(shard), self._page("sweep", shard=shard, rows=rows, maps=maps)

    def _page(self, name: str, **content: object) -> str:
        return self._templates.get_template(f"{name}.html").render(**content)

    def _case(self, listed: Listed, packages: dict[Shard, str]) -> str:
        bug, night = listed.bug, self._night
        keys = [(shard, (bug.id, shard.env, shard.device)) for shard in self._shards if shard in listed.tonight]
        rows = [(shard, night.results[key], self._history.spells.get(key, [])) for shard, key in keys]
        return self._page("case", listed=listed, bug=bug, rows=rows, packages=packages)

    def _porting(self) -> str:
        comparison = differences.load()
        releases = sorted({f"{each.framework} {each.release}" for each in comparison.dtypes})
        entries = porting.entries(comparison, (each.bug for each in self._bugs.listed))
        return self._page("porting", entries=entries, releases=releases)

    def _front(self) -> str:
        changes = {
            heading: [item for item in self._items if item.group == group] for group, (heading, _) in GROUPS.items()
        }
        grids: dict[str, tuple[list[Shard], list[tuple[Listed, list[Result | None]]]]] = {}
        for framework in dict.fromkeys(shard.framework for shard in self._shards if shard.kind == "run"):
            columns = [shard for shard in self._shards if shard.framework == framework and shard.kind == "run"]
            rows = [
                (listed, [self._night.results.get((name, shard.env, shard.device)) for shard in columns])
                for name, listed in sorted(self._bugs.cases.items())
            ]
            grids[framework] = columns, [(listed, cells) for listed, cells in rows if any(cells)]
        return self._page(
            "index",
            headline=markdown.headline(self._night, self._items, compared=self._compared),
            changes={heading: items for heading, items in changes.items() if items},
            grids=grids,
            frameworks=list(dict.fromkeys(shard.framework for shard in self._shards)),
            missing=self._missing,
            sweeps=sorted(self._night.sweeps, key=_release_order),
            trend=charts.trend(self._history),
            top=charts.top_of(self._history),
            most_nights=MOST_NIGHTS,
        )


def _when(written: str) -> str:
    return written[:16].replace("T", " ")


def _packages(environment: EnvironmentEntry) -> str:
    packages = environment.packages
    return ", ".join(f"{name} {packages[name]}" if isinstance(packages, dict) else name for name in packages)
