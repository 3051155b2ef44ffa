"""`tensorcase audit`."""

import math
import re
import signal
from pathlib import Path

import msgspec

from tensorcase import signals
from tensorcase.commands.audit import output
from tensorcase.commands.audit.alarms import Affected
from tensorcase.commands.audit.runner import AuditRun
from tensorcase.commands.choice import INTERRUPTED, Choice, progress
from tensorcase.errors import Broken, NotRun, UsageError
from tensorcase.frameworks.adapter import FATAL_SIGNALS
from tensorcase.known_bugs.cases import writer
from tensorcase.recorder.launch import Launch
from tensorcase.recorder.user_program import SAVING_SECONDS
from tensorcase.report import results_file
from tensorcase.report.documents import AuditResults
from tensorcase.text import printable


def audit(launch: Launch, choice: Choice, save: Path | None, budget: float | None) -> int:
    for option, seconds in ("--budget", budget), ("--timeout", choice.timeout):
        if seconds is not None and not 0 < seconds < math.inf:
            raise UsageError(f"{option} is {seconds:g}, but should be a positive number of seconds")
    if len(choice.envs) + len(choice.pythons) != 1:
        raise UsageError("say where the program runs: one --python PATH, as in .venv/bin/python, or one --env")
    if choice.json_file:
        results_file.check_writable(choice.json_file, inputs=[launch.script] if launch.script else [])
    run = AuditRun({each.framework: each for each in choice.targets(launch.extras)}, choice.timeout, progress)
    if save:
        results_file.check_folder(save, "--save")
    if choice.json_file and choice.json_file.exists():  # a new file would be one that the program does not expect
        results_file.begin(choice.json_file, msgspec.convert(output.as_json(run.auditor, {}), AuditResults))
    auditor, interrupted = run.auditor, False
    try:
        run.perform(launch, budget)
    except KeyboardInterrupt:
        interrupted = True
    except (Broken, NotRun) as error:
        auditor.faults.append(str(error))
    with signals.undisturbed():
        if save:
            save.mkdir(parents=True, exist_ok=True)
        scripts = {number: _save(save, each) for number, each in enumerate(auditor.affected)} if save else {}
        print(printable("\n".join(output.describe(auditor, launch, scripts))))
        status, remark = (INTERRUPTED, "Interrupted: the results are incomplete.") if interrupted else _ending(run)
        if remark:
            print(printable(remark))
        if choice.json_file:
            content = output.as_json(auditor, scripts)
            ended = run.program and run.program.status
            content |= {"complete": status in (0, 1), "program": ended}
            results_file.write(choice.json_file, msgspec.convert(content, AuditResults))
    return status


def _ending(run: AuditRun) -> tuple[int, str]:
    auditor = run.auditor
    if auditor.faults:
        return 3, f"error: {auditor.faults[0]}"
    if failure := _failure(run):
        return 3, failure
    if not auditor.checked:
        return 3, "Nothing could be checked."
    return int(bool(auditor.affected)), "The program was stopped at the end of --budget." * auditor.stopped


def _failure(run: AuditRun) -> str | None:
    """A program that the budget has stopped may exit with any status, but not crash or fail as it saves."""
    assert run.program is not None
    status, advice = run.program.status or 0, "If a tensor is at fault, try `tensorcase capture`."
    if run.program.overran:
        return f"The program was still running {SAVING_SECONDS:g} s after the end of --budget, and was sent SIGTERM."
    if run.failures:
        return f"The program failed with {run.failures[0]}. {advice}"
    if status and (not run.auditor.stopped or status - 128 in (*FATAL_SIGNALS, signal.SIGKILL)):
        return f"The program failed with status {status}. {advice}"
    return None


def _save(folder: Path, affected: Affected) -> str:
    op = re.sub(r"\W", "_", affected.subject.op)
    stem = f"audit-{affected.subject.framework}-{op}-{affected.finding.id}"
    return str(writer.save_among(folder, stem, affected.script).absolute())
