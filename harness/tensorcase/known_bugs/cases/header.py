"""The PEP 723 block at the top of a script: finding it, and pointing at its fields."""

import difflib
import re
import tomllib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path
from typing import Any

from tensorcase.errors import UsageError
from tensorcase.known_bugs.cases import notebook

MAX_BYTES = 1_000_000
OPENING, CLOSING = "# /// script", "# ///"
OUR_TABLE = re.compile(r"\s*#\s*\[\s*tool\s*\.\s*tensorcase\b")
MOST_KEY_PARTS = 32  # tomllib's time is quadratic in them
DEEP_KEY = re.compile(rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\]|\\.)*+"|'[^']*+')[ \t]*+){{{MOST_KEY_PARTS}}}""")

Field = tuple[str, ...]  # the keys that lead to it


@dataclass(frozen=True)
class Header:
    """A script with its block parsed. Its methods give a field of some type, or refuse it with its line."""

    path: Path
    source: str
    first: int  # the number of the block's first line of TOML, from 1
    lines: Sequence[str]  # without their comment marks
    data: dict[str, Any]  # the raw TOML

    def error(self, field: Field, problem: str) -> UsageError:
        """An error that names the file, the field and its line."""
        position = 0
        for key in field:  # a missing field is reported at the table that lacks it
            pattern = re.compile(rf"""(^|[\[{{,.])\s*["']?{re.escape(key)}["']?\s*[=.\]]""")
            position = next((n for n in range(position, len(self.lines)) if pattern.search(self.lines[n])), position)
        name = ".".join(field).removeprefix("tool.tensorcase.")
        return UsageError(f"{self.path}:{self.first + position}: {name}: {problem}")

    def get(self, field: Field) -> Any:
        """The field's value, or None. Its tables must have been checked."""
        value: Any = self.data
        for key in field:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def table(self, field: Field, keys: Collection[str] | None = None) -> list[str]:
        """The keys of a table, which has none if it is absent. With `keys`, any other is refused."""
        value = self.get(field)
        if not isinstance(value, dict | None):
            raise self.error(field, f"is {value!r}, but should be a table")
        for key in value or {}:
            if keys is not None and key not in keys:
                close = difflib.get_close_matches(key[:50], keys, n=1)
                hint = f"Did you mean {close[0]}?" if close else f"The fields here are {', '.join(keys)}."
                raise self.error((*field, key), f"no such field. {hint}")
        return list(value or {})

    def text(self, field: Field, choices: Collection[str] = ()) -> str | None:
        """A string, or None if it is absent."""
        value = self.get(field)
        if not isinstance(value, str | None):
            raise self.error(field, f"is {value!r}, but should be a string, in quotes")
        if value is not None:
            self._check_choice(field, value, choices)
        return value

    def texts(self, field: Field, choices: Collection[str] = ()) -> list[str]:
        """A list of strings. One string alone counts as a list of one."""
        value = self.get(field)
        values = [] if value is None else value if isinstance(value, list) else [value]
        for each in values:
            if not isinstance(each, str):
                raise self.error(field, f"holds {each!r}, but should hold strings, in quotes")
            self._check_choice(field, each, choices)
        return values

    def flag(self, field: Field) -> bool:
        """A boolean, which is false if it is absent."""
        value = self.get(field)
        if not isinstance(value, bool | None):
            raise self.error(field, f"is {value!r}, but should be true or false")
        return bool(value)

    def _check_choice(self, field: Field, value: str, choices: Collection[str]) -> None:
        if choices and value not in choices:
            raise self.error(field, f"is {value!r}, but should be one of {', '.join(choices)}")


def read(path: Path) -> Header:
    """The script's block, which is empty if it has none."""
    try:
        with path.open("rb") as file:
            data = file.read((notebook.MAX_BYTES if notebook.is_one(path) else MAX_BYTES) + 1)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    return parse(path, notebook.script(path, data) if notebook.is_one(path) else data)


def parse(path: Path, data: bytes) -> Header:
    """The same for a script's bytes. `path` only names it in errors."""
    if len(data) > MAX_BYTES:
        raise UsageError(f"{path} is over {MAX_BYTES // 1_000_000} MB, the limit for a case or script")
    try:
        source = decode_source(data)
    except (SyntaxError, UnicodeError, LookupError) as error:
        raise UsageError(f"{path}: Python cannot read this file ({error}). Save it as UTF-8.") from None
    lines = [line.rstrip() for line in source.split("\n")]
    block = _block(path, lines)
    for number, line in enumerate(lines):
        # Taken for a plain script, such a case would count any failure as its bug.
        if number not in block and OUR_TABLE.match(line):
            raise UsageError(
                f"{path}:{number + 1}: [tool.tensorcase] is outside a block. "
                f"Put it between the lines '{OPENING}' and '{CLOSING}', and start each line between with '#'."
            )
    content = [line[1:].removeprefix(" ") for line in lines[block.start : block.stop]]
    for number, line in enumerate(content, block.start + 1):
        if DEEP_KEY.search(line):
            raise UsageError(f"{path}:{number}: a key here has over {MOST_KEY_PARTS} parts, which is the limit")
    try:
        return Header(path, source, block.start + 1, content, tomllib.loads("\n".join(content)))
    except (ValueError, RecursionError) as error:
        where = re.search(r" \(at (?:line (\d+), column \d+|end of document)\)$", str(error))
        offset = int(where[1]) - 1 if where and where[1] else len(content) - 1
        problem = str(error)[: where.start() if where else None]
        field = content[offset].partition("=")[0].strip()[:60]
        raise UsageError(f"{path}:{block.start + 1 + offset}: {field}: not valid TOML: {problem}") from None


def _block(path: Path, lines: list[str]) -> range:
    """The positions of the lines between the block's two marks."""
    if OPENING not in lines:
        return range(0)
    start = end = lines.index(OPENING) + 1
    while end < len(lines) and lines[end].startswith("#"):
        end += 1
    if CLOSING not in lines[start:end]:
        raise UsageError(
            f"{path}:{min(end + 1, len(lines))}: the block opened on line {start} stops here without '{CLOSING}'. "
            "Each of its lines starts with '#', empty ones too."
        )
    end = lines.index(CLOSING, start)
    if OPENING in lines[end:]:
        raise UsageError(f"{path}:{lines.index(OPENING, end) + 1}: a second '{OPENING}' block. Merge the two.")
    return range(start, end)
