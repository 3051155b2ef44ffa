"""The account of a comparison: the differences, how much was compared, and how each side ended."""

from collections import Counter
from collections.abc import Iterable

from tensorcase.model.events import Confined, Event, FrameworkImported, ProgramEnded, RecorderFault
from tensorcase.model.partings import STAGES, Parted, Remark, Tally
from tensorcase.runtime import confinement
from tensorcase.text import counted

LEAST_SHARE = 0.5


class Ledger:
    """What the two sides have told so far. Each list has the first side's entry, and then the second's."""

    def __init__(self) -> None:
        self.partings: list[Parted] = []
        self.repeats: Counter[str] = Counter()  # of each parting, by its number
        self.remarks: list[Remark] = []
        self.tallies: list[Tally] = []
        self.compared: list[Counter[str]] = [Counter(), Counter()]  # by stage
        self.made: list[Counter[str]] = [Counter(), Counter()]
        self.frameworks: list[set[str]] = [set(), set()]  # that were imported
        self.statuses: list[int | None] = [None, None]  # None if it had to be stopped
        self.have_ended = [False, False]  # by running their exit handlers
        self.outputs = ["", ""]
        self.faults: list[str] = []
        self.is_complete = False  # the second side has told all that it will

    def note(self, side: int, events: Iterable[Event]) -> None:
        for event in events:
            match event:
                case Parted():
                    self.partings.append(event)
                case Remark() if event not in self.remarks:
                    self.remarks.append(event)
                case Tally():
                    self._note_tally(event)
                case FrameworkImported(framework):
                    self.frameworks[side].add(framework)
                case ProgramEnded():
                    self.have_ended[side] = True
                case Confined(None):
                    self.faults.append(f"the programs were not run, since {confinement.UNAVAILABLE}")
                case RecorderFault(traceback):
                    self.faults.append(f"tensorcase itself failed while comparing:\n{traceback}")

    def _note_tally(self, tally: Tally) -> None:
        self.tallies.append(tally)
        self.is_complete |= tally.is_last
        self.repeats.update(tally.repeats)
        counts = tally.first_compared, tally.compared, tally.first_made, tally.made
        for total, more in zip((*self.compared, *self.made), counts, strict=True):
            total.update(more)

    @property
    def count(self) -> int:
        """How many of the second side's calls, gradients and updates were compared."""
        return self.compared[1].total()

    def shares(self) -> dict[str, float]:
        """Return, for each stage that either side has, the lesser of the two sides' shares that were compared."""
        pairs = list(zip(self.compared, self.made, strict=True))
        shares = {stage: [min(1, done[stage] / made[stage]) for done, made in pairs if made[stage]] for stage in STAGES}
        return {stage: min(each) for stage, each in shares.items() if each}

    @property
    def share(self) -> float:
        pairs = zip(self.compared, self.made, strict=True)
        return min(min(1.0, done.total() / max(1, made.total())) for done, made in pairs)

    def so_far(self) -> str:
        step = self.tallies[-1].step if self.tallies else 0
        return f"step {step}, {self.count:,} compared, {counted(len(self.partings), 'difference')} so far"
