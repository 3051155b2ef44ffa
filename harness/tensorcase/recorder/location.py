"""A line of a user's program, as a results file names it."""

from msgspec import UNSET, Struct, UnsetType


class Location(Struct, kw_only=True):
    """A line of the user's program. In a notebook it is counted from the start of its cell."""

    file: str
    cell: int | UnsetType = UNSET
    line: int
