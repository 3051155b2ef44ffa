"""How releases compare. It is apart from releases.py, whose imports would slow `triage`."""

from packaging.version import Version


def public(version: str) -> Version:
    """Versions compare by PEP 440, without `+local`."""
    return Version(Version(version).public)
