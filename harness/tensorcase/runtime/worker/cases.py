"""Run one case or plain script, and say what the process did."""

from __future__ import annotations

import os
import tempfile

from ...frameworks import Adapter
from ...model.case_messages import CaseEnding, CaseLaunch, CaseReport, Entered, RunCase
from ...model.messages import Limits
from . import child
from .exceptions import UNSUPPORTED, clip
from .scripts import failure_log, folder
from .scripts.runner import run_case, run_script
from .step_limit import StepLimit


def run(adapter: Adapter, request: RunCase, limits: Limits) -> CaseReport:
    """Run a case or a script in a child, in a folder with copies of the files that it names."""
    left_out = folder.fill(limits.scratch, request.source, request.origins, request.plain)
    with tempfile.TemporaryDirectory() as aside:
        launch = CaseLaunch(request, _file_of(request, aside), aside)
        step = StepLimit(aside) if request.trigger_seconds else None
        task = run_script if request.plain else run_case
        process = child.run(task, adapter, launch, limits, fresh=request.fresh, step=step)

        def output(stage: str) -> str:
            is_late = stage == "trigger" or (request.plain and stage == "control")
            return process.late_output if is_late else process.early_output

        ending = _own_ending(process, request.plain, limits.timeout)
        logged = failure_log.first(aside, output, ending)
        if logged and _yields_to(ending, logged, request.plain):
            ending = logged
    message = _message(adapter, ending, output(ending.stage))
    fault = ending.fault or ending.idle
    if ending.outcome != "pass" and not fault:
        blamed = folder.blame(ending, left_out, limits.scratch, request.origins, request.plain)
        fault = blamed and f"{blamed}\n{message}"
    return CaseReport(ending._replace(fault=fault and clip(fault)), message, output(ending.stage))


def _file_of(request: RunCase, aside: str) -> str:
    """Return the file to run. A notebook's code is written to one, for TorchScript and tracebacks to read."""
    if not request.notebook:
        return request.path
    path = os.path.join(aside, "notebook.py")
    with open(path, "w", encoding="utf-8", errors="replace") as file:
        file.write(request.source)
    return path


def _own_ending(process: child.Ending[Entered | CaseEnding], plain: bool, timeout: float) -> CaseEnding:
    """Return how the case's main line ended: as its process reported, or else as that process died."""
    ending = CaseEnding()
    for report in process.reports:
        if isinstance(report, Entered):
            ending = ending._replace(stage=report.stage)
        else:
            ending = report._replace(stage=ending.stage)
    # A plain script's contract is its exit status, which os._exit or a crash at exit can still decide.
    decided = ending.outcome not in ("", "pass") or ending.unsupported
    if plain and ending.stage == "trigger" and not decided:
        if process.code in (0, UNSUPPORTED):
            ending = ending._replace(outcome="pass", unsupported=process.code == UNSUPPORTED)
        elif process.code is not None:
            ending = ending._replace(outcome="", idle=None)
    if not ending.outcome:
        return ending._replace(outcome="timeout" if process.code is None else "crash", text=process.describe(timeout))
    return ending


def _yields_to(own: CaseEnding, logged: CaseEnding, plain: bool) -> bool:
    """Whether a failure outside the script's main line is the one to report.

    The script's own failure stands, unless it only passes the other on, or waits for what that left undone.
    """
    passes_on = plain and (own.exception == "SystemExit" or own.outcome == "timeout")
    return own.outcome == "pass" or passes_on or logged.stage != own.stage


def _message(adapter: Adapter, ending: CaseEnding, output: str) -> str:
    message = ending.text if ending.outcome == "pass" else adapter.reason(ending.text, output)
    if ending.exception:
        message = f"{ending.exception}: {message}" if message else ending.exception
    return message if ending.where is None else f"{message}\n(in {clip(ending.where)})"
