"""An exception, as the record that a verdict is made from."""

from __future__ import annotations

import dis
import importlib.util
import inspect
import itertools
import os
import sys
import traceback
import types

from ...model.case_messages import CaseEnding
from . import missing_api

UNSUPPORTED = 77
MESSAGE_LIMIT = 8000
WITHHELD = "[withheld]"  # in a message, in place of what may be a secret


def describe(error: BaseException, path: str) -> CaseEnding:
    """Return the ending that an exception makes for the script at `path`. Its traceback starts at that script."""
    if isinstance(error, SystemExit) and error.code == UNSUPPORTED:
        return CaseEnding("pass", unsupported=True, text=clip(str(error.__context__ or "")))
    trace = error.__traceback__
    while trace and trace.tb_next and not is_beside(trace.tb_frame, path):
        trace = trace.tb_next
    trace = trace if trace and is_beside(trace.tb_frame, path) else error.__traceback__
    return CaseEnding(
        outcome="wrong-result" if _is_own_assertion(error, path) else "exception",
        exception=type(error).__name__,
        text=clip(str(error).strip()),
        traceback=clip("".join(traceback.format_exception(type(error), error, trace))),
        missing=_missing_package(error),
        lacks_api=missing_api.is_cause(error, path),
    )


def clip(text: str) -> str:
    """Bound the length, and replace lone surrogates, which xdist cannot carry."""
    if len(text) > MESSAGE_LIMIT:
        text = text[: MESSAGE_LIMIT // 2] + "\n[...]\n" + text[-MESSAGE_LIMIT // 2 :]
    return text.encode(errors="replace").decode()


def _missing_package(error: BaseException) -> str | None:
    """Return the package that is not installed. A missing submodule of one that is, is a missing API instead."""
    if isinstance(error, ModuleNotFoundError) and error.name:
        top = error.name.partition(".")[0]
        if sys.modules.get(top) is None and importlib.util.find_spec(top) is None:
            return top
    return None


def _is_own_assertion(error: BaseException, path: str) -> bool:
    """Whether the script's own check raised this. Frameworks refuse with AssertionError too."""
    if not (isinstance(error, AssertionError) and error.__traceback__):
        return False
    frames = []
    trace: types.TracebackType | None = error.__traceback__
    while trace:
        frames.append(trace.tb_frame)
        instruction = trace.tb_frame.f_code.co_code[trace.tb_lasti]
        trace = trace.tb_next
    if dis.opname[instruction] != "RAISE_VARARGS":  # it came out of a native call on that line
        return False
    own = [index for index, frame in enumerate(frames) if is_beside(frame, path)]
    callees = frames[own[-1] + 1 :] if own else frames
    called = next(itertools.dropwhile(_is_wrapper, callees), None)
    return not callees or bool(called and _is_testing_helper(called) and _is_testing_helper(callees[-1]))


def _is_wrapper(frame: types.FrameType) -> bool:
    """Whether a frame is a decorator's, which only hands its arguments on, as around `assert_array_equal`."""
    code = frame.f_code
    return bool(code.co_freevars and code.co_flags & inspect.CO_VARARGS and not code.co_argcount)


def is_beside(frame: types.FrameType, path: str) -> bool:
    """Whether a frame's code is in the same folder as the script at `path`."""
    return os.path.dirname(frame.f_code.co_filename) == os.path.dirname(path)


def _is_testing_helper(frame: types.FrameType) -> bool:
    parts = frame.f_globals.get("__name__", "").split(".")
    return bool({"testing", "unittest", "contextlib"}.intersection(parts))
