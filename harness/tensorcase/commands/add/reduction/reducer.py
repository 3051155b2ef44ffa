"""The reducer: it cuts a script down for as long as its symptom stays the same, and stays the framework's doing.

A smaller script can easily fail for a trivial reason. So it is cut only gently until it has a control, and from then on
that must pass. It must also pass on each release that is right. If there is none, an assertion must stay
as it is, and be given the very values that it was.
"""

import ast
import itertools
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from tensorcase.commands.add.messages import Question
from tensorcase.commands.add.reduction import controls, literals, passes
from tensorcase.commands.add.reduction.controls import Control
from tensorcase.commands.add.reduction.passes import Pass
from tensorcase.commands.add.seeds import seeded
from tensorcase.commands.add.symptoms import Sighting, is_right
from tensorcase.commands.add.trials import PROBE, Release, Trial
from tensorcase.known_bugs.posted import edits, names, snippets
from tensorcase.known_bugs.posted.edits import Edit
from tensorcase.streams import Progress
from tensorcase.text import counted

SECONDS = 120  # for the cutting, and again for the search for a control
LEAST_LIMIT, SLOWER = 2.0, 3  # a candidate gets this many seconds, or so many times what the script took
MOST_CONTROLS = 300
UNSEEDED_RUNS = 5  # that must all go as they should, for a case to do without seeds
PROGRESS_SECONDS = 10
NONFINITE = re.compile(r"\b(nan|inf)\b")
UNSTEADY = "Making it minimal failed: it does not fail in the same way twice."


@dataclass(frozen=True)
class Reduced:
    """A script that has been cut down."""

    source: str
    trial: Trial
    control: str | None = None  # the source of a script that passes
    workaround: str | None = None  # None if the control only stops short of the failure
    obstacle: str = ""


