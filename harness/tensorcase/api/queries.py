"""`tensorcase.bugs` and `tensorcase.triage`. They run nothing, and work on any system."""

import traceback

from tensorcase.api.arguments import Names, Paths, listed
from tensorcase.errors import UsageError
from tensorcase.known_bugs import index, query
from tensorcase.known_bugs.bug import Bug
from tensorcase.known_bugs.triage import assessment, paste
from tensorcase.known_bugs.triage.assessment import Triage
from tensorcase.runtime.environments.recipes import check_framework


def bugs(
    *words: str,
    env: Names = (),
    framework: str | None = None,
    op: Names = (),
    outcome: Names = (),
    catalogue: Paths = (),
) -> list[Bug]:
    """The known cases and findings, as `tensorcase list` chooses them: by group, worst and most ordinary first."""
    wanted = query.Query(words, listed(env), framework, listed(op), listed(outcome))
    selection = query.select(index.load(listed(catalogue)), wanted)
    return [bug for group in query.grouped(selection.bugs) for bug in group]


def triage(report: str | BaseException, *, framework: str | None = None, catalogue: Paths = ()) -> Triage:
    """Explain a report's text, or an exception that was caught, as `tensorcase triage` does."""
    check_framework(framework)
    if isinstance(report, BaseException):
        report = "".join(traceback.format_exception(report))
    if not isinstance(report, str):
        raise TypeError(
            f"triage takes a report's text or an exception, not {type(report).__name__}. Read a file first."
        )
    if not report.strip():
        raise UsageError("the report is empty")
    if len(report) > paste.MAX_BYTES:
        raise UsageError(f"the report is over {paste.MAX_BYTES // 1_000_000} MB. Keep the part around the error.")
    return assessment.of(paste.read(report.removeprefix("\ufeff"), framework), index.load(listed(catalogue)))
