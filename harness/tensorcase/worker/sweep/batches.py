"""Run a batch of checks. One child takes as many as it survives, and the next starts after the one that ended it."""

from __future__ import annotations

import ctypes
import gc
import importlib
import mmap
import os
import signal
import time
import traceback
import warnings
from typing import Any

import numpy as np

from .. import child
from ..adapters import Adapter
from ..pipes import Reporter
from .calls import Operator, prepare
from .claims import Claim
from .execution import Executor
from .properties import Examination, pack

STAGES = ("start", "other", "forward", "backward")
MOST_ELEMENTS_SHOWN = 20_000
M_PERTURB, DIRT = -6, 0xBF  # glibc then fills what it hands out with 0x40: 3.0 in float32, 32.5 in float64


def run(adapter: Adapter, request: dict[str, Any]) -> dict[str, Any]:
    """A report for each check, until `seconds` are up or, with `until_failure`, one fails."""
    if adapter.forkable:
        adapter.prepare_for_sweep()
        for part in "fft", "ma", "random":  # NumPy would import them again in each child
            importlib.import_module(f"numpy.{part}")
        gc.freeze()
    deadline = time.monotonic() + request["seconds"]
    reports: list[dict[str, Any]] = []
    stage = _stage_flag(request["scratch"])
    while len(reports) < len(request["checks"]) and not _may_stop(reports, request, deadline):
        stage[0] = 0
        ending = child.run(
            examine, adapter, {**request, "checks": request["checks"][len(reports) :], "deadline": deadline}
        )
        reports += ending.records
        if ending.code == 0 and stage[0] == 0:
            continue
        if stage[0] == 0:
            if not ending.records:
                return {"error": f"a sweep's child {ending.describe(request['timeout'])}\n{ending.early_output}"}
        else:
            reports.append(_death(ending, STAGES[stage[0]], request["checks"][len(reports)]))
    return {"reports": reports}


def _may_stop(reports: list[dict[str, Any]], request: dict[str, Any], deadline: float) -> bool:
    return bool(reports) and (
        time.monotonic() > deadline or (request["until_failure"] and bool(reports[-1]["failures"]))
    )


def _stage_flag(scratch: str) -> mmap.mmap:
    """One byte that the child writes and the parent reads after its death."""
    with open(os.path.join(scratch, "stage"), "a+b") as file:
        file.truncate(1)
        return mmap.mmap(file.fileno(), 1)


def _death(ending: child.Ending, stage: str, check: dict[str, Any]) -> dict[str, Any]:
    if stage == "other":  # in a reference, which is a check of its own; or of damage done by an earlier check
        return {"status": "inconclusive", "failures": [], "reached": [], "judged": []}
    hung = ending.code in (None, -signal.SIGALRM)
    failure = {
        "rule": "survives",
        "target": stage,
        "outcome": "timeout" if hung else "crash",
        "type": None,
        "text": "does not finish" if hung else ending.describe(check["limit"]),
    }
    return {"status": "failed", "failures": [failure], "reached": [], "judged": []}


def start(adapter: Adapter, announce: Any) -> Executor:
    adapter.load()
    warnings.simplefilter("ignore")
    np.seterr(all="ignore")
    return Executor(adapter, announce)


def examine(adapter: Adapter, request: dict[str, Any], reporter: Reporter) -> None:
    stage, limit = _stage_flag(request["scratch"]), 0.0

    def announce(name: str) -> None:
        stage[0] = STAGES.index(name)
        signal.setitimer(signal.ITIMER_REAL, limit)

    executor = start(adapter, announce)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)  # so that a hang in native code ends the process
    if request["dirty"]:
        ctypes.CDLL(None).mallopt(M_PERTURB, DIRT)
    operators = {name: Operator(description) for name, description in request["operators"].items()}
    for check in request["checks"]:
        limit = max(check["limit"], executor.dialect.least_seconds)
        try:
            report = judge(executor, operators[check["op"]], check)
        except Exception:  # our own fault, or the declaration's: it must not look like the framework's
            report = {"status": "error", "failures": [], "reached": [], "judged": [], "text": traceback.format_exc()}
        reporter.send(report)
        stage[0] = 0
        if _may_stop([report], request, request["deadline"]) or not _device_works(adapter):
            break


def _device_works(adapter: Adapter) -> bool:
    """A device-side assert spoils the process, so the next check gets a new one."""
    try:
        if adapter.device != "cpu":
            adapter.synchronize()
    except Exception:
        return False
    return True


def judge(executor: Executor, operator: Operator, check: dict[str, Any]) -> dict[str, Any]:
    executor.load(operator)
    examination = Examination(executor, prepare(operator, check, executor.adapter.device), check.get("elsewhere"))
    subject = examination.subject
    claims = list(examination.claims(check.get("rules")))
    failures = [_failure(claim) for claim in claims if claim.comparison.problem]
    report: dict[str, Any] = {
        "status": "failed" if failures else "refused" if subject.raised and not subject.accepted else "passed",
        "failures": failures,
        "reached": sorted(subject.reached),
        "judged": [(claim.rule, claim.target) for claim in claims if check.get("rules")],
        "backward": bool(subject.gradients and not subject.raised),
    }
    if subject.raised:
        report["text"] = f"{subject.raised.type}: {subject.raised.text[:200]}"
    if check.get("show"):
        small = sum(values.size for values in subject.values.values()) <= MOST_ELEMENTS_SHOWN
        report["values"] = {name: pack(values) for name, values in subject.values.items() if small}
    return report


def _failure(claim: Claim) -> dict[str, Any]:
    raised = claim.raised
    return {
        "rule": claim.rule,
        "target": claim.target,
        "outcome": "exception" if raised else "wrong-result",
        "type": raised.type if raised else None,
        "text": raised.text[:1000] if raised else claim.comparison.problem,
    }
