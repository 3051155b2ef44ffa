"""How releases compare. It is apart from releases.py, whose imports would slow `triage`."""

import functools
import re
from datetime import UTC, date, datetime

from packaging.version import Version

STALE_DAYS = 7


@functools.cache
def public(version: str) -> Version:
    """Return a version without its `+local` part, which is how releases are compared."""
    return Version(Version(version).public)


def built_on(version: str) -> date | None:
    """Return the date in a version such as 2.17.0.dev20261224."""
    found = re.search(r"(?:dev|post)(\d{8})(?!\d)", version)
    try:
        return date.fromisoformat(found[1]) if found else None
    except ValueError:
        return None


def staleness(version: str, today: date | None = None) -> str | None:
    """Return a warning if a nightly build is so old that its project must have stopped publishing them."""
    built, today = built_on(version), today or datetime.now(UTC).date()
    if built is None or (today - built).days <= STALE_DAYS:
        return None
    return f"the newest nightly build is from {built}, {(today - built).days} days ago"
