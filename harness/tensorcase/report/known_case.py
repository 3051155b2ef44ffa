"""What a user with a matching failure needs to know of a case."""

from tensorcase.known_bugs import entries
from tensorcase.known_bugs.cases.case import Case
from tensorcase.report import bug_text


def describe(case: Case, version: str | None, device: str | None) -> str:
    bug = entries.from_case(case)
    return bug_text.describe(bug, bug_text.against_report(bug, version, device))
