"""Where in a program a call was made."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class Place(NamedTuple):
    """Where a call was made."""

    file: str | None
    line: int | None
    library: str | None  # the file and line of a library that made it for the user's line
    layer: str | None

    @staticmethod
    def of(caller: Sequence[Any]) -> "Place":
        line, library, layer = caller
        file, number = line or (None, None)
        return Place(file, number, library and f"{library[0]}:{library[1]}", layer)
