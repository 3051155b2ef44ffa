"""The account of an audit: each kind of call, how often and where it was made, and whether it was judged."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field

from tensorcase.commands.audit.subject import name_of
from tensorcase.model import real_layouts
from tensorcase.model.events import Accident, KindSeen
from tensorcase.model.recorded_call import CallSite, Gradient, RecordedCall

FORWARD, BACKWARD = "forward", "backward"
NO_SAMPLE = "no sample of it was finished"
MADE_UP = "its gradient is made up on purpose"


@dataclass(eq=False)
class Kind:
    """One kind of call in one process."""

    call: RecordedCall  # the first
    computes: bool
    is_readable: bool
    calls: int = 0
    judged: set[str] = field(default_factory=set)  # its stages
    obstacles: dict[str, str] = field(default_factory=dict)  # by stage, why it was last left unjudged
    parts_left_out: set[str] = field(default_factory=set)  # why some of its answers were never compared
    is_unexplained: bool = False  # an answer of it differed from its reference, and no repeat did
    # Its places, under None; and those of each layout of its gradient. A finding's list goes on growing.
    places: dict[Hashable, list[CallSite]] = field(default_factory=lambda: defaultdict(list))
    gradients: dict[Hashable, Gradient] = field(default_factory=dict)  # one of each layout
    tried: set[Hashable] = field(default_factory=set)  # those layouts that a sample or a made-up check has had

    @property
    def op(self) -> str:
        return name_of(self.call)

    @property
    def dtypes(self) -> tuple[str, ...]:
        return tuple(each.dtype for each in self.call.operands.values())

    @property
    def is_users(self) -> bool:
        """Whether it is a custom function or compiled code, whose answer nobody else has tested."""
        return self.call.custom or self.call.compiled

    def see(self, event: KindSeen) -> None:
        key = event.gradient and layout_of(event.gradient)
        self.places[key].append(event.place)
        if event.gradient:
            self.gradients.setdefault(key, event.gradient)

    def leave(self, stage: str, reason: str) -> None:
        self.obstacles[stage] = reason

    def unjudged(self) -> dict[str, str]:
        """Return each stage that it has had and that was never judged, with the reason."""
        stages = [FORWARD, BACKWARD] if self.gradients or BACKWARD in self.obstacles else [FORWARD]
        return {stage: self.obstacles.get(stage, NO_SAMPLE) for stage in stages if stage not in self.judged}


def layout_of(gradient: Gradient) -> tuple[int, str]:
    """Return the result at which a gradient arrived, and the name of its layout."""
    return gradient.result, real_layouts.name_of(gradient.array)


class Ledger:
    """All the kinds of one audit, with its warnings and what it could not see."""

    def __init__(self) -> None:
        self.kinds: dict[str, Kind] = {}
        self.calls = 0  # that the hooks delivered, whether they compute or not
        self.unseen: list[str] = []
        self.accidents: list[Accident] = []
        self.faults: list[str] = []
        self.stopped = False

    def note_unseen(self, what: str) -> None:
        if what not in self.unseen:
            self.unseen.append(what)

    @property
    def warnings(self) -> list[Accident]:
        """The accidents, less those that another process has told of first."""
        distinct: dict[Hashable, Accident] = {}
        for each in self.accidents:
            distinct.setdefault((each.kind, each.op, each.place.line, each.place.library), each)
        return list(distinct.values())

    @property
    def checked(self) -> int:
        """The number of kinds that were judged, in one stage or both."""
        return sum(bool(each.judged) for each in self.kinds.values())

    @property
    def computing(self) -> int:
        """The number of calls that compute. A process that dies has not told its last ones, but each kind had one."""
        return sum(max(1, each.calls) for each in self.kinds.values() if each.computes)

    @property
    def share(self) -> float:
        """The share of those calls that are of a kind whose result was judged."""
        judged = sum(max(1, each.calls) for each in self.kinds.values() if each.computes and FORWARD in each.judged)
        return judged / max(1, self.computing)

    def unchecked(self) -> dict[str, Counter[str]]:
        """Return, by reason, how many kinds of each operator were left unjudged. A view computes nothing to judge."""
        found: dict[str, Counter[str]] = defaultdict(Counter)
        for kind in self.kinds.values():
            first_stage = list(kind.unjudged().items())[:1]
            for stage, reason in first_stage if kind.computes else ():
                found[reason][kind.op if stage == FORWARD else f"{kind.op} (backward)"] += 1
            for reason in kind.parts_left_out if kind.computes else ():
                found[reason][f"{kind.op} (in part)"] += 1
        return found

    def in_doubt(self) -> list[str]:
        """Return the operators that keep an audit from passing, though nothing was shown to be wrong with them.

        One kind of a user's function may speak for another of the same dtypes, as at its last, short batch.
        """
        users = [each for each in self.kinds.values() if each.is_users]
        judged = {(each.op, each.dtypes, stage) for each in users for stage in each.judged}
        doubtful = {
            each.op
            for each in users
            for stage, reason in each.unjudged().items()
            if reason != MADE_UP and (each.op, each.dtypes, stage) not in judged
        }
        return sorted(doubtful | {each.op for each in self.kinds.values() if each.is_unexplained})
