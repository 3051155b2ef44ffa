"""The address of the issue that a report is."""

import re
from collections.abc import Sequence

from tensorcase.known_bugs.bug import Bug

ADDRESS = r"https://github\.com/([\w.-]{1,100})/([\w.-]{1,100})/(?:issues|pull)/(\d{1,9})"
BARE = re.compile(rf"[#<\s]{{0,9}}({ADDRESS})/?>?")
LABELLED = re.compile(rf"\W{{0,9}}(?:url|link|issue|report|source)\W{{1,9}}({ADDRESS})/?\W{{0,9}}", re.IGNORECASE)
FIRST_LINES = 6


def own(text: str) -> str | None:
    """Return an address that starts the text or follows its heading, or one near the start with a label such as "url:".

    Any other is only mentioned.
    """
    lines = [line.strip() for line in text.splitlines() if line.strip()][:FIRST_LINES]
    first = lines[:2] if text.lstrip().startswith("#") else lines[:1]
    return next((each[1] for each in (*map(BARE.fullmatch, first), *map(LABELLED.fullmatch, lines)) if each), None)


def first(text: str) -> str | None:
    found = re.search(ADDRESS, text)
    return found[0] if found else None


def case_with(link: str | None, bugs: Sequence[Bug]) -> Bug | None:
    """Return the first case whose report is at this address."""
    cases = (bug for bug in bugs if bug.kind == "case" and bug.report)
    return next((bug for bug in cases if _issue(str(bug.report)) == _issue(link)), None) if link else None


def _issue(link: str) -> str:
    return link.partition("#")[0].rstrip("/").lower().replace("/pull/", "/issues/")
