"""The cases that a command line names, where findings' ids and a user's own catalogue count too."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from tensorcase.errors import UsageError
from tensorcase.known_bugs import index, query
from tensorcase.known_bugs.bug import Bug, bare, why_no_script
from tensorcase.known_bugs.cases import corpus, reader
from tensorcase.known_bugs.cases.case import Case
from tensorcase.known_bugs.findings import store
from tensorcase.runtime.environments import cache
from tensorcase.streams import Progress


@dataclass
class Extracted:
    """The cases that were named, among which are known findings' scripts that were written out as files."""

    cases: list[Case] = field(default_factory=list)
    findings: dict[Path, Bug] = field(default_factory=dict)  # by the file that its script was written to

    def with_real_paths(self, text: str) -> str:
        for path, bug in self.findings.items():
            text = text.replace(str(path), f"{bug.path}:{bug.line}")
        return text


@contextmanager
def cases_named(
    arguments: Sequence[str], folders: index.Folders, progress: Progress, *, record: bool
) -> Iterator[Extracted]:
    """A finding's script is a file for as long as this lasts. What is recorded in it then goes to its record."""
    has_own = folders or os.environ.get(index.VARIABLE)
    ids = [each for each in arguments if not os.path.exists(os.path.expanduser(each))]
    if has_own and not arguments:
        yield Extracted(corpus.find(sorted(bug.path for bug in index.load(folders) if bug.kind == "case")))
        return
    if not ids or not (has_own or set(ids) - {path.stem for path in corpus.paths()}):
        yield Extracted(corpus.find(arguments))
        return
    bugs, found, paths = index.load(folders), Extracted(), []
    with cache.scratch() as scratch:
        for argument in arguments:
            named = query.named(bugs, argument) if argument in ids else []
            paths += [str(_file(bug, scratch, found, progress, record=record)) for bug in named] or [argument]
        found.cases = corpus.find(paths)
        try:
            yield found
        finally:
            for case in found.cases:
                if record and case.path in found.findings:
                    _keep(found.findings[case.path], case, reader.read(case.path))


def _file(bug: Bug, scratch: Path, found: Extracted, progress: Progress, *, record: bool) -> Path:
    if bug.kind == "case":
        return Path(bug.path)
    if (script := bug.script) is None:
        raise UsageError(f"{bug.id} cannot be run. {why_no_script(bug)}")
    if "\n# observed." not in script:
        how = f"comes and goes with {bug.varies_with}" if bug.varies_with else "needs another check on some releases"
        if record:
            raise UsageError(f"--record: {bug.id} {how}, so its script's verdict is not its own. Record its sweep.")
        progress(f"{bug.id} {how}, so `ok` does not rule it out. `tensorcase sweep --op {bug.op}` replays it whole.")
    if record and corpus.is_installed(Path(bug.path)):
        raise UsageError("--record does not write into the installed findings. Run it in a checkout.")
    path = scratch / corpus.EXTRACTED / f"{bug.id}.py"
    path.parent.mkdir(exist_ok=True)
    path.write_text(script, "utf-8")
    found.findings[path] = bug
    return path


def _keep(bug: Bug, before: Case, after: Case) -> None:
    for device, seen in after.observed.items():
        if news := {
            str(each): verdict for each, verdict in seen.items() if before.observed[device].get(each) != verdict
        }:
            store.observe(Path(bug.path), bare(bug.id, bug.framework), device, news)
