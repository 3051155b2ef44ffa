"""Run a case in a session, and judge what happened."""

import functools
import operator
import os
import re
import time
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from tensorcase.errors import Broken, NotRun
from tensorcase.known_bugs.cases import corpus, fork_safety, notebook, reader
from tensorcase.known_bugs.cases.case import KILLED, RECORDABLE, Case
from tensorcase.known_bugs.cases.result import Result
from tensorcase.model.case_messages import CaseEnding, CaseReport, RunCase
from tensorcase.runtime.connection import WorkerLost
from tensorcase.runtime.environments import cache
from tensorcase.runtime.environments.variables import shown
from tensorcase.runtime.environments.versions import public
from tensorcase.runtime.session import Session

Repeat = Literal["unexpected", "unobserved", "always"]

REPEATS = 2
FORK_SECONDS = 3.0  # about what an import takes, so a script that needs longer would gain little
STAGES = {"start": "it could not start", "import": "it could not be loaded", "control": "the control failed"}
# A name, an argument or a dtype's kernel that is not there.
LACKING = re.compile(
    r"^(AttributeError|ImportError|ModuleNotFoundError|NotImplementedError)|unexpected keyword|invalid combination"
    r"|^TypeError.*argument|not (yet )?(implemented|supported|registered)|[Uu]nsupported|not support"
)


class ScriptRun(NamedTuple):
    """The result of a script, with what a results file does not keep of it."""

    result: Result
    is_unloadable: bool = False  # it is broken because its own top level failed


def run(case: Case, session: Session, timeout: float, *, repeat: Repeat = "unexpected") -> Result:
    """Anything unexpected is repeated, in fresh interpreters. `repeat` can ask for more to be."""
    kind, variables = "script" if case.plain else case.kind, shown(session.target.variables)
    blank = Result(case.id, session.target.name, session.device, None, "not-run", kind=kind, variables=variables)
    if session.device not in case.devices:
        return replace(blank, version=session.facts.version, message=f"this case needs --device {case.devices[0]}")
    try:
        if session.device == "cpu" and (lacking := [flag for flag in case.cpu_flags if flag not in _cpu_flags()]):
            raise NotRun(f"this case needs a processor with {', '.join(lacking)}")
        session.start()
        version = session.facts.version
        blank = replace(blank, version=version, expected=case.expected(version, session.device))
        if failure := _fails_in_forks(case, session, timeout, blank):
            return failure
        first = _attempt(case, session, timeout, blank, fresh=case.fresh)
        unobserved = first.expected is None and first.verdict in RECORDABLE
        if first.surprising or repeat == "always" or (repeat == "unobserved" and unobserved):
            session.check_whole()
            return _repeated(case, session, timeout, blank, first, 1 if first.outcome == "timeout" else REPEATS)
        if unobserved and first.verdict == "reproduced" and not case.fresh:  # it may be the fork's doing
            return _repeated(case, session, timeout, blank, first, 1)
        return first
    except NotRun as reason:
        return replace(blank, version=session.facts.version, expected=None, message=str(reason))
    except WorkerLost as reason:  # not even the stage is known, so this cannot be taken for the symptom
        return replace(blank, outcome="crash", verdict="broken", message=str(reason))
    except Broken as reason:
        return replace(blank, version=session.facts.version, verdict="broken", message=str(reason))


def _fails_in_forks(case: Case, session: Session, timeout: float, blank: Result) -> Result | None:
    """A plain script that raises each time needs no import. Any other ending is left to new interpreters."""
    if not (session.device == "cpu" and fork_safety.is_harmless(case)):
        return None
    attempts = (_attempt(case, session, min(timeout, FORK_SECONDS), blank, fresh=False) for _ in range(1 + REPEATS))
    first = next(attempts)
    if first.verdict != "reproduced" or first.exception is None:
        return None
    session.check_whole()
    for again in attempts:
        if again.verdict != first.verdict or again.exception is None:
            return _flaky(first, again) if again.verdict == "ok" else None
    return first


def _flaky(first: Result, again: Result) -> Result:
    told = [f"{each.verdict}: {each.message}".removesuffix(": ") for each in (first, again)]
    return replace(
        again if first.verdict == "ok" else first, verdict="flaky", message=f"first {told[0]}\nthen {told[1]}"
    )


def _repeated(case: Case, session: Session, timeout: float, blank: Result, first: Result, times: int) -> Result:
    """Where forks agree with each other, and new interpreters do too, the new interpreters are right."""
    for number in range(times):
        again = _attempt(case, session, timeout, blank, fresh=True)
        if again.verdict == first.verdict:
            continue
        if not (case.fresh or number):
            seen = (_attempt(case, session, timeout, blank, fresh=fresh).verdict for fresh in (True, False))
            if all(map(operator.eq, seen, (again.verdict, first.verdict))):
                return again
        return _flaky(first, again)
    return first