class Reducer:
    """One script, on its way down."""

    def __init__(self, sighting: Sighting, question: Question, progress: Progress) -> None:
        self._release, self._trial, self._framework = sighting.release, sighting.trial, question.framework
        self._progress = progress
        self._tree = ast.parse(sighting.script.source)
        self._right, self._wrong_elements = sighting.right, sighting.wrong_elements
        self._stopped = [each for each, trial in sighting.trials.items() if trial.obstacle and not each.session.failure]
        self._control: Control | None = None
        self._assertion = self._failing_statement() if self._trial.outcome == "wrong-result" else None
        self._is_strict = False  # the assertion may not change
        self._fixed: set[ast.AST] = set()  # the nodes that may not
        self._compared: object = None  # the values that it must still be given
        self._undefined = names.undefined(self._tree.body)
        self._posted = sighting.script.source
        self._submodules = re.findall(r"^import (\w+\.[\w.]+)$", self._posted, re.MULTILINE)
        self._limit = question.timeout
        self._tried: set[str] = set()
        self._told_at = time.monotonic()
        self._deadline = self._told_at + SECONDS

    def reduce(self) -> Reduced:
        if isinstance(self._assertion, ast.Assert):
            self._assertion.msg = None
        self._is_strict = bool(self._assertion and not self._right)
        if self._assertion:
            kept = ast.walk(self._assertion) if self._is_strict else controls.terms(self._assertion, self._tree)
            self._fixed = {each for each in kept if isinstance(each, (ast.stmt, ast.expr, ast.keyword))}
        if not self._is_steady():
            return Reduced(self._source(), self._trial, obstacle=UNSTEADY)
        self._cut(passes.GENTLE)
        self._right = self._right or self._find_right_releases()
        self._control = self._find_control()
        is_pinned = self._compared is not None and not NONFINITE.search(str(self._compared))  # any NaN is like another
        is_held = self._control and (self._trial.outcome != "wrong-result" or is_pinned)
        if is_held or self._right:
            self._tried.clear()
            self._cut([self._written_out_values, *passes.BOLD, *passes.GENTLE])
            self._control = self._find_control() or self._control
        self._tell()
        return self._result()

    def _find_right_releases(self) -> list[Release]:
        """Return the releases that are right, now that what kept the script from running there may have been cut."""
        return [each for each in self._stopped if self._passes(each, may_refuse=self._trial.may_be_refused)]

    def _is_steady(self) -> bool:
        """Run the script again, now that the worker is warm, and learn how long that takes and what it compares."""
        where_right = [self._run(each).seconds for each in self._right]
        if self._trial.outcome == "timeout":
            self._limit = max(LEAST_LIMIT, SLOWER * max(where_right, default=LEAST_LIMIT))
            return True
        first, second = self._run(self._release), self._run(self._release)
        self._limit = max(LEAST_LIMIT, SLOWER * max([second.seconds, *where_right]))
        if self._is_strict and first.probed and first.probed == second.probed:
            self._compared = first.probed
        return first.symptom == second.symptom == self._trial.symptom

    def _failing_statement(self) -> ast.stmt | None:
        statements = [each for body in passes.bodies(self._tree) for each in body]
        alike = [each for each in statements if ast.unparse(each) == self._trial.line]
        alike.sort(key=lambda each: each.lineno)
        return next(iter(alike[self._trial.alike_before :]), None)

    def _source(self) -> str:
        return ast.unparse(self._tree) + "\n"

    def _run(self, release: Release, *, seeds: bool = True) -> Trial:
        """Run the script as it now is, with a probe of what its assertion compares."""
        probes = literals.probes(self._probed(self._assertion), "repr") if self._assertion else {}
        with edits.applied(self._tree, probes):
            source = self._source()
        return release.run(seeded(source, self._framework) if seeds else source, self._limit)

    def _probed(self, assertion: ast.stmt) -> list[ast.expr]:
        """Return what an assertion compares, and the variables that it reads."""
        assigned = names.defined([self._tree]) - names.imported(self._tree)
        read = [each for each in ast.walk(assertion) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Load)]
        called = names.callees(assertion)
        variables = [each for each in read if each.id in assigned and each not in called] if self._is_strict else []
        return list(dict.fromkeys([*controls.compared(assertion), *variables]))

    # Cutting.

    def _cut(self, chosen: Sequence[Pass]) -> None:
        """Make each pass, and all again until none finds anything."""
        before = None
        while before != self._source():
            before = self._source()
            for each in chosen:
                self._exhaust(each)

    def _exhaust(self, edits_of: Pass) -> None:
        """Try each edit of a pass. After one that is kept, the pass goes on from the same position in the new tree."""
        position = 0
        while (kept := self._first_kept(itertools.islice(edits_of(self._tree), position, None))) is not None:
            position += kept

    def _first_kept(self, candidates: Iterable[Edit]) -> int | None:
        for number, edit in enumerate(candidates):
            if time.monotonic() > self._deadline:
                break
            if self._keep(edit):
                return number
        return None

    def _written_out_values(self, tree: ast.Module) -> Iterator[Edit]:
        """The pass that writes out plain values. It runs the script to learn them."""
        nodes = literals.candidates(tree)
        with edits.applied(tree, literals.probes(nodes)):
            source = self._source()
        trial = self._release.run(seeded(source, self._framework), SLOWER * self._limit)
        return literals.written_out(nodes, trial.probed)

    def _keep(self, edit: Edit) -> bool:
        """Make an edit, and keep it if the script is still what it must be."""
        if not self._fixed.isdisjoint(edit):
            return False
        self._tried.add(self._source())
        undo = edits.apply(self._tree, edit)
        source = self._source()
        is_kept = source not in self._tried and self._is_whole(source) and self._holds()
        self._tried.add(source)
        if not is_kept:
            edits.revert(undo)
        if time.monotonic() - self._told_at > PROGRESS_SECONDS:
            self._tell()
        return is_kept

    def _is_whole(self, source: str) -> bool:
        """Whether the script is worth running: it is Python, lacks no name, and still has its assertion."""
        if self._assertion and self._assertion not in ast.walk(self._tree):
            return False
        if any(f"{each}." in source and f"import {each}" not in source for each in self._submodules):
            return False  # it would seem to work, since the worker has imported that
        if "def __init__" in source and ".__init__(" in self._posted and ".__init__(" not in source:
            return False  # it would look like the user's own mistake
        body = snippets.parsed(source)
        return bool(body) and names.undefined(body or []) <= self._undefined

    def _holds(self) -> bool:
        """Whether it fails as it did, and passes wherever it must."""
        trial = self._run(self._release)
        if not self._fails_alike(trial) or self._compared not in (None, trial.probed):
            return False
        if not all(self._passes(each, may_refuse=trial.may_be_refused) for each in self._right):
            return False
        if self._control and not self._mends(self._control):
            return False
        self._trial = trial
        return True

    def _fails_alike(self, trial: Trial) -> bool:
        is_at_the_assertion = self._assertion is None or PROBE in trial.line
        return trial.failed and trial.symptom == self._trial.symptom and is_at_the_assertion

    def _passes(self, release: Release, *, may_refuse: bool = False, seeds: bool = True) -> bool:
        """Whether it passes, having come to its assertion."""
        trial = self._run(release, seeds=seeds)
        return is_right(trial, may_refuse=may_refuse) and bool(self._assertion is None or trial.probed)

    def _tell(self) -> None:
        self._told_at = time.monotonic()
        lines, runs = counted(len(self._source().splitlines()), "line"), counted(self._release.runs, "run")
        self._progress(f"  {lines}, after {runs}")

    # The control.

    def _find_control(self) -> Control | None:
        deadline = time.monotonic() + SECONDS
        for control in itertools.islice(controls.candidates(self._tree, self._assertion), MOST_CONTROLS):
            if time.monotonic() > deadline:
                break
            if self._mends(control):
                return control
        return None

    def _mends(self, control: Control, *, seeds: bool = True) -> bool:
        before = self._source()
        with edits.applied(self._tree, control.edit):
            source = self._source()
            return source != before and self._is_whole(source) and self._passes(self._release, seeds=seeds)

    def _result(self) -> Reduced:
        """Return the script and its control, with seeds only if they need them."""
        control = self._control
        if control is None and self._assertion and self._wrong_elements:
            control = next(filter(self._mends, controls.without_elements(self._assertion, self._wrong_elements)), None)
        is_surely_a_bug = self._right or self._trial.outcome == "crash"
        if control is None and is_surely_a_bug:  # then it need only show that a release can run the rest
            control = Control({self._tree.body[-1]: ()}, "")
        if control is None:
            return Reduced(seeded(self._source(), self._framework), self._trial)
        source = self._source()
        with edits.applied(self._tree, control.edit):
            mended = self._source()
        if self._needs_seeds():
            source, mended = seeded(source, self._framework), seeded(mended, self._framework)
        return Reduced(source, self._trial, mended, control.workaround or None)

    def _needs_seeds(self) -> bool:
        for _ in range(1 if self._trial.outcome == "timeout" else UNSEEDED_RUNS):
            trial = self._run(self._release, seeds=False)
            if not self._fails_alike(trial) or (self._control and not self._mends(self._control, seeds=False)):
                return True
            if self._assertion and trial.probed != self._trial.probed:  # it may fail only by chance
                return True
        return False
