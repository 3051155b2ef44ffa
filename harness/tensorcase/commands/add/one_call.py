"""The case of a report in which one call is at fault. capture and audit find the call, and the engine writes it."""

from collections.abc import Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path

from tensorcase.commands.add.drafts import Draft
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
from tensorcase.known_bugs.posted.scripts import Script
from tensorcase.recorder.agent.request import Watch
from tensorcase.recorder.launch import Launch
from tensorcase.recorder.recording import Interpreter
from tensorcase.runtime.environments import cache
from tensorcase.streams import Progress


def captured(sighting: Sighting, question: Question, progress: Progress) -> Iterator[Draft]:
    """Yield the case of the call that raises or dies, if it fails on made-up operands too."""
    release, framework = sighting.release, question.framework
    if not hooks.can_record(framework):
        return
    progress(f"Looking for the call that fails on {release.name}.")
    observer = Observer(Interpreter.of(release.session), progress)
    watch = Watch(framework, crash=sighting.trial.outcome == "crash")
    try:
        failed = observer.of_a_case(_launch(sighting.script, release, framework), watch, question.timeout).call
        if failed is None:
            raise NoCase("the failure is not in one call of an operator")
        reduced = reducer.reduce(release.session, failed, question.timeout)
    except (NoCase, Broken) as obstacle:
        progress(f"  No one call will do: {str(obstacle).splitlines()[0]}")
        return
    run = partial(observer.of_a_case, timeout=question.timeout)
    same = known_match.known_cases(reduced, failed, framework, run)
    yield Draft(reduced.script, reduced.call.op, release, same[0].id if same else None)


def audited(script: Script, release: Release, question: Question, progress: Progress) -> Iterator[Draft]:
    """Yield the case of each call that is silently wrong, first those whose operator the report's title names."""
    progress(f"Auditing its calls on {release.name}.")
    run = AuditRun({question.framework: release.target}, question.timeout, lambda line: None)
    try:
        with cache.scratch() as empty, chdir(empty):
            run.perform(_launch(script, release, question.framework), question.timeout)
    except Broken as error:
        run.auditor.ledger.faults.append(str(error))
    for fault in run.auditor.ledger.faults:
        progress(f"  The audit failed: {fault}")
    for each in sorted(run.auditor.affected, key=lambda each: name_of(each.call) not in question.title):
        progress(f"  {name_of(each.call)} is wrong.")
        if each.script and not each.values:
            yield Draft(each.script, name_of(each.call), release, each.known.id if each.known else None)


def _launch(script: Script, release: Release, framework: str) -> Launch:
    path = Path(release.folder, "report.py")
    path.write_text(seeded(script.source, framework), "utf-8", errors="replace")
    return Launch(path)
