"""The reducer: it makes the passes over a script until none finds anything, and then looks for a control."""

import ast
import itertools
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tensorcase.commands.add.messages import Question
from tensorcase.commands.add.reduction import controls, inlining, passes
from tensorcase.commands.add.reduction.controls import Control
from tensorcase.commands.add.reduction.observed import Observed
from tensorcase.commands.add.reduction.passes import Pass
from tensorcase.commands.add.reduction.subject import Subject
from tensorcase.commands.add.seeds import seeded
from tensorcase.commands.add.symptoms import Sighting
from tensorcase.commands.add.trials import Release, Trial
from tensorcase.known_bugs.posted import edits
from tensorcase.known_bugs.posted.edits import Edit
from tensorcase.streams import Progress
from tensorcase.text import counted

SECONDS, CONTROL_SECONDS = 120, 60  # for the cutting, and for each search for a control
MOST_CONTROLS = 300
MOST_COMPARED = 4  # controls that pass, among which one is looked for that does on other releases too
UNSEEDED_RUNS = 5  # that must all go as they should, for a case to do without seeds
PROGRESS_SECONDS = 10
UNSTEADY = "Making it minimal failed: it does not fail in the same way twice."


@dataclass(frozen=True)
class Reduced:
    """A script that has been cut down."""

    source: str
    trial: Trial
    control: str | None = None  # the source of a script that passes
    workaround: str | None = None  # None if the control only leaves out what fails
    obstacle: str = ""


def reduce(sighting: Sighting, question: Question, progress: Progress) -> Reduced:
    """Cut a script down, held to one right release. If another then has the bug, start again, held to all of them."""
    reducer = _Reducer(sighting, question, sighting.right[:1], progress)
    reduced = reducer.reduce()
    if not reduced.obstacle and reducer.fails_on_any(sighting.right[1:]):
        return _Reducer(sighting, question, sighting.right, progress).reduce()
    return reduced


def uncut(sighting: Sighting, question: Question) -> Reduced:
    """Return a script as it was posted, with a control that leaves out its last statement."""
    source = seeded(sighting.script.source, question.framework)
    return Reduced(source, sighting.trial, ast.unparse(ast.Module(ast.parse(source).body[:-1], [])) + "\n")


