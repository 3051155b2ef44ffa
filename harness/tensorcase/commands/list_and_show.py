"""`tensorcase list` and `tensorcase show`."""

import shutil
import sys
from pathlib import Path

from tensorcase.errors import UsageError
from tensorcase.known_bugs import index, query, timeline
from tensorcase.known_bugs.bug import Bug, why_no_script
from tensorcase.known_bugs.index import Folders
from tensorcase.known_bugs.query import Query
from tensorcase.report import bug_text, command_lines
from tensorcase.text import counted, printable


def list_bugs(wanted: Query, folders: Folders, json_file: Path | None) -> int:
    """Print the known bugs that match a query, a row for each group, and return the exit status."""
    if json_file:
        from tensorcase.report import documents, results_file  # late: only --json needs msgspec

        results_file.check_writable(json_file)
    selection = query.select(index.load(folders), wanted)
    groups = query.grouped(selection.bugs)
    if json_file:
        listed = [documents.BugEntry.of(bug) for group in groups for bug in group]
        results_file.write(json_file, documents.ListResults(bugs=listed, unknown=selection.unknown))
    if groups:
        width = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
        print("\n".join(bug_text.rows(groups, width)))
        total = f"{counted(len(selection.bugs), 'bug')} in {counted(len(groups), 'group')}"
        print(f"\n{total}. `tensorcase show ID` tells more.")
    else:
        print("No known bug matches.")
    for note in selection.notes:
        print(printable(note))
    if selection.unknown:
        print(
            f"Not listed: {counted(selection.unknown, 'bug')} with no verdict on record for {' or '.join(wanted.envs)}."
        )
    return 0


def show(name: str, folders: Folders, *, issue: bool) -> int:
    bugs = index.load(folders)
    found = [first for first, *_ in query.grouped(query.named(bugs, name))]
    if not found:
        raise UsageError(
            f"{name!r} is not the id of a case or a finding.{query.nearest(bugs, name)} See `tensorcase list`."
        )
    groups = {bug.id: [each for each in bugs if each.group == bug.group] for bug in found}
    if not issue:
        print("\n\n".join(_whole(bug, groups[bug.id], folders) for bug in found))
        return 0
    if len(found) > 1:
        raise UsageError(f"{name} names several bugs. Choose one of {', '.join(groups)}.")
    from tensorcase.report import issue_text

    print(printable(issue_text.issue(found[0], groups[found[0].id])), flush=True)
    print(printable("\n".join(["", *issue_text.advice(found[0])])), file=sys.stderr)
    return 0


def _whole(bug: Bug, group: list[Bug], folders: Folders) -> str:
    what = f"A {'misuse' if bug.misuse else bug.kind} of {f'{bug.op} in ' if bug.op else ''}{bug.framework}"
    notes = [" ".join(timeline.told(bug))] if bug.observed else []
    heading, _, body = bug_text.describe(bug, [*notes, *bug_text.alike(bug, group)]).partition("\n")
    script = bug.script
    end = f"{command_lines.to_run(bug, folders)}\n\n{script.rstrip()}" if script else why_no_script(bug)
    return printable(f"{heading}\n  {what}: {bug.outcome}.\n{body}\n\n{end}")
