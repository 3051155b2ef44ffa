"""The search for a report's symptom: which form of its code fails, on which release, and how."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from os import sched_getaffinity
from typing import TypeVar

from tensorcase.commands.add.messages import Question
from tensorcase.commands.add.seeds import seeded
from tensorcase.commands.add.trials import Release, Trial
from tensorcase.errors import Broken, NotRun
from tensorcase.known_bugs.posted.scripts import Script

MOST_AT_ONCE = 4

Outcome = TypeVar("Outcome")


def on_each(releases: Sequence[Release], work: Callable[[Release], Outcome]) -> dict[Release, Outcome]:
    """Do the same on each release, on as many at once as there are cores."""
    with ThreadPoolExecutor(min(MOST_AT_ONCE, len(sched_getaffinity(0)))) as pool:
        return dict(zip(releases, pool.map(work, releases), strict=True))


@dataclass(frozen=True)
class Sighting:
    """One form of a report's code, with what it does on each release."""

    script: Script
    trials: dict[Release, Trial]
    release: Release  # on which it shows the bug
    wrong_elements: tuple[int, ...] = ()  # of what its assertion compares, if the others are known to be right

    @property
    def trial(self) -> Trial:
        return self.trials[self.release]

    @property
    def showing(self) -> list[Release]:
        """The releases on which it has the same symptom."""
        return [release for release, trial in self.trials.items() if trial.symptom == self.trial.symptom]

    @property
    def right(self) -> list[Release]:
        """The releases that do not have the bug. An error is a right answer where this release dies or hangs."""
        may_refuse = self.trial.may_be_refused
        return [release for release, trial in self.trials.items() if is_right(trial, may_refuse=may_refuse)]

    @property
    def refusing(self) -> list[Release]:
        """The releases on which it raises an error."""
        return [release for release, trial in self.trials.items() if trial.failed and trial.outcome == "exception"]


def is_right(trial: Trial, *, may_refuse: bool) -> bool:
    return trial.passed or (may_refuse and trial.failed and trial.outcome == "exception")


class Survey:
    """What each form of a report's code does on each release. A form is run only once it is asked about."""

    def __init__(self, question: Question, releases: Sequence[Release]) -> None:
        self._question, self._releases = question, releases
        self._trials: dict[Script, dict[Release, Trial]] = {}

    def trials(self, script: Script) -> dict[Release, Trial]:
        def run(release: Release) -> Trial:
            try:
                return release.run(seeded(script.source, self._question.framework), self._question.timeout)
            except (Broken, NotRun) as error:
                return Trial("not-run", obstacle=str(error))

        if script not in self._trials:
            self._trials[script] = on_each(self._releases, run)
        return self._trials[script]

    def sightings(self, scripts: Iterable[Script], shows: Callable[[Trial], bool]) -> Iterator[Sighting]:
        """Yield, for each script, the likeliest release on which its trial is of this sort."""
        for script in scripts:
            trials = self.trials(script)
            found = [release for release, trial in trials.items() if release.is_searched and shows(trial)]
            yield from (Sighting(script, trials, release) for release in found[:1])
