"""Call a user's function on its example, to learn what it does by design. A sweep must not hold that against it."""

from __future__ import annotations

import importlib
import mmap
import os
import pickle
import random
import sys
import time
from types import FrameType
from typing import Any, NamedTuple, Sequence

import numpy as np

from .. import child
from ..adapters import Adapter
from ..copying import texts
from ..pipes import Reporter
from ..step_limit import StepLimit
from . import batches, clock, dtypes, facts
from .examination import Examination
from .executor import Executor, Run
from .judgement import Failure, Trial
from .program import Program
from .results import Unusable
from .transcript import FILE

REPEATS_IF_IT_DRAWS = 16
CLOSE = 1e-4  # of an answer's size: sums may round otherwise where memory is aligned otherwise
# Code with one of these names may keep part of the gradient out on purpose.
CUTS = {
    "detach",
    "detach_",
    "data",
    "item",
    "no_grad",
    "inference_mode",
    "set_grad_enabled",
    "stop_gradient",
    "stop_grad",
}
WITHOUT_GRADIENTS = ("decorate_context", "_decorate_function")  # the callers of what @no_grad() decorates
COPY_OF = "copy_of"  # our function that copies a module for each call
STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep


class Behaviour(NamedTuple):
    problem: str | None = None  # why nothing can be checked
    death: Sequence[Any] | None = None  # a Failure
    first_seconds: float = 0.0
    seconds: float = 0.0
    draws: bool = False  # it moves a random generator
    varies: bool = False  # equal calls give different answers
    written: Sequence[str] = ()  # operands
    discrete: Sequence[str] = ()  # the results that are integers or booleans
    receiving: Sequence[str] = ()  # the operands that get a gradient
    flowing: Sequence[str] = ()  # the results that have one
    backward_error: str | None = None
    own_backward: bool = False  # code that is not the framework's runs in the backward pass
    cuts: str | None = None  # a name from CUTS that its forward pass uses


def run(adapter: Adapter, request: dict[str, Any]) -> dict[str, Any]:
    adapter.prepare_for_sweep(0)
    stage = clock.stage_flag(request["scratch"])
    ending = child.run(observe, adapter, request, step=StepLimit(request["scratch"]))
    if ending.records:
        return {key: value for key, value in ending.records[0].items() if key != "final"}
    last, hung = clock.STAGES[stage[0]], ending.code is None
    if last in ("start", "import"):
        return {"error": f"the process {ending.describe(request['timeout'])} before the call\n{ending.early_output}"}
    outcome, text = ("timeout", "does not finish") if hung else ("crash", ending.describe(request["limit"]))
    return {"death": Failure("survives", "backward" if last == "backward" else "forward", outcome, None, text)}


def observe(adapter: Adapter, request: dict[str, Any], reporter: Reporter) -> None:
    """In the request's program, the operands that need a gradient are those that do in the example."""
    timer = clock.Clock(request["scratch"])
    try:
        executor = batches.start(adapter, request["operators"], timer.announce)
        timer.limit = max(request["limit"], executor.emitter.least_seconds)
        reporter.finish(_behaviour(executor, request)._asdict())
    except Unusable as error:
        reporter.finish({"problem": f"cannot be checked: {error}"})
    except Exception as error:
        reporter.finish({"error": "".join(texts.traceback_of(error))})


def _behaviour(executor: Executor, request: dict[str, Any]) -> Behaviour:
    given = Program.from_json(request["program"])

    def state() -> bytes:
        theirs = eval(request["random_state"], executor.spelling(given).namespace)
        return pickle.dumps((theirs, random.getstate(), importlib.import_module("numpy.random").get_state()))

    started = time.monotonic()
    exam = Examination(executor, Trial(given.with_grads([])))
    first_seconds = time.monotonic() - started
    if exam.subject.raised and given.needing_grad:
        exam = Examination(executor, Trial(given))
    first = exam.subject
    if first.raised and not first.accepted:
        return Behaviour(f"raises {first.raised.type} on the example: {first.raised.text}")
    written = [claim.target for claim in facts.inputs(exam) if claim.problem]
    if not any(np.isfinite(first.values[name]).any() for name in first.results):
        return Behaviour("gives no finite number for the example, so there is nothing to compare")
    executor.adapter.reseed()  # so that a function that sets the seed moves the generator too
    before, started = state(), time.monotonic()
    second = executor.run(first.program)
    seconds, draws = time.monotonic() - started, state() != before
    others = (executor.run(first.program) for _ in range(REPEATS_IF_IT_DRAWS if draws else 1))
    if _differ(first, second) or any(_differ(first, each) for each in others):
        return Behaviour(draws=draws, varies=True)
    discrete = [name for name in first.results if first.values[name].dtype.kind in "biu"]
    found = Behaviour(first_seconds=first_seconds, seconds=seconds, draws=draws, written=written, discrete=discrete)
    return _with_gradients(found, executor, first.program, _UsersCode(executor, clock.stage_flag(request["scratch"])))


def _differ(first: Run, again: Run) -> bool:
    def same(a: Any, b: Any) -> bool:
        slack = CLOSE * np.abs(a[np.isfinite(a)]).max(initial=0) if a.dtype.kind in "fc" else 0
        return a.shape == b.shape and np.allclose(a, b, 0, slack, equal_nan=True)

    return first.results != again.results or not all(same(first.values[n], again.values[n]) for n in first.results)


def _with_gradients(found: Behaviour, executor: Executor, program: Program, users: _UsersCode) -> Behaviour:
    able = [name for name, each in program.data.items() if each.dtype in dtypes.INEXACT and name not in found.written]
    if not executor.run(program.with_grads(able), role="subject").accepted:  # some operand may not have one
        least = program.needing_grad
        able = [name for name in able if executor.run(program.with_grads([*least, name]), role="subject").accepted]
    sys.setprofile(users.see)
    try:
        run = executor.run(program.with_grads(able), role="subject")
    finally:
        sys.setprofile(None)
    return found._replace(
        receiving=[name for name in able if f"{name}.grad" in run.values],
        flowing=list(run.gradients),
        backward_error=run.raised and f"{run.raised.type}: {run.raised.text}",
        own_backward=users.in_backward,
        cuts=min(users.cuts, default=None),
    )


class _UsersCode:
    """Watches one call for what runs that is neither ours, Python's nor the framework's."""

    def __init__(self, executor: Executor, stage: mmap.mmap) -> None:
        self._others, self._stage = (executor.adapter.name, "numpy", "tensorcase", "tensorcase_worker"), stage
        self._records = getattr(executor.adapter.module, "is_grad_enabled", lambda: True)  # false in a custom forward
        self.in_backward = False
        self.cuts: set[str] = set()

    def see(self, frame: FrameType, event: str, argument: Any) -> None:
        if event != "call" or not self._is_the_users(frame):
            return
        stage, caller = clock.STAGES[self._stage[0]], frame.f_back.f_code.co_name if frame.f_back else ""
        self.in_backward |= stage == "backward"
        if stage == "forward" and caller in WITHOUT_GRADIENTS:
            self.cuts.add("no_grad")
        elif stage == "forward" and self._records() and COPY_OF not in (caller, frame.f_code.co_name):
            self.cuts |= CUTS.intersection(frame.f_code.co_names)

    def _is_the_users(self, frame: FrameType) -> bool:
        package, file = str(frame.f_globals.get("__name__")).partition(".")[0], frame.f_code.co_filename
        is_pythons = file.startswith((STANDARD_LIBRARY, "<frozen")) and "-packages" not in file
        return not (is_pythons or file == FILE or package in self._others or package.startswith("namedtuple_"))
