"""The typed form of one line in a file of known findings. docs/sweeps.md describes its keys."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from tensorcase.model.cause import KINDS, Cause, Condition
from tensorcase.model.finding import Finding
from tensorcase.model.judgement import Failure
from tensorcase.model.program import Program

Id = Annotated[str, Meta(pattern=r"\A[0-9a-f]{8}\Z")]  # it becomes part of file names and addresses


class StoredCondition(Struct, forbid_unknown_fields=True):
    """One condition of a cause, as a line stores it."""

    kind: str
    subject: str = ""
    detail: str = ""

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise ValueError(f"a condition's kind is {self.kind!r}, but should be one of {', '.join(KINDS)}")


class StoredFailure(Struct, forbid_unknown_fields=True):
    """A failure, as a line stores it."""

    rule: str
    target: str
    outcome: str
    type: str | None
    text: str
    error: float | None = None
    slight: bool = False


class Evidence(Struct, kw_only=True, forbid_unknown_fields=True):
    """What every schema stores of a finding. Only the words and the cause differ between them."""

    op: str
    property: str
    workaround: str
    failure: StoredFailure
    check: dict[str, Any]  # `Program.from_json` reads these two
    control: dict[str, Any] | None
    stray: bool = False
    by_machine: bool = False

    def to_finding(self, circumstances: str, problem: str, cause: Cause) -> Finding:
        """The finding with these words and this cause, and as yet no id or group."""
        stored = self.failure
        return Finding(
            id="",
            group="",
            op=self.op,
            property=self.property,
            circumstances=circumstances,
            problem=problem,
            workaround=self.workaround,
            cause=cause,
            failure=Failure(
                stored.rule, stored.target, stored.outcome, stored.type, stored.text, stored.error, stored.slight
            ),
            check=Program.from_json(self.check),
            control=Program.from_json(self.control) if self.control else None,
            stray=self.stray,
            by_machine=self.by_machine,
        )


class StoredFinding(Evidence, kw_only=True):
    """A finding, as a line of the current schema stores it."""

    circumstances: str
    problem: str
    cause: list[StoredCondition]

    def finding(self) -> Finding:
        cause = frozenset(Condition(each.kind, each.subject, each.detail) for each in self.cause)
        return self.to_finding(self.circumstances, self.problem, cause)


class Notes(Struct):
    """What a line holds beside its finding and that finding's variants. It is the same in every schema."""

    observed: dict[str, dict[str, str]]
    id: Id | None = None
    group: Id | None = None
    script: str | None = None
    report: str | None = None
    searched: str | None = None
    others: dict[str, Literal["right", "wrong", "refuses", "lacks"]] = {}


NOTES: Sequence[str] = Notes.__struct_fields__
