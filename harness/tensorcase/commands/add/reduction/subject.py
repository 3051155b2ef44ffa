"""The script that is being cut down, and the test that each edit of it must pass.

A smaller script can easily fail for a trivial reason. So it must keep its symptom, pass with its control, and pass on
the releases that are right. If none is, an assertion must stay as it is, and be given the very values that it was.
"""

import ast
import re
from collections.abc import Sequence

from tensorcase.commands.add.messages import Question
from tensorcase.commands.add.reduction import controls, literals, passes
from tensorcase.commands.add.reduction.controls import Control
from tensorcase.commands.add.seeds import seeded
from tensorcase.commands.add.symptoms import Sighting, is_right
from tensorcase.commands.add.trials import PROBE, Release, Trial
from tensorcase.known_bugs.posted import edits, names, snippets
from tensorcase.known_bugs.posted.edits import Edit

LEAST_LIMIT, SLOWER = 2.0, 3  # a candidate gets this many seconds, or so many times what the script took
A_NAN = re.compile(r"\b(nan|inf)\b")


class Subject:
    """A script, with what it must go on doing."""

    def __init__(self, sighting: Sighting, question: Question, right: Sequence[Release]) -> None:
        posted = sighting.script.source
        self.tree, self.framework = ast.parse(posted), question.framework
        self.release, self.trial = sighting.release, sighting.trial
        self.right = right  # the releases on which it must pass
        showing = sorted(sighting.showing, key=lambda each: each.version)
        self._also_showing = {showing[0], showing[-1]} - {self.release}  # so that the case runs on all between
        self.control: Control | None = None
        self.assertion = self._failing_statement() if self.trial.outcome == "wrong-result" else None
        if isinstance(self.assertion, ast.Assert):
            self.assertion.msg = None
        self._is_strict = bool(self.assertion and not right)  # the assertion may not change
        self._compared: object = None  # the values that it must still be given
        self._limit = question.timeout
        self._undefined = names.undefined(self.tree.body)
        self._bare_constructors = max(0, _bare_constructors(posted))
        self._submodules = re.findall(r"^import (\w+\.[\w.]+)$", posted, re.MULTILINE)
        self._tried: set[str] = set()

    @property
    def source(self) -> str:
        return ast.unparse(self.tree) + "\n"

    @property
    def is_held(self) -> bool:
        """Whether something keeps it from failing for another reason, however it is changed."""
        is_pinned = self._compared is not None and not A_NAN.search(str(self._compared))  # any NaN is like another
        return bool(self.right or (self.control and (self.trial.outcome != "wrong-result" or is_pinned)))

    def is_steady(self) -> bool:
        """Run it again, now that the worker is warm, and learn how long that takes and what it compares."""
        where_right = [self.run(each).seconds for each in self.right]
        if self.trial.outcome == "timeout":
            self._limit = max(LEAST_LIMIT, SLOWER * max(where_right, default=LEAST_LIMIT))
            self._also_showing = set()  # each run would take that long
            return True
        first, second = self.run(self.release), self.run(self.release)
        elsewhere = {each: self.run(each) for each in self._also_showing}
        self._also_showing = {each for each, trial in elsewhere.items() if self.fails_alike(trial)}
        seconds = [second.seconds, *where_right, *(each.seconds for each in elsewhere.values())]
        self._limit = max(LEAST_LIMIT, SLOWER * max(seconds))
        if self._is_strict and first.probed and first.probed == second.probed:
            self._compared = first.probed
        is_steady = first.symptom == second.symptom == self.trial.symptom
        self.trial = second if is_steady else self.trial
        return is_steady

    def run(self, release: Release, *, seeds: bool = True) -> Trial:
        """Run it as it now is, with a probe of what its assertion compares."""
        probes = literals.probes(self._probed(self.assertion), "repr") if self.assertion else {}
        with edits.applied(self.tree, probes):
            source = self.source
        return release.run(seeded(source, self.framework) if seeds else source, self._limit)

    def observe(self, nodes: Sequence[ast.expr], describe: str) -> literals.Seen:
        """Run it, and return the texts that a function, given as source, makes of these nodes' values."""
        if not nodes:
            return {}
        with edits.applied(self.tree, literals.probes(nodes, describe)):
            source = self.source
        trial = self.release.run(seeded(source, self.framework), SLOWER * self._limit)
        return {nodes[int(key)]: texts for key, texts in trial.probed.items()}

    def keep(self, edit: Edit) -> bool:
        """Make an edit, and keep it if the script is still what it must be."""
        if self._changes_the_claim(edit):
            return False
        undo = edits.apply(self.tree, edit)
        source = self.source
        is_kept = bool(undo) and source not in self._tried and self._is_whole(source) and self._holds()
        self._tried.add(source)
        if not is_kept:
            edits.revert(undo)
        return is_kept

    def fails_alike(self, trial: Trial) -> bool:
        is_at_the_assertion = self.assertion is None or PROBE in trial.line
        return trial.failed and trial.symptom == self.trial.symptom and is_at_the_assertion

    def is_right_on(self, release: Release, *, seeds: bool = True) -> bool:
        return self._passes(release, may_refuse=self.trial.may_be_refused, seeds=seeds)

    def is_mended_by(self, control: Control, *, seeds: bool = True) -> bool:
        before = self.source
        with edits.applied(self.tree, control.edit):
            source = self.source
            return source != before and self._is_whole(source) and self._passes(self.release, seeds=seeds)

    def is_right_with(self, control: Control) -> bool:
        """Whether a control passes on the right releases too, and so does not merely suit the bug."""
        with edits.applied(self.tree, control.edit):
            return all(map(self._passes, self.right))

    def is_mended_everywhere_by(self, control: Control) -> bool:
        with edits.applied(self.tree, control.edit):
            return all(map(self._passes, self._also_showing))

    def _failing_statement(self) -> ast.stmt | None:
        statements = [each for body in passes.bodies(self.tree) for each in body]
        alike = [each for each in statements if ast.unparse(each) == self.trial.line]
        alike.sort(key=lambda each: each.lineno)
        return next(iter(alike[self.trial.alike_before :]), None)

    def _probed(self, assertion: ast.stmt) -> list[ast.expr]:
        """Return what an assertion compares, and the variables that it reads."""
        assigned = names.defined([self.tree]) - names.imported(self.tree)
        read = [each for each in ast.walk(assertion) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Load)]
        called = names.callees(assertion)
        variables = [each for each in read if each.id in assigned and each not in called] if self._is_strict else []
        return list(dict.fromkeys([*controls.compared(assertion), *variables]))

    def _changes_the_claim(self, edit: Edit) -> bool:
        """Whether an edit touches the assertion's tolerance or its right answer; or any of it, if it may not change."""
        if self.assertion is None:
            return False
        fixed = ast.walk(self.assertion) if self._is_strict else controls.fixed_parts(self.assertion, self.tree)
        renames = {each for each, new in edit.items() if [type(one) for one in (each, *new)] == [ast.Name, ast.Name]}
        return any(each in edit and each not in renames for each in fixed)

    def _is_whole(self, source: str) -> bool:
        """Whether the script is worth running: it is Python, lacks no name, and still has its assertion."""
        if self.assertion and self.assertion not in ast.walk(self.tree):
            return False
        if any(f"{each}." in source and f"import {each}" not in source for each in self._submodules):
            return False  # it would seem to work, since the worker has imported that
        if _bare_constructors(source) > self._bare_constructors:
            return False  # it would look like the user's own mistake
        body = snippets.parsed(source)
        return bool(body) and names.undefined(body or []) <= self._undefined

    def _holds(self) -> bool:
        """Whether it fails as it did, and passes wherever it must."""
        trial = self.run(self.release)
        if not self.fails_alike(trial) or self._compared not in (None, trial.probed):
            return False
        if not all(map(self.is_right_on, self.right)) or (self.control and not self.is_mended_by(self.control)):
            return False
        if not all(self.fails_alike(self.run(each)) for each in self._also_showing):
            return False
        self.trial = trial
        return True

    def _passes(self, release: Release, *, may_refuse: bool = False, seeds: bool = True) -> bool:
        """Whether it passes, having come to its assertion."""
        trial = self.run(release, seeds=seeds)
        return is_right(trial, may_refuse=may_refuse) and bool(self.assertion is None or trial.probed)


def _bare_constructors(source: str) -> int:
    """Return how many constructors do not call their base's."""
    return source.count("def __init__") - source.count(".__init__(")
