"""The JSON documents that we write and read: each command's results file, and a site's report.json.

A field has a default if a reader must do without it: only the keys of the public surface are required, and an earlier
release's file lacks the newer ones. A field that is UNSET is not written. The order of the fields is that of the keys.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, NamedTuple, Self

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from tensorcase.known_bugs.bug import Bug
from tensorcase.known_bugs.cases.result import VERDICTS, Result
from tensorcase.known_bugs.differences import Difference
from tensorcase.recorder.location import Location
from tensorcase.search.sweep.records import ApiCoverage, CoverageEntry, FindingEntry

if TYPE_CHECKING:
    from tensorcase.runtime.session import Facts

SCHEMA = 1


class Document(Struct, kw_only=True):
    """The keys that every results file begins with."""

    OWN_KEY: ClassVar[str]  # one that the command's files have had in every release

    schema: int = SCHEMA
    command: str = ""
    written: str = ""  # in UTC
    complete: bool = True  # false if the command was cut short


class EnvironmentEntry(Struct, kw_only=True):
    """An entry of `environments`. What could not be learnt is None."""

    name: str
    framework: str | None = None
    version: str | None = None
    python: str | None = None
    packages: dict[str, str] | list[str] = {}
    platform: str | None = None
    executable: str | None = None
    shims: list[str] = []
    from_source: bool = False
    variables: dict[str, str] = {}
    gpu: str | None = None
    notice: str | None = None  # why `latest` or `nightly` may not be the newest build

    @classmethod
    def of(cls, facts: "Facts") -> Self:
        """Return the entry for what a session has learnt of its environment."""
        return cls(**{name: getattr(facts, name) for name in EnvironmentEntry.__struct_fields__})


class CaseEntry(Struct, kw_only=True):
    """An entry of `cases`: with it, a report can be made on another machine."""

    id: str
    file: str | None = None
    summary: str = ""
    report: str | None = None
    workaround: str | None = None
    in_corpus: bool = True
    source: str | None = None


class RunResults(Document, kw_only=True):
    """The results file of `run`. A report reads a bisection's as one too."""

    OWN_KEY = "results"

    command: str = "run"
    device: str | None = None
    environments: list[EnvironmentEntry]
    results: list[Result]
    cases: list[CaseEntry] = []

    def __post_init__(self) -> None:
        for number, result in enumerate(self.results):
            if result.verdict not in VERDICTS:
                raise ValueError(f"results[{number}].verdict: {result.verdict!r} is not a verdict")


class SweptEnvironment(EnvironmentEntry, kw_only=True):
    """An entry of a sweep's `environments`, which adds where the sweep fell short. `PartialOutcome` explains each."""

    broken: str | None = None
    not_run: str | None = None
    unconfirmed: list[str] = []
    unexplained: list[str] = []
    unexamined: list[str] = []
    undecided: list[str] = []
    unreplayed: int = 0
    lacking_modes: list[str] = []
    api: ApiCoverage | None = None
    stopped_by: str | None = None


class SweepResults(Document, kw_only=True):
    """The results file of `sweep`."""

    OWN_KEY = "findings"

    command: str = "sweep"
    device: str = "cpu"
    seed: int | None = None
    budget: int | float | None = None
    environments: list[SweptEnvironment]
    checks: int = 0
    operators: list[str] = []
    findings: list[FindingEntry]
    gone: list[FindingEntry] | None = None  # None: the file cannot tell a finding that has gone from one not met
    coverage: list[CoverageEntry] = []
    differences: list[Difference] = []  # from the framework of --against


class ChangeEntry(Struct):
    """An entry of `changes`: two releases, and the verdict on each."""

    before: str
    after: str
    verdict_before: str = msgspec.field(name="from")
    verdict_after: str = msgspec.field(name="to")
    between: Sequence[str]  # the releases that gave no verdict


class BisectResults(Document, kw_only=True):
    """The results file of `bisect`."""

    OWN_KEY = "changes"

    command: str = "bisect"
    environments: list[EnvironmentEntry] = []
    results: list[Result] = []
    changes: list[ChangeEntry] = []
    builds: int | UnsetType = UNSET


