"""Failures in words, and what two wordings of one error have in common. `triage` imports this, so it stays light."""

from __future__ import annotations

import re

MOST_TEXT = 240
DTYPE_NAMES = re.compile(
    r"\b(u?int\d*|b?float\d*|complex\w*|bool|half|double|long|short|byte|char|fp\d+|bf16)(_t|tensor|type)?\b", re.I
)


def first_line(text: str) -> str:
    return next((line.strip() for line in text.splitlines() if line.strip()), "")


def gist(message: str, most: int = 10) -> list[str]:
    """Return a message's first words, without the paths, numbers, shapes and dtypes that differ from call to call."""
    line = re.sub(r"\S*/\S*|\[[^\]]*\]|\([^)]*\)", " ", first_line(message)[:MOST_TEXT])
    return re.findall(r"[A-Za-z_]{2,}", DTYPE_NAMES.sub("", line))[:most]


def off_by(share: float) -> str:
    """Put a relative error into words. A very large figure would only measure the marker around an operand."""
    if share > 5:
        return "nowhere near right"
    if share >= 0.1:
        return f"off by {share:.0%}"
    return f"off by {100 * share:.2g}%" if share >= 1e-4 else f"off by {share:.1e}"
