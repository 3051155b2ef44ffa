"""Text for people to read or copy: safe for a terminal, counted, cut to size, or quoted for a shell."""

import os
import re
import shlex
from collections.abc import Iterable

WIDTH = 80
MESSAGE_LINES = 6


def printable(text: str) -> str:
    """Return the text without colours or control characters, so that it cannot move the cursor or retitle a window."""
    text = re.sub(r"\x1b\[[\d;]*m", "", text)
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", text.replace("\r\n", "\n")).encode(errors="replace").decode()


def counted(count: int, noun: str) -> str:
    """Return the count with its noun, as in "1 bug" and "1,200 bugs"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def excerpt(message: str, limit: int = MESSAGE_LINES) -> list[str]:
    """Return a message's first lines, indented. They are not wrapped, so that they can be searched for."""
    lines = [line.rstrip()[:600] for line in printable(message).splitlines() if line.strip()]
    frames = [number for number, line in enumerate(lines) if re.match(r'\s+File ".*", line \d', line)]
    if frames and 2 < limit <= frames[-1] + 2 < len(lines):  # a traceback inside it would push out its error
        lines = [lines[0], "[...]", *lines[frames[-1] + 2 :]]
    return [f"    {line}" for line in (lines if len(lines) <= limit else [*lines[:limit], "[...]"])]


def command_line(words: Iterable[str]) -> str:
    """Quote a command for any POSIX shell. A control character cannot be shown or pasted, so `printf` makes it."""
    return " ".join(shlex.quote(word) if word.isprintable() else f"\"$(printf '{_in_octal(word)}')\"" for word in words)


def _in_octal(word: str) -> str:
    def is_plain(position: int, character: str) -> bool:
        return character.isprintable() and character not in "'%\\" and (position, character) != (0, "-")

    return "".join(
        each if is_plain(position, each) else "".join(f"\\{byte:03o}" for byte in _bytes(each))
        for position, each in enumerate(word)
    )


def _bytes(character: str) -> bytes:
    return os.fsencode(character) if "\udc80" <= character <= "\udcff" else character.encode(errors="replace")
