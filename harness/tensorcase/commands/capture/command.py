"""The command `tensorcase capture`: it watches a repeat of a failing program, and makes a case of the call at fault."""

from collections.abc import Generator, Iterable, Mapping
from contextlib import closing, nullcontext
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tensorcase.commands.capture import diagnosis, explanations, known_match, reducer
from tensorcase.commands.capture.observer import Observer, RunEnding, watch_after
from tensorcase.commands.capture.reducer import NoCase, Reduced
from tensorcase.commands.capture.standbys import Standbys
from tensorcase.commands.choice import Choice, progress
from tensorcase.errors import UsageError
from tensorcase.frameworks import hooks
from tensorcase.known_bugs.cases import writer
from tensorcase.recorder.launch import Launch
from tensorcase.recorder.recording import Interpreter
from tensorcase.recorder.standard_input import StandardInput
from tensorcase.report import known_case, results_file
from tensorcase.report.documents import CaptureResults
from tensorcase.runtime.environments import cache
from tensorcase.runtime.environments.recipes import outermost
from tensorcase.runtime.environments.targets import Target
from tensorcase.runtime.session import Session
from tensorcase.search import calls
from tensorcase.search.calls import NamedCall
from tensorcase.search.sweep.settings import Settings
from tensorcase.text import command_line, printable

SLOWEST_WATCHING = 10  # times the first run, for a stretch of plain Python
CONFINED, UNCONFINED = "unable to change your files", "with all its side effects"


class Reduction(NamedTuple):
    """The call that failed in a watched run, and its case or the reason why it has none."""

    run: RunEnding
    call: NamedCall
    target: Target
    device: str
    outcome: Reduced | NoCase


def capture(launch: Launch, choice: Choice, save: Path | None, *, rerun: bool) -> int:
    """Make a case of the call in which a program fails, and return the exit status."""
    if save:
        writer.check_new(save)
    if choice.json_file:
        results_file.check_writable(choice.json_file, inputs=[each for each in (launch.script, save) if each])
    if len(choice.envs) + len(choice.pythons) != 1:
        raise UsageError("say where the script runs: one --python PATH, as in .venv/bin/python, or one --env")
    targets = {each.framework: each for each in choice.targets(launch.extras)}
    if choice.json_file and choice.json_file.exists():  # a new file would be one that the program does not expect
        results_file.begin(choice.json_file, CaptureResults())
    results = CaptureResults(complete=False)
    # A cached environment is held, and checked, from before the script starts.
    with closing(Session(next(iter(targets.values())), "cpu", progress)) as held:
        try:
            observer = Observer(Interpreter.of(held), progress)
            with closing(Standbys()) as standbys:
                runs = _failing_runs(launch, observer, standbys, set(targets), choice.timeout, rerun=rerun)
                with closing(runs):
                    found = _explained(runs, held, targets, choice.timeout)
            results = _tell(launch, observer, found, choice, save) if found else CaptureResults()
        finally:
            if choice.json_file:
                results_file.write(choice.json_file, results)
    return 0 if results.source else 1


def _failing_runs(
    launch: Launch, observer: Observer, standbys: Standbys, offered: set[str], timeout: float, *, rerun: bool
) -> Generator[tuple[str, RunEnding], None, None]:
    """Yield the framework, and each watched run in which its call failed: of the last part, and then of the whole.

    If the whole names no call, print why.
    """
    with cache.scratch() as folder:
        standard_input = StandardInput(folder)
        progress(f"Running {launch} as it is.")
        with standard_input.first() as stdin:
            first = observer.plain(launch, stdin, None if rerun else standbys)
        framework = _framework(first, offered)
        reason = explanations.no_failure(first, framework is not None)
        if reason or framework is None:
            print(printable(str(reason)))
            return
        if not hooks.can_record(framework):
            print(explanations.not_recordable(framework))
            return
        progress(f"\nIt failed after {first.seconds:.0f} s.")
        watch, patience = watch_after(first, framework), timeout + SLOWEST_WATCHING * first.seconds
        if standby := standbys.earliest:
            seconds = first.seconds - standby.seconds
            progress(f"Running its last {seconds:.0f} s again to watch its calls: silently, and {CONFINED}.")
            last_part = observer.resumed(launch, watch, standby, timeout + seconds)
            standbys.close()
            if last_part and explanations.fail_alike(first, last_part):
                yield framework, last_part
            progress("The last part does not explain the failure.")
        progress(f"Running it again to watch its calls: silently, and {UNCONFINED if rerun else CONFINED}.")
        if not standard_input.is_whole:
            progress("Only the start of its standard input could be kept for that.")
        with standard_input.again() as same:
            if rerun:
                second = observer.watched(launch, watch, same)
            else:
                second = observer.confined(launch, watch, same, patience)
    if not (second.failed and second.call):
        print(printable(explanations.no_call(first, second, watch, rerun=rerun)))
        return
    if remark := explanations.another_error(first, second):
        print(remark)
    yield framework, second


