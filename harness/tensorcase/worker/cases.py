"""Run one case or plain script, and say what the process did."""

from __future__ import annotations

import atexit
import dis
import importlib.util
import os
import sys
import traceback
import types
from typing import Any

from . import child
from .adapters import Adapter
from .pipes import Reporter

UNSUPPORTED = 77
MESSAGE_LIMIT = 8000


def run(adapter: Adapter, request: dict[str, Any]) -> dict[str, Any]:
    ending = child.run(run_script if request["plain"] else run_case, adapter, request)
    seen: dict[str, Any] = {"stage": "start", "outcome": None, "exception": None, "text": "", "traceback": ""}
    for record in ending.records:
        seen.update(record)
    # A plain script's contract is its exit status, which os._exit or a crash at exit can still decide.
    if request["plain"] and seen["stage"] == "trigger" and seen["outcome"] in (None, "pass"):
        if ending.code in (0, UNSUPPORTED):
            seen.update(outcome="pass", unsupported=ending.code == UNSUPPORTED)
        elif ending.code is not None:
            seen["outcome"] = None
    if seen["outcome"] is None:
        seen.update(outcome="timeout" if ending.code is None else "crash", text=ending.describe(request["timeout"]))
    output = ending.late_output if seen["stage"] == "trigger" else ending.early_output
    message = seen["text"]
    if seen["outcome"] != "pass":
        message = adapter.reason(seen["text"], output)
    if seen["exception"]:
        message = f"{seen['exception']}: {message}" if message else seen["exception"]
    return {
        "stage": seen["stage"],
        "outcome": seen["outcome"],
        "exception": seen["exception"],
        "text": seen["text"],
        "message": message,
        "traceback": seen["traceback"],
        "output": output,
        "unsupported": seen.get("unsupported", False),
        "missing": seen.get("missing"),
    }


def run_case(adapter: Adapter, request: dict[str, Any], reporter: Reporter) -> None:
    try:
        reporter.send({"stage": "import"})
        module = _execute(_compile(request["path"]), "case")
        adapter.load()
        for stage in "control", "trigger":
            if stage == "trigger":  # only the trigger's own output can show the symptom
                reporter.start_late_output()
            reporter.send({"stage": stage})
            getattr(module, stage)(adapter.device)
            adapter.synchronize()
    except BaseException as error:
        reporter.finish(describe(error, request["path"]))
    else:
        reporter.finish({"outcome": "pass"})
    os._exit(0)


def run_script(adapter: Adapter, request: dict[str, Any], reporter: Reporter) -> None:
    path = request["path"]
    sys.path.insert(0, os.path.dirname(path))
    try:
        reporter.send({"stage": "import"})
        code = _compile(path)
        reporter.start_late_output()
        reporter.send({"stage": "trigger"})
        _execute(code, "__main__")
    except BaseException as error:
        if not (isinstance(error, SystemExit) and error.code in (0, None)):
            reporter.finish(describe(error, path))
            os._exit(1)
    # The interpreter waits for the script's threads, then runs the last handler registered first.
    atexit.register(reporter.finish, {"outcome": "pass"})


def _compile(path: str) -> types.CodeType:
    with open(path, "rb") as file:
        return compile(file.read(), path, "exec", dont_inherit=True)


def _execute(code: types.CodeType, name: str) -> types.ModuleType:
    module = sys.modules[name] = types.ModuleType(name)
    module.__file__ = code.co_filename
    sys.argv = [code.co_filename]
    exec(code, vars(module))
    return module


def describe(error: BaseException, path: str) -> dict[str, Any]:
    if isinstance(error, SystemExit) and error.code == UNSUPPORTED:
        return {"outcome": "pass", "unsupported": True, "text": clip(str(error.__context__ or ""))}
    trace = error.__traceback__
    while trace and trace.tb_frame.f_code.co_filename == __file__:
        trace = trace.tb_next
    return {
        "outcome": "wrong-result" if _is_own_assertion(error, path) else "exception",
        "exception": type(error).__name__,
        "text": clip(str(error).strip()),
        "traceback": clip("".join(traceback.format_exception(type(error), error, trace))),
        "missing": _missing_package(error),
    }


def clip(text: str) -> str:
    """Bound the length, and replace lone surrogates, which xdist cannot carry."""
    if len(text) > MESSAGE_LIMIT:
        text = text[: MESSAGE_LIMIT // 2] + "\n[...]\n" + text[-MESSAGE_LIMIT // 2 :]
    return text.encode(errors="replace").decode()


def _missing_package(error: BaseException) -> str | None:
    """The package that is not installed. A missing submodule of one that is, is a missing API instead."""
    if isinstance(error, ModuleNotFoundError) and error.name:
        top = error.name.partition(".")[0]
        if sys.modules.get(top) is None and importlib.util.find_spec(top) is None:
            return top
    return None


def _is_own_assertion(error: BaseException, path: str) -> bool:
    """Frameworks refuse with AssertionError too, so it matters whose line raised it."""
    if not isinstance(error, AssertionError):
        return False
    frames = []
    trace = error.__traceback__
    while trace:
        frames.append(trace.tb_frame)
        instruction = trace.tb_frame.f_code.co_code[trace.tb_lasti]
        trace = trace.tb_next
    if dis.opname[instruction] != "RAISE_VARARGS":  # it came out of a native call on that line
        return False
    own = [index for index, frame in enumerate(frames) if _is_beside(frame, path)]
    callees = frames[own[-1] + 1 :] if own else frames
    return not callees or (_is_testing_helper(callees[0]) and _is_testing_helper(callees[-1]))


def _is_beside(frame: types.FrameType, path: str) -> bool:
    return os.path.dirname(frame.f_code.co_filename) == os.path.dirname(path)


def _is_testing_helper(frame: types.FrameType) -> bool:
    parts = frame.f_globals.get("__name__", "").split(".")
    return bool({"testing", "unittest", "contextlib"}.intersection(parts))