class _Reducer:
    """One script's way down."""

    def __init__(self, sighting: Sighting, question: Question, right: Sequence[Release], progress: Progress) -> None:
        self._sighting, self._progress = sighting, progress
        self._subject = Subject(sighting, question, right)
        self._failed: set[tuple[str, ...]] = set()  # the edits of expressions that were in vain
        self._told_at = time.monotonic()
        self._deadline = self._told_at + SECONDS

    def reduce(self) -> Reduced:
        subject = self._subject
        if not subject.is_steady():
            return Reduced(subject.source, subject.trial, obstacle=UNSTEADY)
        observed = Observed(subject)
        clearing = [passes.idle_statements, observed.unreached]
        flattening = [passes.blocks, inlining.functions, observed.methods, inlining.constructors, inlining.attributes]
        gentle = [*flattening, passes.structures, passes.statements, passes.variables]
        if not subject.is_held:
            self._cut([*clearing, *gentle])
            subject.right = self._right_releases()
            subject.control = self._find_control()
        if subject.is_held:
            bold = [*clearing, observed.plain_values, observed.tensors, *gentle, passes.losses, passes.layers]
            self._cut(bold, fine=[passes.arguments, passes.sizes])
        self._cut([passes.imports, passes.numbered_names])
        subject.control = self._find_control() or subject.control
        self._tell()
        return self._result()

    def fails_on_any(self, releases: Sequence[Release]) -> bool:
        return any(self._subject.run(each).failed and not self._subject.is_right_on(each) for each in releases)

    def _right_releases(self) -> list[Release]:
        """Return the releases that are right, now that what kept the script from running there may have been cut."""
        stopped = [each for each, trial in self._sighting.trials.items() if trial.obstacle and not each.session.failure]
        return list(filter(self._subject.is_right_on, stopped))

    def _cut(self, chosen: Sequence[Pass], fine: Sequence[Pass] = ()) -> None:
        """Make each pass, and all again until none finds anything. The `fine` ones wait until the others are done."""
        settled = None
        while settled != self._subject.source:
            self._failed.clear()
            has_kept = True
            while has_kept:
                has_kept = sum(map(self._exhaust, chosen)) > 0
            settled = self._subject.source
            for each in fine:
                self._exhaust(each)

    def _exhaust(self, edits_of: Pass) -> bool:
        """Try each edit of a pass, and return whether one was kept. After that it goes on from the same position."""
        position, has_kept = 0, False
        while (kept := self._first_kept(itertools.islice(edits_of(self._subject.tree), position, None))) is not None:
            position, has_kept = position + kept, True
            if edits_of is not passes.idle_statements:
                self._exhaust(passes.idle_statements)
        return has_kept

    def _first_kept(self, candidates: Iterable[Edit]) -> int | None:
        for number, edit in enumerate(candidates):
            if time.monotonic() > self._deadline:
                break
            if time.monotonic() - self._told_at > PROGRESS_SECONDS:
                self._tell()
            key = _key(edit)
            if key not in self._failed and self._subject.keep(edit):
                return number
            if key:
                self._failed.add(key)
        return None

    def _tell(self) -> None:
        self._told_at = time.monotonic()
        lines, runs = len(self._subject.source.splitlines()), self._subject.release.runs
        self._progress(f"  {counted(lines, 'line')}, after {counted(runs, 'run')}")

    def _find_control(self) -> Control | None:
        subject, deadline = self._subject, time.monotonic() + CONTROL_SECONDS
        candidates = itertools.islice(controls.candidates(subject.tree, subject.assertion), MOST_CONTROLS)
        in_time = itertools.takewhile(lambda _: time.monotonic() < deadline, candidates)
        mending = filter(subject.is_right_with, filter(subject.is_mended_by, in_time))
        first = next(mending, None)
        few = itertools.islice(itertools.chain([first], mending), MOST_COMPARED) if first else ()
        return next(filter(subject.is_mended_everywhere_by, few), first)

    def _lesser_control(self) -> Control | None:
        """Return a control that is no workaround, for a script that no small change mends."""
        subject, wrong = self._subject, self._sighting.wrong_elements
        of_the_rest = controls.without_elements(subject.assertion, wrong) if subject.assertion and wrong else ()
        if control := next(filter(subject.is_mended_by, of_the_rest), None):
            return control
        is_surely_a_bug = subject.right or subject.trial.outcome == "crash"  # then it need only show that the rest runs
        return Control({subject.tree.body[-1]: ()}) if is_surely_a_bug else None

    def _result(self) -> Reduced:
        """Return the script and its control, with seeds only if they need them."""
        subject = self._subject
        source, control = subject.source, subject.control or self._lesser_control()
        if control is None:
            return Reduced(seeded(source, subject.framework), subject.trial)
        with edits.applied(subject.tree, control.edit):
            mended = subject.source
        if self._needs_seeds():
            source, mended = seeded(source, subject.framework), seeded(mended, subject.framework)
        return Reduced(source, subject.trial, mended, control.workaround or None)

    def _needs_seeds(self) -> bool:
        subject = self._subject
        for _ in range(1 if subject.trial.outcome == "timeout" else UNSEEDED_RUNS):
            trial = subject.run(subject.release, seeds=False)
            is_mended = subject.control is None or subject.is_mended_by(subject.control, seeds=False)
            is_by_chance = subject.assertion and trial.probed != subject.trial.probed
            is_right = all(subject.is_right_on(each, seeds=False) for each in subject.right)
            if is_by_chance or not (subject.fails_alike(trial) and is_mended and is_right):
                return True
        return False


def _key(edit: Edit) -> tuple[str, ...]:
    """Return what an edit of one compound expression is known by in a later round. Any other is always tried again."""
    match list(edit.items()):
        case [(ast.Call() | ast.BinOp() | ast.Subscript() as node, [new])]:
            return str(id(node)), ast.unparse(node), ast.unparse(new)
    return ()