class BugEntry(Struct):
    """An entry of `bugs`. `Bug` explains the fields."""

    id: str
    kind: str
    framework: str
    op: str
    outcome: str
    summary: str
    workaround: str | None
    group: str
    releases: Mapping[str, str]
    mode: str = "eager"
    report: str | None = None
    searched: str | None = None
    observed: Mapping[str, Mapping[str, str]] = {}
    others: Mapping[str, str] = {}

    @classmethod
    def of(cls, bug: Bug) -> Self:
        return cls(*(getattr(bug, name) for name in cls.__struct_fields__))


class ListResults(Document, kw_only=True):
    """The results file of `list`."""

    OWN_KEY = "bugs"

    command: str = "list"
    bugs: list[BugEntry]
    unknown: int = 0  # bugs that are left out, since they have no verdict on the releases asked for


class AdviceEntry(Struct):
    """The everyday mistake behind an error, and how to mend it."""

    cause: str
    fix: str


class TriageResults(Document, kw_only=True):
    """The results file of `triage`."""

    OWN_KEY = "matches"

    command: str = "triage"
    framework: str | None
    version: str | None
    device: str | None
    error: str | None
    matches: list[str]  # the ids of known bugs
    advice: AdviceEntry | None = None


class OperandEntry(Struct):
    """An entry of `operands`."""

    name: str
    dtype: str
    shape: Sequence[int]
    strides: Sequence[int] | None  # None where the framework has none
    at_fault: bool


class CaptureResults(Document, kw_only=True):
    """The results file of `capture`."""

    OWN_KEY = "operands"

    command: str = "capture"
    op: str | None = None
    call: Location | None = None
    test: str | None = None
    operands: list[OperandEntry] = []
    origin: Location | None = None
    script: str | None = None  # where the case was saved
    matches: list[str] = []  # the ids of known cases
    stage: str | UnsetType = UNSET  # once a call has failed
    source: str | UnsetType = UNSET  # once there is a case


class PlaceEntry(Struct, kw_only=True):
    """Where an audited call was made."""

    file: str | None
    line: int | None
    library: str | None  # the file and line of a library that made it for the user's line
    layer: str | None
    process: str | UnsetType = UNSET  # as in "rank 1". A results file of an earlier release has none


class AuditFinding(Struct, kw_only=True):
    """An entry of an audit's `findings`. The first of its places is also given at its top level."""

    op: str
    stage: str
    file: str | None
    line: int | None
    library: str | None
    layer: str | None
    message: str
    errors: Mapping[str, float]  # by answer, as a share of the right one
    known: str | None  # the id of the known bug that it is
    free: Sequence[str]  # the releases that do not have that bug
    workaround: str
    script: str | None
    places: list[PlaceEntry]
    process: str | UnsetType = UNSET
    step: int | UnsetType = UNSET  # of training, from 0


class AuditWarning(Struct, kw_only=True):
    """An entry of `warnings`."""

    op: str
    file: str | None
    line: int | None
    library: str | None
    layer: str | None
    message: str
    kind: str | UnsetType = UNSET
    process: str | UnsetType = UNSET
    step: int | UnsetType = UNSET


class UncheckedEntry(Struct):
    """An entry of `unchecked`. For a part of the program that was not watched, it has only the reason."""

    op: str | None
    reason: str
    kinds: int | None


class AuditResults(Document, kw_only=True):
    """The results file of `audit`."""

    OWN_KEY = "findings"

    command: str = "audit"
    program: int | UnsetType | None = UNSET  # its exit status, once the audit has ended
    calls: int
    checked: int
    share_checked: float | UnsetType = UNSET  # of the calls that compute
    fault: str | UnsetType = UNSET  # of tensorcase or of the environment, if there was one
    stopped: bool
    findings: list[AuditFinding]
    warnings: list[AuditWarning]
    unchecked: list[UncheckedEntry]


