"""`tensorcase list` and `tensorcase show`."""

import shutil
import sys
from pathlib import Path

from tensorcase.errors import UsageError
from tensorcase.known_bugs import history, index
from tensorcase.known_bugs import query as search
from tensorcase.known_bugs.bug import Bug, why_no_script
from tensorcase.known_bugs.index import Folders
from tensorcase.known_bugs.query import Query
from tensorcase.report import bug_text, command_lines
from tensorcase.text import counted, printable


def list_bugs(query: Query, folders: Folders, json_file: Path | None) -> int:
    """Print the known bugs that match a query, a row for each group, and return the exit status."""
    if json_file:
        from tensorcase.report import documents, results_file  # late: only --json needs msgspec

        results_file.check_writable(json_file)
    answer = search.select(index.load(folders), query)
    groups = search.grouped(answer.bugs)
    if json_file:
        listed = [documents.BugEntry.of(bug) for group in groups for bug in group]
        results_file.write(json_file, documents.ListResults(bugs=listed, unknown=answer.unknown))
    if groups:
        print("\n".join(bug_text.rows(groups, shutil.get_terminal_size().columns if sys.stdout.isatty() else None)))
        print(
            f"\n{counted(len(answer.bugs), 'bug')} in {counted(len(groups), 'group')}. `tensorcase show ID` tells more."
        )
    else:
        print("No known bug matches.")
    for note in answer.notes:
        print(printable(note))
    if answer.unknown:
        print(f"Not listed: {counted(answer.unknown, 'bug')} with no verdict on record for {' or '.join(query.envs)}.")
    return 0


def show(name: str, folders: Folders, *, issue: bool) -> int:
    bugs = index.load(folders)
    found = [first for first, *_ in search.grouped(search.named(bugs, name))]
    if not found:
        raise UsageError(
            f"{name!r} is not the id of a case or a finding.{search.nearest(bugs, name)} See `tensorcase list`."
        )
    groups = {bug.id: [each for each in bugs if each.group == bug.group] for bug in found}
    if not issue:
        print("\n\n".join(_whole(bug, groups[bug.id], folders) for bug in found))
        return 0
    if len(found) > 1:
        raise UsageError(f"{name} names several bugs. Choose one of {', '.join(groups)}.")
    from tensorcase.report import upstream

    print(printable(upstream.issue(found[0], groups[found[0].id])), flush=True)
    print(printable("\n".join(["", *upstream.advice(found[0])])), file=sys.stderr)
    return 0


def _whole(bug: Bug, group: list[Bug], folders: Folders) -> str:
    what = f"A {'misuse' if bug.misuse else bug.kind} of {f'{bug.op} in ' if bug.op else ''}{bug.framework}"
    notes = [" ".join(history.told(bug))] if bug.observed else []
    heading, _, body = bug_text.describe(bug, [*notes, *bug_text.alike(bug, group)]).partition("\n")
    script = bug.script
    end = f"{command_lines.to_run(bug, folders)}\n\n{script.rstrip()}" if script else why_no_script(bug)
    return printable(f"{heading}\n  {what}: {bug.outcome}.\n{body}\n\n{end}")
