"""`tensorcase triage`."""

import sys
import textwrap
from pathlib import Path

from tensorcase.errors import UsageError
from tensorcase.frameworks.advice import Advice
from tensorcase.known_bugs import index
from tensorcase.known_bugs.bug import Bug
from tensorcase.known_bugs.cases import writer
from tensorcase.known_bugs.index import Folders
from tensorcase.known_bugs.posted import link
from tensorcase.known_bugs.triage import assessment, likeness, paste
from tensorcase.known_bugs.triage.assessment import Triage
from tensorcase.known_bugs.triage.paste import Report
from tensorcase.report import bug_text
from tensorcase.runtime.environments.recipes import check_framework
from tensorcase.text import WIDTH, printable

MOST_SHOWN = 3
MOST_OPERATORS = 12


def triage(
    source: str, *, framework: str | None, save: Path | None, json_file: Path | None, catalogue: Folders = ()
) -> int:
    check_framework(framework)
    if save:
        writer.check_new(save)
    if json_file:
        from tensorcase.report import documents, results_file  # late: only --json needs msgspec

        results_file.check_writable(json_file, inputs=[Path(source), *([save] if save else [])])
    text = read_text(source)
    report, bugs = paste.read(text, framework), index.load(catalogue)
    found = assessment.of(report, bugs)
    facts = {name: getattr(found, name) for name in ("framework", "version", "device", "error")}
    if json_file:
        advice = documents.AdviceEntry(found.advice.cause, found.advice.fix) if found.advice else None
        ids = [bug.id for bug in found.matches]
        results_file.write(json_file, documents.TriageResults(**facts, matches=ids, advice=advice))
    blocks = ["\n".join(f"{key + ':':11}{(value or 'not stated')[:600]}" for key, value in facts.items())]
    matches = [_match(bug, bugs, report) for bug in found.matches[:MOST_SHOWN]]
    if found.advice and any(_outweighs_advice(bug, report) for bug in found.matches):
        blocks += [*matches, _advice("Otherwise it is a mistake in the calling code.", found.advice, report)]
    elif found.advice:
        blocks += [_advice("This is most often a mistake in the calling code.", found.advice, report), *matches]
    else:
        blocks += matches
    if others := found.matches[MOST_SHOWN:]:
        blocks.append(f"Less likely: {', '.join(bug.id for bug in others)}. `tensorcase show ID` tells more.")
    if not (found.matches or found.advice):
        blocks.append(
            "No case matches, nor does a finding or an everyday mistake."
            + " If the report has code, `tensorcase add` makes a case of it."
        )
    if report.died:
        blocks.append(f"To find the call that it died in:\n    {assessment.capture_command(report)}")
    print(printable("\n\n".join(blocks)))
    if save:
        _start_case(save, text, report, found, bugs)
    return 0 if found.matches or found.advice else 1


def _start_case(save: Path, text: str, report: Report, found: Triage, bugs: list[Bug]) -> None:
    from tensorcase.known_bugs.triage import new_case  # late: only --save needs to read Markdown

    address = link.own(text) or link.first(text)
    if same := link.case_with(address, bugs):
        print(printable(f"\nThe case {same.id} has the same link, so {save} was not started."))
    elif any(bug.kind == "case" for bug in found.matches):
        print(printable(f"\nA case matches, so {save} was not started."))
    elif found.framework is None:
        raise UsageError("--save: the report names no framework. Give --framework.")
    else:
        writer.save(save, new_case.started_case(report, found.framework, text, address))
        print(printable(f"Started {save}. It is `broken` until its control is written."))


def _outweighs_advice(bug: Bug, report: Report) -> bool:
    """A case may match on the words of an everyday mistake alone."""
    return not bug.misuse and (bug.kind == "finding" or _is_named(bug, report))


def _is_named(bug: Bug, report: Report) -> bool:
    return bool(likeness.mentions(report.text.lower(), bug.op))


def _advice(heading: str, advice: Advice, report: Report) -> str:
    """The fix is not wrapped, so that it can be copied."""
    cause = textwrap.wrap(f"Cause: {advice.cause}", WIDTH, initial_indent="  ", subsequent_indent="    ")
    capture = ["  To find the operand, and the line that it came from:", f"    {assessment.capture_command(report)}"]
    return "\n".join([heading, *cause, f"  Fix: {advice.fix}", *capture])


def _match(bug: Bug, bugs: list[Bug], report: Report) -> str:
    notes = bug_text.against_report(bug, report.version, report.device)
    if bug.op and not (bug.misuse or _is_named(bug, report)):
        ops = sorted({each.op for each in bugs if each.group == bug.group})
        more = f" or {len(ops) - MOST_OPERATORS} more" if ops[MOST_OPERATORS:] else ""
        listed = ", ".join(ops[:MOST_OPERATORS]) + more
        notes.append(f"The report does not name its operator. It is this bug only if the program calls {listed}.")
    if bug.kind == "finding":
        notes.append(f"`tensorcase show {bug.id}` has its script.")
    return bug_text.describe(bug, notes)


def read_text(source: str) -> str:
    """Return the text of a file, or of standard input for "-". Raises UsageError."""
    try:
        with open(sys.stdin.fileno() if source == "-" else source, "rb") as file:
            data = file.read(paste.MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"{source}: {error.strerror}") from None
    name = "standard input" if source == "-" else source
    if len(data) > paste.MAX_BYTES:
        raise UsageError(f"{name} is over {paste.MAX_BYTES // 1_000_000} MB. Keep the part around the error.")
    if b"\0" in data[:200]:
        raise UsageError(f"{name} is not UTF-8 text. Save it as UTF-8; PowerShell's `>` writes UTF-16.")
    if not data.strip():
        raise UsageError(f"{name} is empty")
    return data.decode("utf-8-sig", errors="replace")
