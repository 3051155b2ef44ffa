"""What passes between `add` and its confined process, which alone runs a report's code."""

from msgspec import Struct

from tensorcase.known_bugs.cases.result import Result
from tensorcase.known_bugs.posted.scripts import Script
from tensorcase.report.documents import EnvironmentEntry


class Place(Struct):
    """A built environment."""

    name: str
    python: str
    is_searched: bool  # for the symptom. Any other is only asked whether it is right, and for its verdict


class Question(Struct, kw_only=True):
    """A report's code, and where to try it."""

    framework: str
    series: tuple[int, ...]  # the first two numbers of the release that the report states, if it does
    scripts: list[Script]
    places: list[Place]  # the likeliest to show the bug first
    device: str
    timeout: float
    extras: list[str]
    title: str
    text: str  # its start, if it is long
    has_prose: bool  # it is no bare script or notebook
    link: str | None
    error_type: str | None  # that the report quotes
    error_text: str | None
    catalogue: list[str]  # the files of the known cases


class Answer(Struct, kw_only=True):
    """A case, a duplicate, or why there is neither."""

    case: str | None = None  # its text
    op: str | None = None
    duplicate_of: str | None = None
    similar: list[str] = []  # the ids of known cases that it may be
    finding: str | None = None  # the id of a sweep's finding that it is
    environments: list[EnvironmentEntry] = []
    results: list[Result] = []
    reproduced: bool = False
    is_broken: bool = False  # no environment could try it
    reason: str = ""
    seen: list[str] = []  # what the code did on each release, if it gave no symptom
    script: str = ""  # the best so far
