"""Run one case or plain script, and say what the process did."""

from __future__ import annotations

import os
import tempfile
from typing import Any

from ...frameworks import Adapter
from . import child
from .exceptions import MESSAGE_LIMIT, UNSUPPORTED, clip, describe
from .scripts import folder, strays
from .scripts.runner import run_case, run_script
from .step_limit import StepLimit

__all__ = ["MESSAGE_LIMIT", "UNSUPPORTED", "clip", "describe", "run", "run_case", "run_script"]


def run(adapter: Adapter, request: dict[str, Any]) -> dict[str, Any]:
    request = {"origins": [], "source": "", "notebook": False, **request}
    plain, scratch, origins = request["plain"], request["scratch"], request["origins"]
    left_out = folder.fill(scratch, request["source"], origins, plain)
    with tempfile.TemporaryDirectory() as aside:
        request = {**request, "notes": os.path.join(aside, "notes"), "beside": os.path.dirname(request["path"])}
        if request["notebook"]:  # TorchScript and tracebacks read the source from a file
            request["path"] = os.path.join(aside, "notebook.py")
            with open(request["path"], "w", encoding="utf-8", errors="replace") as file:
                file.write(request["source"])
        step = StepLimit(aside) if request.get("trigger_seconds") else None
        ending = child.run(run_script if plain else run_case, adapter, {**request, "aside": aside}, step=step)

        def output(stage: str) -> str:
            return ending.late_output if stage == "trigger" or (plain and stage == "control") else ending.early_output

        seen = _with_stray(_seen(ending, request), strays.first(request["notes"], output), plain)
    message = seen["text"]
    if seen["outcome"] != "pass":
        message = adapter.reason(seen["text"], output(seen["stage"]))
    if seen["exception"]:
        message = f"{seen['exception']}: {message}" if message else seen["exception"]
    if "where" in seen:
        message += f"\n(in {clip(seen['where'])})"
    fault = seen.get("fault") or seen.get("idle")
    if seen["outcome"] != "pass" and not fault:
        blamed = folder.blame(seen, left_out, scratch, origins, plain)
        fault = blamed and f"{blamed}\n{message}"
    return {
        **{key: seen[key] for key in ("stage", "outcome", "exception", "text", "traceback")},
        "message": message,
        "output": output(seen["stage"]),
        "unsupported": seen.get("unsupported", False),
        "missing": seen.get("missing"),
        "lacks_api": seen.get("lacks_api", False),
        "fault": fault and clip(fault),
    }


def _seen(ending: child.Ending, request: dict[str, Any]) -> dict[str, Any]:
    seen: dict[str, Any] = {"stage": "start", "outcome": None, "exception": None, "text": "", "traceback": ""}
    for record in ending.records:
        seen.update(record)
    # A plain script's contract is its exit status, which os._exit or a crash at exit can still decide.
    decided = seen["outcome"] not in (None, "pass") or seen.get("unsupported")
    if request["plain"] and seen["stage"] == "trigger" and not decided:
        if ending.code in (0, UNSUPPORTED):
            seen.update(outcome="pass", unsupported=ending.code == UNSUPPORTED)
        elif ending.code is not None:
            seen.update(outcome=None, idle=None)
    if seen["outcome"] is None:
        seen.update(outcome="timeout" if ending.code is None else "crash", text=ending.describe(request["timeout"]))
    return seen


def _with_stray(seen: dict[str, Any], stray: dict[str, Any] | None, plain: bool) -> dict[str, Any]:
    """The script's own failure stands, unless it only passes the stray one on, or waits for what that left undone."""
    passes_on = plain and (seen["exception"] == "SystemExit" or seen["outcome"] == "timeout")
    if stray is None or not (seen["outcome"] == "pass" or passes_on or stray["stage"] != seen["stage"]):
        return seen
    return {**seen, "idle": None, "unsupported": False, **stray}
