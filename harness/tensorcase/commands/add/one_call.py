"""The case of a report in which one call is at fault. capture and audit find the call, and the engine writes it."""

import ast
from collections.abc import Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path

from tensorcase.commands.add import meaning
from tensorcase.commands.add.drafts import MOST_LINES, Draft
from tensorcase.commands.add.messages import Question
from tensorcase.commands.add.seeds import seeded
from tensorcase.commands.add.symptoms import Sighting
from tensorcase.commands.add.trials import Release
from tensorcase.commands.audit.runner import AuditRun
from tensorcase.commands.audit.subject import name_of
from tensorcase.commands.capture import known_match, reducer
from tensorcase.commands.capture.observer import Observer
from tensorcase.commands.capture.reducer import NoCase
from tensorcase.errors import Broken
from tensorcase.frameworks import hooks
from tensorcase.known_bugs.posted import names
from tensorcase.known_bugs.posted.scripts import Script
from tensorcase.recorder.agent.request import Watch
from tensorcase.recorder.launch import Launch
from tensorcase.recorder.recording import Interpreter
from tensorcase.runtime.environments import cache
from tensorcase.streams import Progress


class CallFinder:
    """The search for the one call that is at fault in a report's code."""

    def __init__(self, question: Question, progress: Progress) -> None:
        self._question, self._progress = question, progress
        self.faults: list[str] = []  # of an audit's own, after which its silence says nothing
        self.judged: list[Release] = []  # on which an audit could judge some call

    def captured(self, sighting: Sighting) -> Iterator[Draft]:
        """Yield the case of the call that raises or dies, if it fails on made-up operands too."""
        release, framework, timeout = sighting.release, self._question.framework, self._question.timeout
        if not hooks.can_record(framework):
            return
        self._progress(f"Looking for the call that fails on {release.name}.")
        observer = Observer(Interpreter.of(release.session), self._progress)
        watch = Watch(framework, crash=sighting.trial.outcome == "crash")
        try:
            failed = observer.of_a_case(_launch(sighting.script, release, framework), watch, timeout).call
            if failed is None:
                raise NoCase("the failure is not in one call of an operator")
            reduced = reducer.reduce(release.session, failed, timeout)
        except (NoCase, Broken) as obstacle:
            self._progress(f"  No one call will do: {str(obstacle).splitlines()[0]}")
            return
        same = known_match.known_cases(reduced, failed, framework, partial(observer.of_a_case, timeout=timeout))
        yield Draft(reduced.script, reduced.call.op, release, same[0].id if same else None)

    def audited(self, script: Script, release: Release) -> Iterator[Draft]:
        """Yield the case of each call that is silently wrong, first those whose operator the report's title names."""
        question = self._question
        self._progress(f"Auditing its calls on {release.name}.")
        run = AuditRun({question.framework: release.target}, question.timeout, lambda line: None)
        try:
            with cache.scratch() as empty, chdir(empty):
                run.perform(_launch(script, release, question.framework), question.timeout)
        except Broken as error:
            run.auditor.ledger.faults.append(str(error))
        if run.auditor.ledger.checked:
            self.judged.append(release)
        for fault in run.auditor.ledger.faults:
            self.faults.append(fault)
            self._progress(f"  The audit failed: {fault}")
        for each in sorted(run.auditor.affected, key=lambda each: name_of(each.call) not in question.title):
            op = name_of(each.call)
            self._progress(f"  {op} is wrong.")
            if each.script and not each.values and meaning.may_be_its_operator(question, script.source, op):
                yield Draft(_without_a_long_reference(each.script), op, release, each.known.id if each.known else None)


def _without_a_long_reference(case: str) -> str:
    """Return a case without the NumPy code that its right answer came from, if that is most of it.

    Its control is then its trigger, less the assertion.
    """
    functions = {each.name: each for each in ast.parse(case).body if isinstance(each, ast.FunctionDef)}
    if len(case.splitlines()) <= MOST_LINES or "reference" not in names.used([functions["control"]]):
        return case
    needed, lines = {"trigger"}, case.split("\n")
    while more := (names.used(functions[each] for each in needed) & functions.keys()) - needed:
        needed |= more
    trigger, control = functions["trigger"], functions["control"]
    steps = lines[trigger.lineno : trigger.body[-1].lineno - 1]
    lines[control.lineno : control.end_lineno] = ["    # All but the assertion that fails.", *steps]
    for name, function in reversed(functions.items()):
        if name not in (*needed, "control"):
            del lines[function.lineno - 1 : (function.end_lineno or 0) + 2]
    return "\n".join(lines)


def _launch(script: Script, release: Release, framework: str) -> Launch:
    path = Path(release.folder, "report.py")
    path.write_text(seeded(script.source, framework), "utf-8", errors="replace")
    return Launch(path)