@functools.cache
def _cpu_flags() -> set[str]:
    info = Path("/proc/cpuinfo")
    found = re.search(r"^(?:flags|Features)\s*:(.*)", info.read_text() if info.exists() else "", re.MULTILINE)
    return set(found[1].split() if found else ())


def of_text(
    script: str, session: Session, timeout: float, *, fresh: bool = False, trigger_seconds: float | None = None
) -> Result:
    """Return the result that `run_text` gives."""
    return run_text(script, session, timeout, fresh=fresh, trigger_seconds=trigger_seconds).result


def run_text(
    script: str, session: Session, timeout: float, *, fresh: bool = False, trigger_seconds: float | None = None
) -> ScriptRun:
    """Run a case that is not yet a file, with no repeats. With `fresh`, it gets a new interpreter."""
    with cache.scratch() as folder:
        (folder / "trial.py").write_text(script, "utf-8")
        blank = Result("trial", session.target.name, session.device, None, "not-run")
        case = reader.read(folder / "trial.py")
        request = _request(case, fresh)._replace(origins=(), trigger_seconds=trigger_seconds)
        try:
            return _run_once(case, session, timeout, blank, request)
        except WorkerLost as reason:
            return ScriptRun(replace(blank, outcome="crash", verdict="broken", message=str(reason)))


def _attempt(case: Case, session: Session, timeout: float, blank: Result, *, fresh: bool) -> Result:
    return _run_once(case, session, timeout, blank, _request(case, fresh)).result


def _request(case: Case, fresh: bool) -> RunCase:
    path = case.path.absolute()
    origins = [] if path.resolve().is_relative_to(corpus.ROOT) else [str(path.parent), os.getcwd()]
    return RunCase(str(path), case.plain, case.source, notebook.is_one(path), origins, fresh)


def _run_once(case: Case, session: Session, timeout: float, blank: Result, request: RunCase) -> ScriptRun:
    session.start()
    started = time.monotonic()
    report = session.ask(request, timeout=timeout)
    verdict, message = _judge(case, session, report)
    result = replace(
        blank,
        verdict=verdict,
        message=message,
        seconds=round(time.monotonic() - started, 3),
        outcome=report.ending.outcome,
        exception=report.ending.exception,
        traceback=report.ending.traceback,
        output=report.output,
    )
    ending = report.ending
    return ScriptRun(result, verdict == "broken" and ending.stage == "import" and not (ending.missing or ending.fault))


def _judge(case: Case, session: Session, report: CaseReport) -> tuple[str, str]:
    ending, message = report.ending, report.message
    if ending.unsupported:
        return "unsupported", message or "the script exited with status 77"
    if ending.missing:
        advice = "Install it there." if session.target.interpreter else "Add it with --with."
        return "broken", f"the package {ending.missing} is not installed in {session.target.name}. {advice}"
    if ending.fault:
        return "broken", ending.fault
    swept = _verdict_of_a_sweep(case, session, ending)
    if swept == "unsupported":
        return "unsupported", message or "a sweep has found that this release does not offer the call"
    symptom = case.symptoms.get(session.device) if ending.stage == "trigger" else None
    if symptom and symptom.matches(ending.outcome, ending.exception, ending.text, report.output):
        return "reproduced", message
    if _lacks_the_api(case, session, ending):
        return "unsupported", message
    if case.plain and ending.lacks_api:
        return "unsupported", f"{message}\nThis release lacks that API, unless the script misspells it."
    if ending.stage != "trigger":
        return "broken", f"{STAGES[ending.stage]}: {message}"
    if ending.outcome == "pass":
        return "ok", ""
    if case.plain and ending.outcome == "crash" and ending.text.startswith(KILLED):
        return "broken", f"{ending.text}, which says nothing about the framework. Give it more memory, or less data."
    if case.plain:
        return "reproduced", message
    return "ok" if swept == "ok" else "changed", message


def _verdict_of_a_sweep(case: Case, session: Session, ending: CaseEnding) -> str | None:
    """For a finding's script. Only a sweep can tell a refusal, which mends many, from another failure.

    Before the call is offered, a script can raise the bug's words early, or pass because the mode refuses it too.
    """
    if case.path.parent.name != corpus.EXTRACTED or not session.facts.published:
        return None
    if case.expected(session.facts.version, session.device) == "unsupported" and ending.outcome != "crash":
        return "unsupported"
    recorded = case.observed[session.device].get(public(str(session.facts.version)))
    return recorded if ending.outcome == "exception" else None


def _lacks_the_api(case: Case, session: Session, ending: CaseEnding) -> bool:
    """Only before the first release on which the case has run: that it did shows that no name in it is misspelt."""
    working = [
        release for release, verdict in case.observed.get(session.device, {}).items() if verdict != "unsupported"
    ]
    if not (ending.exception and working and session.facts.version and public(session.facts.version) < min(working)):
        return False
    return bool(LACKING.search(f"{ending.exception}: {ending.text[:2000]}"))