class AddResults(Document, kw_only=True):
    """The results file of `add`."""

    OWN_KEY = "duplicate_of"

    command: str = "add"
    case: str | None = None  # where it was written
    duplicate_of: str | None = None
    op: str | None = None
    environments: list[EnvironmentEntry] = []
    results: list[Result] = []
    reason: str | UnsetType = UNSET  # if there is no case
    script: str | UnsetType = UNSET  # then, where the best script so far was written


class CallDifference(Struct):
    """An entry of `differences`, for a program. `file` and `line` are the first side's."""

    op: str
    stage: str  # forward, backward or step
    layer: str | None
    file: str | None
    line: int | None
    other_file: str | None
    other_line: int | None
    message: str
    script: str | None  # where it was saved
    step: int = 0  # of training, from 0
    error: float | None = None  # the length of the difference, as a share of the longer side's
    repeats: int = 0  # at the same lines


class CaseDifference(Struct):
    """An entry of `differences`, without a program: a known bug, and its verdict on each side."""

    case: str
    before: str
    after: str


class NoteEntry(Struct):
    """An entry of a comparison's `notes`."""

    message: str
    file: str | None
    line: int | None
    other_file: str | None
    other_line: int | None


class LevelEntry(NamedTuple):
    """How far apart two sides were in one layer, from one step on. It goes into the page, and into no results file."""

    stage: str
    layer: str
    step: int
    level: float


class CompareResults(Document, kw_only=True):
    """The results file of `compare`."""

    OWN_KEY = "differences"

    command: str = "compare"
    sides: Sequence[str] = ()
    statuses: Sequence[int | None] | UnsetType = UNSET  # of the two programs. None for one that had to be stopped
    compared: int
    share_compared: float = 0.0
    differences: Sequence[Any]  # each a CallDifference, or each a CaseDifference
    notes: Sequence[NoteEntry] = ()
    page: str | UnsetType = UNSET  # where it was saved
    fault: str | UnsetType = UNSET  # of tensorcase or of an environment, if there was one


BY_COMMAND: dict[str, type[Document]] = {
    "run": RunResults,
    "sweep": SweepResults,
    "bisect": BisectResults,
    "list": ListResults,
    "triage": TriageResults,
    "capture": CaptureResults,
    "audit": AuditResults,
    "add": AddResults,
    "compare": CompareResults,
}

Count = Annotated[int, Meta(ge=0, lt=2**53)]  # one that a chart can scale


class NightTotals(NamedTuple):
    """One night of a history. Nights are named by when their results were written."""

    written: str
    verdicts: dict[str, Count]
    findings: Count


class Spell(NamedTuple):
    """Consecutive nights on which a case had one verdict on one release."""

    first: str
    last: str
    verdict: str
    version: str | None


class StoredHistory(Struct):
    """A site's `history`."""

    nights: list[NightTotals]
    spells: list[tuple[str, str, str, list[Spell]]]  # each after its case, environment and device


class SynopsisEnvironment(Struct):
    """An environment of a `Synopsis`."""

    name: str


class SynopsisResult(Struct):
    """A case that could not run."""

    case: str
    env: str
    device: str
    verdict: Literal["not-run"]


class SynopsisFinding(Struct, kw_only=True, omit_defaults=True):
    """A finding of a `Synopsis`."""

    id: str = ""
    op: str
    env: str
    property: str
    outcome: str
    message: str = ""
    status: str = ""


class Synopsis(Struct, omit_defaults=True):
    """An entry of a site's `before`: a results file, cut down to what the next night is compared with."""

    environments: list[SynopsisEnvironment]
    device: str | None = None
    results: list[SynopsisResult] | None = None
    findings: list[SynopsisFinding] | None = None
    gone: list[SynopsisFinding] | None = None


class SiteData(Struct, kw_only=True):
    """A site's report.json: its own copy of what it shows, with the history."""

    schema: int = SCHEMA
    command: str = "report"
    documents: list[Any]  # the night's results files, as they came: a later release's have keys that we do not know
    history: StoredHistory | None = None  # None if it is damaged
    before: list[Synopsis] = []
    files: list[str] | None = None  # that the report wrote. The first release kept no list