def _framework(first: RunEnding, offered: set[str]) -> str | None:
    """Return the imported framework that the traceback names; failing that, one that can be recorded."""
    died_early = not (first.orderly or first.frameworks)
    loaded = sorted(outermost(offered if died_early else first.frameworks & offered))
    named = [name for name in loaded if first.raised and name in first.raised.traceback]
    return max(named or loaded, key=hooks.can_record, default=None)


def _explained(
    runs: Iterable[tuple[str, RunEnding]], held: Session, targets: Mapping[str, Target], timeout: float
) -> Reduction | None:
    """Reduce the call that failed in each run, until one leaves nothing open. Return the last."""
    found = None
    for framework, run in runs:
        found = _reduce(run, held, targets[framework], timeout)
        if isinstance(found.outcome, Reduced) and not diagnosis.lacks_origin(found.outcome):
            break
    return found


def _reduce(run: RunEnding, held: Session, target: Target, timeout: float) -> Reduction:
    assert run.call is not None
    call = calls.from_record(run.call.call)
    progress(f"Making a case of the call of {call.op}.\n")
    device = "cuda" if any(each.cuda for each in call.operands.values()) else "cpu"
    is_held = (held.target, held.device) == (target, device)
    with nullcontext(held) if is_held else closing(Session(target, device, progress)) as session:
        try:
            return Reduction(run, call, target, device, reducer.reduce(session, run.call, timeout))
        except NoCase as obstacle:
            return Reduction(run, call, target, device, obstacle)


def _tell(launch: Launch, observer: Observer, found: Reduction, choice: Choice, save: Path | None) -> CaptureResults:
    """Print the diagnosis, print or save the case, and return the results."""
    second, call, target, device, reduced = found
    assert second.call is not None
    framework = target.framework
    if isinstance(reduced, NoCase):
        results = diagnosis.tell(launch, call, None, second)
        print(printable(f"\nThere is no case: {reduced}."))
        return results
    results = diagnosis.tell(launch, reduced.call, reduced, second)
    if save:
        writer.save(save, reduced.script)
    print(printable(f"\nSaved {save}, which fails in the same way." if save else f"\n{reduced.script}"))
    cases = known_match.known_cases(
        reduced, second.call, framework, partial(observer.of_a_case, timeout=choice.timeout)
    )
    known = cases and known_case.describe(cases[0], reduced.result.version, device)
    print(f"\nKnown case: {known}" if known else "\nNo known case matches.")
    for bug in known_match.known_findings(reduced, framework)[:1]:
        print(f"A sweep has found the same error in {bug.op}: `tensorcase show {bug.id}`.")
    _offer(call, target, save)
    results.script = str(save.absolute()) if save else None
    results.source = reduced.script
    results.matches = [each.id for each in cases]
    return results


def _offer(call: NamedCall, target: Target, save: Path | None) -> None:
    """Print the commands that the user may want to run next."""
    place = ["--python", target.interpreter] if target.interpreter else ["--env", target.name]
    commands = [["tensorcase", "bisect", str(save or "CASE.py")]]
    if Settings(1, ops=[call.op]).operators(target.framework):
        commands.append(["tensorcase", "sweep", "--op", call.op, *place])
    print(printable("\n".join(["", "Next:", *(f"    {command_line(command)}" for command in commands)])))
